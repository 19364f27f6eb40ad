"""What a program may do to a fit before it returns it, fitted to the answer that it did return."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from jhf_ref.diagnosis import Finding
from jhf_ref.validation import Array

RESEMBLANCE = 1e-3  # a cause must leave no more than this share of the error unexplained
ROUND_OFF = 2.0**-48  # as a share of a response's size
_SPARE_VALUES = 2  # A cause must explain so many more values than it has unknowns.
_FLAT = 1e-9  # A response that varies by a smaller share of its size is a constant.
_DISTINCT = 16  # times the slack
_DEGREE_POWERS = (0.5, -0.5, 1.0, -1.0)
_USUAL_RANGES = ((0.0, 1.0), (-1.0, 1.0))
_MOST_SHOWN = 4
_MOST_COMPARISONS = 10**7  # of two scores, in matching columns

EXPLANATIONS = {
    "scaled": "The scores are the fit times a constant.",
    "shifted": "A constant is added to the scores, as when they are centered.",
    "degree-factor": "Each score is multiplied by a power of its vertex's degree.",
    "rows-normalized": "Each row of scores is divided by its sum, which changes no class.",
    "softmax": "Each row of scores is put through a softmax.",
    "permuted-columns": "The responses or classes come in another order.",
    "column-major": "Rows and columns are mixed up in memory. y and f have a row for each vertex.",
    "clipped": "The scores are clipped to a range, which the fit may rightly leave.",
}


class Rescaled(NamedTuple):
    finding: Finding
    f: Array
    unknowns: int = 0  # that were fitted to each response


@dataclass(frozen=True, eq=False)
class Target:
    """A wrong answer to be reproduced, and the true fit. Both have a column for each response."""

    got: Array
    true: Array
    resemblance: float = RESEMBLANCE

    @cached_property
    def sizes(self) -> Array:
        """Of each true response. One of zeros has that of the largest."""
        sizes = _peaks(self.true)
        return np.where(sizes > 0, sizes, sizes.max() or 1.0)

    @cached_property
    def errors(self) -> Array:
        """Each response's largest, over its size."""
        misses = np.where(np.isnan(self.got) & ~np.isnan(self.true), np.inf, self.got - self.true)
        return np.asarray(_peaks(misses) / self.sizes)

    @cached_property
    def slack(self) -> Array:
        """How far off each response may be reproduced: a share of the error, and of its spread."""
        spread = np.fmax.reduce(self.got) - np.fmin.reduce(self.got)
        spread = np.where(spread > _FLAT * _peaks(self.got), spread, _peaks(self.got))
        share = self.resemblance * np.minimum(self.errors.max() * self.sizes, spread)
        return np.asarray(share + ROUND_OFF * _peaks(self.got))

    @cached_property
    def has_unit_rows(self) -> bool:
        """Whether each row of the answer sums to 1, or is 0."""
        sums = np.nan_to_num(self.got.sum(axis=1))
        return self.got.shape[1] > 1 and bool(np.allclose(sums[sums != 0], 1, atol=RESEMBLANCE))

    def is_met_by(self, f: Array) -> bool:
        """Where f or the true fit is undetermined, which may be half the rows, anything will do."""
        is_free = np.isnan(f) | np.isnan(self.true)
        if not (is_free | (abs(f - self.got) <= self.slack)).all():
            return False
        return bool(2 * np.count_nonzero(~is_free) > np.isfinite(self.true).sum())

    def overdetermines(self, unknowns: int, before: Array | None = None) -> bool:
        """Whether so many unknowns are too few to turn `before` into the answer by chance.

        They must mend more entries than that, and each response that they mend must have more
        distinct values. `before` is by default the true fit.
        """
        if not unknowns:
            return True
        before = self.true if before is None else before
        misses = np.count_nonzero(abs(before - self.got) > self.slack, axis=0)
        values = self._distinct_values[misses > 0].min(initial=misses.max())
        return bool(values >= unknowns + _SPARE_VALUES)

    def miss_of(self, f: Array) -> float:
        """How far f is from the answer, as a share of that."""
        return float(np.fmax.reduce(_peaks(f - self.got) / _peaks(self.got), initial=0))

    @cached_property
    def _distinct_values(self) -> Array:
        steps = np.round(self.got / (_DISTINCT * self.slack * RESEMBLANCE / self.resemblance))
        return np.array([len(np.unique(column[np.isfinite(column)])) for column in steps.T])


def plain_rescalings(f: Array, target: Target) -> Iterator[Rescaled]:
    """f itself, and the few rescalings that are tried on every step of an iteration."""
    yield Rescaled(Finding(), f)
    if target.has_unit_rows:
        yield Rescaled(Finding.of("rows-normalized"), _with_unit_rows(f))
        yield _softmax(f, target.got)
    else:
        yield _scaled(f, target.got)


