"""How far a score may be off."""

from typing import NamedTuple

import numpy as np

from jhf_ref.problem import Problem
from jhf_ref.trusted.rounding import EPSILON
from jhf_ref.validation import Array

# No tolerance asks for more than this share of the largest label, which rounding alone may cost.
LEAST_TOLERANCE = 4 * EPSILON


class LabelRange(NamedTuple):
    """The least and the largest label of each response; both are 0 where there is none."""

    least: Array
    largest: Array

    @classmethod
    def of(cls, Y_L: Array) -> "LabelRange":
        return cls(Y_L.min(axis=0), Y_L.max(axis=0))

    @classmethod
    def by_component(cls, problem: Problem) -> "LabelRange":
        """A row for each vertex, of the labels in its component; one row if W is connected."""
        component = problem.component
        if (component == component[0]).all():
            return cls(problem.Y_L.min(axis=0)[None], problem.Y_L.max(axis=0)[None])
        shape = (component.max() + 1, problem.Y_L.shape[1])
        least = np.full(shape, np.nan)
        largest = np.full(shape, np.nan)
        np.fmin.at(least, component[problem.labeled], problem.Y_L)
        np.fmax.at(largest, component[problem.labeled], problem.Y_L)
        return cls(np.nan_to_num(least)[component], np.nan_to_num(largest)[component])

    @property
    def size(self) -> Array:
        """The largest absolute label."""
        return np.asarray(np.maximum(-self.least, self.largest))

    @property
    def scale(self) -> Array:
        """The size, or the labels' spread if that is less and not 0."""
        with np.errstate(over="ignore"):
            spread = self.largest - self.least
        return np.where(spread > 0, np.minimum(self.size, spread), self.size)


def scales(problem: Problem) -> Array:
    """The scale of each score: that of its response's labels, in its component or in all, if less.

    A component whose labels are all 0, or that has none, has no scale of its own. It takes the
    least of the others, and at most 1.
    """
    own = np.minimum(LabelRange.by_component(problem).scale, LabelRange.of(problem.Y_L).scale)
    least = own.min(axis=0, where=own > 0, initial=1.0)
    return np.where(own > 0, own, np.where(problem.Y_L.any(axis=0), least, 0.0))


def allowed_errors(problem: Problem, tolerance: float) -> Array:
    """The error that each score may have, with a row for each vertex or one for all."""
    scale = scales(problem)
    size = np.maximum(LabelRange.by_component(problem).size, scale)
    with np.errstate(over="ignore"):
        return np.asarray(np.maximum(tolerance * scale, LEAST_TOLERANCE * size))
