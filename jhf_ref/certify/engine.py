"""The engine that runs a recipe with a proved radius in float64, and its choice of proof."""

import logging
import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial

import numpy as np
from scipy import sparse

from jhf_ref.certify.bounds import UnprovedError, chebyshev
from jhf_ref.certify.bounds.averages import averages, within_the_labels
from jhf_ref.certify.bounds.balls import EPSILON, TINY, Ball
from jhf_ref.certify.bounds.diffusion import diffused
from jhf_ref.certify.bounds.elimination import by_elimination
from jhf_ref.certify.bounds.residual import ClampedResidual, JointResidual
from jhf_ref.errors import NotUniqueError
from jhf_ref.float64.diffusion import Diffusion
from jhf_ref.float64.proposal import DirectedProposal, JointProposal, Proposal
from jhf_ref.problem import Problem
from jhf_ref.validation import Array

_log = logging.getLogger(__name__)


class BallEngine:
    """Values are on the reachable part of `problem`, whose labels are below 2 in size.

    A proof works toward the radius `aim` in each response, and no other is tried once a radius is
    `enough`. `chance` is that of a wrong radius, and `obstacles` say why proofs failed.
    """

    def __init__(self, problem: Problem, aim: Array, enough: Array) -> None:
        self._whole, self._part = problem, problem.reachable_part
        self._aim, self._enough = aim / 4, enough / 4  # A recipe adds up a few radii.
        self.chance, self.obstacles = 0.0, list[str]()

    @property
    def labels(self) -> Ball:
        return Ball(np.nan_to_num(self._part.y), 0.0, TINY)  # Scaling them may have underflowed.

    def clamp(self, x: Ball) -> Ball:
        return self._clamped(self._part.with_labels(x.high[self._part.labeled])).widened(x.widest)

    def tether(self, x: Ball, resistance: float) -> Ball:
        part = self._part.with_labels(x.high[self._part.labeled])
        f = self._clamped(part.tethered(1 / resistance))[: part.n]
        # Rounding 1/resistance by a factor 1 + δ moves f by at most |δ|·max|x − f|.
        return f.widened(x.widest + EPSILON * np.ptp(part.Y_L, axis=0))

    def smooth(self, x: Ball) -> Ball:
        return averages(self._part.W, x)

    def average(self, x: Ball) -> Ball:
        return averages(self._part.W[:, self._part.labeled], x[self._part.labeled])

    def diffuse(self, x: Ball, alpha: float) -> Ball:
        W = self._part.W
        return self._best([lambda: diffused(W, x, alpha, Diffusion(W, alpha).solve)])

    def joint(self, gamma: float) -> tuple[Ball, Ball]:
        """Only the fit is bounded: the second value is the labels."""
        if gamma == math.inf or not self._part.unlabeled.size:
            return self.smooth(self.labels), self.labels
        _log.info("solving")
        residual = JointResidual(self._part, gamma, JointProposal(self._whole, gamma))

        def proofs() -> Iterator[Callable[[], Ball]]:
            for bounds in (residual.by_dominance, residual.by_cholesky, residual.by_random_test):
                for bound in bounds():
                    self.chance = 2 * chebyshev.CHANCE * (bounds == residual.by_random_test)
                    yield partial(residual.refined, bound, self._aim)
            self.obstacles.append(
                "(ΔS)_UU + γI could not be proved far enough from singular; a larger γ, or loops, "
                "would help"
            )

        return self._best(proofs()), self.labels

    def _clamped(self, problem: Problem) -> Ball:
        def by_residual() -> Ball:
            _log.info("solving")
            if problem.directed and not sparse.issparse(problem.W):
                raise UnprovedError
            with suppress(NotUniqueError):  # It is singular only to float64.
                guesses = (DirectedProposal if problem.directed else Proposal)(problem)
                residual = ClampedResidual(problem, guesses)
                return residual.refined(residual.comparison(), self._aim)
            raise UnprovedError

        def eliminated() -> Ball:
            _log.info("eliminating")
            return by_elimination(problem)

        return self._best([lambda: within_the_labels(problem), by_residual, eliminated])

    def _best(self, proofs: Iterable[Callable[[], Ball]]) -> Ball:
        """The first result that is narrow enough, or else the narrowest."""
        best, least = Ball(self.labels.high, 0.0, math.inf), math.inf
        for proof in proofs:
            try:
                found = proof()
            except UnprovedError as obstacle:
                self.obstacles += obstacle.args
                continue
            excess = float(np.max(found.radius / self._enough))
            if excess < least and np.isfinite(found.high + found.low).all():
                best, least = found, excess
            if least <= 1:
                break
        return best
