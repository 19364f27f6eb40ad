from fractions import Fraction

import numpy as np
import pytest

from jhf_ref.trusted.digits.system import ScaledProblem, exponent_of, nu, system_of
from tests.trusted import exact
from tests.trusted.exact import U, fractions, problem_of, unproved

# Vertex 0 is labeled. Vertices 0 and 1 are duplicates, in the graphs that have any.
SETS = [np.array(members) for members in ([3], [3, 4], [2], [1, 2, 3, 4])]


def true_matrix(system):
    problem = system.problem
    H = exact.laplacian(problem.W) if system.gamma is None else exact.energy(problem, system.gamma)
    B_T = system.basis.C_T.toarray().astype(int) * np.where(problem.is_labeled, 0, system.basis.rho)
    rows = B_T * np.array([[Fraction(2) ** -int(e)] for e in system.exponents])
    return rows @ H @ rows.T


@pytest.mark.parametrize("gamma", [None, Fraction(0), Fraction(1, 3), Fraction(10**200)])
@pytest.mark.parametrize("kind", ["floats", "wide", "tiny", "rational", "duplicates"])
def test_the_matrix_is_within_delta_and_scaled_to_about_one(gamma, kind):
    W = exact.weights(np.random.default_rng(0), 5, 500 if kind == "wide" else 1)
    sets = SETS
    if kind == "tiny":
        W *= 1e-310
    if kind == "rational":
        W = np.where(W > 2, W.astype(object), fractions(W) / 3)
    if kind == "duplicates":
        W = W[np.ix_([1, 1, 2, 3, 4], [1, 1, 2, 3, 4])]
        sets = SETS if gamma is None else [*SETS[:-1], np.arange(5)]
    system = system_of(ScaledProblem(problem_of(W, {0: 1}), gamma), sets)
    error = fractions(system.matrix) - true_matrix(system)
    assert (error**2).sum() <= Fraction(system.delta) ** 2 < 1e-24
    if gamma is None or gamma > 9:
        assert 0.2 < system.matrix.diagonal().min() <= system.matrix.diagonal().max() < 1


@pytest.mark.parametrize("gamma", [None, Fraction(0)])
def test_delta_counts_every_rounding_of_both_terms(gamma):
    """A ring with few vertices in U, whose N is I/2 and whose EEᵀ is 3I/4."""
    n = 40
    W = exact.path(n)
    problem = problem_of(W, {i: 1 for i in range(n) if i not in (9, 19)})
    system = system_of(ScaledProblem(problem, gamma), [np.array([9]), np.array([19])])
    sizes = Fraction(1, 2) if gamma is None else Fraction(1, 2) + 1  # ν(N) + ν(E)²
    assert system.delta >= Fraction(1999, 1000) * (5 * n + 5) * U * sizes


@pytest.mark.parametrize(("weight", "gamma"), [(1e-285, 0), (1, 1e-285)])
def test_inputs_that_scaling_would_round_are_refused(weight, gamma):
    with unproved():
        ScaledProblem(problem_of([[1e308, weight], [weight, 0]], {0: 1}), Fraction(gamma))


def test_a_range_of_500_decades_is_taken_and_a_directed_graph_is_not():
    assert ScaledProblem(problem_of([[1e250, 1e-250], [1e-250, 0]], {0: 1}), None).W[0, 1] > 0
    with unproved():
        ScaledProblem(problem_of([[1, 1], [2, 1]], {0: 1}), None)


def test_nu_and_the_exponent():
    assert nu(np.array([[1, -8, 0], [0, 1, 0]])) == 9
    assert exponent_of(Fraction(5, 3 * 2**2000)) == -1999
