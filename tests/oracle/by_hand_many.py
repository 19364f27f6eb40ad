"""Sound solvers for several responses, directed graphs, paths and folds, as people write them.

tests/mutation/oracle.py mutates this file. Each of `SOLVERS` takes the protocol's input.
"""

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import spsolve

from tests.oracle.solvers import on_reached

MOST_STEPS = 100_000
TOLERANCE = 1e-15


def joint_system(W, labeled, y):
    """S, the unlabeled vertices, (ΔS)_UU and the right-hand side."""
    degrees = W.sum(axis=1)
    U = np.setdiff1d(np.arange(len(W)), labeled)
    S = W / degrees[:, None]
    K = (np.diag(degrees) - W) @ S
    return S, U, K[np.ix_(U, U)], -K[np.ix_(U, labeled)] @ y


def block_conjugate_gradients(W, labeled, y, gamma):
    """All columns in step, each with its own scalars, and frozen once it has converged."""
    S, U, K, b = joint_system(W, labeled, y)
    A, B = K + gamma * np.eye(len(U)), b.reshape(len(U), -1)
    X, R, P = np.zeros_like(B), B.copy(), B.copy()
    goal = TOLERANCE * np.linalg.norm(B, axis=0)
    for _ in range(MOST_STEPS):
        active = np.linalg.norm(R, axis=0) > goal
        if not active.any():
            break
        AP, before = A @ P[:, active], (R[:, active] ** 2).sum(axis=0)
        step = before / (P[:, active] * AP).sum(axis=0)
        X[:, active] += step * P[:, active]
        R[:, active] -= step * AP
        P[:, active] = R[:, active] + (R[:, active] ** 2).sum(axis=0) / before * P[:, active]
    return S[:, labeled] @ y + S[:, U] @ X.reshape(b.shape)


def flat_buffers(W, labeled, y):
    """The clamped fit as in C: one factor, and y and f in flat buffers with strides."""
    n, m = len(W), len(labeled)
    k = y.size // m
    source, f = y.ravel(), np.zeros(n * k)
    U = np.setdiff1d(np.arange(n), labeled)
    factor = linalg.lu_factor((np.diag(W.sum(axis=1)) - W)[np.ix_(U, U)])
    for j in range(k):
        column = source[np.arange(m) * k + j]
        f[labeled * k + j] = column
        f[U * k + j] = linalg.lu_solve(factor, W[np.ix_(U, labeled)] @ column)
    return f.reshape(n, *y.shape[1:])


def directed_edges(W, labeled, y):
    """The clamped fit from a list of edges, as the random walk's."""
    n = len(W)
    rows, columns = np.nonzero(W)
    weights = W[rows, columns]
    degrees = np.bincount(rows, weights, n)
    walk = sparse.csr_array((weights / degrees[rows], (rows, columns)), (n, n))
    free, Y = np.ones(n), np.zeros((n, *y.shape[1:]))
    free[labeled], Y[labeled] = 0, y
    A = sparse.eye_array(n) - sparse.diags_array(free) @ walk
    return spsolve(sparse.csc_array(A), Y).reshape(Y.shape)


def with_loops(W):
    return W + np.diag(W.sum(axis=0) + W.sum(axis=1) == 0)


def spreading_by_steps(W, labeled, y, alpha):
    """Zhou's iteration, until each column is within its tolerance of the limit."""
    W = with_loops(W)
    sums = W.sum(axis=0)
    root = np.sqrt(np.where(sums > 0, sums, 1))
    N = W / root / root[:, None]
    Y = np.zeros((len(W), *y.shape[1:]))
    Y[labeled] = y
    F = Y
    for _ in range(MOST_STEPS):
        before, F = F, alpha * (N @ F) + (1 - alpha) * Y
        if (abs(F - before).max(axis=0) <= TOLERANCE * abs(F).max(axis=0)).all():
            break
    return F


def spreading_without_roots(W, labeled, y, alpha):
    """(D − αW)g = (1 − α)D^½·Y, and f = D^½·g."""
    W = with_loops(W)
    sums = W.sum(axis=0)
    sums[sums == 0] = 1
    root = np.diag(np.sqrt(sums))
    g = np.linalg.solve(np.diag(sums) - alpha * W, (1 - alpha) * root[:, labeled] @ y)
    return root @ g


