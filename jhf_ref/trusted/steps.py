"""How the enclosures of a recipe's steps are joined into one of the user's fit.

An average and a harmonic extension magnify no error, so the radius of a step's input is added to
that of its result. A step is posed on the middle of its input, and on the part that labels reach.
A resistance η is 0, or such that 1/η is a normal float.
"""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from jhf_ref.anchors import anchored, tether_of
from jhf_ref.fit import unreachable_by
from jhf_ref.methods import Estimator
from jhf_ref.problem import Problem
from jhf_ref.trusted.balls import Ball
from jhf_ref.trusted.enclosure import Enclosure
from jhf_ref.trusted.rounding import EPSILON, SUBNORMAL, TINY, up
from jhf_ref.trusted.tolerance import LabelRange
from jhf_ref.validation import Array


@dataclass(frozen=True, eq=False)
class UnitLabels:
    """A problem with the labels of each component and response brought below 2 in size.

    Every fit is linear in the labels, and no component's depends on another's.
    """

    problem: Problem

    @cached_property
    def units(self) -> Array:
        """A power of two for each vertex and response, or 0 where all labels are."""
        sizes = LabelRange.by_component(self.problem).size
        return np.where(sizes > 0, np.ldexp(1.0, np.frexp(sizes)[1] - 1), 0.0)

    @cached_property
    def scaled(self) -> Problem:
        return self.problem.with_labels(self.problem.Y_L / self._divisors)

    @property
    def exactly_scaled(self) -> Problem:
        fractions = np.frompyfunc(Fraction, 1, 1)
        Y_L = fractions(self.problem.Y_L) / fractions(self._divisors)
        return self.problem.with_labels(np.asarray(Y_L))

    @property
    def _divisors(self) -> Array:
        units = self._units_at(self.problem.labeled)
        return np.where(units > 0, units, 1.0)

    def _units_at(self, vertices: Array) -> Array:
        return self.units if len(self.units) == 1 else self.units[vertices]

    @property
    def labels(self) -> Ball:
        """The input of a recipe. Dividing by the units may have underflowed."""
        return Ball(labels_or_zeros(self.scaled.reachable_part), 0.0, TINY)

    def unscaled(self, f: Ball, estimator: Estimator) -> Enclosure:
        """The user's fit, from a recipe's result."""
        units = self._units_at(~self.problem.unreachable)
        middle = f.high * units
        from_underflow = np.where(units > 0, 2 * SUBNORMAL, 0.0)  # in either product
        radius = f.spread * units + from_underflow
        is_proved = np.isfinite(middle) & np.isfinite(radius)
        if not is_proved.all():
            middle = np.nan_to_num(middle)
            radius = np.where(is_proved, radius, math.inf)
        return on_all_vertices(self.problem, estimator, Enclosure.of(middle, radius))


def labels_or_zeros(problem: Problem) -> Array:
    """The labels on L, and 0 on U."""
    Y = np.zeros((problem.n, problem.Y_L.shape[1]))
    Y[problem.labeled] = problem.Y_L
    return Y


def on_all_vertices(problem: Problem, estimator: Estimator, part: Enclosure) -> Enclosure:
    """Where no label reaches, the fit is 0 if it decays, and otherwise undetermined."""
    whole = part
    if problem.unreachable.any():
        reached = ~problem.unreachable
        middle, radius = np.zeros((2, problem.n, part.middle.shape[1]))
        exponent = np.zeros((problem.n, 1), dtype=np.int64)
        middle[reached] = part.middle
        radius[reached] = part.radius
        exponent[reached] = part.exponent
        whole = Enclosure(middle, radius, exponent)
    is_undetermined = unreachable_by(estimator, problem)[:, None]
    if estimator.decays or not is_undetermined.any():
        return whole
    return replace(whole, middle=np.where(is_undetermined, np.nan, whole.middle))


@dataclass(frozen=True, eq=False)
class Extension:
    """The step `extend`: the clamped fit of `posed` gives its `result`."""

    part: Problem
    x: Ball
    resistance: float
    leak: float

    @cached_property
    def posed(self) -> Problem:
        problem = self.part.with_labels(self.x.high[self.part.labeled])
        return anchored(problem, tether_of(self.resistance), self.leak)

    def result(self, f: Ball) -> Ball:
        # Rounding the tether 1/η by a factor 1 + δ moves f by at most |δ|·max|x − f|.
        from_tether = EPSILON * np.ptp(self.posed.Y_L, axis=0) if self.resistance else 0.0
        return f[: self.part.n].widened(self.x.widest + from_tether)


@dataclass(frozen=True, eq=False)
class NonnegativeExtension:
    """The same, with a radius that stays in proportion to each entry if x ≥ 0.

    The step is a nonnegative map. So it is posed on the middle of x and on its radius, side by
    side, and the image of the second bounds how far that of the first is off.
    """

    part: Problem
    x: Enclosure
    resistance: float
    leak: float

    @cached_property
    def posed(self) -> Problem:
        x = as_ball(Enclosure(self._x_L.middle, self._x_L.radius, self._x_L.exponent - self._top))
        problem = self.part.with_labels(np.hstack([x.high, x.radius]))
        return anchored(problem, tether_of(self.resistance), self.leak)

    def result(self, both: Ball) -> Enclosure:
        both = both[: self.part.n]
        f = np.hsplit(both.high, 2)[0]
        from_solving = np.hsplit(both.spread, 2)[0]
        from_input = np.hsplit(both.magnitude, 2)[1]
        radius = from_solving + from_input
        if self.resistance:
            # 1/η is rounded in |L| rows. By the matrix-forest theorem, each moves the weight of
            # any label by a share of at most 2u.
            from_tether = 2 * len(self.part.labeled) * EPSILON * (np.abs(f) + radius)
            radius = radius + from_tether
        return Enclosure(f, up(radius), self._top)

    @cached_property
    def _x_L(self) -> Enclosure:
        """With the negative part of each middle moved into its radius."""
        x = self.x[self.part.labeled]
        radius = np.where(x.middle < 0, up(x.radius - x.middle), x.radius)
        return Enclosure(np.maximum(x.middle, 0), radius, x.exponent)

    @cached_property
    def _top(self) -> int:
        """An exponent that brings every middle and radius below 1."""
        sizes = np.maximum(self._x_L.middle, self._x_L.radius)
        return int((np.frexp(sizes)[1] + self._x_L.exponent)[sizes > 0].max())


def as_enclosure(x: Ball) -> Enclosure:
    return Enclosure.of(x.high, x.spread)


def as_ball(x: Enclosure) -> Ball:
    """On the common scale, to which its middle and its radius may underflow."""
    if not np.any(x.exponent):
        return Ball(x.middle, 0.0, x.radius)
    return Ball(np.ldexp(x.middle, x.exponent), 0.0, up(np.ldexp(x.radius, x.exponent)))
