"""The truth of a statement on numbers. A judge decides its atoms, in one arithmetic.

Rationals always decide. Balls and rounded numbers answer True, False, or None on the border.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeAlias, assert_never

import numpy as np

from jhf_ref.arithmetic.balls import BallMatrix
from jhf_ref.arithmetic.interface import ShapeError, SingularError
from jhf_ref.arithmetic.multiprecision import CONTEXT
from jhf_ref.arithmetic.numeric import Numeric
from jhf_ref.arithmetic.rational import RationalMatrix, ball_definiteness, definiteness
from jhf_ref.validation import Array, as_fraction
from proofs_check.language import statements as s
from proofs_check.trials.float_balls import EPSILON

Place: TypeAlias = tuple[int, ...]  # the way down to a part of a statement
Branch: TypeAlias = tuple[Place, bool]

# "On the border" is a finding only if the border is thin beside the matrices at hand.
_WIDEST_BORDER = 1e-6


class RefutedError(Exception):
    """A trial has shown that the claim, or an implementation, is wrong."""


class InconclusiveError(Exception):
    """The arithmetic at hand is too coarse for this graph, which therefore does not count."""


def complaint(error: Exception) -> str:
    """The words for a failure. A crash is one too, since a bug must not end the run."""
    return str(error) if isinstance(error, RefutedError) else f"{type(error).__name__}: {error}"


@dataclass
class Evaluation:
    """One evaluation: each atom's truth in order, and the branches that it took and could take."""

    decide: Callable[[s.Atom], bool]
    truths: list[bool] = field(default_factory=list)
    taken: set[Branch] = field(default_factory=set)
    # A claim has been exercised once each premise was true, and each Iff both true and false.
    required: set[Branch] = field(default_factory=set)
    # The atoms in a premise, a negation or a side of an Iff, by their place in `truths`.
    conditions: set[int] = field(default_factory=set)

    def holds(self, statement: s.Statement, place: Place = ()) -> bool:
        if isinstance(statement, bool | np.bool_):
            return bool(statement)
        if isinstance(statement, s.Atom):
            _require_fitting(statement)
            # The rest of a part may be empty, and anything is true of a matrix with no entries.
            is_empty = not any(A.entries.size for A in vars(statement).values())
            self.truths.append(is_empty or self.decide(statement))
            return self.truths[-1]
        if isinstance(statement, s.Compound):
            return self._holds_in_parts(statement, place)
        raise TypeError(f"{type(statement).__name__} is not a statement, as PSD(...) is")

    def _holds_in_parts(self, statement: s.Compound, place: Place) -> bool:
        if isinstance(statement, s.ForEach):  # A premise need be met at only one of the vertices.
            return all(self.holds(part, (*place, 0)) for part in statement)
        parts = (self.holds(part, (*place, i)) for i, part in enumerate(statement))
        if isinstance(statement, s.And):
            return all(parts)
        if isinstance(statement, s.Either):
            return any(parts)
        start = len(self.truths)
        first = next(parts)
        self.taken.add((place, first))
        if isinstance(statement, s.Not):
            self.conditions.update(range(start, len(self.truths)))
            return not first
        if isinstance(statement, s.Implies):
            self.required.add((place, True))
            self.conditions.update(range(start, len(self.truths)))
            return next(parts) if first else True
        if isinstance(statement, s.Iff):
            self.required |= {(place, True), (place, False)}
            do_agree = all(side == first for side in parts)
            self.conditions.update(range(start, len(self.truths)))
            return do_agree
        raise TypeError(f"{type(statement).__name__} is not a connective")


def _require_fitting(atom: s.Atom) -> None:
    name = type(atom).__name__
    for A in vars(atom).values():
        if not isinstance(A, Numeric):
            cause = f"{name} takes matrices of the graph, not {type(A).__name__}"
            raise ShapeError(cause, "write Zero(A) for A = 0", "multiply I by a number")
        if not isinstance(atom, s.Equal | s.Nonnegative) and A.entries.shape != (1, 1):
            A.require_square(name)


