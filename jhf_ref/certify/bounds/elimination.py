"""The clamped fit at any conditioning, by Gaussian elimination that never subtracts.

Row i says (leak_i + Σ_j w_ij)·x_i − Σ_j w_ij·x_j = b_i, with all of w, leak and b nonnegative, and
its diagonal is never stored. By the matrix-forest theorem x_i is a ratio of two sums of nonnegative
products, each with one factor from every row. So m roundings in the entries of one row move every
x_i by a factor within (1 − u)^±2m, and counting them row by row bounds the error. An underflow is
an absolute change, which one more right-hand side pays for. docs/bounds.md has the whole argument.

References
----------
C. A. O'Cinneide, "Entrywise perturbation theory and error analysis for Markov chains" (1993), which
bounds the error of Grassmann, Taksar and Heyman's elimination entry by entry.
M. Luby, "A simple parallel algorithm for the maximal independent set problem" (1985), as cited by
graph-tool's `max_independent_vertex_set`.
"""

import numpy as np
from scipy import sparse

from jhf_ref.certify.bounds import UnprovedError
from jhf_ref.certify.bounds.balls import EPSILON, TINY, Ball, up
from jhf_ref.problem import Problem
from jhf_ref.validation import Array, Weights

MAX_DENSE_ROWS = 12_000
MAX_FILL = 60_000_000  # stored weights at any one time
_DENSE_BELOW, _DENSE_SHARE = 300, 0.04
_ONE = 2.0**480  # Rows are kept near this size, which puts underflow 1e-430 below them.
_UNDERFLOW = 2.0**-950  # more than one step can lose in one row, for n < 2³⁰


def by_elimination(problem: Problem) -> Ball:
    """The clamped fit of labels below 2 in size. Every vertex has a path to one."""
    U, L, least = problem.unlabeled, problem.labeled, problem.Y_L.min(axis=0)
    W = _without_loops(sparse.csr_array(problem.W, copy=True))[U]
    exponents = np.frexp(W.max(axis=1).toarray())[1]
    W.data = np.ldexp(W.data, np.repeat(480 - exponents, np.diff(W.indptr)))
    links = W[:, L]
    # Labels less the least of them are nonnegative, and the fit moves by that constant.
    tail = np.column_stack([links.sum(axis=1), links @ (problem.Y_L - least), np.zeros(len(U))])
    tail[:, -1] = _UNDERFLOW
    run = _Elimination(tail.shape[1], links.nnz + 2 * len(U))
    X = run.solved(W[:, U], tail) / _ONE
    x, t = X[:, 1:-1], X[:, -1:]
    relative = (run.roundings + 8) * EPSILON
    if not (np.isfinite(X).all() and t.max() < 1 / 8 and relative < 0.01):
        raise UnprovedError("the weights span more than elimination in float64 can hold")
    f, radius = problem.y - least, np.zeros((problem.n, len(least)))
    radius[L] = EPSILON * f[L]
    f[U], radius[U] = x, x * relative / (1 - relative) + 4 * (1 + x.max(axis=0)) * (t + TINY)
    return Ball(f, 0.0, up(radius)) + Ball(least)


class _Elimination:
    """A row is its weights and then a tail: the leak, the right-hand sides, the underflow."""

    def __init__(self, tail: int, roundings: int) -> None:
        self._tail, self.roundings = tail, roundings
        self._depth = 0  # of the pairwise sums so far

    def solved(self, W: Weights, tail: Array) -> Array:
        """Eliminate independent sets of low degree until the rest is small or dense."""
        rounds, random = [], np.random.default_rng(0)
        while (n := len(tail)) > _DENSE_BELOW and W.nnz:
            if n <= MAX_DENSE_ROWS and W.nnz > _DENSE_SHARE * n * n:
                break
            out = _independent_set(W, random)
            P, kept = W[out][:, ~out], W[~out]
            links, lengths = kept[:, out], np.diff(P.indptr)
            if W.nnz > _DENSE_SHARE * n * n or W.nnz + lengths[links.indices].sum() > MAX_FILL:
                if n <= MAX_DENSE_ROWS:
                    break
                raise UnprovedError(f"elimination fills in, with {n:,} vertices still left")
            used = np.arange(lengths.max()) < lengths[:, None]
            rows = np.zeros(used.shape)
            rows[used] = P.data
            rows = self._normalized(np.hstack([rows, tail[out]]))
            P.data, own = rows[:, : -self._tail][used], rows[:, -self._tail :].copy()
            tail = self._substituted(tail[~out], links, own)  # This counts for the next line too.
            W = _without_loops(kept[:, ~out] + links @ P * (1 / _ONE))
            rounds.append((out, P, own))
        X = self._dense(np.hstack([W.toarray(), tail])) if W.nnz else self._normalized(tail)
        for out, P, own in reversed(rounds):
            known, X = X, np.empty((len(out), self._tail))
            X[~out], X[out] = known, self._normalized(self._substituted(own, P, known))
        return X

    def _dense(self, A: Array) -> Array:
        """The k rows of A in terms of the columns past the first k, by halves."""
        k, half = len(A), len(A) // 2
        if k == 1:
            return self._normalized(A[:, 1:])  # This drops the loop.
        top = self._dense(A[:half])
        bottom = self._dense(self._substituted(A[half:, half:], A[half:, :half], top))
        top = self._normalized(self._substituted(top[:, k - half :], top[:, : k - half], bottom))
        return np.vstack([top, bottom])

    def _normalized(self, A: Array) -> Array:
        """The rows, scaled so that weights and leak sum to _ONE but for depth + 1 roundings."""
        sums = A[:, : A.shape[1] - self._tail + 1]
        self._depth = max(self._depth, (sums.shape[1] - 1).bit_length())
        while half := sums.shape[1] // 2:
            sums = np.hstack([sums[:, :half] + sums[:, half : 2 * half], sums[:, 2 * half :]])
        A = A * _ONE / sums
        A[:, -1] += _UNDERFLOW
        self.roundings += 2 * len(A)
        return A

    def _substituted(self, own: Array, links: Weights, P: Array) -> Array:
        """The rows `own`, with their `links` replaced by the normalized rows P."""
        terms = np.diff(links.indptr) if sparse.issparse(links) else (links != 0).sum(axis=1)
        self.roundings += int((terms[terms > 0] + self._depth + 4).sum())
        A: Array = own + links @ P / _ONE
        A[terms > 0, -1] += _UNDERFLOW
        return A


def _independent_set(W: Weights, random: np.random.Generator) -> Array:
    """Vertices of low degree with no edge between them, by three rounds of Luby's rule."""
    G = W + W.T
    degree = np.diff(G.indptr)
    # Taking more than the lowest tenth saves rounds, but fills in a planar graph of 10⁵ vertices.
    free, chosen = degree <= np.quantile(degree, 0.1), np.zeros(len(degree), bool)
    key = degree.astype(np.int64) * len(degree) + random.permutation(len(degree))
    rows, columns = np.repeat(np.arange(len(degree), dtype=np.int32), degree), G.indices
    for _ in range(3):
        live = free[rows] & free[columns]
        rows, columns, wins = rows[live], columns[live], free.copy()
        wins[rows[key[columns] < key[rows]]] = False
        chosen |= wins
        free[wins] = free[rows[wins[columns]]] = False
    return chosen


def _without_loops(W: Weights) -> Weights:
    W.data[W.indices == np.repeat(np.arange(W.shape[0], dtype=np.int32), np.diff(W.indptr))] = 0
    W.eliminate_zeros()
    return W
