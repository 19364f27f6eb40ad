"""Fits on a weighted path in mpmath, which has no limit of range, by the textbook's formulas."""

import mpmath
import numpy as np
from scipy import sparse

MP = mpmath.MPContext()
MP.dps = 120


def path(weights):
    return sparse.diags_array([weights, weights], offsets=[-1, 1], format="csr", dtype=float)


def ends(n, first=1, last=-1):
    return np.r_[first, np.full(n - 2, np.nan), last]


def rows_of(W):
    W = sparse.csr_array(W)
    spans = map(slice, W.indptr[:-1], W.indptr[1:])
    return [dict(zip(W.indices[s].tolist(), map(MP.mpf, W.data[s]), strict=True)) for s in spans]


def solve(rows, b):
    """Gaussian elimination in the order given, which keeps a band."""
    rows, b = [dict(row) for row in rows], list(b)
    for i, row in enumerate(rows):
        while (k := min(row)) < i:
            factor = row.pop(k) / rows[k][k]
            b[i] -= factor * b[k]
            for j, entry in rows[k].items():
                if j > k:
                    row[j] = row.get(j, 0) - factor * entry
    x = [0] * len(b)
    for i in reversed(range(len(b))):
        x[i] = (b[i] - sum(a * x[j] for j, a in rows[i].items() if j > i)) / rows[i][i]
    return x


def labels(y):
    return [MP.mpf(value) for value in np.nan_to_num(y)]


def smooth(W, x):
    return [sum(w * x[j] for j, w in row.items()) / sum(row.values()) for row in rows_of(W)]


def joint(W, y, gamma):
    rows = rows_of(W)
    degrees = [sum(row.values()) for row in rows]
    H = []
    for i, row in enumerate(rows):
        own = {**row, i: row.get(i, 0) + gamma}
        for k, w in row.items():
            for j, v in rows[k].items():
                own[j] = own.get(j, 0) - w * v / degrees[k]
        H.append(own if np.isnan(y[i]) else {i: 1})
    return smooth(W, solve(H, labels(y)))


def spreading(W, y, alpha):
    rows = rows_of(W)
    roots = [MP.sqrt(sum(row.values())) for row in rows]
    A = [{j: -alpha * w / roots[i] / roots[j] for j, w in r.items()} for i, r in enumerate(rows)]
    for i, row in enumerate(A):
        row[i] = row.get(i, 0) + 1
    return solve(A, [(1 - MP.mpf(alpha)) * value for value in labels(y)])


def soft(W, y, eta, boundary=None):
    """With η = 0 this is the clamped fit."""
    A = []
    for i, row in enumerate(rows_of(W)):
        weight = 1 if np.isnan(y[i]) else eta
        own = {j: -weight * w for j, w in row.items() if j != i}
        A.append({**own, i: -sum(own.values()) + (not np.isnan(y[i]))})
    given = boundary or labels(y)
    return solve(A, [0 if np.isnan(y[i]) else value for i, value in enumerate(given)])


def signs(values):
    return np.array([float(MP.sign(value)) for value in values])
