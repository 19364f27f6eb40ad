"""Untrusted: write a block as a combination of relations, by non-commutative Buchberger completion.

Inside the search a letter is a character and a word a string, so that finding a factor is
`str.find`. A product of scalars is an integer with a byte for each power and its degree on top,
so that multiplying is adding. Terms are ordered by length, then by word, then by that integer.
Coefficients are FLINT's, for speed.
"""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import count, islice
from typing import NamedTuple, TypeAlias

from flint import fmpq

from proofs_check.algebra import spelling
from proofs_check.algebra.budget import NotFoundError, keep_deadline, spend
from proofs_check.algebra.letters import Expression, Factor, Scalar, Word
from proofs_check.algebra.steps import Ideal

_MOST_RULES = 250  # Completion need not end.
_MOST_BITS = 256  # of a coefficient; once they swell, each rule doubles them
_ONE = fmpq(1)

Term: TypeAlias = tuple[int, str, int]  # the length of its word, the word, and the scalars
Polynomial: TypeAlias = dict[Term, fmpq]


class _Multiple(NamedTuple):
    coefficient: fmpq
    scalars: int
    left: str
    rule: "_Rule"
    right: str


@dataclass(frozen=True, eq=False)
class _Rule:
    """A polynomial that is zero: one of the given relations, or a sum of multiples of rules."""

    polynomial: Polynomial
    origin: Expression | list[_Multiple]

    @cached_property
    def lead(self) -> str:
        return max(self.polynomial)[1]

    @cached_property
    def scalars(self) -> int:
        """Those of its leading term."""
        return max(self.polynomial)[2]

    @cached_property
    def flattened(self) -> dict[tuple[int, str, Expression, str], fmpq]:
        """The rule as a sum of multiples of the given relations."""
        if isinstance(self.origin, Expression):
            return {(0, "", self.origin, ""): _ONE}
        totals: dict[tuple[int, str, Expression, str], fmpq] = {}
        for a, scalars, left, rule, right in self.origin:
            spend(20 * len(rule.flattened))  # The checker and sympy must read each of these.
            for (inner_scalars, inner_left, relation, inner_right), b in rule.flattened.items():
                key = scalars + inner_scalars, left + inner_left, relation, inner_right + right
                totals[key] = totals.get(key, 0) + a * b
        return {key: a for key, a in totals.items() if a}


class _Alphabet:
    """A character for each letter in sight, and a byte for each scalar."""

    def __init__(self, matrices: Sequence[Expression]) -> None:
        found = sorted({x for A in matrices for x in A.letters()}, key=spelling.rank)
        self._letters = [x for x in found if isinstance(x, Factor)]
        self._scalars = [x for x in found if isinstance(x, Scalar)]
        self._characters = {x: chr(index) for index, x in enumerate(self._letters)}
        self._degree: int = 256 ** len(self._scalars)
        self._units = {x: self._degree + 256**index for index, x in enumerate(self._scalars)}
        self._top_bits = sum(128 * 256**index for index in range(len(self._scalars)))

    def encoded(self, block: Expression) -> Polynomial:
        polynomial = {}
        for word, a in block.terms:
            text = "".join(map(self._characters.__getitem__, word.letters))
            scalars = sum(power * self._units[x] for x, power in word.scalars)
            polynomial[len(text), text, scalars] = fmpq(a.numerator, a.denominator)
        return polynomial

    def decoded(
        self, text: str, row: str, column: str, a: fmpq = _ONE, scalars: int = 0
    ) -> Expression:
        letters = tuple(self._letters[ord(character)] for character in text)
        powers = zip(self._scalars, self._powers(scalars), strict=True)
        word = Word(row, letters, column, frozenset((x, power) for x, power in powers if power))
        return Expression(frozenset([(word, Fraction(int(a.p), int(a.q)))]), row, column)

    def divides(self, first: int, second: int) -> bool:
        """No byte borrows from its top bit."""
        return ((second | self._top_bits) - first) & self._top_bits == self._top_bits

    def least_multiple(self, first: int, second: int) -> int:
        if not (first and second):
            return first + second
        powers = map(max, self._powers(first), self._powers(second))
        return sum(power * unit for power, unit in zip(powers, self._units.values(), strict=True))

    def degree(self, scalars: int) -> int:
        return scalars // self._degree

    def can_join(self, left: str, right: str) -> bool:
        if not (left and right):
            return False
        return self._letters[ord(left[-1])].column == self._letters[ord(right[0])].row

    def _powers(self, scalars: int) -> bytes:
        return (scalars % self._degree).to_bytes(len(self._scalars), "little")


def find_certificate(target: Expression, relations: Sequence[Expression]) -> Ideal:
    """A step that derives target = 0 from these zero blocks and their transposes."""
    relations = list(dict.fromkeys([*relations, *(relation.T for relation in relations)]))
    alphabet = _Alphabet([target, *relations])
    given = [_Rule(alphabet.encoded(relation), relation) for relation in relations]
    completion = _Completion(alphabet)
    used = list[_Multiple]()
    goal = alphabet.encoded(target)
    for _ in islice(completion.grow(given), _MOST_RULES):
        goal, subtracted = completion.reduced(goal)
        used += subtracted
        if not goal:
            break
    else:
        raise NotFoundError("the search ended without one")
    terms = []
    for (scalars, left, r, right), a in _Rule({}, used).flattened.items():
        number = r.as_number()
        if number is not None and r.rows == "1":  # It commutes, so it can stand in front.
            r = target.identity().times(number)
            left, right = "", left + right
        before = alphabet.decoded(left, target.rows, r.rows, a, scalars)
        terms.append((before, r, alphabet.decoded(right, r.columns, target.columns)))
    return Ideal(target, tuple(terms))


