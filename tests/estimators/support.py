"""Small data, and the paper's formulas in plain NumPy, from which expected values come."""

import numpy as np
from scipy.spatial.distance import cdist

from jhf_ref.methods import METHODS
from tests.oracle.solvers import Literal


def blobs(classes=2, size=15, labels=3, spread=0.15):
    """X, every row's class, and y with only the first `labels` rows of each class given."""
    truth = np.tile(np.arange(classes), size)
    angles = 2 * np.pi * truth / classes + 0.5
    noise = np.random.default_rng(0).normal(scale=spread, size=(len(truth), 2))
    y = np.where(np.arange(len(truth)) < classes * labels, truth, np.nan)
    return np.column_stack([np.cos(angles), np.sin(angles)]) + noise, truth, y


def graph(n, edges, diagonal=1.0):
    W = diagonal * np.eye(n)
    for i, j, weight in edges:
        W[i, j] = W[j, i] = weight
    return W


def kernel(A, B, bandwidth, power=1):
    return np.exp(-(cdist(A, B) ** power) / bandwidth)


def literal(W, y, method="joint", gamma=0.0):
    """The fit f, and the completed response. `gamma` stands for any method's parameter."""
    record, L = METHODS[method], np.flatnonzero(~np.isnan(y))
    value = [gamma] if record.parameter else []
    result = getattr(Literal(), record.function)(W, L, y[L], *value)
    Y = y.copy() if record.is_joint or record.is_local else result["f"]
    if record.is_joint:
        Y[np.isnan(y)] = result["y_u"]
    return result["f"], Y
