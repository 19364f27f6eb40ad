"""The classes that labels code, and how an answer's class is read from its responses."""

from dataclasses import dataclass, replace

import numpy as np

from jhf_ref.trusted.tables import reducible
from jhf_ref.trusted.tolerance import LEAST_TOLERANCE
from jhf_ref.validation import Array


@dataclass(frozen=True, eq=False)
class Coding:
    """The class is the largest of several `responses`, or a lone one's side of a `level`.

    Those responses' labels are `indicators` @ `values`, and the score of a class is the fit to its
    indicator. There are no indicators if the class is not that of the largest score. `total` is the
    total score, in halves of a response, where that is known without a solve. If `components` are
    listed, the labels of the others are measurements.
    """

    responses: slice
    indicators: Array | None
    values: Array
    total: float | None
    level: float = 0.0
    least_tie: float = LEAST_TOLERANCE
    components: Array | None = None

    def picked(self, answer: Array) -> Array:
        """The mask of the classes that an answer ranks first. With a NaN it rules none out."""
        own = reducible(self.rivals(answer))
        has_gap = (own != own).any(axis=1, keepdims=True)
        return np.asarray(has_gap | ~(own < own.max(axis=1, keepdims=True)))

    def rivals(self, responses: Array) -> Array:
        """A column for each class, of which the largest wins."""
        own = responses[:, self.responses]
        return own if own.shape[1] > 1 else np.hstack([np.full(own.shape, self.level), own])


def codings_in(Y_L: Array, decays: bool, component: Array) -> list[Coding]:
    """Every way in which a class is read from these labels, each of which is in a `component`."""
    k = Y_L.shape[1]
    coding = largest_coding(Y_L, decays) if k > 1 else None
    if coding:
        return [coding]
    candidates = []
    for j, y in enumerate(Y_L.T):
        candidates.append(sign_coding(y, j, decays) or _sign_coding_in_parts(y, j, component))
        candidates.append(_level_coding(y, j, decays))
    return [coding for coding in candidates if coding]


def largest_coding(Y_L: Array, decays: bool) -> Coding | None:
    """Each row marks one class, by the larger of two values or by any weight, or sums to 1.

    A row of zeros marks none.
    """
    k = Y_L.shape[1]
    marks = Y_L[Y_L.any(axis=1)]
    values = np.unique(marks)
    if len(values) == 2 and ((marks == values[1]).sum(axis=1) == 1).all():
        low, high = values
        indicators = ((Y_L == high) & Y_L.any(axis=1, keepdims=True)).astype(float)
        total = _constant_total(indicators, high / 2 - low / 2, decays)
        coded = np.full((k, k), low)
        np.fill_diagonal(coded, high)
        return Coding(slice(k), indicators, coded, total, least_tie=_least_tie(low, high))
    is_weighted = (np.count_nonzero(marks, axis=1) == 1).all()
    if marks.size and marks.min() >= 0 and (is_weighted or np.allclose(marks.sum(axis=1), 1)):
        return Coding(slice(k), Y_L, np.eye(k), _constant_total(Y_L, 1 / 2, decays))
    return None


def sign_coding(y: Array, j: int, decays: bool) -> Coding | None:
    """Labels of both signs that are codes: one for each sign, or few that repeat."""
    is_coded = _signed_groups(y, np.zeros(len(y), dtype=int)).size
    return _by_sign(y, j, decays) if is_coded else None


def _sign_coding_in_parts(y: Array, j: int, component: Array) -> Coding | None:
    """A component has the classes that it would have alone, whatever labels the others have."""
    coded = _signed_groups(y, component)
    return replace(_by_sign(y, j, decays=True), components=coded) if coded.size else None


def _signed_groups(y: Array, group: Array) -> Array:
    """The groups in which the labels are codes for a sign."""
    marks = np.bincount(group, weights=y != 0)
    pairs = np.unique(group + 1j * y)  # Complex numbers sort as pairs, far faster than rows do.
    owner = pairs.real.astype(int)
    negative = np.bincount(owner, weights=pairs.imag < 0)
    positive = np.bincount(owner, weights=pairs.imag > 0)
    are_few = negative + positive <= np.maximum(2, marks / 2)
    return np.flatnonzero((negative > 0) & (positive > 0) & are_few)


def _by_sign(y: Array, j: int, decays: bool) -> Coding:
    indicators = np.column_stack([np.maximum(-y, 0), np.maximum(y, 0)])
    total = _constant_total(indicators, 1 / 2, decays)
    return Coding(slice(j, j + 1), indicators, np.array([[-1.0], [1.0]]), total)


def _level_coding(y: Array, j: int, decays: bool) -> Coding | None:
    """Two values, of which the nearer is the class. For opposite ones that is the sign."""
    values = np.unique(y)
    if len(values) != 2 or values[0] == -values[1]:
        return None
    low, high = values
    level = low / 2 + high / 2
    total = high / 4 - low / 4
    indicators = None
    if decays:  # To reach the level, the fit to labels of 1 must be about this large.
        total *= abs(level) / max(-low, high)
    else:
        indicators = np.equal.outer(y, values).astype(float)
    return Coding(slice(j, j + 1), indicators, values[:, None], total, level, _least_tie(low, high))


def _constant_total(indicators: Array, unit: float, decays: bool) -> float | None:
    """Unless it decays, the fit to equal labels is that label."""
    totals = indicators.sum(axis=1)
    return None if decays or np.ptp(totals) else float(totals[0] * unit)


def _least_tie(low: float, high: float) -> float:
    """An offset in the labels leaves an answer fewer digits in which to show a lead."""
    return LEAST_TOLERANCE * 2 * (max(-low, high) / (high - low) if high - low < np.inf else 1)
