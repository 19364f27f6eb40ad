"""What `jhf solve` says on stderr: what it read and chose, and what its scores rest on."""

import math

import numpy as np

from jhf_ref import float64
from jhf_ref.errors import InvalidInputError
from jhf_ref.files.sheets import canonical
from jhf_ref.files.table import LabeledTable
from jhf_ref.files.wording import counted, listed, quoted, say
from jhf_ref.float64.limits import MAX_QUANTITIES_VERTICES
from jhf_ref.selection.graphs import DenseKernel, GivenGraph, Graph, LazyGraph, NeighborKernel
from jhf_ref.selection.model import Model
from jhf_ref.validation import Array, refuse_past

_LISTED = 10


def describe_table(table: LabeledTable) -> None:
    y, classes, sheet = table.y, table.classes, table.sheet
    labeled = np.count_nonzero(~np.isnan(y))
    ids = f"counted from 1, so that id 1 is row {sheet.lines[0]} of the file"
    ids = ids if table.id_column is None else quoted(sheet.header[table.id_column])
    say(f"rows: {len(y):,}, of which {labeled:,} labeled; ids: {ids}")
    if table.feature_names:
        say(f"features: {listed(table.feature_names, 40)}")
    if classes:
        counts = [f"{quoted(name)} ({np.sum(y == i):,})" for i, name in enumerate(classes[:20])]
        sign = f"; a positive score means {quoted(classes[1])}" if len(classes) == 2 else ""
        say(f"classification: {', '.join(counts)}{', ...' * (len(classes) > 20)}{sign}")
    else:
        say(f"regression: labels from {np.nanmin(y):g} to {np.nanmax(y):g}")
    if labeled == len(y):
        say("warning: every row has a label; if some value means none, give it as --unlabeled")


def describe_graph(graph: Graph, standardize: bool, are_loops_given: bool) -> None:
    if isinstance(graph, DenseKernel):
        reach = f"{graph.neighbors} neighbors" if isinstance(graph, NeighborKernel) else "dense"
        columns = "standardized" if standardize else "unscaled"
        say(f"graph: {reach}, {graph.kernel} kernel on {columns} columns")
        return
    W = graph.W
    say(f"graph: {((W != 0).sum() - np.count_nonzero(W.diagonal())) // 2:,} edges, loops apart")
    if isinstance(graph, LazyGraph):
        why = "" if are_loops_given else "W is not PSD with a unit diagonal, so "
        say(f"{why}each vertex gets a loop of --loops times its degree")


def describe_fit(model: Model, table: LabeledTable) -> None:
    chosen = [f"--{name.replace('_', '-')} {value!r}" for name, value in model.parameters.items()]
    say(" ".join([f"fitted: --method {model.estimator.method.name}", *chosen]))
    _describe_search(model, table)
    say(f"error estimate: {model.error_estimate:.1e} in any float64 score")
    # Kernels and added loops make W PSD, so only a W that is used as given leaves a doubt.
    if model.fit.definiteness != "established" and type(model.graph) is GivenGraph:
        say("warning: on this graph, that the fit is a minimizer is only estimated")
    if model.fit.unreachable.any():
        _describe_unreachable(model, table)


def _describe_search(model: Model, table: LabeledTable) -> None:
    search, error = model.search, model.search.error[model.chosen]
    if math.isnan(error):
        why = "no fit could be scored" if search.folds else "no label was held out"
        say(f"cross-validated error: none, as {why}")
        return
    kind = "error rate" if table.classes else "mean squared error"
    say(
        f"cross-validated error: {error:.3g} ± {search.standard_error[model.chosen]:.2g} ({kind} "
        f"of {sum(map(len, search.folds)):,} labels in {len(search.folds)} folds; "
        f"settings tried: {np.count_nonzero(~np.isnan(search.error) | search.no_minimizer)})"
    )
    if (least := np.nanmin(search.error)) < error:
        say(f"the least error, {least:.3g}, is within noise of that; a more typical setting won")
    if refused := search.grid.values[search.no_minimizer.any(axis=0)].tolist():
        say(f"passed over for having no minimizer: γ up to {max(refused):g}")


def _describe_unreachable(model: Model, table: LabeledTable) -> None:
    ids = [table.ids[row] for row in np.flatnonzero(model.fit.unreachable)]
    if isinstance(model.graph, GivenGraph):
        given = "the most frequent label" if table.classes else "the labels' mean"
        remedy = "label a row in each component"
    else:
        given = "the average of the nearest rows that are reached"
        remedy = "label one of them, or give more --neighbors or a larger --bandwidth"
    is_local = model.estimator.method.is_local
    cause = "(7) fails: no label adjoins" if is_local else "(8) fails: no label reaches"
    say(
        f"warning: hypothesis {cause} {counted(len(ids))} ({listed(ids, 5)}); such rows "
        f"have no score, and get {given}; {remedy}"
    )


