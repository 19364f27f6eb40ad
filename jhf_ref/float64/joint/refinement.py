"""The error of a dense joint fit, and a step of iterative refinement where that may be too large.

The first estimate is for the worst round-off of a factorization. At a small γ it is thousands of
times the error. A correction from an accurate residual has the same relative error, but is tiny.
"""

import math
from dataclasses import dataclass

import numpy as np

from jhf_ref.float64.joint.residual import accurately_smoothed
from jhf_ref.float64.linalg.arrays import largest
from jhf_ref.float64.linalg.krylov import Map
from jhf_ref.float64.rounding import EPSILON, NEUMANN_LIMIT, SAMPLING_MARGIN, factorization_error
from jhf_ref.float64.system import ILL_CONDITIONED, Route, Solution, System
from jhf_ref.float64.tails import doubt
from jhf_ref.validation import Array

PROBES = 8


def probes(rows: int) -> Array:
    """A constant column and seeded random ones."""
    columns = np.random.default_rng(0).standard_normal((rows, PROBES))
    columns[:, 0] = 1
    return columns


@dataclass(frozen=True)
class FirstSolve:
    """Y and f = SY from one solve with H, and how far round-off may move them for max|Y| = 1.

    Round-off moves row i of H by about `noise`·row_scale[i]. Solving for a few right-hand sides of
    that size shows how far such a change carries into Y and into f.
    """

    system: System
    row_scale: Array
    Y: Array
    f: Array
    Y_move: float
    f_move: float

    @classmethod
    def of(cls, system: System, solve: Map, row_scale: Array) -> "FirstSolve | None":
        """None if round-off in H could make H singular."""
        solved = solve(np.hstack([probes(len(row_scale)) * row_scale[:, None], system.right_side]))
        return cls.given(system, row_scale, solved[:, :PROBES], solved[:, PROBES:])

    @classmethod
    def given(
        cls, system: System, row_scale: Array, probed: Array, Y_U: Array
    ) -> "FirstSolve | None":
        """The same, from the solutions for some of the probes and for the labels."""
        noise = factorization_error(system.n)
        count = probed.shape[1]
        responses = system.on_U(probed)
        Y = system.Y(Y_U)
        Y_move = noise * largest(responses)
        if not Y_move < NEUMANN_LIMIT or largest(Y) == math.inf:
            return None
        smoothed = system.graph.smooth(np.hstack([responses, Y]))
        f_move = noise * largest(smoothed[:, :count])
        return cls(system, row_scale, Y, smoothed[:, count:], Y_move, f_move)

    def solution(self, route: Route) -> Solution:
        """The fit as it is, if the solve was by a factorization in float64."""
        size = largest(self.Y)
        error = (self.f_move + self.system.averaging_error) * size
        return Solution(route, self.f, error, ILL_CONDITIONED, self.Y, self.Y_move * size)

    def refined(
        self,
        route: Route,
        solve: Map,
        penalty: Array | float,
        *,
        roughness: float = 1.0,
        times: Map | None = None,
    ) -> Solution:
        """The fit, corrected by `solve` from an accurate residual.

        `solve` has `roughness` times the round-off of a factorization. If it is an iteration,
        `times` is the product with H, which shows what it has left.
        """
        system = self.system
        U = system.unlabeled
        smoothed = accurately_smoothed(system.graph, self.Y)
        pull = np.reshape(penalty, (-1, 1)) * self.Y[U]
        residual = -(smoothed.Delta_f[U] + pull)
        correction = system.on_U(solve(residual))
        Y = self.Y + correction
        f = smoothed.f + system.graph.smooth(correction)

        size = max(largest(self.Y), largest(Y))
        # Δf and the pull of the penalty, which nearly cancel, are each rounded once.
        residual_error = smoothed.Delta_error[U] * size + 2 * EPSILON * np.abs(pull).max(axis=1)
        if times:
            residual_error += SAMPLING_MARGIN * np.abs(residual - times(correction[U])).max(axis=1)
        # It moves Y as the round-off of a solve would, for a solution of this size.
        equivalent = largest(residual_error / self.row_scale) / factorization_error(system.n)
        moved = SAMPLING_MARGIN * roughness * largest(correction) + equivalent
        Y_error = self.Y_move * moved + EPSILON * size
        averaging = system.averaging_error * (1 + largest(correction)) + smoothed.f_error * size
        error = self.f_move * moved + averaging + 2 * EPSILON * size
        return Solution(route, f, error, ILL_CONDITIONED, Y, Y_error)


def is_final(system: System, found: Solution, goal: float) -> bool:
    """Whether the error is within `goal` and hides no class.

    On a dense graph another factorization is cheaper than a sweep of the tail.
    """
    if not found.error <= goal:
        return False
    return found.route.keeps_small_entries or doubt.keeps_classes(system, found)
