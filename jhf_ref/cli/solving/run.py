"""The steps of `jhf solve`, from the table that is read to the one that is written."""

import csv
import io
import math
import re
import sys
import warnings
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from jhf_ref.cli.solving import report
from jhf_ref.errors import InvalidInputError, JhfWarning, Remedy, UnreachableWarning, needs_extra
from jhf_ref.files import writing
from jhf_ref.files.graphs import checked
from jhf_ref.files.table import LabeledTable
from jhf_ref.files.wording import counted, quoted, say
from jhf_ref.selection.graphs import Graph, graph_on_features, graph_on_weights
from jhf_ref.selection.model import Model, learn
from jhf_ref.selection.responses import Classes, RealResponse
from jhf_ref.validation import Array, Weights, as_fraction, refuse_past

if TYPE_CHECKING:
    from jhf_ref.cli.solve import Options

_HEADER = ("id", "score", "prediction", "labeled", "unreachable")
_GUARD_DIGITS = 2
# What a spreadsheet would compute. A number or a lone sign is harmless.
_FORMULA = re.compile(r"[=@\t\r]|[-+](?!([\d.,]*|[\d.,]+[eE][-+]?\d+|\d{1,3}(\s\d{3})+[\d.,]*)\Z)")


def run(path: Path, options: "Options") -> None:
    """Nothing is written until everything has succeeded."""
    if options.plot:
        with needs_extra("tables"):
            from jhf_ref.cli.plots import draw_fit, picture
    writing.refuse_overwriting([options.output, options.plot], [path, options.edges])
    writing.refuse_unwritable([options.output, options.plot])
    table = LabeledTable(path, options, options.edges)
    W = _with_loops(table.W, options.edges, options) if options.edges else None
    explained = None if options.explain is None else report.row_to_explain(table, options.explain)
    if options.digits:  # Refuse before the search what the reference would refuse after it.
        from jhf_ref.certify.inputs import MAX_DENSE_VERTICES, MAX_DIGITS

        refuse_past(len(table.ids), MAX_DENSE_VERTICES, "rows", "leave out --digits")
        refuse_past(options.digits, MAX_DIGITS - _GUARD_DIGITS, "digits", "ask for fewer")
    if options.all_scores and not table.classes:
        remedies = "drop it", "give --task classification"
        raise InvalidInputError("--all-scores needs classes", *remedies)
    report.describe_table(table)
    with warnings.catch_warnings(action="default", category=JhfWarning):
        warnings.simplefilter("ignore", UnreachableWarning)  # The report names those rows by id.
        warnings.showwarning = _show_warning
        model = _model(table, W, options)
        report.describe_fit(model, table)
        rows = _output_rows(model, table, options)
        if options.folds:
            report.describe_contradicted(model, table)
        if explained is not None:
            report.explain(model, table, explained)
    text = _as_csv(rows, options.escape)
    files: dict[Path, str | bytes] = {options.output: text} if options.output else {}
    if options.plot:
        files[options.plot] = picture(options.plot, draw_fit, model, table)
    writing.write_whole(files)
    if not options.output:
        sys.stdout.buffer.write((writing.printable(text) if sys.stdout.isatty() else text).encode())
        sys.stdout.buffer.flush()


def _with_loops(W: Weights, path: Path, options: "Options") -> Weights:
    """The given graph, checked, with the diagonal that `options` ask for."""
    if options.keep_diagonal:
        return checked(W, path)
    value, loops = 1.0 if options.diagonal is None else options.diagonal, W.diagonal().copy()
    # The edges are checked in the file's own precision, which says how much is round-off.
    edges = checked(_with_diagonal(W, 0), path)
    if replaced := np.count_nonzero((loops != 0) & (loops != value)):
        say(f"warning: {replaced:,} self-weights were set to {value:g}; see --keep-diagonal")
    return checked(_with_diagonal(edges, value), path)


def _with_diagonal(W: Weights, value: float) -> Weights:
    if sparse.issparse(W):
        edges = sparse.tril(W, -1) + sparse.triu(W, 1)
        return edges + value * sparse.eye_array(W.shape[0]) if value else edges
    np.fill_diagonal(W, value)
    return W


def _model(table: LabeledTable, W: Weights | None, options: "Options") -> Model:
    y, method = table.y, options.method
    response = Classes(y) if table.classes else RealResponse(y, center=True)
    graph: Graph
    if W is None:
        neighbors = None if options.dense else options.neighbors or "auto"
        kernel = options.kernel or "exponential"
        graph = graph_on_features(table.X, kernel, options.standardize, neighbors, method)
    else:
        is_fixed = options.diagonal is not None or options.keep_diagonal
        graph = graph_on_weights(W, options.loops or (None if is_fixed else "auto"), method)
    report.describe_graph(graph, options.standardize, bool(options.loops))
    setting = options.bandwidth or options.loops or None
    value = getattr(options, method.parameter.name) if method.parameter else None
    return learn(graph, response, method, setting, value or None, options.folds, say)


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    say(f"warning: {message}".replace(Remedy.REFERENCE, "give --digits"))


