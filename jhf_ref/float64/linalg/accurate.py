"""Products with a sparse Laplacian in more than the working precision."""

from typing import Any

import numpy as np
from scipy import sparse

from jhf_ref.float64 import limits
from jhf_ref.float64.linalg.arrays import largest
from jhf_ref.float64.rounding import sum_error
from jhf_ref.validation import Array, Weights

_LEADING_BITS = 25


class AccurateLaplacian:
    """Δ = Δ₀ + Δ₁, for products with 20 more bits. Where those are too few, a row gets 53 more.

    Δ₀ has the weights rounded to 25 bits of their row's sum, and v₀ is v rounded to 25 bits of its
    norm. Every partial sum of Δ₀v₀ is then under 2⁵² steps of one grid, so it is exact.
    """

    def __init__(self, edges: Weights, diagonal: Array) -> None:
        self._edges = edges
        self._diagonal = diagonal
        self._lengths = np.diff(edges.indptr)
        leading = leading_part(edges.data, diagonal.repeat(self._lengths), _LEADING_BITS)
        self._leading = _laplacian(edges, leading)
        self._rest = _laplacian(edges, edges.data - leading)

    def times(self, high: Array, low: Array | float, allowed: float) -> Array:
        """Δ(high + low), for a `low` under ε‖high‖, with the error that `noise` gives."""
        leading = leading_part(high, largest(high), _LEADING_BITS)
        rest = high - leading
        rest += low
        product: Array = self._leading @ rest
        product += self._rest @ high
        product += self._leading @ leading
        long = np.flatnonzero(_split_noise(self._lengths) > allowed)
        if long.size:  # This takes ten times as long.
            product[long] = _doubled(self._edges[long], self._diagonal[long], long, high, low)
        return product

    @staticmethod
    def noise(terms: int, allowed: float) -> float:
        """The error in a row of up to so many terms, over ‖v‖Δ_ii, but for the last rounding."""
        split = float(_split_noise(terms))
        if split <= allowed:
            return split
        any_is_split = _split_noise(1) <= allowed
        return max(allowed if any_is_split else 0.0, 4 * float(sum_error(terms)) ** 2)


def _split_noise(terms: Any) -> Any:
    """A row of |Δ₀| sums to under 4Δ_ii, and one of |Δ₁| to under 2·terms·2⁻²⁵Δ_ii.

    The diagonal of Δ₁ is a rounded sum itself, and its product with `low` is left out.
    """
    return 2 * sum_error(terms) * (2.0 * terms + 4) * 2.0**-_LEADING_BITS


def leading_part(values: Array, bound: Array | float, bits: int) -> Array:
    """`values` rounded to the multiples of 2^−`bits` times the power of two above `bound`."""
    shift = np.ldexp(1.5, np.frexp(bound)[1] + 52 - bits)
    rounded: Array = values + shift
    rounded -= shift
    return rounded


def _laplacian(edges: Weights, weights: Array) -> Weights:
    """The Laplacian of the same edges with other weights."""
    W = sparse.csr_array((weights, edges.indices, edges.indptr), edges.shape)
    return sparse.diags_array(W.sum(axis=1), format="csr") - W


def _doubled(edges: Weights, diagonal: Array, own: Array, high: Array, low: Array | float) -> Array:
    """The rows `own` of Δ(high + low), given those of the edges and of Δ's diagonal.

    Row i is Σ w_ij(v_i − v_j). Each term is split exactly into a rounded part and an error. The
    rounded parts of a row are put on a grid so coarse that their sum is exact. What is left is
    under 4(m + 1)ε‖v‖Δ_ii in a row of m terms, so summing it errs by under 4·sum_error(m)²‖v‖Δ_ii.

    References
    ----------
    The transformations are those of Ogita, Rump and Oishi, "Accurate Sum and Dot Product" (2005),
    as documented at https://docs.rs/accurate.
    """
    product = np.empty((len(own), high.shape[1]))
    low = np.broadcast_to(low, high.shape)
    grids = np.ldexp(1.0, np.frexp(4 * largest(high) * diagonal)[1])
    rows = max(1, limits.CACHED_ENTRIES * len(own) // edges.nnz)
    for start in range(0, len(own), rows):
        span = slice(start, start + rows)
        ends = edges.indptr[start : start + rows + 1]
        w = edges.data[ends[0] : ends[-1]]
        i = own[span]
        j = edges.indices[ends[0] : ends[-1]].astype(np.intp)
        counts = np.diff(ends)
        firsts = ends[:-1] - ends[0]
        grid = grids[span].repeat(counts)
        w_high, w_low = _halves(w)
        for column, v, v_low in zip(product.T, high.T, low.T, strict=True):
            step, step_error = two_sum(v[i].repeat(counts), -v[j])
            step_error += v_low[i].repeat(counts) - v_low[j]
            term = w * step
            s_high, s_low = _halves(step)
            error = w_high * s_high - term + w_high * s_low + w_low * s_high + w_low * s_low
            coarse = (grid + term) - grid
            rest = (term - coarse) + (error + w * step_error)
            column[span] = np.add.reduceat(coarse, firsts) + np.add.reduceat(rest, firsts)
    return product


def two_sum(a: Array, b: Array) -> tuple[Array, Array]:
    """The rounded a + b and its exact error, by Knuth's algorithm."""
    total = a + b
    b_rounded = total - a
    return total, (a - (total - b_rounded)) + (b - b_rounded)


def two_product(a: Array, b: Array) -> tuple[Array, Array]:
    """The rounded ab and its exact error, by Dekker's algorithm."""
    rounded = a * b
    a_high, a_low = _halves(a)
    b_high, b_low = _halves(b)
    return rounded, a_high * b_high - rounded + a_high * b_low + a_low * b_high + a_low * b_low


def _halves(a: Array) -> tuple[Array, Array]:
    """Two numbers of 26 bits that sum to a, by Veltkamp's splitting. Products of such are exact."""
    shifted = (2.0**27 + 1) * a
    high = shifted - (shifted - a)
    return high, a - high
