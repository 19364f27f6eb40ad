"""Products with Δ to about 30 digits, from ordinary float64 products that happen to be exact.

This is Ozaki's splitting. A slice of a row's weights holds whole multiples of one power of two,
which sum to at most 2²⁵ of it; a slice of the vector holds at most 2²⁵ of another. Every partial
sum of their products is then a whole number below 2⁵³, in whatever order it is taken.

References
----------
The Ozaki scheme, as described in `samples/ozaki` of https://github.com/hfp/libxs.
"""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from jhf_ref.trusted.balls import Ball
from jhf_ref.trusted.rounding import TINY, sum_error, up
from jhf_ref.trusted.rows import lengths, with_entries
from jhf_ref.validation import Array, Weights

_BITS = 25
_ENTRIES_AT_ONCE = 1 << 18
_MAX_SLICES = 12  # A slice gains 24 bits less those of the row's length.
_NEGLIGIBLE = 2.0**-40  # of a row's weight; rounding it costs 2⁻⁹² for each term


class LaplacianProduct(NamedTuple):
    """Δx, and the diagonal of Δ as a column."""

    product: Ball
    diagonal: Ball


def laplacian_times(W: Weights, x: Ball, noise: float = 0.0) -> LaplacianProduct:
    """For x of shape (n, k), and a dense or sparse W.

    Fewer slices are taken if row i may have a radius of about `noise`·Δᵢᵢ·max|x|.
    """
    n = len(x.high)
    sliced = _SlicedVector(x)
    step = max(1, _ENTRIES_AT_ONCE * n // W.size)
    spans = [slice(start, start + step) for start in range(0, n, step)]
    strips = [_on_rows(W, rows, sliced, noise) for rows in spans]
    product = _stacked([strip.product for strip in strips])
    diagonal = _stacked([strip.diagonal for strip in strips])
    return LaplacianProduct(product, diagonal)


class _SlicedVector:
    """x as two slices of 25 bits and a third that is the rounded rest. A size is a column's."""

    def __init__(self, x: Ball) -> None:
        self._low = x.low
        self.high = x.high
        self.high_size = self._size(x.high)
        self.low_size = self._size(x.low)
        self.radius = self._size(x.radius)

    @cached_property
    def slices(self) -> list[Array]:
        unit = _unit(self.high_size)
        first = np.rint(self.high / unit) * unit
        unit = np.maximum(unit * 2.0 ** -(_BITS + 1), TINY)
        rest = self.high - first
        second = np.rint(rest / unit) * unit
        return [first, second, (rest - second) + self._low]

    @cached_property
    def third_size(self) -> Array:
        return self._size(self.slices[2])

    @staticmethod
    def _size(values: Any) -> Array:
        return np.asarray(np.abs(np.atleast_2d(values), order="F").max(axis=0))


def _on_rows(W: Weights, rows: slice, x: _SlicedVector, noise: float) -> LaplacianProduct:
    """Row i of Δx is Σⱼ wᵢⱼ(xᵢ − xⱼ), taken over one slice of the weights after another."""
    rest = _Rows(W, rows)
    unsliced = _sums(rest.block)
    edge_sum = up(unsliced)
    left = edge_sum
    rounding = sum_error(rest.lengths)
    negligible = np.maximum(_NEGLIGIBLE, noise / rounding) * edge_sum + 2 * TINY
    products: list[Ball] = []
    sums: list[Ball] = []
    while len(sums) < _MAX_SLICES and not (left <= negligible).all():
        top = rest.remove_slice(_unit(left))
        top_sum = _sums(top)
        first, second, third = (top_sum * each[rows] - top @ each for each in x.slices)
        products += [Ball(first), Ball(second, third)]
        sums.append(Ball(top_sum))
        unsliced = _sums(rest.block)
        left = up(unsliced)

    # Two products were rounded, and one is left out. Each has a term for xᵢ and one for xⱼ.
    from_third_slice = up(rounding * x.third_size) if sums else 0.0
    from_unsliced = up(rounding * x.high_size)
    on_all = x.radius + from_third_slice
    on_the_rest = x.low_size + from_unsliced
    radius = up(2 * edge_sum * on_all + 2 * left * on_the_rest)
    product = Ball(unsliced * x.high[rows] - rest.block @ x.high, 0.0, radius)
    diagonal = Ball(unsliced, 0.0, up(rounding * left))
    return LaplacianProduct(sum(products, product), sum(sums, diagonal))


class _Rows:
    """A copy of some rows of W without their loops, dense or sparse."""

    def __init__(self, W: Weights, rows: slice) -> None:
        self.block = W[rows].copy()
        height = self.block.shape[0]
        self._is_sparse = sparse.issparse(W)
        if self._is_sparse:
            self.lengths = lengths(self.block)[:, None]
            self._weights = self.block.data
            columns = self.block.indices
        else:
            self.lengths = np.full((height, 1), W.shape[1])
            self._weights = self.block
            columns = np.arange(W.shape[1])
        own = np.arange(rows.start, rows.start + height)[:, None]
        self._weights[columns == self._for_each_weight(own)] = 0

    def remove_slice(self, units: Array) -> Weights:
        """Take from each weight its whole multiples of the row's unit, and return those."""
        units = self._for_each_weight(units)
        top: Any = np.floor(self._weights / units) * units
        self._weights -= top
        return with_entries(self.block, top) if self._is_sparse else top

    def _for_each_weight(self, column: Array) -> Array:
        return np.repeat(column[:, 0], self.lengths[:, 0]) if self._is_sparse else column


def _sums(block: Weights) -> Array:
    return np.asarray(block @ np.ones((block.shape[1], 1)))


def _unit(size: Array) -> Array:
    """A power of two of which `size` is less than 2²⁵; NaN if `size` is not finite."""
    unit = np.maximum(np.ldexp(1.0, np.frexp(size)[1] - _BITS), TINY)
    return np.where(np.isfinite(size), unit, np.nan)


def _stacked(balls: list[Ball]) -> Ball:
    parts = (np.broadcast_arrays(each.high, each.low, each.radius) for each in balls)
    return Ball(*map(np.vstack, zip(*parts, strict=True)))
