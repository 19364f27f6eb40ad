"""The order in which the proof by elimination removes vertices.

References
----------
M. Luby, "A simple parallel algorithm for the maximal independent set problem" (1985), as cited by
graph-tool's `max_independent_vertex_set`.
"""

import logging

import numpy as np

from jhf_ref.problem import Problem
from jhf_ref.trusted import UnprovedError, rows
from jhf_ref.trusted.balls import Ball
from jhf_ref.trusted.bounds.elimination import Elimination
from jhf_ref.validation import Array, Weights

MAX_DENSE_ROWS = 12_000
MAX_FILL = 60_000_000  # stored weights at any one time
_DENSE_BELOW = 300
_DENSE_SHARE = 0.04
_LUBY_ROUNDS = 3
_log = logging.getLogger(__name__)


def by_elimination(problem: Problem) -> Ball:
    """The clamped fit. Independent sets of low degree go until the rest is small or dense."""
    _log.info("eliminating")
    elimination = Elimination(problem)
    random = np.random.default_rng(0)
    while elimination.W.shape[0] > _DENSE_BELOW and elimination.W.nnz:
        gone = _next_round(elimination.W, random)
        left = elimination.W.shape[0]
        if gone is not None:
            elimination.remove(gone)
        elif left <= MAX_DENSE_ROWS:
            break
        else:
            raise UnprovedError(f"elimination fills in, with {left:,} vertices still left")
    return elimination.enclosure()


def _next_round(W: Weights, random: np.random.Generator) -> Array | None:
    """The mask of the vertices to remove, unless W is too full for that."""
    if W.nnz > _DENSE_SHARE * W.shape[0] ** 2:
        return None
    gone = _independent_set(W, random)
    fill = rows.lengths(W)[W.indices[gone[W.indices]]].sum()
    return gone if W.nnz + fill <= MAX_FILL else None


def _independent_set(W: Weights, random: np.random.Generator) -> Array:
    """Vertices of low degree with no edge between them, by Luby's rule."""
    G = W + W.T
    n = G.shape[0]
    degree = rows.lengths(G)
    # Taking more than the lowest tenth saves rounds, but fills in a planar graph of 10⁵ vertices.
    free = degree <= np.quantile(degree, 0.1)
    chosen = np.zeros(n, dtype=bool)
    key = degree.astype(np.int64) * n + random.permutation(n)
    tails = rows.for_each_entry(G, np.arange(n, dtype=np.int32))
    heads = G.indices
    for _ in range(_LUBY_ROUNDS):
        is_live = free[tails] & free[heads]
        tails = tails[is_live]
        heads = heads[is_live]
        wins = free.copy()
        wins[tails[key[heads] < key[tails]]] = False
        chosen |= wins
        free[wins] = False
        free[tails[wins[heads]]] = False
    return chosen
