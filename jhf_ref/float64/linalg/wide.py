"""Arrays of floats with float64's digits and no limit of range."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from jhf_ref.validation import Array, Weights

ZERO = -(2**40)  # the exponent of 0, which is below that of every other number
_TERMS_AT_ONCE = 1 << 20


@dataclass(frozen=True, eq=False)
class Wide:
    """The numbers mantissa·2^exponent. A mantissa is 0, or of a size in [1/2, 1)."""

    mantissa: Array
    exponent: Array

    @classmethod
    def of(cls, values: Any, exponent: Any = 0) -> "Wide":
        """values·2^exponent."""
        mantissa, own = np.frexp(values)
        return cls(mantissa, np.where(mantissa == 0, ZERO, own.astype(np.int64) + exponent))

    @classmethod
    def joined(cls, parts: list["Wide"], axis: int = 0) -> "Wide":
        mantissa = np.concatenate([part.mantissa for part in parts], axis)
        exponent = np.concatenate([part.exponent for part in parts], axis)
        return cls(mantissa, exponent)

    def floats(self, shift: Any = 0) -> Array:
        """These numbers times 2^shift, rounded to float64."""
        return np.asarray(np.ldexp(self.mantissa, self.exponent + shift))

    def shifted(self, shift: Any) -> "Wide":
        """These numbers times 2^shift."""
        return Wide.of(self.mantissa, self.exponent + shift)

    def narrowed(self, floor: Any) -> Array:
        """In float64, but with every sign kept, and the order within each row.

        A row whose largest size is below `floor` is scaled up to that size.
        """
        with np.errstate(over="ignore", invalid="ignore"):
            rounded = self.floats()
            aligned = self.floats(-self.exponent.max(axis=1, keepdims=True))
            raised = aligned / np.abs(aligned).max(axis=1, keepdims=True) * floor
        is_low = np.abs(rounded).max(axis=1, keepdims=True) < floor
        values = np.where(is_low & (self.mantissa != 0), raised, rounded)
        return np.where(values == 0, np.sign(self.mantissa) * np.nextafter(0, 1), values)

    def sums(self, starts: Array) -> "Wide":
        """The sums of the rows from `starts[i]` up to `starts[i + 1]`, which may be none."""
        counts = np.diff(starts)
        has_terms = counts > 0
        firsts = starts[:-1][has_terms]
        top = np.maximum.reduceat(self.exponent, firsts)
        aligned = self.floats(-np.repeat(top, counts[has_terms], axis=0))
        totals = Wide.of(np.zeros((len(counts), *self.mantissa.shape[1:])))
        totals[has_terms] = Wide.of(np.add.reduceat(aligned, firsts), top)
        return totals

    def __getitem__(self, index: Any) -> "Wide":
        return Wide(self.mantissa[index], self.exponent[index])

    def __setitem__(self, index: Any, values: "Wide") -> None:
        self.mantissa[index] = values.mantissa
        self.exponent[index] = values.exponent

    def __add__(self, other: "Wide") -> "Wide":
        top = np.maximum(self.exponent, other.exponent)
        return Wide.of(self.floats(-top) + other.floats(-top), top)

    def __sub__(self, other: "Wide") -> "Wide":
        return self + Wide(-other.mantissa, other.exponent)

    def __mul__(self, other: "Wide") -> "Wide":
        return Wide.of(self.mantissa * other.mantissa, self.exponent + other.exponent)

    def __truediv__(self, other: "Wide") -> "Wide":
        return Wide.of(self.mantissa / other.mantissa, self.exponent - other.exponent)


def wide_product(A: Weights, x: Wide) -> Wide:
    """Ax, for a CSR matrix A with at least one row, and x of shape (n, k)."""
    height = A.shape[0]
    step = max(1, _TERMS_AT_ONCE * height // (1 + A.nnz * x.mantissa.shape[1]))
    parts = []
    for first in range(0, height, step):
        starts = A.indptr[first : first + step + 1]
        entries = slice(starts[0], starts[-1])
        terms = Wide.of(A.data[entries, None]) * x[A.indices[entries]]
        parts.append(terms.sums(starts - starts[0]))
    return Wide.joined(parts)


def wide_averages(weights: Weights, x: Wide) -> Wide:
    """The average of x under each row of `weights`. Every row has some weight."""
    rows = sparse.csr_array(weights)
    ones = Wide.of(np.ones((rows.shape[1], 1)))
    return wide_product(rows, x) / wide_product(rows, ones)
