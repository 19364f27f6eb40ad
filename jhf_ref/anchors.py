"""The general harmonic solve, posed as a clamped fit on a graph with a few more vertices."""

from typing import Any

import numpy as np
from scipy import sparse

from jhf_ref.problem import Problem
from jhf_ref.validation import Array, Weights


def anchored(problem: Problem, tether: Any, leak: Any) -> Problem:
    """A problem whose clamped fit, on the first n vertices, has a `tether` and a `leak`.

    Unless the tether is None, each label moves to a new vertex, tied to its old one by that weight.
    Unless the leak is 0, a last vertex with the label 0 is tied to all the old ones by that weight.
    """
    n = problem.n
    if tether is not None:
        leaves = np.arange(len(problem.labeled))
        W = _with_anchors(problem.W, problem.labeled, leaves, tether)
        problem = Problem(W, n + leaves, problem.Y_L, False, directed=problem.directed)
    if leak:
        W = _with_anchors(problem.W, np.arange(n), np.zeros(n, dtype=int), leak)
        labeled = np.append(problem.labeled, problem.n)
        Y_L = np.vstack([problem.Y_L, 0 * problem.Y_L[:1]])
        problem = Problem(W, labeled, Y_L, False, directed=problem.directed)
    return problem


def _with_anchors(W: Weights, vertices: Array, anchors: Array, weight: Any) -> Weights:
    """With an edge from each of `vertices` to its anchor. Those are new, and counted from 0."""
    n = W.shape[0]
    count = anchors.max() + 1
    if sparse.issparse(W):
        links = sparse.csr_array((np.full(len(vertices), weight), (vertices, anchors)), (n, count))
        W = sparse.block_array([[W, links], [links.T, None]], format="csr")
        return sparse.csr_array((W.data, *sparse.safely_cast_index_arrays(W)), W.shape)
    is_float = W.dtype != object and float(weight) == weight
    larger = np.zeros((n + count, n + count), dtype=float if is_float else object)
    larger[:n, :n] = W
    larger[vertices, n + anchors] = weight
    larger[n + anchors, vertices] = weight
    return larger


def tether_of(resistance: Any) -> Any:
    """The weight 1/resistance, or None if the labels are clamped."""
    return 1 / resistance if resistance else None
