"""Which columns of an edge list are the ends, and which is the weight. The rest is returned."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, partial
from itertools import combinations
from statistics import mode

import numpy as np

from jhf_ref.alignment.ends import are_a_pair, points_at
from jhf_ref.console.wording import listed
from jhf_ref.errors import InvalidInputError
from jhf_ref.files.accounting import Kind, Unused
from jhf_ref.files.cells import folded, is_gap, is_whole, looks_numeric
from jhf_ref.files.edges import vocabulary
from jhf_ref.files.names import column_named, columns_named
from jhf_ref.files.sheets import Sheet

AS_A_MATRIX = "if it is a matrix, save it as .npy, .npz or .mtx"

_SWITCHES = {"true", "false", "yes", "no", "+"}  # Such words may say which rows are edges at all.
_MANY_SHARED = 1 / 4  # of two columns' ids
_BEYOND_CHANCE = 20  # rows
_FEW_LOOPS = 1 / 20  # of the rows


@dataclass(frozen=True)
class Roles:
    """`ends` are the source and the target. `others` are the unused columns, less any counter."""

    ends: list[int]
    weight: int | None
    others: list[int]
    unused: list[Unused]


class _Content(Enum):
    WHOLE_NUMBERS = auto()
    FRACTIONS = auto()
    WORDS = auto()


def assign_roles(sheet: Sheet, has_header: bool, are_ends_first: bool) -> Roles:
    """Without a header, the ends' columns are then renamed source and target."""
    options = sheet.text.options
    names = list(map(folded, sheet.header))
    weight = None
    if options.weight or "weight" in names:
        weight = _column(sheet, options.weight or "weight")
    columns = [i for i in range(len(names)) if names[i] or sheet.has_value(i)]
    free = [i for i in columns if names[i] not in vocabulary.COUNTERS and i != weight]
    ends = _stated_ends(sheet, has_header)
    if not ends:
        no_weights = [i for i in free if not vocabulary.is_weight(names[i])]
        candidates = next(each for each in (no_weights, free, [0, 1]) if len(each) > 1)
        ends = _first_two(sheet, candidates, are_ends_first)
    if weight in ends:
        raise InvalidInputError(f"{sheet.path}: it needs two columns of ends beside the weights")
    others = [i for i in free if i not in ends]

    # With no header, only --ends shows that a column of words is no end and no weight.
    are_words_doubted = not (has_header or options.ends)
    amounts = [i for i in others if are_words_doubted or _may_be_weight(sheet, i)]
    if weight is None and len(amounts) == 1 and _is_weight(sheet, amounts[0], ends):
        weight = amounts[0]
    if weight is not None:
        amounts = []
    if options.no_weight:
        weight = None
    others = [i for i in others if i != weight]
    unused = [
        Unused(_kind(sheet.header[i], i in amounts), sheet.header[i] or f"column {i + 1}")
        for i in columns
        if i not in ends and i != weight
    ]
    if not has_header:
        more = [i for i in others if _may_hold_targets(sheet, i, ends)]
        unused += [Unused(Kind.MORE_ENDS, sheet.header[i] or f"column {i + 1}") for i in more]
        for end, name in zip(ends, ("source", "target"), strict=True):
            sheet.header[end] = name
    return Roles(ends, weight, others, unused)


def _column(sheet: Sheet, name: str) -> int:
    """The column of that name, or else at that position from 1."""
    name = name.strip()
    is_position = name.isdecimal() and 1 <= int(name) <= len(sheet.header)
    if is_position and not columns_named(sheet.header, name):
        return int(name) - 1
    return column_named(sheet.path, sheet.header, name)


def _stated_ends(sheet: Sheet, has_header: bool) -> list[int]:
    given = sheet.text.options.ends
    if not given:
        return vocabulary.usual_ends(sheet.header) if has_header else []
    ends = [_column(sheet, name) for name in given.split(",")]
    if len(ends) != 2 or ends[0] == ends[1]:
        cause = f"--ends must name two of the columns {listed(sheet.header)} of {sheet.path}"
        raise InvalidInputError(cause)
    return ends


def _first_two(sheet: Sheet, free: list[int], are_ends_first: bool) -> list[int]:
    """The first two `free` columns, unless the names or the cells suggest another pair."""
    first, second, *rest = free
    header = sheet.header
    rest = [i for i in rest if sheet.has_value(i)]
    candidates = [first, second, *rest]
    pairs = [(i, j) for i, j in combinations(candidates, 2) if are_a_pair(header[i], header[j])]
    if not (are_ends_first or pairs == [(first, second)]):
        rivals = _Rivals(sheet, first, second)
        is_named_elsewhere = bool(pairs) and (first, second) not in pairs
        if is_named_elsewhere or any(map(rivals.may_be_an_end, rest)):
            raise _doubt(sheet, candidates)
    is_reversed = points_at(header[second], header[first])
    return [second, first] if is_reversed else [first, second]


