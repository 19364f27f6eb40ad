"""An order of a sparse graph's vertices in which neighbors lie close together in memory.

In the caller's order a product with a large W may miss the cache at every entry.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order

from jhf_ref.problem import Problem
from jhf_ref.validation import Array, Weights


def breadth_first(problem: Problem) -> tuple[Problem, Array]:
    """The reachable part, renumbered, and each vertex's old index. The labels keep their order."""
    firsts = np.unique(problem.component[problem.labeled], return_index=True)[1]
    order = _search(problem.W, problem.labeled[firsts])
    place = np.empty(problem.n, dtype=problem.W.indices.dtype)
    place[order] = np.arange(len(order))
    rows = problem.W[order]
    # W is symmetric, so its rows can be read as columns; converting those sorts the indices.
    W = sparse.csc_array(
        (rows.data, place.take(rows.indices), rows.indptr), (len(order),) * 2
    ).tocsr()
    return Problem(W, place[problem.labeled], problem.Y_L, problem.single_response), order


def _search(W: Weights, roots: Array) -> Array:
    """The vertices that `roots` reach. SciPy starts from one vertex, so one is added above them."""
    n = W.shape[0]
    columns = np.concatenate([W.indices, roots], dtype=np.int32)
    starts = np.concatenate([W.indptr, [len(columns)]], dtype=np.int32)
    rooted = sparse.csr_array((np.broadcast_to(1.0, len(columns)), columns, starts), (n + 1, n + 1))
    return np.asarray(breadth_first_order(rooted, n, return_predecessors=False)[1:])
