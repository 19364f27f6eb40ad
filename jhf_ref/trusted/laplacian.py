"""Products with Δ to about 30 digits, from ordinary float64 products that happen to be exact.

This is Ozaki's splitting. A slice of a row's weights holds whole multiples of one power of two,
which sum to at most 2²⁵ of it; a slice of the vector holds at most 2²⁵ of another. Every partial
sum of their products is then a whole number below 2⁵³, in whatever order it is taken.

References
----------
The Ozaki scheme, as described in `samples/ozaki` of https://github.com/hfp/libxs.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from jhf_ref.trusted.balls import Ball
from jhf_ref.trusted.rounding import TINY, sum_error, up
from jhf_ref.trusted.rows import lengths, with_entries
from jhf_ref.trusted.tables import size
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
    cut = cache(partial(_cut, x))
    step = max(1, _ENTRIES_AT_ONCE * n // W.size)
    spans = [slice(start, start + step) for start in range(0, n, step)]
    strips = [_on_rows(W, rows, cut, noise) for rows in spans]
    product = _stacked([strip.product for strip in strips])
    diagonal = _stacked([strip.diagonal for strip in strips])
    return LaplacianProduct(product, diagonal)


class _Cut(NamedTuple):
    """x, within `radius`, as `lead` + `rest`, of which the second was rounded once.

    `lead` is the exact sum of the `slices`.
    """

    slices: list[Array]
    lead: Array
    rest: Array
    radius: float
    lead_size: float
    rest_size: float


def _cut(x: Ball, count: int) -> _Cut:
    """Into so many slices, two at most. All columns share units, so they should be of one size."""
    rest = x.high
    slices = []
    unit = _unit(size(x.high))
    for _ in range(count):
        slices.append(np.rint(rest / unit) * unit)
        rest = rest - slices[-1]
        unit = np.maximum(unit * 2.0 ** -(_BITS + 1), TINY)
    lead = x.high - rest
    rest = rest + x.low
    return _Cut(slices, lead, rest, size(x.radius), size(lead), size(rest))


def _on_rows(W: Weights, rows: slice, cut: Callable[[int], _Cut], noise: float) -> LaplacianProduct:
    """Δx is Δ·rest, plus Δ·lead taken over one slice of the weights after another."""

    def times(weights: Weights, sums: Array, values: Array) -> Array:
        return np.asarray(sums * values[rows] - weights @ values)

    unsliced = _Rows(W, rows)
    edges = unsliced.block.copy()
    edge_sums = left = _sums(edges)
    rounding = sum_error(unsliced.lengths)
    share = np.maximum(_NEGLIGIBLE, noise / rounding)  # of W or of x, whose product may be rounded
    tops: list[tuple[Weights, Array]] = []
    while len(tops) < _MAX_SLICES and not (left <= share * edge_sums + TINY).all():
        top = unsliced.remove_slice(_unit(up(left)))
        tops.append((top, _sums(top)))
        left = _sums(unsliced.block)

    x = cut(0 if not tops else 1 if share.min() >= 2.0**-_BITS else 2)
    exact = [Ball(times(*top, each)) for top in tops for each in x.slices]
    rounded = times(edges, edge_sums, x.rest)
    if tops:
        rounded += times(unsliced.block, left, x.lead)

    # Each rounded product has a term for xᵢ and one for xⱼ.
    on_all = x.radius + up(rounding * x.rest_size)
    on_unsliced = up(rounding * x.lead_size)
    radius = up(2 * edge_sums * on_all + 2 * left * on_unsliced)
    diagonal = Ball(left, 0.0, up(rounding * left))
    return LaplacianProduct(
        sum(exact, Ball(rounded, 0.0, radius)), sum((Ball(sums) for _, sums in tops), diagonal)
    )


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


def _unit(bound: Array | float) -> Array:
    """A power of two of which `bound` is less than 2²⁵; NaN if `bound` is not finite."""
    unit = np.maximum(np.ldexp(1.0, np.frexp(bound)[1] - _BITS), TINY)
    return np.where(np.isfinite(bound), unit, np.nan)


def _stacked(balls: list[Ball]) -> Ball:
    if len(balls) == 1:
        return balls[0]
    parts = (np.broadcast_arrays(each.high, each.low, each.radius) for each in balls)
    return Ball(*map(np.vstack, zip(*parts, strict=True)))
