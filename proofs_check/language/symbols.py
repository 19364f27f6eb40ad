"""What a claim may quantify over besides the graph. Each model gives these a value of its own."""

import numbers
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias, TypeVar

from jhf_ref.errors import InvalidInputError
from proofs_check.language.statements import And, Statement, documented

Bound: TypeAlias = int | float | Fraction | str | None
_T = TypeVar("_T")


def as_typed(number: Any) -> Any:
    """A float stands for its shortest decimal, which is what a report prints: 0.9 is 9/10."""
    return Fraction(str(number)) if isinstance(number, float) else number


def _example(for_all: str, statement: str, parameters: str = "") -> Callable[[_T], _T]:
    return documented(statement, parameters, f", for_all={{{for_all}}}")


def _require_part(part: str, *allowed: str) -> None:
    if part not in allowed:
        raise InvalidInputError(f"the part is {' or '.join(map(repr, allowed))}, not {part!r}")


@_example(
    '"alpha": Real(at_least=0, below=1)',
    "PD(g.D - g.alpha * g.W)",
    "above, at_least, below, at_most : number or str, optional\n"
    '    Each is a number, "gamma", or the name of an earlier `Real`.',
)
@dataclass(frozen=True, kw_only=True)
class Real:
    """Any real number in a range."""

    above: Bound = None
    at_least: Bound = None
    below: Bound = None
    at_most: Bound = None

    def __post_init__(self) -> None:
        if None not in (self.above, self.at_least) or None not in (self.below, self.at_most):
            raise InvalidInputError("a range has at most one bound on each side")
        for bound in self.bounds:
            is_finite = isinstance(bound, numbers.Real) and abs(bound) < float("inf")
            if not (is_finite or isinstance(bound, str)):
                raise InvalidInputError(f"a bound is a finite number or a name, not {bound!r}")
        vars(self).update({name: as_typed(bound) for name, bound in vars(self).items()})
        ends: list[Any] = [bound for bound in self.bounds if not isinstance(bound, str)]
        is_closed = self.above is None and self.below is None
        if len(ends) == 2 and not (ends[0] < ends[1] or (is_closed and ends[0] == ends[1])):
            raise InvalidInputError(f"no number x has {self.range_of('x')}")

    @property
    def lower(self) -> Bound:
        return self.at_least if self.above is None else self.above

    @property
    def upper(self) -> Bound:
        return self.at_most if self.below is None else self.below

    @property
    def bounds(self) -> list[Bound]:
        return [bound for bound in (self.lower, self.upper) if bound is not None]

    def in_range(self, name: str, g: Any) -> Statement:
        return And(*self._comparisons(getattr(g, name), g))

    def _comparisons(self, x: Any, g: Any) -> Iterator[Statement]:
        def value(bound: Any) -> Any:
            return getattr(g, bound) if isinstance(bound, str) else Fraction(bound)

        if self.lower is not None:
            yield x >= value(self.lower) if self.above is None else x > value(self.lower)
        if self.upper is not None:
            yield x <= value(self.upper) if self.below is None else x < value(self.upper)

    def range_of(self, name: str) -> str:
        lower = f"{self.lower} {'≤' if self.above is None else '<'} "
        upper = f" {'≤' if self.below is None else '<'} {self.upper}"
        return ("" if self.lower is None else lower) + name + ("" if self.upper is None else upper)

    def __str__(self) -> str:
        return "a real number"


@_example('"v": Vector("LU")', "PSD(g.v.T @ g.Delta @ g.v)", 'part : {"L", "U", "LU"}')
@dataclass(frozen=True)
class Vector:
    """Any vector on these vertices. It is a column like Y_L."""

    part: str = "LU"

    def __post_init__(self) -> None:
        _require_part(self.part, "L", "U", "LU")

    def __str__(self) -> str:
        return "a vector on " + ("all vertices" if self.part == "LU" else self.part)


