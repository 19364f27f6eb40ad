"""The fast route: one float64 factorization, refined against residuals that Arb encloses."""

import math
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb

from jhf_ref.arithmetic.balls import balls, precision
from jhf_ref.certify.digits import factors
from jhf_ref.certify.digits.clusters import by_single_linkage
from jhf_ref.certify.digits.factors import Factored
from jhf_ref.certify.digits.numbers import Goal
from jhf_ref.certify.digits.refusals import no_minimizer_by_estimate
from jhf_ref.methods import Estimator
from jhf_ref.problem import Problem
from jhf_ref.trusted import UnprovedError
from jhf_ref.trusted.digits import Certified, steps
from jhf_ref.trusted.digits.numbers import power_of_two
from jhf_ref.trusted.digits.residual import Residuals, Trial
from jhf_ref.trusted.digits.spectrum import InverseBound
from jhf_ref.trusted.digits.system import ScaledProblem, ScaledSystem, exponent_of, system_of
from jhf_ref.validation import Array

_BITS_FOR_A_RECIPE = 2  # The radii of up to four steps add.
_BITS_FOR_ROUNDING = 3  # A solve stops this far below its goal, which leaves room for the balls'.
_without_radii = np.frompyfunc(arb.mid, 1, 1)


@np.errstate(under="ignore")
def solve(problem: Problem, estimator: Estimator, goal: Goal) -> Certified | None:
    """The fit by its recipe, or None where float64 cannot prove enough."""
    step_goal = Goal(goal.bits + _BITS_FOR_A_RECIPE)
    engine = ArbEngine(problem, step_goal, allow_saddle=estimator.allow_saddle)
    try:
        with precision(goal.starting_bits(problem.Y_L)):
            f, Y = estimator.run(engine)
    except UnprovedError:
        return None
    return Certified(f, Y, engine.saddle) if goal.is_met_by(f, Y) else None


class ArbEngine:
    """Values are arrays of balls. Each solve meets `goal`, or raises `UnprovedError`."""

    def __init__(self, problem: Problem, goal: Goal, *, allow_saddle: bool) -> None:
        self._problem = problem
        self._goal = goal
        self._allow_saddle = allow_saddle
        self.saddle = False

    @property
    def labels(self) -> Array:
        return steps.labels(self._problem)

    def extend(self, x: Array, resistance: Any = 0, leak: Any = 0) -> Array:
        step = steps.Extension(self._problem, x, resistance, leak)
        return step.result(self._clamped(step.posed))

    def smooth(self, x: Array) -> Array:
        return steps.weighted_averages(self._problem.W, x)

    def average(self, x: Array) -> Array:
        return steps.labeled_averages(self._problem, x)

    def diffuse(self, x: Array, alpha: Fraction) -> Array:
        raise UnprovedError

    def joint(self, gamma: Fraction) -> tuple[Array, Array]:
        if gamma == math.inf or not self._problem.unlabeled.size:
            return self.smooth(self.labels), self.labels
        found = self._refined(self._factored(system_for(self._problem, gamma)))
        return found.f, found.Y

    def _clamped(self, problem: Problem) -> Array:
        if not problem.unlabeled.size:
            return steps.labels(problem)
        return self._refined(factors.as_definite(system_for(problem, None))).f

    def _factored(self, system: ScaledSystem) -> Factored:
        try:
            return factors.as_definite(system)
        except UnprovedError:
            if not factors.is_proved_indefinite(system):
                raise
        if not self._allow_saddle:
            raise no_minimizer_by_estimate(self._problem)
        self.saddle = True
        return factors.as_invertible(system)

    def _refined(self, factored: Factored) -> Trial:
        """Correct z until the bound meets the goal. Give up if a step does not halve the bound."""
        Y_L = factored.inverse.system.problem.Y_L
        allowed = power_of_two(-self._goal.bits - _BITS_FOR_ROUNDING)
        with precision(self._goal.starting_bits(Y_L) + _bits_lost(factored.inverse)):
            residuals = Residuals(factored.inverse)
            z = np.full((len(residuals.t), Y_L.shape[1]), arb(0))
            previous = arb.pos_inf()
            while True:
                trial = residuals.at(z)
                if trial.error <= allowed:
                    return trial
                if not 2 * trial.error < previous:
                    raise UnprovedError
                previous = trial.error
                # Dividing by its norm brings the residual into float64's range.
                direction = factored.solve((trial.r / trial.r_norm).astype(float))
                z = _without_radii(z - balls(direction) * trial.r_norm / residuals.t)


def system_for(problem: Problem, gamma: Fraction | None) -> ScaledSystem:
    """The joint system at `gamma`, or the clamped one if that is None."""
    given = ScaledProblem(problem, gamma)
    return system_of(given, by_single_linkage(given))


def _bits_lost(inverse: InverseBound) -> int:
    """About how much the bound magnifies the rounding in a residual.

    An underestimate makes the proof give up; it cannot make it wrong.
    """
    problem = inverse.system.problem
    exponents = inverse.system.exponents
    largest = max(exponent_of(Fraction(problem.W.max())), 2 * int(exponents.max()))
    from_scaling = largest - 2 * int(exponents.min())
    from_inverse = math.ceil(math.log2(problem.n**3 / inverse.sigma))
    return from_scaling + from_inverse
