import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

from jhf_ref.trusted.classes import Range, shares, shares_by_responses
from jhf_ref.trusted.codings import Coding
from jhf_ref.trusted.enclosure import Enclosure
from tests.trusted.exact import LEAST, U, column, connected_codings, fractions, quietly

pytestmark = quietly


def share(scores, picked):
    lag = max(max(np.delete(scores, c)) - scores[c] for c in np.flatnonzero(picked))
    return lag / abs(scores.sum()) if lag > 0 else 0


def corners(middle, radius):
    for sides in itertools.product([-1, 1] if radius.any() else [0], repeat=len(middle)):
        yield fractions(middle) + np.array(sides) * fractions(radius)


@pytest.mark.parametrize("blur", [0, 1e-3, 0.5])
@pytest.mark.parametrize("scores", ["positive", "cancelling", "negative"])
def test_the_range_holds_the_share_at_every_corner(blur, scores):
    random = np.random.default_rng(0)
    middle = random.random((30, 3)) ** 5 * (-1 if scores == "negative" else 1)
    if scores == "cancelling":
        middle[:, 2] = 1e-9 - middle[:, 0] - middle[:, 1]
    radius = blur * random.random((30, 1)) * random.choice([0.1, 1, 1], (30, 3))
    picked = np.eye(3, dtype=bool)[random.integers(3, size=30)] | (random.random((30, 3)) < 0.1)
    low, high = shares(picked, Enclosure(middle, radius))
    for i in range(30):
        assert all(low[i] <= share(s, picked[i]) <= high[i] for s in corners(middle[i], radius[i]))
    if not blur:
        assert low == pytest.approx(high, rel=1e-4)


def test_zeros_tie_and_what_is_unknown_is_open():
    middle = np.array([[0, 0], [0, 0], [1, np.nan], [1, 0], [0, 1], [1, 0]])
    radius = np.array([[0, 0], [LEAST, 0], [0, 0], [np.nan, 0], [np.inf, 0], [0, 0]])
    picked = np.array([[True, False]] * 5 + [[False, False]])
    low, high = shares(picked, Enclosure(middle, radius))
    assert low.tolist() == [0, 0, 0, 0, 0, math.inf]
    assert high.tolist() == [0] + [math.inf] * 5
    assert shares(np.array([[True]]), Enclosure(column(1), column(9))).high == 0


@pytest.mark.parametrize(
    ("low", "high"),
    [
        (-1, 1),
        (0.1, 0.7),
        (1e9 + 0.1, 1e9 + 0.8),
        (-1e9 - 0.8, -1e9 - 0.1),
        (-35 * LEAST, 35 * LEAST),
    ],
)
@pytest.mark.parametrize("blur", [0, 0.03])
def test_a_lone_response_gives_the_share_of_its_two_classes(low, high, blur):
    (coding,) = connected_codings(column(low, high), decays=False)
    f = low + np.linspace(0, 1, 41)[:, None] * (high - low)
    radius = np.full(f.shape, blur * (high - low))
    for picked in np.eye(2, dtype=bool):
        found = shares_by_responses(coding, np.tile(picked, (41, 1)), Enclosure(f, radius))
        for i in range(41):
            for (value,) in corners(f[i], radius[i]):
                upper = (value - Fraction(low)) / (Fraction(high) - Fraction(low))
                assert found.low[i] <= share(np.array([1 - upper, upper]), picked) <= found.high[i]
        assert 0.4 < found.low.max() <= found.high.max() < 2


@pytest.mark.parametrize(("total", "doubt"), [(0.5, 99 * U / 2), (1000 * LEAST, Fraction(LEAST))])
def test_the_total_of_a_coding_may_have_been_rounded(total, doubt):
    """It is a sum of 100 weights, or it underflowed. The lag is many times the total."""
    coding = Coding(slice(100), None, np.eye(100), total)
    f = np.eye(1, 100, 1) * total * 2**20
    low, high = shares_by_responses(coding, np.eye(1, 100, dtype=bool), Enclosure(f, 0 * f))
    lag = Fraction(f[0, 1]) / 2
    assert low <= lag / (Fraction(total) + doubt) < lag / (Fraction(total) - doubt) <= high


def test_without_a_total_only_a_lead_is_shown():
    (coding,) = connected_codings(column(-1, 1), decays=True)
    f = Enclosure(column(1e308, -1e308, 0, -LEAST), column(0, 0, 0, 0))
    low, high = shares_by_responses(coding, np.array([[False, True]] * 4), f)
    assert (low.tolist(), high.tolist()) == ([0] * 4, [0, math.inf, 0, math.inf])
    with pytest.raises(ValueError, match="scales of their own"):
        shares_by_responses(coding, np.array([[False, True]]), Enclosure.exactly(column(1)))


def test_two_ranges_meet_in_their_common_part():
    met = Range(np.array([1.0, 1, 1]), np.array([5.0, 5, 5])).meet([0, 2], Range([0, 2], [4, 6]))
    assert (met.low.tolist(), met.high.tolist()) == ([1, 1, 2], [4, 5, 5])


def test_a_lag_that_its_radius_nearly_cancels_or_that_underflows():
    """Of two responses with the total 1, the share is the difference."""
    random = np.random.default_rng(0)
    cancelling = np.column_stack([np.ones(40), random.uniform(-1e-16, 1e-16, 40), np.full(40, 0.5)])
    tiny = np.array(list(itertools.product(range(6), repeat=3))) * LEAST
    coding = Coding(slice(2), None, np.eye(2), 0.5)
    for first, second, radius in (cancelling.T, (cancelling - [0, 0, 1e-16]).T, tiny.T):
        f = Enclosure(np.column_stack([first, second]), np.column_stack([radius, radius]))
        for sign, picked in [(-1, [True, False]), (1, [False, True])]:
            low, high = shares_by_responses(coding, np.tile(picked, (len(first), 1)), f)
            lag = sign * (fractions(first) - fractions(second))
            assert (low <= np.maximum(lag - 2 * fractions(radius), 0)).all()
            assert (high >= lag + 2 * fractions(radius)).all()


@pytest.mark.parametrize("level", [-1.0, 1.0])
def test_the_rounding_of_a_level_adds_to_the_radius(level):
    coding = Coding(slice(1), None, column(0, 0), total=1.0, level=level)
    f = Enclosure(column(level), column(float(U)))
    assert shares_by_responses(coding, np.array([[True, False]]), f).high[0] >= U
