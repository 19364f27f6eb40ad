from fractions import Fraction

import numpy as np
import pytest

from jhf_ref.trusted.bounds.fixed_point import FixedPoint
from jhf_ref.trusted.enclosure import Enclosure
from tests.trusted import exact
from tests.trusted.exact import (
    ROOTS,
    SQUARES,
    column,
    encloses,
    fractions,
    problem_of,
    spread,
    unproved,
)

pytestmark = exact.quietly


def proposal_of(values):
    middle, exponent = exact.on_own_scales(values)
    return Enclosure(middle, np.full(middle.shape, np.nan), exponent)


@pytest.mark.parametrize(("resistance", "leak"), [(0, 0), (0.3, 0), (0, 1e200), (0.3, 0.2)])
@pytest.mark.parametrize(("miss", "blur"), [(0, 0), (1e-3, 0), (-1e-3, 0), (0, 1e-3)])
def test_an_extension_is_enclosed_closely(resistance, leak, miss, blur):
    """The error is in proportion to v, so the bound is attained."""
    random = np.random.default_rng(0)
    problem = problem_of(exact.weights(random, 5, 1, directed=True), {0: [0.7, 0], 1: [0.1, 0]})
    labels = np.nan_to_num(problem.y)
    x = Enclosure(labels, blur * labels)
    fit = exact.extension(problem, None, resistance, leak)
    proposal = proposal_of(fit * (1 + Fraction(miss)))
    equation = FixedPoint.extension(problem, resistance, leak)
    v = supersolution(problem, resistance, leak, fit[:, :1]) / exact.scales(proposal)
    found = equation.residual(x, proposal.middle, proposal.exponent).by_supersolution(
        v.astype(float)
    )
    assert encloses(
        found, exact.extension(problem, fractions(labels) + fractions(x.radius), resistance, leak)
    )
    assert found.radius.max() < 3 * (abs(miss) + blur) + 1e-7


def supersolution(problem, resistance, leak, f):
    """f, plus a little of the v with v − Pv = f."""
    A = exact.laplacian(problem.W) + Fraction(leak) * exact.identity(problem.n)
    on_L = problem.is_labeled[:, None]
    A = np.where(on_L, exact.identity(problem.n) + Fraction(resistance) * A, A)
    return f + exact.solve(A / A.diagonal()[:, None], f) / 10**6


@pytest.mark.parametrize("alpha", [0.1, 0.9])
@pytest.mark.parametrize("miss", [0, 1e-3])
def test_spreading_is_enclosed_closely(alpha, miss):
    """The error is along the eigenvector that P shrinks least."""
    problem = problem_of(SQUARES, {0: [0.7, 0]})
    x = Enclosure.exactly(np.nan_to_num(problem.y))
    truth = spread(alpha, exact.labels_of(problem))
    middle = truth.astype(float) + miss * np.outer(ROOTS, [1, 0])
    residual = FixedPoint.diffusion(problem, alpha).residual(x, middle)
    found = residual.by_supersolution(column(*ROOTS))
    assert encloses(found, truth)
    assert found.radius.max() < 5 * miss + 1e-12


def test_a_vertex_that_reads_only_zeros_stays_exactly_zero():
    problem = problem_of(exact.path(4), {0: 1, 2: 0})
    equation = FixedPoint.extension(problem, 0, 0)
    x = Enclosure.exactly(np.nan_to_num(problem.y))

    def enclosed(f, v):
        return equation.residual(x, column(*f)).by_supersolution(column(*v))

    assert enclosed([1, 0.5, 0, 0], [1, 1, 0, 0]).is_zero.tolist() == [False, False, True, True]
    for f, v in [
        ([1, 0, 0, 0], [1, 0, 0, 0]),  # The second vertex reads a score.
        ([0, 0, 0, 0], [0, 0, 0, 0]),  # The first reads a label.
        ([1, 0.5, 0, 1], [1, 1, 0, 0]),  # The last has a score of its own.
        ([0, 0, 0, 0], [1, 0, 0, 0]),  # The second reads an error.
        ([1, 0.5, 0, 0], [1, 1, 0, -1]),
    ]:
        with unproved():
            enclosed(f, v)


@pytest.mark.parametrize("v", [[1, 0.4], [1, np.nan], [1, np.inf], [-1, -2]])
def test_what_is_no_supersolution_is_refused(v):
    equation = FixedPoint.extension(problem_of(exact.path(2), {0: 1}), 0, 0)
    x = Enclosure.exactly(column(1, 0))
    with unproved():
        equation.residual(x, column(1, 0.5)).by_supersolution(column(*v))


def test_an_excess_that_is_only_rounding_is_refused():
    """A constant v is exactly harmonic at the unlabeled vertex."""
    x = Enclosure.exactly(np.ones((9, 1)))
    for random in exact.seeds(60):
        problem = problem_of(random.random((9, 9)), dict.fromkeys(range(8), 1))
        residual = FixedPoint.extension(problem, 0, 0).residual(x, x.middle, x.exponent)
        with unproved():
            residual.by_supersolution(np.full((9, 1), 0.7))


def test_the_entries_count_the_longest_row_with_its_tether_and_leak():
    W = np.eye(300)
    W[0] = W[:, 0] = 1
    assert FixedPoint.extension(problem_of(W, {0: 1}), 1.0, 1.0).P.error >= 301 * exact.U


