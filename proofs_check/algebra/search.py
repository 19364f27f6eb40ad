"""Untrusted: write a block as a combination of relations, by non-commutative Buchberger completion.

Inside the search a letter is a character and a word a string, so that finding a factor is
`str.find`. Words are ordered by length, then by character. Coefficients are FLINT's, for speed.
"""

import heapq
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from itertools import count, islice
from typing import TypeAlias

from flint import fmpq

from proofs_check.algebra.letters import Expression, Inverse, Letter, Word
from proofs_check.algebra.steps import Ideal

# Completion need not end, so it is cut off by counts, which unlike a time are repeatable: the
# rules of one search, and the terms that all searches for one claim may touch.
_MOST_RULES = 250
_MOST_TERMS = 10**7
_TERMS_LEFT = ContextVar("terms left", default=math.inf)
_ONE = fmpq(1)

Polynomial: TypeAlias = dict[str, fmpq]
Multiple: TypeAlias = tuple[fmpq, str, "_Rule", str]  # coefficient · left · rule · right


class NotFoundError(Exception):
    """The search gave up. This refutes nothing."""


@contextmanager
def bounded() -> Iterator[None]:
    token = _TERMS_LEFT.set(_MOST_TERMS)
    try:
        yield
    finally:
        _TERMS_LEFT.reset(token)


def _spend(terms: int) -> None:
    _TERMS_LEFT.set(_TERMS_LEFT.get() - terms)
    if _TERMS_LEFT.get() < 0:
        raise NotFoundError("the search reached its bound")


@dataclass(frozen=True, eq=False)
class _Rule:
    """A polynomial that is zero: one of the given relations, or a sum of multiples of rules."""

    polynomial: Polynomial
    origin: Expression | list[Multiple]

    @cached_property
    def lead(self) -> str:
        return _lead(self.polynomial)

    @cached_property
    def flattened(self) -> dict[tuple[str, Expression, str], fmpq]:
        """The rule as a sum of multiples of the given relations."""
        if isinstance(self.origin, Expression):
            return {("", self.origin, ""): _ONE}
        totals: dict[tuple[str, Expression, str], fmpq] = {}
        for a, left, rule, right in self.origin:
            _spend(20 * len(rule.flattened))  # The checker and sympy must read each of these.
            for (inner_left, relation, inner_right), b in rule.flattened.items():
                key = left + inner_left, relation, inner_right + right
                totals[key] = totals.get(key, 0) + a * b
        return {key: a for key, a in totals.items() if a}


class _Completion:
    """Some relations and their transposes, with a character for each letter in sight."""

    def __init__(self, relations: Sequence[Expression], *others: Expression) -> None:
        relations = list(dict.fromkeys([*relations, *(relation.T for relation in relations)]))
        self._letters = sorted({x for A in (*others, *relations) for x in A.letters()}, key=_rank)
        self._code = {x: chr(index) for index, x in enumerate(self._letters)}
        given = [_Rule(self.encoded(relation), relation) for relation in relations]
        self.bases = islice(_growing_basis(given), _MOST_RULES)

    def last_basis(self) -> list[_Rule]:
        """The rules when the completion ends, or is cut off."""
        bases = list(self.bases)
        return bases[-1] if bases else []

    def encoded(self, block: Expression) -> Polynomial:
        return {
            "".join(map(self._code.__getitem__, word.letters)): fmpq(a.numerator, a.denominator)
            for word, a in block.terms
        }

    def decoded(self, text: str, row: str, column: str, a: fmpq = _ONE) -> Expression:
        word = Word(row, tuple(self._letters[ord(character)] for character in text), column)
        return Expression(frozenset([(word, Fraction(str(a)))]), row, column)


def remainders(
    matrices: Sequence[Expression], relations: Sequence[Expression]
) -> list[dict[tuple[str, str, str], float]]:
    """Each matrix reduced by the relations, as coefficients by row part, column part and word."""
    completion = _Completion(relations, *matrices)
    rules = completion.last_basis()
    return [
        {
            (block.rows, block.columns, word): int(a.p) / int(a.q)
            for block in A.nonzero_blocks()
            for word, a in _reduced(completion.encoded(block), rules)[0].items()
        }
        for A in matrices
    ]


