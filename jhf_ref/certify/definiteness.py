"""The choice of a proof that H = (ΔS)_UU + γI is above a positive diagonal."""

import itertools
import logging
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee

from jhf_ref.float64.proposal import JointProposal
from jhf_ref.problem import Problem
from jhf_ref.trusted import UnprovedError
from jhf_ref.trusted.bounds import chebyshev, dominance, residual
from jhf_ref.trusted.bounds.cholesky import by_cholesky
from jhf_ref.trusted.bounds.dominance import WalkFloor
from jhf_ref.trusted.bounds.residual import Floor, Potential
from jhf_ref.validation import Array

_MAX_BAND_WORK = 2e10  # a second or two
_MAX_BAND_ENTRIES = 5e7
_LEAST_PENALTY = 1e-4  # of the largest Δᵢᵢ: above it, Δ_UU would add little to the floor γI
_log = logging.getLogger(__name__)


class Floors:
    """The floors of one H, from the cheapest on. They hold for any labels, and each is sought once.

    So however many fits a verdict encloses, it runs each of the two random tests at most once.
    """

    def __init__(self, part: Problem, gamma: float) -> None:
        self._part = part
        self._gamma = gamma
        self._sought: Iterator[Floor] | None = None

    def each(self, proposal: JointProposal) -> Iterator[Floor]:
        """The first proposal that is given supplies all the guesses."""
        if self._sought is None:
            self._sought = _Search(self._part, self._gamma, proposal).floors()
        self._sought, replayed = itertools.tee(self._sought)
        return replayed


class _Search:
    def __init__(self, problem: Problem, gamma: float, proposal: JointProposal) -> None:
        self._problem = problem
        self._gamma = gamma
        self._proposal = proposal
        self._edge_sums = dominance.edge_sums_of(problem)
        self._is_penalty_enough = gamma > _LEAST_PENALTY * self._edge_sums.high.max()

    def floors(self) -> Iterator[Floor]:
        yield from self._given(dominance.by_dominance(self._problem, self._edge_sums))
        with suppress(UnprovedError):
            yield self._by_cholesky()
        if sparse.issparse(self._problem.W):
            _log.info("testing definiteness")
            with suppress(UnprovedError):
                yield from self._given(self._by_testing_W())
            with suppress(UnprovedError):
                yield self._by_testing_H()

    def _given(self, walk: WalkFloor) -> Iterator[Floor]:
        if self._is_penalty_enough or not walk.mu > 0:
            with suppress(UnprovedError):
                yield dominance.floor_by_diagonal(self._problem, self._gamma, walk, self._edge_sums)
        if walk.mu > 0:
            with suppress(UnprovedError):
                yield dominance.floor_by_potential(self._gamma, walk, self._potential)

    def _by_cholesky(self) -> Floor:
        U = self._problem.unlabeled
        order = _band_order(self._problem)[U]
        _log.info("factoring")
        diagonal = self._edge_sums.high[U, 0] + self._gamma
        guess = self._theta * diagonal / 4  # θ is estimated from above.
        return by_cholesky(self._problem, self._gamma, guess, order)

    def _by_testing_W(self) -> WalkFloor:
        """The further λ is below the interval [a, z], the fewer steps a random test takes."""
        least = self._proposal.least_walk_eigenvalue()
        lam = 0.0 if self._is_penalty_enough else least / 8
        a = 0.9 * least
        return chebyshev.walk_floor(self._problem.W, lam, a)

    def _by_testing_H(self) -> Floor:
        lam = self._theta / 16
        a = self._theta / 2
        return chebyshev.energy_floor(self._problem, self._gamma, lam, a)

    @cached_property
    def _potential(self) -> Potential:
        return residual.potential(self._problem, self._proposal.potential())

    @cached_property
    def _theta(self) -> float:
        return float(self._proposal.least_eigenvalue())


def _band_order(problem: Problem) -> Array:
    """Each vertex's place in an order that makes H cheap to factor. A dense H always is."""
    W = problem.W
    if not sparse.issparse(W):
        return np.arange(problem.n)
    place = np.argsort(reverse_cuthill_mckee(W, symmetric_mode=True))
    reach = place - np.minimum.reduceat(place[W.indices], W.indptr[:-1])
    width = min(problem.n, 2 * int(reach.max()))
    if problem.n * width**2 > _MAX_BAND_WORK or problem.n * width > _MAX_BAND_ENTRIES:
        raise UnprovedError
    return place
