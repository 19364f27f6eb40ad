"""A lower bound on an answer's error that needs no solve.

A function that is harmonic on a set A of unlabeled vertices sends no net flux out of it:
Σ wᵢⱼ(fᵢ − fⱼ) = 0 over the edges with i in A and j outside. An answer g that is within e of it
everywhere therefore has |Σ wᵢⱼ(gᵢ − gⱼ)| ≤ 2e·Σ wᵢⱼ.
"""

import numpy as np
from scipy import sparse

from jhf_ref.problem import Problem
from jhf_ref.trusted.rounding import TINY, down, sum_error, up
from jhf_ref.validation import Array


@np.errstate(all="ignore")
def error_by_cuts(problem: Problem, g: Array, proposal: Array) -> Array:
    """For each response, a bound from below on the distance from g to any harmonic function.

    `proposal` numbers the vertices from 0, and the unlabeled ones that share a number are a set.
    In a directed graph inner edges do not cancel, so there every vertex is a set of its own.
    """
    n = problem.n
    cluster = np.arange(n) if problem.directed else proposal
    cluster = np.where(problem.is_labeled, n, cluster)
    W = sparse.coo_array(problem.W)
    leaves = ~problem.is_labeled[W.row] & (cluster[W.row] != cluster[W.col])
    i = W.row[leaves]
    j = W.col[leaves]
    A = cluster[i]

    largest = np.zeros(n)
    np.maximum.at(largest, A, W.data[leaves])
    w = np.ldexp(W.data[leaves], -np.frexp(largest)[1][A])  # This keeps each cut in range.
    capacity = up(np.bincount(A, w, n))
    rounding = sum_error(np.bincount(A, minlength=n))
    bounds = np.zeros(g.shape[1])
    for k, column in enumerate(g.T):
        terms = w * (column[i] - column[j])
        from_rounding = rounding * np.bincount(A, np.abs(terms), n)
        from_underflow = TINY * np.abs(column).max()
        flux = np.abs(np.bincount(A, terms, n)) - up(from_rounding + from_underflow)
        e = down(flux / (2 * capacity))
        bounds[k] = e[np.isfinite(e)].max(initial=0)
    return bounds
