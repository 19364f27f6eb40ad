"""Fits on weights from both ends of the range of float64."""

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import jhf_ref as jhf
from jhf_ref.float64.diffusion import Diffusion
from tests.float64.judging import outcome, treated_as_large

FORMS = pytest.mark.parametrize("form", [np.array, sparse.csr_array])
Y = np.array([[1, 0], [0, 1], [np.nan, np.nan], [np.nan, np.nan]])


def chain(forward, backward):
    return np.diag(np.array(forward, float), 1) + np.diag(np.array(backward, float), -1)


def true_scores(W, alpha):
    with mpmath.workdps(3000):
        M = mpmath.matrix(W.tolist())
        scale = mpmath.diag([mpmath.fsum(column) ** -0.5 for column in W.T.tolist()])
        inverse = (mpmath.eye(len(W)) - alpha * scale * M * scale) ** -1
        f = inverse * mpmath.matrix(np.nan_to_num(Y).tolist()) * (1 - mpmath.mpf(alpha))
        return np.array(f.tolist())


def spread(W, alpha):
    with treated_as_large():
        return outcome(jhf.label_spreading, W, Y, alpha)


@FORMS
@pytest.mark.parametrize("weights", [[1e300, 1e-300, 1e-300], [1.7e308, 1.7e308, 5e-324]])
def test_huge_weights_leave_tiny_degrees_alone(form, weights):
    W = chain(weights, weights)
    fit, _ = spread(form(W), 0.5)
    truth = true_scores(W, 0.5).astype(float)
    assert np.abs(fit.f - truth).max() <= fit.error_estimate < 1e-13
    assert jhf.verify(form(W), Y, truth, method="spreading", alpha=0.5, scores_only=True)


@FORMS
@pytest.mark.parametrize("back", [1e-300, 1])
def test_a_directed_walk_magnifies_what_would_underflow(form, back):
    W = chain([1e-300, 1e300, 1e-300], [back, 1e-300, 1e-300])
    fit, _ = spread(form(W), 0.5)
    truth = true_scores(W, 0.5).astype(float)
    assert np.abs(fit.f - truth).max() <= fit.error_estimate
    assert_allclose(fit.f[:2], truth[:2], rtol=1e-9)


@FORMS
@pytest.mark.parametrize(
    ("forward", "backward", "alpha"),
    [([1e180] * 3, [1e180, 1e-180, 1e180], 0.5), ([1e-150, 1, 1], [1e-150, 1e-300, 1], 1e-100)],
)
def test_a_normalized_weight_below_the_range_carries_its_class(form, forward, backward, alpha):
    W = chain(forward, backward)
    fit, warned = spread(form(W), alpha)
    assert not warned
    assert (fit.f.argmax(axis=1) == true_scores(W, alpha).argmax(axis=1)).all()
    assert (fit.f[2:, 1] > 0).all()


@FORMS
def test_one_that_no_scale_holds_is_warned_of(form):
    assert spread(form(chain([1] * 3, [1, 1e-300, 1])), 1e-300)[1]


@FORMS
@pytest.mark.parametrize(
    "call",
    [
        jhf.joint_harmonic,
        lambda W, y: jhf.joint_harmonic_path(W, y, [0]),
        lambda W, y: jhf.cross_validate(W, y, [0]),
        lambda W, y: jhf.quantities(W, y).f,
        lambda W, y: jhf.clamped_harmonic(W + sparse.triu(W, 1), y),
    ],
)
def test_weights_too_far_apart_for_one_scale_are_warned_of(form, call):
    def graph(decades):
        weights = 10.0 ** (decades * np.array([-1, 1, -1]))
        return form(jhf.lazy_graph(chain(weights, weights)))

    y = [1, None, None, 0]
    call(graph(190), y)
    with pytest.warns(jhf.AccuracyWarning, match="by any amount: the weights span"):
        call(graph(195), y)


@pytest.mark.parametrize("backward", [[1, 1, 1], [1, 2, 3]])
def test_nothing_spreads_at_an_alpha_of_zero(backward):
    fit, warned = spread(chain([1, 1, 1], backward), 0)
    assert not warned
    assert (fit.f == np.nan_to_num(Y)).all()


def test_an_iteration_on_no_number_has_no_small_estimate(monkeypatch):
    monkeypatch.setattr(Diffusion, "_is_worth_factoring", lambda *_, **__: False)
    W = sparse.csr_array(chain([1, 1, 1], [1, 1, 1]))
    assert Diffusion(W, 0.5).spread(Y).error == np.inf