def test_directed_spreading_divides_by_the_roots_of_the_column_sums():
    """They are 0, which counts as 1, and then 4 and 9."""
    W = np.array([[0.0, 3, 2], [0, 0, 7], [0, 1, 0]])
    problem = problem_of(W, {2: 0.7})
    P = fractions(W) / np.outer([1, 2, 3], [1, 2, 3]) / 2
    truth = exact.solve(exact.identity(3) - P, exact.labels_of(problem) / 2)
    x = Enclosure.exactly(np.nan_to_num(problem.y))
    residual = FixedPoint.diffusion(problem, 0.5).residual(x, truth.astype(float))
    found = residual.by_supersolution(column(2, 1, 1))
    assert encloses(found, truth)
    assert found.radius.max() < 1e-13


def test_directed_spreading_allows_for_the_longest_column():
    W = np.zeros((300, 300))
    W[:, 0] = 1
    assert FixedPoint.diffusion(problem_of(W, {0: 1}), 0.5).P.error >= 299 * exact.U


def test_a_residual_that_cancels_is_bounded():
    for random in exact.seeds(12):
        W = random.random((3, 3))
        f = column(W[2, 1], -W[2, 0], 0) * 0.7
        equation = FixedPoint.extension(problem_of(W, {0: 0, 1: 0}), 0, 0)
        due = fractions(W[2, :2]) @ fractions(f[:2]) / fractions(W[2, :2]).sum()
        assert equation.residual(Enclosure.exactly(f), f).r[2] >= abs(due)


@pytest.mark.parametrize("size", [1, 1e300])
def test_a_multiple_of_v_that_underflows(size):
    problem = problem_of(exact.path(2) * 1e-295, {0: 1e-40})
    x = Enclosure.exactly(column(1e-40, 0))
    v = size * column(1, 1e-294)
    f = FixedPoint.extension(problem, 0, 1.0).residual(x, column(0, 0)).by_supersolution(v)
    assert encloses(f, exact.extension(problem, leak=1))


def with_loops(random, n, span, share):
    """Each loop is that `share` of the other weights in its row."""
    A = exact.weights(random, n, span) * (1 - np.eye(n))
    return A + np.diag(share * A.sum(axis=1))


def joint_map(problem, gamma):
    """P from H = ΔS + γI, with SᵢᵢΔᵢᵢ + γ taken off its diagonal."""
    S = exact.smoother(problem.W)
    Delta = exact.laplacian(problem.W)
    divisors = S.diagonal() * Delta.diagonal() + Fraction(gamma)
    P = exact.identity(problem.n) - exact.energy(problem, gamma) / divisors[:, None]
    return np.where(problem.is_labeled[:, None], 0, P)


@pytest.mark.parametrize("share", [1.003, 2, 1e9])
@pytest.mark.parametrize(("span", "gamma"), [(0, 0), (0, 0.3), (400, 1e-200), (400, 1e200)])
def test_the_joint_map_is_enclosed_closely(share, span, gamma):
    for random in exact.seeds(2):
        problem = problem_of(with_loops(random, 5, span, share), {0: 1})
        x = Enclosure.exactly(np.eye(5))
        equation = FixedPoint.joint(problem, gamma)
        due = joint_map(problem, gamma)
        _, exponent = exact.on_own_scales(due)
        found = equation.P(x, exponent)
        assert encloses(found, due)
        assert found.radius.max() < 1e-10
        assert encloses(equation.B(x), fractions(np.diag([1.0, 0, 0, 0, 0])))


@pytest.mark.parametrize("gamma", [0, 1e30])
def test_the_joint_response_is_enclosed_closely(gamma):
    problem = problem_of(exact.path(6, loop=3), {0: 0.7})
    _, Y = exact.joint(problem, gamma)
    proposal = proposal_of(Y * (1 + Fraction(1, 1000)))
    v = exact.solve(exact.identity(6) - joint_map(problem, gamma), Y) / exact.scales(proposal)
    x = Enclosure.exactly(np.nan_to_num(problem.y))
    residual = FixedPoint.joint(problem, gamma).residual(x, proposal.middle, proposal.exponent)
    found = residual.by_supersolution(v.astype(float))
    assert encloses(found, Y)
    assert found.radius.max() < 0.1


def test_an_excess_that_cancels_counts_the_longest_row():
    W = np.eye(300) * 1.01
    W[0] = W[:, 0] = 1
    W[0, 0] = 299
    P = FixedPoint.joint(problem_of(W, {1: 1}), 1.0).P
    excess = 1.01 / 2.01 - 1 / 2
    assert P.direct.error >= 300 * exact.U / excess + 600 * exact.U
    assert min(P.first.error, P.second.error / 2) >= 300 * exact.U


@pytest.mark.parametrize(
    "W",
    [[[1, 1], [1, 1 + 1e-15]], [[9, 1, 0], [1, 1, 1], [0, 1, 1]], [[9, 1], [2, 9]]],
    ids=["round-off", "one light edge", "directed"],
)
def test_the_joint_map_needs_heavy_loops_on_a_symmetric_graph(W):
    with unproved():
        FixedPoint.joint(problem_of(W, {0: 1}), 1.0)
