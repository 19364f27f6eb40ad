"""Read labels or an answer: a number or a row of them for each vertex, by position or by id."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from jhf_ref.errors import InvalidInputError
from jhf_ref.files.formats import MATRIX_FORMATS, MAX_STORED_ENTRIES, format_of, read_array
from jhf_ref.files.options import DEFAULTS, FileOptions
from jhf_ref.files.sheets import INDEX_NAMES, Sheet, is_gap, is_value, line_lengths
from jhf_ref.files.text import Text, counts_rows, one_worksheet, read_texts
from jhf_ref.files.wording import counted, folded, listed, quoted, visible
from jhf_ref.validation import Array, refuse_past

_ID_NAME = re.compile(r"(node|vertex)?[ _]?id|node|vertex|name|row|i")


class Values(NamedTuple):
    """`rows` has shape (m,) or (m, k). `ids` are theirs, if the file gives any."""

    path: Path
    rows: Array
    reading: str = "an array"
    ids: Array | None = None
    is_index: bool = False  # whether the ids may be mere row numbers that a program wrote

    def is_by_position(self, n: int | None) -> bool:
        """Ids that count n rows from 0 or 1 say only that the rows are in order."""
        if self.ids is None:
            return True
        counts = self.ids.dtype != object and self.ids[0] in (0, 1) and _steps_by_one(self.ids)
        return counts and n is not None and (n == len(self.ids) or self.is_index)

    def by_position(self, n: int | None) -> Array:
        if self.ids is not None and not self.is_by_position(len(self.ids)):
            raise InvalidInputError(
                f"{self.path}: the index column does not count the rows from 0 or 1, so their "
                "order is in doubt",
                "save the rows in the order of the vertices",
                "head the column id, if it holds the vertices' numbers",
            )
        if n is not None and len(self.rows) != n:
            raise InvalidInputError(
                f"{self.path} has {len(self.rows):,} rows of values, but the graph has {n:,}",
                "give each vertex a row, with NaN where it has no value",
                "give the vertices in a column headed id",
                "if an edge list leaves out its first or last vertex, add a loop of weight 0 there",
            )
        return self.rows


def read_vector(path: Path | str, n: int | None = None) -> Array:
    """Read one value for each vertex, or one row of values, with NaN for what is missing.

    Parameters
    ----------
    path : path
        An array, or columns of text with or without a header and an index column.
    n : int, optional
        The number of vertices. It can show that empty lines, or a first row of `0`, are no values.

    Returns
    -------
    ndarray of shape (n,), or (n, k) if there are several columns

    Raises
    ------
    InvalidInputError, TooLargeError
        If the file is damaged or ambiguous, does not have `n` rows, or is past a limit of size.

    Examples
    --------
    >>> _ = Path("y.csv").write_text('"","x"\\n"1",0.5\\n"2",NA\\n"3",1\\n')
    >>> read_vector("y.csv")
    array([0.5, nan, 1. ])
    """
    return read_values(Path(path), n, DEFAULTS).by_position(n)


def read_values(
    path: Path,
    n: int | None,
    options: FileOptions,
    ids: Array | None = None,
    *,
    has_gaps: bool = False,
    classes: Sequence[str] = (),
) -> Values:
    """A graph has `n` vertices in order, or only `ids`. `has_gaps` says that these are labels.

    Each of the `classes` is read as its place among them.
    """
    if format_of(path) in MATRIX_FORMATS:
        if sparse.issparse(array := read_array(path, MAX_STORED_ENTRIES)):
            if has_gaps and array.nnz < np.prod(array.shape):
                cause = f"{path} is sparse, and what it leaves out may be 0 or no label"
                raise InvalidInputError(cause, "save a dense array, with NaN for no label")
            refuse_past(np.prod(array.shape), MAX_STORED_ENTRIES, f"values in {path}", "use fewer")
            array = array.toarray()
        values = Values(path, array if array.dtype.kind == "f" else array.astype(float))
    else:
        texts = [_coded(text, classes) if classes else text for text in read_texts(path, options)]
        values = _read_text(texts, n, ids, has_gaps)
    rows = values.rows
    if rows.ndim not in (1, 2) or not rows.size:
        raise InvalidInputError(f"{path} must hold a column or several, not shape {rows.shape}")
    if rows.shape == (1, n) and (values.ids is None or values.is_index):
        return Values(path, rows.ravel())
    return values._replace(rows=rows.ravel()) if rows.shape[1:] == (1,) else values


def class_names(paths: list[Path], options: FileOptions) -> list[str]:
    """The classes in the last columns, unless all are numbers. A header is on no other row."""
    tables = [path for path in paths if format_of(path) not in MATRIX_FORMATS]
    texts = [text for path in tables for text in read_texts(path, options)]
    filled = ([row[-1] for row in _cells(text) if any(row)] for text in texts)
    names = {name for column in filled for name in column[1:] if not is_gap(name)}
    if all(map(is_value, names)):
        return []
    if tables != paths:
        raise InvalidInputError("the classes are names in one file, and numbers in an array")
    return sorted(names)


def _cells(text: Text) -> list[list[str]]:
    """A space is part of a class's name, unless it follows an id on every row."""
    text = text.separated()
    rows = [row.cells for row in text.rows()]
    firsts = [cells[0] for cells in rows if cells]
    has_ids = len(set(firsts)) == len(firsts) and all(rows[: len(firsts)])
    if text.separator == " " and not has_ids:
        return [row.cells for row in replace(text, separator="\t").rows()]
    return rows


