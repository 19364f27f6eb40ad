"""The engine whose radii follow the size of each vertex's scores, however small those are."""

import logging
import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from jhf_ref.anchors import tether_of
from jhf_ref.certify.definiteness import Floors
from jhf_ref.certify.elimination import by_elimination
from jhf_ref.certify.supersolutions import Supersolutions
from jhf_ref.float64.linalg.arrays import largest
from jhf_ref.float64.proposal import JointProposal
from jhf_ref.float64.scaled_graph import ScaledGraph
from jhf_ref.float64.tails.leaky import Leaky
from jhf_ref.problem import Problem
from jhf_ref.trusted import UnprovedError, steps
from jhf_ref.trusted.bounds.fixed_point import FixedPoint
from jhf_ref.trusted.bounds.lifting import MAX_SHIFT, Lifting
from jhf_ref.trusted.bounds.maps import Map
from jhf_ref.trusted.enclosure import Enclosure
from jhf_ref.validation import Array

MAX_PRODUCTS = 5 * 10**10  # of a weight and a score, in all rounds: a few minutes
_VERTEX_COST = 8  # The other work of a round, for each vertex and limb, in such products.
_DIGIT_BITS = 50  # of the largest correction in a round, which then has two limbs
_SOLVED_SHARE = 2.0**-46
_LEAST_SHIFT = 4  # With fewer new bits in a round, the solver has stalled.
_MOST_IDLE_BITS = 5000  # From one vertex to the next a score falls by less, unless it is exactly 0.
_log = logging.getLogger(__name__)


@dataclass(eq=False)
class ScaledEngine:
    """Values are on `part`, which labels reach. Its labels are nonnegative, so no row cancels.

    Each solve is bounded by a supersolution, which it `may_guess`. The last resort is given a mask
    of `needed` vertices. Then a harmonic step is eliminated, which copes with weak links but stops
    at underflow, and the joint fit is lifted until those are resolved. `chance` is that of a wrong
    radius.
    """

    part: Problem
    floors: Floors
    needed: Array | None = None
    may_guess: bool = False
    has_guessed: bool = False
    chance: float = 0.0

    @property
    def labels(self) -> Enclosure:
        return Enclosure.exactly(steps.labels_or_zeros(self.part))

    def extend(self, x: Enclosure, resistance: float = 0, leak: float = 0) -> Enclosure:
        part = self.part
        if self.needed is not None:
            step = steps.NonnegativeExtension(part, x, resistance, leak)
            return step.result(by_elimination(step.posed))
        graph = ScaledGraph(part.W, symmetric=not part.directed)
        solver = Leaky.extension(graph, part.is_labeled, tether_of(resistance), leak)
        equation = FixedPoint.extension(part, resistance, leak)
        return self._enclosed(Supersolutions(equation, solver, x))

    def smooth(self, x: Enclosure) -> Enclosure:
        return Map.averaging(self.part.W)(x)

    def average(self, x: Enclosure) -> Enclosure:
        return Map.labeled_averaging(self.part)(x)

    def diffuse(self, x: Enclosure, alpha: float) -> Enclosure:
        if self.needed is not None:
            raise UnprovedError
        return self._enclosed(Supersolutions.of_diffusion(self.part, alpha, x))

    def joint(self, gamma: float) -> tuple[Enclosure, Enclosure]:
        """Only the fit is bounded: the second value is the labels."""
        labels = self.labels
        if gamma == math.inf or not self.part.unlabeled.size:
            return self.smooth(labels), labels
        if self.needed is not None:
            return self._lifted(gamma, self.needed), labels
        part = self.part
        equation = FixedPoint.joint(part, gamma)
        solver = Leaky.joint(ScaledGraph(part.W), part.is_labeled, gamma)
        return self.smooth(self._enclosed(Supersolutions(equation, solver, labels))), labels

    def _enclosed(self, supersolutions: Supersolutions) -> Enclosure:
        if self.may_guess:
            with suppress(UnprovedError):
                found = supersolutions.guessed()
                self.has_guessed = True
                return found
        return supersolutions.solved()

    def _lifted(self, gamma: float, needed: Array) -> Enclosure:
        proposal = JointProposal(self.part, gamma)
        for floor in self.floors.each(proposal):
            lifting = Lifting(self.part, gamma, floor)
            with suppress(UnprovedError):
                self._lift(lifting, proposal, needed)
            if np.isfinite(lifting.enclosure.radius).all():
                self.chance = floor.chance
                return lifting.enclosure
        raise UnprovedError

    def _lift(self, lifting: Lifting, proposal: JointProposal, needed: Array) -> None:
        """Go on until no needed vertex is open, the solver stalls, or the work is spent."""
        n, k = self.part.y.shape
        weights = int((self.part.W != 0).sum())
        products = k * (2 * weights + _VERTEX_COST * n * lifting.width)
        idle_bits = 0
        for count in range(max(1, MAX_PRODUCTS // products)):
            left = np.count_nonzero(lifting.is_open)
            if count and not (lifting.is_open & needed).any():
                return
            if count % 100 == 0:
                _log.info("resolving the smallest scores; %s vertices are left", f"{left:,}")
            rest = np.zeros((n, k))
            rest[self.part.labeled] = np.ldexp(lifting.label_rest, -lifting.exponent)
            correction = proposal.missing_part(rest, *lifting.residuals, _SOLVED_SHARE)
            size = max(largest(correction), largest(lifting.residuals[0]), 1.0)
            shift = min(_DIGIT_BITS - math.frexp(size)[1], MAX_SHIFT)
            if shift < _LEAST_SHIFT or idle_bits > _MOST_IDLE_BITS:
                return
            lifting.advance(shift, np.ldexp(correction, shift))
            has_closed_none = np.count_nonzero(lifting.is_open) == left
            idle_bits = idle_bits + shift if has_closed_none else 0
