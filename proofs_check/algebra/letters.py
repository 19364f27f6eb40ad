"""Matrices of every size at once: rational combinations of words in non-commuting letters.

A letter has a row part and a column part, so a word belongs to one block, and a partitioned
matrix is the sum of its blocks' words. Two expressions that are equal here are equal for all
matrices put in for the letters. A word may also have scalars, which commute with everything.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, cached_property
from typing import NamedTuple, TypeAlias

from jhf_ref.arithmetic.interface import Matrix

_MOST_TERMS = 20_000  # A power doubles them with each factor.


class Letter(NamedTuple):
    name: str
    transposed_name: str  # the same as `name` for a symmetric matrix
    row: str
    column: str
    kind: str = ""  # such as "diagonal" or "selection"


class Inverse(NamedTuple):
    """A block of the pseudoinverse, which always exists and commutes with transposing.

    Nothing is known of it until the checker has seen that the matrix is invertible.
    """

    of: "Expression"
    row: str
    column: str


@dataclass(frozen=True)
class RowSums:
    """The diagonal matrix of a word's row sums."""

    of: "Expression"

    @property
    def row(self) -> str:
        return self.of.rows

    column = row


@dataclass(frozen=True)
class Unknown:
    """A real number."""

    name: str


@dataclass(frozen=True)
class Reciprocal:
    """1/x, or 0 if x is 0."""

    of: "Expression"


@dataclass(frozen=True)
class Trace:
    of: "Expression"


Factor: TypeAlias = Letter | Inverse | RowSums
Scalar: TypeAlias = Unknown | Reciprocal | Trace
Monomial: TypeAlias = frozenset[tuple[Scalar, int]]  # each with its power


class Word(NamedTuple):
    """A product of letters and scalars; with none, the identity on its part."""

    row: str
    letters: tuple[Factor, ...]
    column: str
    scalars: Monomial = frozenset()


@dataclass(frozen=True)
class Expression(Matrix):
    terms: frozenset[tuple[Word, Fraction]]
    rows: str
    columns: str
    # Every block inverted on the way here, even if its inverse has since canceled.
    inverted: frozenset["Expression"] = field(default=frozenset(), compare=False)

    def __post_init__(self) -> None:
        # Certificates build expressions too, and an ill-typed word could prove anything.
        for parts in (self.rows, self.columns):
            if not isinstance(parts, str) or len(set(parts)) != len(parts):
                raise TypeError(f"{parts!r} does not name distinct parts")
        rows = set(self.rows)
        columns = set(self.columns)
        for word, a in self.terms:
            placed = word.row in rows and word.column in columns
            if not (placed and isinstance(a, Fraction) and _is_well_typed(word)):
                raise TypeError(f"{a!r} times {word} is not a term of this matrix")

    def __matmul__(self, other: "Expression") -> "Expression":
        _require_same(self.columns, other.rows)
        if len(self.terms) * len(other.terms) > _MOST_TERMS:
            raise TypeError("the product has too many terms to write out")
        products = (
            (_product(left, right), a * b)
            for left, a in self.terms
            for right, b in other.terms
            if left.column == right.row
        )
        inverted = self.inverted | other.inverted
        return Expression(_collected(products), self.rows, other.columns, inverted)

    def __add__(self, other: "Expression") -> "Expression":
        return self.plus([other])

    def plus(self, others: Iterable["Expression"]) -> "Expression":
        """A long sum at once, which term by term would take quadratic time."""
        terms = list(self.terms)
        inverted = self.inverted
        for other in others:
            _require_same(self.rows, other.rows)
            _require_same(self.columns, other.columns)
            terms += other.terms
            inverted |= other.inverted
        return Expression(_collected(terms), self.rows, self.columns, inverted)

    def __rmul__(self, scalar: int | Fraction) -> "Expression":
        return replace(self, terms=_collected((word, scalar * a) for word, a in self.terms))

    def times(self, number: "Expression") -> "Expression":
        _require_same(number.rows + number.columns, "11")
        if any(word.letters for word, _ in number.terms):
            raise TypeError("only a combination of scalars commutes with a matrix")
        terms = ((Word(p, (), p, w.scalars), a) for w, a in number.terms for p in self.rows)
        return Expression(frozenset(terms), self.rows, self.rows, number.inverted) @ self

    def diagonal_sum(self) -> "Expression":
        _require_same(self.rows, self.columns)
        total = replace(0 * ONE, inverted=self.inverted)
        for coefficient, word in self.summands():
            if word.rows == word.columns:
                total += coefficient if word == ONE else scalar(Trace(word)).times(coefficient)
        return total

    @cached_property
    def T(self) -> "Expression":
        terms = frozenset(
            (Word(w.column, tuple(map(transposed, reversed(w.letters))), w.row, w.scalars), a)
            for w, a in self.terms
        )
        return Expression(terms, self.columns, self.rows, self.inverted)

    def inverse(self) -> "Expression":
        parts = self.rows
        _require_same(parts, self.columns)
        is_block_diagonal = all(word.row == word.column for word, _ in self.terms)
        blocks = [self.block(part, part) for part in parts] if is_block_diagonal else [self]
        terms = frozenset(term for block in blocks for term in _inverse(block).terms)
        return Expression(terms, parts, parts, self.inverted.union(blocks))

    def identity(self) -> "Expression":
        words = (Word(part, (), part) for part in self.rows)
        return Expression(_sum_of(words), self.rows, self.rows)

    def part(self, rows: str) -> "Expression":
        return self.block(rows, self.columns)

    def block(self, rows: str, columns: str) -> "Expression":
        if not (set(rows) <= set(self.rows) and set(columns) <= set(self.columns)):
            raise TypeError(f"{rows + columns!r} does not name parts of this matrix")
        terms = frozenset((w, a) for w, a in self.terms if w.row in rows and w.column in columns)
        return Expression(terms, rows, columns, self.inverted)

    def above(self, below: "Expression") -> "Expression":
        _require_same(self.columns, below.columns)
        inverted = self.inverted | below.inverted
        return Expression(self.terms | below.terms, self.rows + below.rows, self.columns, inverted)

    def nonzero_blocks(self) -> list["Expression"]:
        places = sorted({(word.row, word.column) for word, _ in self.terms})
        return [self.block(row, column) for row, column in places]

    def summands(self) -> Iterator[tuple["Expression", "Expression"]]:
        """Each term as a number and a block with no scalars."""
        for word, a in self.terms:
            number = Expression(frozenset([(Word("1", (), "1", word.scalars), a)]), "1", "1")
            yield number, product(word.row, word.letters, word.column)

    def as_number(self) -> "Expression | None":
        """The number x, if this matrix is xI."""
        if any(word.letters for word, _ in self.terms):
            return None
        number = (0 * ONE).plus(x for x, _ in self.part(self.rows[0]).summands())
        return number if self == self.identity().times(number) else None

    def as_constant(self) -> Fraction | None:
        """The rational c, if this matrix is cI."""
        number = self.as_number()
        if number is None or any(word.scalars for word, _ in number.terms):
            return None
        return sum((a for _, a in number.terms), Fraction(0))

    def letters(self) -> Iterator[Factor | Scalar]:
        """Every letter and scalar that occurs, those under an inverse or a trace too."""
        for word, _ in self.terms:
            for letter in (*word.letters, *(x for x, _ in word.scalars)):
                yield letter
                if not isinstance(letter, Letter | Unknown):
                    yield from letter.of.letters()


