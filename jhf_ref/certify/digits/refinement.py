"""The fast route: one float64 factorization, refined against residuals that Arb encloses."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from flint import arb

from jhf_ref.anchors import anchored, tether_of
from jhf_ref.arithmetic.balls import ball, balls, precision
from jhf_ref.certify.digits import certificates
from jhf_ref.certify.digits.certificates import InverseBound
from jhf_ref.certify.digits.laplacian import BallLaplacian
from jhf_ref.certify.digits.numbers import (
    Certified,
    Goal,
    midpoints,
    power_of_two,
    weighted_averages,
)
from jhf_ref.certify.digits.refusals import no_minimizer_by_estimate
from jhf_ref.certify.digits.system import ScaledSystem, clamped_system, exponent_of, joint_system
from jhf_ref.methods import Estimator
from jhf_ref.problem import Problem
from jhf_ref.trusted import UnprovedError
from jhf_ref.validation import Array, as_fraction

# From a trial Y, the fit that it gives and a vector whose U rows are H(Y_U − true Y_U).
Equations: TypeAlias = Callable[[BallLaplacian, Array], tuple[Array, Array]]

_without_radii = np.frompyfunc(arb.mid, 1, 1)


@np.errstate(under="ignore")
def solve(problem: Problem, estimator: Estimator, goal: Goal) -> Certified | None:
    """The fit by its recipe, or None where float64 cannot prove enough."""
    engine = ArbEngine(problem, Goal(goal.bits + 2), allow_saddle=estimator.allow_saddle)
    with precision(goal.starting_bits(problem.Y_L)), suppress(UnprovedError):
        f, Y = estimator.run(engine)
        return Certified(f, Y, engine.saddle) if goal.is_met_by(f, Y) else None
    return None


class ArbEngine:
    """Values are arrays of balls. Each solve meets `goal`, or raises `UnprovedError`."""

    def __init__(self, problem: Problem, goal: Goal, *, allow_saddle: bool) -> None:
        self._problem, self._goal, self._allow_saddle = problem, goal, allow_saddle
        self.saddle = False

    @property
    def labels(self) -> Array:
        return balls(np.where(self._problem.is_labeled[:, None], self._problem.y, 0))

    def extend(self, x: Array, resistance: Any = 0, leak: Any = 0) -> Array:
        """The fit to the midpoints. By the maximum principle it is within the widest radius."""
        boundary = x[self._problem.labeled]
        centers = np.asarray(np.frompyfunc(as_fraction, 1, 1)(midpoints(boundary)))
        posed = anchored(self._problem.with_labels(centers), tether_of(resistance), leak)
        f = self._clamped(posed)[: self._problem.n]
        return np.asarray(f + max(each.rad() for each in boundary.flat) * arb(0, 1))

    def smooth(self, x: Array) -> Array:
        return weighted_averages(self._problem.W, x)

    def average(self, x: Array) -> Array:
        L = self._problem.labeled
        return weighted_averages(self._problem.W[:, L], x[L])

    def diffuse(self, x: Array, alpha: Fraction) -> Array:
        raise UnprovedError

    def joint(self, gamma: Fraction) -> tuple[Array, Array]:
        """Y_U is taken equal on duplicates, as it is at any γ > 0."""
        if gamma == math.inf or not self._problem.unlabeled.size:
            return self.smooth(self.labels), self.labels

        def equations(Delta: BallLaplacian, Y: Array) -> tuple[Array, Array]:
            f = Y - Delta @ Y / Delta.degrees
            return f, Delta @ f + Y * ball(gamma)

        system = joint_system(self._problem, gamma)
        proof = certificates.positive_definite(system)
        self.saddle = proof is None and certificates.has_negative_curvature(system)
        if self.saddle:
            if not self._allow_saddle:
                raise no_minimizer_by_estimate(self._problem)
            proof = certificates.invertible(system)
        return self._solved(self._problem, system, proof, equations)

    def _clamped(self, problem: Problem) -> Array:
        if not problem.unlabeled.size:
            return balls(problem.Y_L)
        if problem.directed:
            raise UnprovedError
        system = clamped_system(problem)
        proof = certificates.positive_definite(system)
        return self._solved(problem, system, proof, lambda Delta, Y: (Y, Delta @ Y))[0]

    def _solved(
        self,
        problem: Problem,
        system: ScaledSystem,
        proof: InverseBound | None,
        equations: Equations,
    ) -> tuple[Array, Array]:
        if proof is None:
            raise UnprovedError
        with precision(self._goal.starting_bits(problem.Y_L) + _bits_lost(problem, system, proof)):
            previous = arb.pos_inf()
            for f, Y, error in _iterates(problem, system, proof, equations):
                if error <= power_of_two(-self._goal.bits - 3):
                    # S is stochastic, so f is no further from the truth than Y is.
                    return f + error * arb(0, 1), Y + error * arb(0, 1)
                if not 2 * error < previous:
                    break
                previous = error
        raise UnprovedError


def _iterates(
    problem: Problem, system: ScaledSystem, proof: InverseBound, equations: Equations
) -> Iterator[tuple[Array, Array, arb]]:
    """Ever better f and Y, with a bound on the error of Y_U, which is B·T⁻¹·Ĥ⁻¹·residual."""
    Delta, basis = BallLaplacian(problem.W), system.basis
    t = np.array([[power_of_two(int(exponent))] for exponent in system.exponents])
    gain = max(x.upper() for x in basis.combination(1 / t).flat) / proof.floor
    Y = np.full((problem.n, problem.Y_L.shape[1]), arb(0))
    Y[problem.labeled] = balls(problem.Y_L)
    coordinates = np.full((len(t), Y.shape[1]), arb(0))
    while True:
        Y[problem.unlabeled] = basis.combination(coordinates)
        f, excess = equations(Delta, Y)
        residual = basis.sums(excess[problem.unlabeled]) / t
        size = sum((x.abs_upper() for x in residual.flat), arb(0)).upper()
        yield f, Y, gain * size
        # Dividing by its size brings the residual into float64's range.
        step = balls(proof.solve((residual / size).astype(float))) * size / t
        coordinates = _without_radii(coordinates - step)


def _bits_lost(problem: Problem, system: ScaledSystem, proof: InverseBound) -> int:
    """About how much the bound magnifies the rounding in a residual. Too few only fail."""
    largest = max(exponent_of(Fraction(problem.W.max())), 2 * int(system.exponents.max()))
    scaling = largest - 2 * int(system.exponents.min())
    return scaling + math.ceil(math.log2(problem.n**3 / proof.floor))
