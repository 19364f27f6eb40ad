"""Find the table among a file's rows."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from jhf_ref.errors import InvalidInputError
from jhf_ref.files.tables.rows import MAX_CELLS, Reading, Row, UnsavedFormula, collector_paused
from jhf_ref.files.tables.wording import Flag, folded, listed, quoted
from jhf_ref.validation import Array, refuse_past

INDEX_NAMES = frozenset({"", "id", "index", "unnamed: 0", "...1", "i", "row", "node", "vertex"})
_ERRORS = {"#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"}


@dataclass(frozen=True)
class Sheet:
    """Named columns over rows of equal length."""

    path: Path
    header: list[str]
    rows: list[Row]
    delimiter: str | None

    def column(self, index: int) -> list[str]:
        return [row.cells[index] for row in self.rows]

    def columns_named(self, name: str) -> list[int]:
        """Letter case and spacing count only where they tell two columns apart."""
        exact = [i for i, cell in enumerate(self.header) if cell == name]
        return exact or [i for i, cell in enumerate(self.header) if folded(cell) == folded(name)]

    def index(self, name: str) -> int:
        """The one column called `name`."""
        matches = self.columns_named(name)
        if len(matches) != 1:
            raise InvalidInputError(
                f"{self.path}: {len(matches) or 'no'} columns are named {name!r}; "
                f"the header has {listed(self.header)}"
            )
        return matches[0]

    def fault(self, row: int, column: int, problem: str, *remedies: str) -> InvalidInputError:
        """The refusal of one cell, given by its position in `rows`."""
        number, cells = self.rows[row]
        return InvalidInputError(
            f"{self.path}, row {number}, column {quoted(self.header[column])}: "
            f"{quoted(cells[column])} {problem}",
            *remedies,
        )

    def refuse_where(self, faulty: Array, column: int, problem: str, *remedies: str) -> None:
        """Refuse the first cell of `column` that the mask marks."""
        if faulty.any():
            raise self.fault(int(faulty.argmax()), column, problem, *remedies)

    def refuse_broken_cells(self, column: int) -> None:
        """A spreadsheet's error would pass for a word, and a formula with no value for a gap."""
        for row, cell in enumerate(self.column(column)):
            if isinstance(cell, UnsavedFormula):
                remedy = "open the workbook in a spreadsheet and save it"
                raise self.fault(row, column, "is a formula with no saved value", remedy)
            if cell in _ERRORS:
                raise self.fault(row, column, "is a spreadsheet's error", "correct it", "empty it")


def find_sheet(path: Path, candidates: list[Reading], name: str) -> Sheet:
    """The table under the fullest row near the top that holds `name`. Above that is a title."""
    matches = [
        (reading, row)
        for reading in candidates
        for row in reading.top
        if folded(name) in map(folded, set(row.cells))
    ]
    if not matches:
        rows = (row.cells for reading in candidates for row in reading.top[:10])
        fullest = max(rows, key=lambda cells: sum(map(bool, cells)))
        raise InvalidInputError(
            f"{path}: no header names a column {quoted(name)}; found {listed(fullest, 20)}"
        )
    one_worksheet(path, [reading for reading, _ in matches], quoted(name))
    # The first cell does not count: pandas and R leave it empty in the header alone.
    return sheet_below(path, *max(matches, key=lambda match: sum(map(bool, match[1].cells[1:]))))


def one_worksheet(path: Path, fitting: list[Reading], what: str) -> None:
    """Refuse to choose among several worksheets that have `what` is looked for."""
    titles = list(dict.fromkeys(reading.worksheet for reading in fitting if reading.worksheet))
    if len(titles) > 1:
        raise InvalidInputError(
            f"{path}: the sheets {listed(titles)} each have {what}",
            "save the right one in a file of its own",
            Flag("choose the table's with --sheet"),
        )


@collector_paused()
def sheet_below(path: Path, reading: Reading, header: Row) -> Sheet:
    """The rows under `header`, with a name for each column that holds anything."""
    rows = [row for row in reading.all_rows() if row.number > header.number]
    if not rows:
        raise InvalidInputError(f"{path} has no rows below its header")
    named = max(i for i, name in enumerate(header.cells, 1) if name)
    if reading.delimiter:
        _refuse_ragged(path, rows, named)
    width = max(named, *(len(row.cells) for row in rows))
    refuse_past(width * len(rows), MAX_CELLS, f"cells in {path}", "use a smaller table")
    for row in rows:
        row.cells.extend([""] * (width - len(row.cells)))
    return Sheet(path, (header.cells + [""] * width)[:width], rows, reading.delimiter)


def _refuse_ragged(path: Path, rows: list[Row], named: int) -> None:
    """A row of another length may have had its cells shifted, so nothing is padded or cut."""
    usual = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    for number, cells in rows:
        if len(cells) not in (named, max(usual, named)) or any(cells[named:]):
            hint = "write a gap as an empty cell" if len(cells) < named else "quote the cell"
            raise InvalidInputError(
                f"{path}, row {number} ({listed(cells, 3)}) ends at column {len(cells)} and the "
                f"header at {named}; remove the row, name the column, or {hint}"
            )