def decide_exactly(atom: s.Atom) -> bool:
    match atom:
        case s.Equal(left, right):
            return bool((left - right).is_zero.all())
        case s.PSD(A) | s.PD(A):
            return decide_exactly(s.Equal(A, A.T)) and _is_enough(definiteness(A), atom)
        case s.Nonnegative(A):
            return bool((A.entries >= 0).all())
        case s.Invertible(A):
            return bool(A.is_invertible())
        case s.SpectrumIn01(A):
            roots = A.characteristic_polynomial().intervals(inf=0, sup=1)
            return bool(sum(multiplicity for _, multiplicity in roots) == len(A.entries))
        case s.RadiusBelowOne(A):
            return radius_below_one(A)
        case s.PositiveOnNullSpace(form, of):
            null = of.null_space()
            return decide_exactly(s.PD(null.T @ form @ null))
    assert_never(atom)


def _is_enough(sign: int, atom: s.PSD | s.PD) -> bool:
    """Whether a symmetric matrix whose least eigenvalue has this sign satisfies the atom."""
    return sign > 0 if isinstance(atom, s.PD) else sign >= 0


def radius_below_one(A: RationalMatrix) -> bool:
    """The Schur-Cohn test: each step keeps all roots inside the unit circle, and drops a degree."""
    p = A.characteristic_polynomial().rep.to_list()
    while len(p) > 1:
        reflection = p[-1] / p[0]
        if abs(reflection) >= 1:
            return False
        p = [a - reflection * b for a, b in zip(p, reversed(p), strict=True)][:-1]
    return True


def ball_finding(atom: s.Atom) -> bool | None:
    """Arb's proof or disproof of a hypothesis, on a graph too large for rationals."""
    match atom:
        case s.Equal(left, right):
            difference = left - right
            if difference.is_zero.all():
                return True
            return False if any(x != 0 for x in difference.entries.flat) else None
        case s.PSD(A) | s.PD(A):
            sign = _ball_sign(A)
            return None if sign is None else _is_enough(sign, atom)
        case s.Nonnegative(A):
            if all(x >= 0 for x in A.entries.flat):
                return True
            return False if any(x < 0 for x in A.entries.flat) else None
        case s.Invertible(A):
            try:
                A.solve(A.of(np.ones((len(A.entries), 1), dtype=int), A.rows, (("1", 1),)))
            except SingularError:
                return False if _ball_sign(A) == 0 else None
            return True
    return None


def _ball_sign(A: BallMatrix) -> int | None:
    """The sign of the least eigenvalue."""
    if A.is_diagonal and all(x >= 0 for x in A.entries.diagonal()):
        if A.is_zero.diagonal().any():
            return 0
        return 1 if all(A.entries.diagonal() > 0) else None
    sign = ball_definiteness(A)
    if sign is not None or not all(x.is_exact() for x in A.entries.flat):
        return sign
    # Balls cannot show a matrix to be singular, but W and Δ have no radius to begin with.
    fractions = np.frompyfunc(as_fraction, 1, 1)(A.entries)
    return definiteness(RationalMatrix.of(fractions, A.rows, A.columns))


def holds_on_the_border(atom: s.Atom) -> bool:
    """Whether the atom is a closed condition, such as ⪰, rather than an open one, such as ≻."""
    return isinstance(atom, s.Equal | s.PSD | s.Nonnegative | s.SpectrumIn01)


