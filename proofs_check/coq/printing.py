"""The paper's formulas and the claims as Coq sources. A changed formula changes the theorem."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from textwrap import fill
from typing import Any

from jhf_ref.paper import QUANTITY_NAMES, Graph, Paper
from proofs_check.language import statements as s
from proofs_check.language.claim import Claim, Formula, Hypothesis
from proofs_check.language.numbers import Number
from proofs_check.language.symbols import Real, Symbols, Vector
from proofs_check.language.writing import Phrase, Rows, Word, WritingModel, Written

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

_TAKEN = frozenset([*dir(Paper), *(field.name for field in fields(Graph)), "R", "l", "u", "g"])
_IS_SCALAR = "G = gamma%:M"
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
        size = Term(f"{top}%:R" if bottom == 1 else f"({top}%:R / {bottom}%:R)", "", "")
        return -size if value < 0 else size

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
        text = rf"(\sum_({vertex} < {_size(part)}) {self.within(_PRODUCT)})"
        return _built(text, "", "", _ATOM, self)

    def within(self, binding: int = _ATOM) -> str:
        return self.text if self.binding >= binding else f"({self.text})"

    @property
    def type(self) -> str:
        return f"'M[R]_({_size(self.rows)}, {_size(self.columns)})"


def applied(function: str, rows: str, columns: str, *arguments: Term) -> Term:
    text = " ".join([function, *(argument.within() for argument in arguments)])
    return _built(text, rows, columns, _APPLICATION, *arguments)


def _built(text: str, rows: str, columns: str, binding: int, *operands: Term) -> Term:
    debts = dict.fromkeys(debt for operand in operands for debt in operand.debts)
    return Term(text, rows, columns, binding, tuple(debts))


def _size(parts: str) -> str:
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

    def __getattribute__(self, name: str) -> Any:
        found = super().__getattribute__(name)
        if not (isinstance(found, Term) and hasattr(Paper, name)):
            return found
        self.definitions.setdefault(name, found)
        return replace(found, text=name, binding=_ATOM)

    def objective(self, Y: Term, f: Term) -> Term:
        return applied("objective", Y.columns, Y.columns, Y, f)

    def arbitrary(self, name: str, rows: str, columns: str = "Y") -> Term:
        name = _unshadowing(name)
        return self.variables.setdefault(name, Term(name, rows, columns))

    def directions(self, *rows: str) -> tuple[Term, ...]:
        """Two on the same part are told apart by a prime."""
        primes = ("'" * rows[:k].count(parts) for k, parts in enumerate(rows))
        return tuple(
            self.arbitrary(f"along_{parts}{prime}", parts, "T")
            for parts, prime in zip(rows, primes, strict=True)
        )

    def coordinates(self, *rows: str) -> tuple[Term, ...]:
        first, second = rows
        count = f"{_size(first)} + ({_size(second)})"
        self._abbreviate("t", f"({count})%N")
        identity = Term(f"(1%:M : 'M[R]_({count}))", "T", "T")
        return (
            self.let("E_1", applied("usubmx", first, "T", identity)),
            self.let("E_2", applied("dsubmx", second, "T", identity)),
        )

    def let(self, name: str, A: Term) -> Term:
        self._abbreviate(_unshadowing(name), A.text)
        return replace(A, text=_unshadowing(name), binding=_ATOM)

    @property
    def gamma(self) -> Number:
        """Coq's penalty G is any matrix, so a statement that reads γ assumes that G is γI."""
        self.numbers.add("gamma")
        return Number(Term("gamma", "", ""))

    def size_of(self, part: str) -> Number:
        return Number(Term(f"(({_size(part)})%:R : R)", "", ""))

    def _vertex(self, name: str) -> Term:
        return Term(name, "", "")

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
            self.numbers.add(name)
            return Number(Term(name, "", ""))
        if isinstance(symbol, Vector):
            return self.arbitrary(name, symbol.part)
        raise TypeError(f"Vocabulary.v has no word for {symbol}")

    def degrees(self, A: Term) -> Term:
        return applied("row_sums", A.rows, A.rows, A)

    def _pseudoinverse(self, diagonal: Term) -> Term:
        return applied("diagonal_pseudoinverse", diagonal.rows, diagonal.rows, diagonal)


def _unshadowing(name: str) -> str:
    """A variable must not hide a quantity of the graph."""
    return f"{name}'" if name in _TAKEN else name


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
    body = "\n".join(map(wrapped, lines))
    return _FILE.format(source="jhf_ref.paper", imports="Vocabulary", body=body)


def statements(claims: Iterable[Claim]) -> str:
    """Statements.v: each claim, and apart from it the conjunction of its hypotheses."""
    body = "\n\n".join(map(_statement, claims))
    return _FILE.format(source="proofs_check.claims", imports="Vocabulary Paper", body=body)


def hypotheses(claim: Claim) -> list[Hypothesis]:
    """Those on the graph. A symbol's range goes with its quantifier."""
    return [each for each in claim.assuming if not each.is_range]


