"""Columns of text, parsed by pandas, as numbers, gaps or ids. An ambiguous cell is refused."""

import io
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from statistics import mode
from typing import Any

import numpy as np
import pandas as pd

from jhf_ref.errors import InvalidInputError
from jhf_ref.files.formats import read_csv
from jhf_ref.files.text import ERROR, GAPS, MAX_BYTES, MAX_CELLS, NO_NUMBER, NUMBER, UNSAVED, Text
from jhf_ref.files.wording import folded, listed, quoted, visible
from jhf_ref.validation import Array, refuse_past

INDEX_NAMES = frozenset({"", "unnamed: 0", "...1", "index"})  # what programs call a row's number

_LARGEST = 1e60  # The spread of squared errors takes fourth powers.
_INFINITY = re.compile(r"(?i)[-+]?inf(inity)?", re.ASCII)
_WHOLE = re.compile(r"[-+]?((0|[1-9]\d{0,99})(\.0*)?|\d(\.\d+)?[eE]\+\d\d)", re.ASCII)
_THOUSANDS = {
    "point": re.compile(r"[-+−]?[1-9]\d{0,2}([,\s]\d{3})+(\.\d*)?"),
    "comma": re.compile(r"[-+−]?[1-9]\d{0,2}([.\s]\d{3})+(,\d*)?"),
}
_MARKS = {"point": ".,", "comma": ",."}  # each decimal mark, and the other one
_SPELLED_GAPS = [*GAPS, *map(str.upper, GAPS), "NaN"]


