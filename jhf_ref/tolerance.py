"""What "right" means to `verify` and the oracle: for a score, and for the class that it gives."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from jhf_ref.validation import Array

_EPSILON = 2.0**-52
_LEAST_ULPS = 4
# An iteration that is run this far is sound, though it leaves noise where scores are smaller.
_SOUND_NOISE = 1e-11


def scales(Y_L: Array) -> Array:
    """Each response's largest absolute label, or its labels' spread if that is less and not 0."""
    with np.errstate(over="ignore"):
        largest, spread = np.abs(Y_L).max(axis=0), np.ptp(Y_L, axis=0)
    return np.asarray(np.where(spread > 0, np.minimum(largest, spread), largest))


def allowed_errors(Y_L: Array, tolerance: float) -> Array:
    """For each response, `tolerance` times its scale, but no less than a few ulps of its labels."""
    with np.errstate(over="ignore"):
        allowed = tolerance * scales(Y_L)
    return np.asarray(np.maximum(allowed, _LEAST_ULPS * _EPSILON * np.abs(Y_L).max(axis=0)))


class Lags(NamedTuple):
    """Bounds, at each vertex, on how far the class that an answer picks is behind the best other.

    The unit is the gap between the labels' two values, and a class that leads has a negative lag.
    """

    low: Array
    middle: Array
    high: Array


@dataclass(frozen=True)
class Classification:
    """Responses that code classes: one that takes two values, or several that mark one class each.

    The class is then the nearer value, or the largest response.
    """

    responses: slice
    low: float
    high: float

    @classmethod
    def all_in(cls, Y_L: Array) -> list["Classification"]:
        k, values = Y_L.shape[1], np.unique(Y_L)
        if k > 1 and len(values) == 2 and ((Y_L == values[1]).sum(axis=1) == 1).all():
            return [cls(slice(k), *values)]
        is_weighted = (np.count_nonzero(Y_L, axis=1) == 1).all()
        if k > 1 and values[0] >= 0 and (is_weighted or np.allclose(Y_L.sum(axis=1), 1)):
            return [cls(slice(k), 0.0, values[-1])]
        columns = enumerate(map(np.unique, Y_L.T))
        return [cls(slice(j, j + 1), *pair) for j, pair in columns if len(pair) == 2]

    def scores(self, f: Array) -> Array:
        """A column for each class."""
        own = f[:, self.responses]
        if own.shape[1] == 1:
            above = own - (self.low / 2 + self.high / 2)
            own = np.hstack([-above, above])
        return np.asarray(own / 2 / (self.high / 2 - self.low / 2))

    def picked(self, answer: Array) -> Array:
        """The mask of the classes that an answer ranks first. With a NaN it rules none out."""
        own = answer[:, self.responses]
        own = own if own.shape[1] > 1 else np.hstack([own * 0 + self.low / 2 + self.high / 2, own])
        return np.asarray(~(own < own.max(axis=1, keepdims=True)))

    def lags(self, picked: Array, true: Array, radius: Array) -> Lags:
        """For a true fit that is within `radius` of `true`. Of several picks the worst counts."""
        scores = self.scores(true)
        second, first = np.partition(scores, -2, axis=1)[:, -2:].T[:, :, None]
        rival = np.where(scores == first, second, first)
        lag = np.where(picked, rival - scores, -np.inf).max(axis=1)
        doubt = (radius + 4 * _EPSILON * np.abs(true))[:, self.responses].max(axis=1)
        doubt = doubt / (self.high / 2 - self.low / 2) + 4 * _EPSILON * np.abs(lag) + 2.0**-1070
        return Lags(lag - doubt, lag, lag + doubt)

    def tie(self, tolerance: float) -> float:
        """The lag, as a share of the total score of all classes, that still counts as a tie."""
        size = max(abs(self.low), abs(self.high)) / (self.high / 2 - self.low / 2)
        return max(tolerance, _LEAST_ULPS * _EPSILON * size)

    def judge(
        self,
        answer: Array,
        true: Array,
        radius: Array,
        tolerance: float,
        totals: tuple[Array | float, Array | float] | None = None,
    ) -> tuple[Array, Array]:
        """The masks of the rows whose class is proved to change, and of those proved to keep it.

        `totals` bound the total score of all classes, which is the fit to labels of 1. Without
        them it is 1. With them scores may be tiny, and changes are excused if all of them lie in
        the noise of an answer that is as accurate as a sound iteration.
        """
        picked, tie = self.picked(answer), self.tie(tolerance)
        lags, (least, most) = self.lags(picked, true, radius), totals or (1.0, 1.0)
        changed = lags.low > tie * most
        errors = np.abs(self.scores(answer) - self.scores(true)).max(axis=1)
        if totals and _is_noise(lags, changed, picked.sum(axis=1) == 1, errors):
            changed[:] = False
        return changed, lags.high <= tie * least


def _is_noise(lags: Lags, changed: Array, is_definite: Array, errors: Array) -> bool:
    """Whether the changes are no larger than the answer's errors where it gets the class right.

    An iteration leaves a tie where it has not reached. Where it picks another class outright, it is
    also inaccurate at the scores that are a little larger.
    """
    agrees, outright = lags.middle < 0, lags.low[changed & is_definite].max(initial=0)
    overall = min(_SOUND_NOISE, 8 * errors[agrees].max(initial=0))
    nearby = 100 * errors[agrees & (-lags.middle <= 100 * outright)].max(initial=0)
    return bool(lags.low[changed].max(initial=0) <= overall and outright <= nearby)
