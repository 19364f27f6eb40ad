"""The paper's formulas on one numeric graph, as a model that claims can read."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial, reduce
from itertools import repeat
from operator import add
from random import Random
from typing import Any, Self, cast

import numpy as np

from jhf_ref.arithmetic.numeric import ONE, Axis, N, length
from jhf_ref.arithmetic.rational import RationalMatrix
from jhf_ref.paper import Graph, labeled_first, numeric_graph
from jhf_ref.validation import Array
from proofs_check.language.case import ExactCase
from proofs_check.language.model import GraphModel
from proofs_check.language.numbers import Number
from proofs_check.language.statements import ForEach, Statement
from proofs_check.language.symbols import (
    Real,
    Rest,
    Symbols,
    Vector,
    Weights,
    column_part,
    subset_of,
)
from proofs_check.trials.values import Point


class NumericModel(GraphModel[N]):
    """`salt` seeds the arbitrary matrices, so that they are the same in every arithmetic."""

    def __init__(self, graph: Graph[N], point: Point, salt: str = "") -> None:
        super().__init__(graph)
        self._point = point
        self._salt = salt

    @classmethod
    def at(cls, point: Point, kind: type[N], salt: str = "") -> Self:
        return cls(numeric_graph(kind, point.problem, point.gamma), point, salt)

    @property
    def gamma(self) -> Any:
        return self._point.gamma

    def symbol(self, name: str, symbols: Symbols) -> Any:
        symbol = symbols[name]
        values = self._point.values(symbols)
        if isinstance(symbol, Real):
            return values[name]
        order = labeled_first(self._point.problem)
        vertices = self.W.rows
        if isinstance(symbol, Weights):
            return self.W.of(values[name][np.ix_(order, order)], vertices, vertices)
        if isinstance(symbol, Vector):
            return self.W.of(values[name][order, None], vertices, (("Y", 1),)).part(symbol.part)
        subset_name, subset = subset_of(name, symbols)
        is_member = values[subset_name] != 0
        if isinstance(symbol, Rest):
            is_member = self._point.mask(subset.part) & ~is_member
        columns = np.eye(len(order), dtype=int)[:, is_member[order]]
        return self.W.of(columns, vertices, ((column_part(name, symbols), columns.shape[1]),))

    def degrees(self, A: N) -> N:
        return A.row_sums()

    def _pseudoinverse(self, diagonal: N) -> N:
        return diagonal.diagonal_pseudoinverse()

    def arbitrary(self, name: str, rows: str, columns: str = "Y") -> N:
        random = Random(f"{self._salt} {name}")
        shape = length(self._axis(rows)), length(self._axis(columns))
        # Zero now and then on a drawn graph, so that "equal only at the optimum" meets both sides.
        choices = [0] if self._salt and random.random() < 0.4 else range(-4, 5)
        entries = np.reshape(random.choices(choices, k=shape[0] * shape[1]), shape)
        return self.W.of(entries, self._axis(rows), self._axis(columns))

    def for_each(self, part: str, says: Callable[[Any], Statement]) -> Statement:
        return ForEach(*(partial(says, i) for i in range(length(self._axis(part)))))

    def sum_over(self, part: str, term: Callable[[Any], Number]) -> Number:
        return reduce(add, map(term, range(length(self._axis(part)))))

    def directions(self, *rows: str) -> tuple[N, ...]:
        return self.coordinates(*rows)

    def coordinates(self, *rows: str) -> tuple[N, ...]:
        axes = [self._axis(parts) for parts in rows]
        ends = np.cumsum([length(axis) for axis in axes])
        pieces = np.split(np.eye(ends[-1], dtype=int), ends[:-1])
        return tuple(map(self.W.of, pieces, axes, repeat((("T", int(ends[-1])),))))

    def for_null_vectors(self, A: N, says: Callable[[N], Statement]) -> Statement:
        return says(self.null_vectors(A))

    def null_vectors(self, A: Any) -> N:
        return cast(N, A.null_space())

    def any_penalty(self) -> "NumericModel[N]":
        factor = self.arbitrary("penalty", "U", "U")
        G = Fraction(1, 8) * (factor.T @ factor + self.I.UU)
        return NumericModel(replace(self.graph, G=G), self._point, self._salt)

    def _axis(self, parts: str) -> Axis:
        sizes = dict(self.W.rows + self.Y_L.columns + ONE)
        return tuple((part, sizes[part]) for part in parts)


def salt(y: Sequence[Fraction | None] | Array, gamma: Fraction | float) -> str:
    """The same for a case in floats and in rationals."""
    return f"{np.array(y, dtype=float).tolist()} {float(gamma)}"


def exact_model(case: ExactCase) -> NumericModel[RationalMatrix]:
    return NumericModel.at(Point(case.problem(), case.gamma), RationalMatrix)
