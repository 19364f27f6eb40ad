"""One graph at one γ, with the best referee that its size allows, and the trials run on it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

import numpy as np

from jhf_ref.arithmetic.balls import QuickBallMatrix, precision
from jhf_ref.arithmetic.interface import SingularError
from jhf_ref.arithmetic.multiprecision import MpMatrix
from jhf_ref.arithmetic.rational import RationalMatrix
from jhf_ref.problem import Problem
from proofs_check.language.case import ExactCase
from proofs_check.language.claim import Claim, Formula, Hypothesis
from proofs_check.language.model import AnyModel
from proofs_check.language.statements import Atom, Statement
from proofs_check.results import Check, Kind
from proofs_check.trials import judges
from proofs_check.trials.float_balls import FloatBalls
from proofs_check.trials.judges import Evaluation, InconclusiveError, RefutedError, decide_exactly
from proofs_check.trials.models import NumericModel, salt
from proofs_check.trials.production import Production
from proofs_check.trials.values import Point

MAX_BALL_VERTICES = 400
_MILD_DEGREE = 16


class Subject(ABC):
    """Its `referee` decides the hypotheses, and the float64 path must agree with it."""

    referee: AnyModel

    def __init__(
        self, problem: Problem, gamma: Fraction, case: ExactCase | None, turn: int = 0
    ) -> None:
        self._point = Point(problem, gamma, dict(case.values) if case else {}, turn)
        self.problem = problem
        self.gamma = gamma
        self.case = case
        self._salt = salt(case.y, gamma) if case else ""
        self._meets: dict[Hypothesis, bool] = {}

    @abstractmethod
    def _decide(self, hypothesis: Hypothesis) -> bool: ...

    @abstractmethod
    def trial(self, formula: Formula, kind: Kind, exact: Evaluation | None = None) -> Evaluation:
        """Evaluate a statement, and raise `RefutedError` or `InconclusiveError` unless it holds.

        On a small graph a rounded trial follows the `exact` evaluation; pass that if it is at hand.
        """

    def case_for(self, claim: Claim) -> ExactCase | None:
        """Its case, with the values that the claim's symbols have here."""
        if self.case is None or not claim.symbols:
            return self.case
        return self.case.with_values(self._point.values(claim.symbols))

    def refutes(self, formula: Formula) -> bool:
        try:
            self.trial(formula, "exact")
        except RefutedError:
            return True
        return False

    def failure(self, claim: Claim, kind: Kind = "exact") -> Check | None:
        """The failed check, if the graph meets the claim's hypotheses and gives one."""
        if self.qualifies(claim):
            try:
                self.trial(claim.conclusion, kind)
            except InconclusiveError:
                return None
            except Exception as error:
                return Check(kind, "failed", None, judges.complaint(error), self.case_for(claim))
        return None

    def meets(self, hypothesis: Hypothesis) -> bool:
        if hypothesis not in self._meets:
            try:
                self._meets[hypothesis] = self._decide(hypothesis)
            except (SingularError, ZeroDivisionError):
                self._meets[hypothesis] = False
        return self._meets[hypothesis]

    def qualifies(self, claim: Claim) -> bool:
        """Whether it is known to meet the claim's hypotheses."""
        with suppress(InconclusiveError):
            return all(map(self.meets, claim.assuming))
        return False

    @cached_property
    def production(self) -> Production:
        return Production(self._point, self.referee, self._salt)