def rescalings(f: Array, target: Target, degrees: Array | None = None) -> Iterator[Rescaled]:
    """f itself and all that may have been made of it, with the simplest first."""
    got = target.got
    yield from plain_rescalings(f, target)
    yield _shifted(f, got)
    if f.shape[1] > 1:
        order = closest_order(f, got)
        yield Rescaled(Finding.of("permuted-columns", f"The order is {order}."), f[:, order])
        yield from (Rescaled(Finding.of("column-major"), each) for each in misread(f))
    yield from (_clipped(f, *ends) for ends in _USUAL_RANGES)
    yield _clipped(f, np.fmin.reduce(got), np.fmax.reduce(got))._replace(unknowns=2)
    if degrees is not None:
        yield from _by_degrees(f, got, degrees)
    factors = _factors(f - _means(f + 0 * got), got - _means(got + 0 * f))
    stretched = _times(f, factors)
    moved = _shifted(stretched.f, got)
    yield Rescaled(stretched.finding.then(moved.finding), moved.f, 2)


def _by_degrees(f: Array, got: Array, degrees: Array) -> Iterator[Rescaled]:
    for power in _DEGREE_POWERS:
        factor = Finding.of("degree-factor", f"The power is {power:g}.")
        weighted = f * degrees**power
        yield Rescaled(factor, weighted)
        both = _scaled(weighted, got)
        yield both._replace(finding=factor.then(both.finding))


def _scaled(f: Array, got: Array) -> Rescaled:
    """By least squares, with a factor for each response."""
    return _times(f, _factors(f, got))


def _times(f: Array, factors: Array) -> Rescaled:
    shown = _listed(factors[_peaks(f) > 0])
    return Rescaled(Finding.of("scaled", f"The factor is {shown}."), f * factors, 1)


def _shifted(f: Array, got: Array) -> Rescaled:
    offsets = _means(got - f)
    return Rescaled(Finding.of("shifted", f"The shift is {_listed(offsets)}."), f + offsets, 1)


def _clipped(f: Array, low: Array | float, high: Array | float) -> Rescaled:
    ends = f"They lie between {np.min(low):.6g} and {np.max(high):.6g}."
    return Rescaled(Finding.of("clipped", ends), f.clip(low, high))


def _softmax(f: Array, got: Array) -> Rescaled:
    """If got is softmax(cf + b), then log(got) − cf is a row's constant plus a column's."""
    logs = np.log(np.where(got > 0, got, np.nan)) + 0 * f
    logs -= logs.mean(axis=1, keepdims=True)
    scores = f - f.mean(axis=1, keepdims=True) + 0 * logs
    c = _factors((scores - _means(scores)).ravel(), (logs - _means(logs)).ravel())
    offsets = _means(logs - c * scores)
    found = Finding.of("softmax", f"The scores are first multiplied by {c:.6g}.")
    if np.ptp(offsets) > RESEMBLANCE:
        found = Finding.of("shifted").then(found)
    return Rescaled(found, _with_unit_rows(np.exp(c * f + offsets)), 2)


def _with_unit_rows(f: Array) -> Array:
    sums = f.sum(axis=1, keepdims=True)
    return np.asarray(f / np.where(sums == 0, 1, sums))


def misread(matrix: Array) -> tuple[Array, Array]:
    """Stored by columns and read by rows, and the other way round."""
    return matrix.T.reshape(matrix.shape), matrix.reshape(matrix.T.shape).T


def _factors(f: Array, got: Array) -> Array:
    size = _peaks(f)
    unit = f / size  # Squares of f itself may leave the range.
    return np.nan_to_num(_means(unit * got) / _means(unit**2 + 0 * got) / size)


def closest_order(f: Array, got: Array) -> list[int]:
    """For each column of the answer, the one of f that it is matched to."""
    rows = slice(None, None, 1 + f.size * f.shape[1] // _MOST_COMPARISONS)
    costs = [_means(abs(f[rows] - column[:, None])) for column in got[rows].T]
    order: list[int] = linear_sum_assignment(np.nan_to_num(costs))[1].tolist()
    return order


def _means(values: Array) -> Array:
    """Of each column's numbers."""
    return np.asarray(np.nansum(values, axis=0) / np.count_nonzero(~np.isnan(values), axis=0))


def _peaks(values: Array) -> Array:
    return np.asarray(np.fmax.reduce(abs(values), initial=0))


def _listed(values: Array) -> str:
    words = [f"{value:.6g}" for value in values]
    if len({f"{value:.4g}" for value in values}) <= 1:
        return "".join(words[:1])
    more = ", ..." if len(words) > _MOST_SHOWN else ""
    return f"{', '.join(words[:_MOST_SHOWN])}{more}, by response"
