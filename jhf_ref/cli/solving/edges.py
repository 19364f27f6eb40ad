"""Read a graph that is given directly, as an edge list or as a matrix."""

from pathlib import Path

import numpy as np
from scipy import sparse

from jhf_ref.cli.solving.cells import Numbers, is_gap, looks_numeric
from jhf_ref.cli.solving.options import Options, Say
from jhf_ref.cli.solving.readings import DELIMITERS, Reading, Row, readings
from jhf_ref.cli.solving.sheets import Sheet, find_header, sheet_below
from jhf_ref.cli.solving.table import Table
from jhf_ref.cli.solving.wording import listed, quoted, visible
from jhf_ref.errors import InvalidInputError
from jhf_ref.files.matrices import MATRIX_SUFFIXES, read_matrix
from jhf_ref.validation import Weights, checked_weights, finite_array, real_array

_NAMES_OF_ENDS = (("source", "target"), ("from", "to"))


def is_edge_list(path: Path | None) -> bool:
    return path is not None and path.suffix.lower() not in MATRIX_SUFFIXES


def read_graph(path: Path, table: Table, options: Options, say: Say) -> Weights:
    """W, with one vertex for each row of `table` and the diagonal that `options` ask for."""
    W = (
        _edge_list(path, table, options, say)
        if is_edge_list(path)
        else _matrix(path, table, options)
    )
    try:
        if not sparse.issparse(W):
            W = finite_array(real_array(W, "W"), "W")
        if not options.keep_diagonal:
            W = _with_diagonal(W, 1.0 if options.diagonal is None else options.diagonal, say)
        return checked_weights(W)
    except InvalidInputError as refusal:
        raise InvalidInputError(f"{path}: {refusal} (counting from 0)") from None


def _matrix(path: Path, table: Table, options: Options) -> Weights:
    if options.weight:
        raise InvalidInputError("--weight names a column of an edge list, and a matrix has none")
    W = read_matrix(path, max_vertices=max(len(table.ids), 10_000))
    if W.shape[0] != len(table.ids):
        raise InvalidInputError(
            f"{path} has {W.shape[0]:,} vertices, but {table.sheet.path} has {len(table.ids):,} "
            "rows; empty rows do not count, so write NA for a missing label"
        )
    return W


def _with_diagonal(W: Weights, value: float, say: Say) -> Weights:
    loops = W.diagonal()
    if replaced := np.count_nonzero((loops != 0) & (loops != value)):
        say(f"warning: {replaced:,} self-weights were set to {value:g}; see --keep-diagonal")
    if sparse.issparse(W):
        return sparse.tril(W, -1) + sparse.triu(W, 1) + value * sparse.eye_array(len(loops))
    np.fill_diagonal(W, value)
    return W


def _edge_list(path: Path, table: Table, options: Options, say: Say) -> Weights:
    vertices = _vertices(table)
    sheet, ends = _edge_sheet(path, options.encoding, vertices)
    column = _weight_column(sheet, ends, options.weight, say)
    source, target = (quoted(sheet.header[end]) for end in ends)
    weighted = "1" if column is None else quoted(sheet.header[column])
    say(f"edges: between {source} and {target}, with weight {weighted}")
    numbers = Numbers.of(sheet, [] if column is None else [column], options.decimal)
    edges: dict[tuple[int, int], tuple[float, int]] = {}
    for row in range(len(sheet.rows)):
        i, j = (_vertex(sheet, row, end, vertices) for end in ends)
        weight = 1.0 if column is None else _weight(numbers, row, column)
        earlier, first = edges.setdefault((i, j), (weight, row))
        if column is not None and earlier != weight:
            problem = f"differs from this edge's weight in row {sheet.rows[first].number}"
            raise sheet.fault(row, column, f"{problem}; the graph is undirected, so give just one")
        edges[j, i] = edges[i, j]
    weights = [weight for weight, _ in edges.values()]
    return sparse.csr_array((weights, tuple(zip(*edges, strict=True))), shape=(len(vertices),) * 2)


