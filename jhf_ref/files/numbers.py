"""A sheet's columns as numbers, under the file's decimal mark. An ambiguous cell is refused."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property

import numpy as np

from jhf_ref.files.cells import INFINITY, NO_NUMBER, THOUSANDS, looks_numeric
from jhf_ref.files.options import DecimalMark
from jhf_ref.files.sheets import Sheet
from jhf_ref.validation import Array

_LARGEST = 1e60  # The spread of squared errors takes fourth powers.
_TINY_EXPONENT = re.compile(rb"-(?<=[eE]-)[0-9]{3}")  # A search for a fixed first byte is quicker.
_NONZERO = re.compile("[^eE]*[1-9]")


class Numbers:
    """Reads the given `columns`, which share one decimal mark, up to a `largest` size."""

    def __init__(
        self,
        sheet: Sheet,
        columns: list[int],
        largest: float = _LARGEST,
        *,
        may_underflow: bool = False,
    ) -> None:
        self._may_underflow = may_underflow
        self._sheet = sheet
        self._largest = largest
        self._mark = sheet.text.options.decimal or _shown_mark(sheet, columns)

    def column(self, column: int, is_marker: Callable[[str], bool] | None = None) -> Array:
        """A whole column, with NaN for its gaps, and for words that are markers of one."""
        values = self._rounded(column, is_marker)
        if not self._may_underflow:
            self._refuse_underflow(column, values == 0)
        return values

    @cached_property
    def _has_tiny_exponent(self) -> bool:
        return bool(_TINY_EXPONENT.search(self._sheet.body))

    def _refuse_underflow(self, column: int, is_zero: Array) -> None:
        """A score that is read as 0 has lost its class, and a weight its edge."""
        if is_zero.any() and self._has_tiny_exponent:
            has_digit = [bool(_NONZERO.match(cell)) for cell in self._sheet.column(column)]
            remedy = "write such a number as 1e-308, with its sign, or pass it in Python"
            self._sheet.refuse_where(
                is_zero & has_digit, column, "is too small for float64", remedy
            )

    def _rounded(self, column: int, is_marker: Callable[[str], bool] | None) -> Array:
        sheet = self._sheet
        plain = sheet.plain(column)
        is_read = plain is not None and (plain.dtype.kind == "i" or sheet.mark == self._mark)
        if plain is not None and is_read and not (abs(plain) > self._largest).any():
            return plain.astype(float)
        cells = sheet.column(column)
        is_given = np.array([cell.lower() not in NO_NUMBER for cell in cells])
        if is_marker:
            is_given &= [looks_numeric(cell) or not is_marker(cell) for cell in cells]
        values = np.full(len(sheet), np.nan)
        values[is_given] = self.at(np.flatnonzero(is_given), column)
        return values

    def at(self, rows: Array, column: int) -> Array:
        cells = self._sheet.column(column)[rows]
        if self._mark == "point" and re.fullmatch(r"[-+.0-9eE]*", "".join(cells)):
            with suppress(ValueError):
                values: Array = cells.astype(float)
                if not (abs(values) > self._largest).any():
                    return values
        return np.array([self._number(row, column) for row in rows])

    def _number(self, row: int, column: int) -> float:
        sheet = self._sheet
        cell = sheet.column(column)[row]
        sign = "." if self._mark == "point" else ","
        other_sign = "," if self._mark == "point" else "."
        if self._largest == np.inf and INFINITY.fullmatch(cell):
            return float(cell)
        if THOUSANDS[self._mark].fullmatch(cell):
            if other_sign in cell and sign not in cell and not sheet.text.options.decimal:
                remedies = "if so, take it out", f"give --decimal {self._mark}"
                raise sheet.fault(row, column, "may have a thousands separator", *remedies)
            cell = "".join(cell.replace(other_sign, "").split())
        if not looks_numeric(cell):
            raise sheet.fault(row, column, "is not a number")
        if other_sign in cell:
            problem = f"does not fit the decimal {self._mark} of this file"
            raise sheet.fault(row, column, problem, "use one mark throughout")
        value = float(cell.replace(sign, ".").replace("−", "-"))
        if abs(value) > self._largest:
            problem = f"is past the limit of {self._largest:g}"
            raise sheet.fault(row, column, problem, "rescale the column", "leave a gap")
        return value


def _shown_mark(sheet: Sheet, columns: list[int]) -> DecimalMark:
    """The mark of the first cell that can be read in only one way."""
    # Without semicolons, which go with decimal commas, 1.234 is what it seems.
    doubted = ".," if sheet.text.separator == ";" else ","
    doubtful = None
    for row, column, cell in _telling_cells(sheet, columns, doubted):
        if not (("." in cell or "," in cell) and looks_numeric(cell)):
            continue
        may_be_point = "," not in cell or bool(THOUSANDS["point"].fullmatch(cell))
        may_be_comma = "." not in cell or bool(THOUSANDS["comma"].fullmatch(cell))
        if may_be_point != may_be_comma:
            return "point" if may_be_point else "comma"
        if doubtful is None and any(sign in cell for sign in doubted):
            doubtful = row, column
    if doubtful:
        remedy = "give --decimal point or --decimal comma"
        raise sheet.fault(*doubtful, "may be a fraction or thousands", remedy)
    return "point"


def _telling_cells(
    sheet: Sheet, columns: list[int], doubted: str
) -> Iterator[tuple[int, int, str]]:
    """The top cells, and then the whole of each column that may hold a `doubted` sign."""
    for row, cells in enumerate(sheet.top):
        for column in columns:
            yield row, column, cells[column]
    are_points = doubted == "," and sheet.mark == "point"
    for column in columns:
        plain = sheet.plain(column)
        if plain is not None and (are_points or plain.dtype.kind == "i"):
            continue
        if any(sign in "".join(sheet.column(column)) for sign in doubted):
            for row, cell in enumerate(sheet.column(column)):
                yield row, column, cell
