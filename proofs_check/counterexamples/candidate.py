"""A graph as the search holds it: in floats, and in factors that can be moved one at a time."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from jhf_ref.problem import Problem
from jhf_ref.validation import Array
from proofs_check.language.case import ExactCase, restricted
from proofs_check.trials.values import Point

_LEAST_WEIGHT = 2.0**-100  # A smaller one would only slow the rationals.


@dataclass(frozen=True, eq=False)
class Candidate:
    """W = scale · F A F, where A is `shape` with `loops` on its diagonal and F = diag(`factors`).

    Every symmetric, nonnegative W has this form. With unit loops, W is PSD or singular exactly
    when its shape is, so a step in the other factors keeps W's distance from the PSD cone's edge.
    """

    shape: Array  # with the paper's unit diagonal and weights in [0, 1]
    loops: Array
    factors: Array
    scale: float
    y: Array  # NaN on U
    gamma: float
    values: Mapping[str, Any] = field(default_factory=dict)  # of a claim's symbols

    @classmethod
    def normalized(cls, shape: Array, y: Array, gamma: float) -> "Candidate":
        """The graph whose W is its shape."""
        return cls(shape, np.ones(len(y)), np.ones(len(y)), 1.0, y, gamma)

    @classmethod
    def of(cls, case: ExactCase) -> "Candidate":
        W = np.array(case.W, dtype=float)
        scale = 2.0 ** math.ceil(math.log2(W.max()))
        shape = W / scale
        loops = shape.diagonal().copy()
        np.fill_diagonal(shape, 1)
        y = np.array(case.y, dtype=float)
        return cls(shape, loops, np.ones(case.n), scale, y, float(case.gamma), dict(case.values))

    @property
    def n(self) -> int:
        return len(self.y)

    @property
    def is_normalized(self) -> bool:
        return bool(self.scale == 1 and (self.loops == 1).all() and (self.factors == 1).all())

    @cached_property
    def _A(self) -> Array:
        A = self.shape.copy()
        np.fill_diagonal(A, self.loops)
        for i in np.flatnonzero(~A.any(axis=1)):  # Its degree must be positive.
            A[i, i - 1] = A[i - 1, i] = 1
        return A

    @property
    def W(self) -> Array:
        return np.asarray(self.scale * self._A * np.outer(self.factors, self.factors))

    @cached_property
    def exact(self) -> ExactCase:
        """Multiplied out in rationals, so that no rounding spoils a zero eigenvalue."""
        W = _rationals(self._A)
        if not self.is_normalized:
            factors = _rationals(self.factors)
            W = W * np.outer(_rational(self.scale) * factors, factors)
        y = tuple(None if np.isnan(label) else _rational(label) for label in self.y)
        return ExactCase(tuple(map(tuple, W)), y, _rational(self.gamma)).with_values(self.values)

    def point(self) -> Point:
        labeled = np.flatnonzero(~np.isnan(self.y))
        problem = Problem(self.W, labeled, self.y[labeled, None], single_response=True)
        return Point(problem, _rational(self.gamma), self.values)

    def on(self, vertices: Sequence[int]) -> "Candidate":
        """The graph on these vertices, of which some may be repeated."""
        kept = list(vertices)
        return replace(
            self,
            shape=self.shape[np.ix_(kept, kept)],
            loops=self.loops[kept],
            factors=self.factors[kept],
            y=self.y[kept],
            values={name: restricted(value, kept) for name, value in self.values.items()},
        )


def _rational(x: float) -> Fraction:
    """A float next to 1/3 stands for 1/3, since some claims fail only at a coincidence."""
    simple = Fraction(x).limit_denominator(1000)
    return simple if math.isclose(simple, x, rel_tol=1e-15) else Fraction(x)


def _rationals(values: Array) -> Array:
    distinct, places = np.unique(values, return_inverse=True)
    converted = np.array([_rational(x) for x in distinct], dtype=object)
    return np.asarray(converted[places].reshape(values.shape))


def as_shape(A: Array) -> Array:
    """The symmetric matrix with a unit diagonal and A's upper triangle, cut to [0, 1]."""
    upper = np.triu(np.where(A > _LEAST_WEIGHT, np.minimum(A, 1), 0), 1)
    return np.asarray(upper + upper.T + np.eye(len(A)))


def with_unit_diagonal(A: Array) -> Array:
    """The matrix congruent to A that has a unit diagonal."""
    return np.asarray(A / np.sqrt(np.outer(A.diagonal(), A.diagonal())))
