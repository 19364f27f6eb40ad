"""Read labels or an answer: a number for each vertex, or a row of them."""

from pathlib import Path

import numpy as np

from jhf_ref.errors import InvalidInputError
from jhf_ref.files.matrices import read_array
from jhf_ref.files.tables.cells import Numbers, is_infinite, is_no_number, looks_numeric
from jhf_ref.files.tables.readings import lines, readings
from jhf_ref.files.tables.rows import Reading, Row, collector_paused, counts_rows
from jhf_ref.files.tables.sheets import INDEX_NAMES, Sheet, one_worksheet
from jhf_ref.files.tables.wording import folded, listed, without_flags
from jhf_ref.validation import Array

__all__ = ["read_vector"]


def read_vector(path: Path | str, n: int | None = None) -> Array:
    """Read one value for each vertex, or one row of values, with NaN for what is missing.

    Parameters
    ----------
    path : path
        A `.npy` file, or columns of text with or without a header and an index column.
    n : int, optional
        The number of vertices. It settles whether a first row of `0` is pandas' header, and
        whether empty lines are missing values.

    Returns
    -------
    ndarray of shape (n,), or (n, k) if there are several columns

    Raises
    ------
    InvalidInputError
        If the file is damaged or ambiguous, or does not have `n` rows.
    TooLargeError
        If a text file is past 100 MB.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     _ = Path(folder, "y.csv").write_text('"","x"\\n"1",0.5\\n"2",NA\\n"3",1\\n')
    ...     read_vector(Path(folder, "y.csv"))
    array([0.5, nan, 1. ])
    """
    path = Path(path)
    with without_flags():
        values = read_array(path) if path.suffix.lower() == ".npy" else _read_text(path, n)
    if values.ndim not in (1, 2) or not values.size:
        raise InvalidInputError(f"{path} must hold a column or several, not shape {values.shape}")
    if values.ndim == 2 and (values.shape[1] == 1 or (values.shape == (1, n) and n != 1)):
        values = values.ravel()
    if n is not None and len(values) != n:
        raise InvalidInputError(
            f"{path} has {len(values):,} rows of values, but the graph has {n:,} vertices",
            "give each vertex a row, with NaN where it has no value",
            "if an edge list leaves out its first or last vertex, add a loop of weight 0 there",
        )
    return values


@collector_paused()
def _read_text(path: Path, n: int | None) -> Array:
    # A comma or a space separates cells only if nothing surer does: each may be inside a number.
    candidates = [reading for reading in readings(path, delimiters="\t;|, ") if reading.top]
    one_worksheet(path, candidates, "values")
    reading = max(candidates, key=lambda reading: len(reading.top[-1].cells) > 1)
    rows = [row for row in reading.all_rows() if not _is_comment(row)]
    # Unlike `rows`, this counts the `""` that pandas writes for a gap.
    is_written = [bool(line.strip()) for line in lines(reading.text)]
    header, rows = _split_header(path, rows, n, sum(is_written) or len(rows))
    width = len(rows[0].cells)
    if width == 1 and not header and b"," in reading.text:  # Nothing says that 0,5 is one number.
        rows = [Row(number, ",".join(cells).split(",")) for number, cells in rows]
        width = len(rows[0].cells)
    if ragged := next((row for row in rows if len(row.cells) != width), None):
        raise InvalidInputError(
            f"{path}, row {ragged.number} ({listed(ragged.cells, 3)}) does not have the {width} "
            f"columns of row {rows[0].number}",
            "write NaN for a missing value, and a point as the decimal mark",
        )
    names = header.cells if header else [f"column {i + 1}" for i in range(width)]
    names = ["", *names] if len(names) == width - 1 else names  # R's write.table
    if len(names) != width and header:
        raise InvalidInputError(f"{path}, row {header.number} does not name the {width} columns")
    sheet = Sheet(path, names, rows, reading.delimiter)
    indexes = _index_columns(sheet, bool(header))
    columns = [i for i in range(width) if i not in indexes]
    is_last_unused = not (header and names[-1]) and not any(sheet.column(-1))
    columns = columns[:-1] if is_last_unused else columns  # a separator at each line's end
    if not columns:
        raise InvalidInputError(f"{path} holds an index and no values")
    numbers = Numbers.of(sheet, columns, None, finite=False)
    values = np.column_stack([numbers.column(i) for i in columns])
    has_quoted_gaps = sum(is_written[rows[0].number - 1 :]) > len(rows)
    if indexes or (len(rows) == n and not has_quoted_gaps) or values.shape == (1, n):
        return values
    return _with_empty_rows(sheet, values, reading, is_written, header, n)


