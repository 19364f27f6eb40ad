"""The engine that runs an estimator's recipe in float64."""

import math
from dataclasses import dataclass, replace

import numpy as np

from jhf_ref.float64.diffusion import Diffusion
from jhf_ref.float64.directed import solve_directed
from jhf_ref.float64.harmonic import solve_clamped, solve_supervised
from jhf_ref.float64.joint.routes import solve_joint
from jhf_ref.float64.linalg.arrays import padded
from jhf_ref.float64.rounding import EPSILON
from jhf_ref.float64.system import Route, Solution, SolverOptions, System
from jhf_ref.float64.tails import steps as tails
from jhf_ref.methods import Estimator
from jhf_ref.problem import Problem

_NEAR_ONE = "α is too near 1"


def solve(estimator: Estimator, system: System, options: SolverOptions) -> Solution:
    f, y = estimator.run(Float64Engine(system, options))
    return replace(f, Y=y.f, Y_error=y.error, wide_Y=y.wide)


@dataclass(frozen=True)
class Float64Engine:
    """A value is the `f` of a `Solution`. An average magnifies no error, so the errors add."""

    system: System
    options: SolverOptions

    @property
    def labels(self) -> Solution:
        return Solution(Route.AVERAGE, self.system.Y(0.0), 0.0)

    def clamp(self, x: Solution) -> Solution:
        system = self._labeled_by(x)
        if system.directed:
            found = solve_directed(system)
        else:
            found = solve_clamped(system, self.options.tolerance)
        return tails.clamped(self.system, x, _after(x, found))

    def tether(self, x: Solution, resistance: float) -> Solution:
        system = self._labeled_by(x)
        weight = min(system.weight_unit / resistance, 2.0**1000)
        problem = Problem(system.graph.W, system.labeled, system.Y_L, single_response=False)
        larger = System.of(problem.tethered(weight))
        found = solve_clamped(larger, self.options.tolerance)
        f = padded(found.f * larger.units, larger.vertices, larger.n)[: system.n]
        # Rounding the weight by u moves f by at most u·max|x − f|.
        found = replace(found, f=f, error=found.error + 2 * EPSILON)
        return tails.tethered(self.system, x, weight, _after(x, found))

    def smooth(self, x: Solution) -> Solution:
        graph = self.system.graph
        error = x.error + self.system.averaging_error
        found = replace(x, f=graph.smooth(x.f), error=error, wide=None)
        return tails.averaged(self.system, x, found)

    def average(self, x: Solution) -> Solution:
        found = _after(x, solve_supervised(self._labeled_by(x)))
        return tails.averaged(self.system, x, found, over=self.system.labeled)

    def diffuse(self, x: Solution, alpha: float) -> Solution:
        with np.errstate(all="ignore"):
            diffusion = Diffusion(self.system.graph.W, alpha)
            f, error = diffusion.spread(x.f)
        # The map has a 2-norm of 1, and no smaller max-norm in general.
        error += math.sqrt(len(f)) * x.error
        return tails.diffused(self.system, x, alpha, Solution(diffusion.route, f, error, _NEAR_ONE))

    def joint(self, gamma: float) -> tuple[Solution, Solution]:
        found = tails.joint(self.system, gamma, solve_joint(self.system, gamma, self.options))
        return found, found.response()

    def _labeled_by(self, x: Solution) -> System:
        return replace(self.system, Y_L=x.f[self.system.labeled])


def _after(x: Solution, found: Solution) -> Solution:
    """`found`, which was computed from x, and so inherits its error."""
    cause = found.cause if found.error >= x.error else x.cause
    return replace(found, error=found.error + x.error, cause=cause)
