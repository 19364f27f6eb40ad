"""What `jhf solve` says on stderr: what it read and chose, and what its scores rest on."""

import math
from typing import TYPE_CHECKING

import numpy as np

from jhf_ref.console.wording import counted, listed, quoted, say
from jhf_ref.files.table import LabeledTable
from jhf_ref.selection.graphs import DenseKernel, GivenGraph, Graph, LazyGraph, NeighborKernel
from jhf_ref.selection.model import Model
from jhf_ref.validation import round_off_columns

if TYPE_CHECKING:
    from jhf_ref.cli.solve import Options

_LISTED = 10
_LISTED_CLASSES = 20


def describe_table(table: LabeledTable) -> None:
    y = table.y
    classes = table.classes
    labeled = np.count_nonzero(~np.isnan(y))
    if table.id_column is None:
        ids = f"counted from 1, so that id 1 is row {table.sheet.lines[0]} of the file"
    else:
        ids = quoted(table.sheet.header[table.id_column])
    say(f"rows: {len(y):,}, of which {labeled:,} labeled; ids: {ids}")
    if table.feature_names:
        say(f"features: {listed(table.feature_names, 40)}")
    if classes:
        shown = classes[:_LISTED_CLASSES]
        counts = [f"{quoted(name)} ({np.sum(y == i):,})" for i, name in enumerate(shown)]
        if len(classes) > len(shown):
            counts.append("...")
        sign = f"; a positive score means {quoted(classes[1])}" if len(classes) == 2 else ""
        say(f"classification: {', '.join(counts)}{sign}")
    else:
        say(f"regression: labels from {np.nanmin(y):g} to {np.nanmax(y):g}")
    if labeled == len(y):
        say("warning: every row has a label; if some value means none, give it as --unlabeled")


def describe_round_off(table: LabeledTable) -> None:
    """Name the columns that scaling will ignore."""
    if names := [table.feature_names[j] for j in np.flatnonzero(round_off_columns(table.X))]:
        remedy = "center and rescale a column that is a feature"
        say(f"warning: left out for varying only as round-off does: {listed(names)}; {remedy}")


def describe_graph(graph: Graph, options: "Options") -> None:
    if isinstance(graph, DenseKernel):
        reach = f"{graph.neighbors} neighbors" if isinstance(graph, NeighborKernel) else "dense"
        columns = "standardized" if options.standardize else "unscaled"
        say(f"graph: {reach}, {graph.kernel} kernel on {columns} columns")
        return
    weights = (graph.W != 0).sum() - np.count_nonzero(graph.W.diagonal())
    edges = f"{weights:,} directed edges" if options.directed else f"{weights // 2:,} edges"
    say(f"graph: {edges}, loops apart")
    if isinstance(graph, LazyGraph):
        why = "" if options.loops else "W is not PSD with a unit diagonal, so "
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
    search = model.search
    error = search.error[model.chosen]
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
    least = np.nanmin(search.error)
    if least < error:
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
    response = model.response
    classes = table.classes
    groups = len(model.groups)
    how = "one at a time" if groups == len(response.labeled) else f"in {groups} groups"
    say(f"checking the labels, hidden {how}")
    worst = model.contradicted()
    checked = np.sum(~np.isnan(model.leave_one_out[:, 0]))
    say(f"labels that the others contradict: {len(worst):,} of {checked:,} checked")
    rows = response.labeled[worst]
    predicted = response.predictions(model.leave_one_out[worst])
    for row, *pair in zip(rows[:_LISTED], response.y[rows], predicted, strict=False):
        given, other = (quoted(classes[int(x)]) if classes else f"{x:.6g}" for x in pair)
        say(f"  id {quoted(table.ids[row])} is labeled {given}, and the others predict {other}")
    if len(worst) > _LISTED:
        say(f"  and {len(worst) - _LISTED:,} more, less strongly")
