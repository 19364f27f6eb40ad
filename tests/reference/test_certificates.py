"""Each step of the proof on its own: the final radius is too generous to expose a wrong one."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import linalg

from jhf_ref.arithmetic.rational import RationalMatrix, definiteness
from jhf_ref.certify.digits import certificates
from jhf_ref.certify.digits.system import ScaledSystem, clamped_system, joint_system
from jhf_ref.certify.inputs import unrounded_problem
from jhf_ref.trusted import UnprovedError
from tests.reference.support import FAMILIES, hard_problem
from tests.repeats import examples

fractions = np.frompyfunc(Fraction, 1, 1)


def is_semidefinite(A):
    axis = (("U", len(A)),)
    return definiteness(RationalMatrix.of(A, axis, axis)) >= 0


def true_matrix(problem, gamma, system, joint):
    W = fractions(problem.W)
    Delta = np.diag(W.sum(axis=1)) - W
    H = Delta @ (W / W.sum(axis=1)[:, None]) if joint else Delta
    scales = np.array([[Fraction(2) ** -int(exponent)] for exponent in system.exponents])
    rows = system.basis.indicators.toarray().astype(int) * scales
    rows = rows * np.where(problem.is_labeled, 0, system.basis.stretch)
    return rows @ (H + gamma * np.eye(problem.n, dtype=int)) @ rows.T


@pytest.mark.parametrize("family", FAMILIES)
@examples(12)
@given(st.integers(3, 7), st.integers(0, 2**32), st.sampled_from([0, 1e-20, 0.1]), st.booleans())
def test_the_system_is_within_its_error_and_above_its_floor(family, n, seed, gamma, joint):
    problem = unrounded_problem(*hard_problem(family, n, seed)).reachable_part
    assume(problem.unlabeled.size)
    gamma *= joint
    try:
        system = joint_system(problem, Fraction(gamma)) if joint else clamped_system(problem)
    except UnprovedError:
        assume(False)
    H = true_matrix(problem, Fraction(gamma), system, joint)
    assert ((fractions(system.matrix) - H) ** 2).sum() <= Fraction(system.error) ** 2 < 1e-24
    identity = np.eye(len(H), dtype=int)
    if proof := certificates.positive_definite(system):
        assert is_semidefinite(H - Fraction(proof.floor) * identity)
    if proof := certificates.invertible(system):
        assert is_semidefinite(H @ H - Fraction(proof.floor) ** 2 * identity)
    if certificates.has_negative_curvature(system):
        assert not is_semidefinite(H)


def test_rounding_counts_where_the_computed_residual_is_zero():
    root, shift = 1.1, 1e-30
    assert np.sqrt(root * root - shift) == root
    residual = Fraction(root * root) - Fraction(shift) - Fraction(root) ** 2
    assert 0 < abs(residual) <= certificates._distance_to_semidefinite(np.eye(1) * root**2, shift)


@pytest.mark.parametrize(("weight", "gamma"), [(1e-285, 0), (1, 1e-285)])
def test_no_system_is_formed_from_inputs_that_scaling_would_round(weight, gamma):
    problem = unrounded_problem([[1e308, weight], [weight, 0]], [1, None])
    with pytest.raises(UnprovedError):
        joint_system(problem, Fraction(gamma))


def proved(matrix, error=0.0):
    """Whether it is proved definite, indefinite and invertible."""
    system = ScaledSystem(np.asarray(matrix, dtype=float), error, basis=None, exponents=None)
    checks = ("positive_definite", "has_negative_curvature", "invertible")
    return tuple(bool(getattr(certificates, check)(system)) for check in checks)


def test_nothing_is_proved_of_singular_matrices_that_cholesky_accepts():
    accepted = 0
    for seed in range(100):
        A = np.random.default_rng(seed).integers(-99, 99, (8, 7))
        assert proved(A @ A.T) == (False, False, False)
        accepted += linalg.lapack.dpotrf(A @ A.T)[1] == 0
    assert accepted >= 10


@pytest.mark.parametrize(
    ("least", "error", "expected"),
    [
        (1e-6, 1e-8, (True, False, True)),
        (-1e-6, 1e-8, (False, True, True)),
        (1e-6, 1e-6, (False, False, False)),
        (-1e-6, 1e-6, (False, False, False)),
    ],
)
def test_the_error_of_forming_counts(least, error, expected):
    assert proved(np.diag([1, least]), error) == expected


@pytest.mark.parametrize("factor", [np.eye(2), np.full((2, 2), np.nan)])
def test_lapack_is_not_trusted(factor, monkeypatch):
    monkeypatch.setattr(linalg, "cholesky", lambda *_, **__: factor)
    monkeypatch.setattr(np.linalg, "inv", lambda _: factor)
    assert proved([[1, 1], [1, 1]]) == (False, False, False)
