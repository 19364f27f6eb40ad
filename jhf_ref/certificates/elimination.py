"""Sparse Gaussian elimination to any number of digits, for what float64 cannot solve."""

import decimal
import heapq
import math
from decimal import Decimal
from typing import NamedTuple

from jhf_ref.certificates.matrices import in_floats, row_sizes
from jhf_ref.float64.linalg.fill import Fill
from jhf_ref.trusted import require
from jhf_ref.trusted.check_certificate import Row

_MAX_WORK = 4 * 10**7  # products of up to `_SHORT` digits: under a minute
_SHORT = 200
_FORECAST_ERROR = 8  # the factor by which `Fill` may overstate the work
_TOO_LARGE = "the equations need more digits than float64 has, and are too large for that"


class Pivot(NamedTuple):
    """An unknown's diagonal entry, the rest of its row, and the rest of its column over that."""

    unknown: int
    entry: Decimal
    row: dict[int, Decimal]
    multipliers: dict[int, Decimal]


class Elimination:
    """The factors of A − shift·diag(A), by least degree first. Each pivot must be positive."""

    def __init__(self, A: list[Row], digits: int, shift: Decimal = Decimal(0)) -> None:
        most_work = _MAX_WORK / math.ceil(digits / _SHORT) ** 2
        require(
            Fill.of(in_floats(A, row_sizes(A)), symmetric=False).work
            <= _FORECAST_ERROR * most_work,
            _TOO_LARGE,
        )
        self.context = decimal.Context(digits, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)
        with decimal.localcontext(self.context):
            rest = [{j: +Decimal(entry) for j, entry in row.items()} for row in A]
            for i, row in enumerate(A):
                rest[i][i] *= 1 - shift
                for j in row:
                    rest[j].setdefault(i, Decimal(0))  # A row then lists its column's entries too.
            self.pivots = _eliminate(rest, most_work)

    def solve(self, b: list[int]) -> list[int]:
        """A⁻¹b, rounded to whole numbers."""
        with decimal.localcontext(self.context):
            x = [+Decimal(entry) for entry in b]
            for pivot in self.pivots:
                for j, multiplier in pivot.multipliers.items():
                    x[j] -= multiplier * x[pivot.unknown]
            for i, entry, row, _ in reversed(self.pivots):
                x[i] = (x[i] - sum(a * x[j] for j, a in row.items())) / entry
        return list(map(round, x))


def digits_for(A: list[Row]) -> list[int]:
    """The precisions to try. Cancellation seldom costs more digits than the entries span."""
    widths = [entry.bit_length() for row in A for entry in row.values() if entry]
    span = math.ceil((max(widths) - min(widths)) * math.log10(2))
    return [60 + 2 * span, 400 + 6 * span]


def _eliminate(rest: list[dict[int, Decimal]], work_left: float) -> list[Pivot]:
    pivots: dict[int, Pivot] = {}
    waiting = sorted((len(row), i) for i, row in enumerate(rest))
    while waiting:
        degree, i = heapq.heappop(waiting)
        row = rest[i]
        if i in pivots or degree != len(row):
            continue
        work_left -= degree**2
        require(work_left >= 0, _TOO_LARGE)
        entry = row.pop(i)
        require(entry > 0, "the equations are singular or indefinite")
        multipliers = {j: rest[j].pop(i) / entry for j in row}
        for j, multiplier in multipliers.items():
            other = rest[j]
            for k, a in row.items():
                other[k] = other.get(k, 0) - multiplier * a
            heapq.heappush(waiting, (len(other), j))
        pivots[i] = Pivot(i, entry, row, multipliers)
    return list(pivots.values())