class Sheet:
    """Named columns, over the rows from line `start` on that are not empty.

    pandas reads a column of plain numbers as such, unless it is among `as_text`. `lines` holds each
    row's number in the file.
    """

    def __init__(self, text: Text, header: list[str], start: int, as_text: Collection[int]) -> None:
        self.text, self.path, self.start = text, text.path, start
        self.top = [row.cells for row in text.top if row.number >= start]
        if not self.top:
            raise InvalidInputError(f"{self.path} has no rows below its header")
        width = max(map(len, [header, *self.top]))
        self.header, self.top = padded(header, width), [padded(row, width) for row in self.top]
        self.body = text.lines_from(start).read()
        length = self.body.count(b"\n")
        # Text is held cell by cell. Plain numbers take a tenth of that memory.
        are_plain = not as_text and all(NUMBER.fullmatch(cell or "0") for cell in self.top[-1])
        if not are_plain:
            refuse_past(len(self.body), MAX_BYTES, f"bytes in {self.path}", "use a smaller file")
        most = MAX_CELLS * (10 if are_plain else 1)
        refuse_past(width * length, most, f"cells in {self.path}", "use a smaller file")
        commas = any("," in cell and NUMBER.fullmatch(cell) for row in self.top for cell in row)
        has_commas = commas and text.separator != "," and not re.search(rb"\.\d", self.body)
        self._mark = "comma" if has_commas else "point"  # of the numbers that pandas has read
        self._cells: dict[int, Array] = {}
        try:
            frame = self._parsed(as_text)
        except pd.errors.ParserError as error:
            self._filled_rows()
            raise InvalidInputError(f"{self.path} cannot be read: {error}".strip()) from None
        is_filled = self._filled_lines(frame) if len(frame) == length else None
        self._rows = np.flatnonzero(self._filled_rows() if is_filled is None else is_filled)
        self._columns: list[Array] = [frame[i].to_numpy()[self._rows] for i in range(width)]
        self._as_text, self.lines = as_text, start + self._rows

    def __len__(self) -> int:
        return len(self.lines)

    def plain(self, column: int) -> Array | None:
        """The column if it has only plain numbers, with NaN for its gaps."""
        return values if (values := self._columns[column]).dtype.kind in "if" else None

    def has_value(self, column: int) -> bool:
        if (values := self.plain(column)) is not None:
            return not np.isnan(values).all()
        return not all(map(is_gap, self.column(column)))

    def _raw(self, column: int) -> Array:
        """The column's cells as written, with NaN for the empty ones."""
        if column in self._as_text:
            return self._columns[column]
        return np.asarray(self._all_as_text[column])[self._rows]

    def column(self, column: int) -> Array:
        """The column's cells, stripped."""
        if column not in self._cells:
            cells = [cell.strip() if cell == cell else "" for cell in self._raw(column).tolist()]
            self._cells[column] = np.array(cells, dtype=object)
        return self._cells[column]

    def ids(self, columns: list[int]) -> tuple[Array, Array]:
        """The distinct ids, in the form of `as_ids`, and each cell's place among them."""
        plain = [values for column in columns if (values := self.plain(column)) is not None]
        if len(plain) == len(columns) and all(map(_is_whole, plain)):
            places, ids = pd.factorize(np.concatenate(plain, dtype=np.int64, casting="unsafe"))
        else:
            cells = np.concatenate([self._raw(column) for column in columns])
            places, spellings = pd.factorize(cells, use_na_sentinel=False)
            merged, ids = pd.factorize(as_ids([c if c == c else "" for c in spellings.tolist()]))
            places = merged[places]
        for column, own in zip(columns, places := places.reshape(len(columns), -1), strict=True):
            self.refuse_broken_cells(column)
            if ids.dtype == object:
                self.refuse_where((ids == "")[own], column, "is no id")
        return ids, places

    def row_ids(self, column: int, *remedies: str) -> Array:
        """Each row's id, if each has one of its own."""
        ids, (places,) = self.ids([column])
        problem = "is not an id of this row alone"
        self.refuse_where(places != np.arange(len(places)), column, problem, *remedies)
        return ids

    def decimal_mark(self, columns: list[int]) -> str:
        """The user's, or else that of the first cell in `columns` to show one."""
        if stated := self.text.options.decimal:
            return stated
        doubted = ".," if self.text.separator == ";" else ","  # Else 1.234 is what it seems.

        def cells() -> Iterator[tuple[int, int, str]]:
            yield from ((row, i, top[i]) for row, top in enumerate(self.top) for i in columns)
            for i in columns:
                are_points = doubted == "," and self._mark == "point"
                is_clear = (x := self.plain(i)) is not None and (are_points or x.dtype == int)
                if not is_clear and any(sign in "".join(self.column(i)) for sign in doubted):
                    yield from ((row, i, cell) for row, cell in enumerate(self.column(i)))

        doubtful = None
        for row, column, cell in cells():
            if ("." in cell or "," in cell) and looks_numeric(cell):
                is_point = "," not in cell or _THOUSANDS["point"].fullmatch(cell)
                is_comma = "." not in cell or _THOUSANDS["comma"].fullmatch(cell)
                if bool(is_point) != bool(is_comma):
                    return "point" if is_point else "comma"
                if any(sign in cell for sign in doubted):
                    doubtful = doubtful or (row, column)
        if doubtful:
            remedy = "give --decimal point or --decimal comma"
            raise self.fault(*doubtful, "may be a fraction or thousands", remedy)
        return "point"

    def numbers(self, column: int, mark: str, largest: float = _LARGEST) -> Array:
        """A whole column, with NaN for its gaps."""
        values = self.plain(column)
        is_read = values is not None and (values.dtype.kind == "i" or self._mark == mark)
        if values is not None and is_read and not (abs(values) > largest).any():
            return values.astype(float)
        values = np.full(len(self), np.nan)
        rows = np.flatnonzero([c.lower() not in NO_NUMBER for c in self.column(column)])
        values[rows] = self.numbers_at(rows, column, mark, largest)
        return values

    def numbers_at(self, rows: Array, column: int, mark: str, largest: float = _LARGEST) -> Array:
        cells = self.column(column)[rows]
        if mark == "point" and re.fullmatch(r"[-+.0-9eE]*", "".join(cells)):
            with suppress(ValueError):
                if not (abs(values := cells.astype(float)) > largest).any():
                    return values
        return np.array([self._number(row, column, mark, largest) for row in rows])

    def fault(self, row: int, column: int, problem: str, *remedies: str) -> InvalidInputError:
        """The refusal of one cell, given by its position among the rows."""
        cell = self.column(column)[row]
        if cell.startswith(UNSAVED):
            problem = "is a formula with no saved value, or the 0 that XlsxWriter saves for none"
            cell, remedies = cell[1:], ("open the workbook in a spreadsheet and save it",)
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

    def _number(self, row: int, column: int, mark: str, largest: float) -> float:
        cell = self.column(column)[row]
        sign, other = tuple(_MARKS[mark])
        if largest == np.inf and _INFINITY.fullmatch(cell):
            return float(cell)
        if _THOUSANDS[mark].fullmatch(cell):
            if not (self.text.options.decimal or sign in cell or other not in cell):
                remedies = "if so, take it out", f"give --decimal {mark}"
                raise self.fault(row, column, "may have a thousands separator", *remedies)
            cell = "".join(cell.replace(other, "").split())
        if not looks_numeric(cell):
            raise self.fault(row, column, "is not a number")
        if other in cell:
            problem = f"does not fit the decimal {mark} of this file"
            raise self.fault(row, column, problem, "use one mark throughout")
        if abs(value := float(cell.replace(sign, ".").replace("−", "-"))) > largest:
            problem = f"is past the limit of {largest:g}; rescale the column, or leave a gap"
            raise self.fault(row, column, problem)
        return value

    @cached_property
    def _all_as_text(self) -> Any:
        return self._parsed(range(len(self.header)))

    def _parsed(self, as_text: Collection[int]) -> Any:
        columns, separator = range(len(self.header)), self.text.separator
        return read_csv(
            io.BytesIO(self.body),
            sep=r"\s+" if separator == " " else separator,
            names=columns,
            dtype=dict.fromkeys(as_text, object),
            na_values={i: [""] if i in as_text else _SPELLED_GAPS for i in columns},
            decimal=_MARKS[self._mark][0],
            skipinitialspace=True,
            skip_blank_lines=False,
        )

    def _filled_lines(self, frame: Any) -> Array | None:
        """Which lines are not empty, if their bytes show that each has a cell for each name."""
        separator, width = self.text.separator.encode(), len(self.header)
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
        """The same, row by row. pandas pads a short one, but its cells may have shifted."""
        rows = list(self.text.rows(self.start, strict=True))
        named = max(i for i, name in enumerate(["*", *self.header]) if name)
        named = len(self.header) if self.text.worksheet else named
        usual = mode(len(row.cells) for row in rows if any(row.cells))
        for number, cells, _ in rows:
            if any(cells) and (len(cells) not in (named, max(usual, named)) or any(cells[named:])):
                hint = "write NA for a gap" if len(cells) < named else "quote the cell"
                raise InvalidInputError(
                    f"{self.path}, row {number} ({listed(cells, 3)}) ends at column {len(cells)} "
                    f"and the header at {named}; remove the row, name the column, or {hint}"
                )
        return [any(row.cells) for row in rows]


