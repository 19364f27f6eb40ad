"""The sets on which the flux of an answer is tested."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from jhf_ref.problem import Problem
from jhf_ref.trusted.bounds.cuts import error_by_cuts
from jhf_ref.validation import Array

_THRESHOLDS = 12


def error_by_clusters(problem: Problem, answer: Array) -> Array:
    """For each response, a bound from below on the distance to every function harmonic on U.

    The sets are the clusters that remain when weak edges are dropped, down to single vertices.
    """
    bound = error_by_cuts(problem, answer, np.arange(problem.n))
    W = sparse.coo_array(problem.W)
    from_U = ~problem.is_labeled[W.row]
    if problem.directed or not from_U.any():
        return bound
    is_inner = from_U & ~problem.is_labeled[W.col]
    for threshold in np.geomspace(W.data[from_U].min(), W.data[from_U].max(), _THRESHOLDS):
        kept = is_inner & (W.data >= threshold)
        strong = sparse.coo_array((kept[kept], (W.row[kept], W.col[kept])), W.shape)
        clusters = connected_components(strong, directed=False)[1]
        bound = np.maximum(bound, error_by_cuts(problem, answer, clusters))
    return bound