class _Rivals:
    """Holds the reading that `first` and `second` are the ends against the other columns."""

    def __init__(self, sheet: Sheet, first: int, second: int) -> None:
        self._sheet = sheet
        self._first = first
        self._second = second
        self._content = cache(partial(_content_of, sheet))
        self._places = cache(lambda *columns: sheet.distinct(list(columns))[1])

    def may_be_an_end(self, column: int) -> bool:
        first = self._first
        second = self._second
        return self._may_replace(column, first, second) or self._may_replace(column, second, first)

    def _may_replace(self, column: int, dropped: int, kept: int) -> bool:
        content = self._content(kept)
        if self._content(column) != content:
            return False
        if self._content(dropped) != content:
            return True  # as in 1 pp 2
        if content == _Content.FRACTIONS:
            return False
        as_read = self._shared(self._first, self._second)
        shared = self._shared(kept, column)
        if content == _Content.WORDS or not vocabulary.is_nameless_third(
            self._sheet.header[column]
        ):
            return as_read == 0 or shared > as_read / 2
        # The third column is the weight as a rule, and small weights look like ids by chance.
        if shared < _MANY_SHARED or self._has_loops(kept, column):
            return False
        is_constant = not self._places(dropped).any()
        if is_constant:  # the code of a relation or a layer, unless it is the center of a star
            return dropped == self._second or self._has_loops(self._first, self._second)
        foreign = max(as_read, self._shared(dropped, column))
        if len(self._sheet) < _BEYOND_CHANCE:
            return foreign == 0
        return shared > 3 * foreign

    def _shared(self, i: int, j: int) -> float:
        """The share of the two columns' ids that both have."""
        first, second = self._places(i, j)
        ids = max(first.max(), second.max()) + 1
        in_both = (np.bincount(first, minlength=ids) > 0) & (np.bincount(second, minlength=ids) > 0)
        return float(in_both.mean())

    def _has_loops(self, i: int, j: int) -> bool:
        sources, targets = self._places(i, j)
        return bool(np.mean(sources == targets) > _FEW_LOOPS)


def _content_of(sheet: Sheet, column: int) -> _Content:
    cells = [row[column] for row in sheet.top if not is_gap(row[column])]
    return mode(map(_content_of_cell, cells or [""]))


def _content_of_cell(cell: str) -> _Content:
    if is_whole(cell):
        return _Content.WHOLE_NUMBERS
    return _Content.FRACTIONS if looks_numeric(cell) else _Content.WORDS


def _doubt(sheet: Sheet, columns: list[int]) -> InvalidInputError:
    names = [sheet.header[i] for i in columns]
    cause = f"{sheet.path}: it is not clear which of {listed(names)} are the ends"
    remedy = "give --ends with their two names or positions"
    options = sheet.text.options
    has_amounts = any(_may_be_weight(sheet, i) for i in columns)
    if has_amounts and not (options.weight or options.no_weight):
        remedy += ", with --weight COLUMN or --no-weight"
    is_wide = len(columns) > 3 and all(map(looks_numeric, sheet.top[-1][1:]))
    return InvalidInputError(cause, remedy, *([AS_A_MATRIX] if is_wide else []))


def _may_hold_targets(sheet: Sheet, column: int, ends: list[int]) -> bool:
    """In SIF, `a pp b c` joins a to b and to c. So does `a b c` in a list of neighbors."""
    first, last = sorted(ends)
    if column < last or not sheet.has_value(column):
        return False
    has_relation = any(_content_of(sheet, i) == _Content.WORDS for i in range(first + 1, last))
    if has_relation and _content_of(sheet, column) == _content_of(sheet, last):
        return True
    if _content_of(sheet, column) != _Content.WORDS or sheet.plain(column) is not None:
        return False
    ids = {cell for end in ends for cell in sheet.column(end)}
    return not ids.isdisjoint(sheet.column(column))


def _may_be_weight(sheet: Sheet, column: int) -> bool:
    name = folded(sheet.header[column])
    if name in vocabulary.TAGS:
        return False
    cells = {row[column].lower() for row in sheet.top if not is_gap(row[column])}
    if name == "label":  # Gephi's holds any text. Numbers that vary may say which rows are edges.
        return len(cells) > 1 and all(map(looks_numeric, cells))
    if vocabulary.is_weight(name) or re.search(r"\d", "".join(cells)):
        return True
    return bool(cells) and cells <= _SWITCHES


def _is_weight(sheet: Sheet, column: int, ends: list[int]) -> bool:
    name = sheet.header[column]
    if vocabulary.is_weight(name):
        return True
    is_last = max(ends) < column
    has_numbers = any(re.search(r"\d", row[column]) for row in sheet.top)
    return is_last and has_numbers and vocabulary.is_nameless_third(name)


def _kind(name: str, is_amount: bool) -> Kind:
    if not is_amount:
        return Kind.NOTE
    return Kind.DISTANCE if vocabulary.is_distance(name) else Kind.AMOUNT
