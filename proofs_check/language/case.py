"""One graph, its labels and one γ: what a claim is tried on."""

import json
import re
from collections.abc import Container, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Self

import numpy as np

from jhf_ref.errors import InvalidInputError
from jhf_ref.problem import Problem
from jhf_ref.validation import checked_gamma, refuse_past, vertex_count
from proofs_check.language import drawing

MAX_EXACT_VERTICES = 16
# No exponent, which would let a short text stand for an enormous number.
_RATIONAL = re.compile(r"-?\d{1,400}(/[1-9]\d{0,400}|\.\d{1,400})?")


@dataclass(frozen=True)
class ExactCase:
    """A graph, its labels and one γ, in exact numbers.

    Attributes
    ----------
    W : tuple of n tuples of n Fractions
    y : tuple of n Fractions
        None marks an unlabeled vertex.
    gamma : Fraction
    values : tuple of pairs
        The name and value of each of a claim's symbols: a Fraction, or a tuple or a matrix of
        them over all n vertices. A subset is a mask of 0 and 1.

    Examples
    --------
    >>> print(ExactCase.of([[1, 0.5], [0.5, 1]], [1, None], 2))
    W = [[1, 1/2], [1/2, 1]], y = [1, ?], γ = 2
    """

    W: tuple[tuple[Fraction, ...], ...]
    y: tuple[Fraction | None, ...]
    gamma: Fraction
    values: tuple[tuple[str, Any], ...] = ()

    @classmethod
    def of(cls, W: Any, y: Any, gamma: Any) -> Self:
        refuse_past(vertex_count(W), MAX_EXACT_VERTICES, "vertices", "use --graph")
        problem = Problem.of(W, y, rational=True)
        if not (problem.single_response and problem.unlabeled.size):
            raise InvalidInputError("a case needs one response and an unlabeled vertex")
        labels = dict(zip(problem.labeled, problem.Y_L[:, 0], strict=True))
        y = tuple(labels.get(vertex) for vertex in range(problem.n))
        return cls(tuple(map(tuple, problem.W)), y, Fraction(checked_gamma(gamma, rational=True)))

    @classmethod
    def from_edges(cls, edges: dict[str, str], y: list[int | None], gamma: str = "0") -> Self:
        """A unit diagonal, and the weight `edges["ij"]` between vertices i and j."""
        W = np.eye(len(y), dtype=int).astype(object)
        for pair, weight in edges.items():
            i, j = map(int, pair)
            W[i, j] = W[j, i] = Fraction(weight)
        return cls.of(W, y, Fraction(gamma))

    @classmethod
    def from_json(cls, text: str) -> "ExactCase":
        try:
            fields = json.loads(text, parse_int=str, parse_float=str, parse_constant=str)
            W, y, gamma = (_numbers(fields[name]) for name in ("W", "y", "gamma"))
            values = {name: _numbers(value) for name, value in fields.get("values", {}).items()}
            values = {name: _frozen(value) for name, value in values.items()}
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            raise InvalidInputError(
                f'a case is JSON with "W", "y" and "gamma", and numbers such as "1/3": {error}'
            ) from None
        case = cls.of(W, y, gamma)
        for name, value in values.items():
            if set(np.shape(value)) - {case.n} or np.ndim(value) > 2:
                raise InvalidInputError(f"{name} needs one number, or one for each vertex or pair")
        return case.with_values(values)

    def as_fields(self) -> dict[str, Any]:
        fields = {"W": self.W, "y": self.y, "gamma": self.gamma}
        return fields | {"values": dict(self.values)} if self.values else fields

    def to_json(self) -> str:
        return json.dumps(self.as_fields(), default=str, separators=(",", ":"))

    def with_values(self, values: Mapping[str, Any]) -> "ExactCase":
        return replace(self, values=tuple((name, _frozen(x)) for name, x in values.items()))

    def problem(self) -> Problem:
        labeled = [i for i, label in enumerate(self.y) if label is not None]
        Y_L = np.array([[self.y[i]] for i in labeled], dtype=object)
        return Problem(np.array(self.W, dtype=object), np.array(labeled), Y_L, True)

    @property
    def n(self) -> int:
        return len(self.y)

    def at_gamma(self, gamma: Fraction | int | str) -> "ExactCase":
        return replace(self, gamma=Fraction(gamma))

    def without(self, vertices: Container[int]) -> "ExactCase":
        kept = [i for i in range(self.n) if i not in vertices]
        W = tuple(tuple(self.W[i][j] for j in kept) for i in kept)
        values = {name: restricted(value, kept) for name, value in self.values}
        return ExactCase(W, tuple(self.y[i] for i in kept), self.gamma).with_values(values)

    def __hash__(self) -> int:
        # A case is looked up once for each claim, and a `Fraction` is slow to hash.
        return hash((self.W[0], self.y, self.gamma))

    @property
    def is_discriminating(self) -> bool:
        """Whether no block is a scalar and the labels differ; most slips show only then."""
        return self.y.count(None) >= 2 and len(set(self.y) - {None}) >= 2

    def __str__(self) -> str:
        values = (f"{name} = {drawing.value(value)}" for name, value in self.values)
        return ", ".join([drawing.graph(self.W, self.y), f"γ = {self.gamma}", *values])


def restricted(value: Any, vertices: list[int]) -> Any:
    """A symbol's value on these vertices."""
    return np.asarray(value)[np.ix_(*[vertices] * np.ndim(value))] if np.ndim(value) else value


def _frozen(value: Any) -> Any:
    if np.ndim(value):
        return tuple(map(_frozen, value))
    return Fraction(np.asarray(value).item())


def _numbers(value: Any) -> Any:
    if isinstance(value, list):
        return [_numbers(item) for item in value]
    if value is not None and not _RATIONAL.fullmatch(value):
        raise ValueError(f"{value!r} is not one")
    return None if value is None else Fraction(value)
