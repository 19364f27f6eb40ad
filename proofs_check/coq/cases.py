"""Exact cases in Coq's words, and the hints with which Coq decides a statement on one.

A hint is a value to try for a variable. Coq checks what it gives, so a wrong one loses a proof.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np

from jhf_ref.arithmetic.interface import SingularError
from jhf_ref.arithmetic.rational import RationalMatrix
from jhf_ref.paper import labeled_first
from jhf_ref.validation import Array
from proofs_check.language import statements as s
from proofs_check.language.case import ExactCase
from proofs_check.language.claim import Formula
from proofs_check.language.symbols import Symbols
from proofs_check.trials.judges import Evaluation, decide_exactly
from proofs_check.trials.models import NumericModel, salt
from proofs_check.trials.values import Point


def case_text(case: ExactCase) -> str:
    """A term of Cases.v, which has the labeled vertices first."""
    order = labeled_first(case.problem())
    W = np.array(case.W)[np.ix_(order, order)]
    labels = [label for label in case.y if label is not None]
    return f"Case {listed(W)} {listed(labels)} ({listed(case.gamma)})"


def listed(value: Any) -> str:
    """A rational number, or lists of them to any depth."""
    if isinstance(value, Iterable):
        return " ".join(["[::", "; ".join(map(listed, value))]).rstrip() + "]"
    return f"{Fraction(value).numerator}#{Fraction(value).denominator}"


class _WatchedModel(NumericModel[RationalMatrix]):
    """It keeps each value that it gives to a variable."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.given: list[Any] = []

    def _kept(self, value: Any) -> Any:
        self.given.append(value)
        return value

    def symbol(self, name: str, symbols: Symbols) -> Any:
        return self._kept(super().symbol(name, symbols))

    def arbitrary(self, name: str, rows: str, columns: str = "Y") -> Any:
        return self._kept(super().arbitrary(name, rows, columns))

    def directions(self, *rows: str) -> tuple[Any, ...]:
        return tuple(map(self._kept, super().directions(*rows)))

    def null_vectors(self, A: Any) -> Any:
        """A trial takes a whole basis, where Coq's variable is one vector."""
        basis = super().null_vectors(A)
        self.given += [column[:, None] for column in basis.fractions().T]
        return basis


def hints(case: ExactCase, formulas: Iterable[Formula]) -> str:
    """γ, the values that an exact trial gives the variables, and evidence on each spectrum."""
    point = Point(case.problem(), case.gamma, dict(case.values))
    g = _WatchedModel.at(point, RationalMatrix, salt(case.y, case.gamma))

    def decide(atom: s.Atom) -> bool:
        is_true = decide_exactly(atom)
        g.given.extend(_evidence(atom, is_true))
        return is_true

    for formula in formulas:
        with suppress(SingularError, ZeroDivisionError):
            Evaluation(decide).holds(formula(g))
    numbers = [case.gamma, *(value for _, value in case.values if isinstance(value, Fraction))]
    distinct = dict.fromkeys(tuple(map(tuple, _entries(each))) for each in [*g.given, *numbers])
    return listed(distinct)


def _entries(value: Any) -> Array:
    return value.fractions() if isinstance(value, RationalMatrix) else np.atleast_2d(value)


def _evidence(atom: s.Atom, is_true: bool) -> Iterator[Any]:
    if isinstance(atom, s.RadiusBelowOne) and is_true:
        yield _contracted_norm(atom.matrix)
    elif isinstance(atom, s.RadiusBelowOne | s.SpectrumIn01) and not is_true:
        for root in atom.matrix.characteristic_polynomial().ground_roots():
            yield Fraction(int(root.p), int(root.q))


def _contracted_norm(X: RationalMatrix) -> RationalMatrix:
    """A P ≻ XᵀPX: the sum of (Xᵏ)ᵀXᵏ for k below the first power with ‖Xᵏ‖₂ < 1."""
    P = X.identity()
    while not decide_exactly(s.PD(P - X.T @ P @ X)):
        P = X.identity() + X.T @ P @ X
    return P
