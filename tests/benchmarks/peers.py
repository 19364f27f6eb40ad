"""What the float64 path is measured against: the formulas as printed, and other libraries."""

import numpy as np
from sklearn.semi_supervised import LabelPropagation


def literal_joint(W, y, gamma):
    """Proposition 12 in NumPy, with S by row scaling and a solve in place of the inverse."""
    L, U = ~np.isnan(y), np.isnan(y)
    S = W / W.sum(axis=1)[:, None]
    K = (np.diag(W.sum(axis=1)) - W) @ S
    Y = y.copy()
    Y[U] = -np.linalg.solve(K[np.ix_(U, U)] + gamma * np.eye(U.sum()), K[np.ix_(U, L)] @ y[L])
    return S @ Y


def literal_clamped(W, y):
    L, U = ~np.isnan(y), np.isnan(y)
    Delta, f = np.diag(W.sum(axis=1)) - W, y.copy()
    f[U] = np.linalg.solve(Delta[np.ix_(U, U)], W[np.ix_(U, L)] @ y[L])
    return f


def label_propagation(W, y):
    """scikit-learn's clamped fit for labels ±1, with its default stopping rule."""
    classes = np.where(np.isnan(y), -1, y > 0)
    model = LabelPropagation(kernel=lambda *_: W.copy()).fit(np.zeros((len(y), 1)), classes)
    return model.label_distributions_ @ [-1, 1]


def laplace_learning(W, y):
    """GraphLearning's clamped fit for labels ±1, with its default stopping rule."""
    import graphlearning  # No extra installs it, and the other peers must load without it.

    labeled = np.flatnonzero(~np.isnan(y))
    return graphlearning.ssl.laplace(W).fit(labeled, (y[labeled] > 0).astype(int)) @ [-1, 1]
