"""Products with Δ to about 30 digits, from ordinary float64 products that happen to be exact.

This is Ozaki's splitting. A slice of a row's weights holds whole multiples of one power of two,
which sum to at most 2²⁵ of it; a slice of the vector holds at most 2²⁵ of another. Every partial
sum of their products is then a whole number below 2⁵³, in whatever order it is taken.

References
----------
The Ozaki scheme, as described in `samples/ozaki` of https://github.com/hfp/libxs.
"""

from typing import Any

import numpy as np
from scipy import sparse

from jhf_ref.certify.bounds.balls import EPSILON, TINY, Ball, up
from jhf_ref.validation import Array, Weights

_BITS = 25
_ENTRIES_AT_ONCE = 1 << 18
_MAX_SLICES = 12  # A slice gains 24 bits less those of the row's length.
_NEGLIGIBLE = 2.0**-40  # of a row's weight; rounding it costs 2⁻⁹² for each term


def laplacian_times(W: Weights, x: Ball) -> tuple[Ball, Ball]:
    """Δx for x of shape (n, k), and the diagonal of Δ as a column."""
    n, k = x.high.shape
    unit = _unit(np.abs(x.high).max(axis=0))
    first = np.rint(x.high / unit) * unit
    unit = np.maximum(unit * 2.0 ** -(_BITS + 1), TINY)
    second = np.rint((x.high - first) / unit) * unit
    third = (x.high - first - second) + x.low
    slices = np.hstack([first, second, third, np.ones((n, 1))])
    # How far the slices may be from x, and ones to sum the weights.
    doubt = np.hstack([up(x.radius + EPSILON * np.abs(third)), np.ones((n, 1))])
    size, low_size, third_size = (
        np.abs(each + 0 * first).max(axis=0) for each in (x.high, x.low, third)
    )

    products, diagonals = [], []
    step = max(1, _ENTRIES_AT_ONCE * n // W.size)
    for rows in (slice(start, start + step) for start in range(0, n, step)):
        rest = _Rows(W, rows)
        sums = rest.times(doubt)
        left = edge_sum = up(sums[:, k:])
        radius = sums[:, :k] + edge_sum * doubt[rows, :k]
        product, diagonal = Ball(0 * radius), Ball(0 * edge_sum)
        for _ in range(_MAX_SLICES):
            top = rest.remove_slice(_unit(left), slices)
            terms = top[:, -1:] * slices[rows, :-1] - top[:, :-1]
            product += Ball(terms[:, :k]) + Ball(terms[:, k : 2 * k], terms[:, 2 * k :])
            diagonal += Ball(top[:, -1:])
            unsliced = rest.sums()
            left = up(unsliced)
            if (left <= _NEGLIGIBLE * edge_sum + 2 * TINY).all():
                break
        # Each inexact product is two sums of a row's length, with two more roundings.
        rounding = (rest.lengths + 4) * EPSILON
        radius += 2 * (rounding * (edge_sum * third_size + left * size) + left * low_size)
        last = unsliced * x.high[rows] - rest.times(x.high)
        products.append(product + Ball(last, 0.0, up(radius)))
        diagonals.append(diagonal + Ball(unsliced, 0.0, up(rounding * left)))
    return _stacked(products), _stacked(diagonals)


class _Rows:
    """A copy of some rows of W without their loops, dense or sparse."""

    def __init__(self, W: Weights, rows: slice) -> None:
        self._block = W[rows].copy()
        height = self._block.shape[0]
        own = np.arange(rows.start, rows.start + height)[:, None]
        self._is_sparse = sparse.issparse(W)
        if self._is_sparse:
            self.lengths = np.diff(self._block.indptr)[:, None]
            self._weights, columns = self._block.data, self._block.indices
        else:
            self.lengths = np.full((height, 1), W.shape[1])
            self._weights, columns = self._block, np.arange(W.shape[1])
        self._weights[columns == self._for_each_weight(own)] = 0

    def times(self, V: Array) -> Array:
        return np.asarray(self._block @ V)

    def sums(self) -> Array:
        return np.asarray(self._block.sum(axis=1))[:, None]

    def remove_slice(self, units: Array, V: Array) -> Array:
        """Take from each weight its whole multiples of the row's unit, and multiply V by those."""
        units = self._for_each_weight(units)
        top: Any = np.floor(self._weights / units) * units
        self._weights -= top
        if self._is_sparse:
            block = self._block
            top = sparse.csr_array((top, block.indices, block.indptr), block.shape)
        return np.asarray(top @ V)

    def _for_each_weight(self, column: Array) -> Array:
        return np.repeat(column[:, 0], self.lengths[:, 0]) if self._is_sparse else column


def _unit(size: Array) -> Array:
    """A power of two of which `size` is less than 2²⁵; NaN if `size` is not finite."""
    return np.asarray(np.maximum(np.ldexp(1.0, np.frexp(size)[1] - _BITS), TINY) + 0 * size)


def _stacked(balls: list[Ball]) -> Ball:
    parts = zip(*((each.high, each.low, each.radius) for each in balls), strict=True)
    return Ball(*map(np.vstack, parts))
