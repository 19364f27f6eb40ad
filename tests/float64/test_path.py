"""Fits over a grid of γ."""

import math
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given

import jhf_ref as jhf
from jhf_ref.float64.joint import gamma_path
from tests.float64 import judging
from tests.float64.hard_graphs import cases, ordinary
from tests.float64.judging import error
from tests.repeats import examples


@pytest.mark.parametrize("n", [2, 3, 10])
@pytest.mark.parametrize("grid", [[2, math.inf, 0, 2], [0, *np.logspace(2, -3, 11)]])
def test_each_fit_is_the_exact_one_in_the_order_of_the_grid(n, grid):
    W, y = ordinary(n)
    y = np.column_stack([y, y**2])
    for gamma, fit in zip(grid, jhf.joint_harmonic_path(W, y, grid), strict=True):
        truth = jhf.exact.joint_harmonic(W, y, gamma)
        assert error(fit.f, truth.f) <= fit.error_estimate < 1e-10
        assert error(fit.y, truth.y) < 1e-12


def test_a_long_grid_takes_one_decomposition():
    with (
        patch.object(gamma_path, "solve_joint", side_effect=AssertionError),
        patch.object(gamma_path.DeltaS, "factored", side_effect=AssertionError),
        patch.object(gamma_path.lapack, "dsytrd", wraps=gamma_path.lapack.dsytrd) as reduce,
    ):
        jhf.joint_harmonic_path(*ordinary(60), np.logspace(-2, 2, 20))
    assert reduce.call_count == 1


@examples(40)
@given(cases())
def test_the_estimates_hold_on_hard_graphs(case):
    judging.judge_path(case)


def test_a_gamma_with_no_minimizer_is_refused_or_marked():
    W, y, grid = [[1, 1], [1, 0]], [1, None], [1, 0.25]
    with pytest.raises(jhf.NoMinimizerError, match=r"at γ = 0\.25"):
        jhf.joint_harmonic_path(W, y, grid)
    fits = jhf.joint_harmonic_path(W, y, grid, allow_saddle=True)
    assert [fit.saddle for fit in fits] == [False, True]


@pytest.mark.parametrize("grid", [[], 1.0, [[1.0]], [1, -1], [1, None]])
def test_a_faulty_grid_is_refused(grid):
    with pytest.raises(jhf.InvalidInputError, match="gamma"):
        jhf.joint_harmonic_path(*ordinary(3), grid)
