"""Sums of squares that may leave the joint fit's matrix A diagonally dominant.

A is the matrix of eᵀWe + fᵀΔf + γ‖Y_U‖², for Y = f + e, which is 0 on L. The last two terms are
dominant as they stand, and so is the first if each loop outweighs the rest of its row.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal, localcontext
from itertools import chain, pairwise
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spilu

from jhf_ref.certificates.elimination import Elimination, digits_for
from jhf_ref.certificates.matrices import in_floats, is_cheap_to_factor
from jhf_ref.trusted import UnprovedError
from jhf_ref.trusted.check_certificate import Equations, TooLargeError, width
from jhf_ref.validation import Array, Weights

Squares: TypeAlias = list[list[Any]]  # each as [exponent, unknowns, entries in hexadecimal]

_ENTRY_BITS = 48
# The share of the diagonal that is left out of a factor, and the size of the entries that it may
# then drop. A rough factor is far shorter.
_ROUGH_FACTORS = ((0.1, 1e-3), (0.01, 1e-4), (1e-3, 1e-6))
_FULL_FACTORS = ((1e-6, 0.0), (1e-10, 0.0))
_ROUGH_FILL = 30  # times the entries of W
_MOST_STEPS = 4 * 10**8  # for one factor: a minute or two, since its products miss the cache
_STEPS_IN_AN_ENTRY = 128  # of RᵀR, which is stored, and read again in the search for a potential
_STRIPS = 32
_POWER_STEPS = 100
_CLEARLY_PAST_ONE = 1.001


def proposed_squares(equations: Equations) -> Iterator[Squares]:
    """From the shortest on. The checker will find whether one serves."""
    graph = equations.graph
    reached = sorted(graph.reached)
    if all(2 * graph.W[i].get(i, 0) > sum(graph.W[i].values()) for i in reached):
        yield []
        return
    # W and A are taken in floats over a power of two that no entry passes.
    top = width(row[i] for i, row in enumerate(equations.A) if i in row)
    top = max(top, width(w for row in graph.W for w in row.values()))
    divisors = [1 << top] * len(equations.A)
    n = len(graph.W)
    W = in_floats(graph.W, divisors[:n])[reached][:, reached]
    is_labeled = np.isin(reached, list(equations.claim.y))
    unknowns = sparse.eye_array(2 * n, format="csr")
    f = unknowns[reached]
    e = unknowns[np.where(is_labeled, 0, n) + reached] * np.where(is_labeled, -1, 1)[:, None]
    exponent = top - graph.bits
    gamma = math.ldexp(equations.claim.parameter, -exponent)

    for R in _by_edges(W, gamma, is_labeled, f, e.tocsr()):
        yield _as_squares(R, exponent)
    A = in_floats(equations.A, divisors)
    of_W = (R @ e for R in _factors(W, _ROUGH_FACTORS + _FULL_FACTORS))
    for R in chain(of_W, _factors(A, _FULL_FACTORS)):
        if _may_be_dominant(A - _affordable_gram(R)):
            yield _as_squares(R, exponent)
    for digits in digits_for(equations.A):
        with suppress(UnprovedError):
            yield _by_elimination(equations, digits)


@np.errstate(all="ignore")
def _by_edges(W: Weights, gamma: float, is_labeled: Array, f: Weights, e: Weights) -> list[Weights]:
    """Two squares for each edge, if W + cD is dominant for some c with 2cΔᵢᵢ < γ on U.

    With δ for the difference across an edge, the form is the sum of eᵀ(W + cD)e/(1 + c), of
    (γ − 2cΔᵢᵢ)Yᵢ² at each vertex, and of w(1 + c)(δf + δe·c/(1 + c))² + wc(Yᵢ + Yⱼ)² on each edge.
    """
    degrees = W.sum(axis=1)
    edge_sums = degrees - W.diagonal()
    least = max(0, np.max(2 * edge_sums / degrees - 1))
    most = gamma / (2 * edge_sums[~is_labeled].max(initial=0))
    if not least < most:
        return []
    c = (least + min(most, least + 1)) / 2
    edges = sparse.triu(W, 1, format="coo")
    leaning = f + c / (1 + c) * e
    Y = f + e
    differences = (leaning[edges.row] - leaning[edges.col]) * np.sqrt((1 + c) * edges.data)[:, None]
    sums = (Y[edges.row] + Y[edges.col]) * np.sqrt(c * edges.data)[:, None]
    return [sparse.vstack([differences, sums])]


def _factors(M: Weights, settings: tuple[tuple[float, float], ...]) -> Iterator[Weights]:
    """Matrices R for which M − RᵀR is a share of M's diagonal, and what dropping leaves."""
    root = np.sqrt(M.diagonal())
    if not (root.all() and is_cheap_to_factor(M)):
        return
    scaled = M / root[:, None] / root
    for share, dropped in settings:
        shifted = sparse.csc_array(scaled - share * sparse.eye_array(len(root)))
        with suppress(RuntimeError):  # A pivot is 0.
            factors = spilu(
                shifted,
                drop_tol=dropped,
                fill_factor=_ROUGH_FILL,
                drop_rule="basic,area" if dropped else "basic",
                permc_spec="MMD_AT_PLUS_A",
                diag_pivot_thresh=0,
                options={"SymmetricMode": True, "Equil": False},
            )
            pivots = factors.U.diagonal()
            if (pivots > 0).all() and (factors.perm_r == factors.perm_c).all():
                R = sparse.csr_array(factors.L.T * np.sqrt(pivots)[:, None])
                R.data[np.abs(R.data) < dropped] = 0
                yield R[:, factors.perm_c] * root


