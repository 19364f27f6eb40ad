"""The paper's formulas on one numeric graph, as a model that claims can read; and its matrices."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import repeat
from random import Random
from typing import Any, Self, cast

import numpy as np
from flint import arb

from jhf_ref.arithmetic.balls import BallMatrix
from jhf_ref.arithmetic.interface import SingularError
from jhf_ref.arithmetic.numeric import Axis, N, Numeric, length
from jhf_ref.arithmetic.rational import RationalMatrix
from jhf_ref.paper import Graph, numeric_graph
from jhf_ref.problem import Problem
from jhf_ref.validation import Array
from proofs_check.language.case import ExactCase
from proofs_check.language.model import GraphModel

EPSILON = 2.0**-52
_BALL = np.dtype([("middle", float), ("radius", float)])


def balls(middle: Array, radius: Any) -> Array:
    entries = np.empty(middle.shape, _BALL)
    entries["middle"], entries["radius"] = middle, radius
    return entries


class FloatBalls(Numeric):
    """float64 with a running error bound, the error that a formula's conditioning permits.

    The bounds are the textbook ones, and ignore underflow: they are tolerances, not proofs.
    """

    @property
    def middle(self) -> Array:
        return self.entries["middle"]

    @property
    def radius(self) -> Array:
        return self.entries["radius"]

    @classmethod
    def enclosing(cls, matrix: Numeric) -> "FloatBalls":
        """A rational or Arb matrix, rounded."""
        if isinstance(matrix, FloatBalls):
            return matrix
        # python-flint 0.8 has no float() of a rational.
        entries = matrix.fractions() if isinstance(matrix, RationalMatrix) else matrix.entries
        middle = entries.astype(float)
        radius = EPSILON * abs(middle)
        if isinstance(matrix, BallMatrix):
            radius += np.asarray(np.frompyfunc(arb.rad, 1, 1)(matrix.entries), dtype=float)
        return cls(balls(middle, radius), matrix.rows, matrix.columns)

    @staticmethod
    def _converted(values: Array) -> Array:
        middle = values.astype(float)
        return balls(middle, EPSILON * abs(middle) * (middle != values))

    @staticmethod
    def _sum(A: Array, B: Array) -> Array:
        middle = A["middle"] + B["middle"]
        return balls(middle, A["radius"] + B["radius"] + EPSILON * abs(middle))

    def __rmul__(self, scalar: int | Fraction) -> Self:
        middle = float(scalar) * self.middle
        rounding = 0 if abs(scalar) == 1 else 2 * EPSILON * abs(middle)
        return self._like(balls(middle, abs(float(scalar)) * self.radius + rounding))

    # The search for counterexamples builds thousands of small graphs, so these go the short way.
    @classmethod
    def zeros(cls, rows: Axis, columns: Axis) -> Self:
        return cls(np.zeros((length(rows), length(columns)), _BALL), rows, columns)

    @cached_property
    def is_zero(self) -> Array:
        return np.asarray((self.middle == 0) & (self.radius == 0))

    def block(self, rows: str, columns: str) -> Self:
        if self.rows != self.columns or len(self.rows) != 2 or len(rows + columns) != 2:
            return super().block(rows, columns)
        first, second = self.rows
        parts = {first[0]: (slice(first[1]), first), second[0]: (slice(first[1], None), second)}
        (i, row), (j, column) = parts[rows], parts[columns]
        return type(self)(self.entries[i, j], (row,), (column,))

    def row_sums(self) -> Self:
        rounding = self.middle.shape[1] * EPSILON * abs(self.middle)
        return self._diagonal(balls(self.middle.sum(axis=1), (self.radius + rounding).sum(axis=1)))

    def diagonal_pseudoinverse(self) -> Self:
        middle, radius = self.middle.diagonal(), self.radius.diagonal()
        if (2 * radius > abs(middle)).any():
            raise SingularError("a diagonal entry is zero to round-off")
        inverse = 1 / np.where(middle == 0, np.inf, middle)
        error = abs(inverse) * (2 * radius * abs(inverse) + 2 * EPSILON)
        return self._diagonal(balls(inverse, error))

    @staticmethod
    def _product(A: Array, B: Array) -> Array:
        a, b = np.ascontiguousarray(A["middle"]), np.ascontiguousarray(B["middle"])
        spread = abs(a) @ (B["radius"] + len(b) * EPSILON * abs(b))
        return balls(a @ b, spread + A["radius"].copy() @ (abs(b) + B["radius"]))

    @staticmethod
    def _solution(A: Array, B: Array) -> Array:
        a, b = A["middle"], B["middle"]
        try:
            inverse, x = np.linalg.inv(a), np.linalg.solve(a, b)
        except np.linalg.LinAlgError:
            raise SingularError("the matrix is singular in float64") from None
        perturbation = A["radius"] + len(a) * EPSILON * abs(a)
        growth = abs(inverse) @ perturbation.sum(axis=1)
        if not growth.max() < 0.5:
            raise SingularError("the matrix is singular to round-off")
        first_order = abs(inverse) @ (abs(b - a @ x) + B["radius"] + perturbation @ abs(x))
        return balls(x, first_order + 2 * np.outer(growth, first_order.max(axis=0)))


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
