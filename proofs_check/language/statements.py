"""What a claim can say. A statement is data: each kind of check gives it a meaning of its own."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from inspect import cleandoc
from types import FunctionType
from typing import Any, TypeAlias, TypeVar

from jhf_ref.arithmetic.interface import Matrix
from jhf_ref.errors import InvalidInputError

_T = TypeVar("_T")
_SQUARE = "matrix : matrix of the graph, of shape (m, m)"
_PARTS = "*parts : statements, or functions of no argument that return one"
_PARAMETERS = """

Parameters
----------
{}"""
_EXAMPLES = """

Examples
--------
>>> from proofs_check import *
>>> said = lambda g: {example}
>>> true = claim("example"{options})(said)
>>> check(true, W=[[1, 0.5], [0.5, 1]], labeled=[0]).passed
True
"""


def documented(example: str, parameters: str = _SQUARE, options: str = "") -> Callable[[_T], _T]:
    """Add the sections that the docstrings of all public statements and symbols share."""

    def add(thing: _T) -> _T:
        listed = _PARAMETERS.format(parameters) if parameters else ""
        examples = _EXAMPLES.format(example=example, options=options)
        thing.__doc__ = cleandoc(thing.__doc__ or "") + listed + examples
        return thing

    return add


class Boxed:
    """A number that is held as a 1 × 1 matrix. A statement about it is one about that matrix."""

    def __init__(self, matrix: Any) -> None:
        self.matrix = matrix

    def like(self, number: Any) -> Any:
        """Another number as a matrix of the same type."""
        if isinstance(number, Boxed):
            return number.matrix
        if isinstance(number, Matrix):
            raise TypeError("a number and a matrix cannot be added or compared; multiply I by it")
        return self.matrix.constant(number)


class _Undecided:
    def __post_init__(self) -> None:
        operands = vars(self)
        number = next((each for each in operands.values() if isinstance(each, Boxed)), None)
        if number is not None:
            operands.update({name: number.like(each) for name, each in operands.items()})

    def __bool__(self) -> bool:
        # Python's `a and b` would drop a unseen.
        raise InvalidInputError(
            "a statement is neither true nor false until it is checked",
            "join statements with And, Either, Implies and Iff",
        )


@documented("Equal(g.D @ g.S, g.W)", "left, right : matrices of the graph, of one shape")
@dataclass(frozen=True)
class Equal(_Undecided):
    """Two matrices are equal, or two numbers."""

    left: Any
    right: Any


@documented("Zero(g.Delta @ g.ones)", "matrix : matrix of the graph, of any shape")
def Zero(matrix: Any) -> Equal:
    """A matrix is zero. This returns an `Equal`."""
    return Equal(matrix, 0 * matrix)


@dataclass(frozen=True)
class _Property(_Undecided):
    matrix: Any


@documented("PSD(g.Delta)")
class PSD(_Property):
    """A matrix is symmetric and positive semidefinite."""


@documented("PD(g.D)")
class PD(_Property):
    """A matrix is symmetric and positive definite."""


class AtLeastZero(PSD):
    """What `>=` and `<=` make of two numbers."""


class AboveZero(PD):
    """What `>` and `<` make of two numbers."""


@documented("Nonnegative(g.S)", "matrix : matrix of the graph, of any shape")
class Nonnegative(_Property):
    """No entry of a matrix is negative."""


@documented("Invertible(g.Delta.UU)")
class Invertible(_Property):
    """A matrix has an inverse."""


@documented("SpectrumIn01(g.S)")
class SpectrumIn01(_Property):
    """Every eigenvalue is real and lies in [0, 1]."""


@documented("RadiusBelowOne(g.S.UU)")
class RadiusBelowOne(_Property):
    """Every eigenvalue has modulus below 1."""


@dataclass(frozen=True)
class PositiveOnNullSpace(_Undecided):
    """vᵀ·form·v > 0 for each nonzero v in the null space of `of`. Both are symmetric."""

    form: Any
    of: Any


class Compound(_Undecided):
    """A part may be a function, so that it can use an inverse that an earlier part vouches for."""

    def __init__(self, *parts: "Statement | Callable[[], Statement]") -> None:
        if not parts:
            raise ValueError("a compound statement with no parts says nothing")
        self.parts = parts
        _refuse_twins(list(self._functions()))

    def _functions(self) -> Iterator[FunctionType]:
        """The parts that are functions, at any depth."""
        for part in self.parts:
            if isinstance(part, Compound):
                yield from part._functions()
            elif isinstance(part, FunctionType):
                yield part

    def __iter__(self) -> Iterator["Statement"]:
        return (part() if callable(part) else part for part in self.parts)


def _refuse_twins(functions: list[FunctionType]) -> None:
    """Refuse two functions that were made from one text and read the very same variables.

    They can only say the same thing. So a loop that made them has changed something that they read
    too late, by whatever way.
    """
    first_of: dict[tuple[int, ...], FunctionType] = {}
    for function in functions:
        defaults = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
        variables = [function.__code__, *(function.__closure__ or ()), *defaults]
        if first_of.setdefault(tuple(map(id, variables)), function) is not function:
            raise InvalidInputError(
                f"line {function.__code__.co_firstlineno} makes two parts that read the same "
                "variables, so both would see only their last values",
                "bind each value as a default, as in `lambda c=c:`",
            )


@documented("And(PD(g.D), PSD(g.Delta))", _PARTS)
class And(Compound):
    """All parts hold. They are read in order, up to the first that is false."""


@documented("Either(PD(g.Delta), PD(g.D))", _PARTS)
class Either(Compound):
    """Some part holds."""


@documented("Iff(PD(g.W), Invertible(g.S))", _PARTS)
class Iff(Compound):
    """The parts are all true or all false. The trials must see both."""


@documented("Implies(PSD(g.W), PSD(g.DeltaS))", "premise, conclusion : statements")
class Implies(Compound):
    """The conclusion holds wherever the premise does. The trials must see it do so.

    A conclusion that uses an inverse which the premise vouches for is written `lambda: ...`.
    """

    def __init__(self, premise: "Statement", conclusion: "Statement | Callable[[], Statement]"):
        super().__init__(premise, conclusion)


class Not(Compound):
    """Its one part is false."""

    def __init__(self, part: "Statement"):
        super().__init__(part)


class ForEach(Compound):
    """What a model's `for_each` makes: a part for each vertex, or one about a `variable`."""

    def __init__(self, *parts: Any, variable: str = "", part: str = ""):
        super().__init__(*parts)
        self.variable = variable
        self.part = part


class ForEachVector(ForEach):
    """What `for_null_vectors` makes where a claim is written down."""

    def __init__(self, body: Any, vector: Any):
        super().__init__(body, variable=vector.text)
        self.vector = vector


class UniqueMinimum(And):
    """The conditions for a minimum. A report prints the objective in their place."""

    def __init__(self, objective: Any, at: Sequence[Any], along: Sequence[Any], *parts: Any):
        super().__init__(*parts)
        self.objective = objective
        self.at = at
        self.along = along


Atom: TypeAlias = (
    Equal
    | PSD
    | PD
    | Nonnegative
    | Invertible
    | SpectrumIn01
    | RadiusBelowOne
    | PositiveOnNullSpace
)
# A bool is an entrywise or combinatorial fact that has been decided on exact numbers.
Statement: TypeAlias = Atom | Compound | bool
