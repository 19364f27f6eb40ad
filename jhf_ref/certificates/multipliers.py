"""Combinations of the equations that may show a score to be wrong."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from jhf_ref.certificates.question import Question
from jhf_ref.certificates.refinement import Refinement
from jhf_ref.trusted import UnprovedError
from jhf_ref.trusted.check_certificate import Equations, Row, dot, transposed, width

_BITS = 64  # by which the entry of Aᵀz at the suspect outweighs each other
_THRESHOLDS = 12


def proposed_multipliers(
    question: Question, equations: Equations, suspect: tuple[int, int] | None
) -> Iterator[tuple[int, list[int]]]:
    """Each with its response. The `suspect` is a vertex and a response that are far off."""
    method = question.estimator.method
    is_harmonic = method.is_harmonic or (method.is_joint and not question.estimator.penalty)
    if suspect and not equations.degrees:
        vertex, response = suspect
        with suppress(UnprovedError):
            yield response, _row_of_inverse(equations, vertex)
    if is_harmonic:
        for response in range(question.answer.shape[1]):
            inside = _leakiest_cluster(question, response)
            yield response, [*map(int, inside), *[0] * (len(equations.A) - len(inside))]


def _row_of_inverse(equations: Equations, vertex: int) -> list[int]:
    """A z for which Aᵀz is nearly all at the vertex, and is exactly 0 past the first n unknowns."""
    n = equations.claim.n
    A = equations.A
    if len(A) == n:
        return _spike(transposed(A), vertex, _BITS)
    if equations.claim.parameter:
        return _without_e(equations, vertex)
    # Only the rows Δf = 0 of U leave the other unknowns out.
    U = equations.graph.reached - equations.claim.y.keys()
    Delta = [{j: a for j, a in A[i].items() if j in U} if i in U else {i: 1} for i in range(n)]
    z = _spike(Delta, vertex, _BITS)
    return [z[i] if i in U else 0 for i in range(len(A))]


def _without_e(equations: Equations, vertex: int) -> list[int]:
    """For γ > 0. Row i of U has γ at eᵢ and no other entry in e, so it can cancel that one."""
    n = equations.claim.n
    A = equations.A
    U = equations.graph.reached - equations.claim.y.keys()
    gamma = max((A[i][n + i] for i in U), default=1)
    lost_bits = width(row[i] for i, row in enumerate(A)) - gamma.bit_length()
    z = [gamma * entry for entry in _spike(A, vertex, _BITS + lost_bits)]
    for i, excess in [(i, dot(A[n + i], z)) for i in U]:
        z[i] -= excess // gamma
    return z


def _spike(A: list[Row], vertex: int, bits: int) -> list[int]:
    refinement = Refinement(A)
    b = [0] * len(A)
    b[vertex] = max(refinement.row_sizes) << bits
    return refinement.solve(b)


@np.errstate(all="ignore")
def _leakiest_cluster(question: Question, response: int) -> list[bool]:
    """The unlabeled cluster out of which the answer's net flow is largest, for the cut's weight.

    A harmonic function has none. This needs no solve, so it serves where links are too weak.
    """
    problem = question.problem
    g = question.answer[:, response].astype(float)
    W = sparse.coo_array(problem.W)
    is_free = ~problem.is_labeled & ~problem.unreachable
    counts = is_free[W.row] & ~problem.unreachable[W.col]
    i = W.row[counts]
    j = W.col[counts]
    w = W.data[counts]
    thresholds = np.geomspace(w.min(), w.max(), _THRESHOLDS).tolist() if w.size else []
    most = 0.0
    inside = np.zeros(problem.n, dtype=bool)
    for threshold in [np.inf, *([] if problem.directed else thresholds)]:
        is_strong = is_free[j] & (w >= threshold)
        strong = sparse.coo_array((w[is_strong], (i[is_strong], j[is_strong])), W.shape)
        cluster = connected_components(strong, directed=False)[1]
        cut = np.where(cluster[i] != cluster[j], w, 0)
        flow = np.bincount(cluster[i], cut * (g[i] - g[j]), problem.n)
        errors = np.nan_to_num(np.abs(flow) / np.bincount(cluster[i], cut, problem.n))
        if errors.max() > most:
            most = errors.max()
            inside = cluster == errors.argmax()
    return list(inside)