@_example('"E": Weights()', "PSD(g.replace(W=g.W + g.E).Delta - g.Delta)")
@dataclass(frozen=True)
class Weights:
    """Any symmetric, nonnegative matrix on the graph's vertices. A row may be zero."""

    def __str__(self) -> str:
        return "symmetric, nonnegative weights"


@_example('"U1": Subset("U")', "PD(g.U1.T @ g.D @ g.U1)", 'part : {"L", "U"}')
@dataclass(frozen=True)
class Subset:
    """Any nonempty set of the part's vertices, as their columns of the n × n identity."""

    part: str = "U"

    def __post_init__(self) -> None:
        _require_part(self.part, "L", "U")

    def __str__(self) -> str:
        return f"a nonempty subset of {self.part}"


@_example('"k": Vertex("U")', "PD(g.k.T @ g.D @ g.k)", 'part : {"L", "U"}')
class Vertex(Subset):
    """Any one vertex of the part, as its column of the n × n identity."""

    def __str__(self) -> str:
        return f"a vertex of {self.part}"


@_example(
    '"k": Vertex("U"), "R": Rest("k")',
    "Zero(g.k.T @ g.D @ g.R)",
    "of : str\n    The name of an earlier `Subset` or `Vertex`.",
)
@dataclass(frozen=True)
class Rest:
    """The other vertices of a subset's part, as their columns of the identity. It may be empty."""

    of: str

    def __str__(self) -> str:
        return f"the rest beside {self.of}"


Symbol: TypeAlias = Real | Vector | Weights | Subset | Rest
Symbols: TypeAlias = Mapping[str, Symbol]


def checked(symbols: Symbols, taken: frozenset[str]) -> dict[str, Symbol]:
    """A copy, if each name is free and each symbol refers only to those before it."""
    if not isinstance(symbols, Mapping):
        raise InvalidInputError('for_all is a dictionary, such as {"alpha": Real(above=0)}')
    earlier: dict[str, Symbol] = {}
    for name, symbol in symbols.items():
        if not (isinstance(name, str) and name.isidentifier()) or name.startswith("_"):
            raise InvalidInputError(f"{name!r} cannot be read as g.NAME", "choose another name")
        if name in taken:
            raise InvalidInputError(f"g.{name} has a meaning already", "choose another name")
        if not isinstance(symbol, Symbol):
            kinds = "Real(), Vector(), Weights(), Subset(), Vertex() or Rest(NAME)"
            raise InvalidInputError(f"{name} must be {kinds}, not {symbol!r}")
        if isinstance(symbol, Rest) and not isinstance(earlier.get(symbol.of), Subset):
            raise InvalidInputError(f"{name} needs a Subset or Vertex {symbol.of!r} before it")
        for bound in symbol.bounds if isinstance(symbol, Real) else ():
            is_name = isinstance(bound, str) and bound != "gamma"
            if is_name and not isinstance(earlier.get(str(bound)), Real):
                raise InvalidInputError(f"{name} needs a Real {bound!r} before it")
        earlier[name] = symbol
    return earlier


def subset_of(name: str, symbols: Symbols) -> tuple[str, Subset]:
    """The subset that a `Subset` or a `Rest` refers to, with its name."""
    symbol = symbols[name]
    if isinstance(symbol, Rest):
        return subset_of(symbol.of, symbols)
    if not isinstance(symbol, Subset):
        raise TypeError(f"{name} is not a set of vertices")
    return name, symbol


def column_part(name: str, symbols: Symbols) -> str:
    """The part that indexes a set's columns: "1" for a vertex, or else a letter of its own."""
    if isinstance(symbols[name], Vertex):
        return "1"
    return chr(ord("ⓐ") + list(symbols).index(name))


class Scope:
    """A model, with a claim's symbols as further attributes."""

    def __init__(self, model: Any, symbols: Symbols) -> None:
        self._model = model
        self._symbols = symbols

    def __getattr__(self, name: str) -> Any:
        if name in self._symbols:
            return self._model.symbol(name, self._symbols)
        return getattr(self._model, name)


def scoped(model: Any, symbols: Symbols) -> Any:
    return Scope(model, symbols) if symbols else model
