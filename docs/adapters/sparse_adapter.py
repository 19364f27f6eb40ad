"""jhf oracle check --tier core --tier large -- python sparse_adapter.py"""

import json
import sys

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg


def joint_harmonic(n, edges, labeled, y, gamma):
    """Proposition 12 by conjugate gradients, with ΔS = W − WD⁻¹W. Put your own solver here."""
    rows, columns, weights = np.array(edges).T
    W = sparse.csr_array((weights, (rows.astype(int), columns.astype(int))), shape=(n, n))
    degrees, Y, U = W.sum(axis=1), np.zeros(n), np.ones(n, dtype=bool)
    Y[labeled], U[labeled] = y, False

    def gradient(Y):
        return U * (W @ (Y - W @ Y / degrees) + gamma * Y)

    Y += cg(LinearOperator((n, n), gradient, dtype=float), -gradient(Y), rtol=1e-15)[0]
    return {"f": (W @ Y / degrees).tolist(), "y_u": Y[U].tolist()}


for line in sys.stdin:
    request = json.loads(line)
    if request["op"] == "hello":
        reply = {"name": "sparse Python example", "ops": ["joint_harmonic"], "edges": True}
    else:
        reply = {"id": request["id"], "result": joint_harmonic(**request["input"])}
    print(json.dumps(reply), flush=True)
