import math
import sys

import numpy as np
import pytest

from jhf_ref.trusted import verdict
from jhf_ref.trusted.classes import Range
from jhf_ref.trusted.enclosure import Enclosure
from tests.trusted.exact import column, fractions, problem_of, quietly

pytestmark = quietly
INF = math.inf
NAN = math.nan


@pytest.mark.parametrize(("gap", "blur", "rounding"), [(1, 0, 0), (1e-20, 1, 1), (1, 0.1, 0.1)])
def test_the_range_holds_the_least_and_the_largest_error(gap, blur, rounding):
    random = np.random.default_rng(0)
    answer, middle, radius, lost = random.random((4, 99, 1)) ** 9
    true = Enclosure(middle * gap, radius * blur)
    low, high = verdict.errors(answer * gap, lost * rounding, true, answer > 0)
    distance = abs(fractions(answer * gap) - fractions(true.middle))
    reach = fractions(true.radius) + fractions(lost * rounding)
    assert (low <= np.maximum(distance - reach, 0)).all()
    assert (low >= np.maximum(0.999 * distance - 1.001 * reach, 0)).all()
    assert (distance + reach <= high).all()
    assert (high <= 1.001 * (distance + reach)).all()


def test_what_is_not_finite():
    answer = column(NAN, INF, 1e308, 1, 1, NAN)
    true = Enclosure(column(0, 0, -1e308, 1, 1, 0), column(0, 0, 0, NAN, INF, 0))
    low, high = verdict.errors(answer, np.zeros((6, 1)), true, column(1, 1, 1, 1, 1, 0) > 0)
    assert low.ravel().tolist() == [INF, INF, pytest.approx(sys.float_info.max), 0, 0, 0]
    assert high.ravel().tolist() == [INF] * 5 + [0]


def test_an_enclosure_with_exponents_is_refused():
    with pytest.raises(ValueError, match="scales of their own"):
        verdict.errors(column(1), column(0), Enclosure.exactly(column(1)), column(1) > 0)


def test_only_an_abstention_where_no_label_reaches_is_no_error():
    problem = problem_of(np.eye(4), {0: 1})
    true = Enclosure(column(1, 0, 0, NAN), column(0, 0, 0, 0))
    graded = verdict.graded_entries(problem, column(NAN, NAN, 5, 5), true)
    assert graded.ravel().tolist() == [True, False, True, False]


@pytest.mark.parametrize("rounding", [1e-20, 0.25])
def test_the_rounding_of_the_answer_comes_off_a_lower_bound(rounding):
    (found,) = verdict.error_before_rounding(np.ones(1), column(0, rounding))
    assert 0.999 - rounding < found <= 1 - fractions(rounding)


@pytest.mark.parametrize(
    ("low", "high", "allowed", "expected"),
    [
        (0, 1, 1, "right"),
        (1, 2, 1, "undecided"),
        (2, 3, 1, "wrong"),
        (0, NAN, 1, "undecided"),
        (0, INF, INF, "undecided"),
    ],
)
def test_one_entry_decides(low, high, allowed, expected):
    assert verdict.verdict_on(Range(column(0, low), column(0, high)), allowed) == expected


def test_wrong_outranks_undecided_and_that_outranks_right():
    assert verdict.verdict_on_all(["right", "undecided", "wrong"]) == "wrong"
    assert verdict.verdict_on_all(["right", "undecided"]) == "undecided"
    assert verdict.verdict_on_all(["right"]) == "right"


def test_an_error_whose_three_sums_are_all_rounded_down():
    u = 2.0**-53
    true = Enclosure(column(-0.99 * u), column(0.25))
    _, high = verdict.errors(column(1), column(1.24 * u), true, column(1) > 0)
    assert high >= fractions(1.25) + fractions(0.99 * u) + fractions(1.24 * u)
