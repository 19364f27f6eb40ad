"""Read a graph from a matrix file or an edge list, and match labels and answers to its vertices."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from jhf_ref.alignment.names import response_order
from jhf_ref.console.wording import Say, counted, listed, quoted
from jhf_ref.errors import InvalidInputError
from jhf_ref.files.accounting import Kind, Unused, settle
from jhf_ref.files.arrays import MAX_STORED_ENTRIES
from jhf_ref.files.edges import EdgeList, read_edges
from jhf_ref.files.formats import MATRIX_FORMATS, format_of
from jhf_ref.files.matrices import checked, read_matrix
from jhf_ref.files.names import are_numbers, column_named, places_of, refuse_unknown_columns
from jhf_ref.files.options import DEFAULTS, FileOptions
from jhf_ref.files.values import Expected, Values, read_values
from jhf_ref.validation import Array, Weights, refuse_past

__all__ = ["Inputs", "checked", "read_graph", "read_inputs"]

MAX_VERTICES = 10_000_000
MARK_THE_UNLABELED = "if a value such as 0 or -1 means none, give it as --unlabeled VALUE"


class Inputs(NamedTuple):
    """W, not yet checked; its vertices' ids; and the labels and the answer, if given."""

    W: Weights
    ids: Array
    values: list[Array]
    reading: str  # how each file was read


def read_graph(
    path: Path | str, *, max_vertices: int = MAX_VERTICES, options: FileOptions = DEFAULTS
) -> Weights:
    """Read the weight matrix W, with the diagonal that the file gives it.

    Parameters
    ----------
    path : path
        A matrix, or a list of edges between vertices that are numbered from 0 or from 1.
    max_vertices : int
        A larger graph is refused.
    options : FileOptions
        The commands' options, such as `FileOptions(ends="1,3", repeats="sum")`.

    Returns
    -------
    ndarray or scipy.sparse.csr_array of shape (n, n)
        As `checked_weights` leaves it: float64, with a loop on each isolated vertex, and
        symmetric unless the options say `directed`.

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
    path = Path(path)
    options.refuse_conflicts()
    if format_of(path) in MATRIX_FORMATS:
        W = read_matrix(path, max_vertices, options)
    else:
        edges = read_edges(path, options)
        W = edges.matrix(_numbered(edges, max_vertices), lambda line: None)
    return checked(W, path, symmetric=not options.directed)


def read_inputs(
    graph: Path,
    vectors: list[Path],
    options: FileOptions,
    max_vertices: int = MAX_VERTICES,
    max_dense: int = MAX_STORED_ENTRIES,
    classes: Sequence[str] | None = None,
    answer_columns: str | None = None,
) -> Inputs:
    """Read a graph and its `vectors`: none, the labels, or the labels and an answer.

    If the values are `classes`, that lists their names, and is empty if they are numbers.
    """
    options.refuse_conflicts()
    lines: list[str] = []
    kind = format_of(graph)
    if kind in MATRIX_FORMATS:
        edges = None
        W = read_matrix(graph, max_vertices, options, lines.append, max_dense)
        expected = Expected(W.shape[0])
    else:
        edges = read_edges(graph, options)
        expected = Expected(_count_if_numbered(edges.ids), edges.ids)
    n = expected.n
    given = _read_vectors(vectors, options, expected, classes, answer_columns, lines.append)
    if edges is None:
        ids = np.arange(W.shape[0]) + _first_vertex(kind, W.shape[0], given)
    else:
        ids = _vertices(edges, given, n, max_vertices)
        W = edges.matrix(ids, lines.append)
    _refuse_two_countings(graph, given, ids, n)
    if not np.array_equal(ids, np.arange(len(ids))):
        first_ids = listed(list(map(str, ids[:3])))
        lines.append(f"vertices 0, 1, ... of the report are the ids {first_ids}, ...")
    placed = [
        _placed(values, ids, n, noun, lines.append)
        for values, noun in zip(given, ("label", "value"), strict=False)
    ]
    if given:
        is_labeled = _has_value(placed[0])
        if is_labeled.all():
            lines.append(f"warning: every vertex has a label; {MARK_THE_UNLABELED}")
        if edges is not None:
            _refuse_gaps_of_the_answer_alone(edges, given, ids[~is_labeled], n)
            isolated = edges.isolated(ids[is_labeled], Kind.ISOLATED_LABEL)
            settle(given[0].path, isolated, options, lines.append)
            isolated = edges.isolated(ids[~is_labeled], Kind.ISOLATED_VERTEX)
            settle(given[-1].path, isolated, options, lines.append)
    return Inputs(W, ids, placed, "\n".join(lines))


def _read_vectors(
    paths: list[Path],
    options: FileOptions,
    expected: Expected,
    classes: Sequence[str] | None,
    answer_columns: str | None,
    say: Say,
) -> list[Values]:
    """The labels and the answer, if given, with their columns in one order."""
    given: list[Values] = []
    for path in paths:
        own = replace(expected, are_labels=not given, are_classes=classes is not None)
        given.append(read_values(path, options, own, classes or ()))
    headers = [name for values in given for name in values.header]
    refuse_unknown_columns("--ignore", headers, options.ignore)
    if options.id_column:
        refuse_unknown_columns("--id", headers, [options.id_column])
    if len(given) > 1:
        given[1] = _like_the_labels(given[1], given[0], answer_columns)
    for values in given:
        settle(values.path, values.unused, options, say)
    return given


def _like_the_labels(answer: Values, labels: Values, chosen: str | None) -> Values:
    """The answer with its columns in the order of the labels'. Any that match none are unused."""
    responses = labels.rows[0].size
    names = answer.names or [f"column {i + 1}" for i in range(answer.rows[0].size)]
    order: list[int] | None = None
    if chosen:
        order = [column_named(answer.path, names, name.strip()) for name in chosen.split(",")]
        if len(set(order)) != responses or len(order) != responses:
            raise InvalidInputError(f"--answer-columns must name {counted(responses, 'column')}")
    elif not answer.names or (len(names) == responses and not labels.names):
        return answer
    elif labels.names:
        order = response_order(labels.names, names)
    if order is None:
        unused = [Unused(Kind.RESPONSE, name) for name in names]
        return replace(answer, unused=answer.unused + unused)
    rows = answer.rows.reshape(len(answer.rows), -1)[:, order]
    unused = [Unused(Kind.NOTE, name) for i, name in enumerate(names) if i not in order]
    return replace(
        answer,
        rows=rows if responses > 1 else rows.ravel(),
        names=[names[i] for i in order],
        unused=answer.unused + unused,
    )


