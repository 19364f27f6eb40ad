"""Refuse a row that holds the totals or the means of the others, which would pass for a case."""

import re
from collections import Counter
from collections.abc import Container, Iterator

import numpy as np

from jhf_ref.errors import InvalidInputError
from jhf_ref.files.sheets import Sheet
from jhf_ref.validation import Array

_TOTAL = re.compile(r"(?i)(grand |sub.?)?totals?\b.*|.* totals?:?|(sums?|all|overall):?")
_MEAN = re.compile(r"(?i)(means?|averages?|avg\.?):?")
_MOST_SUBTOTALS = 50
_AS_SHOWN = 0.01  # How far a spreadsheet's rounded total may be from the true one.
_AS_COMPUTED = 1e-6
_BEYOND_CHANCE = 8  # numbers, past which a total that has no name is no coincidence


def refuse_named_summary(sheet: Sheet, X: Array, cases: Container[str] = ()) -> None:
    """`X` holds the rows' numbers, or NaN. A name alone is not enough: Total is a firm."""
    for row, what in _rows_named_as_summaries(sheet, cases):
        given = ~np.isnan(X[row])
        others = (X[:row] if row else X[1:])[:, given]
        counts = (~np.isnan(others)).sum(axis=0)
        divisor = 1 if what == "totals" else np.maximum(counts, 1)
        with np.errstate(all="ignore"):  # An answer may hold infinities.
            expected = np.nansum(others, axis=0) / divisor
            round_off = _AS_COMPUTED * np.nansum(abs(others), axis=0) / divisor
            agrees = abs(X[row, given] - expected) <= _AS_SHOWN * abs(expected) + round_off
        agreeing = np.count_nonzero(agrees & (counts > 1))
        if 2 * agreeing >= max(given.sum(), 1):  # A row of totals may average some columns.
            raise _refusal(sheet, row, what)


def refuse_nameless_total(sheet: Sheet, X: Array) -> None:
    """Columns of both signs can sum to their last entry by chance, so it must also stand out."""
    given = ~np.isnan(X[-1])
    above = np.nan_to_num(X[:-1, given], copy=False)
    last = X[-1, given]
    if above.size < _BEYOND_CHANCE:
        return
    is_sum = np.allclose(last, above.sum(axis=0), rtol=_AS_COMPUTED, atol=0)
    if is_sum and (abs(last) > 2 * abs(above).max(axis=0)).any():
        raise _refusal(sheet, len(X) - 1, "totals")


def _rows_named_as_summaries(sheet: Sheet, cases: Container[str]) -> Iterator[tuple[int, str]]:
    for column in range(len(sheet.header)):
        if sheet.plain(column) is not None:
            continue
        cells = sheet.column(column)
        if not re.search("total|sum|all|mean|av[eg]", "\n".join(cells).lower()):
            continue
        for name, count in Counter(cells).items():
            # One that repeats is a category, such as "average" between "good" and "poor".
            most = _MOST_SUBTOTALS if "total" in name.lower() else 1
            if count > most or name in cases:
                continue
            if _TOTAL.fullmatch(name):
                what = "totals"
            elif name in (cells[0], cells[-1]) and _MEAN.fullmatch(name):
                what = "means"
            else:
                continue
            for row in np.flatnonzero(cells == name).tolist():
                yield row, what


def _refusal(sheet: Sheet, row: int, what: str) -> InvalidInputError:
    cause = f"{sheet.path}, row {sheet.lines[row]} holds the columns' {what}"
    return InvalidInputError(cause, "remove it")