def _is_comment(row: Row) -> bool:
    """NumPy and Octave write `# text`. An error such as #DIV/0! is a value that went wrong."""
    first = row.cells[0]
    return first[:1] in ("#", "%") and not (first[1:2].isupper() and first.isupper())


def _split_header(
    path: Path, rows: list[Row], n: int | None, line_count: int
) -> tuple[Row | None, list[Row]]:
    """The last of the rows of words at the top, and the rows below them."""

    def is_value(cell: str) -> bool:
        return is_no_number(cell) or looks_numeric(cell) or is_infinite(cell) or cell[0] == "#"

    start = next(
        (i for i, row in enumerate(rows) if any(map(is_value, filter(None, row.cells)))), None
    )
    if start is None:
        raise InvalidInputError(f"{path} holds no numbers", "write classes as numbers")
    # pandas calls nameless columns 0, 1, ..., and writes a float with its point.
    first, below = rows[start].cells, rows[start + 1 :]
    is_over_index = len(first) > 1 and folded(first[0]) in INDEX_NAMES
    if not start and below and counts_rows(first[is_over_index:], [0]):
        are_floats = not any(cell.lstrip("-").isdigit() for row in below for cell in row.cells)
        if is_over_index or (are_floats and line_count - 1 == n):
            start = 1
        elif are_floats and n is None:
            cause = f"{path}: the first row may be values, or the header that pandas writes"
            raise InvalidInputError(cause, "give the columns names")
    return rows[start - 1] if start else None, rows[start:]


def _index_columns(sheet: Sheet, has_header: bool) -> list[int]:
    """The columns that only number the rows. In any other order, they would be ambiguous."""
    if len(sheet.header) == 1:
        return []
    if not has_header:
        if len(sheet.rows) == 1 or not counts_rows(sheet.column(0)):
            return []
        if any(map(is_no_number, sheet.column(1))):  # Responses are missing together or not at all.
            return [0]
        cause = f"{sheet.path}: the first column may be an index or a response"
        raise InvalidInputError(cause, "add a header, with id over an index")
    names = enumerate(map(folded, sheet.header))
    indexes = [i for i, name in names if name in INDEX_NAMES and (name or i == 0)]
    for index in map(sheet.column, indexes):
        if not counts_rows(index):
            raise InvalidInputError(
                f"{sheet.path}: the index column ({listed(index, 3)}) does not count the rows from "
                "0 or 1, so their order is in doubt",
                "save the rows in the order of the vertices, without the index",
            )
    return indexes


def _with_empty_rows(
    sheet: Sheet,
    values: Array,
    reading: Reading,
    is_written: list[bool],
    header: Row | None,
    n: int | None,
) -> Array:
    """`values` with a row of NaN for each empty line, which is how Julia and Excel write a gap."""
    first = sheet.rows[0].number
    comments = [row.number for row in reading.top if row.number < first and _is_comment(row)]
    start = 1 + max([header.number if header else 0, *comments])
    places = np.array([row.number for row in sheet.rows]) - start
    filled = total = int(places[-1]) + 1
    if is_written:
        filled, total = np.flatnonzero(is_written)[-1] + 2 - start, len(is_written) + 1 - start
    elif n:  # A worksheet has no last line.
        total = n
    if n is None and total > filled:
        cause = f"{sheet.path} ends in empty lines, which may or may not be missing values"
        raise InvalidInputError(cause, "write NaN in them", "remove them")
    length = n if n is not None and filled <= n <= total else filled
    padded = np.full((length, values.shape[1]), np.nan)
    padded[places] = values
    return padded
