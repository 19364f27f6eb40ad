"""The fast route alone. Where it fails the careful one takes over, so no fit would show it."""

import numpy as np
import pytest

import jhf_ref as jhf
from jhf_ref.float64.joint.cholesky import solve_by_cholesky
from jhf_ref.float64.system import System
from jhf_ref.problem import Problem


@pytest.mark.parametrize(("weight", "saddle"), [(0.25, False), (0.875, True)])
def test_it_solves_an_ordinary_path(weight, saddle):
    W, y = np.eye(5) + weight * (np.eye(5, k=1) + np.eye(5, k=-1)), [1, None, None, 3, None]
    system = System.of(Problem.of(W, y))
    verdict = solve_by_cholesky(system, np.zeros(3), 1e-12)
    expected = jhf.exact.joint_harmonic(W, y, allow_saddle=True)
    assert verdict.indefinite == expected.saddle == saddle
    f = verdict.solution.f * system.units
    assert f.ravel() == pytest.approx(expected.f.astype(float), abs=1e-13)
