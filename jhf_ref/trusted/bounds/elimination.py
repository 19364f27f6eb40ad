"""The clamped fit at any conditioning, by Gaussian elimination that never subtracts.

Row i says (ℓᵢ + Σⱼ wᵢⱼ)·xᵢ − Σⱼ wᵢⱼ·xⱼ = bᵢ, with all of w, the leak ℓ and b nonnegative, and its
diagonal is never stored. By the matrix-forest theorem xᵢ is a ratio of two sums of nonnegative
products, each with one factor from every row. So m roundings in the entries of one row move every
xᵢ by a factor within (1 − u)^±2m, and counting them row by row bounds the error. An underflow is
an absolute change, which one more right-hand side pays for. docs/bounds.md has the whole argument.

References
----------
C. A. O'Cinneide, "Entrywise perturbation theory and error analysis for Markov chains" (1993), which
bounds the error of Grassmann, Taksar and Heyman's elimination entry by entry.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from jhf_ref.problem import Problem
from jhf_ref.trusted import require, rows
from jhf_ref.trusted.balls import Ball
from jhf_ref.trusted.rounding import EPSILON, TINY, up
from jhf_ref.validation import Array, Weights

_ONE_EXPONENT = 480  # Rows are kept near 2⁴⁸⁰, which puts underflow 1e-430 below them.
_ONE = 2.0**_ONE_EXPONENT
_DELTA = 2.0**-950  # δ: more than one step can lose to underflow in one row, for n < 2³⁰
_LARGEST_LABEL = 4.0  # δ covers an underflow in a weight times such a label.
_TOO_WIDE = "the weights span more than elimination in float64 can hold"
_LAST_ROUNDINGS = 8  # The rows that are read off sum to 1 only to within their own rounding.


class _Round(NamedTuple):
    """The vertices that a round removed, and their normalized links and tails."""

    gone: Array
    links: Weights
    tails: Array


class Elimination:
    """The rows of the unlabeled vertices that are left. The caller chooses which go next.

    A row is its links in `W`, and then a tail: the leak, the right-hand sides, and the one for
    underflow. Every vertex has a path to a label.
    """

    def __init__(self, problem: Problem) -> None:
        require(np.abs(problem.Y_L).max() <= _LARGEST_LABEL)
        self._problem = problem
        U = problem.unlabeled
        W_U = rows.without_loops(problem.W)[U]
        W_U = rows.shifted(W_U, _ONE_EXPONENT - rows.top_exponents(W_U))
        W_UL = W_U[:, problem.labeled]
        # Labels less the least of them are nonnegative, and the fit moves by that constant.
        self._least = problem.Y_L.min(axis=0)
        b = W_UL @ (problem.Y_L - self._least)
        self.W = W_U[:, U]
        self._tails = np.column_stack([W_UL.sum(axis=1), b, np.full(len(U), _DELTA)])
        self._tail_width = self._tails.shape[1]
        self._c = W_UL.nnz + 2 * len(U)  # the count of roundings: here in b and ℓ
        self._d = 0  # the depth of the deepest pairwise sum so far
        self._rounds: list[_Round] = []

    def remove(self, gone: Array) -> None:
        """Eliminate the vertices of this mask, no two of which may be linked."""
        own_rows = self.W[gone]
        require(not own_rows[:, gone].nnz)
        links = own_rows[:, ~gone]
        lengths = rows.lengths(links)
        is_stored = np.arange(lengths.max()) < lengths[:, None]
        packed = np.zeros(is_stored.shape)
        packed[is_stored] = links.data
        packed = self._normalized(np.hstack([packed, self._tails[gone]]))
        links = rows.with_entries(links, packed[:, : -self._tail_width][is_stored])
        tails = packed[:, -self._tail_width :].copy()
        self._rounds.append(_Round(gone, links, tails))

        kept = self.W[~gone]
        inward = kept[:, gone]
        # `_substituted` counts the roundings of whole rows, and so those of the links too.
        self._tails = self._substituted(self._tails[~gone], inward, tails)
        self.W = rows.without_loops(kept[:, ~gone] + inward @ links * (1 / _ONE))

    def enclosure(self) -> Ball:
        """The fit, by eliminating the rest as a dense matrix and substituting back."""
        X = self._solved() / _ONE
        x = X[:, 1:-1]
        t = X[:, -1:]
        two_c_u = (self._c + _LAST_ROUNDINGS) * EPSILON
        require(np.isfinite(X).all() and t.max() < 1 / 8 and two_c_u < 0.01, _TOO_WIDE)

        f = self._problem.y - self._least
        radius = EPSILON * f  # on L, for that subtraction
        U = self._problem.unlabeled
        f[U] = x
        M = 2 + 2 * x.max(axis=0)
        from_rounding = x * two_c_u / (1 - two_c_u)  # step 2 of "Elimination"
        from_underflow = 2 * M * (t + TINY)  # step 3
        radius[U] = from_rounding + from_underflow
        return Ball(f, 0.0, up(radius)) + Ball(self._least)

    def _solved(self) -> Array:
        """The tail of each unlabeled vertex once it has no links left."""
        if self.W.nnz:
            X = self._by_halves(np.hstack([self.W.toarray(), self._tails]))
        else:
            X = self._normalized(self._tails)
        for gone, links, tails in reversed(self._rounds):
            known = X
            X = np.empty((len(gone), self._tail_width))
            X[~gone] = known
            X[gone] = self._normalized(self._substituted(tails, links, known))
        return X

    def _by_halves(self, A: Array) -> Array:
        """The k rows of A in terms of the columns past the first k."""
        k = len(A)
        if k == 1:
            return self._normalized(A[:, 1:])  # This drops the loop.
        half = k // 2
        top = self._by_halves(A[:half])
        bottom = self._by_halves(self._substituted(A[half:, half:], A[half:, :half], top))
        top = self._normalized(self._substituted(top[:, k - half :], top[:, : k - half], bottom))
        return np.vstack([top, bottom])

    def _normalized(self, A: Array) -> Array:
        """The rows, scaled so that links and leak sum to _ONE but for d + 1 roundings."""
        sums = A[:, : A.shape[1] - self._tail_width + 1]
        self._d = max(self._d, (sums.shape[1] - 1).bit_length())
        while sums.shape[1] > 1:
            half = sums.shape[1] // 2
            sums = np.hstack([sums[:, :half] + sums[:, half : 2 * half], sums[:, 2 * half :]])
        A = A * _ONE / sums
        A[:, -1] += _DELTA
        self._c += 2 * len(A)
        return A

    def _substituted(self, own: Array, links: Weights, normalized: Array) -> Array:
        """The rows `own`, with their `links` replaced by the `normalized` rows that those reach."""
        terms = rows.lengths(links) if sparse.issparse(links) else np.count_nonzero(links, axis=1)
        is_changed = terms > 0
        # The sum has terms + 1 roundings, the normalized rows d + 1, and adding δ one more.
        self._c += int((terms[is_changed] + self._d + 4).sum())
        A: Array = own + links @ normalized / _ONE
        A[is_changed, -1] += _DELTA
        return A
