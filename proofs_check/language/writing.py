"""What the models share that write a claim down, in Coq or in TeX, and compute nothing."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, Self, TypeAlias, TypeVar

from jhf_ref.arithmetic.interface import Matrix
from jhf_ref.paper import Graph
from proofs_check.language.model import GraphModel
from proofs_check.language.numbers import Number
from proofs_check.language.statements import Compound, ForEach, Statement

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


class WritingModel(GraphModel[_W]):
    """It writes a quantifier or a sum once, with a name for the vertex."""

    def __init__(self, graph: Graph[_W]) -> None:
        super().__init__(graph)
        self.abbreviations: dict[str, str] = {}  # each may use those before it
        self._depth = 0

    @abstractmethod
    def _vertex(self, name: str) -> _W: ...

    def for_each(self, part: str, says: Callable[[Any], Statement]) -> Statement:
        name, body = self._bound(says)
        return ForEach(body, vertex=name, part=part)

    def sum_over(self, part: str, term: Callable[[Any], Number]) -> Number:
        name, body = self._bound(term)
        return Number(body.matrix.summed(name, part))

    def _abbreviate(self, name: str, text: str) -> None:
        if self.abbreviations.setdefault(name, text) != text:
            raise TypeError(f"{name} stands for two things")

    def _bound(self, function: Callable[[Any], Any]) -> tuple[str, Any]:
        """A name that no enclosing quantifier has, and the function's value at it."""
        name = VERTEX_NAMES[self._depth]
        self._depth += 1
        body = _evaluated(function(self._vertex(name)))
        self._depth -= 1
        return name, body


def _evaluated(body: Any) -> Any:
    """A part that was left as a function might otherwise bind the same name again later."""
    if isinstance(body, Compound):
        body.parts = tuple(map(_evaluated, body))
    return body
