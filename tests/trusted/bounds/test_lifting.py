from fractions import Fraction

import numpy as np
import pytest

from jhf_ref.trusted.bounds.lifting import Lifting
from jhf_ref.trusted.bounds.residual import Floor
from jhf_ref.trusted.limbs import Limbs
from tests.trusted import exact
from tests.trusted.exact import FORMS, column, encloses, problem_of, unproved

pytestmark = exact.quietly
PAIR = problem_of([[3, 1], [1, 3]], {0: 1})


def lifted(problem, gamma, b, shifts, misses, S=None):
    """After each round, whose proposal leaves Y_U about so many units off, check the enclosure."""
    f, Y = exact.joint(problem, gamma)
    lifting = Lifting(problem, gamma, Floor(np.full((len(problem.unlabeled), 1), b), gamma))
    if S is not None:  # It proposes the steps of f.
        lifting._S = np.array(S)
    known = np.zeros(Y.shape, dtype=object)
    for shift, miss in zip(shifts, misses, strict=True):
        known = known << shift
        step = np.rint((Y / Fraction(2) ** (lifting.exponent - shift) - known).astype(float) + miss)
        known += np.frompyfunc(int, 1, 1)(step)
        lifting.advance(shift, step)
        assert encloses(lifting.enclosure, f)
    return lifting


@pytest.mark.parametrize("form", FORMS)
def test_every_score_is_resolved_however_small(form):
    problem = problem_of(exact.path(7, loop=3), {0: [0.7, 1e-300]}, form)
    lifting = lifted(problem, 1e30, 1e30, [50] * 9, [0] * 9)
    assert not lifting.is_open.any()
    f = lifting.enclosure
    assert (f.radius < 1e-15 * np.abs(f.middle).max(axis=1, keepdims=True)).all()
    assert f.exponent[0] > f.exponent[-1]


def test_a_negative_score_is_resolved_too():
    problem = problem_of(exact.path(3, loop=0.1), {0: 1})
    assert exact.joint(problem, 9.0)[0][2] < 0
    assert not lifted(problem, 9.0, 5.0, [50] * 2, [0] * 2).is_open.any()


@pytest.mark.parametrize(("loop", "gamma"), [(1.01, 0.0), (99, 0.0), (99, 999.0)])
@pytest.mark.parametrize("reach", [1, 99, 500, 10**6])
def test_poor_proposals_with_the_sharpest_floor(loop, gamma, reach):
    """Near duplicates make H far less than Δᵢᵢ. With heavy loops f has all of the error of Y."""
    for random in exact.seeds(2):
        problem = problem_of([[loop, 1], [1, loop]], {0: random.random(3)})
        b = float(exact.energy(problem, gamma)[1, 1]) * (1 - 1e-15)
        lifted(problem, gamma, b, [3] * 12, random.uniform(-reach, reach, 12))


def test_the_rest_of_a_label_and_the_rounding_of_f_each_cost_a_unit():
    for random in exact.seeds(2):
        problem = problem_of([[99, 1], [1, 1]], {0: random.random(9)})
        lifted(problem, 1e9, 1e9, [1] * 9, [0] * 9)


@pytest.mark.parametrize("S", [[[0.5, 0.5]] * 2, [[11 / 120, 109 / 120]] * 2, [[1, 1]] * 2])
@pytest.mark.parametrize("miss", [0, 1e6, -1e6])
def test_a_poor_step_of_f_counts_at_both_ends_of_an_edge(S, miss):
    """f is constant, so r₂ is 0 whatever the error is."""
    problem = problem_of([[1, 9], [9, 99]], {0: 1})
    b = float(exact.energy(problem, 0.0)[1, 1]) * (1 - 1e-15)
    lifted(problem, 0.0, b, [30], [miss], S)


def test_a_step_of_f_that_is_too_large_everywhere():
    lifted(PAIR, 1e30, 1e30, [30], [0], np.ones((2, 2)))


def test_the_limbs_have_room_for_the_longest_row():
    W = np.eye(300)
    W[0] = W[:, 0] = 1
    lifting = Lifting(problem_of(W, {0: 1}), 1.0, Floor(np.ones((299, 1)), 1.0))
    assert lifting._limbs == Limbs.for_rows_of(301)


def test_a_residual_far_below_the_degree_still_counts():
    """The loop is 2¹⁰⁹⁰ times the edge, so their quotient underflows."""
    problem = problem_of([[2.0**990, 2.0**-100], [2.0**-100, 2.0**990]], {0: 1})
    lifted(problem, 0.0, 2.0**-101, [9], [-400])


def test_the_residuals_for_the_next_proposal():
    lifting = lifted(PAIR, 2.0, 2.0, [4], [2])  # In eighths, Y is (8, 4) and f is (7, 5).
    assert [r.ravel().tolist() for r in lifting.residuals] == [[0, 0], [0, -6]]


@pytest.mark.parametrize(
    ("shift", "step"), [(-1, 0), (61, 0), (9, np.nan), (9, 1e200), (9, -1e200)]
)
def test_a_round_out_of_range_is_refused_and_changes_nothing(shift, step):
    lifting = Lifting(PAIR, 1.0, Floor(column(1), 1.0))
    with unproved():
        lifting.advance(shift, column(0, step))
    assert lifting.exponent == 1


def test_a_bound_out_of_range_is_refused():
    problem = problem_of([[3, 1], [1, 3]], {0: [1, 0]})
    lifting = Lifting(problem, 1.0, Floor(column(1e-140), 1.0))
    with unproved():
        lifting.advance(9, np.array([[0, 0], [1e18, 0]]))


@pytest.mark.parametrize(
    ("problem", "gamma"),
    [
        (PAIR, 0.5),
        (problem_of([[3, 1], [1, 3]], {0: [1, -1e-300]}), 1.0),
        (problem_of([[3, 1], [2, 3]], {0: 1}), 1.0),
        (problem_of([[1e308, 1e308], [1e308, 1]], {0: 1}), 1.0),
    ],
    ids=["the floor of another gamma", "a negative label", "directed", "an infinite degree"],
)
def test_each_hypothesis_is_checked(problem, gamma):
    with unproved():
        Lifting(problem, gamma, Floor(column(1), 1.0))
