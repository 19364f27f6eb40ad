"""Arrays of floats with float64's digits and no limit of range."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from jhf_ref.float64.linalg.arrays import padded, row_sizes
from jhf_ref.validation import Array, Weights

ZERO = -(2**40)  # the exponent of 0, which is below that of every other number
_FAR = 4096  # A larger shift takes every float out of range too.


@dataclass(frozen=True, eq=False)
class Wide:
    """The numbers mantissa·2^exponent, with an exponent for each entry or for each row.

    The largest mantissa under an exponent is 0, or of a size in [1/2, 1).
    """

    mantissa: Array
    exponent: Array

    @classmethod
    def of(cls, values: Any, exponent: Any = 0) -> "Wide":
        """values·2^exponent."""
        mantissa, own = np.frexp(values)
        return cls(mantissa, np.where(mantissa == 0, ZERO, own.astype(np.int64) + exponent))

    @classmethod
    def by_rows(cls, values: Array, exponent: Any = 0) -> "Wide":
        """The same with one exponent in a row, for scores that are read beside the largest."""
        own = cls.of(row_sizes(values))
        is_zero = own.mantissa == 0
        return cls(
            _shifted(values, -own.exponent), np.where(is_zero, ZERO, own.exponent + exponent)
        )

    @classmethod
    def joined(cls, parts: list["Wide"], axis: int = 0) -> "Wide":
        mantissa = np.concatenate([part.mantissa for part in parts], axis)
        exponent = np.concatenate([part.exponent for part in parts], axis)
        return cls(mantissa, exponent)

    def floats(self, shift: Any = 0) -> Array:
        """These numbers times 2^shift, rounded to float64."""
        return _shifted(self.mantissa, self.exponent + shift)

    def shifted(self, shift: Any) -> "Wide":
        """These numbers times 2^shift."""
        if np.shape(shift)[1:] > self.exponent.shape[1:]:
            return Wide.of(self.mantissa, self.exponent + shift)
        return Wide(self.mantissa, np.where(self.exponent > ZERO, self.exponent + shift, ZERO))

    def aligned(self) -> "Wide":
        """With one exponent in each row. What is far below its largest entry underflows."""
        if self.exponent.shape[1] == 1:
            return self
        top = self.exponent.max(axis=1, keepdims=True)
        return Wide(self.floats(-top), top)

    def padded(self, rows: Array, n: int) -> "Wide":
        """An array of n rows that has these at `rows`, and is 0 elsewhere."""
        return Wide(padded(self.mantissa, rows, n), padded(self.exponent, rows, n, ZERO))

    def narrowed(self, floor: Any) -> Array:
        """In float64, but with every sign kept, and the order within each row.

        A row whose largest size is below `floor` is scaled up to that size.
        """
        with np.errstate(over="ignore"):
            values = self.floats()
        is_low = row_sizes(values)[:, 0] < floor
        low = self[is_low].aligned().mantissa
        values[is_low] = low / np.maximum(row_sizes(low), 0.5) * floor
        is_lost = (values == 0) & (self.mantissa != 0)
        return np.copysign(math.ulp(0.0), self.mantissa, out=values, where=is_lost)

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
        return _normalized(self.floats(-top) + other.floats(-top), top)

    def __mul__(self, other: "Wide") -> "Wide":
        return _normalized(self.mantissa * other.mantissa, self.exponent + other.exponent)

    def __truediv__(self, other: "Wide") -> "Wide":
        return _normalized(self.mantissa / other.mantissa, self.exponent - other.exponent)


def _shifted(values: Array, shift: Any) -> Array:
    """NumPy's `ldexp` is fifteen times as fast with exponents of 32 bits."""
    return np.asarray(np.ldexp(values, np.clip(shift, -_FAR, _FAR).astype(np.int32)))


def _normalized(values: Array, exponent: Array) -> Wide:
    is_for_rows = exponent.shape != values.shape
    return Wide.by_rows(values, exponent) if is_for_rows else Wide.of(values, exponent)


def wide_product(A: Weights, x: Wide) -> Wide:
    """Ax, for a CSR matrix A and x of shape (n, k). A row is summed on its largest term's scale."""
    if x.exponent.shape[1] > 1:
        columns = [wide_product(A, x[:, j : j + 1]) for j in range(x.exponent.shape[1])]
        return Wide.joined(columns, axis=1)
    weights = Wide.of(A.data)
    exponents = weights.exponent + x.exponent[A.indices, 0]
    lengths = np.diff(A.indptr)
    top = np.full(A.shape[0], ZERO)
    top[lengths > 0] = np.maximum.reduceat(exponents, A.indptr[:-1][lengths > 0])
    entries = _shifted(weights.mantissa, exponents - top.repeat(lengths))
    scaled = sparse.csr_array((entries, A.indices, A.indptr), A.shape)
    return Wide.by_rows(scaled @ x.mantissa, top[:, None])


def scaled_on_both_sides(left: Wide, W: Weights, right: Wide) -> Weights:
    """The entries leftᵢ·wᵢⱼ·rightⱼ, for two columns. Each is rounded into range only at the end.

    A sparse W keeps its pattern, with a stored 0 where an entry underflows.
    """
    if not sparse.issparse(W):
        return _scaled(W, left, right[None, :, 0])
    rows = np.repeat(np.arange(W.shape[0]), np.diff(W.indptr))
    entries = _scaled(W.data, left[rows, 0], right[W.indices, 0])
    return sparse.csr_array((entries, W.indices, W.indptr), W.shape)


def _scaled(values: Array, left: Wide, right: Wide) -> Array:
    mantissa, exponent = np.frexp(values)
    for factor in (left, right):
        mantissa *= factor.mantissa
        exponent += np.maximum(factor.exponent, -_FAR).astype(np.int32)
    return np.asarray(np.ldexp(mantissa, exponent, out=mantissa))


def wide_averages(weights: Weights, x: Wide) -> Wide:
    """The average of x under each row of `weights`. Every row has some weight."""
    rows = sparse.csr_array(weights)
    ones = Wide.of(np.ones((rows.shape[1], 1)))
    return wide_product(rows, x) / wide_product(rows, ones)
