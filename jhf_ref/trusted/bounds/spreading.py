"""A bound on label spreading in the 2-norm, which takes one product with W.

For a symmetric W, N = D^-½·W·D^-½ is nonnegative and has the 2-norm 1. So f = αNf + (1 − α)x is
within ‖r‖/(1 − α) of a proposal with the residual r, and moves no further than x does.
"""

import numpy as np
from scipy import sparse

from jhf_ref.problem import Problem
from jhf_ref.trusted import require, rows
from jhf_ref.trusted.balls import Ball
from jhf_ref.trusted.rounding import sum_error, up
from jhf_ref.validation import Array, Weights

_UNDERFLOW = 2.0**-500  # of under 2³¹ products, each then divided by a root of at least 2⁻⁵³⁷


def diffusion_by_norm(problem: Problem, alpha: float, x: Ball, proposal: Array) -> Ball:
    """One radius for each column."""
    require(not problem.directed)
    W = problem.W
    root = _roots_of_degrees(W)
    r = alpha * (W @ (proposal / root) / root) + (1 - alpha) * x.high - proposal

    # A term of αNf meets the roundings of one product, half those of two degrees, and six more.
    # (1 − α)x meets three, and is at most twice the proposal beyond r.
    terms = rows.lengths(W).max() if sparse.issparse(W) else problem.n
    from_rounding = sum_error(terms + 2) * _norms(proposal)
    residuals = _norms(r) + from_rounding + _UNDERFLOW
    from_x = _norms(np.broadcast_to(x.spread, r.shape))
    return Ball(proposal, 0.0, up(residuals / (1 - alpha) + from_x))


def _roots_of_degrees(W: Weights) -> Array:
    """As a column. Beside a degree that overflows, what scaling W loses is no rounding at all."""
    roots = np.sqrt(W.sum(axis=1))
    if np.isinf(roots).any():
        roots = np.where(np.isinf(roots), 2.0**32 * np.sqrt((W * 2.0**-64).sum(axis=1)), roots)
    return np.asarray(roots[:, None])


def _norms(A: Array) -> Array:
    """A bound on the 2-norm of each column."""
    return np.asarray(np.sqrt(up(np.einsum("ij,ij->j", A, A))))
