"""A product with a sparse Laplacian in twice the working precision."""

import numpy as np

from jhf_ref.float64 import limits
from jhf_ref.float64.linalg.arrays import largest
from jhf_ref.validation import Array, Weights


def accurate_laplacian(edges: Weights, diagonal: Array, high: Array, low: Array) -> Array:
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