class SmallSubject(Subject):
    """A case in rationals. Rounded arithmetic must then agree with it, atom by atom."""

    def __init__(self, case: ExactCase, turn: int = 0) -> None:
        super().__init__(case.problem(), case.gamma, case, turn)
        self.referee = NumericModel.at(self._point, RationalMatrix, self._salt)

    @cached_property
    def _fifty_digits(self) -> AnyModel:
        return NumericModel.at(self._point, MpMatrix, self._salt)

    @property
    def _is_near_unit_scale(self) -> bool:
        """Fifty digits carry no error bound, and their fixed allowance is for such graphs only."""
        degrees = self.problem.W.sum(axis=1)
        return bool(1 / _MILD_DEGREE <= min(degrees) and max(degrees) <= _MILD_DEGREE)

    def _decide(self, hypothesis: Hypothesis) -> bool:
        return Evaluation(decide_exactly).holds(hypothesis.on(self.referee))

    def trial(self, formula: Formula, kind: Kind, exact: Evaluation | None = None) -> Evaluation:
        if exact is None:
            try:
                exact = _upheld(formula(self.referee), decide_exactly, " in exact arithmetic")
            except SingularError:
                raise RefutedError("it inverts a singular matrix") from None
        if kind == "exact":
            return exact
        judge = judges.FLOAT64 if kind == "float64" else judges.FIFTY_DIGITS
        model = self.production if kind == "float64" else self._fifty_digits
        truths = iter(exact.truths)

        def as_decided_exactly(atom: Atom) -> bool:
            truth = next(truths)
            finding = judge.finding(atom)
            if finding is not None and finding != truth:
                if kind == "high-precision" and not self._is_near_unit_scale:
                    raise InconclusiveError("fifty digits are too few for weights of this size")
                name = type(atom).__name__
                raise RefutedError(f"rounded, {name} is {finding}; exactly, it is {truth}")
            return truth

        try:
            _upheld(formula(model), as_decided_exactly, "")
        except SingularError as error:
            raise InconclusiveError(str(error)) from None
        return exact


class LargeSubject(Subject):
    """A float64 graph of real size, refereed by Arb or, past a few hundred vertices, by floats."""

    def __init__(
        self, problem: Problem, gamma: Fraction, at_zero: Self | None, case: ExactCase | None = None
    ) -> None:
        super().__init__(problem, gamma, case)
        self._at_zero = at_zero
        self._uses_arb = problem.n <= MAX_BALL_VERTICES
        # Enough to hold each degree exactly, and so to see the weakest edge beside it.
        self._bits = 128 + int(np.ptp(np.log2(problem.W[problem.W > 0])))
        with precision(self._bits):
            if at_zero is None:
                kind: Any = QuickBallMatrix if self._uses_arb else FloatBalls
                self.referee = NumericModel.at(self._point, kind)
            else:
                shared = at_zero.referee
                self.referee = NumericModel(
                    replace(shared.graph, G=gamma * shared.I.UU), self._point
                )
                self.referee.Delta = shared.Delta
                self.referee.S = shared.S
                self.referee.DeltaS = shared.DeltaS

    @classmethod
    def at_gammas(cls, problem: Problem, gammas: Sequence[Fraction]) -> list[Self]:
        """γ = 0 and these positive values, sharing the work that does not depend on γ."""
        at_zero = cls(problem, Fraction(0), None)
        return [at_zero, *(cls(problem, gamma, at_zero) for gamma in gammas)]

    def _decide(self, hypothesis: Hypothesis) -> bool:
        if self._at_zero and not hypothesis.about_gamma:
            return self._at_zero.meets(hypothesis)

        def proved(atom: Atom) -> bool:
            finding = judges.ball_finding(atom) if self._uses_arb else judges.FLOAT64.finding(atom)
            if finding is None and judges.holds_on_the_border(atom):
                raise InconclusiveError(f"{hypothesis.text} holds only to round-off")
            return bool(finding)

        with precision(self._bits):
            return Evaluation(proved).holds(hypothesis.on(self.referee))

    def trial(self, formula: Formula, kind: Kind, exact: Evaluation | None = None) -> Evaluation:
        guessed = set()  # the atoms that hold only to round-off, by their place in `truths`

        def to_round_off(atom: Atom) -> bool:
            finding = judges.FLOAT64.finding(atom)
            if finding is not None:
                return finding
            if not judges.holds_on_the_border(atom):
                raise InconclusiveError("a matrix is too nearly singular for float64")
            guessed.add(len(evaluation.truths))
            return True

        evaluation = Evaluation(to_round_off)
        try:
            with precision(self._bits):
                holds = evaluation.holds(formula(self.production))
        except SingularError as error:
            raise InconclusiveError(str(error)) from None
        if holds:
            return evaluation
        if guessed & evaluation.conditions:
            raise InconclusiveError("a condition holds only to round-off")
        raise RefutedError("it is false in float64")


def _upheld(statement: Statement, decide: Callable[[Atom], bool], where: str) -> Evaluation:
    evaluation = Evaluation(decide)
    if not evaluation.holds(statement):
        raise RefutedError(f"it is false{where}")
    return evaluation
