"""The paper's named matrices in float64, against `jhf.exact`."""

import math

import numpy as np
import pytest
from hypothesis import given
from scipy import sparse

import jhf_ref as jhf
from jhf_ref.paper import QUANTITY_NAMES
from tests.float64 import judging
from tests.float64.hard_graphs import cases, ordinary
from tests.float64.judging import error
from tests.repeats import examples


@pytest.mark.parametrize("gamma", [0, 0.3])
@pytest.mark.parametrize("responses", [1, 2])
@pytest.mark.parametrize("bandwidth", [1, 0.03])
def test_every_name_agrees_with_its_formula(gamma, responses, bandwidth):
    W, y = ordinary(7, bandwidth)
    y = y if responses == 1 else np.column_stack([y, 1 - y])
    ours, truth = jhf.quantities(sparse.csr_array(W), y, gamma), jhf.exact.quantities(W, y, gamma)
    for name in QUANTITY_NAMES:
        expected = getattr(truth, name).astype(float)
        scale = max(1, np.abs(expected).max())
        assert error(getattr(ours, name), expected) <= 1e-11 * scale, name


@examples(40, at_least=10)  # Fewer meet no inaccurate Y_hat_U.
@given(cases(most=7))
def test_a_quantity_is_right_or_warns_or_is_refused(case):
    judging.judge_quantities(case)


@pytest.mark.parametrize("responses", [(), (2,)])
def test_the_functions_of_a_loss_a_fit_and_a_boundary(responses):
    random, (W, y) = np.random.default_rng(0), ordinary(7)
    y, L = (y * np.ones((*responses, 7))).T, ~np.isnan(y)
    ours, truth = jhf.quantities(W, y, 0.3), jhf.exact.quantities(W, y, 0.3)
    loss, (Y, f) = np.eye(3) + random.random((3, 3)) / 4, random.normal(size=(2, 7, *responses))
    assert error(ours.boundary(loss, 0.7), truth.boundary(loss, 0.7)) < 1e-13
    assert error(np.array(ours.objective(Y, f)), truth.objective(Y, f)) < 1e-12
    assert error(ours.harmonic(y[L]), truth.f_clamped) < 1e-14


@pytest.mark.parametrize("name", ["P", "M_LL", "f", "f_clamped", "C_gamma", "Gamma_LL"])
def test_a_component_with_no_label_makes_the_formulas_singular(name):
    with pytest.raises(jhf.NotUniqueError, match="singular"):
        getattr(jhf.quantities(np.eye(2), [1, None]), name)


def test_the_refusal_names_a_vertex_that_no_label_reaches():
    with pytest.raises(jhf.NotUniqueError, match="vertex 1's component has no label"):
        _ = jhf.quantities(np.eye(2), [1, None]).P


def test_rows_of_very_different_sizes_do_not_make_w_uu_singular():
    tiny = 1e-200
    W = np.array([[1, 0.5, tiny / 4], [0.5, 1, tiny / 2], [tiny / 4, tiny / 2, tiny]])
    truth = jhf.exact.quantities(W, [1, None, None]).W_star_LL
    assert error(jhf.quantities(W, [1, None, None]).W_star_LL, truth) < 1e-15


def test_the_regularized_inverse_keeps_its_digits_on_a_weakly_joined_cluster():
    W = np.array([[1, 1e-30, 0], [1e-30, 1, 0.25], [0, 0.25, 1]])
    expected = jhf.exact.quantities(W, [1, None, None]).C_gamma.astype(float)
    assert jhf.quantities(W, [1, None, None]).C_gamma == pytest.approx(expected, rel=1e-12)


def test_a_singular_w_uu_is_refused_and_a_nearly_singular_one_warns():
    W = np.array([[1, 0.5, 0.4], [0.5, 1, 1], [0.4, 1, 1]])
    with pytest.raises(jhf.NotUniqueError, match="W_UU is singular to round-off"):
        _ = jhf.quantities(W, [1, None, None]).W_star_LL
    W[2, 2] += 1e-10
    with pytest.warns(jhf.AccuracyWarning, match="W_star_LL may be wrong"):
        _ = jhf.quantities(W, [1, None, None]).W_star_LL


def test_faulty_arguments_are_refused():
    W, y = ordinary(7)
    with pytest.raises(jhf.InvalidInputError, match="f_infinity"):
        jhf.quantities(W, y, math.inf)
    with pytest.raises(jhf.InvalidInputError, match=r"loss must have shape \(3, 3\)"):
        jhf.quantities(W, y).boundary(np.eye(2))
    with pytest.raises(jhf.InvalidInputError, match="eta must be one number in"):
        jhf.quantities(W, y).boundary(np.eye(3), 0)
