"""Solve equations in whole numbers to the last unit, by refinement with an exact residual."""

from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np
from scipy.sparse.linalg import bicgstab

from jhf_ref.certificates.elimination import Elimination, digits_for
from jhf_ref.certificates.matrices import in_floats, is_cheap_to_factor, row_sizes
from jhf_ref.float64.linalg.krylov import Map
from jhf_ref.float64.linalg.preconditioners import sparse_lu
from jhf_ref.trusted import UnprovedError, require
from jhf_ref.trusted.check_certificate import Row, dot

_Solver = Callable[[list[int]], list[int]]

_KEPT_BITS = 62  # of the largest entry of a correction
_LEAST_GAIN = 2  # bits in a round; a solver that gains fewer has stalled
_MAX_ITERATIONS = 3000


class Refinement:
    """A has a positive diagonal. A solver is kept until it stalls, and then a dearer one taken."""

    def __init__(self, A: list[Row]) -> None:
        require(all(row.get(i, 0) > 0 for i, row in enumerate(A)), "the equations are singular")
        self._A = A
        self.row_sizes = row_sizes(A)
        self._solvers = self._ever_dearer()
        self._solver = next(self._solvers)

    def solve(self, b: list[int], start: list[int] | None = None) -> list[int]:
        """An x whose residual in each row is under twice that row's size."""
        x = start or [0] * len(b)
        r = self._residual(b, x)
        while self._excess(r) > 0:
            closer = [a + d for a, d in zip(x, self._solver(r), strict=True)]
            rest = self._residual(b, closer)
            if self._excess(rest) <= max(0, self._excess(r) - _LEAST_GAIN):
                x = closer
                r = rest
            else:
                self._solver = next(self._solvers)
        return x

    def _residual(self, b: list[int], x: list[int]) -> list[int]:
        return [entry - dot(row, x) for entry, row in zip(b, self._A, strict=True)]

    def _excess(self, r: list[int]) -> int:
        """The most bits by which an entry is longer than its row's size."""
        pairs = zip(r, self.row_sizes, strict=True)
        return max(entry.bit_length() - size.bit_length() for entry, size in pairs)

    def _ever_dearer(self) -> Iterator[_Solver]:
        A = in_floats(self._A, self.row_sizes)
        if is_cheap_to_factor(A):
            with suppress(np.linalg.LinAlgError):
                yield self._in_whole_numbers(sparse_lu(A, check_signs=False))
        else:
            yield self._in_whole_numbers(
                lambda r: bicgstab(A, r, rtol=1e-10, maxiter=_MAX_ITERATIONS)[0]
            )
        why = "the equations are too near singular"
        for digits in digits_for(self._A):
            try:
                yield Elimination(self._A, digits).solve
            except UnprovedError as obstacle:
                (why,) = obstacle.args
        raise UnprovedError(why)

    def _in_whole_numbers(self, inverse: Map) -> _Solver:
        def solver(r: list[int]) -> list[int]:
            exponent = self._excess(r)
            pairs = zip(r, self.row_sizes, strict=True)
            with np.errstate(all="ignore"):
                d = inverse(np.array([entry / (size << exponent) for entry, size in pairs]))
            d = np.nan_to_num(d, posinf=0, neginf=0)
            kept = min(exponent, _KEPT_BITS - int(np.frexp(np.abs(d).max())[1]))
            digits = np.rint(np.ldexp(d, kept)).astype(np.int64)
            return [digit << (exponent - kept) for digit in digits.tolist()]

        return solver
