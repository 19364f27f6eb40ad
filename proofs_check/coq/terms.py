"""A matrix type and a model that write the terms of MathComp."""

from dataclasses import dataclass, fields, replace
from fractions import Fraction
from typing import Any

from jhf_ref.paper import QUANTITY_NAMES, Graph, Paper
from proofs_check.language.numbers import Number
from proofs_check.language.symbols import Real, Symbols, Vector
from proofs_check.language.writing import VERTEX_NAMES, Rows, Word, WritingModel, Written

_SIZES = {"L": "l", "U": "u", "Y": "1", "1": "1", "T": "t"}
_SUM, _PRODUCT, _APPLICATION, _ATOM = range(4)
_GIVEN_PARTS = {"W": ("LU", "LU"), "D": ("LU", "LU"), "ones": ("LU", "1")}
_GIVEN_PARTS |= {"Y_L": ("L", "Y"), "G": ("U", "U")}
_TAKEN = frozenset([*dir(Paper), *(field.name for field in fields(Graph)), *"Rlutg", *VERTEX_NAMES])


@dataclass(frozen=True)
class Term(Written):
    """A matrix that writes down what is done to it as a term of MathComp.

    Coq checks the shapes; the parts are kept only to tell which block is asked for. A term
    with no parts is a number.
    """

    text: str
    rows: str
    columns: str
    binding: int = _ATOM
    # MathComp's inverse of a singular matrix is that matrix, so a statement must also say
    # that each matrix which it inverts is invertible. Those conditions are called its debts.
    debts: tuple[str, ...] = ()

    def __matmul__(self, other: "Term") -> "Term":
        text = f"{self.within(_PRODUCT)} *m {other.within(_APPLICATION)}"
        return _built(text, self.rows, other.columns, _PRODUCT, self, other)

    def __add__(self, other: "Term") -> "Term":
        text = f"{self.text} + {other.within(_PRODUCT)}"
        return _built(text, self.rows, self.columns, _SUM, self, other)

    def __sub__(self, other: "Term") -> "Term":
        text = f"{self.text} - {other.within(_PRODUCT)}"
        return _built(text, self.rows, self.columns, _SUM, self, other)

    def times(self, number: "Term") -> "Term":
        operator = "*:" if self.rows else "*"
        text = f"({number.within(_APPLICATION)} {operator} {self.within(_APPLICATION)})"
        return _built(text, self.rows, self.columns, _ATOM, number, self)

    def diagonal_sum(self) -> "Term":
        return applied("mxtrace", "", "", self)

    def constant(self, value: int | Fraction) -> "Term":
        top, bottom = abs(Fraction(value)).as_integer_ratio()
        number = Term(f"{top}%:R" if bottom == 1 else f"({top}%:R / {bottom}%:R)", "", "")
        return -number if value < 0 else number

    def __rmul__(self, scalar: int | Fraction) -> "Term":
        if scalar == 1:
            return self
        if scalar == 0:
            return replace(self, text="0", binding=_ATOM)
        if scalar == -1:
            return replace(self, text=f"- {self.within(_APPLICATION)}", binding=_SUM)
        return self.times(self.constant(scalar))

    @property
    def T(self) -> "Term":
        # Nothing else would tell Coq the shape of a zero block.
        text = f"(0 : {self.type})" if self.text == "0" else self.within(_ATOM)
        return _built(f"{text}^T", self.columns, self.rows, _ATOM, self)

    def inverse(self) -> "Term":
        if self.rows:
            inverse = applied("invmx", self.rows, self.columns, self)
            debt = f"invertible {self.within()}"
        else:
            inverse = Term(f"{self.within()}^-1", "", "")
            debt = f"{self.within()} != 0"
        return replace(inverse, debts=(*self.debts, debt))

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

    def under(self, word: Word, *others: "Term") -> "Term":
        shapes = {"number": ("", ""), "column": (self.rows, "1")}
        rows, columns = shapes.get(word.value, (self.rows, self.columns))
        return applied(word.name, rows, columns, self, *others)

    def entry(self, *indices: "Term | int") -> "Term":
        written = [index.text if isinstance(index, Term) else str(index) for index in indices]
        row, column, *_ = *written, "0"
        function = "nth_entry " if isinstance(indices[0], int) else ""
        return _built(f"{function}{self.within()} {row} {column}", "", "", _APPLICATION, self)

    def literal(self, rows: Rows) -> "Term":
        lists = ("; ".join(self.constant(x).text for x in row) for row in rows)
        listed = "; ".join(f"[:: {entries}]" for entries in lists)
        return Term(f"(matrix_of [:: {listed}] : {self.type})", self.rows, self.columns)

    def summed(self, vertex: str, part: str) -> "Term":
        text = rf"(\sum_({vertex} < {size(part)}) {self.within(_PRODUCT)})"
        return _built(text, "", "", _ATOM, self)

    def within(self, binding: int = _ATOM) -> str:
        return self.text if self.binding >= binding else f"({self.text})"

    @property
    def type(self) -> str:
        return f"'M[R]_({size(self.rows)}, {size(self.columns)})"


def applied(function: str, rows: str, columns: str, *arguments: Term) -> Term:
    text = " ".join([function, *(argument.within() for argument in arguments)])
    return _built(text, rows, columns, _APPLICATION, *arguments)