@dataclass(frozen=True)
class RoundedJudge:
    """It holds an atom's margin against the uncertainty of the entries, by this linear algebra."""

    # Each entry's value and uncertainty, with room for the error of a factorization.
    enclosure: Callable[[Any], tuple[Array, Array]]
    eigh: Callable[[Array], tuple[Array, Array]]
    eigvalsh: Callable[[Array], Array]
    svdvals: Callable[[Array], Array]
    # The eigenvalues, and how much more than the matrix they may move.
    eigenvalues: Callable[[Array], tuple[Array, float]]

    def finding(self, atom: s.Atom) -> bool | None:
        match atom:
            case s.Equal(left, right):
                return self._equal(left, right)
            case s.PD(A) | s.Invertible(A) if self._is_plainly_diagonal(A):
                return all(self.enclosure(A)[0].diagonal())
            case s.PSD(A) | s.PD(A):
                if self._equal(A, A.T) is False:
                    return False
                middle, slack = self._normwise(A)
                return _sign(self.eigvalsh((middle + middle.T) / 2).min(), slack, middle)
            case s.Nonnegative(A):
                return self._nonnegative(A)
            case s.Invertible(A):
                middle, slack = self._normwise(A)
                return _sign(self.svdvals(middle).min(), slack, middle)
            case s.SpectrumIn01(A) | s.RadiusBelowOne(A):
                return self._spectrum(A, in_unit_interval=isinstance(atom, s.SpectrumIn01))
            case s.PositiveOnNullSpace(form, of):
                return self._positive_on_null_space(form, of)
        assert_never(atom)

    def _equal(self, left: Any, right: Any) -> bool | None:
        a, a_radius = self.enclosure(left)
        b, b_radius = self.enclosure(right)
        radius = a_radius + b_radius
        if not (abs(a - b) <= radius).all():
            return False
        return _sign(0, radius.max(), a) if radius.any() else True

    def _nonnegative(self, A: Any) -> bool | None:
        middle, radius = self.enclosure(A)
        if (middle < -radius).any():
            return False
        in_doubt = middle < radius
        return _sign(0, radius[in_doubt].max(), middle) if in_doubt.any() else True

    def _is_plainly_diagonal(self, A: Any) -> bool:
        """Whether each entry is exactly 0, or positive and on the diagonal, as degrees are.

        Degrees can differ so much in size that a normwise bound would not tell the least from 0.
        """
        middle, radius = self.enclosure(A)
        positive = np.count_nonzero((middle > radius).diagonal())
        return bool(np.count_nonzero(abs(middle) + radius) == positive)

    def _normwise(self, A: Any) -> tuple[Array, Any]:
        middle, radius = self.enclosure(A)
        return middle, max(radius.sum(axis=0).max(), radius.sum(axis=1).max())

    def _spectrum(self, A: Any, *, in_unit_interval: bool) -> bool | None:
        middle, slack = self._normwise(A)
        values, sensitivity = self.eigenvalues(middle)
        slack *= sensitivity
        if not in_unit_interval:
            return _sign(1 - max(map(abs, values)), slack, middle)
        if max(abs(value.imag) for value in values) > slack:
            return False
        return _sign(min(min(value.real, 1 - value.real) for value in values), slack, middle)

    def _positive_on_null_space(self, form: Any, of: Any) -> bool | None:
        A, slack = self._normwise(form)
        B, null_slack = self._normwise(of)
        values, vectors = self.eigh(B)
        is_null = abs(values) <= null_slack
        if not is_null.any():
            return True
        null = vectors[:, is_null]
        tilt = null_slack / min(abs(values[~is_null]), default=np.inf)
        # For a PSD form, tilting a vector by t changes the root of its value by at most t‖A‖^½.
        least = self.eigvalsh(null.T @ A @ null).min()
        return _sign(least, slack + 4 * tilt**2 * abs(A).sum(axis=1).max(), A)


def _sign(margin: Any, slack: Any, matrix: Array) -> bool | None:
    if abs(margin) > slack:
        return bool(margin > 0)
    if not slack <= _WIDEST_BORDER * max(1, abs(matrix).max()):
        raise InconclusiveError(f"rounding leaves a margin of {float(slack):.0e}")
    return None


def _bauer_fike(A: Array) -> tuple[Array, float]:
    values, vectors = np.linalg.eig(A)
    return values, float(np.linalg.cond(vectors))


def _mp_eigh(A: Array) -> tuple[Array, Array]:
    values, vectors = CONTEXT.eigsy(CONTEXT.matrix(A))
    return np.array(list(values)), np.array(vectors.tolist())


def _mp_eigenvalues(A: Array) -> tuple[Array, float]:
    try:
        _, triangle = CONTEXT.schur(CONTEXT.matrix(A))
    except RuntimeError as error:  # mpmath's QR iteration can stall at a repeated eigenvalue.
        raise InconclusiveError(str(error)) from None
    return np.diagonal(triangle.tolist()), 1.0


FLOAT64 = RoundedJudge(
    enclosure=lambda A: (A.middle, 2 * A.radius + 4 * len(A.middle) * EPSILON * abs(A.middle)),
    eigh=np.linalg.eigh,
    eigvalsh=np.linalg.eigvalsh,
    svdvals=np.linalg.svdvals,
    eigenvalues=_bauer_fike,
)
# Twenty of the digits are left to the conditioning of small, mild graphs.
FIFTY_DIGITS = RoundedJudge(
    enclosure=lambda A: (
        A.entries,
        np.full(A.entries.shape, 1e-30 * float(max(1, abs(A.entries).max()))),
    ),
    eigh=_mp_eigh,
    eigvalsh=lambda A: np.array(CONTEXT.eigsy(CONTEXT.matrix(A), eigvals_only=True)),
    svdvals=lambda A: np.array(CONTEXT.svd_r(CONTEXT.matrix(A), compute_uv=False)),
    eigenvalues=_mp_eigenvalues,
)
