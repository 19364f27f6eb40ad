"""The paper's formulas and the claims as Coq sources. A changed formula changes the theorem."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from functools import partial
from textwrap import fill
from typing import Any

from jhf_ref.arithmetic.interface import Matrix
from jhf_ref.paper import QUANTITY_NAMES, Graph, Paper
from proofs_check.claims import vocabulary as v
from proofs_check.language import statements as s
from proofs_check.language.claim import Claim, Hypothesis
from proofs_check.language.model import GraphModel
from proofs_check.language.numbers import Number
from proofs_check.language.symbols import Real, Symbols, Vector

_SIZES = {"L": "l", "U": "u", "Y": "1", "1": "1", "T": "t"}
_SUM, _PRODUCT, _APPLICATION, _ATOM = range(4)
_GIVEN_PARTS = {"W": ("LU", "LU"), "D": ("LU", "LU"), "ones": ("LU", "1")}
_GIVEN_PARTS |= {"Y_L": ("L", "Y"), "G": ("U", "U")}
_FILE = """\
(** Generated from {source}. *)

From mathcomp Require Import all_ssreflect ssralg ssrnum zmodp matrix.
From JHF Require Import {imports}.
Local Open Scope ring_scope.

Section OnAGraph.
Context {{g : graph}}.

{body}

End OnAGraph.
"""

_ATOMS = {
    s.PSD: "psd",
    s.PD: "pd",
    s.AtLeastZero: "0 <=",
    s.AboveZero: "0 <",
    s.Nonnegative: "is_nonnegative",
    s.Invertible: "invertible",
    s.SpectrumIn01: "spectrum_in_01",
    s.RadiusBelowOne: "radius_below_one",
    s.PositiveOnNullSpace: "positive_on_null_space",
}


@dataclass(frozen=True)
class Term(Matrix):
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

    def times(self, number: "Term") -> "Term":
        operator = "*:" if self.rows else "*"
        text = f"({number.within(_APPLICATION)} {operator} {self.within(_APPLICATION)})"
        return _built(text, self.rows, self.columns, _ATOM, number, self)

    def diagonal_sum(self) -> "Term":
        return applied("mxtrace", "", "", self)

    def constant(self, value: int | Fraction) -> "Term":
        top, bottom = abs(Fraction(value)).as_integer_ratio()
        size = Term(f"{top}%:R" if bottom == 1 else f"({top}%:R / {bottom}%:R)", "", "")
        return -size if value < 0 else size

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

    @property
    def gamma(self) -> Number:
        raise TypeError("Coq's penalty G is any matrix, so it has no γ")

    def symbol(self, name: str, symbols: Symbols) -> Term | Number:
        symbol = symbols[name]
        if isinstance(symbol, Real):
            self.numbers.add(name)
            return Number(Term(name, "", ""))
        if isinstance(symbol, Vector):
            return self.arbitrary(name, symbol.part)
        raise TypeError(f"Vocabulary.v has no word for {symbol}")

    def degrees(self, A: Term) -> Term:
        return applied("row_sums", A.rows, A.rows, A)

    def _pseudoinverse(self, diagonal: Term) -> Term:
        return applied("diagonal_pseudoinverse", diagonal.rows, diagonal.rows, diagonal)


@dataclass(frozen=True)
class _Phrase:
    """A fact about single entries. Vocabulary.v defines it under the name that it has in Python."""

    name: str
    arguments: tuple[Term, ...]

    def __bool__(self) -> bool:
        raise TypeError(f"Coq decides {self.name}; join it with And, not with Python's operators")


def _written(name: str, *arguments: Any) -> Any:
    return _Phrase(name, tuple(each for each in arguments if isinstance(each, Term)))


for _phrase in v.PHRASES:
    _phrase.register(Term | CoqModel, partial(_written, _phrase.dispatch(object).__name__))


def coq_name(claim: Claim) -> str:
    return claim.id.replace("-", "_")


def definitions() -> str:
    """Paper.v: every formula of `jhf_ref.paper`."""
    g = CoqModel()
    for name in QUANTITY_NAMES:
        getattr(g, name)
    lines = [f"Definition {name} : {A.type} := {A.text}." for name, A in g.definitions.items()]
    Y = Term("Y", "LU", "T")
    f = Term("fit", "LU", "T")
    objective = Paper.objective(g, Y, f).text
    lines.append(f"Definition objective {{t}} (Y fit : {Y.type}) : 'M[R]_t := {objective}.")
    body = "\n".join(map(_wrapped, lines))
    return _FILE.format(source="jhf_ref.paper", imports="Vocabulary", body=body)


def statements(claims: Iterable[Claim]) -> str:
    """Statements.v: each claim, and apart from it the conjunction of its hypotheses."""
    body = "\n\n".join(map(_statement, claims))
    return _FILE.format(source="proofs_check.claims", imports="Vocabulary Paper", body=body)


def hypotheses(claim: Claim) -> list[Hypothesis]:
    """Those on the graph. A symbol's range goes with its quantifier."""
    return [each for each in claim.assuming if not each.is_range]


