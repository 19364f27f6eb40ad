"""The numbers that the screen gives to a claim on entries. They record each comparison.

The search needs to know one comparison from another, and the same one again on another graph. It
tells them by what is compared: which matrices the two sides come from, and by which operations.
"""

import math
import operator
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partialmethod
from typing import Any, TypeAlias

import numpy as np

from proofs_check.language.numbers import Number
from proofs_check.trials.float_balls import EPSILON, FloatBalls

# A tie has no distance, since a matrix that is singular on every graph would hide all the rest.
TIE = math.inf
# For each place in the claim, its decisions: the truth, and the relative distance from turning.
Decisions: TypeAlias = dict[Hashable, list[tuple[bool, float]]]
_Origin: TypeAlias = frozenset[Hashable]  # matrices by formula and number, and operations by name


@dataclass
class Record:
    """What one evaluation of a claim has read and decided."""

    decisions: Decisions = field(default_factory=dict)
    # The matrices whose entries were read, by contents, each numbered at its first reading.
    matrices: dict[bytes, int] = field(default_factory=dict)

    formula: int = 0  # counts the hypotheses, and then the conclusion

    def begin_formula(self) -> None:
        self.formula += 1
        self.matrices.clear()

    def entries(self, matrix: FloatBalls, rows: slice = slice(None)) -> Any:
        number = self.matrices.setdefault(matrix.middle.tobytes(), len(self.matrices))
        origin = frozenset([(self.formula, number)])

        def entry(value: float, radius: float) -> Entry:
            return Entry(value, radius, origin, self.decisions)

        return np.frompyfunc(entry, 2, 1)(matrix.middle[rows], matrix.radius[rows])


class Entry:
    """A float with a bound on its error."""

    __slots__ = "_decisions", "_origin", "radius", "value"

    def __init__(self, value: float, radius: float, origin: _Origin, decisions: Decisions) -> None:
        self.value = value
        self.radius = radius + EPSILON * abs(value)
        self._origin = origin
        self._decisions = decisions

    def _as_entry(self, number: Any) -> "Entry":
        if isinstance(number, Entry):
            return number
        return Entry(float(number), 0, frozenset(), self._decisions)

    def _combined(self, operation: Callable[[float, float], float], other: Any) -> Any:
        if isinstance(other, np.ndarray | FloatBalls | Number):
            return NotImplemented
        other = self._as_entry(other)
        value = operation(self.value, other.value)
        from_left = abs(operation(self.value + self.radius, other.value) - value)
        from_right = abs(operation(self.value, other.value + other.radius) - value)
        origin = self._origin.union(other._origin, [operation.__name__])
        return Entry(value, from_left + from_right, origin, self._decisions)

    def _reflected(self, operation: Callable[[float, float], float], other: Any) -> Any:
        if isinstance(other, np.ndarray | FloatBalls | Number):
            return NotImplemented
        return self._as_entry(other)._combined(operation, self)

    def _compared(self, relation: Callable[[float, float], bool], other: Any) -> Any:
        if isinstance(other, np.ndarray | Number):
            return NotImplemented
        other = self._as_entry(other)
        gap = self.value - other.value
        is_tie = abs(gap) <= self.radius + other.radius
        truth = relation(0 if is_tie else gap, 0)
        # This is how `max`, `min` and `sorted` rank like things, which decides nothing yet.
        is_ranking = self._origin == other._origin and relation in (operator.lt, operator.gt)
        if not is_ranking:
            place = self._origin, relation.__name__, other._origin
            distance = TIE if is_tie else self._distance(other)
            self._decisions.setdefault(place, []).append((truth, distance))
        return truth

    def _distance(self, other: "Entry") -> float:
        gap = abs(self.value - other.value)
        if not other.value:  # Beside zero, the measure is the size of the terms that canceled.
            return gap * EPSILON / (self.radius + other.radius)
        total = abs(self.value) + abs(other.value)
        if gap > max(abs(self.value), abs(other.value)):
            # With opposite signs gap/total is always 1, which would show no progress.
            return (gap + abs(self.value)) / total
        return gap / total

    __add__ = partialmethod(_combined, operator.add)
    __sub__ = partialmethod(_combined, operator.sub)
    __mul__ = partialmethod(_combined, operator.mul)
    __truediv__ = partialmethod(_combined, operator.truediv)
    __pow__ = partialmethod(_combined, operator.pow)
    __radd__ = partialmethod(_reflected, operator.add)
    __rsub__ = partialmethod(_reflected, operator.sub)
    __rmul__ = partialmethod(_reflected, operator.mul)
    __rtruediv__ = partialmethod(_reflected, operator.truediv)
    __rpow__ = partialmethod(_reflected, operator.pow)
    __lt__ = partialmethod(_compared, operator.lt)
    __le__ = partialmethod(_compared, operator.le)
    __gt__ = partialmethod(_compared, operator.gt)
    __ge__ = partialmethod(_compared, operator.ge)
    __eq__: Any = partialmethod(_compared, operator.eq)
    __ne__: Any = partialmethod(_compared, operator.ne)

    def __neg__(self) -> "Entry":
        return Entry(-self.value, self.radius, self._origin, self._decisions)

    def __abs__(self) -> "Entry":
        return Entry(abs(self.value), self.radius, self._origin, self._decisions)

    def __float__(self) -> float:
        return self.value

    def __bool__(self) -> bool:
        return abs(self.value) > self.radius

    def __hash__(self) -> int:
        return hash(self.value)
