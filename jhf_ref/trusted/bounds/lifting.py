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
from jhf_ref.trusted import UnprovedError, rows
from jhf_ref.trusted.bounds.residual import Floor
from jhf_ref.trusted.enclosure import Enclosure
from jhf_ref.trusted.rounding import EPSILON, up
from jhf_ref.validation import Array

MAX_SHIFT = 60  # bits in one round
_RESOLVED = 2.0**60  # A row that is this many times its radius is not refined further.
_LARGEST = 2.0**500  # in units, of a correction and of an error bound: no float then overflows
_ROWS_AT_ONCE = 1 << 14


class Lifting:
    """The labels are nonnegative, and every vertex has a path to one. With the unit 2^exponent:

    - Y on L is the labels rounded down to whole units, and `label_rest` is what that leaves;
    - `_r1` is WY − Df, with 0 ≤ `_r1` < D, so that f is SY rounded down;
    - `_r2` is −(Δf + γY), of which the rows of U count.

    W and γ are whole numbers there, both multiplied by one power of two.
    """

    def __init__(self, problem: Problem, gamma: float, floor: Floor) -> None:
        self._problem = problem
        self._floor = floor
        self._W = sparse.csr_array(problem.W)
        scaled = _as_whole_numbers(np.append(self._W.data, gamma))
        self._weights = scaled[:-1, None]
        self._gamma = scaled[-1]
        self._degrees = np.add.reduceat(self._weights, self._W.indptr[:-1])
        self._float_degrees = self._W.sum(axis=1)[:, None]
        self._edge_sums = rows.without_loops(self._W).sum(axis=1)[:, None]
        self._row_sizes = self._degrees + self._gamma
        self._float_row_sizes = self._float_degrees + gamma

        shape = (problem.n, problem.Y_L.shape[1])
        self.exponent = int(np.frexp(problem.Y_L.max())[1])
        self.label_rest = problem.Y_L.copy()
        self._f = np.zeros(shape, dtype=object)
        self._r1 = np.zeros(shape, dtype=object)
        self._r2 = np.zeros(shape, dtype=object)
        self._residual = np.zeros(shape)
        self.is_open = np.ones(problem.n, dtype=bool)
        radius = np.full(shape, np.inf)
        self.enclosure = Enclosure(np.zeros(shape), radius, np.zeros((problem.n, 1), np.int64))

    @property
    def residuals(self) -> tuple[Array, Array]:
        """About SY − f and −(Δf + γY), in units, from which to propose the next digits."""
        return (self._r1 / self._degrees).astype(float), self._residual

    def advance(self, shift: int, proposal: Array) -> None:
        """Divide the unit by 2^shift, and add the `proposal`, in new units, to Y on U."""
        if not (0 <= shift <= MAX_SHIFT and (np.abs(proposal) < _LARGEST).all()):
            raise UnprovedError
        self.exponent -= shift
        digits = np.floor(np.ldexp(self.label_rest, -self.exponent))
        self.label_rest -= np.ldexp(digits, self.exponent)  # Cutting off leading bits is exact.
        step = np.rint(proposal)
        step[self._problem.labeled] = digits
        Y_step = np.asarray(np.frompyfunc(int, 1, 1)(step))

        excess = (self._r1 << shift) + self._times_W(Y_step)
        f_step = excess // self._degrees
        self._r1 = excess - self._degrees * f_step
        Delta_f_step = self._degrees * f_step - self._times_W(f_step)
        self._r2 = (self._r2 << shift) - Delta_f_step - self._gamma * Y_step
        self._r2[self._problem.labeled] = 0
        self._f[self.is_open] = (self._f[self.is_open] << shift) + f_step[self.is_open]
        self._record(self._error())

    def _error(self) -> Array:
        """For each response, a bound in units on the distance from f to the true fit.

        With the whole labels, SY − f is in [0, 2): one unit for f's own rounding, and one for the
        labels' rest. That moves row i of the residual by less than 2Δᵢᵢ.
        """
        relative = (self._r2 / self._row_sizes).astype(float)  # It is rounded once.
        self._residual = relative * self._float_row_sizes
        r = up(up(np.abs(relative)) * self._float_row_sizes + 2 * self._edge_sums)
        error = up(self._floor.error(r[self._problem.unlabeled]) + 2)
        if not (error < _LARGEST).all():
            raise UnprovedError
        return np.asarray(error)

    def _record(self, error: Array) -> None:
        opened = np.flatnonzero(self.is_open)
        middle = self._f[opened].astype(float)
        self.enclosure.middle[opened] = middle
        self.enclosure.radius[opened] = up(error + EPSILON * np.abs(middle))
        self.enclosure.exponent[opened] = self.exponent
        self.is_open[opened] = np.abs(middle).max(axis=1) < _RESOLVED * error.max()

    def _times_W(self, x: Array) -> Array:
        product = np.empty(x.shape, dtype=object)
        for first in range(0, len(x), _ROWS_AT_ONCE):
            starts = self._W.indptr[first : first + _ROWS_AT_ONCE + 1]
            entries = slice(starts[0], starts[-1])
            terms = self._weights[entries] * x[self._W.indices[entries]]
            product[first : first + _ROWS_AT_ONCE] = np.add.reduceat(terms, starts[:-1] - starts[0])
        return product


def _as_whole_numbers(values: Array) -> Array:
    """Nonnegative floats times one power of two, as Python's integers."""
    mantissas, exponents = np.frexp(values)
    least = exponents[values > 0].min()
    digits = np.ldexp(mantissas, 53).astype(np.int64).astype(object)
    return np.asarray(digits << np.maximum(exponents - least, 0).astype(object))
