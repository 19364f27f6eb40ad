"""An undirected graph from a list of its edges. `edge_columns` says which column holds what."""

import warnings
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from scipy import sparse

from jhf_ref.errors import InvalidInputError
from jhf_ref.files.edge_columns import EdgeColumns, edge_columns
from jhf_ref.files.tables.cells import DecimalMark, Numbers
from jhf_ref.files.tables.readings import DELIMITERS, lines, readings
from jhf_ref.files.tables.rows import MAX_BYTES
from jhf_ref.files.tables.sheets import sheet_below
from jhf_ref.files.tables.wording import Flag, Say, listed, quoted, visible
from jhf_ref.validation import Array, Weights, refuse_past

_ROUND_OFF = 2.0**-26  # between the two directions of an edge, as `checked_weights` allows


def read_named_edges(
    path: Path,
    vertices: Mapping[str, int],
    say: Say,
    *,
    weight: str | bool = True,
    encoding: str = "utf-8",
    decimal: DecimalMark | None = None,
) -> Weights:
    """W, from edges between the named `vertices`. An edge may be repeated, with its weight.

    `weight` is a column's name, or True to go by the header, or False for weights of 1.
    """
    candidates = readings(path, encoding, delimiters=DELIMITERS + " ")
    ids = list(vertices)
    known = f"the table's ids ({listed(ids, 3)})"
    columns = edge_columns(
        path, candidates, lambda cell: visible(cell) in vertices, known, weight, say
    )
    sheet = sheet_below(path, columns.reading, columns.header)
    source, target = (quoted(sheet.header[end]) for end in columns.ends)
    weighted = "1" if columns.weight is None else quoted(sheet.header[columns.weight])
    say(f"edges: between {source} and {target}, with weight {weighted}")
    ends = []
    for end in columns.ends:
        ends.append(np.array([vertices.get(visible(cell), -1) for cell in sheet.column(end)]))
        sheet.refuse_where(ends[-1] < 0, end, f"is none of {known}; see --id")
    numbers = Numbers.of(sheet, [] if columns.weight is None else [columns.weight], decimal)
    (i, j), weights = ends, _weights(numbers, columns.weight)
    pairs = np.minimum(i, j) * len(ids) + np.maximum(i, j)
    _, first, edge = np.unique(pairs, return_index=True, return_inverse=True)
    differs = abs(weights - weights[first[edge]]) > _ROUND_OFF * weights
    if columns.weight is not None and differs.any():
        earlier = sheet.rows[first[edge[differs.argmax()]]].number
        problem = f"differs from this edge's weight in row {earlier}; the graph is undirected"
        sheet.refuse_where(differs, columns.weight, f"{problem}, so give just one")
    return _mirrored(sparse.csr_array((weights[first], (i[first], j[first])), (len(ids),) * 2))


def read_numbered_edges(path: Path, max_vertices: int) -> Weights:
    """W, from edges between vertices that are numbered from 0 or from 1.

    The file stands for a matrix that another program used, so what programs read in different ways
    is refused: a repeated entry, and a list with both directions of only some edges.
    """
    candidates = readings(path, delimiters=DELIMITERS + " ", bulk=True)
    columns = edge_columns(path, candidates, _is_whole, "the vertices' numbers", True)
    i, j, weights = _plain_entries(path, columns) or _entries_by_cell(path, columns)
    del candidates, columns  # They hold the whole text.
    first, last = int(min(i.min(), j.min())), int(max(i.max(), j.max()))
    if first > 1:
        raise InvalidInputError(
            f"{path}: the lowest vertex is {first}", "number the vertices from 0 or from 1"
        )
    n = last - first + 1
    refuse_past(n, max_vertices, f"vertices in {path}", "number them without gaps")
    i, j = ((end - first).astype(np.int32) for end in (i, j))
    times = sparse.csr_array((np.ones(len(i), np.int32), (i, j)), (n, n))
    if times.nnz < len(i):
        raise InvalidInputError(
            f"{path}: the edge {_first_edge(times > 1, first)} is listed twice, and its weights "
            "may or may not add up",
            "list it once",
        )
    A = sparse.csr_array((weights, (i, j)), (n, n))
    one_way = times > times.T
    if one_way.nnz == np.count_nonzero(i != j):
        return _mirrored(A)
    if one_way.nnz:
        raise InvalidInputError(
            f"{path}: some edges are listed in both directions, but not "
            f"{_first_edge(one_way, first)}, so the graph may be directed",
            "list every edge once",
            "every edge in both directions",
        )
    return A


def _plain_entries(path: Path, columns: EdgeColumns) -> tuple[Array, Array, Array] | None:
    """The ends and weights by NumPy's parser, ten times sooner, if all are plain and in order."""
    reading, used = columns.reading, [*columns.ends, columns.weight]
    if reading.delimiter in (None, ";"):  # Beside semicolons, 1.234 may be a thousand.
        return None
    width = len(next(row for row in reading.top if row.number > columns.header.number).cells)
    if any(columns.header.cells[width:]) or width > len(columns.header.cells):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            entries = np.loadtxt(
                lines(reading.text),
                [(str(i), float if i in used else "U1") for i in range(width)],
                delimiter=None if reading.delimiter == " " else reading.delimiter,
                skiprows=columns.header.number,
                quotechar='"',
                ndmin=1,
            )
    except ValueError as error:
        if len(reading.text) > MAX_BYTES:
            raise InvalidInputError(f"{path} cannot be read as edges: {error}") from None
        return None
    i, j, weights = (np.ones(len(entries)) if c is None else entries[str(c)] for c in used)
    in_range = all(np.isfinite(x).all() and x.min() >= 0 for x in (i, j, weights))
    return (i, j, weights) if in_range and not (i % 1).any() and not (j % 1).any() else None


def _entries_by_cell(path: Path, columns: EdgeColumns) -> tuple[Array, Array, Array]:
    """The same from any table, or the refusal of the first cell at fault."""
    what = f"bytes in {path}, which holds more than plain edges,"
    refuse_past(len(columns.reading.text), MAX_BYTES, what, "save it as .npz or .mtx")
    sheet = sheet_below(path, columns.reading, columns.header)
    numbers = Numbers.of(sheet, [] if columns.weight is None else [columns.weight], None)
    i, j = ends = [numbers.column(end) for end in columns.ends]
    for end, values in zip(columns.ends, ends, strict=True):
        sheet.refuse_where(~(values >= 0) | (values % 1 > 0), end, "is no vertex's number")
    return i, j, _weights(numbers, columns.weight)


def _weights(numbers: Numbers, column: int | None) -> Array:
    sheet = numbers.sheet
    if column is None:
        return np.ones(len(sheet.rows))
    weights = numbers.column(column)
    remedies = "give the edge a weight", "remove it", Flag("give --no-weight")
    sheet.refuse_where(np.isnan(weights), column, "is a gap", *remedies)
    sheet.refuse_where(weights < 0, column, "is negative; a weight is a similarity, at least 0")
    return weights


def _mirrored(A: Weights) -> Weights:
    """Both directions of each edge, from a matrix that holds one."""
    return A.maximum(A.T).tocsr()


def _first_edge(mask: Weights, base: int) -> str:
    rows, columns = mask.nonzero()
    return f"from {rows[0] + base} to {columns[0] + base}"


def _is_whole(cell: str) -> bool:
    try:
        return float(cell).is_integer()
    except ValueError:
        return False
