"""The columns of a text below its header, parsed by pandas. A refusal names the cell at fault."""

import io
import re
from collections.abc import Collection
from functools import cached_property
from statistics import mode
from typing import Any

import numpy as np
import pandas as pd

from jhf_ref.console.wording import listed, quoted
from jhf_ref.errors import InvalidInputError
from jhf_ref.files.cells import ERROR, GAPS, NUMBER, UNSAVED, is_gap, padded
from jhf_ref.files.formats import MAX_BYTES, read_csv
from jhf_ref.files.names import are_numbers, as_ids
from jhf_ref.files.options import DecimalMark
from jhf_ref.files.text import Text
from jhf_ref.files.workbooks import MAX_CELLS
from jhf_ref.validation import Array, refuse_past

_SPELLED_GAPS = [*GAPS, *map(str.upper, GAPS), "NaN"]
_PLAIN_PER_TEXT = 10  # Text is held cell by cell, and plain numbers take a tenth of that memory.


class Sheet:
    """Named columns, over the rows from line `start` on that are not empty.

    pandas reads a column of plain numbers as such, unless it is among `as_text`. `lines` holds each
    row's number in the file, and `mark` is the decimal mark that pandas was given.
    """

    def __init__(self, text: Text, header: list[str], start: int, as_text: Collection[int]) -> None:
        self.text = text
        self.path = text.path
        self.start = start
        top = [row.cells for row in text.top if row.number >= start]
        if not top:
            raise InvalidInputError(f"{self.path} has no rows below its header")
        width = max(map(len, [header, *top]))
        self.header = padded(header, width)
        self.top = [padded(row, width) for row in top]
        self.body = text.lines_from(start).read()
        self._as_text = as_text
        length = self.body.count(b"\n")
        self._refuse_if_too_large(width * length)
        self.mark = self._plain_mark()
        self._cells: dict[int, Array] = {}
        try:
            frame = self._parsed(as_text)
        except pd.errors.ParserError as error:
            self._filled_rows()
            raise InvalidInputError(f"{self.path} cannot be read: {error}".strip()) from None
        is_filled = self._filled_lines(frame) if len(frame) == length else None
        self._rows = np.flatnonzero(self._filled_rows() if is_filled is None else is_filled)
        self._columns: list[Array] = [frame[i].to_numpy()[self._rows] for i in range(width)]
        self.lines = start + self._rows

    def __len__(self) -> int:
        return len(self.lines)

    def plain(self, column: int) -> Array | None:
        """The column if it has only plain numbers, with NaN for its gaps."""
        values = self._columns[column]
        return values if values.dtype.kind in "if" else None

    def has_value(self, column: int) -> bool:
        if (values := self.plain(column)) is not None:
            return not np.isnan(values).all()
        return not all(map(is_gap, self.column(column)))

    def column(self, column: int) -> Array:
        """The column's cells, stripped."""
        if column not in self._cells:
            cells = [cell.strip() if cell == cell else "" for cell in self._raw(column).tolist()]
            self._cells[column] = np.array(cells, dtype=object)
        return self._cells[column]

    def distinct(self, columns: list[int], *, as_written: bool = False) -> tuple[Array, Array]:
        """The distinct cells, in the form of `as_ids`, and a row of places among them per column.

        `as_written` keeps 01 apart from 1 even where pandas has read the column as numbers.
        """
        plain = [values for values in map(self.plain, columns) if values is not None]
        if len(plain) == len(columns) and all(map(_is_whole, plain)) and not as_written:
            places, ids = pd.factorize(np.concatenate(plain, dtype=np.int64, casting="unsafe"))
        else:
            cells = np.concatenate([self._raw(column) for column in columns])
            places, spellings = pd.factorize(cells, use_na_sentinel=False)
            merged, ids = pd.factorize(as_ids([c if c == c else "" for c in spellings.tolist()]))
            places = merged[places]
        return ids, places.reshape(len(columns), -1)

    def ids(self, columns: list[int], *, as_written: bool = False) -> tuple[Array, Array]:
        """`distinct`, where every cell must be an id."""
        ids, places = self.distinct(columns, as_written=as_written)
        for column, own in zip(columns, places, strict=True):
            self.refuse_broken_cells(column)
            if not are_numbers(ids):
                self.refuse_where((ids == "")[own], column, "is no id")
        return ids, places

    def row_ids(self, column: int, *remedies: str, as_written: bool = False) -> Array:
        """Each row's id, if each has one of its own."""
        ids, (places,) = self.ids([column], as_written=as_written)
        problem = "is not an id of this row alone"
        self.refuse_where(places != np.arange(len(places)), column, problem, *remedies)
        return ids

    def fault(self, row: int, column: int, problem: str, *remedies: str) -> InvalidInputError:
        """The refusal of one cell, given by its position among the rows."""
        cell = self.column(column)[row]
        if cell.startswith(UNSAVED):
            problem = "is a formula with no saved value, or the 0 that XlsxWriter saves for none"
            cell = cell.removeprefix(UNSAVED)
            remedies = ("open the workbook in a spreadsheet and save it",)
        place = f"{self.path}, row {self.lines[row]}, column {quoted(self.header[column])}"
        return InvalidInputError(f"{place}: {quoted(cell)} {problem}", *remedies)

    def refuse_where(self, faulty: Any, column: int, problem: str, *remedies: str) -> None:
        """Refuse the first cell of `column` that the mask marks."""
        if np.any(faulty):
            raise self.fault(int(np.argmax(faulty)), column, problem, *remedies)

    def refuse_broken_cells(self, column: int) -> None:
        """A spreadsheet's error, or a formula with no value, would pass for a word."""
        if self.plain(column) is None and (b"#" in self.body or self.text.worksheet):
            broken = re.compile(f"{ERROR}$|{UNSAVED}").match
            faulty = [bool(broken(cell)) for cell in self.column(column)]
            self.refuse_where(faulty, column, "is a spreadsheet's error", "correct it", "empty it")

    def _refuse_if_too_large(self, cells: int) -> None:
        are_plain = not self._as_text and all(NUMBER.fullmatch(c) for c in self.top[-1] if c)
        if not are_plain:
            refuse_past(len(self.body), MAX_BYTES, f"bytes in {self.path}", "use a smaller file")
        most = _PLAIN_PER_TEXT * MAX_CELLS if are_plain else MAX_CELLS
        refuse_past(cells, most, f"cells in {self.path}", "use a smaller file")

    def _plain_mark(self) -> DecimalMark:
        has_commas = any("," in cell and NUMBER.fullmatch(cell) for row in self.top for cell in row)
        if has_commas and self.text.separator != "," and not re.search(rb"\.\d", self.body):
            return "comma"
        return "point"

    def _raw(self, column: int) -> Array:
        """The column's cells as written, with NaN for the empty ones."""
        if column in self._as_text:
            return self._columns[column]
        return np.asarray(self._all_as_text[column])[self._rows]

    @cached_property
    def _all_as_text(self) -> Any:
        return self._parsed(range(len(self.header)))

    def _parsed(self, as_text: Collection[int]) -> Any:
        columns = range(len(self.header))
        separator = self.text.separator
        return read_csv(
            io.BytesIO(self.body),
            sep=r"\s+" if separator == " " else separator,
            names=columns,
            dtype=dict.fromkeys(as_text, object),
            na_values={i: [""] if i in as_text else _SPELLED_GAPS for i in columns},
            decimal="," if self.mark == "comma" else ".",
            skipinitialspace=True,
            skip_blank_lines=False,
        )

    def _filled_lines(self, frame: Any) -> Array | None:
        """Which lines are not empty; None unless their bytes show that each has all its cells."""
        separator = self.text.separator.encode()
        width = len(self.header)
        is_last_given = frame[width - 1].notna().to_numpy()
        if is_last_given.any() and not self.header[-1]:
            return None
        if is_last_given.all():
            return np.ones(len(frame), dtype=bool)
        is_filled = line_lengths(self.body, ' \t"\N{NO-BREAK SPACE}'.encode() + separator) > 0
        unquoted = b"x".join(self.body.split(b'"')[::2])
        if separator == b" ":
            return is_filled if len(unquoted.split()) == width * is_filled.sum() else None
        widths = 1 + line_lengths(unquoted, bytes(set(range(256)) - {*separator, *b"\n"}))
        are_whole = len(widths) == len(frame) and (widths[is_filled] == width).all()
        return is_filled if are_whole else None

    def _filled_rows(self) -> list[bool]:
        """Which rows are not empty. A short or long one is refused: its cells may have moved."""
        rows = list(self.text.rows(self.start, strict=True))
        named = len(self.header)
        if not self.text.worksheet:  # A trailing separator leaves a nameless column.
            named = max((i for i, name in enumerate(self.header, 1) if name), default=0)
        usual = mode(len(row.cells) for row in rows if any(row.cells))
        for number, cells, _ in rows:
            if any(cells) and (len(cells) not in (named, max(usual, named)) or any(cells[named:])):
                hint = "write NA for a gap" if len(cells) < named else "quote the cell"
                raise InvalidInputError(
                    f"{self.path}, row {number} ({listed(cells, 3)}) ends at column {len(cells)} "
                    f"and the header at {named}; remove the row, name the column, or {hint}"
                )
        return [any(row.cells) for row in rows]


def line_lengths(content: bytes, ignored: bytes) -> Array:
    """How many bytes each line has, apart from the `ignored` ones."""
    kept = np.frombuffer(content.translate(None, ignored), np.uint8)
    return np.diff(np.flatnonzero(kept == ord("\n")), prepend=-1) - 1


def _is_whole(x: Array) -> bool:
    return x.dtype.kind == "i" or bool(((abs(x) < 2**53) & (x == np.rint(x))).all())