class _Completion:
    def __init__(self, alphabet: _Alphabet) -> None:
        self._alphabet = alphabet
        self._rules = list[_Rule]()
        self._pending: list[tuple[int, int, list[_Multiple]]] = []
        self._arrival = count()

    def grow(self, given: list[_Rule]) -> Iterator[None]:
        """Yields after each new rule, taking the shortest pending term first."""
        for rule in given:
            self._postpone(0, [_Multiple(_ONE, 0, "", rule, "")])
        while self._pending:
            keep_deadline()
            new = self._monic_remainder(heapq.heappop(self._pending)[2])
            if new is None:
                continue
            for retired in [r for r in self._rules if self._reduces(new, r.lead, r.scalars)]:
                self._rules.remove(retired)
                self._postpone(0, [_Multiple(_ONE, 0, "", retired, "")])
            self._rules.append(new)
            for rule in self._rules:
                self._pair(new, rule)
                self._pair(rule, new)
            yield

    def reduced(self, polynomial: Polynomial) -> tuple[Polynomial, list[_Multiple]]:
        """The remainder, and the multiples that were subtracted to leave it."""
        work = dict(polynomial)
        remainder = {}
        subtracted = []
        for_each_term = len(self._rules)
        while work:
            term = max(work)
            _, word, scalars = term
            spend(len(work) + for_each_term)
            matching = (rule for rule in self._rules if rule.lead in word)
            rule = next((rule for rule in matching if self._reduces(rule, word, scalars)), None)
            if rule is None:
                remainder[term] = work.pop(term)
                continue
            start = word.find(rule.lead)
            left = word[:start]
            right = word[start + len(rule.lead) :]
            multiple = _Multiple(work[term], scalars - rule.scalars, left, rule, right)
            subtracted.append(multiple)
            _add(work, -multiple.coefficient, multiple)
        return remainder, subtracted

    def _reduces(self, rule: _Rule, word: str, scalars: int) -> bool:
        return rule.lead in word and self._alphabet.divides(rule.scalars, scalars)

    def _postpone(self, length: int, multiples: list[_Multiple]) -> None:
        heapq.heappush(self._pending, (length, next(self._arrival), multiples))

    def _pair(self, first: _Rule, second: _Rule) -> None:
        """Each term that starts with the first lead and holds the second, reduced both ways."""
        scalars = self._alphabet.least_multiple(first.scalars, second.scalars)
        for start in self._meetings(first, second, scalars < first.scalars + second.scalars):
            end = start + len(second.lead)
            word = first.lead[:start] + second.lead + first.lead[end:]
            both_ways = [
                _Multiple(_ONE, scalars - first.scalars, "", first, word[len(first.lead) :]),
                _Multiple(-_ONE, scalars - second.scalars, word[:start], second, word[end:]),
            ]
            self._postpone(len(word) + self._alphabet.degree(scalars), both_ways)

    def _meetings(self, first: _Rule, second: _Rule, share_a_scalar: bool) -> Iterator[int]:
        """Where the second lead can start, so that the two compete for a letter or a scalar."""
        if not second.lead:
            yield from [0] if share_a_scalar and first is not second else []
            return
        for start in reversed(range(len(first.lead))):
            shared = first.lead[start : start + len(second.lead)]
            if second.lead.startswith(shared) and (start or first is not second):
                yield start
        if share_a_scalar and self._alphabet.can_join(first.lead, second.lead):
            yield len(first.lead)

    def _monic_remainder(self, multiples: list[_Multiple]) -> _Rule | None:
        polynomial: Polynomial = {}
        for multiple in multiples:
            _add(polynomial, multiple.coefficient, multiple)
        remainder, subtracted = self.reduced(polynomial)
        if not remainder:
            return None
        scale = remainder[max(remainder)]
        if scale.height_bits() > _MOST_BITS:
            raise NotFoundError("the coefficients have grown too long")
        origin = [each._replace(coefficient=each.coefficient / scale) for each in multiples]
        origin += [each._replace(coefficient=-each.coefficient / scale) for each in subtracted]
        return _Rule({term: a / scale for term, a in remainder.items()}, origin)


def _add(total: Polynomial, a: fmpq, multiple: _Multiple) -> None:
    """Add the multiple, with this coefficient in place of its own."""
    _, scalars, left, rule, right = multiple
    added = len(left) + len(right)
    spend(10 * len(rule.polynomial))
    for (length, middle, inner), b in rule.polynomial.items():
        term = length + added, left + middle + right, scalars + inner
        value = total.get(term, 0) + a * b
        if value:
            total[term] = value
        else:
            del total[term]
