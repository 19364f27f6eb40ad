"""What a claim may read: the paper's quantities, and the things that it quantifies over."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, TypeAlias

from jhf_ref.arithmetic.interface import M
from jhf_ref.arithmetic.rational import RationalMatrix
from jhf_ref.paper import Graph, Paper, predict
from proofs_check.language.numbers import Number, trace
from proofs_check.language.statements import Compound, Statement
from proofs_check.language.symbols import Symbols

VECTOR_NAMES = "xyz"  # of bound vectors


class GraphModel(Paper[M], ABC):
    @abstractmethod
    def arbitrary(self, name: str, rows: str, columns: str = "Y") -> M:
        """Any matrix of this shape: a free letter in a proof, seeded integers in a trial."""

    @property
    @abstractmethod
    def gamma(self) -> Any:
        """γ as a number."""

    @abstractmethod
    def symbol(self, name: str, symbols: Symbols) -> Any:
        """The number or matrix that stands for one of a claim's symbols."""

    @abstractmethod
    def degrees(self, A: M) -> M:
        """diag(A1), the diagonal matrix of A's row sums."""

    @abstractmethod
    def _pseudoinverse(self, diagonal: M) -> M:
        """Remark 4's generalized inverse."""

    @abstractmethod
    def directions(self, *rows: str) -> tuple[M, ...]:
        """Directions in which to move some variables together, one in each column of part "T".

        In a proof they are free letters. In a trial they are the `coordinates`.
        """

    def coordinates(self, *rows: str) -> tuple[M, ...]:
        """The `directions` that are the whole coordinate basis of those variables."""
        raise TypeError("letters have no coordinates")

    def for_each(self, part: str, says: Callable[[Any], Statement]) -> Statement:
        """That something holds of each vertex of "L", "U" or "LU", which indexes an `entry`."""
        raise TypeError("letters have no entries")

    def sum_over(self, part: str, term: Callable[[Any], Number]) -> Number:
        raise TypeError("letters have no entries")

    def let(self, name: str, A: M) -> M:
        """A itself. A written statement defines it once, under this name."""
        return A

    def size_of(self, part: str) -> Number:
        """The number of vertices in "L", "U" or "LU"."""
        return trace(self.I.block(part, part))

    @abstractmethod
    def for_null_vectors(self, A: M, says: Callable[[M], Statement]) -> Statement:
        """Bind an x for the premise Ax = 0: any vector in a proof, a basis of N(A) in a trial."""

    def any_penalty(self) -> "GraphModel[M]":
        """This graph with γI replaced by any positive definite matrix, as a symbol G already is."""
        return self

    @cached_property
    def predicted_at_vertices(self) -> M:
        """Remark 5, for new cases whose similarities are the rows of W."""
        return predict(self.W, self.D, self.Y(self.Y_hat_U))

    @cached_property
    def predicted_between(self) -> M:
        """Remark 5, for new cases whose similarities are the rows of WS, with W's row sums."""
        return predict(self.W @ self.S, self.D, self.Y(self.Y_hat_U))

    def with_penalty(self, G: M) -> Paper[M]:
        return Paper(dataclasses.replace(self.graph, G=G))

    def replace(self, *, W: M | None = None, gamma: Any = None, Y_L: M | None = None) -> Paper[M]:
        """The paper's formulas on the same vertices, with other weights, γ or labels."""
        changes = {} if W is None else self._read_from(W)
        if gamma is not None:
            changes["G"] = gamma * self.I.UU
        if Y_L is not None:
            changes["Y_L"] = Y_L
        return Paper(dataclasses.replace(self.graph, **changes))

    def _read_from(self, W: M) -> dict[str, M]:
        fields = {"W": W, "D": self.degrees(W)}
        for at in ("LL", "LU", "UL", "UU"):
            fields[f"D_tilde_{at}"] = self.degrees(getattr(W, at))
        for at in ("LL", "LU", "UL"):
            fields[f"D_tilde_{at}_pinv"] = self._pseudoinverse(fields[f"D_tilde_{at}"])
        return fields


class SymbolicModel(GraphModel[M]):
    """Its variables are names. Two that a trial tells apart must never share one."""

    def __init__(self, graph: Graph[M]) -> None:
        super().__init__(graph)
        self._meanings: dict[str, object] = {}
        self._enclosing: list[str] = []  # the variables of the quantifiers now being read

    def _declare(self, name: str, *meaning: object) -> str:
        if self._meanings.setdefault(name, meaning) != meaning:
            raise TypeError(f"{name} stands for two things")
        return name

    def _declare_directions(self, rows: Sequence[str]) -> None:
        """In a trial the part "T" has a size for each list of parts, and here it has only one."""
        self._declare("the part T", *rows)

    def _bound(self, names: str, body_at: Callable[[str], Any]) -> tuple[str, Any]:
        """The first of these letters that no enclosing quantifier has, and the body at it."""
        name = next((each for each in names if each not in self._enclosing), None)
        if name is None:
            raise TypeError(f"at most {len(names)} such quantifiers can be nested")
        self._enclosing.append(name)
        try:
            return name, _evaluated(body_at(name))
        finally:
            self._enclosing.pop()


def _evaluated(body: Any) -> Any:
    """A part that was left as a function might otherwise bind the same name again later."""
    if callable(body):
        return _evaluated(body())
    if isinstance(body, Compound):
        body.parts = tuple(map(_evaluated, body))
    return body


AnyModel: TypeAlias = GraphModel[Any]
ExactModel: TypeAlias = GraphModel[RationalMatrix]
