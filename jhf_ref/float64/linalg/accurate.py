"""Products with a sparse Laplacian in more than the working precision."""

import numpy as np
from scipy import sparse

from jhf_ref.float64 import limits
from jhf_ref.float64.linalg.arrays import largest
from jhf_ref.float64.rounding import sum_error
from jhf_ref.validation import Array, Weights

_LEADING_BITS = 25


class SplitLaplacian:
    """Δ = Δ₀ + Δ₁, for products with 20 more bits at a tenth of the cost of `accurate_laplacian`.

    Δ₀ has the weights rounded to 25 bits of their row's sum, and v₀ is v rounded to 25 bits of its
    norm. Every partial sum of Δ₀v₀ is then under 2⁵² steps of one grid, so it is exact.
    """

    def __init__(self, edges: Weights, diagonal: Array) -> None:
        leading = leading_part(edges.data, diagonal.repeat(np.diff(edges.indptr)), _LEADING_BITS)
        self._leading = _laplacian(edges, leading)
        self._rest = _laplacian(edges, edges.data - leading)

    def times(self, high: Array, low: Array | float) -> Array:
        """Δ(high + low), as Δ₀v₀ + (Δ₀(v − v₀) + Δ₁v), for a `low` under ε‖high‖."""
        leading = leading_part(high, largest(high), _LEADING_BITS)
        rest = high - leading
        rest += low
        product: Array = self._leading @ rest
        product += self._rest @ high
        product += self._leading @ leading
        return product

    @staticmethod
    def noise(terms: int) -> float:
        """The error in a row of so many terms, over ‖v‖Δ_ii, besides the rounding of the result.

        A row of |Δ₀| sums to under 4Δ_ii, and one of |Δ₁| to under 2·terms·2⁻²⁵Δ_ii. The
        diagonal of Δ₁ is a rounded sum itself, and its product with `low` is left out.
        """
        return float(2 * sum_error(terms) * (2 * terms + 4) * 2.0**-_LEADING_BITS)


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


def accurate_laplacian(edges: Weights, diagonal: Array, high: Array, low: Array | float) -> Array:
    """Δ(high + low), whose row i is Σ w_ij(v_i − v_j), in twice the working precision.

    Each term is split exactly into a rounded part and an error. The rounded parts of a row are put
    on a grid so coarse that their sum is exact. What is left is under 4(m + 1)ε‖v‖Δ_ii in a row of
    m terms, so summing it errs by under 4·sum_error(m)²‖v‖Δ_ii.

    References
    ----------
    The transformations are those of Ogita, Rump and Oishi, "Accurate Sum and Dot Product" (2005),
    as documented at https://docs.rs/accurate.
    """
    product = np.empty(high.shape)
    low = np.broadcast_to(low, high.shape)
    grids = np.ldexp(1.0, np.frexp(4 * largest(high) * diagonal)[1])
    rows = max(1, limits.CACHED_ENTRIES * len(high) // edges.nnz)
    for start in range(0, len(high), rows):
        span = slice(start, start + rows)
        ends = edges.indptr[start : start + rows + 1]
        w = edges.data[ends[0] : ends[-1]]
        j = edges.indices[ends[0] : ends[-1]].astype(np.intp)
        counts = np.diff(ends)
        firsts = ends[:-1] - ends[0]
        grid = grids[span].repeat(counts)
        w_high, w_low = _halves(w)
        for column, v, v_low in zip(product.T, high.T, low.T, strict=True):
            step, step_error = two_sum(v[span].repeat(counts), -v[j])
            step_error += v_low[span].repeat(counts) - v_low[j]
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
