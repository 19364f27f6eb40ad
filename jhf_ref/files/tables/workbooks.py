"""The worksheets of an xlsx file, as rows of text."""

import io
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from jhf_ref.errors import InvalidInputError, JhfError, needs_extra
from jhf_ref.files.tables.rows import (
    HEADER_WITHIN,
    MAX_BYTES,
    MAX_CELLS,
    Reading,
    Row,
    StoredNumber,
    UnsavedFormula,
)
from jhf_ref.files.tables.wording import folded, listed, quoted
from jhf_ref.validation import refuse_past

_MAX_ROWS = 2**20  # the format's own limit


def worksheets(path: Path, content: bytes, wanted: str | None) -> list[Reading]:
    """A reading of each worksheet, or of the `wanted` one."""
    with needs_extra("tables"):
        from openpyxl import load_workbook
    try:
        archive = ZipFile(io.BytesIO(content))
        unpacked = sum(member.file_size for member in archive.infolist())
        refuse_past(unpacked, MAX_BYTES, f"unpacked bytes in {path}", "save it as CSV")
        # A library that computes nothing saves 0 for a formula, and asks for this in the workbook.
        books = [name for name in archive.namelist() if name.endswith("workbook.xml")]
        is_uncomputed = any(b'fullCalcOnLoad="1"' in archive.read(name) for name in books)
        with warnings.catch_warnings(action="ignore"):  # They are about styles and extensions.
            values, formulas = (
                load_workbook(io.BytesIO(content), read_only=True, data_only=data_only)
                for data_only in (True, False)
            )
            found = [
                _reading(sheet.title, list(_rows(sheet, formulas[sheet.title], is_uncomputed)))
                for sheet in values.worksheets
                if not wanted or folded(sheet.title) == folded(wanted)
            ]
    except JhfError:
        raise
    except Exception as error:  # A damaged workbook raises zip, XML, key and value errors.
        raise InvalidInputError(f"{path} cannot be read as xlsx: {quoted(str(error))}") from error
    if wanted and not found:
        raise InvalidInputError(f"{path} has no sheet {wanted!r}, only {listed(values.sheetnames)}")
    return found


def _reading(title: str, rows: list[Row]) -> Reading:
    return Reading(rows[:HEADER_WITHIN], lambda: rows, worksheet=title)


def _rows(values: Any, formulas: Any, is_uncomputed: bool) -> Iterator[Row]:
    """openpyxl shows a worksheet's values or its formulas, so the two are read side by side."""
    from openpyxl.utils.escape import unescape

    def as_text(cell: Any, formula: Any) -> str:
        is_missing = cell.value is None or (is_uncomputed and cell.value == 0)
        if formula.data_type == "f" and cell.data_type == "n" and is_missing:
            return UnsavedFormula(getattr(formula.value, "text", formula.value))
        if isinstance(cell.value, float):
            return StoredNumber(cell.value)
        text: str = "" if cell.value is None else unescape(str(cell.value))
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").strip()

    for sheet in (values, formulas):
        sheet.reset_dimensions()  # Some programs record a wrong extent, which would cut the table.
    cells_read = 0
    for number, (row, twin) in enumerate(zip(values.rows, formulas.rows, strict=True), 1):
        if row or number > _MAX_ROWS:
            refuse_past(number, _MAX_ROWS, "as a worksheet's row number", "save it as CSV")
            refuse_past(cells_read := cells_read + len(row), MAX_CELLS, "cells", "save it as CSV")
            if any(cells := list(map(as_text, row, twin))):
                yield Row(number, cells)
