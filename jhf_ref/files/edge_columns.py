"""Account for every column of an edge list, from its first rows."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from jhf_ref.errors import InvalidInputError
from jhf_ref.files.tables.cells import is_gap, looks_numeric
from jhf_ref.files.tables.rows import Reading, Row, counts_rows
from jhf_ref.files.tables.sheets import INDEX_NAMES, Sheet, one_worksheet
from jhf_ref.files.tables.wording import Flag, Say, folded, listed, quoted

_ENDS = ({"source", "target"}, {"from", "to"})
_SOURCES = {"source", "from", "src", "fromnodeid", "i", "u", "row", "node1"}  # in a comment
_NOT_WEIGHTS = {"id", "edge", "edge_id", "key", "type", "label", "name", "timeset"}
_COUNTERS = (INDEX_NAMES - {"i", "row", "node", "vertex"}) | {"edge", "edge_id"}
# The last few are what pandas, R, MATLAB and Julia call a third column that was given no name.
_WEIGHT = re.compile(
    r"(edge.?)?weights?|wt?|sim(ilarity)?|affinity|strength|score|count|val(ues?)?|data"
    r"|[svx2]|(v|var|x|column ?)3"
)
_NO_SIMILARITY = re.compile(
    r"year|date|day|time|^ts$|^t$|dist|length|cost|layer|group|class|kind|type|rank|(^|[\W_])id$"
)
_ATTRIBUTE = re.compile(r"'([^']*)': (?:np\.\w+\()?('[^']*'|[^ ,)}]*)")
_NAME_THE_ENDS = "head the ends' columns source and target"


class EdgeColumns(NamedTuple):
    """The edges are the rows of `reading` below `header`. Without a `weight`, each weighs 1."""

    reading: Reading
    header: Row
    ends: list[int]
    weight: int | None


def edge_columns(
    path: Path,
    candidates: list[Reading],
    is_vertex: Callable[[str], bool],
    vertices: str,
    weight: str | bool,
    say: Say | None = None,
) -> EdgeColumns:
    """The layout under which most rows hold two `vertices`; see `read_named_edges` on `weight`.

    Where a header does not name the weights, its one other column of numbers is taken for them, or
    of several none, with a warning. With nowhere to `say` so, that is refused.
    """

    def edge_count(reading: Reading) -> int:
        return sum(sum(map(is_vertex, row.cells)) > 1 for row in reading.top)

    def is_comment(row: Row) -> bool:
        return row.cells[0].startswith(("#", "%")) and not is_vertex(row.cells[0])

    if not (fitting := [reading for reading in candidates if edge_count(reading)]):
        raise InvalidInputError(
            f"{path}: no row holds two of {vertices}",
            "give each edge a row that does",
            Flag("name the table's id column with --id"),
        )
    named = [r for r in fitting if any(_named_ends(row.cells) for row in r.top)]
    one_worksheet(path, named, "edges")
    whole = max([r for r in named if r.worksheet] or fitting, key=edge_count)
    reading = _rewritten(whole, lambda rows: (row for row in rows if not is_comment(row)))
    if any(row.cells[2].startswith("{") for row in reading.top if len(row.cells) > 2):
        reading = _rewritten(reading, lambda rows: _with_attribute(path, rows, weight))
        header = Row(0, ["source", "target", weight if isinstance(weight, str) else "weight"])
        return EdgeColumns(reading, header, [0, 1], 2 if weight else None)

    header, is_given = _header(path, reading, list(filter(is_comment, whole.top)), is_vertex)
    rows = [row for row in reading.top if row.number > header.number]
    width = len(header.cells)
    top = Sheet(path, header.cells, [Row(n, (c + [""] * width)[:width]) for n, c in rows], None)
    names = list(map(folded, top.header))
    if not (ends := _named_ends(top.header)):
        ends = [i for i, name in enumerate(names) if name not in {*_COUNTERS, "weight"}][:2]
        ends = ends if len(ends) == 2 else [0, 1]
    if not (is_given and _named_ends(top.header)):
        _refuse_other_layouts(top, is_given, is_vertex)
    return EdgeColumns(
        reading, header, ends, _weight_column(top, ends, weight, say if is_given else None)
    )


def _named_ends(cells: list[str]) -> list[int]:
    names = list(map(folded, cells))
    ends = next((pair for pair in _ENDS if pair <= set(names)), set())
    return sorted(map(names.index, ends))


def _rewritten(reading: Reading, change: Callable[[Iterable[Row]], Iterator[Row]]) -> Reading:
    top = list(change(reading.top))
    return reading._replace(top=top, all_rows=lambda: change(reading.all_rows()))


def _with_attribute(path: Path, rows: Iterable[Row], weight: str | bool) -> Iterator[Row]:
    """NetworkX's `a b {'weight': 3}` as three cells. As there, an edge with `{}` weighs 1."""
    key = weight if isinstance(weight, str) else "weight"
    for number, cells in rows:
        text = " ".join(cells[2:])
        attributes = dict(_ATTRIBUTE.findall(text))
        is_flat = re.fullmatch(r"\{[^{}]*\}", text)
        if weight and not (is_flat and (key in attributes or (text == "{}" and weight is True))):
            raise InvalidInputError(
                f"{path}, row {number}: {quoted(text)} gives no {quoted(key)}",
                "save the graph with write_weighted_edgelist",
                Flag("give --weight NAME or --no-weight"),
            )
        yield Row(number, [*cells[:2], attributes.get(key, "1")])


