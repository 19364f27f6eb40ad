"""A counterexample made readable: few vertices, and short numbers."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import TypeAlias

from proofs_check.language.case import MAX_EXACT_VERTICES, ExactCase

_Fails: TypeAlias = Callable[[ExactCase], object]

_FEWEST_VERTICES = 3  # On two, every block is a scalar, which shows little of why a claim fails.
_BITS = 1, 2, 3, 4, 6, 8, 12, 16, 24


def shrunk(case: ExactCase, fails: _Fails) -> ExactCase:
    """Drop runs of vertices, then round all numbers, then each, for as long as the case fails."""
    case = _with_fewer_vertices(case, fails)
    case = _first_failing([_with_largest_weight_one(case)], case, fails)
    roundings = (_replaced(case, {x: _rounded(x, bits) for x in _numbers(case)}) for bits in _BITS)
    case = _first_failing(roundings, case, fails)
    if case.n > MAX_EXACT_VERTICES:
        return case
    for x in sorted(_numbers(case)):
        tries = dict.fromkeys([Fraction(0), Fraction(1), *(_rounded(x, bits) for bits in _BITS)])
        simpler = (_replaced(case, {x: new}) for new in tries if len(str(new)) < len(str(x)))
        case = _first_failing(simpler, case, fails)
    return case


def _with_fewer_vertices(case: ExactCase, fails: _Fails) -> ExactCase:
    run = case.n // 2
    while run > case.n // 32:  # A graph that stays large is unreadable anyway, and slow to try.
        before = case.n
        for start in reversed(range(0, case.n, run)):
            part = case.without(range(start, start + run))
            if _FEWEST_VERTICES <= part.n < case.n:
                case = _first_failing([part], case, fails)
        if case.n == before:
            run //= 2
    return case


def _first_failing(tries: Iterable[ExactCase], case: ExactCase, fails: _Fails) -> ExactCase:
    """The first that is in a claim's domain and fails, or else `case`, which is known to."""
    for each in tries:
        if each == case or (_is_proper(each) and fails(each)):
            return each
    return case


def _is_proper(case: ExactCase) -> bool:
    has_positive_degrees = all(any(row) for row in case.W)
    return has_positive_degrees and 0 < case.y.count(None) < case.n


def _with_largest_weight_one(case: ExactCase) -> ExactCase:
    """γ is scaled with W, which leaves the fit as it is."""
    largest = max(map(max, case.W))
    W = tuple(tuple(x / largest for x in row) for row in case.W)
    return ExactCase(W, case.y, case.gamma / largest)


def _numbers(case: ExactCase) -> set[Fraction]:
    return {x for row in (*case.W, case.y, [case.gamma]) for x in row if x is not None} - {0, 1}


def _replaced(case: ExactCase, new: dict[Fraction, Fraction]) -> ExactCase:
    W = tuple(tuple(new.get(x, x) for x in row) for row in case.W)
    y = tuple(None if x is None else new.get(x, x) for x in case.y)
    return ExactCase(W, y, new.get(case.gamma, case.gamma))


def _rounded(x: Fraction, bits: int) -> Fraction:
    """Toward zero, which moves a weight away from the edge of the PSD cone more often than not."""
    unit = Fraction(2) ** (x.numerator.bit_length() - x.denominator.bit_length() + 1 - bits)
    return int(x / unit) * unit
