"""A proposed fit's error, bounded by its residual. The lettered facts are in docs/verify.md."""

import logging
import math
from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from jhf_ref.bounds.balls import TINY, Ball, down, up
from jhf_ref.bounds.cholesky import band_order, proved_floor
from jhf_ref.bounds.laplacian import laplacian_times
from jhf_ref.float64.proposal import Proposal
from jhf_ref.problem import Problem
from jhf_ref.validation import Array

# From bounds on the residual at U, shape (|U|, k), to bounds on the error of each response.
ErrorBound = Callable[[Array], Array]

_REFINEMENTS = 3
# Lanczos's value is too high by less than this, unless its start is very unlucky.
_LEAST_CREDIBLE_MU = 0.004
_log = logging.getLogger(__name__)


class ResidualProof:
    """The joint fit at `gamma`, or the clamped one if that is None, for labels below 2 in size.

    Every component of `problem` has a label, and some vertex has none.
    """

    def __init__(self, problem: Problem, gamma: float | None, proposal: Proposal) -> None:
        self.problem, self.gamma, self.U = problem, gamma, problem.unlabeled
        self.proposal = proposal
        self.loops = Ball(problem.W.diagonal()[:, None])
        self._move_to(Ball(np.asarray(proposal.Y, dtype=float)))

    def refined(self, bound: ErrorBound, goal: float) -> Ball:
        """The true f, after correcting the proposal until `bound` is below `goal` or stalls."""
        error = self._error(bound)
        for _ in range(_REFINEMENTS):
            if not goal < error.max() < math.inf:
                break
            _log.info("refining; the bound so far is %.0e", error.max())
            f, before = self.f, error
            share = float(np.clip(goal / error.max() / 4, 1e-12, 0.01))
            correction = self.proposal.correction(self.residual.high, share)
            self._move_to(self.Y + Ball(np.asarray(correction, dtype=float)))
            if not (error := self._error(bound)).max() < before.max():
                return Ball(f.high, f.low, up(f.radius + before))
        # (f): the fit SY is no further off than Y.
        return Ball(self.f.high, self.f.low, up(self.f.radius + error))

    def proved_bounds(self) -> Iterator[ErrorBound]:
        """The bounds that assume nothing, from the cheapest on."""
        if self.gamma is None:
            v, Delta_v = self._potential
            if (v > 0).all() and (Delta_v > 0).all():
                yield lambda r: up(up(r / Delta_v).max(axis=0) * v.max())  # (a)
            return
        margin = (self.loops - self.outflow) / (self.loops + self.outflow)
        yield from self._given_mu(float(margin.least.min()))  # (d)
        if (order := band_order(self.problem)) is not None:
            _log.info("factoring")
            floor = proved_floor(self.problem, self.gamma, order, self._guessed_floor[:, 0] / 4)
            if floor is not None:
                yield from _energy_bound(floor[self.U, None])

    def assumed_bounds(self) -> Iterator[tuple[ErrorBound, str]]:
        """Bounds that rest on an eigenvalue which an iteration found, each with its assumption."""
        if self.gamma is None or not self.proposal.has_converged:
            return
        _log.info("estimating eigenvalues")
        if (mu := self.proposal.least_walk_eigenvalue()) > 2 * _LEAST_CREDIBLE_MU:
            for bound in self._given_mu(0.0):
                yield bound, "W is positive semidefinite"
            mu = float(f"{mu / 2:.1g}")
            for bound in self._given_mu(down(mu)):
                yield bound, f"W − {mu:g}·D is positive semidefinite, where D holds the degrees"
        if (floor := float(f"{self._guessed_floor[self.U].min() / 16:.1g}")) > 0:
            for bound in _energy_bound(np.full((len(self.U), 1), down(floor))):
                yield bound, f"(ΔS)_UU + γI has no eigenvalue below {floor:g}"

    def _given_mu(self, mu: float) -> Iterator[ErrorBound]:
        """(c): W ⪰ μD gives H ⪰ μΔ_UU + γI, which is bounded below in turn."""
        gamma = Ball(self.gamma)
        if not mu > 0:
            # Δ is at most twice its diagonal.
            yield from _energy_bound((gamma + Ball(2 * mu) * self.outflow).least[self.U])
            return
        if gamma.high > 1e-4 * self.outflow.high.max():  # Then no potential would add much.
            yield from _energy_bound(np.full((len(self.U), 1), self.gamma))
        v, Delta_v = self._potential
        if (v > 0).all():
            yield from _energy_bound((gamma + Ball(mu) * Ball(Delta_v) / Ball(v)).least)  # (b)

    def _move_to(self, Y: Ball) -> None:
        """Take Y as exact on U, and find its f and its residual −(Δf + γY)."""
        _log.info("finding the residual to 30 digits")
        W, is_labeled = self.problem.W, self.problem.is_labeled[:, None]
        high = np.where(is_labeled, self.problem.y, Y.high)
        # Scaling the labels may have underflowed.
        self.Y = Ball(high, Y.low * ~is_labeled, TINY * is_labeled)
        Delta_Y, self.outflow = laplacian_times(W, self.Y)
        if self.gamma is None:
            self.f, self.residual = self.Y, -Delta_Y
        else:
            self.f = self.Y - Delta_Y / (self.loops + self.outflow)
            self.residual = -(laplacian_times(W, self.f)[0] + Ball(self.gamma) * self.Y)

    def _error(self, bound: ErrorBound) -> Array:
        return np.asarray(
            np.nan_to_num(bound(self.residual.magnitude[self.U]), nan=np.inf, posinf=np.inf)
        )

    @cached_property
    def _potential(self) -> tuple[Array, Array]:
        """Some v on U, and a lower bound on Δ_UU·v."""
        v = np.where(self.problem.is_labeled[:, None], 0.0, self.proposal.potential().astype(float))
        return v[self.U], laplacian_times(self.problem.W, Ball(v))[0].least[self.U]

    @cached_property
    def _guessed_floor(self) -> Array:
        return np.asarray(
            float(self.proposal.least_eigenvalue()) * (self.outflow.high + self.gamma)
        )


def _energy_bound(b: Array) -> Iterator[ErrorBound]:
    """(e): if H ⪰ diag(b) ≻ 0 and He = r, then bᵢeᵢ² ≤ Σⱼ rⱼ²/bⱼ."""
    if ((b > 0) & (b < math.inf)).all():
        yield lambda r: up(np.sqrt(up(up((up(r / b) * r).sum(axis=0)) / b.min())))
