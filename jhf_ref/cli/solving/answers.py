"""The output table, from the float64 fit or with certified digits."""

import csv
import io
import math
import re
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from jhf_ref.files.table import LabeledTable
from jhf_ref.files.wording import counted, quoted, say
from jhf_ref.selection.model import Model
from jhf_ref.selection.responses import RealResponse
from jhf_ref.validation import Array, as_fraction, refuse_past

HEADER = ("id", "score", "prediction", "labeled", "unreachable")
_GUARD_DIGITS = 2
# What a spreadsheet would compute. A number or a lone sign is harmless.
_FORMULA = re.compile(r"[=@\t\r]|[-+](?!([\d.,]*|[\d.,]+[eE][-+]?\d+|\d{1,3}(\s\d{3})+[\d.,]*)\Z)")


def check_certifiable(table: LabeledTable, digits: int) -> None:
    """Refuse before the search what the reference would refuse after it."""
    from jhf_ref.certify.inputs import MAX_DENSE_VERTICES, MAX_DIGITS

    refuse_past(len(table.ids), MAX_DENSE_VERTICES, "rows", "leave out --digits")
    refuse_past(digits, MAX_DIGITS - _GUARD_DIGITS, "digits", "ask for fewer")


def output_rows(
    model: Model, table: LabeledTable, digits: int | None, all_scores: bool, keep_columns: bool
) -> list[Sequence[str]]:
    """The header and one row for each of the table's. The first five columns are always there."""
    response, classes = model.response, table.classes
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
    columns = dict(zip(HEADER, [table.ids, scores, predictions, *flags], strict=True))
    if all_scores:
        columns |= {f"score_{name}": column(f[:, i]) for i, name in enumerate(classes)}
    for i, name in enumerate(table.sheet.header if keep_columns else []):
        cells = [*table.sheet.column(i), *[""] * (len(table.ids) - len(table.sheet))]
        if i != table.id_column and (name or any(cells)):
            while name in columns:
                name = f"input_{name}"
            columns[name] = cells
    return [list(columns), *zip(*columns.values(), strict=True)]


def as_csv(rows: list[Sequence[str]], escape: bool) -> str:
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
