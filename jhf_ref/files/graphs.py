"""Read a graph from a matrix file or an edge list, and match labels and answers to its vertices."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from jhf_ref.errors import InvalidInputError
from jhf_ref.files.edges import EdgeList, read_edges
from jhf_ref.files.formats import MATRIX_FORMATS, MAX_STORED_ENTRIES, format_of, read_matrix
from jhf_ref.files.options import DEFAULTS, FileOptions
from jhf_ref.files.sheets import places_of
from jhf_ref.files.vectors import Values, read_values
from jhf_ref.files.wording import counted, listed, quoted
from jhf_ref.validation import Array, Weights, checked_weights, refuse_past

MAX_VERTICES = 10_000_000


class Inputs(NamedTuple):
    """W, not yet checked; its vertices' ids; and the labels and the answer, if given."""

    W: Weights
    ids: Array
    values: list[Array]
    reading: str  # how each file was read


def read_graph(path: Path | str, *, max_vertices: int = MAX_VERTICES) -> Weights:
    """Read the weight matrix W, with the diagonal that the file gives it.

    Parameters
    ----------
    path : path
        A matrix, or a list of edges between vertices that are numbered from 0 or from 1.
    max_vertices : int
        A larger graph is refused.

    Returns
    -------
    ndarray or scipy.sparse.csr_array of shape (n, n)
        As `checked_weights` leaves it: float64, symmetric, with a loop on each isolated vertex.

    Raises
    ------
    InvalidInputError, TooLargeError
        If the file is damaged, ambiguous or too large, or W is outside the model.

    Examples
    --------
    >>> _ = Path("edges.csv").write_text("from,to,weight\\n1,2,0.5\\n2,3,2\\n")
    >>> read_graph("edges.csv").toarray()
    array([[0. , 0.5, 0. ],
           [0.5, 0. , 2. ],
           [0. , 2. , 0. ]])
    """
    if format_of(path := Path(path)) in MATRIX_FORMATS:
        return checked(read_matrix(path, max_vertices), path)
    edges = read_edges(path, DEFAULTS)
    return checked(edges.matrix(_numbered(edges, max_vertices), lambda line: None), path)


def checked(W: Weights, path: Path) -> Weights:
    """`checked_weights`, with the file's name in a refusal."""
    try:
        return checked_weights(W)
    except InvalidInputError as refusal:
        raise InvalidInputError(f"{path}: {refusal} (counting from 0)") from None


def read_inputs(
    graph: Path,
    vectors: list[Path],
    options: FileOptions,
    max_vertices: int = MAX_VERTICES,
    max_dense: int = MAX_STORED_ENTRIES,
    classes: Sequence[str] = (),
) -> Inputs:
    """Read a graph and its `vectors`: none, the labels, or the labels and an answer."""
    lines: list[str] = []
    say = lines.append
    if (kind := format_of(graph)) in MATRIX_FORMATS:
        W = read_matrix(graph, max_vertices, options, say, max_dense)
        n, ids = W.shape[0], None
    else:
        edges = read_edges(graph, options)
        n, ids = None, np.sort(edges.ids) if edges.ids.dtype != object else edges.ids
        if ids.dtype != object and ids[0] in (0, 1):
            n = int(ids[-1] - ids[0]) + 1
    given = [
        read_values(path, n, options, ids, has_gaps=not i, classes=classes)
        for i, path in enumerate(vectors)
    ]
    by_id = [values for values in given if not values.is_by_position(n)]
    if ids is None:
        ids = np.arange(W.shape[0]) + _first_vertex(kind, W.shape[0], given)
    else:
        if len(by_id) < len(given):
            ids = _numbered(edges, max_vertices)
        elif given[1:] and given[1].ids is not None:  # An answer also lists the isolated vertices.
            ids = given[1].ids
            edges.refuse_ids(places_of(edges.ids, ids) < 0, f"has no row in {given[1].path}")
        refuse_past(len(ids), max_vertices, f"vertices in {graph}", "use a smaller graph")
        W = edges.matrix(ids, say)
    for values in (v for v in given if by_id and v.is_by_position(n) and not v.is_index):
        if values.ids is not None and values.ids[0] != ids[0]:
            cause = f"{values.path} does not count the vertices from {ids[0]}, as {graph} does"
            raise InvalidInputError(cause, "use the graph's ids in every file")
    if not np.array_equal(ids, np.arange(len(ids))):
        say(f"vertices 0, 1, ... of the report are the ids {listed(list(map(str, ids[:3])))}, ...")
    placed = []
    for values, noun in zip(given, ("label", "value"), strict=False):
        is_by_position = values.is_by_position(n)
        rows = values.by_position(len(ids)) if is_by_position else _by_id(values, ids, noun)
        count = counted(np.count_nonzero(~np.isnan(rows.reshape(len(ids), -1)[:, 0])), noun)
        how = "position" if is_by_position else "id"
        say(f"{values.path}: {count} by {how} ({values.reading})")
        placed.append(rows)
    return Inputs(W, ids, placed, "\n".join(lines))


def _numbered(edges: EdgeList, max_vertices: int) -> Array:
    """All numbers from the lowest vertex to the highest, for values that are given by position."""
    path, by_id = edges.sheet.path, "give labels and answers with a column headed id"
    if edges.ids.dtype == object:
        is_other = np.array([not name.isdecimal() for name in edges.ids])
        edges.refuse_ids(is_other | ~is_other.any(), "is no vertex's number", by_id)
    first, last = int(edges.ids.min()), int(edges.ids.max())
    if first not in (0, 1):
        remedy = "number the vertices from 0 or from 1"
        raise InvalidInputError(f"{path}: the lowest vertex is {first}", remedy, by_id)
    refuse_past(last - first + 1, max_vertices, f"vertices in {path}", "number them without gaps")
    return np.arange(first, last + 1)


def _first_vertex(kind: str, n: int, given: list[Values]) -> int:
    """NumPy counts from 0. Matrix Market counts from 1, but SciPy hides that from its users."""
    for values in given:
        if values.is_index:  # It may be left over from a table whose rows the matrix follows.
            values.by_position(n)
    numbers = [v.ids for v in given if v.ids is not None and not v.is_index]
    if not numbers or any(0 in ids for ids in numbers):
        return 0
    if any(len(ids) == n or (kind == "mtx" and n in ids) for ids in numbers):
        return 1
    if kind == "mtx":
        cause = "the labels' ids may count the matrix's rows from 0 or from 1"
        raise InvalidInputError(cause, "add a row for the first and the last vertex, with NaN")
    return 0


def _by_id(values: Values, vertices: Array, noun: str) -> Array:
    assert values.ids is not None
    if (is_stray := (places := places_of(values.ids, vertices)) < 0).any():
        raise InvalidInputError(
            f"{values.path}: the id {quoted(str(values.ids[is_stray][0]))} is no vertex",
            "correct it",
            "if that vertex has no edge, list a loop of weight 0 on it",
        )
    if noun != "label" and len(places) < len(vertices):
        missing = quoted(str(np.delete(vertices, places)[0]))
        raise InvalidInputError(f"{values.path} has no row for the vertex {missing}")
    rows = np.full((len(vertices), *values.rows.shape[1:]), np.nan)
    rows[places] = values.rows
    return rows
