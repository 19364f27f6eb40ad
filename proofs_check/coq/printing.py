"""The paper's formulas and the claims as Coq sources. A changed formula changes the theorem."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from textwrap import fill
from typing import Any

from jhf_ref.paper import QUANTITY_NAMES, Paper
from proofs_check.coq.terms import CoqModel, Term, size
from proofs_check.language import statements as s
from proofs_check.language.claim import Claim, Formula, Hypothesis
from proofs_check.language.writing import Phrase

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
    lets: list[str]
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
        text = " ".join([*self.lets, text])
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
        binders = {"t": "nat"} | binders
    if clashes := binders.keys() & g.abbreviations:
        raise TypeError(f"{min(clashes)} is both a variable and an abbreviation")
    _refuse_minima_as_conditions(statement)
    lets = [f"let {name} : {g.types[name]} := {A} in" for name, A in g.abbreviations.items()]
    if "gamma" in g.numbers:
        given.append(_IS_SCALAR)
    debts = list(_debts(statement, set()))
    return Printed(binders, lets, given, _literal(statement), owing, debts)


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


def _refuse_minima_as_conditions(statement: Any, *, is_condition: bool = False) -> None:
    """Directions are quantified outermost, which says "for all" only of what is concluded."""
    if is_condition and isinstance(statement, s.UniqueMinimum):
        raise TypeError("a minimum can be concluded, but not assumed or denied")
    for place, part in enumerate(statement if isinstance(statement, s.Compound) else ()):
        is_premise = isinstance(statement, s.Implies) and place == 0
        is_inside = is_condition or is_premise or isinstance(statement, s.Not | s.Iff)
        _refuse_minima_as_conditions(part, is_condition=is_inside)


def _owing(statement: Any, vouched: set[str]) -> str:
    """The statement as a conclusion: it is true, and each matrix that it inverts is invertible.

    An inverse in a premise must exist wherever the premise is true.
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
        owed: list[str] = []
        for side in statement:
            owed += _debts_of_a_side(side, {*vouched, *owed})
        vouched.update(owed)
        return _all([*owed, _literal(statement)])
    return _all([*_debts(statement, vouched), _literal(statement)])


def _debts_of_a_side(side: Any, vouched: set[str]) -> Iterator[str]:
    """As in a trial, a deferred conjunct is read only where those before it are true."""
    if not isinstance(side, s.And):
        yield from _debts(side, vouched)
        return
    before: list[str] = []
    for given, part in zip(side.parts, side, strict=True):
        if not (before and callable(given)):
            yield from _debts_of_a_side(part, vouched)
        elif debts := list(_debts(part, vouched)):
            yield f"({_all(before)} -> {_all(debts)})"
        before.append(_literal(part))


def _debts(statement: Any, vouched: set[str]) -> Iterator[str]:
    """That each matrix is invertible which the statement inverts without having said so."""
    if isinstance(statement, s.ForEach):
        (body,) = statement
        for debt in _debts(body, set(vouched)):
            if statement.variable in re.findall(r"\w+", debt):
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
    if isinstance(statement, s.ForEachVector):
        return f"(forall {statement.variable} : {statement.vector.type}, {body})"
    return f"(forall {statement.variable} : 'I_({size(statement.part)}), {body})"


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
