"""The formula that a function builds, kept as data that can be printed and evaluated."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, fields
from fractions import Fraction
from functools import partial
from numbers import Real
from typing import Any, NoReturn

from jhf_ref.arithmetic.interface import Matrix
from jhf_ref.paper import QUANTITY_NAMES
from proofs_check.language import symbols as kinds
from proofs_check.language.numbers import Number
from proofs_check.language.statements import (
    AboveZero,
    AtLeastZero,
    Atom,
    Compound,
    Implies,
    Statement,
)

_MATRICES = frozenset(["W", "G", "I", "Y_L", "ones", *QUANTITY_NAMES])
_METHODS = frozenset(["Y", "harmonic", "boundary", "objective", "arbitrary"])
_COMPARISONS: dict[object, str] = {AtLeastZero: ">=", AboveZero: ">"}
_SUM, _PRODUCT, _ATOM = range(3)  # how tightly a text binds


class _NeedsNumbers(BaseException):
    """A function asks what symbols cannot answer. Its own `except` must not hide that."""


def _unanswerable(name: str) -> NoReturn:
    if name.startswith("__"):  # NumPy and Python probe for protocols.
        raise AttributeError(name)
    raise _NeedsNumbers


class _Term(Matrix):
    """An operation and its operands, which are terms or constants."""

    def __init__(
        self, text: str, binding: int, operation: Callable[..., Any], *operands: object
    ) -> None:
        if not all(isinstance(each, _Term | Real | str) for each in operands):
            raise _NeedsNumbers
        self._text = text
        self._binding = binding
        self._operation = operation
        self._operands = operands

    def __str__(self) -> str:
        return self._text

    def __getattr__(self, name: str) -> NoReturn:
        _unanswerable(name)

    def __eq__(self, other: object) -> NoReturn:
        raise _NeedsNumbers

    def __bool__(self) -> NoReturn:
        raise _NeedsNumbers

    def __hash__(self) -> NoReturn:
        raise _NeedsNumbers

    def __add__(self, other: "_Term") -> "_Term":
        text = f"{self} + {_enclosed(other, _PRODUCT)}"
        return _Term(text, _SUM, operator.add, self, other)

    def __sub__(self, other: "_Term") -> "_Term":
        text = f"{self} - {_enclosed(other, _PRODUCT)}"
        return _Term(text, _SUM, operator.sub, self, other)

    def __neg__(self) -> "_Term":
        return _Term(f"-{_enclosed(self, _ATOM)}", _PRODUCT, operator.neg, self)

    def __matmul__(self, other: "_Term") -> "_Term":
        text = f"{_enclosed(self, _PRODUCT)} @ {_enclosed(other, _ATOM)}"
        return _Term(text, _PRODUCT, operator.matmul, self, other)

    def __rmul__(self, scalar: object) -> "_Term":
        text = "0" if scalar == 0 else f"{scalar} * {_enclosed(self, _ATOM)}"
        return _Term(text, _PRODUCT, operator.mul, kinds.as_typed(scalar), self)

    def times(self, number: "_Term") -> "_Term":
        text = f"{_enclosed(number, _PRODUCT)} * {_enclosed(self, _ATOM)}"
        return _Term(text, _PRODUCT, lambda A, x: A.times(x), self, number)

    def diagonal_sum(self) -> "_Term":
        return _Term(f"trace({self})", _ATOM, operator.methodcaller("diagonal_sum"), self)

    def constant(self, value: int | Fraction) -> "_Term":
        binding = _ATOM if str(value).replace(".", "").isdigit() else _PRODUCT
        return _Term(str(value), binding, lambda x, c: x.constant(c), self, kinds.as_typed(value))

    @property
    def T(self) -> "_Term":
        return _Term(f"{_enclosed(self, _ATOM)}.T", _ATOM, operator.attrgetter("T"), self)

    def inverse(self) -> "_Term":
        return self._method("inverse")

    def identity(self) -> "_Term":
        return self._method("identity")

    def solve(self, right: "_Term") -> "_Term":
        return self._method("solve", right)

    def above(self, below: "_Term") -> "_Term":
        return self._method("above", below)

    def part(self, rows: str) -> "_Term":
        return self._method("part", rows, spelled=rows if rows in ("L", "U") else "")

    def block(self, rows: str, columns: str) -> "_Term":
        has_name = {rows, columns} <= {"L", "U"}
        return self._method("block", rows, columns, spelled=rows + columns if has_name else "")

    def _method(self, name: str, *arguments: object, spelled: str = "") -> "_Term":
        def call(matrix: Any, *values: Any) -> Any:
            return getattr(matrix, name)(*values)

        listed = ", ".join(map(str, arguments))
        suffix = spelled or f"{name}({listed})"
        return _Term(f"{_enclosed(self, _ATOM)}.{suffix}", _ATOM, call, self, *arguments)


def _enclosed(term: _Term, binding: int) -> str:
    return str(term) if term._binding >= binding else f"({term})"


_GRAPH = _Term("g", _ATOM, NotImplemented)  # Each evaluation is given its value.


class _Quantities:
    """What a function gets in place of the paper's formulas on a graph."""

    def __init__(self, graph: _Term) -> None:
        self._graph = graph
        self._prefix = "" if graph is _GRAPH else f"{graph}."

    def __getattr__(self, name: str) -> Any:
        if name in _MATRICES:
            return _Term(self._prefix + name, _ATOM, operator.attrgetter(name), self._graph)
        if name in _METHODS:
            return partial(self._call, name)
        _unanswerable(name)

    def _call(self, name: str, /, *arguments: object, **keywords: object) -> _Term:
        def call(g: Any, *values: Any) -> Any:
            by_name = dict(zip(keywords, values[len(arguments) :], strict=True))
            return getattr(g, name)(*values[: len(arguments)], **by_name)

        operands = list(map(_operand, [*arguments, *keywords.values()]))
        labels = [*("" for _ in arguments), *(f"{key}=" for key in keywords)]
        listed = ", ".join(f"{label}{each}" for label, each in zip(labels, operands, strict=True))
        return _Term(f"{self._prefix}{name}({listed})", _ATOM, call, self._graph, *operands)


