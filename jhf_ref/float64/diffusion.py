"""Solve (I − αN)X = B for N = D^-½·W·D^-½, where D has W's column sums, or 1 for an empty one.

The matrix is a symmetric M-matrix with condition number at most (1 + α)/(1 − α).
"""

import math
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import dijkstra
from scipy.sparse.linalg import cg

from jhf_ref.float64 import limits
from jhf_ref.float64.linalg.arrays import largest, product, row_sizes
from jhf_ref.float64.linalg.fill import Fill, step_time
from jhf_ref.float64.linalg.krylov import Map
from jhf_ref.float64.linalg.preconditioners import keeps_digits, sparse_lu
from jhf_ref.float64.linalg.wide import Wide, scaled_on_both_sides
from jhf_ref.float64.rounding import EPSILON, SMALLEST_NORMAL, sum_error
from jhf_ref.float64.system import NEAR_UNDERFLOW, Route, Solution
from jhf_ref.validation import Array, Weights

_FEWEST_STEPS = 15  # No iteration is worth trying with less.
_STEP_SHARE = 0.6  # of `step_time`, since a step here has no preconditioner


class Diffusion:
    """A dense W is factored. So is a sparse one, if that is quicker for the right-hand sides."""

    _CAUSE = "α is too near 1"

    def __init__(self, W: Weights, alpha: float) -> None:
        self.alpha = alpha
        self._W = W
        self._is_sparse = sparse.issparse(W)
        self._root = _roots_of_column_sums(W)
        per_root = Wide.of(1 / self._root)
        self._alpha_N = scaled_on_both_sides(Wide.of(alpha) * per_root, W, per_root)
        self._terms = np.diff(W.indptr)[:, None] if self._is_sparse else len(W)

    def spread(self, Y: Array) -> Solution:
        """(1 − α)(I − αN)⁻¹Y and its error, which is at most the inverse times |residual|."""
        route, inverse = self._chosen(Y, with_tail=True)
        X = np.empty(Y.shape)

        def solve(block: slice) -> tuple[Array, Array]:
            B = (1 - self.alpha) * Y[:, block]
            X[:, block] = own = inverse(B)
            return row_sizes(B - own + self._times(own)), row_sizes(own)

        residual, sizes = np.max(limits.each_block(solve, self._blocks(Y), Y.size), axis=0)
        residual += sum_error(self._terms) * (sizes + self._times(sizes))
        residual += SMALLEST_NORMAL * (1 + largest(sizes))  # A directed N may magnify an underflow.
        if route == Route.SPREADING_CG:
            # What this leaves adds at most an eighth of the residual, and the inverse is above I.
            inverse = partial(self._iterate, share=(1 - self.alpha) / 8)
        spread = Solution(route, X, 2 * largest(inverse(residual)), self._CAUSE)
        if route == Route.SPREADING_LU and keeps_digits(1 / (1 - self.alpha)):
            return replace(spread, least_resolved=NEAR_UNDERFLOW * max(1, largest(sizes)))
        return spread

    def _times(self, X: Array) -> Array:
        return np.asarray(self._alpha_N @ X) if self._is_sparse else product(self._alpha_N, X)

    def solve(self, B: Array) -> Array:
        """To an absolute error, so that no tail counts."""
        _, inverse = self._chosen(B, with_tail=False)
        blocks = self._blocks(B)
        return np.hstack(limits.each_block(lambda block: inverse(B[:, block]), blocks, B.size))

    def _blocks(self, B: Array) -> list[slice]:
        return limits.column_blocks(*B.shape) if self._is_sparse else [slice(None)]

    def _chosen(self, B: Array, *, with_tail: bool) -> tuple[Route, Map]:
        if not self._is_sparse:
            return Route.SPREADING_CHOLESKY, _cholesky(np.eye(len(B)) - self._alpha_N)
        if self._is_worth_factoring(B, with_tail=with_tail):
            with suppress(np.linalg.LinAlgError):  # α is within round-off of 1.
                return Route.SPREADING_LU, sparse_lu(self._A)
        return Route.SPREADING_CG, self._iterate

    def _is_worth_factoring(self, B: Array, *, with_tail: bool) -> bool:
        """Conjugate gradients divide the error by at least e in 1/arcosh(1/α) steps.

        They reach one hop further in each. Past that they leave a tail to sweep, unlike a factor.
        """
        if not self.alpha:
            return False
        columns = B.shape[1]
        steps = -math.log(EPSILON) / math.acosh(max(1 / self.alpha, 1 + EPSILON))
        factor_steps = Fill.of(self._A).time(columns + 1) / (_STEP_SHARE * step_time(self._A))
        sweep_steps = limits.SWEEP_STEPS * (1 + columns / 3) if with_tail else 0
        if factor_steps > columns * steps + sweep_steps:
            return False
        if factor_steps <= columns * steps and not self._converges(B, factor_steps / columns):
            return True
        if not with_tail:
            return False
        sources = np.flatnonzero(B.any(axis=1))
        hops = dijkstra(self._alpha_N, indices=sources, unweighted=True, min_only=True, limit=steps)
        return bool(np.isinf(hops).any())

    def _converges(self, B: Array, steps: float) -> bool:
        """Whether a column does so far sooner than the bound says, as where eigenvalues cluster."""
        if B.shape[1] <= limits.FEW_COLUMNS or steps < _FEWEST_STEPS:
            return False
        b = B[:, 0] / (largest(B) or 1.0)
        return not cg(self._A, b, rtol=0, atol=4 * EPSILON, maxiter=int(steps))[1]

    def _iterate(self, B: Array, share: float = 0.0) -> Array:
        """This may leave a residual whose 2-norm is a `share` of the largest entry of B."""
        size = largest(B)
        if not SMALLEST_NORMAL < size < math.inf:
            return B
        steps = math.ceil(60 / math.sqrt(1 - self.alpha))
        left = max(share, 4 * EPSILON)
        iterate = partial(cg, self._A, rtol=0, atol=left, maxiter=steps)
        solved = limits.each_block(iterate, list(B.T / size), B.size)
        return np.asarray(size * np.column_stack([x for x, _ in solved]))

    @cached_property
    def _A(self) -> Weights:
        return sparse.eye_array(self._alpha_N.shape[0], format="csr") - self._alpha_N


@np.errstate(over="ignore")
def _roots_of_column_sums(W: Weights) -> Array:
    """Only the sums that overflow are taken on a smaller scale, at which others may underflow."""
    sums = W.sum(axis=0)
    roots = np.sqrt(np.where(sums > 0, sums, 1))
    if np.isinf(roots).any():
        roots = np.where(np.isinf(roots), 2.0**32 * np.sqrt((W * 2.0**-64).sum(axis=0)), roots)
    return np.asarray(roots[:, None])


def _cholesky(A: Array) -> Map:
    try:
        factor = linalg.cho_factor(A, overwrite_a=True, check_finite=False)
    except np.linalg.LinAlgError:  # α is within round-off of 1.
        return lambda B: np.full_like(B, np.nan)
    return lambda B: np.asarray(linalg.cho_solve(factor, B, check_finite=False))
