"""Where the error of a fit, or underflow, may hide a class."""

import math
from dataclasses import dataclass

import numpy as np

from jhf_ref.float64.linalg.arrays import row_sizes
from jhf_ref.float64.linalg.wide import Wide
from jhf_ref.float64.system import Solution, System, exponents_of
from jhf_ref.validation import Array

# A score this many times the error has seven digits, so any lead that it hides is a tie.
_RESOLVED = 2.0**24
# Below this many times the error, even a clear lead may not survive an average with its neighbors.
_TINY = 2.0**10
_LARGE = 2.0**-8  # beside labels of unit size: solving again could gain nothing


@dataclass(frozen=True, eq=False)
class Group:
    """Responses from which one class is read. `shift` takes them to a common unit, 2^shift."""

    columns: slice
    shift: Array

    def scores(self, f: Array, rows: Array | slice = slice(None)) -> Array:
        """Its columns of a fit at `rows`, in the common unit."""
        own = f[:, self.columns]
        if not self.shift.any():
            return own
        return np.asarray(np.ldexp(own, self._shift_at(rows)))

    def wide(self, found: Solution, rows: Array | slice = slice(None)) -> Wide:
        """The same with its tail, and one exponent in each row."""
        own = found.wide or Wide.by_rows(found.f[:, self.columns])
        if own.mantissa.shape[1] > self.columns.stop - self.columns.start:
            own = own[:, self.columns]
        return own.shifted(self._shift_at(rows)).aligned()

    def _shift_at(self, rows: Array | slice) -> Array:
        return self.shift if len(self.shift) == 1 else self.shift[rows]


def groups_of(system: System, decays: bool) -> list[Group]:
    """Indicators are compared with each other. Any other response is read by its own sign.

    Unless scores decay, a lone response of one sign is only compared with a fixed level.
    """
    k = system.Y_L.shape[1]
    labels = system.Y_L * system.units_at(system.labeled)
    is_two_valued = ((labels == labels.min()) | (labels == labels.max())).all()
    if k > 1 and (labels.min() >= 0 or is_two_valued):
        exponents = exponents_of(system.units)
        return [Group(slice(0, k), exponents - exponents.max(axis=1, keepdims=True))]
    has_both_signs = (labels.min(axis=0) < 0) & (labels.max(axis=0) > 0)
    no_shift = np.zeros((1, 1), dtype=int)
    return [Group(slice(j, j + 1), no_shift) for j in range(k) if decays or has_both_signs[j]]


def resolved_above(system: System, found: Solution) -> float:
    """The size from which the scores of `found` are accurate enough to build on."""
    vouched = found.least_resolved
    if vouched is None:
        vouched = system.least_resolved if found.route.keeps_small_entries else math.inf
    vouched = max(vouched, _RESOLVED**2 * found.underflow)
    return min(_RESOLVED * max(found.error, found.Y_error), _LARGE, vouched)


def is_in_doubt(system: System, group: Group, response: Solution, fit: Solution) -> bool:
    """Whether the `fit` may have a wrong class, or a prediction from the `response` may."""
    if system.read is not None:
        return _hides_a_lead(system, group.scores(fit.f[system.read], system.read), fit)
    has_tiny_score = _has_tiny_score(system, group.scores(response.f), response)
    return has_tiny_score or _hides_a_lead(system, group.scores(fit.f), fit)


def keeps_classes(system: System, found: Solution) -> bool:
    """Whether a joint fit has no tail to resolve."""
    groups = groups_of(system, decays=True)
    return not any(is_in_doubt(system, group, found.response(), found) for group in groups)


def keeps_held_out_classes(system: System, held_out: Solution, rows: Array) -> bool:
    """The same for a fit that is known only at `rows`."""
    groups = groups_of(system, decays=True)
    return not any(
        _hides_a_lead(system, group.scores(held_out.f, rows), held_out) for group in groups
    )


def has_tiny_response(system: System, found: Solution) -> Array:
    """The mask of the vertices at which a joint fit's Y is not well above its error."""
    is_tiny = np.zeros(system.n, dtype=bool)
    for group in groups_of(system, decays=True):
        is_tiny |= row_sizes(group.scores(found.Y))[:, 0] < _TINY * found.Y_error
    return is_tiny


def _hides_a_lead(system: System, scores: Array, found: Solution) -> bool:
    small = scores[row_sizes(scores)[:, 0] < resolved_above(system, found)]
    leads = np.abs(small[:, 0])
    if scores.shape[1] > 1:
        ranked = np.sort(small, axis=1)
        leads = ranked[:, -1] - ranked[:, -2]
    return bool((leads <= 2 * found.error).any())


def _has_tiny_score(system: System, scores: Array, found: Solution) -> bool:
    least = row_sizes(scores).min()
    return bool(least < min(_TINY * found.error, resolved_above(system, found)))
