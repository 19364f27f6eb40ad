"""SY and ΔSY on a dense graph, with about 20 more bits than float64 has, from plain BLAS products.

Each row of the weights, and each column of the vectors, is split into a coarse part of b bits on a
common grid and a rest. With 2b + log₂n ≤ 52, the product of the coarse parts is exact in any order
of summation. Only the products with a rest are rounded, and those are 2⁻ᵇ times smaller.
"""

from typing import NamedTuple

import numpy as np

from jhf_ref.float64 import limits
from jhf_ref.float64.linalg.accurate import leading_part, two_product, two_sum
from jhf_ref.float64.rounding import factorization_error, sum_error
from jhf_ref.float64.scaled_graph import ScaledGraph
from jhf_ref.validation import Array


class Smoothed(NamedTuple):
    """f = SY and Δf, each rounded once, and their other errors for max|Y| = 1.

    `Delta_error` has an entry for each row.
    """

    f: Array
    Delta_f: Array
    f_error: float
    Delta_error: Array


class _Product(NamedTuple):
    """ΔV and the diagonal of Δ, each as an exact part and a small rest."""

    exact: Array
    rest: Array
    diagonal: Array
    diagonal_rest: Array


def accurately_smoothed(graph: ScaledGraph, Y: Array) -> Smoothed:
    """From f = Y − D⁻¹ΔY, in which the loops cannot swamp the edges."""
    bits = (52 - graph.n.bit_length()) // 2
    Delta_Y = _laplacian_times(graph, Y, np.zeros_like(Y), bits)
    degrees, degrees_rest = two_sum(graph.loops[:, None], Delta_Y.diagonal)
    degrees_rest += Delta_Y.diagonal_rest
    quotient = (Delta_Y.exact + Delta_Y.rest) / graph.degrees[:, None]
    multiple, multiple_rest = two_product(degrees, quotient)
    multiple_rest += degrees_rest * quotient
    remainder = (Delta_Y.exact - multiple) + (Delta_Y.rest - multiple_rest)
    f, f_rest = two_sum(Y, -quotient)
    f_rest -= remainder / graph.degrees[:, None]
    Delta_f = _laplacian_times(graph, f, f_rest, bits)

    # A row of ΔV rounds four sums of n terms: two rests, each in the diagonal and beside it. A term
    # is at most 2⁻ᵇ times the row's strongest edge, and sum_error is twice a sum's error.
    depth = min(graph.n, limits.STRIP_ROWS) + graph.n // limits.STRIP_ROWS
    rounding = 2 * sum_error(depth) * graph.n * 2.0**-bits * graph.strongest
    f_error = rounding / graph.degrees
    # The error in f passes through Δ: at most `rounding` by its diagonal, and W·f_error beside it.
    Delta_error = 2 * rounding + graph.times(f_error[:, None])[:, 0]
    Delta_error += factorization_error(graph.n) * graph.underflow
    return Smoothed(f + f_rest, Delta_f.exact + Delta_f.rest, float(f_error.max()), Delta_error)


def _laplacian_times(graph: ScaledGraph, V: Array, V_rest: Array, bits: int) -> _Product:
    """Δ(V + V_rest), where `V_rest` is of the size of round-off."""
    k = V.shape[1]
    ones = np.ones((graph.n, 1))
    V_coarse = leading_part(V, np.abs(V).max(axis=0), bits)
    V_fine = (V - V_coarse) + V_rest
    for_coarse = np.ascontiguousarray(np.hstack([ones, V_coarse, V_fine]))
    for_fine = np.ascontiguousarray(np.hstack([ones, V + V_rest]))
    by_coarse = np.zeros(for_coarse.shape)
    by_fine = np.zeros(for_fine.shape)

    def add(rows: slice) -> None:
        # Square tiles stay in cache, and a term meets fewer roundings than in one long sum.
        for columns in graph.strips:
            tile = graph.edges_in(rows, columns)
            coarse = leading_part(tile, graph.strongest[rows, None], bits)
            tile -= coarse
            by_coarse[rows] += coarse @ for_coarse[columns]
            by_fine[rows] += tile @ for_fine[columns]

    graph.each_strip(add)
    diagonal = by_coarse[:, :1]
    diagonal_rest = by_fine[:, :1]
    exact = diagonal * V_coarse - by_coarse[:, 1 : k + 1]
    rest = diagonal * V_fine - by_coarse[:, k + 1 :]
    rest += diagonal_rest * for_fine[:, 1:] - by_fine[:, 1:]
    return _Product(exact, rest, diagonal, diagonal_rest)