@dataclass(frozen=True)
class Printed:
    """A formula about the graph `g` of the context."""

    binders: dict[str, str]  # the type of each variable
    abbreviations: dict[str, str]
    given: list[str]  # what the variables are assumed to meet
    literal: str
    owing: str  # with its debts: see `_owing`
    debts: list[str]

    @property
    def affirmation(self) -> str:
        return self._bound("forall", " -> ".join([*self.given, self.owing]))

    @property
    def refutation(self) -> str:
        """That it fails, although all that it inverts is invertible."""
        return self._bound("exists", _all([*self.given, *self.debts, f"~ ({self.literal})"]))

    def _bound(self, quantifier: str, text: str) -> str:
        lets = (f"let {name} := {value} in " for name, value in self.abbreviations.items())
        text = "".join([*lets, text])
        binders = " ".join(f"({name} : {type})" for name, type in self.binders.items())
        return f"{quantifier} {binders}, {text}" if binders else text


def printed(formula: Formula, ranges: Iterable[Hypothesis] = ()) -> Printed:
    """A formula that reads symbols is given as `claim.conclusion` or `hypothesis.on`."""
    g = CoqModel()
    given = [_literal(each.on(g)) for each in ranges]
    statement = formula(g)
    owing = _owing(statement, set())  # This reads each part, and so finds the variables.
    binders = {name: A.type for name, A in g.variables.items()}
    binders |= dict.fromkeys(sorted(g.numbers), "R")
    if any(A.columns == "T" for A in g.variables.values()):
        if "t" in g.abbreviations:
            raise TypeError("a statement has either directions or coordinates")
        binders = {"t": "nat"} | binders
    if "gamma" in g.numbers:
        given.append(_IS_SCALAR)
    debts = list(_debts(statement, set()))
    return Printed(binders, g.abbreviations, given, _literal(statement), owing, debts)


def proposition(claim: Claim) -> Printed:
    """Its `affirmation` is what Coq proves of the claim, on every graph."""
    ranges = [each for each in claim.assuming if each.is_range]
    return printed(replace(claim, assuming=hypotheses(claim)).with_hypotheses, ranges)


def _statement(claim: Claim) -> str:
    name = coq_name(claim)
    said = proposition(claim)
    lines = [f"Definition {name} : Prop := {said.affirmation}."]
    if hypotheses(claim):
        assumed = [printed(hypothesis.on).literal for hypothesis in hypotheses(claim)]
        if _IS_SCALAR in said.given:
            assumed.append(f"(exists gamma, {_IS_SCALAR})")
        lines.append(f"Definition {name}_applies : Prop := {_all(assumed)}.")
    return "\n".join([comment(f"{claim.where}: {claim.text}"), *map(wrapped, lines)])


def comment(words: str) -> str:
    harmless = words.replace("*", "⋆").replace('"', "'")  # so that they stay within the comment
    return fill(f"(** {harmless} *)", 100, subsequent_indent="    ")


def _owing(statement: Any, vouched: set[str]) -> str:
    """The statement as a conclusion: it is true, and each matrix that it inverts is invertible.

    An inverse in a premise, or in a side of an equivalence, must exist wherever that is true.
    `vouched` holds the debts that are already known to be paid at this point.
    """
    if isinstance(statement, s.And):
        return _all(_owing(part, vouched) for part in statement)
    if isinstance(statement, s.ForEach):
        (body,) = statement
        return _for_each(statement, _owing(body, set(vouched)))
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
    if isinstance(statement, s.ForEach):
        (body,) = statement
        for debt in _debts(body, set(vouched)):
            if statement.vertex in re.findall(r"\w+", debt):
                yield _for_each(statement, debt)
            else:
                vouched.add(debt)
                yield debt
        return
    if isinstance(statement, s.Compound):
        for part in statement:
            yield from _debts(part, vouched if isinstance(statement, s.And) else set(vouched))
        return
    for debt in (debt for term in _terms(statement) for debt in term.debts):
        if debt not in vouched:
            vouched.add(debt)
            yield debt
    if isinstance(statement, s.Invertible):
        vouched.add(_literal(statement))


def _literal(statement: Any) -> str:
    """The statement word for word."""
    if isinstance(statement, s.Equal):
        return f"{statement.left.text} = {statement.right.text}"
    if not isinstance(statement, s.Compound):
        name = statement.word.name if isinstance(statement, Phrase) else _ATOMS[type(statement)]
        return " ".join([name, *(term.within() for term in _terms(statement))])
    first, *rest = map(_literal, statement)
    if isinstance(statement, s.Not):
        return f"~ ({first})"
    if isinstance(statement, s.ForEach):
        return _for_each(statement, first)
    if isinstance(statement, s.Iff):
        return _all(f"({first} <-> {side})" for side in rest)
    if isinstance(statement, s.And):
        return _all([first, *rest])
    connective = " -> " if isinstance(statement, s.Implies) else r" \/ "
    return f"({connective.join([first, *rest])})"


def _for_each(statement: s.ForEach, body: str) -> str:
    return f"(forall {statement.vertex} : 'I_({_size(statement.part)}), {body})"


def _all(parts: Iterable[str]) -> str:
    """Conjunction binds tightest, and the other connectives are always printed in parentheses."""
    return r" /\ ".join(parts)


def _terms(atom: Any) -> tuple[Term, ...]:
    return atom.arguments if isinstance(atom, Phrase) else tuple(vars(atom).values())


def wrapped(line: str) -> str:
    """Broken only after a connective or a binder."""
    joined = re.sub(r"(?<!/\\|\\/|->|:=|\),|in) ", "\0", line)
    unbroken: Any = {"break_long_words": False, "break_on_hyphens": False}
    return fill(joined, 100, subsequent_indent="  ", **unbroken).replace("\0", " ")
