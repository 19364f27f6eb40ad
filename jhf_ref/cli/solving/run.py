"""The steps of `jhf solve`, from the table that is read to the one that is written."""

import sys
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from jhf_ref.cli.solving import report
from jhf_ref.cli.solving.explain import explain, row_to_explain
from jhf_ref.cli.solving.output import GUARD_DIGITS, as_csv, output_rows
from jhf_ref.console.wording import printable, say
from jhf_ref.errors import InvalidInputError, JhfWarning, Remedy, UnreachableWarning, needs_extra
from jhf_ref.files import writing
from jhf_ref.files.matrices import checked
from jhf_ref.files.table import LabeledTable
from jhf_ref.selection.graphs import Graph, graph_on_features, graph_on_weights
from jhf_ref.selection.model import Model, learn
from jhf_ref.selection.responses import Classes, RealResponse
from jhf_ref.validation import Weights, refuse_past

if TYPE_CHECKING:
    from jhf_ref.cli.solve import Options


def run(path: Path, options: "Options") -> None:
    """Nothing is written until everything has succeeded."""
    if options.plot:
        with needs_extra("tables"):
            from jhf_ref.cli.plots import draw_fit, picture
    writing.refuse_overwriting([options.output, options.plot], [path, options.edges])
    writing.refuse_unwritable([options.output, options.plot])
    table = LabeledTable(path, options, options.edges)
    W = _with_loops(table.W, options.edges, options) if options.edges else None
    explained = None if options.explain is None else row_to_explain(table, options.explain)
    if options.digits:  # Refuse before the search what the reference would refuse after it.
        from jhf_ref.certify.inputs import MAX_DENSE_VERTICES, MAX_DIGITS

        refuse_past(len(table.ids), MAX_DENSE_VERTICES, "rows", "leave out --digits")
        refuse_past(options.digits, MAX_DIGITS - GUARD_DIGITS, "digits", "ask for fewer")
    if options.all_scores and not table.classes:
        remedies = "drop it", "give --task classification"
        raise InvalidInputError("--all-scores needs classes", *remedies)
    report.describe_table(table)
    if W is None and options.standardize:
        report.describe_round_off(table)
    with warnings.catch_warnings(action="default", category=JhfWarning):
        warnings.simplefilter("ignore", UnreachableWarning)  # The report names those rows by id.
        warnings.showwarning = _show_warning
        model = _model(table, W, options)
        report.describe_fit(model, table)
        rows = output_rows(model, table, options)
        if options.folds_to_run:
            report.describe_contradicted(model, table)
        if explained is not None:
            explain(model, table, explained)
    text = as_csv(rows, options.escape)
    files: dict[Path, str | bytes] = {options.output: text} if options.output else {}
    if options.plot:
        files[options.plot] = picture(options.plot, draw_fit, model, table)
    writing.write_whole(files)
    if not options.output:
        shown = printable(text) if sys.stdout.isatty() else text
        sys.stdout.buffer.write(shown.encode())
        sys.stdout.buffer.flush()


def _with_loops(W: Weights, path: Path, options: "Options") -> Weights:
    """The given graph, checked, with the diagonal that `options` ask for."""
    if options.keep_diagonal:
        return _checked(W, path, options)
    value = 1.0 if options.diagonal is None else options.diagonal
    loops = W.diagonal().copy()
    # The edges are checked in the file's own precision, which says how much is round-off.
    edges = _checked(_with_diagonal(W, 0), path, options)
    if replaced := np.count_nonzero((loops != 0) & (loops != value)):
        say(f"warning: {replaced:,} self-weights were set to {value:g}; see --keep-diagonal")
    return _checked(_with_diagonal(edges, value), path, options)


def _checked(W: Weights, path: Path, options: "Options") -> Weights:
    """A method that takes a directed graph gets a float64 W as given, as its verdict does."""
    if not options.directed:
        symmetric = checked(W, path)
        if not options.method.takes_directed or W.dtype != np.float64:
            return symmetric
    return checked(W, path, symmetric=False)


def _with_diagonal(W: Weights, value: float) -> Weights:
    if sparse.issparse(W):
        edges = sparse.tril(W, -1) + sparse.triu(W, 1)
        return edges + value * sparse.eye_array(W.shape[0]) if value else edges
    np.fill_diagonal(W, value)
    return W


def _model(table: LabeledTable, W: Weights | None, options: "Options") -> Model:
    method = options.method
    response = Classes(table.y) if table.classes else RealResponse(table.y, center=True)
    graph: Graph
    if W is None:
        neighbors = None if options.dense else options.neighbors or "auto"
        kernel = options.kernel or "exponential"
        graph = graph_on_features(table.X, kernel, options.standardize, neighbors, method)
    else:
        is_fixed = options.diagonal is not None or options.keep_diagonal
        graph = graph_on_weights(W, options.loops or (None if is_fixed else "auto"), method)
    report.describe_graph(graph, options)
    setting = options.bandwidth or options.loops or None
    value = getattr(options, method.parameter.name) if method.parameter else None
    return learn(graph, response, method, setting, value or None, options.folds_to_run, say)


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    say(f"warning: {message}".replace(Remedy.REFERENCE, "give --digits"))
