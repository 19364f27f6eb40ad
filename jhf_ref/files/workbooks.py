"""The worksheets of an xlsx file as tab-separated text, which is then read as any other."""

import csv
import io
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

from jhf_ref.errors import needs_extra
from jhf_ref.files.cells import UNSAVED
from jhf_ref.files.formats import MAX_BYTES, opened, zip_archive
from jhf_ref.files.options import DecimalMark
from jhf_ref.validation import refuse_past

MAX_CELLS = 30_000_000

_Cells: TypeAlias = list[str | float]
_MAX_ROWS = 2**20  # the format's own limit
_DECIMAL_COMMA = re.compile(r"[-+−]?(\d+,(\d{1,2}|\d{4,})|0,\d+)")


def read_worksheets(path: Path, decimal: DecimalMark | None) -> dict[str, bytes]:
    """The text of each worksheet, by its title."""
    with needs_extra("tables"):
        from openpyxl import load_workbook
    # The warnings are about styles and extensions.
    with opened(path) as stream, warnings.catch_warnings(action="ignore"):
        archive = zip_archive(stream)
        unpacked = sum(member.file_size for member in archive.infolist())
        refuse_past(unpacked, MAX_BYTES, "unpacked bytes", "save it as CSV")
        # A library that computes nothing saves 0 for a formula, and asks for this in the workbook.
        books = [name for name in archive.namelist() if name.endswith("workbook.xml")]
        is_uncomputed = any(b'fullCalcOnLoad="1"' in archive.open(n).read(MAX_BYTES) for n in books)
        values = load_workbook(stream, read_only=True, data_only=True)
        formulas = load_workbook(stream, read_only=True, data_only=False)
        texts = {}
        for sheet in values.worksheets:
            rows = list(_rows(sheet, formulas[sheet.title], is_uncomputed))
            texts[sheet.title] = _as_text(rows, decimal)
    return texts


def _rows(values: Any, formulas: Any, is_uncomputed: bool) -> Iterator[_Cells]:
    """openpyxl shows a worksheet's values or its formulas, so the two are read side by side."""
    from openpyxl.utils.escape import unescape

    def content(cell: Any, formula: Any) -> str | float:
        is_missing = cell.value is None or (is_uncomputed and cell.value == 0)
        if formula.data_type == "f" and cell.data_type == "n" and is_missing:
            return f"{UNSAVED}{getattr(formula.value, 'text', formula.value)}"
        if isinstance(cell.value, float):
            return cell.value
        text: str = "" if cell.value is None else unescape(str(cell.value)).replace("\0", "")
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").strip()

    for sheet in (values, formulas):
        sheet.reset_dimensions()  # Some programs record a wrong extent, which would cut the table.
    width = 0
    pairs = zip(values.rows, formulas.rows, strict=True)
    for number, (cells, their_formulas) in enumerate(pairs, 1):
        width = max(width, len(cells))
        if cells or number > _MAX_ROWS:
            refuse_past(number, _MAX_ROWS, "as a worksheet's row number", "save it as CSV")
            refuse_past(number * width, MAX_CELLS, "cells", "save it as CSV")
        yield list(map(content, cells, their_formulas))


def _as_text(rows: list[_Cells], decimal: DecimalMark | None) -> bytes:
    """A stored number has no decimal mark of its own, so it gets that of the typed ones."""
    typed = (cell for row in rows for cell in row if isinstance(cell, str))
    has_commas = decimal == "comma" if decimal else any(map(_DECIMAL_COMMA.fullmatch, typed))
    filled = {i for row in rows for i, cell in enumerate(row) if cell != ""} or {0}
    columns = range(min(filled), max(filled) + 1)
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    for row in rows:
        cells = [row[i] if i < len(row) else "" for i in columns]
        if has_commas:
            cells = [c if isinstance(c, str) else repr(c).replace(".", ",") for c in cells]
        writer.writerow(cells if any(cell != "" for cell in cells) else [])
    return text.getvalue().replace("\r", " ").encode()
