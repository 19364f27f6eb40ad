"""A counterexample made readable: few vertices, and short numbers."""

from collections.abc import Callable, Iterator
from fractions import Fraction

from proofs_check.language.case import MAX_EXACT_VERTICES, ExactCase

_FEWEST_VERTICES = 3  # On two, every block is a scalar, which shows little of why a claim fails.
_BITS = 1, 2, 3, 4, 6, 8, 12, 16, 24


def shrunk(case: ExactCase, fails: Callable[[ExactCase], object]) -> ExactCase:
    """Drop runs of vertices, then round all numbers, then each, for as long as the case fails."""
    run = case.n // 2
    while run > case.n // 32:  # A graph that stays large is unreadable anyway, and slow to try.
        before = case.n
        for start in reversed(range(0, case.n, run)):
            part = case.without(range(start, start + run))
            is_proper = _FEWEST_VERTICES <= part.n < case.n and 0 < part.y.count(None) < part.n
            if is_proper and fails(part):
                case = part
        if case.n == before:
            run //= 2
    roundings = (_replaced(case, {x: _rounded(x, bits) for x in _numbers(case)}) for bits in _BITS)
    case = next(filter(fails, roundings), case)
    for x in sorted(_numbers(case)) if case.n <= MAX_EXACT_VERTICES else []:
        case = next(filter(fails, (_replaced(case, {x: new}) for new in _simpler(x))), case)
    return case


def _numbers(case: ExactCase) -> set[Fraction]:
    return {x for row in (*case.W, case.y, [case.gamma]) for x in row if x is not None} - {0, 1}


def _replaced(case: ExactCase, new: dict[Fraction, Fraction]) -> ExactCase:
    W = tuple(tuple(new.get(x, x) for x in row) for row in case.W)
    y = tuple(None if x is None else new.get(x, x) for x in case.y)
    return ExactCase(W, y, new.get(case.gamma, case.gamma))


def _simpler(x: Fraction) -> Iterator[Fraction]:
    for new in dict.fromkeys([Fraction(0), Fraction(1), *(_rounded(x, bits) for bits in _BITS)]):
        if len(str(new)) < len(str(x)):
            yield new


def _rounded(x: Fraction, bits: int) -> Fraction:
    """Toward zero, which moves a weight away from the edge of the PSD cone more often than not."""
    unit = Fraction(2) ** (x.numerator.bit_length() - x.denominator.bit_length() + 1 - bits)
    return int(x / unit) * unit
