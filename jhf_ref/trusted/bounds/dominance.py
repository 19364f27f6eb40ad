"""Lower bounds on H from one on W. The lettered facts are in docs/bounds.md."""

from typing import NamedTuple

import numpy as np

from jhf_ref.problem import Problem
from jhf_ref.trusted import require
from jhf_ref.trusted.balls import Ball
from jhf_ref.trusted.bounds.residual import Floor, Potential
from jhf_ref.trusted.laplacian import laplacian_times


class WalkFloor(NamedTuple):
    """W ⪰ μD, so that by (c) H ⪰ μΔ_UU + γI; and the chance that a random test erred."""

    mu: float
    chance: float = 0.0


def edge_sums_of(problem: Problem) -> Ball:
    """The diagonal of Δ, as a column."""
    return laplacian_times(problem.W, Ball(np.zeros((problem.n, 0)))).diagonal


def by_dominance(problem: Problem, edge_sums: Ball) -> WalkFloor:
    """(d): W − μD is diagonally dominant."""
    loops = Ball(problem.W.diagonal()[:, None])
    margins = (loops - edge_sums) / (loops + edge_sums)
    return WalkFloor(float(margins.least.min()))


def floor_by_diagonal(problem: Problem, gamma: float, walk: WalkFloor, edge_sums: Ball) -> Floor:
    """From 0 ⪯ Δ ⪯ 2·diag(Δ): b = γ if μ ≥ 0, and otherwise γ + 2μ·diag(Δ)."""
    if walk.mu >= 0:
        return Floor(np.full((len(problem.unlabeled), 1), gamma), gamma, walk.chance)
    b = Ball(gamma) + Ball(2 * walk.mu) * edge_sums
    return Floor(b.least[problem.unlabeled], gamma, walk.chance)


def floor_by_potential(gamma: float, walk: WalkFloor, potential: Potential) -> Floor:
    """(b): Δ_UU ⪰ diag(Δ_UU·v / v), which serves if μ > 0."""
    require(walk.mu > 0)
    b = Ball(gamma) + Ball(walk.mu) * Ball(potential.Delta_v) / Ball(potential.v)
    return Floor(b.least, gamma, walk.chance)