def path_by_eigenvalues(W, labeled, y, gammas):
    """One decomposition of (ΔS)_UU serves every γ."""
    S, U, K, b = joint_system(W, labeled, y)
    values, vectors = np.linalg.eigh(K)
    projected = vectors.T @ b
    fits = []
    for gamma in gammas:
        Y_U = (vectors / (values + gamma)) @ projected
        fits.append(S[:, labeled] @ y + S[:, U] @ Y_U)
    return np.array(fits)


def path_by_warm_starts(W, labeled, y, gammas):
    """From the largest γ down, refining the last solution, with the factor kept while γ is."""
    S, U, K, b = joint_system(W, labeled, y)
    fits = np.zeros((len(gammas), len(W), *y.shape[1:]))
    Y_U, last = np.zeros_like(b), None
    for place in np.argsort(gammas)[::-1]:
        A = K + gammas[place] * np.eye(len(U))
        if gammas[place] != last:
            factor, last = linalg.cho_factor(A), gammas[place]
        Y_U = Y_U + linalg.cho_solve(factor, b - A @ Y_U)
        fits[place] = S[:, labeled] @ y + S[:, U] @ Y_U
    return fits


def folds_by_refitting(W, labeled, y, gammas, folds):
    f = np.full((len(gammas), *y.shape), np.nan)
    for fold in folds:
        hidden = np.isin(labeled, fold)
        S, U, K, b = joint_system(W, labeled[~hidden], y[~hidden])
        for place, gamma in enumerate(gammas):
            Y_U = np.linalg.solve(K + gamma * np.eye(len(U)), b)
            fit = S[:, labeled[~hidden]] @ y[~hidden] + S[:, U] @ Y_U
            f[place, hidden] = fit[labeled[hidden]]
    return f


def folds_by_updates(W, labeled, y, gammas, folds):
    """One solve with U for each γ, and then a small Schur complement for each fold."""
    m, degrees = len(labeled), W.sum(axis=1)
    S, U, K_UU, pull = joint_system(W, labeled, np.eye(m))
    K_LL = ((np.diag(degrees) - W) @ S)[np.ix_(labeled, labeled)]
    position = {vertex: i for i, vertex in enumerate(labeled)}
    f = np.full((len(gammas), *y.shape), np.nan)
    for place, gamma in enumerate(gammas):
        extension = np.linalg.solve(K_UU + gamma * np.eye(len(U)), pull)
        schur = K_LL - pull.T @ extension
        smoother = S[np.ix_(labeled, labeled)] + S[np.ix_(labeled, U)] @ extension
        for fold in folds:
            F = [position[vertex] for vertex in fold]
            Y = y.copy()
            Y[F] = 0
            Y[F] = np.linalg.solve(schur[np.ix_(F, F)] + gamma * np.eye(len(F)), -schur[F] @ Y)
            f[place, F] = smoother[F] @ Y
    return f


def soft_prediction(W, labeled, y, eta, similarities):
    A = eta * (np.diag(W.sum(axis=1)) - W)
    A[labeled, labeled] += 1
    Y = np.zeros((len(W), *y.shape[1:]))
    Y[labeled] = y
    return (similarities / similarities.sum(axis=1)[:, None]) @ np.linalg.solve(A, Y)


# For each, its operation and the features that it has
SOLVERS = {
    solver.__name__: (on_reached(solver), op, features)
    for op, features, solvers in (
        ("joint_harmonic", ["responses"], [block_conjugate_gradients]),
        ("clamped_harmonic", ["responses", "directed"], [flat_buffers, directed_edges]),
        (
            "label_spreading",
            ["responses", "directed"],
            [spreading_by_steps, spreading_without_roots],
        ),
        ("joint_harmonic_path", ["responses"], [path_by_eigenvalues, path_by_warm_starts]),
        ("joint_harmonic_held_out", ["responses"], [folds_by_refitting, folds_by_updates]),
        ("soft_harmonic_predict", ["responses"], [soft_prediction]),
    )
    for solver in solvers
}
