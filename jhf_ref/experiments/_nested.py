"""Cross-validate the joint estimator for several nested labeled sets at the price of one.

`jhf.cross_validate` serves one labeled set. Here the vertices that no set labels are eliminated
once for each γ, and every fold of every set is then a system in the few that remain.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import cho_factor, cho_solve

import jhf_ref as jhf
from jhf_ref.validation import Array

FOLDS = 5


def hide(y: Array, labeled: Array | slice) -> Array:
    """y with NaN outside `labeled`."""
    partial = np.full(len(y), np.nan)
    partial[labeled] = y[labeled]
    return partial


def folds(size: int) -> list[Array]:
    """The first `size` vertices, dealt out in order."""
    return [np.arange(first, size, FOLDS) for first in range(FOLDS)]


def held_out_joint(W: Array, y: Array, sizes: Sequence[int], gammas: Array) -> dict[int, Array]:
    """For each size, the held-out f[γ, i] when the first `size` vertices are labeled.

    W must be PSD and each γ positive.
    """
    pool = max(sizes)
    K = jhf.quantities(W, hide(y, slice(pool))).DeltaS
    extension = np.array([_extension(K, pool, gamma) for gamma in gammas])
    H = K[:pool] @ extension + gammas[:, None, None] * np.eye(pool)
    smoother = (W[:pool] / W[:pool].sum(axis=1, keepdims=True)) @ extension
    return {size: _held_out(H, smoother, y[:size]) for size in sizes}


def _extension(K: Array, pool: int, gamma: float) -> Array:
    """Proposition 12's map from the response on the first `pool` vertices to all of Y."""
    # Cholesky keeps the signs of the tiny entries that a narrow kernel gives. An
    # eigendecomposition would serve every γ at once, but bury them in round-off.
    H = K[pool:, pool:].copy()
    H[np.diag_indices_from(H)] += gamma
    factor = cho_factor(H.T, lower=True, overwrite_a=True, check_finite=False)
    return np.vstack([np.eye(pool), -cho_solve(factor, K[pool:, :pool], check_finite=False)])


def _held_out(H: Array, smoother: Array, y: Array) -> Array:
    f = np.empty((len(H), len(y)))
    for fold in folds(len(y)):
        L = np.setdiff1d(np.arange(len(y)), fold)
        U = np.setdiff1d(np.arange(H.shape[1]), L)
        Y_U = -np.linalg.solve(H[:, U][:, :, U], H[:, U][:, :, L] @ y[L, None])
        f[:, fold] = smoother[:, fold][:, :, L] @ y[L] + (smoother[:, fold][:, :, U] @ Y_U)[..., 0]
    return f