def _statement(claim: Claim) -> str:
    g = CoqModel()
    name = coq_name(claim)
    ranges = [_literal(each.on(g)) for each in claim.assuming if each.is_range]
    claim = replace(claim, assuming=hypotheses(claim))
    text = " -> ".join([*ranges, _owing(claim.with_hypotheses(g), set())])
    binders = "".join(f" ({A.text} : {A.type})" for A in g.variables.values())
    if any(A.columns == "T" for A in g.variables.values()):
        binders = " (t : nat)" + binders
    for number in sorted(g.numbers):
        binders = f"{binders} ({number} : R)"
    applies = _all(_literal(hypothesis.on(g)) for hypothesis in claim.assuming)
    words = claim.text.replace("*", "⋆").replace('"', "'")  # so that they stay within the comment
    if binders:
        text = f"forall{binders}, {text}"
    lines = [f"Definition {name} : Prop := {text}."]
    if claim.assuming:
        lines.append(f"Definition {name}_applies : Prop := {applies}.")
    comment = fill(f"(** {claim.where}: {words} *)", 100, subsequent_indent="    ")
    return "\n".join([comment, *map(_wrapped, lines)])


def _owing(statement: Any, vouched: set[str]) -> str:
    """The statement as a conclusion: it is true, and each matrix that it inverts is invertible.

    An inverse in a premise, or in a side of an equivalence, must exist wherever that is true.
    `vouched` holds the matrices that are already known to be invertible at this point.
    """
    if isinstance(statement, s.And):
        return _all(_owing(part, vouched) for part in statement)
    if isinstance(statement, s.Implies):
        premise, conclusion = statement
        inner = set(vouched)
        then = _all([*_debts(premise, inner), _owing(conclusion, inner)])
        return f"({_literal(premise)} -> {then})"
    if isinstance(statement, s.Iff):
        sides = list(statement)
        debts = [debt for side in sides for debt in _debts(side, set(vouched))]
        if not debts:
            return _literal(statement)
        owed = f"({_literal(sides[0])} -> {_all(dict.fromkeys(debts))})"
        return _all([_literal(statement), owed])
    return _all([*_debts(statement, vouched), _literal(statement)])


def _debts(statement: Any, vouched: set[str]) -> Iterator[str]:
    """That each matrix is invertible which the statement inverts without having said so."""
    if isinstance(statement, s.Compound):
        for part in statement:
            yield from _debts(part, vouched if isinstance(statement, s.And) else set(vouched))
        return
    for matrix in (matrix for term in _terms(statement) for matrix in term.inverted):
        if matrix not in vouched:
            vouched.add(matrix)
            yield f"invertible {matrix}"
    if isinstance(statement, s.Invertible):
        vouched.add(statement.matrix.within())


def _literal(statement: Any) -> str:
    """The statement word for word."""
    if isinstance(statement, s.Equal):
        return f"{statement.left.text} = {statement.right.text}"
    if not isinstance(statement, s.Compound):
        name = statement.name if isinstance(statement, _Phrase) else _ATOMS[type(statement)]
        return " ".join([name, *(term.within() for term in _terms(statement))])
    first, *rest = map(_literal, statement)
    if isinstance(statement, s.Iff):
        return _all(f"({first} <-> {side})" for side in rest)
    if isinstance(statement, s.And):
        return _all([first, *rest])
    connective = " -> " if isinstance(statement, s.Implies) else r" \/ "
    return f"({connective.join([first, *rest])})"


def _all(parts: Iterable[str]) -> str:
    """Conjunction binds tightest, and the other connectives are always printed in parentheses."""
    return r" /\ ".join(parts)


def _terms(atom: Any) -> tuple[Term, ...]:
    return atom.arguments if isinstance(atom, _Phrase) else tuple(vars(atom).values())


def _wrapped(line: str) -> str:
    """Broken only after a connective."""
    joined = re.sub(r"(?<!/\\|\\/|->|:=|\),) ", "\0", line)
    unbroken: Any = {"break_long_words": False, "break_on_hyphens": False}
    return fill(joined, 100, subsequent_indent="  ", **unbroken).replace("\0", " ")
