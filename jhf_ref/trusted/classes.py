"""Bounds on how far the class that an answer picks is behind the true one.

The *lag* of a picked class is the best other score less its own. Its *share* is the lag over the
total score of all classes, or 0 if the class leads. A share within the tolerance is a tie.
"""

import math
from typing import NamedTuple

import numpy as np

from jhf_ref.trusted.codings import Coding
from jhf_ref.trusted.enclosure import Enclosure
from jhf_ref.trusted.rounding import EPSILON, SUBNORMAL, sum_error, up
from jhf_ref.trusted.tables import reducible
from jhf_ref.validation import Array

# A lag meets a subtraction, a sum with its radius, and a quotient with the total.
_LAG_ERROR = 4 * EPSILON
_LAG_UNDERFLOW = 4 * SUBNORMAL  # Halving may have rounded each of two scores and two radii.
_TOTAL_UNDERFLOW = 2 * SUBNORMAL  # A coding's total is made of two halves, or two quarters.


class Range(NamedTuple):
    """Bounds on a number at each vertex."""

    low: Array
    high: Array

    def meet(self, rows: Array, other: "Range") -> "Range":
        """With `other` bounds on the same numbers at `rows`."""
        low = self.low.copy()
        high = self.high.copy()
        low[rows] = np.maximum(low[rows], other.low)
        high[rows] = np.minimum(high[rows], other.high)
        return Range(low, high)


def shares(picked: Array, scores: Enclosure) -> Range:
    """From the true scores of all classes. An answer that picks none lags without end."""
    middle = reducible(scores.middle)
    total = np.abs(middle.sum(axis=1))
    from_rounding = sum_error(middle.shape[1]) * np.abs(middle).sum(axis=1)
    from_radii = reducible(scores.radius).sum(axis=1) * up(1.0)
    doubt = from_rounding + from_radii
    totals = Range(np.maximum(total - doubt, 0), total + doubt)
    found = _over(_lags(picked, scores, scores.is_zero), totals)
    picks_none = ~reducible(picked).any(axis=1)
    found.low[picks_none] = math.inf
    found.high[picks_none] = math.inf
    return found


def shares_by_responses(coding: Coding, picked: Array, f: Enclosure) -> Range:
    """From the true responses. Unless the total is known, this shows only which classes lead."""
    f.check_common_scale()
    from_level = EPSILON / 2 * abs(coding.level)  # It is a rounded midpoint.
    rivals = Enclosure(coding.rivals(f.middle), f.radius[:, coding.responses] + from_level)
    halves = Enclosure(rivals.middle / 2, rivals.radius / 2)  # Their differences cannot overflow.
    lags = _lags(picked, halves, rivals.is_zero)
    n = len(picked)
    if coding.total is None:
        return _over(lags, Range(np.zeros(n), np.full(n, math.inf)))
    total = np.full(n, coding.total)
    doubt = sum_error(picked.shape[1]) * total + _TOTAL_UNDERFLOW
    return _over(lags, Range(np.maximum(total - doubt, 0), total + doubt))


def _lags(picked: Array, scores: Enclosure, is_zero: Array) -> Range:
    """On each row's own scale. Of several picks the worst counts, and a sole class always leads."""
    middle = scores.middle
    if middle.shape[1] == 1:
        return Range(np.zeros(len(middle)), np.zeros(len(middle)))
    picks = np.where(picked, middle, math.inf)
    worst = np.arange(len(middle)), picks.argmin(axis=1)
    rivals = middle.copy()
    rivals[worst] = -math.inf
    lag = reducible(rivals).max(axis=1) - picks[worst]
    from_radii = 2 * scores.radii[:, 0]
    from_rounding = _LAG_ERROR * (np.abs(lag) + from_radii) + _LAG_UNDERFLOW
    doubt = np.where(is_zero, 0.0, from_radii + from_rounding)
    return Range(lag - doubt, lag + doubt)


@np.errstate(all="ignore")
def _over(lags: Range, totals: Range) -> Range:
    """A NaN in either gives the bounds 0 and infinity."""
    low = np.where(lags.low > 0, lags.low / totals.high, 0.0)
    high = np.where(lags.high <= 0, 0.0, lags.high / totals.low)
    return Range(np.where(np.isnan(low), 0.0, low), np.where(np.isnan(high), math.inf, high))