def letter(name: str, row: str, column: str, kind: str = "") -> Expression:
    """An unknown block."""
    return single(Letter(name, name + "ᵀ", row, column, kind))


def symmetric_letter(name: str, part: str, kind: str = "") -> Expression:
    """An unknown symmetric block."""
    return single(Letter(name, name, part, part, kind))


def single(letter: Factor) -> Expression:
    return product(letter.row, (letter,), letter.column)


def product(row: str, letters: tuple[Factor, ...], column: str) -> Expression:
    return Expression(_sum_of([Word(row, letters, column)]), row, column)


def scalar(x: Scalar) -> Expression:
    return Expression(_sum_of([Word("1", (), "1", frozenset([(x, 1)]))]), "1", "1")


@cache
def transposed(letter: Factor) -> Factor:
    if isinstance(letter, RowSums):
        return letter
    if isinstance(letter, Inverse):
        return Inverse(letter.of.T, letter.column, letter.row)
    return Letter(letter.transposed_name, letter.name, letter.column, letter.row, letter.kind)


def _inverse(A: Expression) -> Expression:
    constant = A.as_constant()
    if constant:
        return 1 / constant * A.identity()
    number = A.as_number()
    if number is not None:
        return A.identity().times(scalar(Reciprocal(number)))
    parts = A.rows
    words = (Word(r, (Inverse(A, r, c),), c) for r in parts for c in parts)
    return Expression(_sum_of(words), parts, parts)


def _product(left: Word, right: Word) -> Word:
    scalars = left.scalars or right.scalars
    if left.scalars and right.scalars:
        scalars = frozenset((Counter(dict(left.scalars)) + Counter(dict(right.scalars))).items())
    return Word(left.row, left.letters + right.letters, right.column, scalars)


@cache
def _is_well_typed(word: Word) -> bool:
    ends = [word.row, *(letter.column for letter in word.letters)]
    return ends == [*(letter.row for letter in word.letters), word.column]


def _sum_of(words: Iterable[Word]) -> frozenset[tuple[Word, Fraction]]:
    return _collected((word, Fraction(1)) for word in words)


def _collected(terms: Iterable[tuple[Word, Fraction]]) -> frozenset[tuple[Word, Fraction]]:
    totals: dict[Word, Fraction] = {}
    for word, a in terms:
        totals[word] = totals[word] + a if word in totals else a
    return frozenset((word, a) for word, a in totals.items() if a)


def _require_same(first: str, second: str) -> None:
    if first != second:
        raise TypeError(f"parts {first!r} do not match parts {second!r}")


ONE = product("1", (), "1")  # The part "1" has size 1, and a number is a matrix on it.