def _count_if_numbered(ids: Array) -> int | None:
    if are_numbers(ids) and ids.min() in (0, 1):
        return int(ids.max() - ids.min()) + 1
    return None


def _vertices(edges: EdgeList, given: list[Values], n: int | None, max_vertices: int) -> Array:
    """The ids of an edge list's vertices, in the order of the report."""
    if any(values.is_by_position(n) for values in given):
        return _numbered(edges, max_vertices)
    ids = np.sort(edges.ids) if are_numbers(edges.ids) else edges.ids
    for answer in given[1:]:  # It also lists the isolated vertices.
        assert answer.ids is not None
        ids = answer.ids
        edges.refuse_ids(
            places_of(edges.ids, ids) < 0, f"has no row in {answer.path}", *edges.naming
        )
    refuse_past(len(ids), max_vertices, f"vertices in {edges.sheet.path}", "use a smaller graph")
    return ids


def _numbered(edges: EdgeList, max_vertices: int) -> Array:
    """All numbers from the lowest vertex to the highest, for values that are given by position."""
    path = edges.sheet.path
    by_id = "give labels and answers with a column headed id"
    if not are_numbers(edges.ids):
        is_word = np.array([not name.isdecimal() for name in edges.ids])
        if not is_word.any():  # They have leading zeros, or are too long.
            is_word[:] = True
        edges.refuse_ids(is_word, "is no vertex's number", ", and ".join([by_id, *edges.naming]))
    first = int(edges.ids.min())
    last = int(edges.ids.max())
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


def _refuse_two_countings(graph: Path, given: list[Values], ids: Array, n: int | None) -> None:
    """Beside a file that goes by id, ids that count the rows must start where the graph's do."""
    if all(values.is_by_position(n) for values in given):
        return
    for values in given:
        is_counted = values.is_by_position(n) and not values.is_index
        if is_counted and values.ids is not None and values.ids[0] != ids[0]:
            cause = f"{values.path} does not count the vertices from {ids[0]}, as {graph} does"
            raise InvalidInputError(cause, "use the graph's ids in every file")


def _refuse_gaps_of_the_answer_alone(
    edges: EdgeList, given: list[Values], unlabeled: Array, n: int | None
) -> None:
    """A stray row of the answer must not hide that the labels have no gap."""
    labels = given[0]
    if not unlabeled.size or labels.is_by_position(n) or given[-1].is_by_position(n):
        return
    if _has_value(labels.rows).all() and (places_of(unlabeled, edges.ids) < 0).all():
        strays = listed(list(map(str, unlabeled)))
        cause = f"no vertex is unlabeled but {strays}, which only {given[-1].path} has"
        raise InvalidInputError(cause, "remove it there", MARK_THE_UNLABELED)


def _placed(values: Values, vertices: Array, n: int | None, noun: str, say: Say) -> Array:
    """The rows in the order of the `vertices`."""
    if values.is_by_position(n):
        rows = values.by_position(len(vertices))
        how = "position"
    else:
        rows = _by_id(values, vertices, may_have_gaps=noun == "label")
        how = "id"
    count = counted(np.count_nonzero(_has_value(rows)), noun)
    say(f"{values.path}: {count} by {how} ({values.reading})")
    return rows


def _by_id(values: Values, vertices: Array, may_have_gaps: bool) -> Array:
    assert values.ids is not None
    places = places_of(values.ids, vertices)
    if (places < 0).any():
        raise InvalidInputError(
            f"{values.path}: the id {quoted(str(values.ids[places < 0][0]))} is no vertex",
            "correct it",
            "if that vertex has no edge, list a loop of weight 0 on it",
        )
    if not may_have_gaps and len(places) < len(vertices):
        missing = quoted(str(np.delete(vertices, places)[0]))
        raise InvalidInputError(f"{values.path} has no row for the vertex {missing}")
    rows = np.full((len(vertices), *values.rows.shape[1:]), np.nan)
    rows[places] = values.rows
    return rows


def _has_value(rows: Array) -> Array:
    return ~np.isnan(rows.reshape(len(rows), -1)[:, 0])
