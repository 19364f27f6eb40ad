"""The table that `jhf solve` writes."""

import csv
import io
import math
import re
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import chain, groupby
from typing import TYPE_CHECKING, Any

import numpy as np

from jhf_ref.console.wording import counted, quoted, say
from jhf_ref.files.table import LabeledTable
from jhf_ref.selection.model import Model
from jhf_ref.selection.responses import RealResponse
from jhf_ref.validation import Array, as_fraction

if TYPE_CHECKING:
    from jhf_ref.cli.solve import Options

GUARD_DIGITS = 2  # certified beyond those that are printed, to allow for their rounding

# What a spreadsheet would compute. A number or a lone sign is harmless.
_FORMULA = re.compile(r"[=@\t\r]|[-+](?!([\d.,]*|[\d.,]+[eE][-+]?\d+|\d{1,3}(\s\d{3})+[\d.,]*)\Z)")
_SEPARATOR = re.compile(r"[;\t\r]")


def output_rows(model: Model, table: LabeledTable, options: "Options") -> list[Sequence[str]]:
    """The header and one row for each of the table's. The first five columns are always there."""
    response = model.response
    classes = table.classes
    digits = options.digits
    f, radius = _certified(model, digits) if digits else (model.fit.f, model.fit.error_estimate)
    labeled = ~np.isnan(response.y)
    unreachable = model.fit.unreachable

    def written(values: Array) -> list[str]:
        texts = np.full(len(values), "", dtype=object)
        reached = values[~unreachable].tolist()
        texts[~unreachable] = [_decimals(x, digits) if digits else repr(x) for x in reached]
        return list(texts)

    if isinstance(response, RealResponse):
        offset = Fraction(response.offset) if digits else float(response.offset)
        scores = written(f[:, 0] + offset)
        rows = zip(scores, model.completed().tolist(), labeled | unreachable, strict=True)
        predictions = [repr(value) if is_set else score for score, value, is_set in rows]
    else:
        scores = written(response.scores(f) if len(classes) == 2 else f.max(axis=1))
        predictions = [classes[int(code)] for code in _best_classes(model, f, radius, digits)]
    columns = {
        "id": table.ids,
        "score": scores,
        "prediction": predictions,
        "labeled": np.where(labeled, "true", "false").tolist(),
        "unreachable": np.where(unreachable, "true", "false").tolist(),
    }
    if options.all_scores:
        columns |= {f"score_{name}": written(f[:, i]) for i, name in enumerate(classes)}
    if options.keep_columns:
        _add_own_columns(columns, table)
    return [list(columns), *zip(*columns.values(), strict=True)]


def as_csv(rows: list[Sequence[str]], escape: bool) -> str:
    formulas = list(filter(_FORMULA.match, chain.from_iterable(rows))) if escape else []
    if formulas:
        say(
            f"a ' is put before {counted(len(formulas), 'cell')}, such as {quoted(formulas[0])}, "
            "so that no spreadsheet sees a formula; --no-escape writes them as they are"
        )
        rows = [[f"'{cell}" if _FORMULA.match(cell) else cell for cell in row] for row in rows]
    text = io.StringIO()
    plain = csv.writer(text, lineterminator="\n")
    quoting = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL)
    # A spreadsheet may split an unquoted cell at these, and the rest could start a formula.
    for has_separator, alike in groupby(rows, lambda row: bool(_SEPARATOR.search("".join(row)))):
        writer = quoting if has_separator else plain
        writer.writerows(alike)
    return text.getvalue()


def _add_own_columns(columns: dict[str, list[str]], table: LabeledTable) -> None:
    sheet = table.sheet
    added_rows = len(table.ids) - len(sheet)
    for i, name in enumerate(sheet.header):
        cells = list(sheet.column(i)) + [""] * added_rows
        if i != table.id_column and (name or any(cells)):
            while name in columns:
                name = f"input_{name}"
            columns[name] = cells


def _best_classes(model: Model, f: Array, radius: Any, digits: int | None) -> Array:
    """Each row's class by `f`, or by the float64 fit where `radius` leaves a doubt."""
    is_predicted = np.isnan(model.response.y) & ~model.fit.unreachable
    ranked = np.sort(f, axis=1)
    is_clear = ranked[:, -1] - ranked[:, -2] > 2 * radius
    close = np.count_nonzero(is_predicted & ~is_clear)
    if close and digits:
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
    response = model.response
    Y = response.coded
    if isinstance(response, RealResponse):  # Center it without rounding.
        offset = Fraction(response.offset)
        Y = np.array([[None if math.isnan(y) else as_fraction(y) - offset] for y in response.y])
    fit = model.estimator.fit(reference, model.W, Y, digits=digits + GUARD_DIGITS)
    say(f"certified: every score is within 1e-{digits} of the exact fit on this float64 graph")
    f = np.where(fit.unreachable[:, None], 0, fit.f)
    return np.frompyfunc(as_fraction, 1, 1)(f), as_fraction(fit.radius)


def _decimals(value: Fraction, digits: int) -> str:
    sign, figures, _ = Decimal(round(value * 10**digits)).as_tuple()
    return format(Decimal((sign, figures, -digits)), "f")
