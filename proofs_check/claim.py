"""A claim: one statement, its hypotheses, and what else is recorded about it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from inspect import getdoc
from typing import Any, Literal, TypeAlias

from proofs_check.case import Case
from proofs_check.statements import And, Implies, Statement

Formula: TypeAlias = Callable[[Any], Statement]  # from a model to what is said of it


@dataclass(frozen=True)
class Hypothesis:
    text: str
    formula: Formula
    failure: str  # how to say that a graph misses it
    about_gamma: bool = False
    evidence: Callable[[Any], str] = lambda _: ""  # more to say of a dense float W that misses it


class Fault(Enum):
    ERROR = "false statement"
    READING = "false on one reading"
    TYPO = "typo"
    TYPO_OR_COPY = "typo, perhaps of our copy"
    COPY = "typo, probably of our copy"

    @property
    def is_typo(self) -> bool:
        return self not in (Fault.ERROR, Fault.READING)


@dataclass(frozen=True)
class Erratum:
    """What the paper prints in place of the claim, and a case on which that is false."""

    fault: Fault
    printed: str
    formula: Formula
    counterexample: Case
    reading: str  # the charitable one


@dataclass(frozen=True)
class Example:
    """Something that is true of one particular case."""

    text: str
    case: Case
    formula: Formula


@dataclass(frozen=True)
class Claim:
    id: str
    where: str  # in the paper; empty if the claim goes beyond it
    text: str
    formula: Formula | None  # None if the claim only says that its examples exist
    assuming: Sequence[Hypothesis] = ()
    displays: Sequence[int] = ()
    # Entrywise and combinatorial claims stop at "exact"; the steps of proofs, whose matrices the
    # float64 path has no reason to offer, stop at "high-precision".
    up_to: Literal["exact", "high-precision", "float64"] = "float64"
    erratum: Erratum | None = None
    examples: Sequence[Example] = ()
    is_legible: bool = True  # whether its formula, typeset, helps a reader

    @property
    def is_numbered(self) -> bool:
        """Whether it is one of the paper's results 7 to 21."""
        return re.fullmatch(r"(prop|lemma|theorem)-\d+", self.id) is not None

    @property
    def depends_on_gamma(self) -> bool:
        return any(hypothesis.about_gamma for hypothesis in self.assuming)

    def conclusion(self, model: Any) -> Statement:
        if self.formula is None:
            raise TypeError(f"{self.id} says nothing of graphs in general")
        return self.formula(model)

    def with_hypotheses(self, model: Any) -> Statement:
        if not self.assuming:
            return self.conclusion(model)
        premise = And(*(hypothesis.formula(model) for hypothesis in self.assuming))
        return Implies(premise, self.conclusion(model))


def claim(id: str, where: str, **details: Any) -> Callable[[Formula], Claim]:
    """Make a claim of a function. Its docstring is the statement in words."""

    def made_of(formula: Formula) -> Claim:
        return Claim(id, where, " ".join((getdoc(formula) or "").split()), formula, **details)

    return made_of
