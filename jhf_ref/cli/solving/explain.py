"""`--explain`: the rows that carry one row's score."""

import math

import numpy as np

from jhf_ref import float64
from jhf_ref.console.wording import listed, quoted, say
from jhf_ref.errors import InvalidInputError
from jhf_ref.files.cells import canonical
from jhf_ref.files.table import LabeledTable
from jhf_ref.float64.limits import MAX_QUANTITIES_VERTICES
from jhf_ref.selection.model import Model
from jhf_ref.validation import Array, refuse_past

_LISTED = 10
_LABELS_AT_ONCE = 1000


def row_to_explain(table: LabeledTable, wanted: str) -> int:
    """The unlabeled row whose id is `wanted`."""
    refuse_past(len(table.ids), MAX_QUANTITIES_VERTICES, "rows", "leave out --explain")
    rows = [row for row, name in enumerate(table.ids) if canonical(name) == canonical(wanted)]
    if len(rows) != 1:
        cause = f"{len(rows) or 'no'} rows have the id {quoted(wanted)}"
        raise InvalidInputError(f"{cause}; the ids are {listed(table.ids, 3)}")
    row = rows[0]
    if not math.isnan(table.y[row]):
        cause = f"--explain takes an unlabeled row, and {quoted(wanted)} is labeled"
        raise InvalidInputError(cause)
    return row


def explain(model: Model, table: LabeledTable, row: int) -> None:
    """List the rows with the most weight in the score of `row`."""
    name = quoted(table.ids[row])
    if model.fit.unreachable[row]:
        say(f"no case carries row {name}: no label reaches it")
        return
    scores = model.scores()
    labels = model.response.scores(model.response.coded)
    if scores.ndim == 2:
        best = scores[row].argmax()
        name = f"{name} for class {quoted(table.classes[best])}"
        scores = scores[:, best]
        labels = labels[:, best]
    if model.estimator.method.is_harmonic or model.estimator.method.is_joint:
        term = "supervised"
        cases, weights, values = _factorization(model, scores, row)
    else:
        cases = model.response.labeled
        term = "label"
        weights = _label_weights(model, row)
        values = labels[cases]
    top = [j for j in np.argsort(-weights, kind="stable")[:_LISTED] if weights[j] > 0]
    say(f"the score of row {name} is {scores[row]:.4g}, and these cases carry it:")
    say(f"  {'weight':>9}  {term:>11}  id")
    for j in top:
        say(f"  {weights[j]:9.4f}  {values[j]:11.4g}  {quoted(table.ids[cases[j]])}")
    part = weights[top] @ values[top]
    whole = weights @ values
    share = weights[top].sum() / weights.sum() if top else 0
    say(f"they have {share:.1%} of the weight; weight × {term} sums to {part:.4g}")
    say(f"over all cases it sums to {whole:.4g}")
    if model.estimator.decays:
        say(f"this fit is not an average: shrinkage adds {scores[row] - whole:.4g}")


def _label_weights(model: Model, row: int) -> Array:
    """Every fit is linear in the labels, so a label's weight is the fit to its indicator."""
    labeled = model.response.labeled
    weights = []
    for batch in np.array_split(labeled, len(labeled) // _LABELS_AT_ONCE + 1):
        indicators = np.full((len(model.response.y), len(batch)), np.nan)
        indicators[labeled] = labeled[:, None] == batch
        weights.append(model.estimator.fit(float64, model.W, indicators).f[row])
    return np.concatenate(weights)


def _factorization(model: Model, scores: Array, row: int) -> tuple[Array, Array, Array]:
    """Display (21) on the reachable part: its unlabeled rows, `row`'s weights, and their f̃."""
    reached = np.flatnonzero(~model.fit.unreachable)
    W = model.W[np.ix_(reached, reached)]
    is_unlabeled = np.isnan(model.response.y[reached])
    boundary = np.where(is_unlabeled, np.nan, scores[reached])
    cases = reached[is_unlabeled]
    weights = float64.quantities(W, boundary).P[np.searchsorted(cases, row)]
    return cases, weights, np.nan_to_num(float64.nadaraya_watson(W, boundary).f[is_unlabeled])
