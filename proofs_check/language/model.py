"""What a claim may read: the paper's quantities, and the things that it quantifies over."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias

from jhf_ref.arithmetic.interface import M
from jhf_ref.arithmetic.rational import RationalMatrix
from jhf_ref.paper import Paper, predict


class GraphModel(Paper[M], ABC):
    @abstractmethod
    def arbitrary(self, name: str, rows: str, columns: str = "Y") -> M:
        """Any matrix of this shape: a free letter in a proof, seeded integers in a trial."""

    @abstractmethod
    def any_number(self, name: str, choices: Sequence[Fraction]) -> Any:
        """A positive factor of matrices: a symbol in TeX or Coq, one of `choices` in a trial."""

    @abstractmethod
    def directions(self, *rows: str) -> tuple[M, ...]:
        """Directions in which to move some variables together, one in each column of part "T".

        In a proof they are free letters. In a trial they are the whole coordinate basis.
        """

    def null_vectors(self, A: Any) -> M:
        """An x to follow the premise Ax = 0: any vector in a proof, a basis of N(A) in a trial."""
        return self.arbitrary(f"x{A.columns}", A.columns)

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
        return Paper(replace(self.graph, G=G))


AnyModel: TypeAlias = GraphModel[Any]
ExactModel: TypeAlias = GraphModel[RationalMatrix]
