"""The engine that runs an estimator's recipe in float64."""

import math
from dataclasses import dataclass, replace

import numpy as np

from jhf_ref.anchors import anchored
from jhf_ref.float64.diffusion import Diffusion
from jhf_ref.float64.directed import solve_directed
from jhf_ref.float64.directed_diffusion import DirectedDiffusion
from jhf_ref.float64.harmonic import solve_clamped, solve_supervised
from jhf_ref.float64.joint.routes import solve_joint
from jhf_ref.float64.rounding import EPSILON
from jhf_ref.float64.scaled_graph import ScaledGraph
from jhf_ref.float64.system import Route, Solution, SolverOptions, System
from jhf_ref.float64.tails import steps as tails
from jhf_ref.methods import Estimator
from jhf_ref.problem import Problem

_LARGEST_WEIGHT = 2.0**1000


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

    def extend(self, x: Solution, resistance: float = 0, leak: float = 0) -> Solution:
        system = self._labeled_by(x)
        tether = min(system.weight_unit / resistance, _LARGEST_WEIGHT) if resistance else None
        leak = min(system.weight_unit * leak, _LARGEST_WEIGHT)
        found = self._anchored(system, tether, leak) if tether or leak else self._clamped(system)
        return tails.extended(self.system, x, tether, leak, _after(x, found))

    def smooth(self, x: Solution) -> Solution:
        graph = self.system.graph
        error = x.error + self.system.averaging_error
        with np.errstate(invalid="ignore"):  # Where a degree underflows, the error is infinite.
            found = replace(x, f=graph.smooth(x.f), error=error, wide=None)
        return tails.averaged(self.system, x, found, floor=self.system.least_resolved)

    def average(self, x: Solution) -> Solution:
        found = _after(x, solve_supervised(self._labeled_by(x)))
        return tails.averaged(self.system, x, found, over=self.system.labeled)

    def diffuse(self, x: Solution, alpha: float) -> Solution:
        diffusion = DirectedDiffusion if self.system.directed else Diffusion
        with np.errstate(all="ignore"):
            found = diffusion(self.system.graph.W, alpha).spread(x.f)
        # The map has a 2-norm of 1, and no smaller max-norm in general.
        error = found.error + math.sqrt(len(x.f)) * x.error
        return tails.diffused(self.system, x, alpha, replace(found, error=error))

    def joint(self, gamma: float) -> tuple[Solution, Solution]:
        found = tails.joint(self.system, gamma, solve_joint(self.system, gamma, self.options))
        return found, found.response()

    def _clamped(self, system: System) -> Solution:
        if system.directed:
            return solve_directed(system)
        return solve_clamped(system, self.options.tolerance)

    def _anchored(self, system: System, tether: float | None, leak: float) -> Solution:
        problem = Problem(system.graph.W, system.labeled, system.Y_L, False, None, system.directed)
        larger = anchored(problem, tether, leak)
        graph = ScaledGraph(larger.W, symmetric=not system.directed)
        units = np.ones((1, larger.Y_L.shape[1]))
        vertices = np.arange(larger.n)
        found = self._clamped(
            System(graph, larger.labeled, larger.Y_L, units, vertices, system.directed)
        )
        # Rounding the tether by u moves f by at most u·max|x − f|.
        return replace(found, f=found.f[: system.n], error=found.error + 2 * EPSILON)

    def _labeled_by(self, x: Solution) -> System:
        return replace(self.system, Y_L=x.f[self.system.labeled])


def _after(x: Solution, found: Solution) -> Solution:
    """`found`, which was computed from x, and so inherits its error."""
    cause = found.cause if found.error >= x.error else x.cause
    return replace(found, error=found.error + x.error, cause=cause)
