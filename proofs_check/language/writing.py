"""What the models share that write a claim down, in Coq or in TeX, and compute nothing."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, Self, TypeAlias, TypeVar

from jhf_ref.arithmetic.interface import Matrix
from jhf_ref.paper import Graph
from proofs_check.language.model import VECTOR_NAMES, SymbolicModel
from proofs_check.language.numbers import Number
from proofs_check.language.statements import ForEach, ForEachVector, Statement

Value: TypeAlias = Literal["fact", "number", "column", "matrix"]  # a matrix of its argument's shape
Rows: TypeAlias = Sequence[Sequence[int | Fraction]]

VERTEX_NAMES = "ijkmpq"


@dataclass(frozen=True)
class Word:
    """Vocabulary.v defines it under the name that it has in Python."""

    name: str
    value: Value
    tex: str  # a template for its arguments


@dataclass(frozen=True)
class Phrase:
    """A word that states a fact, applied to written matrices."""

    word: Word
    arguments: tuple[Any, ...]

    def __bool__(self) -> bool:
        raise TypeError(f"join {self.word.name} with And, not with Python's operators")


class Written(Matrix):
    """A matrix, a number or a bound vertex, as text."""

    @abstractmethod
    def under(self, word: Word, *others: Self) -> Self:
        """The word, applied to this and to any further arguments."""

    @abstractmethod
    def entry(self, *indices: Self | int) -> Self: ...

    @abstractmethod
    def literal(self, rows: Rows) -> Self:
        """The matrix of this shape with these entries."""

    @abstractmethod
    def summed(self, vertex: str, part: str) -> Self: ...


_W = TypeVar("_W", bound=Written)


class WritingModel(SymbolicModel[_W]):
    """It writes a quantifier or a sum once, with a name for its variable."""

    def __init__(self, graph: Graph[_W]) -> None:
        super().__init__(graph)
        self.abbreviations: dict[str, str] = {}  # each may use those before it

    @abstractmethod
    def _vertex(self, name: str) -> _W: ...

    @abstractmethod
    def _vector(self, name: str, like: _W) -> _W:
        """A vector that `like` can multiply."""

    def for_each(self, part: str, says: Callable[[Any], Statement]) -> Statement:
        name, body = self._at_a_vertex(says)
        return ForEach(body, variable=name, part=part)

    def sum_over(self, part: str, term: Callable[[Any], Number]) -> Number:
        name, body = self._at_a_vertex(term)
        return Number(body.matrix.summed(name, part))

    def for_null_vectors(self, A: _W, says: Callable[[_W], Statement]) -> Statement:
        name, body = self._bound(VECTOR_NAMES, lambda name: says(self._vector(name, A)))
        self._declare(name, "a bound vector")
        return ForEachVector(body, vector=self._vector(name, A))

    def _at_a_vertex(self, function: Callable[[Any], Any]) -> tuple[str, Any]:
        return self._bound(VERTEX_NAMES, lambda name: function(self._vertex(name)))

    def _abbreviate(self, name: str, text: str) -> None:
        self.abbreviations[self._declare(name, "an abbreviation", text)] = text
