"""Each estimator as one would write it in NumPy or SciPy, with no check and no estimate."""

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

MOST_STEPS = 10_000


def by_numpy(A, B):
    return np.linalg.solve(A.matrix(), B)


def by_splu(A, B):
    options = {"SymmetricMode": True}
    return linalg.splu(A.matrix().tocsc(), "MMD_AT_PLUS_A", 0, options=options).solve(B)


def by_iteration(A, B):
    """To a relative residual of 1e-12, with the diagonal as preconditioner."""
    iterate = linalg.cg if A.is_symmetric else linalg.bicgstab
    operator, M = A.operator(), sparse.diags_array(1 / A.diagonal)
    return np.column_stack(
        [iterate(operator, b, rtol=1e-12, M=M, maxiter=MOST_STEPS)[0] for b in B.T]
    )


class Formed:
    def __init__(self, A, is_symmetric=True):
        self.matrix = self.operator = lambda: A
        self.diagonal, self.is_symmetric = A.diagonal(), is_symmetric


class Joint:
    """H, which an iteration need not form."""

    is_symmetric = True

    def __init__(self, W, Delta, degrees, U, gamma):
        def apply(v):
            Y = np.zeros(len(U))
            Y[U] = v
            return (Delta @ (W @ Y / degrees))[U] + gamma * v

        def matrix():
            K = Delta @ (W / degrees[:, None])
            return block(K, U) + diagonal(W, np.full(U.sum(), float(gamma)))

        self.matrix = matrix
        self.operator = lambda: linalg.LinearOperator((U.sum(),) * 2, apply, dtype=float)
        self.diagonal = Delta.diagonal()[U] + gamma


def diagonal(like, values):
    return sparse.diags_array(values, format="csr") if sparse.issparse(like) else np.diag(values)


def block(A, U):
    return sparse.csr_array(A)[U][:, U] if sparse.issparse(A) else A[np.ix_(U, U)]


def fit(solve, method, value, W, y, is_symmetric=True):
    U, Y, degrees = np.isnan(y[:, 0]), np.nan_to_num(y), W.sum(axis=1)
    if method == "supervised":
        with np.errstate(invalid="ignore"):
            return W @ Y / (W @ ~U)[:, None]
    if method == "spreading":
        root = degrees**-0.5
        N = W * root[:, None] * root
        A = diagonal(W, np.ones(len(U))) - value * N
        return solve(Formed(A), (1 - value) * Y)
    Delta = diagonal(W, degrees) - W
    if method == "soft":
        return solve(Formed(diagonal(W, 1.0 * ~U) + value * Delta), Y)
    if method == "joint":
        Y[U] = solve(Joint(W, Delta, degrees, U, value), -(Delta @ (W @ Y / degrees[:, None]))[U])
        return W @ Y / degrees[:, None]
    Y[U] = solve(Formed(block(Delta, U), is_symmetric), (W @ Y)[U])
    if method == "semi_supervised":
        return fit(
            solve, "clamped", None, W, np.where(U[:, None], np.nan, W @ Y / degrees[:, None])
        )
    return Y