def _built(text: str, rows: str, columns: str, binding: int, *operands: Term) -> Term:
    debts = dict.fromkeys(debt for operand in operands for debt in operand.debts)
    return Term(text, rows, columns, binding, tuple(debts))


def size(parts: str) -> str:
    return " + ".join(_SIZES[part] for part in parts)


def _half(part: str, axis: str, first: str, second: str) -> str:
    if len(axis) != 2 or part not in tuple(axis):
        raise TypeError(f"{part!r} is not one of two parts {axis!r}")
    return first if part == axis[0] else second


class CoqModel(WritingModel[Term]):
    """A quantity is read by name, and `definitions` then holds its formula after those it uses."""

    def __init__(self) -> None:
        def given(name: str) -> Term:
            part = name.removeprefix("D_tilde_")[0]
            return Term(name, *_GIVEN_PARTS.get(name, (part, part)))

        super().__init__(Graph(**{field.name: given(field.name) for field in fields(Graph)}))
        self.definitions: dict[str, Term] = {}
        self.variables: dict[str, Term] = {}
        self.numbers: set[str] = set()
        self.types: dict[str, str] = {}  # of the abbreviations, which Coq is slow to infer

    def __getattribute__(self, name: str) -> Any:
        found = super().__getattribute__(name)
        if not (isinstance(found, Term) and hasattr(Paper, name)):
            return found
        self.definitions.setdefault(name, found)
        return replace(found, text=name, binding=_ATOM)

    def objective(self, Y: Term, f: Term) -> Term:
        return applied("objective", Y.columns, Y.columns, Y, f)

    def arbitrary(self, name: str, rows: str, columns: str = "Y") -> Term:
        return self._variable("an arbitrary matrix", name, rows, columns)

    def _variable(self, kind: str, given: str, rows: str, columns: str) -> Term:
        name = self._declare(_unshadowing(given), kind, given, rows, columns)
        return self.variables.setdefault(name, Term(name, rows, columns))

    def _number(self, kind: str, given: str) -> Number:
        name = self._declare(_unshadowing(given), kind, given)
        self.numbers.add(name)
        return Number(Term(name, "", ""))

    def directions(self, *rows: str) -> tuple[Term, ...]:
        """Two on the same part are told apart by a prime."""
        self._declare_directions(rows)
        primes = ("'" * rows[:k].count(parts) for k, parts in enumerate(rows))
        return tuple(
            self._variable("a direction", f"along_{parts}{prime}", parts, "T")
            for parts, prime in zip(rows, primes, strict=True)
        )

    def coordinates(self, *rows: str) -> tuple[Term, ...]:
        self._declare_directions(rows)
        first, second = rows
        count = f"{size(first)} + ({size(second)})"
        self._abbreviate("t", f"({count})%N")
        self.types["t"] = "nat"
        identity = Term(f"(1%:M : 'M[R]_({count}))", "T", "T")
        return (
            self.let("E_1", applied("usubmx", first, "T", identity)),
            self.let("E_2", applied("dsubmx", second, "T", identity)),
        )

    def let(self, name: str, A: Term) -> Term:
        name = _unshadowing(name)
        self._abbreviate(name, A.text)
        self.types[name] = A.type
        return replace(A, text=name, binding=_ATOM)

    @property
    def gamma(self) -> Number:
        """Coq's penalty G is any matrix, so a statement that reads γ assumes that G is γI."""
        return self._number("the penalty", "gamma")

    def size_of(self, part: str) -> Number:
        return Number(Term(f"(({size(part)})%:R : R)", "", ""))

    def _vertex(self, name: str) -> Term:
        return Term(name, "", "")

    def _vector(self, name: str, like: Term) -> Term:
        return Term(name, like.columns, "Y")

    def replace(self, **changes: Any) -> Paper[Term]:
        return self._with_names(super().replace(**changes))

    def with_penalty(self, G: Term) -> Paper[Term]:
        return self._with_names(super().with_penalty(G))

    def _with_names(self, other: Paper[Term]) -> Paper[Term]:
        """Of a second graph, what is unchanged keeps its name, and the rest is written out."""
        before = Paper(self.graph)
        kept = (name for name in QUANTITY_NAMES if getattr(other, name) == getattr(before, name))
        named = Paper(other.graph)
        vars(named).update({name: getattr(self, name) for name in kept})
        return named

    def symbol(self, name: str, symbols: Symbols) -> Term | Number:
        symbol = symbols[name]
        if isinstance(symbol, Real):
            return self._number("a symbol", name)
        if isinstance(symbol, Vector):
            return self._variable("a symbol", name, symbol.part, "Y")
        raise TypeError(f"Vocabulary.v has no word for {symbol}")

    def degrees(self, A: Term) -> Term:
        return applied("row_sums", A.rows, A.rows, A)

    def _pseudoinverse(self, diagonal: Term) -> Term:
        return applied("diagonal_pseudoinverse", diagonal.rows, diagonal.rows, diagonal)


def _unshadowing(name: str) -> str:
    """A variable must not hide a quantity of the graph, a size or a bound vertex."""
    return f"{name}'" if name in _TAKEN else name