def is_gap(cell: str) -> bool:
    """Whether the cell says that its value is missing."""
    return cell.lower() in GAPS


def looks_numeric(cell: str) -> bool:
    """Whether the cell is a number under either decimal mark."""
    return bool(NUMBER.fullmatch(cell)) or any(p.fullmatch(cell) for p in _THOUSANDS.values())


def is_value(cell: str) -> bool:
    """Whether the cell is a number, or a word or an error in place of one."""
    is_word = cell.lower() in NO_NUMBER or _INFINITY.fullmatch(cell.lstrip("+-"))
    return bool(cell and (is_word or cell.startswith("#") or looks_numeric(cell)))


def canonical(name: str) -> str:
    """Programs write the id or class 2 as 2.0 or +2 as well. But 02 is not 2, nor 1.10 1.1."""
    number = name.replace(",", ".").replace("−", "-")
    is_whole = _WHOLE.fullmatch(number) and Decimal(number) == int(Decimal(number))
    return str(int(Decimal(number))) if is_whole else visible(name)


def as_ids(names: Sequence[str]) -> Array:
    """The form in which ids are compared: int64 if they are all whole numbers, and else text."""
    joined = "\n".join(names)
    if not re.fullmatch(r"[\w\n]*", joined, re.ASCII):  # Such names are canonical as they are.
        names = [canonical(name.strip()) for name in names]
    with suppress(ValueError, OverflowError):
        if list(map(str, numbers := list(map(int, names)))) == list(names):
            return np.array(numbers, dtype=np.int64)
    return np.array(names, dtype=object)


def places_of(ids: Array, among: Array) -> Array:
    """Where each id is among other distinct ones, or −1."""
    if ids.dtype != among.dtype:
        ids, among = (np.array(list(map(str, x.tolist())), dtype=object) for x in (ids, among))
    index = pd.Index(among, dtype=among.dtype)
    return np.asarray(index.get_indexer(pd.Index(ids, dtype=ids.dtype)))


def line_lengths(content: bytes, ignored: bytes) -> Array:
    """How many bytes each line has, apart from the `ignored` ones."""
    kept = np.frombuffer(content.translate(None, ignored), np.uint8)
    return np.diff(np.flatnonzero(kept == ord("\n")), prepend=-1) - 1


def columns_named(header: list[str], name: str) -> list[int]:
    """Letter case and spacing count only where they tell two columns apart."""
    exact = [i for i, cell in enumerate(header) if cell == name]
    return exact or [i for i, cell in enumerate(header) if folded(cell) == folded(name)]


def column_named(path: Path, header: list[str], name: str) -> int:
    """The one column called `name`."""
    if len(matches := columns_named(header, name)) != 1:
        cause = f"{path}: {len(matches) or 'no'} columns are named {name!r}"
        raise InvalidInputError(f"{cause}; the header has {listed(header)}")
    return matches[0]


def padded(cells: list[str], width: int) -> list[str]:
    return cells + [""] * (width - len(cells))


def _is_whole(x: Array) -> bool:
    return x.dtype.kind == "i" or bool(((abs(x) < 2**53) & (x == np.rint(x))).all())
