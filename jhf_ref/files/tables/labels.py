"""Read the label column as classes or as a real response."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal, TypeAlias

import numpy as np

from jhf_ref.errors import InvalidInputError
from jhf_ref.files.tables.cells import Numbers, is_gap, looks_numeric
from jhf_ref.files.tables.sheets import Sheet
from jhf_ref.files.tables.wording import Say, folded, quoted, visible
from jhf_ref.validation import Array

Task: TypeAlias = Literal["classification", "regression"]

_MOST_NUMBERED_CLASSES = 20
_WHOLE = re.compile(r"[-+]?((0|[1-9]\d{0,99})(\.0*)?|\d\.\d+[eE]\+\d\d)", re.ASCII)


@dataclass(frozen=True)
class Labels:
    """`y` is NaN where unlabeled. It indexes `classes`, or is the response if there are none."""

    y: Array
    classes: list[str]

    @property
    def numbers(self) -> Array:
        """The response, or all NaN if there are classes."""
        return np.full_like(self.y, np.nan) if self.classes else self.y


def read_labels(
    numbers: Numbers, column: int, unlabeled: Sequence[str], task: Task | None, say: Say
) -> Labels:
    """Classes are in numerical order if all are numbers, and else in alphabetical order."""
    sheet = numbers.sheet
    given = _given(sheet, column, unlabeled, task)
    _report_gaps(sheet, column, given, say)
    is_numeric = task == "regression" or _are_numbers(sheet, column, given, task)
    values = [numbers.at(row, column) for row in given] if is_numeric else []
    y = np.full(len(sheet.rows), np.nan)
    if is_numeric and (task or _evident_task(values)) == "regression":
        y[list(given)] = values
        return Labels(y, [])
    texts = list(given.values())
    names = list(map(_class_name, texts)) if is_numeric else texts
    if not task:
        _refuse_respellings(sheet, column, list(given), values or list(map(folded, texts)), names)
    keys = np.fromiter(zip(values or texts, names, strict=True), dtype=object)
    _, first, y[list(given)] = np.unique(keys, return_index=True, return_inverse=True)
    if len(first) == 1:
        raise InvalidInputError(
            f"{sheet.path}: every label is {quoted(texts[0])}; label a row of another class"
            + (", or drop --unlabeled if it names a class" if unlabeled else "")
        )
    return Labels(y, [texts[i] for i in first])


def _given(
    sheet: Sheet, column: int, unlabeled: Sequence[str], task: Task | None
) -> dict[int, str]:
    def key(text: str) -> str | Decimal:
        """So that -1 also matches -1.0 and -1,0; among classes, 1.1 does not match 1.10."""
        number = text.replace(",", ".").replace("−", "-")
        is_value = task != "classification" and re.fullmatch(
            r"[-+]?\d*\.?\d+([eE][-+]?\d{1,3})?", number
        )
        return Decimal(number) if is_value else folded(_class_name(text))

    markers, cells = set(map(key, unlabeled)), sheet.column(column)
    signs = {"-"} if "+" in cells else set()  # Beside a plus, a dash is a class and no gap.
    given = {
        row: visible(cell)
        for row, cell in enumerate(cells)
        if (cell in signs or not is_gap(cell)) and not (markers and key(cell) in markers)
    }
    if not given:
        name = quoted(sheet.header[column])
        raise InvalidInputError(f"{sheet.path}: column {name} has no label; label a few rows")
    return given


def _report_gaps(sheet: Sheet, column: int, given: dict[int, str], say: Say) -> None:
    """NA could be meant as a class, so no such word is passed over in silence."""
    cells = enumerate(sheet.column(column))
    if gaps := Counter(cell for row, cell in cells if cell and row not in given):
        say(f"read as no label: {', '.join(f'{quoted(gap)} ({n:,})' for gap, n in gaps.items())}")


def _class_name(text: str) -> str:
    """Programs write the class 2 as 2.0 or +2 as well. But 02 is not 2, and 1.10 is not 1.1."""
    number = text.replace(",", ".").replace("−", "-")
    is_whole = _WHOLE.fullmatch(number) and Decimal(number) == int(Decimal(number))
    return str(int(Decimal(number))) if is_whole else text


def _are_numbers(sheet: Sheet, column: int, given: dict[int, str], task: Task | None) -> bool:
    """A little text among numbers is more likely a slip, or a word for "unknown", than a class."""
    words = {row: cell for row, cell in given.items() if not looks_numeric(cell)}
    numerals = set(given.values()) - set(words.values())
    if words and not task and len(numerals) > len(set(words.values())):
        raise sheet.fault(
            next(iter(words)),
            column,
            "is text among numbers; correct it, name it with --unlabeled, or give "
            "--task classification",
        )
    return not words


def _evident_task(values: list[float]) -> Task:
    """A few whole numbers are classes, unless most of them occur only once."""
    counts = Counter(values)
    few = len(counts) <= min(_MOST_NUMBERED_CLASSES, len(values) / 2)
    consecutive = max(counts) - min(counts) < len(counts) <= _MOST_NUMBERED_CLASSES
    whole = all(value.is_integer() for value in counts)
    return "classification" if whole and (len(counts) <= 2 or few or consecutive) else "regression"


def _refuse_respellings(
    sheet: Sheet, column: int, rows: list[int], meanings: Sequence[object], names: list[str]
) -> None:
    spellings: dict[object, str] = {}
    for row, meaning, name in zip(rows, meanings, names, strict=True):
        if (first := spellings.setdefault(meaning, name)) != name:
            problem = f"is another spelling of {quoted(first)}"
            remedies = "spell them alike", "give --task classification to keep both classes"
            raise sheet.fault(row, column, problem, *remedies)