def _vertices(table: Table) -> dict[str, int]:
    vertices: dict[str, int] = {}
    for row, name in enumerate(map(visible, table.ids)):
        if table.id_column is not None and (not name or name in vertices):
            problem = "is not an id of this row alone; edges need one for each row (see --id)"
            raise table.sheet.fault(row, table.id_column, problem)
        vertices[name] = row
    return vertices


def _edge_sheet(path: Path, encoding: str, vertices: dict[str, int]) -> tuple[Sheet, list[int]]:
    """The edges, and the columns of their ends: those named so, or else the first two."""
    candidates = readings(path, encoding, delimiters=DELIMITERS + " ")
    for names in _NAMES_OF_ENDS:  # Split at spaces, a title could hold both words.
        if found := find_header(path, [r for r in candidates if r.delimiter != " "], names):
            sheet = sheet_below(path, *found)
            return sheet, [sheet.index(name) for name in names]
    for reading in candidates:
        if any(len(cells) > 1 and set(cells[:2]) <= vertices.keys() for _, cells in reading.top):
            sheet = sheet_below(path, reading, _header(reading, vertices))
            _refuse_other_layouts(sheet, len(vertices))
            return sheet, [0, 1]
    raise InvalidInputError(
        f"{path}: no row starts with two of the table's ids ({listed(list(vertices), 3)}); "
        "name the table's id column with --id, or head the ends' columns source and target"
    )


def _header(reading: Reading, vertices: dict[str, int]) -> Row:
    """The row above the first edge if it names each column, or else made-up names."""

    def could_be_an_edge(cells: list[str]) -> bool:
        return len(cells) > 1 and any(c in vertices or looks_numeric(c) for c in cells[:3])

    def is_comment(cells: list[str]) -> bool:
        return cells[0].startswith(("#", "%")) and cells[0] not in vertices

    rows = [row for row in reading.top if not is_comment(row.cells)]
    first = next(i for i, row in enumerate(rows) if could_be_an_edge(row.cells))
    number, cells = rows[first]
    width = max(i for i, cell in enumerate(cells, 1) if cell)
    if first and sum(map(bool, rows[first - 1].cells[1:])) >= max(width - 1, 1):
        return Row(number - 1, rows[first - 1].cells)
    return Row(number - 1, ["source", "target", *(f"column {i + 1}" for i in range(2, width))])


def _refuse_other_layouts(sheet: Sheet, vertex_count: int) -> None:
    """Where the ids are small numbers, these would pass for edges in the first two columns."""
    if not sheet.header[0]:
        raise InvalidInputError(
            f"{sheet.path}: the first column has no name, so it may count the rows; "
            "head the ends' columns source and target"
        )
    if len(sheet.rows) == len(sheet.header) == vertex_count > 3:
        raise InvalidInputError(
            f"{sheet.path} has the shape of a matrix; save it as .npy, .npz or .mtx, or if it is "
            "an edge list, head the ends' columns source and target"
        )


def _weight_column(sheet: Sheet, ends: list[int], name: str | None, say: Say) -> int | None:
    others = [i for i, title in enumerate(sheet.header) if title and i not in ends]
    if name is not None or sheet.columns_named("weight"):
        others = [sheet.index(name or "weight")]
    if len(others) == 1:
        return others[0]
    if others:
        names = listed([sheet.header[i] for i in others])
        say(f"warning: every edge has weight 1; give --weight to use one of {names}")
    return None


def _vertex(sheet: Sheet, row: int, column: int, vertices: dict[str, int]) -> int:
    vertex = vertices.get(visible(sheet.rows[row].cells[column]))
    if vertex is None:
        known = listed(list(vertices), 3)
        raise sheet.fault(row, column, f"is none of the table's ids ({known}); see --id")
    return vertex


def _weight(numbers: Numbers, row: int, column: int) -> float:
    if is_gap(numbers.sheet.rows[row].cells[column]):
        raise numbers.sheet.fault(row, column, "is a gap; give the edge a weight, or remove it")
    weight = numbers.at(row, column)
    if weight < 0:
        raise numbers.sheet.fault(row, column, "is negative; a weight is a similarity, at least 0")
    return weight
