"""Sound float64 solvers that share no code with the package, and little with one another."""

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import cdist


class Literal:
    """The formulas as printed, solved by LU. Subclasses replace single steps."""

    def solve(self, A, B):
        return np.linalg.solve(A, B)

    def smoother(self, W):
        return W / W.sum(axis=1, keepdims=True)

    def laplacian(self, W):
        return np.diag(W.sum(axis=1)) - W

    def penalized(self, W, U, gamma):
        K = self.laplacian(W) @ self.smoother(W)
        K[U, U] += gamma
        return K

    def extend(self, K, L, U, y):
        """The vector that is y on L and makes K's rows vanish on U."""
        Y = np.zeros((len(K), *y.shape[1:]))
        Y[L], Y[U] = y, -self.solve(K[np.ix_(U, U)], K[np.ix_(U, L)] @ y)
        return Y

    def response(self, W, L, y, gamma):
        return self.extend(self.penalized(W, rest(W, L), gamma), L, rest(W, L), y)

    def joint_harmonic(self, W, labeled, y, gamma):
        Y = self.response(W, labeled, y, gamma)
        return {"f": self.smoother(W) @ Y, "y_u": Y[rest(W, labeled)]}

    def clamped_harmonic(self, W, labeled, y):
        return {"f": self.extend(self.laplacian(W), labeled, rest(W, labeled), y)}

    def nadaraya_watson(self, W, labeled, y):
        return {"f": self.smoother(W[:, labeled]) @ y}

    def semi_supervised_harmonic(self, W, labeled, y):
        boundary = self.smoother(W)[labeled] @ self.clamped_harmonic(W, labeled, y)["f"]
        return self.clamped_harmonic(W, labeled, boundary)

    def soft_harmonic(self, W, labeled, y, eta):
        onto_L = np.eye(len(W))[labeled]
        return {"f": self.solve(onto_L.T @ onto_L + eta * self.laplacian(W), onto_L.T @ y)}

    def label_spreading(self, W, labeled, y, alpha):
        W = with_loops(W)
        sums, identity = W.sum(axis=0), np.eye(len(W))
        root = np.sqrt(np.where(sums > 0, sums, 1))
        A = identity - alpha * W / np.outer(root, root)
        return {"f": self.solve(A, (1 - alpha) * identity[:, labeled] @ y)}

    def joint_harmonic_path(self, gammas, **given):
        return {"f": [self.joint_harmonic(gamma=gamma, **given)["f"] for gamma in gammas]}

    def joint_harmonic_held_out(self, W, labeled, y, gammas, folds):
        f = np.full((len(gammas), *y.shape), np.nan)
        for fold in folds:
            hidden = np.isin(labeled, fold)
            fits = self.joint_harmonic_path(gammas, W=W, labeled=labeled[~hidden], y=y[~hidden])
            f[:, hidden] = np.array(fits["f"])[:, labeled[hidden]]
        return {"f": f}

    def soft_harmonic_predict(self, similarities, **given):
        return {"f": self.smoother(similarities) @ self.soft_harmonic(**given)["f"]}

    def semi_supervised_harmonic_predict(self, similarities, **given):
        return {"f": self.smoother(similarities) @ self.semi_supervised_harmonic(**given)["f"]}

    def __getattr__(self, op):
        """An operation on classes is its method's fit to each class's indicator."""
        if not op.endswith("_classes"):
            raise AttributeError(op)

        def classify(labels, **given):
            fit = getattr(self, op.removesuffix("_classes"))
            scores = [fit(y=1.0 * (labels == c), **given)["f"] for c in range(int(max(labels)) + 1)]
            return {"classes": np.argmax(scores, axis=0)}

        return classify

    def predict(self, W, labeled, y, gamma, similarities):
        return {"f": self.smoother(similarities) @ self.response(W, labeled, y, gamma)}

    def Delta_star_LL(self, W, labeled):
        harmonic = self.clamped_harmonic(W, labeled, np.eye(len(labeled)))["f"]
        return {"matrix": self.laplacian(W)[labeled] @ harmonic}

    def M_LL(self, W, labeled):
        harmonic = self.clamped_harmonic(W, labeled, np.eye(len(labeled)))["f"]
        return {"matrix": self.smoother(W)[labeled] @ harmonic}

    def Gamma_LL_gamma(self, W, labeled, gamma):
        Y = self.response(W, labeled, np.eye(len(labeled)), gamma)
        return {"matrix": self.smoother(W)[labeled] @ Y}

    def P(self, W, labeled):
        U = rest(W, labeled)
        to_labels = np.diag(W[np.ix_(U, labeled)].sum(axis=1))
        return {"matrix": self.solve(self.laplacian(W)[np.ix_(U, U)], to_labels)}

    def squared_distances(self, X):
        return ((X[:, None] - X) ** 2).sum(axis=2)

    def kernel_graph(self, X, bandwidth, kernel):
        power = 1 if kernel == "gaussian" else 0.5
        return {"matrix": np.exp(-(self.squared_distances(X) ** power) / bandwidth)}


