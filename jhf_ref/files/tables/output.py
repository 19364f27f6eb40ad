"""Write results: with no text as a formula."""

import csv
import io
from collections.abc import Iterable, Sequence

from jhf_ref.files.tables.cells import looks_numeric


def as_csv(rows: Iterable[Sequence[str]]) -> bytes:
    """UTF-8 CSV in which no cell starts a spreadsheet formula."""
    text = io.StringIO()
    plain = csv.writer(text, lineterminator="\n")
    # A spreadsheet may split an unquoted cell at these, and the rest could start a formula.
    quoting = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL)
    for row in rows:
        writer = quoting if set("".join(row)) & set(";\t\r") else plain
        writer.writerow(map(_inert, row))
    return text.getvalue().encode()


def _inert(cell: str) -> str:
    is_harmless = cell in ("+", "-") or looks_numeric(cell)
    return f"'{cell}" if cell.startswith(tuple("=+-@\t\r")) and not is_harmless else cell
