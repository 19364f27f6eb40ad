"""The solve of one pass of a sweep, and the part of its residual that round-off cannot explain.

References
----------
W. Oettli and W. Prager, "Compatibility of approximate solution of linear equations with given error
bounds for coefficients and right-hand sides" (1964), for the test of a residual row by row, which
is the componentwise backward error of LAPACK's `dgerfs`.
"""

import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from scipy.sparse.linalg import LinearOperator, bicgstab, splu

from jhf_ref.float64 import limits
from jhf_ref.float64.equations import Equations
from jhf_ref.float64.iteration import Solver, inverse_norm
from jhf_ref.float64.linalg import sparse_gth
from jhf_ref.float64.linalg.arrays import largest, padded, row_sizes
from jhf_ref.float64.linalg.krylov import Map, NegativeCurvatureError
from jhf_ref.float64.linalg.preconditioners import for_superlu
from jhf_ref.float64.linalg.wide import Wide
from jhf_ref.float64.rounding import EPSILON
from jhf_ref.validation import Array

# How far below the largest entry a solver can resolve, in bits. A factor stops only at underflow.
# An iteration may get further than 53, since its round-off at a vertex is on the scale found there.
_DIRECT_DEPTH = 960
ITERATED_DEPTH = 100
_SHARE_OF_BOUND = 0.5  # An iteration takes about this share of the steps of its worst case.
_CONVERGED = 2.0**-40  # of the largest entry, for the residual
_ACCURATE = 1e-8

_MOST_PRODUCTS = 10**8  # of two weights, in forming a window's matrix
_REFINED = 2.0**-50  # of the largest entry: a residual above this is worth another solve
_MOST_REFINEMENTS = 3


class Solved(NamedTuple):
    """A window's Y, the bits that it can resolve, and the share of itself by which it may be off.

    `missed` is each row's residual over its scale, or 0 if rounding the row's terms explains it.
    Weak links may magnify that, and what lies past the depth, by as much as `gain`.
    """

    Y: Array
    missed: Array
    depth: int
    error: float
    gain: float = 1.0


def solve_window(window: Equations, B: Array, scale: Array) -> Solved:
    """By a factor if its fill is small, and otherwise by an iteration; or else by elimination.

    B has the right-hand sides of the rows around the window too, and `scale` their sizes.
    """
    try:
        first = _by_factor if is_worth_factoring(window, B.shape[1]) else _by_iteration
        solved = first(window, B, scale)
    except NegativeCurvatureError:  # At a saddle only a factor will do.
        solved = _by_factor(window, B, scale)
    is_converged = largest(solved.missed[window.free[:, 0]]) <= _CONVERGED * largest(solved.Y)
    if not is_converged:
        solved = solved._replace(error=math.inf)
    if solved.error <= _ACCURATE:
        return solved
    return _by_elimination(window, B, scale) or solved


def is_worth_factoring(window: Equations, columns: int) -> bool:
    """A strong leak makes an iteration quick, though it takes several passes to go as deep.

    If each row keeps a share ρ, conjugate gradients divide the error by e in 1/arcosh(1/ρ) steps.
    """
    kept = 1 - float((window.penalty / window.scale)[window.free].min(initial=1))
    rate = math.acosh(max(1 / max(kept, EPSILON), 1 + EPSILON))
    steps = _SHARE_OF_BOUND * ITERATED_DEPTH * math.log(2) / rate
    return window.is_worth_factoring(columns) and window.factor_steps(columns) < steps


def _by_factor(window: Equations, B: Array, scale: Array) -> Solved:
    ones = window.scale * window.free
    both = _inverse(window)(np.hstack([B, ones]))
    Y = both[:, :-1]
    _, missed = _beyond_round_off(window, Y, B, scale)
    error = EPSILON * inverse_norm(window.operator, both[:, -1:], ones)
    return Solved(Y, missed, _DIRECT_DEPTH, error)


def _by_elimination(window: Equations, B: Array, scale: Array) -> Solved | None:
    """With pivots that are sums of weights, which weak links do not spoil."""
    if _products(window) > _MOST_PRODUCTS:
        return None
    free = window.free[:, 0]
    weights = -window.rows()
    leak = weights[:, ~free].sum(axis=1) + window.penalty[free, 0]
    boundary = Wide.of(np.column_stack([leak, window.scale[free], B[free]]))
    found = sparse_gth.solve(weights[:, free], boundary, symmetric=window.graph.is_symmetric)
    if found is None or largest(found.X[:, 1:]) == math.inf:
        return None
    Y = padded(found.X[:, 1:], np.flatnonzero(free), len(B))
    _, missed = _beyond_round_off(window, Y, B, scale)
    gain = max(largest(found.X[:, 0]), found.underflow * 2.0**_DIRECT_DEPTH)
    return Solved(Y, missed, _DIRECT_DEPTH, largest(missed[free]) / largest(Y), gain)


def _by_iteration(window: Equations, B: Array, scale: Array) -> Solved:
    steps = limits.step_limit(window.graph.n, window.graph.W.nnz)
    if window.graph.is_symmetric:
        solver = Solver.chosen(window, B.shape[1], has_fallback=lambda: False)
    else:
        solver = Solver.measured(window, "bicgstab", lambda R, _: _bicgstab(window, R, steps))
    Y = np.zeros_like(B)
    residual = B
    for _ in range(1 + _MOST_REFINEMENTS):
        Y += solver.solve_in_blocks(residual * window.free, 2.0**-ITERATED_DEPTH)
        residual, missed = _beyond_round_off(window, Y, B, scale)
        if not largest(missed[window.free[:, 0]]) > _REFINED * largest(Y):
            break
    return Solved(Y, missed, ITERATED_DEPTH, EPSILON * solver.inverse_norm)


def _bicgstab(window: Equations, B: Array, steps: int) -> Array:
    A = window.operator
    shape = (len(B), len(B))
    walk = LinearOperator(shape, lambda v: A.apply(v.reshape(-1, 1)) / A.scale, dtype=float)
    R = B / A.scale
    size = largest(R) or 1.0
    columns = [bicgstab(walk, r, rtol=1e-12, maxiter=steps)[0] for r in R.T / size]
    return np.asarray(size * np.column_stack(columns))


def _beyond_round_off(window: Equations, Y: Array, B: Array, scale: Array) -> tuple[Array, Array]:
    """The residual, with 0 in each row whose own round-off explains it; and `missed`."""
    residual = B - window.outflow(Y)
    residual -= window.penalty * Y
    sizes = row_sizes(Y)
    terms = window.term_sizes(sizes) + window.penalty * sizes
    missed = row_sizes(residual)
    is_explained = (missed <= 4 * window.operator.noise * terms)[:, 0]
    residual[is_explained] = 0
    return residual, np.where(is_explained, 0.0, (missed / scale)[:, 0])


def _products(window: Equations) -> float:
    return float((np.diff(window.graph.W.indptr).astype(float) ** window.reach).sum())


def _inverse(window: Equations) -> Map:
    """From a factor without row swaps, which keeps small entries; at a saddle, with them."""
    with suppress(np.linalg.LinAlgError):
        return window.exact_inverse
    with suppress(RuntimeError):  # The matrix is singular to round-off.
        return window.on_free_vertices(splu(for_superlu(window.matrix())).solve)
    return np.zeros_like
