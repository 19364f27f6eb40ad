"""The steps of a recipe, on arrays of Arb's balls."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from flint import arb

from jhf_ref.anchors import anchored, tether_of
from jhf_ref.arithmetic.balls import balls, to_array
from jhf_ref.problem import Problem
from jhf_ref.trusted.digits.numbers import midpoint_of, plus_or_minus, to_matrix
from jhf_ref.validation import Array

_ROWS_AT_ONCE = 128


def labels(problem: Problem) -> Array:
    """Y_L on L, and 0 on U."""
    return balls(np.where(problem.is_labeled[:, None], problem.y, 0))


def weighted_averages(weights: Array, x: Array) -> Array:
    """The average of x under each row of `weights`; 0 for a row of zeros."""
    x_and_ones = to_matrix(np.column_stack([x, np.ones(len(x))]))
    strips = np.split(weights, range(_ROWS_AT_ONCE, len(weights), _ROWS_AT_ONCE))
    sums = np.concatenate([to_array(to_matrix(strip) * x_and_ones) for strip in strips])
    has_weight = (weights != 0).any(axis=1, keepdims=True)
    totals = np.where(has_weight, sums[:, -1:], np.array(arb(1)))
    return np.asarray(sums[:, :-1] / totals)


def labeled_averages(problem: Problem, x: Array) -> Array:
    """The step `average`: over each vertex's labeled neighbors."""
    return weighted_averages(problem.W[:, problem.labeled], x[problem.labeled])


@dataclass(frozen=True, eq=False)
class Extension:
    """The step `extend` of finite balls: the clamped fit of `posed` gives its `result`.

    It is posed on the midpoints, and by the maximum principle is within the widest radius of that.
    The resistance and the leak are rational.
    """

    problem: Problem
    x: Array
    resistance: Any
    leak: Any

    @cached_property
    def posed(self) -> Problem:
        midpoints = np.asarray(np.frompyfunc(midpoint_of, 1, 1)(self.x[self.problem.labeled]))
        return anchored(self.problem.with_labels(midpoints), tether_of(self.resistance), self.leak)

    def result(self, f: Array) -> Array:
        widest = max(x.rad() for x in self.x[self.problem.labeled].flat)
        return np.asarray(f[: self.problem.n] + plus_or_minus(widest))
