"""One more matrix type, which writes down what is done to it as a term of MathComp."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from typing import Any

from jhf_ref.arithmetic.interface import Matrix
from jhf_ref.paper import Graph, Paper
from proofs_check.language.model import GraphModel

_SIZES = {"L": "l", "U": "u", "Y": "1", "1": "1", "T": "t"}
_SUM, _PRODUCT, _APPLICATION, _ATOM = range(4)
_GIVEN_PARTS = {"W": ("LU", "LU"), "D": ("LU", "LU"), "ones": ("LU", "1")}
_GIVEN_PARTS |= {"Y_L": ("L", "Y"), "G": ("U", "U")}


@dataclass(frozen=True)
class Term(Matrix):
    """Coq checks the shapes; the parts are kept only to tell which block is asked for."""

    text: str
    rows: str
    columns: str
    binding: int = _ATOM
    # MathComp's inverse of a singular matrix is that matrix, so each inverse leaves a debt.
    inverted: tuple[str, ...] = ()

    def __matmul__(self, other: "Term") -> "Term":
        text = f"{self.within(_PRODUCT)} *m {other.within(_APPLICATION)}"
        return _built(text, self.rows, other.columns, _PRODUCT, self, other)

    def __add__(self, other: "Term") -> "Term":
        text = f"{self.text} + {other.within(_PRODUCT)}"
        return _built(text, self.rows, self.columns, _SUM, self, other)

    def __sub__(self, other: "Term") -> "Term":
        text = f"{self.text} - {other.within(_PRODUCT)}"
        return _built(text, self.rows, self.columns, _SUM, self, other)

    def __mul__(self, other: "Term") -> "Term":
        """A name for a number, times a matrix."""
        text = f"({self.text} *: {other.within(_APPLICATION)})"
        return _built(text, other.rows, other.columns, _ATOM, other)

    def __rmul__(self, scalar: int | Fraction) -> "Term":
        if scalar == 1:
            return self
        if scalar == 0:
            return replace(self, text="0", binding=_ATOM)
        if scalar == -1:
            return replace(self, text=f"- {self.within(_APPLICATION)}", binding=_SUM)
        raise TypeError(f"no formula that Coq reads has the factor {scalar}")

    @property
    def T(self) -> "Term":
        # Nothing else would tell Coq the shape of a zero block.
        text = f"(0 : {self.type})" if self.text == "0" else self.within(_ATOM)
        return _built(f"{text}^T", self.columns, self.rows, _ATOM, self)

    def inverse(self) -> "Term":
        inverse = applied("invmx", self.rows, self.columns, self)
        return replace(inverse, inverted=(*self.inverted, self.within(_ATOM)))

    def identity(self) -> "Term":
        return Term("1%:M", self.rows, self.rows)

    def part(self, rows: str) -> "Term":
        if rows == self.rows:
            return self
        return applied(_half(rows, self.rows, "usubmx", "dsubmx"), rows, self.columns, self)

    def block(self, rows: str, columns: str) -> "Term":
        if self == self.identity() and rows == columns:
            return self.part(rows).identity()
        if columns == self.columns:
            return self.part(rows)
        if rows == self.rows:
            return applied(_half(columns, self.columns, "lsubmx", "rsubmx"), rows, columns, self)
        name = _half(rows, self.rows, "L", "U") + _half(columns, self.columns, "L", "U")
        return applied(name, rows, columns, self)

    def above(self, below: "Term") -> "Term":
        blocks = (replace(A, text=f"(0 : {A.type})") if A.text == "0" else A for A in (self, below))
        return applied("col_mx", self.rows + below.rows, self.columns, *blocks)

    def within(self, binding: int = _ATOM) -> str:
        return self.text if self.binding >= binding else f"({self.text})"

    @property
    def type(self) -> str:
        rows, columns = (" + ".join(_SIZES[p] for p in axis) for axis in (self.rows, self.columns))
        return f"'M[R]_({rows}, {columns})"


def applied(function: str, rows: str, columns: str, *arguments: Term) -> Term:
    text = " ".join([function, *(argument.within() for argument in arguments)])
    return _built(text, rows, columns, _APPLICATION, *arguments)


def _built(text: str, rows: str, columns: str, binding: int, *operands: Term) -> Term:
    inverted = dict.fromkeys(matrix for operand in operands for matrix in operand.inverted)
    return Term(text, rows, columns, binding, tuple(inverted))


def _half(part: str, axis: str, first: str, second: str) -> str:
    if len(axis) != 2 or part not in tuple(axis):
        raise TypeError(f"{part!r} is not one of two parts {axis!r}")
    return first if part == axis[0] else second


class CoqModel(GraphModel[Term]):
    """A quantity is read by name, and `definitions` then holds its formula after those it uses."""

    def __init__(self) -> None:
        def given(name: str) -> Term:
            part = name.removeprefix("D_tilde_")[0]
            return Term(name, *_GIVEN_PARTS.get(name, (part, part)))

        super().__init__(Graph(**{field.name: given(field.name) for field in fields(Graph)}))
        self.definitions: dict[str, Term] = {}
        self.variables: dict[str, Term] = {}
        self.numbers: set[str] = set()

    def __getattribute__(self, name: str) -> Any:
        found = super().__getattribute__(name)
        if not (isinstance(found, Term) and hasattr(Paper, name)):
            return found
        self.definitions.setdefault(name, found)
        return replace(found, text=name, binding=_ATOM)

    def objective(self, Y: Term, f: Term) -> Term:
        return applied("objective", Y.columns, Y.columns, Y, f)

    def arbitrary(self, name: str, rows: str, columns: str = "Y") -> Term:
        return self.variables.setdefault(name, Term(name, rows, columns))

    def directions(self, *rows: str) -> tuple[Term, ...]:
        return tuple(self.arbitrary(f"along_{parts}", parts, "T") for parts in rows)

    def any_number(self, name: str, choices: Sequence[Fraction]) -> Term:
        self.numbers.add(name.lstrip("\\"))
        return Term(name.lstrip("\\"), "", "")
