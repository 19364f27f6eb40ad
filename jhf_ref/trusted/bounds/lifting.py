"""The joint fit to any depth, by iterative refinement whose residual is exact.

H has no nonnegative inverse, so an error near the labels must be shown to be smaller than the
scores far away. Y and f are therefore known as whole multiples of a unit that shrinks in each
round. Only their residuals are kept, which stay a few words long. docs/bounds.md has the argument.

References
----------
Z. Wan, "An algorithm to solve integer linear systems exactly using numerical methods" (2006).
"""

import numpy as np

from jhf_ref.problem import Problem
from jhf_ref.trusted import require, rows
from jhf_ref.trusted.bounds.residual import Floor
from jhf_ref.trusted.enclosure import Enclosure
from jhf_ref.trusted.rounding import EPSILON, up
from jhf_ref.trusted.whole_numbers import WholeLaplacian
from jhf_ref.validation import Array

MAX_SHIFT = 60  # bits in one round
_RESOLVED = 2.0**60  # A row that is this many times its radius is not refined further.
_A_BOUND = 2  # on a = SY − f: one unit for rounding f down, and one for the labels' rest
_LARGEST = 2.0**500  # in units, of a correction and of an error bound: no float then overflows


class Lifting:
    """The labels are nonnegative, and every vertex has a path to one. With the unit 2^exponent:

    - Y on L is the labels rounded down to whole units, and `label_rest` is what that leaves;
    - `_r1` is WY − Df, with 0 ≤ `_r1` < D, so that f is SY rounded down;
    - `_r2` is −(Δf + γY), of which the rows of U count.

    W and γ are whole numbers there, both multiplied by one power of two.
    """

    def __init__(self, problem: Problem, gamma: float, floor: Floor) -> None:
        require(not problem.directed)
        require(problem.Y_L.min() >= 0)
        require(floor.gamma == gamma)
        self._problem = problem
        self._floor = floor
        self._Delta = WholeLaplacian(problem.W, gamma)
        self._row_sizes = self._Delta.degrees + self._Delta.gamma
        self._edge_sums = rows.without_loops(problem.W).sum(axis=1)[:, None]
        self._float_row_sizes = problem.W.sum(axis=1)[:, None] + gamma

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
        return (self._r1 / self._Delta.degrees).astype(float), self._residual

    def advance(self, shift: int, proposal: Array) -> None:
        """Divide the unit by 2^shift, and add the `proposal`, in new units, to Y on U."""
        require(0 <= shift <= MAX_SHIFT)
        require((np.abs(proposal) < _LARGEST).all())
        self.exponent -= shift
        digits = np.floor(np.ldexp(self.label_rest, -self.exponent))
        self.label_rest -= np.ldexp(digits, self.exponent)  # Cutting off leading bits is exact.
        step = np.rint(proposal)
        step[self._problem.labeled] = digits
        Y_step = np.asarray(np.frompyfunc(int, 1, 1)(step))

        Delta = self._Delta
        W_Y_step = Delta.degrees * Y_step - Delta @ Y_step
        excess = (self._r1 << shift) + W_Y_step
        f_step = excess // Delta.degrees
        self._r1 = excess - Delta.degrees * f_step
        self._r2 = (self._r2 << shift) - Delta @ f_step - Delta.gamma * Y_step
        self._r2[self._problem.labeled] = 0
        self._f[self.is_open] = (self._f[self.is_open] << shift) + f_step[self.is_open]
        self._record(self._error())

    def _error(self) -> Array:
        """For each response, a bound in units on the distance from f to the true fit.

        With the whole labels a = SY − f is in [0, 2), and the residual of Y is r₂ − Δa.
        """
        relative = (self._r2 / self._row_sizes).astype(float)  # It is rounded once.
        self._residual = relative * self._float_row_sizes
        from_r2 = up(np.abs(relative)) * self._float_row_sizes
        from_a = _A_BOUND * self._edge_sums
        r = up(from_r2 + from_a)
        error = up(self._floor.error(r[self._problem.unlabeled]) + _A_BOUND)
        require((error < _LARGEST).all())
        return np.asarray(error)

    def _record(self, error: Array) -> None:
        opened = np.flatnonzero(self.is_open)
        middle = self._f[opened].astype(float)
        self.enclosure.middle[opened] = middle
        from_converting = EPSILON * np.abs(middle)
        self.enclosure.radius[opened] = up(error + from_converting)
        self.enclosure.exponent[opened] = self.exponent
        self.is_open[opened] = np.abs(middle).max(axis=1) < _RESOLVED * error.max()
