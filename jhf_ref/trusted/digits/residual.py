"""The radius of a trial fit, from a residual that Arb encloses: step 4 of docs/reference.md."""

from typing import NamedTuple

import numpy as np
from flint import arb

from jhf_ref.arithmetic.balls import ball, balls
from jhf_ref.trusted.digits.laplacian import laplacian_of
from jhf_ref.trusted.digits.numbers import plus_or_minus, power_of_two
from jhf_ref.trusted.digits.spectrum import InverseBound
from jhf_ref.validation import Array


class Trial(NamedTuple):
    """The true f and Y, in balls that were widened by `error`, and the residual r with ‖r‖₁."""

    f: Array
    Y: Array
    error: arb
    r: Array
    r_norm: arb


class Residuals:
    """The error of Y_U = Bz is BT⁻¹Ĥ⁻¹r, for r = T⁻¹Bᵀ(HBz − b). `t` is the diagonal of T.

    A joint Y_U is the one that is equal on duplicates, as it is at any γ > 0.
    """

    def __init__(self, inverse: InverseBound) -> None:
        self._system = inverse.system
        self._Delta = laplacian_of(self._system.problem.W)
        self.t = np.array([[power_of_two(int(e))] for e in self._system.exponents])
        row_sums = self._system.basis.times(1 / self.t)
        self._gain = max(x.upper() for x in row_sums.flat) / inverse.sigma  # ‖BT⁻¹‖∞/σ

    def at(self, z: Array) -> Trial:
        """For proposed coordinates, as balls with a column for each response."""
        problem = self._system.problem
        basis = self._system.basis
        Y = np.empty((problem.n, z.shape[1]), dtype=object)
        Y[problem.labeled] = balls(problem.Y_L)
        Y[problem.unlabeled] = basis.times(z)
        f, excess = self._fit_and_excess(Y)
        r = basis.transpose_times(excess[problem.unlabeled]) / self.t
        r_norm = sum((x.abs_upper() for x in r.flat), arb(0)).upper()
        error = self._gain * r_norm
        # S is stochastic, so f is no further from the truth than Y is.
        doubt = plus_or_minus(error)
        return Trial(f + doubt, Y + doubt, error, r, r_norm)

    def _fit_and_excess(self, Y: Array) -> tuple[Array, Array]:
        """The fit that Y gives, and a vector whose rows on U are HY_U − b."""
        Delta = self._Delta
        if self._system.gamma is None:
            return Y, Delta @ Y
        f = Y - Delta @ Y / Delta.degrees
        return f, Delta @ f + Y * ball(self._system.gamma)
