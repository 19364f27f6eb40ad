"""A proposed fit's error, bounded by its residual. The lettered facts are in docs/bounds.md.

Every vertex has a path to a label, and some vertex has none of its own.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from jhf_ref.problem import Problem
from jhf_ref.trusted import require
from jhf_ref.trusted.balls import Ball
from jhf_ref.trusted.laplacian import laplacian_times
from jhf_ref.trusted.rounding import TINY, up
from jhf_ref.trusted.tables import reducible
from jhf_ref.validation import Array

_POTENTIAL_NOISE = 2.0**-30  # of Δᵢᵢ, which is about what a good v makes of row i
_TOO_WEAK = "some links are too weak for a residual to bound the error"


class Residual(NamedTuple):
    """A response Y, its fit f, and a vector r with Ae = r on U for the error e of Y.

    A is H at `gamma`, or Δ_UU if that is None.
    """

    Y: Ball
    f: Ball
    r: Ball
    gamma: float | None


def clamped_residual(problem: Problem, proposal: Ball, noise: float = 0.0) -> Residual:
    """A is Δ_UU, and f is Y. W may be directed. `noise` is as in `laplacian_times`."""
    Y = _with_the_labels(problem, proposal)
    return Residual(Y, Y, -laplacian_times(problem.W, Y, noise).product, None)


def joint_residual(problem: Problem, gamma: float, proposal: Ball, noise: float = 0.0) -> Residual:
    """A is H, and f is SY."""
    require(not problem.directed)
    Y = _with_the_labels(problem, proposal)
    Delta_Y, edge_sums = laplacian_times(problem.W, Y, noise)
    degrees = Ball(problem.W.diagonal()[:, None]) + edge_sums
    f = Y - Delta_Y / degrees
    Delta_f = laplacian_times(problem.W, f, noise).product
    return Residual(Y, f, -(Delta_f + Ball(gamma) * Y), gamma)


def _with_the_labels(problem: Problem, proposal: Ball) -> Ball:
    """The proposal's middle on U, taken as exact, and the labels on L, which scaling may round."""
    on_L = problem.is_labeled[:, None]
    high = proposal.high.copy()
    high[problem.labeled] = problem.Y_L
    return Ball(high, np.where(on_L, 0.0, proposal.low), np.where(on_L, TINY, 0.0))


class Potential(NamedTuple):
    """A positive column v on U, and a lower bound on Δ_UU·v."""

    v: Array
    Delta_v: Array


def potential(problem: Problem, proposal: Array) -> Potential:
    """From a column on all vertices, of which those on U count."""
    U = problem.unlabeled
    v = np.where(problem.is_labeled[:, None], 0.0, proposal)
    require((v[U] > 0).all(), _TOO_WEAK)
    Delta_v = laplacian_times(problem.W, Ball(v), _POTENTIAL_NOISE / v.max()).product
    return Potential(v[U], Delta_v.least[U])


@dataclass(frozen=True, eq=False)
class Comparison:
    """(a): if v > 0, Δ_UU·v > 0 and c·Δ_UU·v ≥ |r|, then |e| ≤ cv."""

    potential: Potential
    gamma: None = None  # It bounds the inverse of Δ_UU.

    def __post_init__(self) -> None:
        require((self.potential.Delta_v > 0).all(), _TOO_WEAK)

    def error(self, r: Array) -> Array:
        """For each response, a bound on |e|, from bounds on |r| at U."""
        c = up(reducible(r / self.potential.Delta_v).max(axis=0))
        return np.asarray(up(c * self.potential.v.max()))


@dataclass(frozen=True, eq=False)
class Floor:
    """(e): if H ⪰ diag(b) for a column b > 0 on U, then bᵢeᵢ² ≤ Σⱼ rⱼ²/bⱼ.

    H is at `gamma`. `chance` bounds the probability that a random test let a false b through.
    """

    b: Array
    gamma: float
    chance: float = 0.0

    def __post_init__(self) -> None:
        require(((self.b > 0) & (self.b < math.inf)).all())

    def error(self, r: Array) -> Array:
        """For each response, a bound on |e|, from bounds on |r| at U."""
        energy = up(np.einsum("ij,ij->j", up(r / self.b), r))
        return np.asarray(up(np.sqrt(up(energy / self.b.min()))))


def by_residual(problem: Problem, residual: Residual, inverse: Comparison | Floor) -> Ball:
    """The true f. By (f), the fit SY is no further off than Y."""
    require(inverse.gamma == residual.gamma)
    error = inverse.error(residual.r.magnitude.take(problem.unlabeled, axis=0))
    return residual.f.widened(np.where(np.isnan(error), math.inf, error))
