"""The paper's formulas on one numeric graph, as a model that claims can read."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import repeat
from random import Random
from typing import Any, cast

import numpy as np

from jhf_ref.arithmetic.numeric import Axis, N, length
from jhf_ref.arithmetic.rational import RationalMatrix
from jhf_ref.paper import Graph, numeric_graph
from jhf_ref.problem import Problem
from jhf_ref.validation import Array
from proofs_check.language.case import ExactCase
from proofs_check.language.model import GraphModel


class NumericModel(GraphModel[N]):
    """`salt` seeds the arbitrary matrices, so that they are the same in every arithmetic."""

    def __init__(self, graph: Graph[N], salt: str = "") -> None:
        super().__init__(graph)
        self._salt = salt

    @property
    def gamma(self) -> Any:
        """γ as a number, for a claim that is only to be tested. A proof reads the matrix G = γI."""
        return cast(Any, self.G).fractions()[0, 0]

    def arbitrary(self, name: str, rows: str, columns: str = "Y") -> N:
        random = Random(f"{self._salt} {name}")
        shape = length(self._axis(rows)), length(self._axis(columns))
        # Zero now and then on a drawn graph, so that "equal only at the optimum" meets both sides.
        choices = [0] if self._salt and random.random() < 0.4 else range(-4, 5)
        entries = np.reshape(random.choices(choices, k=shape[0] * shape[1]), shape)
        return self.W.of(entries, self._axis(rows), self._axis(columns))

    def any_number(self, name: str, choices: Sequence[Fraction]) -> Fraction:
        return Random(f"{self._salt} {name}").choice(choices)

    def directions(self, *rows: str) -> tuple[N, ...]:
        axes = [self._axis(parts) for parts in rows]
        ends = np.cumsum([length(axis) for axis in axes])
        pieces = np.split(np.eye(ends[-1], dtype=int), ends[:-1])
        return tuple(map(self.W.of, pieces, axes, repeat((("T", int(ends[-1])),))))

    def null_vectors(self, A: Any) -> N:
        return cast(N, A.null_space())

    def any_penalty(self) -> "NumericModel[N]":
        factor = self.arbitrary("penalty", "U", "U")
        G = Fraction(1, 8) * (factor.T @ factor + self.I.UU)
        return NumericModel(replace(self.graph, G=G), self._salt)

    def _axis(self, parts: str) -> Axis:
        sizes = dict(self.W.rows + self.Y_L.columns)
        return tuple((part, sizes[part]) for part in parts)


def salt(y: Sequence[Fraction | None] | Array, gamma: Fraction | float) -> str:
    """The same for a case in floats and in rationals."""
    return f"{np.array(y, dtype=float).tolist()} {float(gamma)}"


def exact_model(case: ExactCase) -> NumericModel[RationalMatrix]:
    return NumericModel(numeric_graph(RationalMatrix, case.problem(), case.gamma))


def reweighted(g: GraphModel[RationalMatrix], W: RationalMatrix) -> NumericModel[RationalMatrix]:
    """The same labels and penalty on other weights."""
    labels = g.Y_L.fractions()
    problem = Problem(W.fractions(), np.arange(len(labels)), labels, single_response=False)
    return NumericModel(replace(numeric_graph(RationalMatrix, problem), G=g.G))