def _affordable_gram(R: Weights) -> Weights:
    """RᵀR in floats; or `TooLargeError`, as soon as it shows that whole numbers would take long."""
    R = sparse.csr_array(R)
    R.eliminate_zeros()
    columns = sparse.csr_array(R.T)
    steps = (np.diff(R.indptr).astype(float) ** 2).sum() / 2
    strips = []
    for top, bottom in pairwise(np.linspace(0, R.shape[1], _STRIPS + 1).astype(int)):
        if steps <= _MOST_STEPS:
            strips.append(columns[top:bottom] @ R)
            steps += _STEPS_IN_AN_ENTRY * strips[-1].nnz
    if steps > _MOST_STEPS:
        raise TooLargeError(f"it would take over {_MOST_STEPS:,} steps")
    return sparse.vstack(strips, format="csr")


@np.errstate(all="ignore")
def _may_be_dominant(M: Weights) -> bool:
    """False if floats show that no potential serves for the symmetric M, which is far quicker.

    One does just if |M|, scaled to a unit diagonal, has no eigenvalue of 2 or more. The power
    method bounds the largest from below.
    """
    diagonal = M.diagonal()
    if (diagonal < 0).any():
        return False
    scale = np.where(diagonal > 0, diagonal**-0.5, 0)  # A row may have underflowed.
    sizes = abs(M)
    x = np.ones(len(scale))
    for _ in range(_POWER_STEPS):
        x = scale * (sizes @ (scale * x / np.linalg.norm(x)))
    return not np.linalg.norm(x) - 1 > _CLEARLY_PAST_ONE


def _as_squares(R: Weights, exponent: int) -> Squares:
    """The rows of R, for a matrix that was divided by 2^exponent."""
    R = sparse.csr_array(R)
    R.eliminate_zeros()
    squares = []
    for start, end in zip(R.indptr[:-1], R.indptr[1:], strict=True):
        if start < end:
            entries = R.data[start:end]
            unit = int(np.frexp(np.abs(entries).max())[1]) - _ENTRY_BITS
            whole = np.rint(np.ldexp(entries, -unit)).astype(np.int64).tolist()
            unknowns = R.indices[start:end].tolist()
            squares.append([exponent + 2 * unit, unknowns, [f"{entry:x}" for entry in whole]])
    return squares


def _by_elimination(equations: Equations, digits: int) -> Squares:
    """The Cholesky factor of A, less a share of its diagonal that is far above the round-off."""
    elimination = Elimination(equations.A, digits, Decimal(10) ** -(digits // 2))
    bits = 4 * digits
    squares = []
    with localcontext(elimination.context):
        for i, pivot, row, _ in elimination.pivots:
            scale = Decimal(2) ** bits / pivot.sqrt()
            entries = [f"{round(entry * scale):x}" for entry in (pivot, *row.values())]
            squares.append([-2 * bits - equations.graph.bits, [i, *row], entries])
    return squares
