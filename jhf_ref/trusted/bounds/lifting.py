"""The joint fit to any depth, by iterative refinement whose residual is exact.

H has no nonnegative inverse, so an error near the labels must be shown to be smaller than the
scores far away. Y and f are therefore known as whole multiples of a unit that shrinks in each
round. Only their residuals are kept, which stay a few words long. docs/bounds.md has the argument.

References
----------
Z. Wan, "An algorithm to solve integer linear systems exactly using numerical methods" (2006).
"""

import numpy as np
from scipy import sparse

from jhf_ref.problem import Problem
from jhf_ref.trusted import require, rows
from jhf_ref.trusted.bounds.residual import Floor
from jhf_ref.trusted.enclosure import Enclosure
from jhf_ref.trusted.limbs import Limbs
from jhf_ref.trusted.rounding import EPSILON, up
from jhf_ref.validation import Array

MAX_SHIFT = 60  # bits in one round
_RESOLVED = 2.0**60  # A row that is this many times its radius is not refined further.
_LARGEST = 2.0**500  # in units, of an error bound: no float then overflows


class Lifting:
    """The labels are nonnegative, and every vertex has a path to one. With the unit 2^exponent:

    - Y on L is the labels rounded down to whole units, and `label_rest` is what that leaves;
    - `_r1` is WY − Df;
    - `_r2` is −(Δf + γY), of which the rows of U count.

    Each row of those two is over a power of two that makes its weights and γ whole numbers.
    `residuals` has about SY − f and −(Δf + γY), in units, from which to propose the next digits.
    """

    def __init__(self, problem: Problem, gamma: float, floor: Floor) -> None:
        require(not problem.directed)
        require(problem.Y_L.min() >= 0)
        require(floor.gamma == gamma)
        self._problem = problem
        self._floor = floor
        n = problem.n
        W = sparse.csr_array(problem.W)
        self._edge_sums = rows.without_loops(W).sum(axis=1)[:, None]
        self._degrees = W.sum(axis=1)[:, None]
        require((self._degrees < np.inf).all())
        self._S = rows.with_entries(W, W.data / rows.for_each_entry(W, self._degrees[:, 0]))

        both = sparse.hstack([W, np.full((n, 1), gamma)], format="csr")
        self._limbs = Limbs.for_rows_of(rows.lengths(both).max())
        parts, self._row_exponent = self._limbs.slices(both)
        self._W = [part[:, :n] for part in parts]
        self._minus_D = [_diagonal(-part.sum(axis=1)) for part in self._W]
        self._minus_gamma = [_diagonal(-part[:, n:].sum(axis=1)) for part in parts]
        self.width = len(parts)

        shape = (n, problem.Y_L.shape[1])
        self.exponent = int(np.frexp(problem.Y_L.max())[1])
        self.label_rest = problem.Y_L.copy()
        self._f = self._r1 = self._r2 = self._limbs.of(np.zeros(shape))
        self.residuals = np.zeros(shape), np.zeros(shape)
        self.is_open = np.ones(n, dtype=bool)
        self._middle = np.zeros(shape)
        self._radius = np.full(shape, np.inf)
        self._exponents = np.zeros((n, 1), int)

    @property
    def enclosure(self) -> Enclosure:
        """The true f, as well as it is known so far."""
        return Enclosure(self._middle.copy(), self._radius.copy(), self._exponents.copy())

    def advance(self, shift: int, proposal: Array) -> None:
        """Divide the unit by 2^shift, and add the `proposal`, in new units, to Y on U."""
        require(0 <= shift <= MAX_SHIFT)
        limbs = self._limbs
        exponent = self.exponent - shift
        digits = np.floor(np.ldexp(self.label_rest, -exponent))
        step = np.rint(proposal)
        step[self._problem.labeled] = digits
        Y_step = limbs.of(step)
        # Any step of f will do, and this one keeps r₁ short.
        f_step = limbs.of(np.rint(np.ldexp(self.residuals[0], shift) + self._S @ step))
        self.exponent = exponent
        self.label_rest -= np.ldexp(digits, exponent)  # Cutting off leading bits is exact.

        minus_Df = limbs.product(self._minus_D, f_step)
        WY = limbs.product(self._W, Y_step)
        self._r1 = limbs.total([limbs.shifted(self._r1, shift), WY, minus_Df])
        Wf = limbs.product(self._W, f_step)
        pull = limbs.product(self._minus_gamma, Y_step)
        self._r2 = limbs.total([limbs.shifted(self._r2, shift), Wf, minus_Df, pull])
        self._r2[:, self._problem.labeled] = 0
        self._f = limbs.total([limbs.shifted(self._f, shift), f_step])
        self._record(self._error())
        self._f[:, ~self.is_open] = 0

    def _error(self) -> Array:
        """For each response, a bound in units on the distance from f to the true fit.

        With the whole labels, a = SY − f is within 1 of r₁/D, and the residual of Y is r₂ − Δa.
        r₁ and r₂ are whole multiples of the least float, so converting them does not underflow.
        """
        r1 = self._limbs.floats(self._r1, self._row_exponent)
        r2 = self._limbs.floats(self._r2, self._row_exponent)
        self.residuals = r1 / self._degrees, r2
        from_label_rest = 1
        a = up(np.abs(r1) / self._degrees).max(axis=0) + from_label_rest
        from_a = 2 * a * self._edge_sums
        r = up(np.abs(r2) + from_a)
        error = up(self._floor.error(r[self._problem.unlabeled]) + a)
        require((error < _LARGEST).all())
        return np.asarray(error)

    def _record(self, error: Array) -> None:
        opened = np.flatnonzero(self.is_open)
        middle = self._limbs.floats(self._f[:, opened])
        self._middle[opened] = middle
        from_converting = 2 * EPSILON * np.abs(middle)
        self._radius[opened] = up(error + from_converting)
        self._exponents[opened] = self.exponent
        self.is_open[opened] = (np.abs(middle) < _RESOLVED * error.max()).all(axis=1)


def _diagonal(entries: Array) -> sparse.csr_array:
    return sparse.diags_array(entries, format="csr", dtype=np.int64)