def find_certificate(target: Expression, relations: Sequence[Expression]) -> Ideal:
    """A step that derives target = 0 from these zero blocks and their transposes."""
    completion = _Completion(relations, target)
    used = list[Multiple]()
    goal = completion.encoded(target)
    decoded = completion.decoded
    for rules in completion.bases:
        goal, subtracted = _reduced(goal, rules)
        used += subtracted
        if not goal:
            break
    else:
        raise NotFoundError("the search ended without one")
    terms = (
        (decoded(left, target.rows, r.rows, a), r, decoded(right, r.columns, target.columns))
        for (left, r, right), a in _Rule({}, used).flattened.items()
    )
    return Ideal(target, tuple(terms))


def _growing_basis(given: list[_Rule]) -> Iterator[list[_Rule]]:
    """The basis after each new rule, taking the shortest pending word first."""
    pending: list[tuple[int, int, list[Multiple]]] = []
    arrival = count()
    rules = list[_Rule]()

    def postpone(word: str, multiples: list[Multiple]) -> None:
        heapq.heappush(pending, (len(word), next(arrival), multiples))

    for rule in given:
        postpone("", [(_ONE, "", rule, "")])
    while pending:
        new = _monic_remainder(heapq.heappop(pending)[2], rules)
        if new is None:
            continue
        for retired in [rule for rule in rules if new.lead in rule.lead]:
            rules.remove(retired)
            postpone("", [(_ONE, "", retired, "")])
        rules.append(new)
        for rule in rules:
            for word, multiples in (*_overlaps(new, rule), *_overlaps(rule, new)):
                postpone(word, multiples)
        yield rules


def _overlaps(first: _Rule, second: _Rule) -> Iterator[tuple[str, list[Multiple]]]:
    """Each word that starts with the first lead and ends with the second, reduced both ways."""
    for size in range(1, min(len(first.lead), len(second.lead))):
        if first.lead.endswith(second.lead[:size]):
            left = first.lead[:-size]
            right = second.lead[size:]
            both_ways = [(_ONE, "", first, right), (-_ONE, left, second, "")]
            yield first.lead + right, both_ways


def _monic_remainder(multiples: list[Multiple], rules: list[_Rule]) -> _Rule | None:
    polynomial: Polynomial = {}
    for multiple in multiples:
        _add(polynomial, *multiple)
    remainder, subtracted = _reduced(polynomial, rules)
    if not remainder:
        return None
    scale = remainder[_lead(remainder)]
    origin = [(a / scale, left, rule, right) for a, left, rule, right in multiples]
    origin += [(-a / scale, left, rule, right) for a, left, rule, right in subtracted]
    return _Rule({word: a / scale for word, a in remainder.items()}, origin)


def _reduced(polynomial: Polynomial, rules: list[_Rule]) -> tuple[Polynomial, list[Multiple]]:
    """The remainder, and the multiples that were subtracted to leave it."""
    work = dict(polynomial)
    remainder = {}
    subtracted = []
    while work:
        word = _lead(work)
        rule = next((rule for rule in rules if rule.lead in word), None)
        if rule is None:
            remainder[word] = work.pop(word)
            continue
        start = word.find(rule.lead)
        left = word[:start]
        right = word[start + len(rule.lead) :]
        subtracted.append((work[word], left, rule, right))
        _add(work, -work[word], left, rule, right)
        _spend(len(work) + len(rules))
    return remainder, subtracted


def _add(total: Polynomial, a: fmpq, left: str, rule: _Rule, right: str) -> None:
    for middle, b in rule.polynomial.items():
        word = left + middle + right
        total[word] = total.get(word, 0) + a * b
        if not total[word]:
            del total[word]


def _lead(polynomial: Polynomial) -> str:
    return max(zip(map(len, polynomial), polynomial, strict=True))[1]


def _rank(letter: Letter | Inverse) -> tuple[bool, int, str]:
    """Inverses come last, and nothing depends on hashing, so every run finds the same proof."""
    return isinstance(letter, Inverse), len(spelling(letter)), spelling(letter)


@cache
def spelling(letter: Letter | Inverse) -> str:
    if isinstance(letter, Letter):
        return letter.name
    terms = (f"{a} {' '.join(map(spelling, word.letters))}" for word, a in letter.of.terms)
    return f"({' + '.join(sorted(terms))})⁻¹"
