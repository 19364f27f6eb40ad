"""The engine that runs a recipe with a proved radius in float64, and its choice of proof."""

import logging
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import sparse

from jhf_ref.certify.definiteness import Floors
from jhf_ref.certify.elimination import by_elimination
from jhf_ref.certify.refinement import Refinement
from jhf_ref.certify.supersolutions import Supersolutions
from jhf_ref.errors import NotUniqueError
from jhf_ref.float64.diffusion import Diffusion
from jhf_ref.float64.directed_diffusion import DirectedDiffusion
from jhf_ref.float64.limits import undirected_if_harmless
from jhf_ref.float64.proposal import DirectedProposal, JointProposal, Proposal
from jhf_ref.problem import Problem
from jhf_ref.trusted import UnprovedError, steps
from jhf_ref.trusted.balls import Ball
from jhf_ref.trusted.bounds import residual
from jhf_ref.trusted.bounds.averages import averages, labeled_averages, within_the_labels
from jhf_ref.trusted.bounds.fixed_point import FixedPoint
from jhf_ref.trusted.bounds.residual import Comparison, Floor
from jhf_ref.trusted.bounds.spreading import diffusion_by_norm
from jhf_ref.validation import Array

_RADII_IN_A_RECIPE = 4
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Bound:
    """A value of the recipe. `chance` is that of a wrong radius; `obstacles` say what failed."""

    ball: Ball
    chance: float = 0.0
    obstacles: tuple[str, ...] = ()

    def then(self, later: "Bound") -> "Bound":
        """`later`, which was computed from this."""
        return Bound(later.ball, self.chance + later.chance, self.obstacles + later.obstacles)


class BallEngine:
    """Values are on the part of the problem that labels reach.

    A proof works toward the radius `aim` in each response, and no other is tried once a radius is
    `enough`.
    """

    def __init__(self, labels: steps.UnitLabels, floors: Floors, aim: Array, enough: Array) -> None:
        self._whole = labels.scaled
        self._part = labels.scaled.reachable_part
        self._labels = Bound(labels.labels)
        self._floors = floors
        self._aim = aim / _RADII_IN_A_RECIPE
        self._noise = float(self._aim.min()) / 2
        self._enough = enough / _RADII_IN_A_RECIPE

    @property
    def labels(self) -> Bound:
        return self._labels

    def extend(self, x: Bound, resistance: float = 0, leak: float = 0) -> Bound:
        step = steps.Extension(self._part, x.ball, resistance, leak)
        f = self._clamped(step.posed)
        return x.then(replace(f, ball=step.result(f.ball)))

    def smooth(self, x: Bound) -> Bound:
        return replace(x, ball=averages(self._part.W, x.ball, self._noise))

    def average(self, x: Bound) -> Bound:
        return replace(x, ball=labeled_averages(self._part, x.ball, self._noise))

    def diffuse(self, x: Bound, alpha: float) -> Bound:
        part = self._part

        def by_norm() -> Bound:
            _log.info("solving")
            proposal = Diffusion(part.W, alpha).solve((1 - alpha) * x.ball.high)
            return Bound(diffusion_by_norm(part, alpha, x.ball, proposal))

        def by_potential() -> Bound:
            _log.info("solving")
            given = steps.as_enclosure(x.ball)
            solver = DirectedDiffusion(part.W, alpha)
            both = solver.solve(np.column_stack([(1 - alpha) * given.middle, np.ones(part.n)]))
            found = FixedPoint.diffusion(part, alpha).residual(given, both[:, :-1])
            return Bound(steps.as_ball(found.by_supersolution(both[:, -1:])))

        def entry_by_entry() -> Bound:
            given = steps.as_enclosure(x.ball)
            return Bound(steps.as_ball(Supersolutions.of_diffusion(part, alpha, given).solved()))

        return x.then(self._best([by_potential if part.directed else by_norm, entry_by_entry]))

    def joint(self, gamma: float) -> tuple[Bound, Bound]:
        """Only the fit is bounded: the second value is the labels."""
        part = self._part
        if gamma == math.inf or not part.unlabeled.size:
            return self.smooth(self.labels), self.labels
        _log.info("solving")
        proposal = JointProposal(self._whole, gamma)
        iterate = Refinement(part, proposal, gamma)

        def by_floor(floor: Floor) -> Bound:
            return Bound(iterate.refined(floor, self._aim), floor.chance)

        def proofs() -> Iterator[Callable[[], Bound]]:
            for floor in self._floors.each(proposal):
                yield partial(by_floor, floor)
            yield _too_near_singular

        return self._best(proofs()), self.labels

    def _clamped(self, problem: Problem) -> Bound:
        def by_residual() -> Bound:
            _log.info("solving")
            proposal = _clamped_proposal(problem)
            potential = residual.potential(problem, proposal.potential())
            inverse = Comparison(potential)
            iterate = Refinement(problem, proposal, None)
            return Bound(iterate.refined(inverse, self._aim))

        def by_range() -> Bound:
            return Bound(within_the_labels(problem))

        def by_eliminating() -> Bound:
            return Bound(by_elimination(problem))

        if problem.unlabeled.size and (np.ptp(problem.Y_L, axis=0) > 2 * self._enough).any():
            return self._best([by_residual, by_eliminating, by_range])
        return self._best([by_range, by_residual, by_eliminating])

    def _best(self, proofs: Iterable[Callable[[], Bound]]) -> Bound:
        """The first result that is narrow enough, or else the narrowest."""
        best = Bound(self.labels.ball.widened(math.inf))
        least_excess = math.inf
        obstacles: tuple[str, ...] = ()
        for proof in proofs:
            try:
                found = proof()
            except UnprovedError as obstacle:
                obstacles += obstacle.args
                continue
            excess = float(np.max(found.ball.radius / self._enough))
            is_finite = np.isfinite(found.ball.high + found.ball.low).all()
            if is_finite and excess < least_excess:
                best = found
                least_excess = excess
            if least_excess <= 1:
                break
        return replace(best, obstacles=obstacles)


def _clamped_proposal(problem: Problem) -> Proposal | DirectedProposal:
    near = undirected_if_harmless(problem)
    if near.directed and not sparse.issparse(near.W):
        raise UnprovedError  # Elimination is as quick as any proposal.
    try:
        return DirectedProposal(near) if near.directed else Proposal(near)
    except NotUniqueError:  # It is singular only to float64.
        raise UnprovedError from None


def _too_near_singular() -> Bound:
    remedy = "a larger γ, or loops, would help"
    raise UnprovedError(f"(ΔS)_UU + γI could not be proved far enough from singular; {remedy}")
