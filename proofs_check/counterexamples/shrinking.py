"""A counterexample made readable: few vertices, and short numbers."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from proofs_check.language.case import MAX_EXACT_VERTICES, ExactCase

_Fails: TypeAlias = Callable[[ExactCase], object]

_FEW_NUMBERS = 8  # With more, a large graph is too slow to try again for each.
_BITS = 1, 2, 3, 4, 6, 8, 12, 16, 24


def shrunk(case: ExactCase, fails: _Fails) -> ExactCase:
    """Drop vertices and round numbers for as long as the case fails. No vertex is left idle."""
    case = _with_fewer_vertices(case, fails)
    while True:
        rounded = _with_shorter_numbers(case, fails)
        if rounded == case:
            return case
        case = _with_fewer_vertices(rounded, fails)  # Rounding may have cut a vertex off.
        if case == rounded:
            return case


def _with_shorter_numbers(case: ExactCase, fails: _Fails) -> ExactCase:
    """Round all numbers, and then each."""
    case = _first_failing([_with_largest_weight_one(case)], case, fails)
    roundings = (_replaced(case, {x: _rounded(x, bits) for x in _numbers(case)}) for bits in _BITS)
    case = _first_failing(roundings, case, fails)
    if case.n > MAX_EXACT_VERTICES and len(_numbers(case)) > _FEW_NUMBERS:
        return case
    for x in sorted(_numbers(case)):
        tries = dict.fromkeys([Fraction(0), Fraction(1), *(_rounded(x, bits) for bits in _BITS)])
        simpler = (_replaced(case, {x: new}) for new in tries if len(str(new)) < len(str(x)))
        case = _first_failing(simpler, case, fails)
    return case


def _with_fewer_vertices(case: ExactCase, fails: _Fails) -> ExactCase:
    run = case.n // 2
    while run:
        before = case.n
        for start in reversed(range(0, case.n, run)):
            if start < case.n:
                case = _first_failing(_without(case, range(start, start + run)), case, fails)
        if case.n == before:
            run //= 2
    return case


def _without(case: ExactCase, vertices: range) -> Iterator[ExactCase]:
    """If they were all of L or of U, another vertex takes their role."""
    part = case.without(vertices)
    if 0 < part.y.count(None) < part.n:
        yield part
    elif part.n <= MAX_EXACT_VERTICES:
        for i in range(part.n):
            yield replace(part, y=(*part.y[:i], case.y[vertices.start], *part.y[i + 1 :]))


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
    return replace(case, W=W, gamma=case.gamma / largest)


def _numbers(case: ExactCase) -> set[Fraction]:
    values = (np.ravel(value) for _, value in case.values)
    return {x for row in (*case.W, case.y, [case.gamma], *values) for x in row if x is not None} - {
        0,
        1,
    }


def _replaced(case: ExactCase, new: dict[Fraction, Fraction]) -> ExactCase:
    W = tuple(tuple(new.get(x, x) for x in row) for row in case.W)
    y = tuple(None if x is None else new.get(x, x) for x in case.y)
    each = np.frompyfunc(lambda x: new.get(x, x), 1, 1)
    values = {name: each(np.array(value, dtype=object)) for name, value in case.values}
    return ExactCase(W, y, new.get(case.gamma, case.gamma)).with_values(values)


def _rounded(x: Fraction, bits: int) -> Fraction:
    """Toward zero, which moves a weight away from the edge of the PSD cone more often than not."""
    unit = Fraction(2) ** (x.numerator.bit_length() - x.denominator.bit_length() + 1 - bits)
    return int(x / unit) * unit
