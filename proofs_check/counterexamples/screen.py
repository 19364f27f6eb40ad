"""A claim evaluated in float64, with a record of how near each of its decisions was to turning.

A decision is an atom, or a comparison in the claim's own code. Nothing here is believed: a graph
that the screen suspects is tried in rationals.
"""

from contextvars import ContextVar
from enum import Enum, auto
from typing import Any, Self

import numpy as np

from jhf_ref.validation import Array
from proofs_check.counterexamples.candidate import Candidate
from proofs_check.counterexamples.entries import TIE, Decisions, Record
from proofs_check.language import statements as s
from proofs_check.language.claim import Claim
from proofs_check.trials.float_balls import FloatBalls
from proofs_check.trials.judges import FLOAT64, Evaluation, holds_on_the_border
from proofs_check.trials.models import NumericModel, salt

# Claims share a graph's matrices, so a matrix cannot hold the record itself.
_RECORD: ContextVar[Record] = ContextVar("record")
_ROUND_OFF = 1e-10  # a relative eigenvalue below this is taken for a tie


class Outcome(Enum):
    OUTSIDE = auto()  # the hypotheses
    HOLDS = auto()
    FAILS = auto()
    UNSURE = auto()


class ScreenMatrix(FloatBalls):
    terms: tuple[Array, ...] = ()  # the two sides, if it is a sum

    def __add__(self, other: Self) -> Self:
        total = super().__add__(other)
        total.terms = self.middle, other.middle
        return total

    def fractions(self) -> Array:
        return np.asarray(_RECORD.get().entries(self))


class _ScreenModel(NumericModel[ScreenMatrix]):
    @property
    def gamma(self) -> Any:
        """An entry, so that a comparison with it is recorded."""
        return _RECORD.get().entries(self.G, slice(1))[0, 0]


def screen_model(candidate: Candidate) -> NumericModel[ScreenMatrix]:
    return _ScreenModel.at(candidate.point(), ScreenMatrix, salt(candidate.y, candidate.gamma))


def screened(claim: Claim, g: NumericModel[ScreenMatrix]) -> tuple[Outcome, Decisions]:
    screening = _Screening()
    try:
        with np.errstate(all="ignore"):
            outcome = screening.outcome(claim, g)
    except Exception:  # Rounding hides the answer, or the claim asks what only rationals can tell.
        outcome = Outcome.UNSURE
    if outcome is Outcome.UNSURE:
        return outcome, {}
    return outcome, screening.record.decisions


class _Screening:
    def __init__(self) -> None:
        self.record = Record()
        self._is_assuming = True
        self._has_doubt = False  # of a matrix that is singular to round-off

    def outcome(self, claim: Claim, g: NumericModel[ScreenMatrix]) -> Outcome:
        _RECORD.set(self.record)
        evaluation = Evaluation(self._decide)
        for hypothesis in claim.assuming:
            if not evaluation.holds(hypothesis.on(g)):
                return Outcome.OUTSIDE
            # To break a hypothesis that is met would gain nothing.
            for made in self.record.decisions.values():
                made[:] = {(truth, TIE) for truth, _ in made}
            self.record.begin_formula()
        self._is_assuming = False
        if evaluation.holds(claim.conclusion(g)):
            return Outcome.HOLDS
        return Outcome.UNSURE if self._has_doubt else Outcome.FAILS

    def _decide(self, atom: s.Atom) -> bool:
        truth = FLOAT64.finding(atom)
        if truth is None:
            truth = holds_on_the_border(atom)
            if not truth:
                self._has_doubt = True
        distance = TIE if truth and self._is_assuming else _distance(atom, truth)
        decisions = self.record.decisions
        decisions[len(decisions)] = [(truth, distance)]
        return truth


def _distance(atom: s.Atom, truth: bool) -> float:
    match atom:
        case s.Equal(left, right) if not truth:
            a = left.middle
            b = right.middle
            return float(abs(a - b).max() / (abs(a).max() + abs(b).max()))
        case s.PSD(A) | s.PD(A):
            # For P − Q and an eigenvector v, the margin is λ/(|vᵀPv| + |vᵀQv|).
            values, V = np.linalg.eigh(A.middle)
            if A.terms:
                margins = values / sum(abs((V * (T @ V)).sum(axis=0)) for T in A.terms)
            else:
                margins = values / abs(values).max()
            margins = margins[abs(values) > 4 * A.radius.sum(axis=1).max()]
        case s.Nonnegative(A):
            sizes = sum(map(abs, A.terms)) if A.terms else abs(A.middle).max()
            margins = (A.middle / sizes)[abs(A.middle) > 4 * A.radius]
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