def describe_contradicted(model: Model, table: LabeledTable) -> None:
    """List the labels that the others contradict."""
    response, classes, groups = model.response, table.classes, len(model.groups)
    how = "one at a time" if groups == len(response.labeled) else f"in {groups} groups"
    say(f"checking the labels, hidden {how}")
    worst, checked = model.contradicted(), np.sum(~np.isnan(model.leave_one_out[:, 0]))
    say(f"labels that the others contradict: {len(worst):,} of {checked:,} checked")
    rows, predicted = response.labeled[worst], response.predictions(model.leave_one_out[worst])
    for row, *pair in zip(rows[:_LISTED], response.y[rows], predicted, strict=False):
        given, other = (quoted(classes[int(x)]) if classes else f"{x:.6g}" for x in pair)
        say(f"  id {quoted(table.ids[row])} is labeled {given}, and the others predict {other}")
    if len(worst) > _LISTED:
        say(f"  and {len(worst) - _LISTED:,} more, less strongly")


def row_to_explain(table: LabeledTable, wanted: str) -> int:
    """The unlabeled row whose id is `wanted`."""
    refuse_past(len(table.ids), MAX_QUANTITIES_VERTICES, "rows", "leave out --explain")
    rows = [row for row, name in enumerate(table.ids) if canonical(name) == canonical(wanted)]
    if len(rows) != 1:
        cause = f"{len(rows) or 'no'} rows have the id {quoted(wanted)}"
        raise InvalidInputError(f"{cause}; the ids are {listed(table.ids, 3)}")
    if not math.isnan(table.y[row := rows[0]]):
        cause = f"--explain takes an unlabeled row, and {quoted(wanted)} is labeled"
        raise InvalidInputError(cause)
    return row


def explain(model: Model, table: LabeledTable, row: int) -> None:
    """List the rows with the most weight in the score of `row`."""
    name = quoted(table.ids[row])
    if model.fit.unreachable[row]:
        say(f"no case carries row {name}: no label reaches it")
        return
    scores, labels = model.scores(), model.response.scores(model.response.coded)
    if scores.ndim == 2:
        best = scores[row].argmax()
        name = f"{name} for class {quoted(table.classes[best])}"
        scores, labels = scores[:, best], labels[:, best]
    if model.estimator.method.is_harmonic or model.estimator.method.needs_psd:
        term, (cases, weights, values) = "supervised", _factorization(model, scores, row)
    else:
        cases = model.response.labeled
        term, weights, values = "label", _label_weights(model, row), labels[cases]
    top = [j for j in np.argsort(-weights, kind="stable")[:_LISTED] if weights[j] > 0]
    say(f"the score of row {name} is {scores[row]:.4g}, and these cases carry it:")
    say(f"  {'weight':>9}  {term:>11}  id")
    for j in top:
        say(f"  {weights[j]:9.4f}  {values[j]:11.4g}  {quoted(table.ids[cases[j]])}")
    part, whole = weights[top] @ values[top], weights @ values
    share = weights[top].sum() / weights.sum() if top else 0
    say(f"they have {share:.1%} of the weight; weight × {term} sums to {part:.4g}")
    say(f"over all cases it sums to {whole:.4g}")
    if model.estimator.decays:
        say(f"this fit is not an average: shrinkage adds {scores[row] - whole:.4g}")


def _label_weights(model: Model, row: int) -> Array:
    """Every fit is linear in the labels, so a label's weight is the fit to its indicator."""
    labeled, y, rows = model.response.labeled, model.response.y, np.arange(len(model.response.y))
    batches = np.array_split(labeled, len(labeled) // 1000 + 1)
    indicators = ((rows[:, None] == batch) + 0 * y[:, None] for batch in batches)
    return np.concatenate([model.estimator.fit(float64, model.W, Y).f[row] for Y in indicators])


def _factorization(model: Model, scores: Array, row: int) -> tuple[Array, Array, Array]:
    """Display (21) on the reachable part: its unlabeled rows, `row`'s weights, and their f̃."""
    reached = np.flatnonzero(~model.fit.unreachable)
    W = model.W[np.ix_(reached, reached)]
    is_unlabeled = np.isnan(model.response.y[reached])
    boundary = np.where(is_unlabeled, np.nan, scores[reached])
    cases = reached[is_unlabeled]
    weights = float64.quantities(W, boundary).P[np.searchsorted(cases, row)]
    return cases, weights, np.nan_to_num(float64.nadaraya_watson(W, boundary).f[is_unlabeled])
