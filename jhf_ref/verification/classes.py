"""Enclose the scores of the classes ever more closely, until each vertex's class is decided."""

import math
from dataclasses import dataclass, replace

import numpy as np

from jhf_ref.certify import Certifier, Proved
from jhf_ref.float64.linalg.wide import Wide
from jhf_ref.float64.rounding import SMALLEST_NORMAL
from jhf_ref.trusted.classes import Range, shares, shares_by_responses
from jhf_ref.trusted.codings import Coding
from jhf_ref.trusted.enclosure import Enclosure
from jhf_ref.validation import Array


@dataclass(frozen=True, eq=False)
class Standing:
    """For each vertex, bounds on the share by which its picked class lags; 0 if it is not graded.

    `f` has the coding's true responses, as well as they are known. `chance` is that of a false
    bound.
    """

    shares: Range
    tie: float
    f: Array
    chance: float

    @property
    def changed(self) -> Array:
        return np.asarray(self.shares.low > self.tie)

    @property
    def undecided(self) -> Array:
        return np.asarray(~self.changed & (self.shares.high > self.tie))


@dataclass(frozen=True, eq=False)
class ClassJudge:
    """`first` is the fit to the problem's own labels. Only `is_thorough` reads tiny scores."""

    certifier: Certifier
    first: Proved
    graded: Array
    tolerance: float
    is_thorough: bool = True

    def standing(self, coding: Coding, picked: Array) -> Standing:
        found = self._by_first(coding, picked)
        if coding.indicators is None or self.first.obstacles or not found.undecided.any():
            return found
        proofs = self.certifier.ever_closer(
            coding.indicators, found.undecided, is_thorough=self.is_thorough
        )
        for proved in proofs:
            rows = np.flatnonzero(found.undecided)
            scores = proved.f[rows]
            closer = shares(picked[rows], scores)
            found = replace(
                found,
                shares=found.shares.meet(rows, closer),
                f=_sharpened(found.f, coding, proved.f, rows[closer.low > found.tie]),
                chance=max(found.chance, proved.chance),
            )
            if not found.undecided.any():
                break
        return found

    def _by_first(self, coding: Coding, picked: Array) -> Standing:
        problem = self.certifier.problem
        graded = self.graded
        if coding.components is not None:
            graded = graded & np.isin(problem.component, coding.components)
        rows = np.flatnonzero(graded)
        f = self.first.f[rows]
        if coding.indicators is not None and np.array_equal(coding.indicators, problem.Y_L):
            bounds = shares(picked[rows], f)
        else:
            bounds = shares_by_responses(coding, picked[rows], f)
        unknown = Range(np.zeros(problem.n), np.where(graded, math.inf, 0.0))
        tie = max(self.tolerance, coding.least_tie)
        responses = self.first.f.middle[:, coding.responses]
        return Standing(unknown.meet(rows, bounds), tie, responses, self.first.chance)


def _sharpened(f: Array, coding: Coding, scores: Enclosure, changed: Array) -> Array:
    """The responses to show: from `scores`, where they have six digits or show a lost class."""
    rows = (scores.radii <= 1e-6 * scores.sizes)[:, 0]
    rows[changed] = True
    known = scores[rows]
    f = f.copy()
    f[rows] = Wide.by_rows(known.middle @ coding.values, known.exponent).narrowed(SMALLEST_NORMAL)
    return f
