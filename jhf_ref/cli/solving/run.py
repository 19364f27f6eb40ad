"""The steps of `jhf solve`, in order."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from jhf_ref.cli.solving import report
from jhf_ref.cli.solving.answers import as_rows, certified_answers, check_certifiable, float_answers
from jhf_ref.cli.solving.explain import explain, row_to_explain
from jhf_ref.cli.solving.given_graph import given_weights, is_edge_list
from jhf_ref.cli.solving.options import Options
from jhf_ref.errors import (
    AccuracyWarning,
    InvalidInputError,
    JhfWarning,
    NotUniqueError,
    Remedy,
    UnreachableWarning,
)
from jhf_ref.files.tables.output import as_csv
from jhf_ref.files.tables.table import Table, read_table
from jhf_ref.files.tables.wording import Say
from jhf_ref.files.writing import refuse_overwriting, refuse_unwritable, write_whole
from jhf_ref.selection.graphs import Graph, graph_on_features, graph_on_weights
from jhf_ref.selection.model import Model, learn
from jhf_ref.selection.responses import Classes, RealResponse
from jhf_ref.selection.search import Grid


def run(options: Options, say: Say) -> None:
    """Nothing is written until everything has succeeded."""
    outputs = [options.output, options.plot]
    refuse_overwriting(outputs, [options.table, options.edges])
    refuse_unwritable(outputs)
    table = read_table(
        options.table,
        options.label,
        say,
        id_name=options.id_column,
        ignore=options.ignore or [],
        unlabeled=options.unlabeled or [],
        task=options.task,
        encoding=options.encoding,
        decimal=options.decimal,
        worksheet=options.sheet,
        one_hot=options.one_hot,
        needs_features=not options.edges,
        needs_ids=is_edge_list(options.edges),
    )
    explained = None if options.explain is None else row_to_explain(table, options.explain)
    if options.digits:
        check_certifiable(table, options.digits)
    if options.all_scores and not table.labels.classes:
        raise InvalidInputError(
            "--all-scores needs classes", "drop it", "give --task classification"
        )
    report.describe_table(table, say)
    with _warnings_as_lines(say):
        model = _model(table, _graph(table, options, say), options, say)
        report.describe_fit(model, table, say, certified=bool(options.digits))
        if options.digits:
            answers = certified_answers(model, table, options.digits, say)
        else:
            answers = float_answers(model, table)
        if explained is not None:
            explain(model, table, explained, say)
    _write(as_csv(as_rows(answers, model, table, options)), model, table, options)


def _graph(table: Table, options: Options, say: Say) -> Graph:
    if options.edges:
        W = given_weights(options.edges, table, options, say)
        is_fixed = options.diagonal is not None or options.keep_diagonal
        loops = options.loops or (None if is_fixed else "auto")
        return graph_on_weights(W, loops, options.method, options.gamma or None)
    neighbors = None if options.dense else options.neighbors or "auto"
    kernel = options.kernel or "exponential"
    return graph_on_features(table.X, kernel, options.standardize, neighbors, options.method)


def _model(table: Table, graph: Graph, options: Options, say: Say) -> Model:
    y = table.labels.y
    response = Classes(y) if table.labels.classes else RealResponse(y, center=True)
    grid = Grid.of(
        graph, options.method, options.bandwidth or options.loops or None, options.gamma or None
    )
    report.describe_graph(graph, options, say)
    try:
        return learn(graph, response, options.method, grid, options.folds, say)
    except NotUniqueError as refusal:
        raise NotUniqueError(f"{refusal} (vertex 0 is the table's first row)") from None


def _write(text: bytes, model: Model, table: Table, options: Options) -> None:
    files = {options.output: text} if options.output else {}
    if options.plot:
        from jhf_ref.cli.solving.plot import drawn

        files[options.plot] = drawn(model, table, options.plot.suffix[1:].lower())
    write_whole(files)
    if not options.output:
        sys.stdout.buffer.write(text)
        sys.stdout.buffer.flush()


@contextmanager
def _warnings_as_lines(say: Say) -> Iterator[None]:
    def show(message: Warning | str, *_: object, **__: object) -> None:
        if isinstance(message, JhfWarning):
            remedies = ("give --digits" if r is Remedy.REFERENCE else r for r in message.remedies)
            message = JhfWarning(message.cause, *remedies)
        say(f"warning: {message}")

    with warnings.catch_warnings():
        warnings.simplefilter("default", AccuracyWarning)
        warnings.simplefilter("ignore", UnreachableWarning)  # The report names those rows by id.
        warnings.showwarning = show
        yield
