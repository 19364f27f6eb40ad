"""Whether W is symmetric, how far it is from that, and its mean with Wᵀ."""

import itertools
import math
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from jhf_ref.errors import InvalidInputError
from jhf_ref.validation.arrays import Array

Weights: TypeAlias = Any  # a dense array or a `scipy.sparse.csr_array`

ASYMMETRY_ROUND_OFF = 2.0**-26  # of a float64 weight: half of its digits
_FLOAT32_ROUND_OFF = 2.0**-17  # 64 units in the last place
_TILE = 256  # Comparing W with Wᵀ in squares of this size keeps the transposed reads in cache.


class AsymmetryError(InvalidInputError):
    """W is asymmetric beyond round-off."""


class TriangleError(AsymmetryError):
    """W has edges on one side of its diagonal only."""


def is_symmetric(W: Weights) -> bool:
    """Whether W equals its transpose exactly."""
    if sparse.issparse(W):
        return not (W != W.T).nnz
    return all(np.array_equal(W[rows, columns], W[columns, rows].T) for rows, columns in _tiles(W))


def asymmetry(W: Weights) -> float:
    """Σᵢ maxⱼ |Wᵢⱼ − Wⱼᵢ| / min(Wᵢⱼ, Wⱼᵢ), for a checked float64 W; infinite for a one-way edge."""
    with np.errstate(all="ignore"):
        if sparse.issparse(W):
            mirror = W.T.tocsr()
            if not np.array_equal(W.indices, mirror.indices) or (W.indptr != mirror.indptr).any():
                return math.inf
            gaps = abs(W.data - mirror.data) / np.minimum(W.data, mirror.data)
            return float(np.maximum.reduceat(gaps, W.indptr[:-1]).sum())
        worst = np.zeros(len(W))
        for rows, columns in _tiles(W):
            here = W[rows, columns]
            mirror = W[columns, rows].T
            gaps = np.where(here == mirror, 0.0, abs(here - mirror) / np.minimum(here, mirror))
            worst[rows] = np.maximum(worst[rows], gaps.max(axis=1))
            worst[columns] = np.maximum(worst[columns], gaps.max(axis=0))
        return float(worst.sum())


def averaged(W: Weights, given_type: np.dtype[Any]) -> Weights:
    """(W + Wᵀ)/2, if the two differ by round-off in the `given_type` alone."""
    if sparse.issparse(W):
        mirror = W.T.tocsr()
        if _is_stored_alike(W, mirror):
            return W
        rows, columns = (W != mirror).nonzero()
        if not rows.size:
            return W
        _refuse_asymmetry(W, rows, columns, given_type)
        return W.minimum(mirror) + abs(W - mirror) / 2
    mean = W
    for rows, columns in _tiles(W):
        here = W[rows, columns]
        mirror = W[columns, rows].T
        if np.array_equal(here, mirror):
            continue
        i, j = np.nonzero(here != mirror)
        _refuse_asymmetry(W, i + rows.start, j + columns.start, given_type)
        if mean is W:
            mean = W.copy()
        mean[rows, columns] = np.minimum(here, mirror) + abs(here - mirror) / 2  # cannot overflow
        mean[columns, rows] = mean[rows, columns].T
    return mean


def _is_stored_alike(A: Weights, B: Weights) -> bool:
    parts = zip((A.indptr, A.indices, A.data), (B.indptr, B.indices, B.data), strict=True)
    return all(np.array_equal(a, b) for a, b in parts)


def _refuse_asymmetry(W: Weights, rows: Array, columns: Array, dtype: np.dtype[Any]) -> None:
    """Refuse unless each of the given pairs differs by its own round-off alone.

    A strong edge elsewhere excuses nothing: a vertex whose edges are all weak is fitted by them.
    """
    here = W[rows, columns]
    mirror = W[columns, rows]
    smaller = np.minimum(here, mirror)
    faulty = (smaller == 0) | (abs(here - mirror) > _round_off(smaller, dtype))
    if not faulty.any():
        return
    at = faulty.argmax()
    i = rows[at]
    j = columns[at]
    cause = f"W is not symmetric: W[{i}, {j}] = {here[at]} but W[{j}, {i}] = {mirror[at]}"
    if _is_triangle(W):
        # The mean would halve the edges and not the loops.
        remedy = "if it lists each edge once, give the entrywise maximum of W and Wᵀ"
        raise TriangleError(f"{cause}, and one triangle is empty", remedy)
    raise AsymmetryError(
        cause,
        "use clamped_harmonic or its verdict, which take a directed graph as it is",
        "give (W + Wᵀ)/2, which is another graph with another fit",
    )


def _round_off(weights: Array, dtype: np.dtype[Any]) -> Array:
    if dtype != np.float32:
        # A whole divisor keeps fractions exact.
        return np.asarray(np.maximum(weights / round(1 / ASYMMETRY_ROUND_OFF), math.ulp(0.0)))
    subnormal = float(np.finfo(np.float32).smallest_subnormal)
    # A kernel's weight exp(−t) has t times the relative error of t.
    t = -np.log(np.maximum(weights.astype(float), subnormal))
    return np.asarray(np.maximum(weights * _FLOAT32_ROUND_OFF * np.maximum(1, t / 16), subnormal))


def _is_triangle(W: Weights) -> bool:
    if sparse.issparse(W):
        return not (sparse.triu(W, 1).nnz and sparse.tril(W, -1).nnz)
    has_upper = any(row[i + 1 :].any() for i, row in enumerate(W))
    has_lower = any(row[:i].any() for i, row in enumerate(W))
    return not (has_upper and has_lower)


def _tiles(W: Array) -> Iterator[tuple[slice, slice]]:
    """The rows and columns of the squares that cover W's upper triangle."""
    spans = [slice(start, start + _TILE) for start in range(0, len(W), _TILE)]
    return itertools.combinations_with_replacement(spans, 2)
