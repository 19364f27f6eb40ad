"""Products with Δ to about 30 digits, from ordinary float64 products that happen to be exact.

This is Ozaki's splitting. A slice of a row's weights holds whole multiples of one power of two,
which sum to at most 2²⁵ of it; a slice of the vector holds at most 2²⁵ of another. Every partial
sum of their products is then a whole number below 2⁵³, in whatever order it is taken.

References
----------
The Ozaki scheme, as described in `samples/ozaki` of https://github.com/hfp/libxs.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from jhf_ref.trusted.balls import Ball
from jhf_ref.trusted.rounding import EPSILON, TINY, sum_error, up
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


def laplacian_times(W: Weights, x: Ball) -> LaplacianProduct:
    """For x of shape (n, k), and a dense or sparse W."""
    n = len(x.high)
    sliced = _SlicedVector(x)
    step = max(1, _ENTRIES_AT_ONCE * n // W.size)
    strips = [_on_rows(W, slice(start, start + step), sliced) for start in range(0, n, step)]
    product = _stacked([strip.product for strip in strips])
    diagonal = _stacked([strip.diagonal for strip in strips])
    return LaplacianProduct(product, diagonal)


class _SlicedVector:
    """x is within `doubt` of two slices of 25 bits and a third that is the rounded rest."""

    def __init__(self, x: Ball) -> None:
        unit = _unit(np.abs(x.high).max(axis=0))
        first = np.rint(x.high / unit) * unit
        unit = np.maximum(unit * 2.0 ** -(_BITS + 1), TINY)
        second = np.rint((x.high - first) / unit) * unit
        third = (x.high - first - second) + x.low
        self.high = x.high
        self.slices = np.hstack([first, second, third])
        self.doubt = up(x.radius + EPSILON * np.abs(third))
        self.high_size = np.abs(x.high).max(axis=0)
        self.low_size = np.abs(np.broadcast_to(x.low, first.shape)).max(axis=0)
        self.third_size = np.abs(third).max(axis=0)


def _on_rows(W: Weights, rows: slice, x: _SlicedVector) -> LaplacianProduct:
    """Row i of Δx is Σⱼ wᵢⱼ(xᵢ − xⱼ), taken over one slice of the weights after another."""
    rest = _Rows(W, rows)
    edge_sum = up(_sums(rest.block))
    from_doubt = rest.block @ x.doubt + edge_sum * x.doubt[rows]
    product = Ball(np.zeros_like(from_doubt))
    diagonal = Ball(np.zeros_like(edge_sum))
    left = edge_sum
    for _ in range(_MAX_SLICES):
        top = rest.remove_slice(_unit(left))
        top_sum = _sums(top)
        first, second, third = np.hsplit(top_sum * x.slices[rows] - top @ x.slices, 3)
        product += Ball(first) + Ball(second, third)
        diagonal += Ball(top_sum)
        unsliced = _sums(rest.block)
        left = up(unsliced)
        if (left <= _NEGLIGIBLE * edge_sum + 2 * TINY).all():
            break

    # Two products were rounded, and one is left out. Each has a term for xᵢ and one for xⱼ.
    rounding = sum_error(rest.lengths)
    from_third_slice = 2 * rounding * edge_sum * x.third_size
    from_unsliced = 2 * rounding * left * x.high_size
    from_left_out = 2 * left * x.low_size
    radius = up(from_doubt + from_third_slice + from_unsliced + from_left_out)
    product += Ball(unsliced * x.high[rows] - rest.block @ x.high, 0.0, radius)
    diagonal += Ball(unsliced, 0.0, up(rounding * left))
    return LaplacianProduct(product, diagonal)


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
    high = np.vstack([each.high for each in balls])
    low = np.vstack([each.low for each in balls])
    radius = np.vstack([each.radius for each in balls])
    return Ball(high, low, radius)
