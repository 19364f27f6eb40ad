"""Untrusted: the matrices T to try in X = Σ TᵀPT, read off X itself.

If X = TᵀPT, then what is left of X after a prefix of its words is taken away is often a part of T.
So the first to be tried are these quotients, which is the Newton chip method with sums kept whole.
"""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

import numpy as np
from scipy.linalg import null_space

from jhf_ref.validation import Array
from proofs_check.algebra import spelling
from proofs_check.algebra.letters import (
    Expression,
    Factor,
    Inverse,
    Letter,
    Monomial,
    Reciprocal,
    Scalar,
    Unknown,
    Word,
    scalar,
)
from proofs_check.algebra.samples import Samples


def quotients(X: Expression, with_scalars: bool = False) -> list[Expression]:
    """For each prefix of its words: what follows it, with and without the prefix's last letter.

    `with_scalars` adds each times a scalar that its words had in X.
    """
    groups: dict[tuple[object, int, str, Monomial], list[tuple[Word, Fraction]]] = {}
    for word, a in X.terms:
        for start, letter in enumerate(word.letters):
            prefix = word.letters[: start + 1]
            for row, cut in ((letter.row, start), (letter.column, start + 1)):
                suffix = Word(row, word.letters[cut:], word.column)
                groups.setdefault((prefix, cut, word.column, word.scalars), []).append((suffix, a))
    found = [X.T.identity().part(part) for part in X.columns]
    if len(X.rows) == 1:  # A⁻¹ − B⁻¹ is a sum of squares on B⁻¹ and on itself.
        found.append(X)
    for (_, _, _, scalars), terms in groups.items():
        leading, a = max(terms, key=lambda term: spelling.of_word(term[0]))
        quotient = 1 / a * Expression(frozenset(terms), leading.row, X.columns)
        found += [quotient, *(quotient.times(scalar(x)) for x, _ in scalars if with_scalars)]
    return sorted(set(found), key=spelling.size)


def extended(words: Sequence[Expression], steps: Iterable[Expression]) -> list[Expression]:
    """The words, and each with one of these matrices in front. Short ones come first."""
    longer = {step @ word for step in steps for word in words if step.columns == word.rows}
    return sorted({word for word in longer.union(words) if word.terms}, key=spelling.size)


def independent(words: Iterable[Expression], samples: Samples, most: int) -> list[Expression]:
    """The earliest that span the others. All have the same shape."""
    kept: list[Expression] = []
    basis: list[Array] = []
    for word in words:
        value = samples(word).ravel()
        rest = value
        for _ in range(2 if basis else 0):  # Twice is enough for Gram and Schmidt.
            rest = rest - (np.array(basis) @ rest) @ np.array(basis)
        if np.linalg.norm(rest) > 1e-6 * max(1.0, float(np.linalg.norm(value))):
            kept.append(word)
            basis.append(rest / np.linalg.norm(rest))
        if len(kept) == most:
            break
    return kept


class Grading:
    """A degree for each letter such that some matrices are homogeneous, as Δ and H are in W and γ.

    A homogeneous X needs only the terms of its own degree, which leaves few words for each P.
    """

    def __init__(self, homogeneous: Sequence[Expression]) -> None:
        letters = sorted(spelling.letters_of(*homogeneous), key=spelling.rank)
        names = dict.fromkeys(_name(x) for x in letters if isinstance(x, Letter | Unknown))
        self._units = dict(zip(names, np.eye(len(names)), strict=True))
        self._zero = np.zeros(len(names))
        self._powers: dict[Factor | Scalar, Array] = {}
        self._found: dict[Expression, float] = {}
        differences = [self._zero]
        for A in (*homogeneous, *spelling.inverted_in(*homogeneous)):
            powers = [self._of_word(word.letters, word.scalars) for word, _ in A.terms]
            differences += [each - powers[0] for each in powers]
        gradings = null_space(np.unique(differences, axis=0)) if names else np.zeros((0, 0))
        # A generic one separates all that any of them does.
        self._degrees = gradings @ np.random.default_rng(0).normal(size=gradings.shape[1])

    def __call__(self, A: Expression) -> float:
        if A not in self._found:
            self._found[A] = float(self._of_matrix(A) @ self._degrees)
        return self._found[A]

    def _of_matrix(self, A: Expression) -> Array:
        if not A.terms:
            return self._zero
        word = min((word for word, _ in A.terms), key=spelling.of_word)
        return self._of_word(word.letters, word.scalars)

    def _of_word(self, letters: Sequence[Factor], scalars: Monomial) -> Array:
        total = sum(map(self._of_letter, letters), self._zero)
        return sum((power * self._of_letter(x) for x, power in scalars), total)

    def _of_letter(self, x: Factor | Scalar) -> Array:
        if isinstance(x, Letter | Unknown):
            return self._units.get(_name(x), self._zero)
        if x not in self._powers:
            sign = -1 if isinstance(x, Inverse | Reciprocal) else 1
            self._powers[x] = sign * self._of_matrix(x.of)
        return self._powers[x]


def _name(x: Letter | Unknown) -> str:
    return x.name.removesuffix("ᵀ")


def blocks_of(matrices: Iterable[Expression]) -> Iterator[Expression]:
    return (block for A in matrices for block in A.nonzero_blocks())