def _header(
    path: Path, reading: Reading, comments: list[Row], is_vertex: Callable[[str], bool]
) -> tuple[Row, bool]:
    """The columns' names, numbered as the row above the first edge, and if the file gave them."""

    def could_be_an_edge(cells: list[str]) -> bool:
        is_pandas_header = not cells[0] and len(cells) > 2 and counts_rows(cells[1:], [0])
        has_id = any(is_vertex(cell) or looks_numeric(cell) for cell in cells[:3])
        return len(cells) > 1 and has_id and not is_pandas_header

    def width(cells: list[str]) -> int:
        return max((i for i, cell in enumerate(cells, 1) if cell), default=0)

    rows = reading.top
    below_names = [
        i + 1
        for i, (_, cells) in enumerate(rows[:-1])
        if (ends := _named_ends(cells))
        and not all(is_vertex(cells[end]) for end in ends)
        and (reading.delimiter != " " or len(cells) <= len(rows[i + 1].cells))  # else a title
    ]
    starts = below_names[-1:] or [i for i, row in enumerate(rows) if could_be_an_edge(row.cells)]
    if not starts:
        raise InvalidInputError(f"{path}: no row starts with an edge", _NAME_THE_ENDS)
    first = starts[0]
    number, edge = rows[first]
    above = rows[first - 1].cells if first else []
    if reading.delimiter == " " and len(above) > len(edge):
        above = []  # a title
    if len(above) == len(edge) - 1 > 1 and counts_rows([r.cells[0] for r in rows[first:]], [1]):
        above = ["", *above]  # R's write.table leaves out the cell over the row names.
    if below_names or sum(map(bool, above[1:])) >= max(width(edge) - 1, 1):
        return Row(number - 1, above), True
    for comment in (row for row in reversed(comments) if row.number < number):
        names = [comment.cells[0].lstrip("#% "), *comment.cells[1:]]
        names = " ".join(names).split() if reading.delimiter in (" ", "\t") else names
        if len(names) == width(edge) and (folded(names[0]) in _SOURCES or _named_ends(names)):
            return Row(number - 1, names), True
    others = [f"column {i + 1}" for i in range(2, width(edge))]
    return Row(number - 1, ["source", "target", *others]), False


def _refuse_other_layouts(top: Sheet, has_header: bool, is_vertex: Callable[[str], bool]) -> None:
    """Where the ids are small numbers, these would pass for edges in the first two columns."""
    rows, width = [row.cells for row in top.rows], len(top.header)
    square = [row[not top.header[0] :] for row in rows]
    size = len(square[0])
    is_symmetric = square[-size:] == [list(column) for column in zip(*square[-size:], strict=True)]
    is_square = len(rows) in (size, size + 1) and all(map(looks_numeric, square[-1]))
    if is_square and size > 2 and (is_symmetric or (size > 3 and not has_header)):
        raise InvalidInputError(
            f"{top.path} has the shape of a matrix",
            "save it as .npy, .npz or .mtx",
            f"if it is an edge list, {_NAME_THE_ENDS}",
        )
    if has_header or width != 3 or len(rows) < 2:
        return
    if rows[0][:3] == ["0", "1", "2"] and all("." in row[2] for row in rows[1:]):
        cause = f"{top.path}: the row 0, 1, 2 may be an edge, or the header that pandas writes"
        raise InvalidInputError(cause, _NAME_THE_ENDS)
    has_loop = any(row[0] == row[1] for row in rows)
    if has_loop and counts_rows(top.column(0)) and all(map(is_vertex, top.column(2))):
        raise InvalidInputError(f"{top.path}: the first column may count the rows", _NAME_THE_ENDS)


def _weight_column(top: Sheet, ends: list[int], weight: str | bool, say: Say | None) -> int | None:
    if weight is False:
        return None
    if weight is not True or top.columns_named("weight"):
        return top.index("weight" if weight is True else weight)
    others = [
        i
        for i, name in enumerate(map(folded, top.header))
        if i not in ends and name not in _NOT_WEIGHTS | _COUNTERS
        if _WEIGHT.fullmatch(name)
        or name.startswith("column ")
        or any(re.search(r"\d", cell) and not is_gap(cell) for cell in top.column(i))
    ]
    if len(others) == 1 and _WEIGHT.fullmatch(folded(top.header[others[0]])):
        return others[0]
    names = listed([top.header[i] for i in others])
    if say and len(others) == 1 and not _NO_SIMILARITY.search(folded(top.header[others[0]])):
        say(
            f"warning: {names} is taken for the weight; give --weight to confirm it, or --no-weight"
        )
        return others[0]
    if say and len(others) > 1:
        say(
            f"warning: every edge has weight 1; give --weight to use one of {names}, or --no-weight"
        )
    elif others:
        raise InvalidInputError(
            f"{top.path}: it is not clear if the weights are in {names}",
            "keep only the columns source, target and weight",
            Flag("give --weight COLUMN or --no-weight"),
            *["if it is a matrix, save it as .npy, .npz or .mtx"] * (len(others) > 1),
        )
    return None
