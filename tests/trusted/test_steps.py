from fractions import Fraction

import numpy as np
import pytest

from jhf_ref.methods import estimator_of
from jhf_ref.trusted import steps
from jhf_ref.trusted.balls import Ball
from jhf_ref.trusted.enclosure import Enclosure
from tests.trusted import exact
from tests.trusted.exact import LEAST, U, column, encloses, fractions, holds, problem_of

pytestmark = exact.quietly
CLAMPED = estimator_of("clamped")
PAIRS = np.kron(np.eye(3), np.ones((2, 2)))


def as_ball(truth):
    """To twice float64's digits, so that no allowance hides in the radius."""
    high = truth.astype(float)
    low = (truth - fractions(high)).astype(float)
    return Ball(high, low, np.abs(low) * 1e-15 + LEAST)


def test_each_component_and_response_gets_its_own_unit():
    problem = problem_of(PAIRS, {0: [1e300, 0], 1: [-1.1e-20, 0], 2: [3 * LEAST, -5]})
    labels = steps.UnitLabels(problem)
    units = fractions(np.array([[2.0**996, 1], [2.0**996, 1], [2 * LEAST, 4]]))
    assert (labels.exactly_scaled.Y_L == fractions(problem.Y_L) / units).all()
    assert holds(labels.labels[:3], fractions(problem.Y_L) / units)
    assert labels.labels.high[2].tolist() == [1.5, -1.25]


@pytest.mark.parametrize("label", [1.0, LEAST, 1e-310])
def test_unscaling_holds_what_the_ball_held(label):
    labels = steps.UnitLabels(problem_of(np.ones((3, 3)), {0: label}))
    f = Ball(column(0.4, 1 / 3, 1.4), column(0, 1e-17, 0.4), column(0, 0.1, 0.01))
    end = fractions(f.high) + fractions(f.low) + fractions(f.radius)
    assert encloses(labels.unscaled(f, CLAMPED), end * fractions(labels.units))


def test_what_is_not_finite_is_graded_and_unproved():
    labels = steps.UnitLabels(problem_of(np.ones((4, 4)), {0: 1e308}))
    f = labels.unscaled(Ball(column(np.nan, 4, 1, 1), 0.0, column(0, 0, np.nan, 0)), CLAMPED)
    assert not np.isnan(f.middle).any()
    assert (f.radius[:, 0] == np.inf).tolist() == [True, True, True, False]


def test_where_no_label_reaches_the_fit_is_zero_or_undetermined():
    problem = problem_of(PAIRS[:4, :4], {2: 1})
    part = Enclosure(column(1, 2), column(3, 4), np.array([[5], [6]]))
    assert np.isnan(steps.on_all_vertices(problem, CLAMPED, part).middle[:2]).all()
    f = steps.on_all_vertices(problem, estimator_of("joint", gamma=1), part)
    assert np.hstack([f.middle, f.radius, f.exponent]).T.tolist() == [
        [0, 0, 1, 2],
        [0, 0, 3, 4],
        [0, 0, 5, 6],
    ]


@pytest.mark.parametrize(("resistance", "leak"), [(0, 0), (0.3, 0), (0.7, 0.2), (0, 0.2)])
@pytest.mark.parametrize("blur", [0, 0.01])
def test_an_extension_pays_for_its_input_and_its_tether(resistance, leak, blur):
    problem = problem_of(exact.path(3), {0: 0, 2: 0})
    x = column(1, 0, -0.7)
    step = steps.Extension(problem, Ball(x, 0.0, blur), resistance, leak)
    f = step.result(as_ball(exact.extension(step.posed)))
    assert holds(f, exact.extension(problem, fractions(x) + Fraction(blur), resistance, leak))
    assert f.radius.max() < 1.01 * blur + 1e-15


@pytest.mark.parametrize(("resistance", "leak"), [(0, 0), (0.3, 0.2)])
@pytest.mark.parametrize(
    ("middle", "radius"), [((1, 1e-9), (0, 0)), ((1, 0), (0, 99)), ((-1, -2), (0.5, 1e-20))]
)
def test_a_nonnegative_extension_holds_both_ends(resistance, leak, middle, radius):
    problem = problem_of(exact.path(3), {0: 0, 2: 0})
    x = Enclosure(column(middle[0], 9, middle[1]), column(radius[0], 9, radius[1]), -3000)
    step = steps.NonnegativeExtension(problem, x, resistance, leak)
    assert step.posed.Y_L.min() >= 0
    assert 0.5 <= step.posed.Y_L.max() < 1
    both = as_ball(exact.extension(step.posed))
    wrong = Ball(both.high * 0.9, 0.0, both.high * 0.11)
    for side in (-1, 1):
        end = (fractions(x.middle) + side * fractions(x.radius)) / 2**3000
        for solved in (both, wrong):
            assert encloses(step.result(solved), exact.extension(problem, end, resistance, leak))


def test_each_rounded_tether_may_move_a_score_by_2u():
    problem = problem_of(exact.path(20), dict.fromkeys(range(20), 1))
    step = steps.NonnegativeExtension(problem, Enclosure.exactly(np.ones((20, 1))), 0.3, 0)
    f = step.result(Ball(np.tile([0.5, 0.0], (40, 1))))
    assert (f.radius >= 20 * 2 * U * f.middle).all()


def test_conversions_keep_the_truth():
    x = Enclosure(column(0.7, 0.7, 1), column(0, 0.1, 0), np.array([[-1080], [3], [0]]))
    assert holds(steps.as_ball(x), (fractions(x.middle) + fractions(x.radius)) * exact.scales(x))
    assert encloses(steps.as_enclosure(Ball(column(1), 0.25, 0.5)), Fraction(7, 4))
