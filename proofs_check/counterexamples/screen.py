"""A claim evaluated in float64, with a record of how near each of its decisions was to turning.

A decision is an atom, or a comparison in the claim's own code. Nothing here is believed: a graph
that the screen suspects is tried in rationals.
"""

import dis
import math
import operator
import sys
from collections.abc import Callable, Hashable
from contextvars import ContextVar
from fractions import Fraction
from functools import partialmethod
from typing import Any, Literal, Self, TypeAlias

import numpy as np

from jhf_ref.paper import numeric_graph
from jhf_ref.problem import Problem
from jhf_ref.validation import Array
from proofs_check.counterexamples.candidates import Candidate
from proofs_check.language import statements as s
from proofs_check.language.claim import Claim
from proofs_check.trials.judges import FLOAT64, Evaluation, holds_on_the_border
from proofs_check.trials.models import EPSILON, FloatBalls, NumericModel, salt

Outcome: TypeAlias = Literal["outside", "holds", "fails", "unsure"]  # outside the hypotheses
# For each place in the claim, its decisions: the truth, and the relative distance from turning.
# A tie has no distance, since a matrix that is singular on every graph would hide all the rest.
Decisions: TypeAlias = dict[Hashable, list[tuple[bool, float]]]
TIE = math.inf

_DECISIONS: ContextVar[Decisions] = ContextVar("decisions")
_COMPARE = dis.opmap["COMPARE_OP"]
_ROUND_OFF = 1e-10  # a relative eigenvalue below this is taken for a tie


class Entry:
    """A float with a bound on its error, which records the comparisons made of it."""

    __slots__ = "radius", "value"

    def __init__(self, value: float, radius: float = 0) -> None:
        self.value, self.radius = value, radius + EPSILON * abs(value)

    def _combined(self, operation: Callable[[float, float], float], swap: bool, other: Any) -> Any:
        if isinstance(other, np.ndarray | FloatBalls):
            return NotImplemented
        a, b = (_entry(other), self) if swap else (self, _entry(other))
        value = operation(a.value, b.value)
        moved = operation(a.value + a.radius, b.value), operation(a.value, b.value + b.radius)
        return Entry(value, abs(moved[0] - value) + abs(moved[1] - value))

    def _compared(self, relation: Callable[[float, float], bool], other: Any) -> Any:
        if isinstance(other, np.ndarray):
            return NotImplemented
        other = _entry(other)
        gap, doubt = self.value - other.value, self.radius + other.radius
        if abs(gap) <= doubt:
            truth, distance = relation(0, 0), TIE
        elif not other.value:  # Beside zero, the measure is the size of the terms that canceled.
            truth, distance = relation(gap, 0), abs(gap) * EPSILON / doubt
        else:
            a, b = abs(self.value), abs(other.value)
            truth, distance = relation(gap, 0), (abs(gap) + a * (abs(gap) > max(a, b))) / (a + b)
        caller = sys._getframe(1)
        if caller.f_code.co_code[caller.f_lasti] == _COMPARE:  # not those inside `max` or `sorted`
            place = caller.f_code, caller.f_lasti
            _DECISIONS.get().setdefault(place, []).append((truth, distance))
        return truth

    def __neg__(self) -> "Entry":
        return Entry(-self.value, self.radius)

    def __abs__(self) -> "Entry":
        return Entry(abs(self.value), self.radius)

    def __float__(self) -> float:
        return self.value

    def __bool__(self) -> bool:
        return abs(self.value) > self.radius

    def __hash__(self) -> int:
        return hash(self.value)


for _name in ("add", "sub", "mul", "truediv", "pow"):
    setattr(Entry, f"__{_name}__", partialmethod(Entry._combined, getattr(operator, _name), False))
    setattr(Entry, f"__r{_name}__", partialmethod(Entry._combined, getattr(operator, _name), True))
for _name in ("lt", "le", "gt", "ge", "eq", "ne"):
    setattr(Entry, f"__{_name}__", partialmethod(Entry._compared, getattr(operator, _name)))


def _entry(number: Any) -> Entry:
    return number if isinstance(number, Entry) else Entry(float(number))


class ScreenMatrix(FloatBalls):
    terms: tuple[Array, ...] = ()  # the two sides, if it is a sum

    def __add__(self, other: Self) -> Self:
        total = super().__add__(other)
        total.terms = self.middle, other.middle
        return total

    def fractions(self) -> Array:
        return np.asarray(np.frompyfunc(Entry, 2, 1)(self.middle, self.radius))


def screen_model(candidate: Candidate) -> NumericModel[ScreenMatrix]:
    labeled = np.flatnonzero(~np.isnan(candidate.y))
    problem = Problem(candidate.W, labeled, candidate.y[labeled, None], single_response=True)
    graph = numeric_graph(ScreenMatrix, problem, Fraction(candidate.gamma))
    return NumericModel(graph, salt(candidate.y, candidate.gamma))


def screened(claim: Claim, g: NumericModel[ScreenMatrix]) -> tuple[Outcome, Decisions]:
    decisions: Decisions = {}
    assuming, doubted = True, []  # matrices that are singular to round-off

    def decide(atom: s.Atom) -> bool:
        finding = FLOAT64.finding(atom)
        if finding is None and not holds_on_the_border(atom):
            doubted.append(atom)
        truth = holds_on_the_border(atom) if finding is None else finding
        decisions[len(decisions)] = [(truth, TIE if truth and assuming else _distance(atom, truth))]
        return truth

    _DECISIONS.set(decisions)
    holds = Evaluation(decide).holds
    try:
        with np.errstate(all="ignore"):
            for hypothesis in claim.assuming:
                if not holds(hypothesis.formula(g)):
                    return "outside", decisions
                # To break a hypothesis that is met would gain nothing.
                for made in decisions.values():
                    made[:] = {(truth, TIE) for truth, _ in made}
            assuming = False
            if holds(claim.conclusion(g)):
                return "holds", decisions
            return ("unsure", {}) if doubted else ("fails", decisions)
    except Exception:  # Rounding hides the answer, or the claim asks what only rationals can tell.
        return "unsure", {}


def _distance(atom: s.Atom, truth: bool) -> float:
    match atom:
        case s.Equal(left, right) if not truth:
            a, b = left.middle, right.middle
            return float(abs(a - b).max() / (abs(a).max() + abs(b).max()))
        case s.PSD(A) | s.PD(A):
            # For P − Q, each eigenvalue beside vᵀPv and vᵀQv, which no scaling of v's part changes.
            values, V = np.linalg.eigh(A.middle)
            sizes = sum(abs((V * (T @ V)).sum(axis=0)) for T in A.terms)
            margins = values / (sizes if A.terms else abs(values).max())
            margins = margins[abs(values) > 4 * A.radius.sum(axis=1).max()]
        case s.Invertible(A):
            values = np.linalg.svdvals(A.middle)
            margins = values / values[0]
        case s.SpectrumIn01(A):
            values = np.linalg.eigvals(A.middle).real
            margins = np.minimum(values, 1 - values)
        case s.RadiusBelowOne(A):
            margins = 1 - abs(np.linalg.eigvals(A.middle))
        case _:
            return TIE
    return float(abs(margins[abs(margins) > _ROUND_OFF].min(initial=TIE)))
