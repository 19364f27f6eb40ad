"""What these adapters share: the protocol's loop, and responses as classes."""

import json
import sys

import numpy as np
from scipy import sparse


def serve(name, clamped_harmonic):
    """`clamped_harmonic(W, labeled, classes, values, **settings)` returns f.

    These libraries classify, so each distinct response becomes a class: y is `values[classes]`.
    The settings are the first argument of the command, as JSON.
    """
    settings = json.loads(sys.argv[1]) if sys.argv[1:] else {}
    for line in sys.stdin:
        request = json.loads(line)
        if request["op"] == "hello":
            reply = {"name": name, "ops": ["clamped_harmonic"], "edges": True, "dense": True}
        else:
            reply = {"id": request["id"]} | outcome(clamped_harmonic, settings, **request["input"])
        print(json.dumps(reply), flush=True)


def outcome(clamped_harmonic, settings, labeled, y, W=None, n=None, edges=None):
    if edges:
        rows, columns, weights = np.array(edges).T
        W = sparse.csr_array((weights, (rows.astype("i4"), columns.astype("i4"))), shape=(n, n))
    else:
        W = np.array(W)
    values, classes = np.unique(y, return_inverse=True)
    try:
        f = clamped_harmonic(W, np.array(labeled, int), classes, values, **settings)
    except Exception as error:
        return {"error": repr(error)}
    return {"result": {"f": [x if np.isfinite(x) else None for x in f.tolist()]}}