def _operand(argument: object) -> object:
    if isinstance(argument, Number):
        return _Term(str(argument.matrix), _ATOM, Number, argument.matrix)
    return kinds.as_typed(argument)


class _Symbols(_Quantities):
    """What a function gets in place of its own graph."""

    def __init__(self) -> None:
        super().__init__(_GRAPH)

    @property
    def gamma(self) -> Number:
        return _number("gamma")

    def symbol(self, name: str, symbols: kinds.Symbols) -> _Term | Number:
        if isinstance(symbols[name], kinds.Real):
            return _number(name)
        return _Term(name, _ATOM, operator.attrgetter(name), _GRAPH)

    def degrees(self, A: _Term) -> _Term:
        return self._call("degrees", A)

    def replace(self, **changes: object) -> _Quantities:
        return _Quantities(self._call("replace", **changes))


def _number(name: str) -> Number:
    def as_matrix(g: Any) -> Any:
        value = getattr(g, name)
        return value.matrix if isinstance(value, Number) else value * g.ones.T.identity()

    return Number(_Term(name, _ATOM, as_matrix, _GRAPH))


@dataclass(frozen=True, eq=False)
class Recorded:
    """A statement on symbols. Called on a graph, it gives the same statement on that graph."""

    kind: Callable[..., Statement]
    parts: "tuple[Recorded, ...] | tuple[_Term, ...]"
    is_deferred: bool  # whether it was written as `lambda: ...`, to be evaluated only if needed

    def __str__(self) -> str:
        if self.kind in _COMPARISONS:
            return f"{self.parts[0]} {_COMPARISONS[self.kind]} 0"
        return f"{self.kind.__name__}({', '.join(map(str, self.parts))})"

    def __call__(self, g: Any) -> Statement:
        return self._statement({id(_GRAPH): g})

    def _statement(self, values: dict[int, Any]) -> Statement:
        parts = []
        for part in self.parts:
            if isinstance(part, _Term):
                parts.append(_value(part, values))
            elif part.is_deferred or self.kind is Implies:  # A premise may guard an inverse.
                parts.append(partial(part._statement, values))
            else:
                parts.append(part._statement(values))
        return self.kind(*parts)


def _value(operand: object, values: dict[int, Any]) -> Any:
    """`values` holds the terms that are already evaluated, by identity."""
    if not isinstance(operand, _Term):
        return operand
    if id(operand) not in values:
        arguments = [_value(each, values) for each in operand._operands]
        values[id(operand)] = operand._operation(*arguments)
    return values[id(operand)]


def record(formula: Callable[[Any], Statement], symbols: kinds.Symbols) -> Recorded | None:
    """None if it cannot be written in symbols. A slip in it will show on numbers too."""
    try:
        return _recorded(formula(kinds.scoped(_Symbols(), symbols)))
    except (_NeedsNumbers, Exception):
        return None


def _recorded(part: object) -> Recorded:
    is_deferred = callable(part)
    statement = part() if callable(part) else part
    if isinstance(statement, Compound):
        return Recorded(type(statement), tuple(map(_recorded, statement.parts)), is_deferred)
    if not isinstance(statement, Atom):
        raise _NeedsNumbers
    matrices = tuple(getattr(statement, field.name) for field in fields(statement))
    if not all(isinstance(matrix, _Term) for matrix in matrices):
        raise _NeedsNumbers
    return Recorded(type(statement), matrices, is_deferred)
