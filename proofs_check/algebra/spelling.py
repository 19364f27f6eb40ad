"""Untrusted: an order on letters and matrices that hashing cannot change, so proofs repeat."""

from collections.abc import Iterable
from functools import cache, lru_cache

from proofs_check.algebra.letters import (
    Expression,
    Factor,
    Inverse,
    Letter,
    Reciprocal,
    Scalar,
    Unknown,
    Word,
    transposed,
)


@cache
def of_letter(letter: Factor | Scalar) -> str:
    if isinstance(letter, Letter | Unknown):
        return letter.name
    if isinstance(letter, Inverse):
        place = letter.row + letter.column if len(letter.of.rows) > 1 else ""
        return f"({of_matrix(letter.of)})⁻¹{place}"
    return f"{type(letter).__name__}({of_matrix(letter.of)})"


def of_word(word: Word) -> str:
    scalars = sorted(f"{of_letter(x)}^{power}" for x, power in word.scalars)
    return " ".join([*scalars, *map(of_letter, word.letters)])


@lru_cache(maxsize=4096)
def of_matrix(A: Expression) -> str:
    return " + ".join(sorted(f"{a} {of_word(word)}" for word, a in A.terms))


def rank(letter: Factor | Scalar) -> tuple[bool, int, str, str]:
    """Inverses come last."""
    place = getattr(letter, "row", "") + getattr(letter, "column", "")
    text = of_letter(letter)
    return isinstance(letter, Inverse | Reciprocal), len(text), text, place


def size(A: Expression) -> tuple[int, int, str, str]:
    """Short words come first."""
    longest = max((len(word.letters) + len(word.scalars) for word, _ in A.terms), default=0)
    return longest, len(A.terms), of_matrix(A), A.rows + A.columns


def letters_of(*matrices: Expression) -> set[Factor | Scalar]:
    """With their transposes."""
    return {letter for A in matrices for letter in _with_transposes(A)}


@lru_cache(maxsize=4096)
def _with_transposes(A: Expression) -> Iterable[Factor | Scalar]:
    letters = set(A.letters())
    return frozenset(letters | {transposed(x) for x in letters if isinstance(x, Factor)})


def inverted_in(*matrices: Expression) -> list[Expression]:
    """The matrices and numbers whose inverses they hold, the inner ones first."""
    letters = {x for A in matrices for x in A.letters() if isinstance(x, Inverse | Reciprocal)}
    return list(dict.fromkeys(x.of for x in sorted(letters, key=rank)))
