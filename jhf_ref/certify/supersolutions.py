"""Proposals for a fixed point f = Pf + Bx ≥ 0, and for a v with v − Pv above its residual."""

import logging
import math

import numpy as np

from jhf_ref.float64.linalg.wide import ZERO, Wide
from jhf_ref.float64.tails.leaky import Leaky
from jhf_ref.problem import Problem
from jhf_ref.trusted import UnprovedError
from jhf_ref.trusted.bounds.fixed_point import FixedPoint
from jhf_ref.trusted.enclosure import Enclosure

# The source of a supersolution is at least this share of the scores, to outweigh its own round-off.
_LEAST_SOURCE = 2.0**-44
_WIDEST_GUESS = 2.0**-26  # of the scores; a wider radius would leave ties open
_log = logging.getLogger(__name__)


class Supersolutions:
    """Enclosures of the fixed point of an `equation`, which a `solver` proposes."""

    def __init__(self, equation: FixedPoint, solver: Leaky, x: Enclosure) -> None:
        _log.info("resolving the smallest scores")
        Bx = equation.B(x)
        f = solver.solve(Wide.by_rows(Bx.middle, Bx.exponent))
        self._solver = solver
        self._exponent = np.where(f.exponent > ZERO, f.exponent, 0)
        self._residual = equation.residual(x, f.mantissa, self._exponent)

    @classmethod
    def of_diffusion(cls, part: Problem, alpha: float, x: Enclosure) -> "Supersolutions":
        solver = Leaky.diffusion(part.W, alpha, directed=part.directed)
        return cls(FixedPoint.diffusion(part, alpha), solver, x)

    def solved(self) -> Enclosure:
        """From the v whose v − Pv is the residual."""
        source = self._residual.r + _LEAST_SOURCE * self._residual.f.sizes
        if not np.isfinite(source).all():
            raise UnprovedError
        v = self._solver.solve(Wide.of(source, self._exponent))
        return self._residual.by_supersolution(v.floats(-self._exponent))

    def guessed(self) -> Enclosure:
        """From v = t·(c − log t) for the total score t, which takes no solve.

        The function is concave, and c makes it increase. So by Jensen's inequality v − Pv is at
        least t·log(1/ρ) in a row of P that sums to ρ. Both take t in the solver's units.
        """
        f = self._residual.f
        total = f.middle.sum(axis=1, keepdims=True)
        is_positive = total > 0
        own = Wide.of(total, self._exponent) / self._solver.stretch
        logarithm = np.log(own.mantissa) + math.log(2) * own.exponent
        c = 1 + logarithm.max(where=is_positive, initial=-math.inf)
        found = self._residual.by_supersolution(np.where(is_positive, total * (c - logarithm), 0))
        if not (found.radii <= _WIDEST_GUESS * f.sizes).all():
            raise UnprovedError
        return found
