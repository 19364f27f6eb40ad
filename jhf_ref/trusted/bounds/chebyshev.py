"""A randomized test that a symmetric matrix M has no eigenvalue at or below a number λ.

Let p be the Chebyshev polynomial of degree k on an interval [a, z] above λ. If M had a unit
eigenvector q with an eigenvalue of at most λ, then ‖p(M)x‖ ≥ |p(λ)|·|qᵀx| for every x. So a small
‖p(M)x‖/|p(λ)| shows that x is nearly orthogonal to q. For x uniform in [−1, 1]ⁿ the chance of
|qᵀx| < η is at most √2·η, whatever q is, and the test draws several x afresh.

References
----------
K. Ball, "Cube slicing in ℝⁿ" (1986): no section of the unit cube has a volume above √2.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from jhf_ref.problem import Problem
from jhf_ref.trusted import require, rows
from jhf_ref.trusted.bounds.dominance import WalkFloor
from jhf_ref.trusted.bounds.residual import Floor
from jhf_ref.trusted.rounding import EPSILON, down, sum_error
from jhf_ref.validation import Array, Weights

MAX_WORK = 2e9  # entries of W read in one test
_VECTORS = 8
_ETA = 7e-5
# One test passes a false statement with a chance under (√2·η)⁸ < 1e-32. A verdict may try both.
CHANCE = 2e-32
_RANGE = 2.0**400  # With degrees inside this, the allowances for rounding cover underflow.
# The recurrence rounds five times, each time a vector of at most ‖M‖ + z ≤ 8 times the norm.
_STEP_ERROR = 32 * EPSILON
_RATIO_ERROR = 4 * EPSILON  # of cosh θ: a difference, a quotient and a product
_NORM_MARGIN = 0.99  # for the rounding of the norms, and of cosh


class Levels(NamedTuple):
    """0 ≤ λ < a < z ≤ 2. If the interval [a, z] misses the spectrum, the test only fails."""

    lam: float
    a: float
    z: float

    @property
    def center(self) -> float:
        """With `half_width`, as rounded, it defines p."""
        return (self.z + self.a) / 2

    @property
    def half_width(self) -> float:
        return (self.z - self.a) / 2

    @property
    def theta(self) -> float:
        """A lower bound on the θ with |p(λ)| = cosh kθ."""
        cosh_theta = (self.center - self.lam) / self.half_width * (1 - _RATIO_ERROR)
        return float(down(math.acosh(max(1.0, cosh_theta))))


class Operator(NamedTuple):
    """M of order n, with ‖M‖ ≤ 6. `apply` reads `entries`, and errs by under `rounding`·‖x‖."""

    apply: Callable[[Array], Array]
    n: int
    entries: int
    rounding: float


def walk_floor(W: Weights, mu: float, guess: float) -> WalkFloor:
    """A little less than μ ≥ 0, if the test shows W ⪰ μD. `guess` is a larger μ to aim at."""
    degrees = W.sum(axis=1)
    _check_range(degrees)
    # The scale is taken as exact, so this tests W − μ·diag(scale)⁻², whose norm is about 1.
    scale = sparse.diags_array(1 / np.sqrt(degrees), format="csr")
    N = scale @ W @ scale
    M = Operator(N.__matmul__, len(degrees), W.nnz, _row_error(W))
    require(exceeds(M, Levels(mu, guess, 1.0)))
    return WalkFloor(max(0.0, down(mu)), CHANCE)  # scale⁻² is D but for the rounding of one sum.


def energy_floor(problem: Problem, gamma: float, theta: float, guess: float) -> Floor:
    """About θ·(diag(Δ) + γ), if the test shows that H is above it. `guess` is a larger θ."""
    U = problem.unlabeled
    edges = rows.without_loops(problem.W)
    edge_sums = edges.sum(axis=1)
    degrees = edge_sums + problem.W.diagonal()
    diagonal = edge_sums[U] + gamma
    _check_range(degrees)
    _check_range(diagonal)

    # M is H scaled on both sides, from ΔS = Δ − ΔD⁻¹Δ.
    scale = 1 / np.sqrt(diagonal)
    Delta = sparse.diags_array(edge_sums, format="csr") - edges
    left = sparse.diags_array(scale, format="csr") @ Delta[U]
    right = sparse.diags_array(1 / degrees, format="csr") @ left.T.tocsr()
    inner = left[:, U] @ sparse.diags_array(scale) + sparse.diags_array(gamma * scale**2)
    # In absolute values the two terms have norms of 2 and 4, and an entry of either meets the
    # rounding of at most five sums.
    rounding = (2 + 4) * 5 * _row_error(problem.W)
    M = Operator(lambda V: inner @ V - left @ (right @ V), len(U), 3 * problem.W.nnz, rounding)
    require(exceeds(M, Levels(theta, guess, 2.0)))
    return Floor(down(theta / scale**2)[:, None], gamma, CHANCE)


def exceeds(M: Operator, levels: Levels) -> bool:
    """Whether the test shows that every eigenvalue of M is above λ."""
    lam, a, z = levels
    if not 0 <= lam < a < z <= 2:
        return False
    theta = levels.theta
    needed = math.log(2 * math.sqrt(M.n) / _ETA)
    if not needed * M.entries < MAX_WORK * theta:
        return False

    before = np.zeros((M.n, _VECTORS))
    now = np.random.default_rng().uniform(-1, 1, (M.n, _VECTORS))
    norm_before = 0.0
    norm_now = math.sqrt(M.n)
    from_grid = EPSILON * math.sqrt(M.n)  # Floats are uniform on a grid only.
    from_rounding = 0.0
    for k in range(1, math.ceil(3 * needed / theta)):
        # An error made at step k grows less than p(λ) does, by this factor.
        damping = math.exp((1 - k) * theta) / math.sinh(theta)
        from_rounding += damping * step_error(M, levels, norm_now, norm_before)
        following = M.apply(now)
        following -= levels.center * now
        following *= (-1 if k == 1 else -2) / levels.half_width
        following -= before
        before = now
        now = following
        norm_before = norm_now
        norm_now = math.sqrt(np.einsum("ij,ij->j", now, now).max())
        bound = norm_now / math.cosh(k * theta) + from_rounding + from_grid
        if bound < _NORM_MARGIN * _ETA:
            return True  # Every x is within η of orthogonal to a low eigenvector.
        if not bound < 4 * math.sqrt(M.n):
            return False  # The interval misses the spectrum, or there is a NaN.
        if not from_rounding < _ETA:
            return False  # Rounding alone has used up η.
    return False


def step_error(M: Operator, levels: Levels, norm_now: float, norm_before: float) -> float:
    """The norm of the error in one step of the recurrence. The 1 is for underflow."""
    return 2 * (M.rounding + _STEP_ERROR) / levels.half_width * (norm_now + norm_before + 1)


def _check_range(values: Array) -> None:
    require(values.min() > 1 / _RANGE and values.max() < _RANGE)


def _row_error(W: Weights) -> float:
    """The rounding of a row's sum, with eight more operations for a scaling on each side."""
    return float(sum_error(rows.lengths(W).max() + 4))