def _coded(text: Text, classes: Sequence[str]) -> Text:
    codes = {name: str(i) for i, name in enumerate(classes)}
    coded = io.StringIO()
    rows = (cells and [*cells[:-1], codes.get(cells[-1], cells[-1])] for cells in _cells(text))
    csv.writer(coded, delimiter="\t", lineterminator="\n").writerows(rows)
    return replace(text, content=coded.getvalue().encode())


def _read_text(texts: list[Text], n: int | None, ids: Array | None, has_gaps: bool) -> Values:
    path, options = texts[0].path, texts[0].options
    names = set(ids) if ids is not None and ids.dtype == object else set()
    numeric = [text for text in texts if any(is_value(row.cells[-1]) for row in text.top)]
    text = one_worksheet(numeric or texts, "values").without_comments(names.__contains__)
    text, header, start = _header(text, names)
    rows = [row.cells for row in text.top if row.number >= start]
    has_ids = header and _heads_ids(header[0])
    if n and len(rows) == 1 and len(rows[0]) >= n > 1 and not (any(rows[0][n:]) or has_ids):
        column = "".join(f'"{cell}"\n' for cell in rows[0][:n])  # A row serves as a column.
        text, header, start = Text(path, options, column.encode()), ["a row"], 1
    are_words = not any(is_value(cells[0]) for cells in rows)
    columns = header or [f"column {i + 1}" for i in range(text.width)]
    sheet = Sheet(text, columns, start, [0] if text.width > 1 and (are_words or names) else ())
    used = [i for i, name in enumerate(sheet.header) if (header and name) or sheet.has_value(i)]
    used = used or [0]
    indexes = _id_columns(sheet, used, bool(header), are_words or (ids is not None and n is None))
    if not (used := [i for i in used if i not in indexes]):
        raise InvalidInputError(f"{path} holds an index and no values")
    mark = sheet.decimal_mark(used)
    cells = np.column_stack([sheet.numbers(i, mark, largest=np.inf) for i in used])
    reading = listed([sheet.header[i] for i in used], 3) if header else counted(len(used), "column")
    if indexes:
        name = sheet.header[indexes[0]]
        reading += f", with the ids in {quoted(name)}"
        return Values(path, cells, reading, sheet.row_ids(indexes[0]), folded(name) in INDEX_NAMES)
    return Values(path, _in_order(sheet, cells, bool(header), n, has_gaps), reading)


