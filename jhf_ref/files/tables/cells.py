"""Read cells as numbers or gaps, without guessing what an ambiguous one means."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from jhf_ref.files.tables.rows import StoredNumber
from jhf_ref.files.tables.sheets import Sheet
from jhf_ref.files.tables.wording import Flag
from jhf_ref.validation import Array

DecimalMark: TypeAlias = Literal["point", "comma"]
GAPS = frozenset({"", "?", "-", ".", "na", "n/a", "#n/a", "<na>", "nan", "null"})
# Julia and Python write these. In a table of classes they may be names, so they are no `GAPS`.
_NO_NUMBER = GAPS | {"missing", "nothing", "none", "-nan"}

_LARGEST = 1e60  # The spread of squared errors takes fourth powers.
_NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+−]?\d+)?", re.ASCII)
_PLAIN = re.compile(r"[-+.0-9eEnNaA]*")
_THOUSANDS = {
    "point": re.compile(r"[-+−]?[1-9]\d{0,2}([,\s]\d{3})+(\.\d*)?"),
    "comma": re.compile(r"[-+−]?[1-9]\d{0,2}([.\s]\d{3})+(,\d*)?"),
}
_MARKS: dict[DecimalMark, tuple[str, str]] = {"point": (".", ","), "comma": (",", ".")}


def is_gap(cell: str) -> bool:
    """Whether the cell says that its value is missing."""
    return cell.lower() in GAPS


def is_no_number(cell: str) -> bool:
    """Whether the cell says so where only a number could stand."""
    return cell.lower() in _NO_NUMBER


def is_infinite(cell: str) -> bool:
    return cell.lower() in ("inf", "+inf", "-inf", "infinity", "-infinity")


def looks_numeric(cell: str) -> bool:
    """Whether the cell is a number under either decimal mark."""
    return any(pattern.fullmatch(cell) for pattern in (_NUMBER, *_THOUSANDS.values()))


def numeric_columns(sheet: Sheet, columns: list[int]) -> list[int]:
    """Those of `columns` that hold at least one number."""
    return [i for i in columns if any(looks_numeric(row.cells[i]) for row in sheet.rows)]


@dataclass(frozen=True)
class Numbers:
    """Reads the columns of one sheet. A bare 1,234 is a thousand only if the mark was `stated`."""

    sheet: Sheet
    mark: DecimalMark
    stated: bool
    finite: bool = True

    @classmethod
    def of(
        cls, sheet: Sheet, columns: Iterable[int], mark: DecimalMark | None, *, finite: bool = True
    ) -> "Numbers":
        """Take the decimal mark from the user, or else from the first cell that shows it."""
        return cls(sheet, mark or _evident_mark(sheet, list(columns)), mark is not None, finite)

    def column(self, column: int) -> Array:
        """A whole column, with NaN for its gaps."""
        cells = self.sheet.column(column)
        if self.mark == "point" and _PLAIN.fullmatch("".join(cells)):
            with suppress(ValueError):  # The same, five times sooner, if no cell needs a word.
                values = np.array([math.nan if c in ("", "NA") else float(c) for c in cells])
                if not (abs(values) > _LARGEST).any():
                    return values
        return np.array(
            [math.nan if is_no_number(c) else self.at(row, column) for row, c in enumerate(cells)]
        )

    def at(self, row: int, column: int) -> float:
        """The number in one cell."""
        cell = self.sheet.rows[row].cells[column]
        if not self.finite and is_infinite(cell):
            return float(cell)
        name: DecimalMark = "point" if isinstance(cell, StoredNumber) else self.mark
        mark, other_mark = _MARKS[name]
        is_plain = self.stated or mark in cell or other_mark not in cell
        if is_plain and _THOUSANDS[name].fullmatch(cell):
            cell = "".join(cell.replace(other_mark, "").split())
        if other_mark in cell or not _NUMBER.fullmatch(cell):
            raise self.sheet.fault(row, column, *self._why_not(cell))
        value = float(cell.replace(mark, ".").replace("−", "-"))
        if self.finite and abs(value) > _LARGEST:
            problem = f"is past the limit of {_LARGEST:g}; rescale the column, or leave a gap"
            raise self.sheet.fault(row, column, problem)
        return value

    def _why_not(self, cell: str) -> tuple[str, ...]:
        if _THOUSANDS[self.mark].fullmatch(cell):
            flag = Flag(f"give --decimal {self.mark}")
            return "may have a thousands separator", "if so, take it out", flag
        if looks_numeric(cell):
            return f"does not fit the decimal {self.mark} of this file", "use one mark throughout"
        return ("is not a number",)


def _evident_mark(sheet: Sheet, columns: list[int]) -> DecimalMark:
    doubtful = None
    for row, (_, cells) in enumerate(sheet.rows):
        for column in columns:
            cell = cells[column]
            has_mark = ("." in cell or "," in cell) and not isinstance(cell, StoredNumber)
            if has_mark and looks_numeric(cell):
                fitting = [mark for mark in _MARKS if _fits(cell, mark)]
                if len(fitting) == 1:
                    return fitting[0]
                if "," in cell or sheet.delimiter == ";":  # Elsewhere 1.234 is what it seems.
                    doubtful = doubtful or (row, column)
    if doubtful:
        raise sheet.fault(
            *doubtful,
            "may be a fraction or thousands",
            "save the file with commas between cells and decimal points",
            Flag("give --decimal point or --decimal comma"),
        )
    return "point"


def _fits(cell: str, mark: DecimalMark) -> bool:
    is_plain = _MARKS[mark][1] not in cell and _NUMBER.fullmatch(cell)
    return bool(is_plain or _THOUSANDS[mark].fullmatch(cell))
