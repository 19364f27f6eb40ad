"""Untrusted: letters as floats on a batch of random graphs, on which identities can be guessed."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from zlib import crc32

import numpy as np

from jhf_ref.validation import Array
from proofs_check.algebra import spelling
from proofs_check.algebra.graph import GRAPH, LetterModel
from proofs_check.algebra.letters import (
    Expression,
    Factor,
    Inverse,
    Letter,
    Reciprocal,
    RowSums,
    Scalar,
    Trace,
    Unknown,
    transposed,
)
from proofs_check.language import symbols as kinds

_SIZES = {"L": 4, "U": 5, "Y": 2, "T": 3, "1": 1}
_SUBSET_SIZE = 2
_ROUND_OFF = 1e-8  # relative to the terms of a sum
_NEWTON_STEPS = 4


class Samples:
    """A value has the shape (graphs, rows, columns).

    The graphs satisfy every identity of the axioms. Free letters are moved to satisfy `zeros`.
    Signs and ranges do not matter, since an identity that holds on an open set holds everywhere.
    """

    def __init__(self, g: LetterModel, zeros: Sequence[Expression], count: int) -> None:
        self.count = count
        self._g = g
        self._zeros = zeros
        self._sizes = dict(_SIZES)
        self._drawn: dict[Factor | Scalar, Array] = {}
        self._products: dict[tuple[Factor, ...], Array] = {}
        self._inverses: dict[Expression, Array] = {}
        self._draw_graphs()
        self._draw_selections()
        self._meet(zeros)
        self.is_faithful = all(map(self._vanishes, zeros))

    def more(self, count: int) -> "Samples":
        return self if count <= self.count else Samples(self._g, self._zeros, count)

    def __call__(self, A: Expression) -> Array:
        return self._sum(A, absolute=False)

    def may_vanish(self, A: Expression) -> bool:
        """False only if it is not zero on graphs that meet all the identities assumed."""
        return not self.is_faithful or self._vanishes(A)

    def _vanishes(self, A: Expression) -> bool:
        sizes = self._sum(A, absolute=True).max(axis=(1, 2))
        return bool(np.median(abs(self(A)).max(axis=(1, 2)) / (1 + sizes)) < _ROUND_OFF)

    def _sum(self, A: Expression, absolute: bool) -> Array:
        rows = self._spans(A.rows)
        columns = self._spans(A.columns)
        total = np.zeros((self.count, rows[A.rows[-1]].stop, columns[A.columns[-1]].stop))
        for word, a in sorted(A.terms, key=lambda term: spelling.of_word(term[0])):
            term = float(a) * (self._product(word.letters) if word.letters else self._eye(word.row))
            for x, power in word.scalars:
                term = term * self._value(x) ** power
            total[:, rows[word.row], columns[word.column]] += abs(term) if absolute else term
        return total

    def _spans(self, parts: str) -> dict[str, slice]:
        spans = {}
        start = 0
        for part in parts:
            spans[part] = slice(start, start + self._sizes[part])
            start += self._sizes[part]
        return spans

    def _eye(self, part: str) -> Array:
        return np.eye(self._sizes[part])

    def _product(self, letters: tuple[Factor, ...]) -> Array:
        if letters not in self._products:
            value = self._value(letters[0])
            self._products[letters] = value @ self._product(letters[1:]) if letters[1:] else value
        return self._products[letters]

    def _value(self, x: Factor | Scalar) -> Array:
        match x:
            case Inverse(of, row, column):
                spans = self._spans(of.rows)
                return self._inverse(of)[:, spans[row], spans[column]]
            case Reciprocal(of):
                return self._inverse(of)
            case RowSums(of):
                return _row_sums(self(of))
            case Trace(of):
                return np.asarray(np.trace(self(of), axis1=1, axis2=2)[:, None, None])
            case Letter(name) if name.endswith("ᵀ"):
                return self._value(transposed(x)).mT
        if x not in self._drawn:
            self._drawn[x] = self._draw(x)
        return self._drawn[x]

    def _inverse(self, A: Expression) -> Array:
        if A not in self._inverses:
            try:
                self._inverses[A] = np.linalg.inv(self(A))
            except np.linalg.LinAlgError:
                self._inverses[A] = np.linalg.pinv(self(A))
        return self._inverses[A]

    def _draw(self, x: Letter | Unknown) -> Array:
        random = _generator(repr(x))
        if isinstance(x, Unknown):
            return random.uniform(0.1, 0.9, (self.count, 1, 1))
        shape = self.count, self._sizes[x.row], self._sizes[x.column]
        entries = random.random(shape) ** 2 if x.kind == "weights" else random.normal(size=shape)
        is_symmetric = x.name == x.transposed_name
        return entries @ entries.mT / shape[1] if is_symmetric else entries

    def _draw_graphs(self) -> None:
        """W is PSD, with the eigenvalues of S spread over (0, 1), which keeps words apart."""
        n = _SIZES["L"] + _SIZES["U"]
        features = _generator("W").random((self.count, n, n + 2)) ** 6
        W = (features @ features.mT + np.eye(n) / 4) / 2
        D = _row_sums(W)
        L, U = self._spans("LU").values()
        blocks = {
            GRAPH.W.LL: W[:, L, L],
            GRAPH.W.LU: W[:, L, U],
            GRAPH.W.UU: W[:, U, U],
            GRAPH.D.LL: D[:, L, L],
            GRAPH.D.UU: D[:, U, U],
            GRAPH.D_tilde_LU: _row_sums(W[:, L, U]),
            GRAPH.D_tilde_UL: _row_sums(W[:, U, L]),
            GRAPH.ones.L: np.ones((self.count, _SIZES["L"], 1)),
            GRAPH.ones.U: np.ones((self.count, _SIZES["U"], 1)),
        }
        self._drawn = {next(block.letters()): value for block, value in blocks.items()}

    def _draw_selections(self) -> None:
        symbols = self._g.symbols
        for name, symbol in symbols.items():
            if isinstance(symbol, kinds.Subset | kinds.Rest):
                subset_name, subset = kinds.subset_of(name, symbols)
                size = 1 if isinstance(subset, kinds.Vertex) else _SUBSET_SIZE
                order = _generator(subset_name).random((self.count, _SIZES[subset.part])).argsort()
                chosen = order[:, :size] if name == subset_name else order[:, size:]
                self._sizes[kinds.column_part(name, symbols)] = chosen.shape[1]
                (x,) = self._g.symbol(name, symbols).letters()
                self._drawn[x] = self._eye(subset.part)[chosen].mT

    def _meet(self, zeros: Sequence[Expression]) -> None:
        """Newton's method on the free letters, which is exact if the zeros are linear in them."""
        of_the_graph = set(self._drawn)
        if all(map(self._vanishes, zeros)):
            return
        free = [x for x in sorted(self._drawn, key=spelling.rank) if x not in of_the_graph]
        entries = [(x, at) for x in free for at in np.ndindex(self._drawn[x].shape[1:])]
        with suppress(np.linalg.LinAlgError):
            for _ in range(_NEWTON_STEPS if entries else 0):
                residual = self._residual()
                if abs(residual).max() < _ROUND_OFF / 1000:
                    break
                slopes = np.stack([self._slope(x, at) for x, at in entries], axis=-1)
                step = np.linalg.pinv(slopes, rcond=1e-9) @ residual[..., None]
                for (x, at), change in zip(entries, step[..., 0].T, strict=True):
                    self._drawn[x][:, *at] -= change
        self._residual()

    def _slope(self, x: Factor | Scalar, at: Any) -> Array:
        step = 2.0**-10
        self._drawn[x][:, *at] += step
        above = self._residual()
        self._drawn[x][:, *at] -= 2 * step
        below = self._residual()
        self._drawn[x][:, *at] += step
        return np.asarray((above - below) / (2 * step))

    def _residual(self) -> Array:
        self._products.clear()
        self._inverses.clear()
        return np.hstack([self(zero).reshape(self.count, -1) for zero in self._zeros])


def _generator(name: str) -> np.random.Generator:
    return np.random.default_rng(crc32(name.encode()))


def _row_sums(A: Array) -> Array:
    return np.asarray(A.sum(axis=2)[:, :, None] * np.eye(A.shape[1]))
