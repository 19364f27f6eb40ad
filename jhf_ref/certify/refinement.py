"""Iterative refinement of a proposal, against a residual that is known to as many as 30 digits."""

import logging
import math

import numpy as np

from jhf_ref.float64 import limits
from jhf_ref.float64.proposal import DirectedProposal, Proposal
from jhf_ref.float64.scaled_graph import ScaledGraph
from jhf_ref.problem import Problem
from jhf_ref.trusted.balls import Ball
from jhf_ref.trusted.bounds import residual
from jhf_ref.trusted.bounds.residual import Comparison, Floor, Residual
from jhf_ref.validation import Array

_REFINEMENTS = 4
_SHARES_LEFT = (1e-12, 0.01)  # the least and the most of a residual that a correction may leave
_NOISE_SHARE = 1 / 32  # of the aim, since the noise of each product counts several times
_log = logging.getLogger(__name__)


class Refinement:
    """Of the joint fit at `gamma`, or of the clamped one if that is None."""

    def __init__(
        self, problem: Problem, proposal: Proposal | DirectedProposal, gamma: float | None
    ) -> None:
        self._problem = problem
        self._proposal = proposal
        self._gamma = gamma
        graph = ScaledGraph(problem.W, symmetric=False, scale=1.0)
        self._edge_sums = graph.Delta_diagonal[problem.unlabeled, None]

    def refined(self, inverse: Comparison | Floor, aim: Array) -> Ball:
        """The true f, after correcting Y until the radius is below each aim, or stalls.

        Balls are several times as fast in blocks of responses that stay in cache. Each block slices
        W anew, so it is at least as wide as a row of W is long.
        """
        n, k = self._proposal.Y.shape
        noises = _NOISE_SHARE * aim / inverse.error(self._edge_sums)
        f = Ball(*np.empty((3, n, k)))

        def refine(block: slice) -> None:
            found = self._refined(block, inverse, aim[block], float(noises[block].min()))
            f.high[:, block] = found.high
            f.low[:, block] = found.low
            f.radius[:, block] = found.radius

        blocks = limits.column_blocks(n, k, least=2 * self._problem.W.size // n)
        limits.each_block(refine, blocks, n * k)
        return f

    def _refined(self, block: slice, inverse: Comparison | Floor, aim: Array, noise: float) -> Ball:
        problem = self._problem.with_labels(self._problem.Y_L[:, block])
        current = self._residual(problem, Ball(self._proposal.Y[:, block]), noise)
        best = residual.by_residual(problem, current, inverse)
        for _ in range(_REFINEMENTS):
            excess = (best.radius / aim).max()
            if not 1 < excess < math.inf:
                break
            _log.info("refining; the bound so far is %.0e", best.radius.max())
            needed_share = 1 / excess
            share = float(np.clip(needed_share / 4, *_SHARES_LEFT))
            correction = self._proposal.correction(current.r.high, share)
            current = self._residual(problem, current.Y + Ball(correction), noise)
            found = residual.by_residual(problem, current, inverse)
            if not (found.radius / aim).max() < excess:
                break
            best = found
        return best

    def _residual(self, problem: Problem, Y: Ball, noise: float) -> Residual:
        if self._gamma is None:
            return residual.clamped_residual(problem, Y, noise)
        return residual.joint_residual(problem, self._gamma, Y, noise)