def _in_order(sheet: Sheet, cells: Array, has_header: bool, n: int | None, has_gaps: bool) -> Array:
    """The rows of `cells`, with the gaps between them, and without a header of pandas' own."""
    text, start, is_header = sheet.text, sheet.start, sheet.text.options.values_header
    # An empty line may be a gap, as Julia and Excel write it. pandas writes "" or a bare comma.
    is_written = line_lengths(sheet.body, b" \t") > 0
    lines = np.full((len(is_written), cells.shape[1]), np.nan)
    lines[sheet.lines - start] = cells
    comments = [number - start for number, _ in text.comments if number >= start]
    lines, is_written = np.delete(lines, comments, axis=0), np.delete(is_written, comments)
    values = _with_gaps(text, lines, is_written, n)
    if has_header or len(sheet) == 1 or not (is_written[0] and counts_rows(sheet.top[0], [0])):
        return values
    # pandas calls nameless columns 0, 1, ..., and writes a float with its point.
    below = _with_gaps(text, lines[1:], is_written[1:], n)
    are_floats = not any(c.lstrip("-").isdecimal() for cells in sheet.top[1:] for c in cells)
    is_complete = is_written.sum() == n and (np.isnan(values).any() or not has_gaps)
    may_be_header = are_floats if n is None else len(below) == n and not is_complete
    is_clear = are_floats and n not in (None, len(values))
    if may_be_header and is_header is None and not is_clear:
        cause = f"{text.path}: the first row may be values, or the header that pandas writes"
        raise InvalidInputError(cause, "give --values-header or --no-values-header")
    return below if may_be_header and (is_header or is_clear) else values


def _heads_ids(name: str) -> bool:
    return bool(_ID_NAME.fullmatch(folded(name))) or folded(name) in INDEX_NAMES


def _header(text: Text, ids: set[str]) -> tuple[Text, list[str], int]:
    """The text, the last of the rows of words at its top, and the number of the next line."""

    def holds_values(cells: list[str]) -> bool:
        is_pandas = _heads_ids(cells[0]) and len(cells) > 1 and counts_rows(cells[1:], [0])
        return visible(cells[0]) in ids or (any(map(is_value, cells)) and not is_pandas)

    first = next((i for i, row in enumerate(text.top) if holds_values(row.cells)), None)
    if first is None:
        remedy = "for names of classes give --classes"
        raise InvalidInputError(f"{text.path} holds no numbers", remedy)
    if first:
        return *text.below(text.top[first - 1]), text.top[first - 1].number + 1
    if not text.worksheet and all(is_value(row.line) for row in text.top):
        # Only an option can say that 0,5 is one number.
        text = replace(text, separator="\t" if text.options.decimal == "comma" else ",")
    above = [number for number, _ in text.comments if number < text.top[0].number]
    return text, [], max(above, default=0) + 1


def _id_columns(sheet: Sheet, used: list[int], has_header: bool, needs_ids: bool) -> list[int]:
    """The columns that name or number the rows, with a named one first."""
    if len(used) == 1:
        return []
    names = {i: folded(sheet.header[i]) for i in used}
    found = [i for i, name in names.items() if _ID_NAME.fullmatch(name)]
    if found := found + [i for i, name in names.items() if name in INDEX_NAMES and (name or not i)]:
        return found
    first, second = (sheet.plain(i) for i in used[:2])
    if needs_ids or first is None or np.isnan(first).any() or len(sheet) == 1:
        return used[:1] if needs_ids else []
    if second is not None and np.isnan(second).any():  # Responses are missing together.
        return used[:1]
    if not has_header and first.min() in (0, 1) and _steps_by_one(np.sort(first)):
        cause = f"{sheet.path}: the first column may be an index or a response"
        raise InvalidInputError(cause, "add a header, with id over an index")
    return []


def _steps_by_one(numbers: Array) -> bool:
    return bool((np.diff(numbers) == 1).all())


def _with_gaps(text: Text, lines: Array, is_written: Array, n: int | None) -> Array:
    """The rows of values. Empty lines are gaps, unless the other lines already number n."""
    filled = len(is_written) - is_written[::-1].argmax()
    if is_written.sum() == n:
        return np.asarray(lines[is_written])
    if n is None and filled < len(lines):
        cause = f"{text.path} ends in empty lines, which may or may not be missing values"
        raise InvalidInputError(cause, "write NaN in them", "remove them")
    if n and text.worksheet:  # A worksheet has no last line.
        lines = np.pad(lines, ((0, n), (0, 0)), constant_values=np.nan)
    return lines[: n if n is not None and filled <= n <= len(lines) else filled]