class Cholesky(Literal):
    """ΔS as the symmetric W − WD⁻¹W, and distances from a Gram matrix."""

    def solve(self, A, B):
        return linalg.cho_solve(linalg.cho_factor(A), B)

    def penalized(self, W, U, gamma):
        half = W / np.sqrt(W.sum(axis=1))
        K = W - half @ half.T
        K[U, U] += gamma
        return K

    def squared_distances(self, X):
        lengths = (X * X).sum(axis=1)
        return lengths[:, None] + lengths - 2 * X @ X.T


class Spectral(Literal):
    """An eigendecomposition, of ΔS written as Δ − ΔD⁻¹Δ."""

    def solve(self, A, B):
        values, vectors = np.linalg.eigh(A)
        return (vectors / values) @ (vectors.T @ B)

    def penalized(self, W, U, gamma):
        Delta = self.laplacian(W)
        K = Delta - (Delta / W.sum(axis=1)) @ Delta
        K[U, U] += gamma
        return K

    def squared_distances(self, X):
        return cdist(X, X, "sqeuclidean")


class ScoreEquations(Literal):
    """Displays (34) and (35) as one system in f and Y_U, solved by QR; ΔS is never formed."""

    def solve(self, A, B):
        Q, R = np.linalg.qr(A)
        return linalg.solve_triangular(R, Q.T @ B)

    def response(self, W, L, y, gamma):
        U, n = rest(W, L), len(W)
        A = np.block(
            [[np.diag(W.sum(axis=1)), -W[:, U]], [-W[U], W[np.ix_(U, U)] + gamma * np.eye(len(U))]]
        )
        Y = np.zeros((n, *y.shape[1:]))
        Y[L] = y
        Y[U] = self.solve(A, np.concatenate([W @ Y, -W[U] @ Y]))[n:]
        return Y


class ConjugateGradients(Literal):
    """An iteration, run until its residual is round-off."""

    tolerance = 1e-16

    def solve(self, A, B):
        return np.apply_along_axis(lambda b: self.iterate(A, b), 0, B)

    def iterate(self, A, b):
        x, residual, direction = np.zeros_like(b), b, b
        while np.linalg.norm(residual) > self.tolerance * np.linalg.norm(b):
            step = residual @ residual / (direction @ A @ direction)
            x, old, residual = x + step * direction, residual, residual - step * (A @ direction)
            direction = residual + (residual @ residual) / (old @ old) * direction
        return x


class Theorem21(Literal):
    """Explicit inverses, and the fit as a harmonic part plus a supervised part."""

    def solve(self, A, B):
        return np.linalg.inv(A) @ B

    def parts(self, W, L, gamma):
        U, S, Delta = rest(W, L), self.smoother(W), self.laplacian(W)
        LL, LU, UL, UU = np.ix_(L, L), np.ix_(L, U), np.ix_(U, L), np.ix_(U, U)
        identity = np.eye(len(U))
        C = np.linalg.inv(Delta[UU] @ S[UU] + gamma * identity)
        W_star = W[LL] - W[LU] @ C @ (identity - S[UU]).T @ W[UL]
        Delta_inverse = C @ S[UU].T
        Delta_star = Delta[LL] - Delta[LU] @ Delta_inverse @ Delta[UL]
        Gamma = self.solve(W_star + Delta_star, W_star)
        supervised = (identity - Delta_inverse.T @ Delta[UU]) @ S[UL]
        return Gamma, supervised - Delta_inverse.T @ Delta[UL] @ Gamma

    def Gamma_LL_gamma(self, W, labeled, gamma):
        return {"matrix": self.parts(W, labeled, gamma)[0]}

    def joint_harmonic(self, W, labeled, y, gamma):
        f = np.zeros((len(W), *y.shape[1:]))
        f[labeled], f[rest(W, labeled)] = (part @ y for part in self.parts(W, labeled, gamma))
        return {"f": f}


SOUND = [Literal, Cholesky, Spectral, ScoreEquations, ConjugateGradients, Theorem21]


def reached(W, labeled):
    """The mask of the vertices from which a path leads to a label."""
    return np.isfinite(dijkstra(sparse.csr_array(W.T), indices=labeled, min_only=True))


def on_reached(solver):
    """The solver, on the vertices that are `reached`. The others get NaN, or are left out."""

    def solve(**given):
        if "y" not in given or "alpha" in given or given.get("gamma") or "gammas" in given:
            return solver(**given)
        W, labeled = given["W"], given["labeled"]
        kept = reached(W, labeled)
        if kept.all():
            return solver(**given)
        part = given | {"W": W[kept][:, kept], "labeled": np.cumsum(kept)[labeled] - 1}
        if "similarities" in given:
            return solver(**part | {"similarities": given["similarities"][:, kept]})
        found = solver(**part)
        f = np.full((len(kept), *given["y"].shape[1:]), np.nan)
        f[kept] = found["f"] if isinstance(found, dict) else found
        return {"f": f}

    return solve


def with_loops(W):
    """A vertex with no edge at all gets one."""
    return W + np.diag(1.0 * (W.sum(axis=0) + W.sum(axis=1) == 0))


def rest(W, labeled):
    return np.setdiff1d(np.arange(len(W)), labeled)