def _output_rows(model: Model, table: LabeledTable, options: "Options") -> list[Sequence[str]]:
    """The header and one row for each of the table's. The first five columns are always there."""
    response, classes, digits = model.response, table.classes, options.digits
    f, radius = _certified(model, digits) if digits else (model.fit.f, model.fit.error_estimate)
    labeled, unreachable = ~np.isnan(response.y), model.fit.unreachable

    def column(values: Array) -> list[str]:
        pairs = zip(values.tolist(), unreachable, strict=True)
        return ["" if lost else _decimals(x, digits) if digits else repr(x) for x, lost in pairs]

    if isinstance(response, RealResponse):
        scores = column(f[:, 0] + (Fraction if digits else float)(response.offset))
        rows = zip(scores, model.completed().tolist(), labeled | unreachable, strict=True)
        predictions = [repr(value) if is_set else score for score, value, is_set in rows]
    else:
        scores = column(response.scores(f) if len(classes) == 2 else f.max(axis=1))
        predictions = [classes[int(code)] for code in _best_classes(model, f, radius, digits)]
    flags = [np.where(mask, "true", "false").tolist() for mask in (labeled, unreachable)]
    columns = dict(zip(_HEADER, [table.ids, scores, predictions, *flags], strict=True))
    if options.all_scores:
        columns |= {f"score_{name}": column(f[:, i]) for i, name in enumerate(classes)}
    for i, name in enumerate(table.sheet.header if options.keep_columns else []):
        cells = [*table.sheet.column(i), *[""] * (len(table.ids) - len(table.sheet))]
        if i != table.id_column and (name or any(cells)):
            while name in columns:
                name = f"input_{name}"
            columns[name] = cells
    return [list(columns), *zip(*columns.values(), strict=True)]


def _best_classes(model: Model, f: Array, radius: Any, digits: int | None) -> Array:
    """Each row's class by `f`, or by the float64 fit where `radius` leaves a doubt."""
    is_predicted = np.isnan(model.response.y) & ~model.fit.unreachable
    second, best = np.sort(f, axis=1)[:, -2:].T
    is_clear = best - second > 2 * radius
    if (close := np.sum(is_predicted & ~is_clear)) and digits:
        say(f"warning: no class is certified in {counted(close)}, tied to this many digits")
    elif close:
        remedy = ", and --digits can tell which" if model.estimator.method.formula else ""
        say(
            f"warning: in {counted(close)} the best class leads by less than the error estimate; "
            f"that is a tie or a row far from every label{remedy}"
        )
    return np.where(is_predicted & is_clear, f.argmax(axis=1), model.completed())


def _certified(model: Model, digits: int) -> tuple[Array, Any]:
    """The fit and its radius in fractions, with 0 where no label reaches."""
    from jhf_ref import reference

    say(f"certifying {digits} decimals")
    Y = model.response.coded
    if isinstance(response := model.response, RealResponse):  # Center it without rounding.
        offset = Fraction(response.offset)
        Y = np.array([[None if math.isnan(y) else as_fraction(y) - offset] for y in response.y])
    fit = model.estimator.fit(reference, model.W, Y, digits=digits + _GUARD_DIGITS)
    say(f"certified: every score is within 1e-{digits} of the exact fit on this float64 graph")
    f = np.where(fit.unreachable[:, None], 0, fit.f)
    return np.frompyfunc(as_fraction, 1, 1)(f), as_fraction(fit.radius)


def _decimals(value: Fraction, digits: int) -> str:
    sign, figures, _ = Decimal(round(value * 10**digits)).as_tuple()
    return format(Decimal((sign, figures, -digits)), "f")


def _as_csv(rows: list[Sequence[str]], escape: bool) -> str:
    if escape and (texts := [cell for row in rows for cell in row if _FORMULA.match(cell)]):
        say(
            f"a ' is put before {counted(len(texts), 'cell')}, such as {quoted(texts[0])}, so "
            "that no spreadsheet sees a formula; --no-escape writes them as they are"
        )
        rows = [[f"'{cell}" if _FORMULA.match(cell) else cell for cell in row] for row in rows]
    text = io.StringIO()
    plain = csv.writer(text, lineterminator="\n")
    # A spreadsheet may split an unquoted cell at these, and the rest could start a formula.
    quoting = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL)
    for row in rows:
        (quoting if set("".join(row)) & set(";\t\r") else plain).writerow(row)
    return text.getvalue()
