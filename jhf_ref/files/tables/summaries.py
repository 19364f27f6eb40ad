"""Refuse a row that sums or averages the others, and so is no case."""

import re

import numpy as np

from jhf_ref.errors import InvalidInputError
from jhf_ref.files.tables.sheets import Sheet
from jhf_ref.validation import Array

_TOTAL = re.compile(r"(?i)(grand |sub.?)?totals?\b.*|.* totals?:?|(sums?|all|overall):?")
_MEAN = re.compile(r"(?i)(means?|averages?|avg\.?):?")
_BEYOND_CHANCE = 8  # numbers, past which a total that has no name is no coincidence


def refuse_summary_rows(sheet: Sheet, X: Array, *, by_name_only: bool = False) -> None:
    """`X` holds the rows' numbers, or NaN. A name alone is not enough: Total is a firm."""

    def refuse(row: int, what: str) -> None:
        number = sheet.rows[row].number
        raise InvalidInputError(f"{sheet.path}, row {number} holds the columns' {what}; remove it")

    for row, (_, cells) in enumerate(sheet.rows):
        name = next(filter(None, cells))
        is_total, is_at_an_end = _TOTAL.fullmatch(name), row in (0, len(X) - 1)
        if not (is_total or (is_at_an_end and _MEAN.fullmatch(name))):
            continue
        if sheet.column(cells.index(name)).count(name) > 1 and "total" not in name.lower():
            continue  # It is a category, such as "average" between "good" and "poor".
        given = ~np.isnan(X[row])
        others = (X[:row] if row else X[1:])[:, given]
        sums, counts = np.nansum(others, axis=0), (~np.isnan(others)).sum(axis=0)
        expected = sums if is_total else sums / np.maximum(counts, 1)
        agrees = np.isclose(X[row, given], expected, rtol=0.01, atol=0) & (counts > 1)
        if 2 * agrees.sum() >= max(given.sum(), 1):  # A row of totals may average some columns.
            refuse(row, "totals" if is_total else "means")

    # Columns of both signs can sum to their last entry by chance, so it must also stand out.
    given = ~np.isnan(X[-1])
    above, last = np.nan_to_num(X[:-1, given]), X[-1, given]
    if by_name_only or above.size < _BEYOND_CHANCE:
        return
    stands_out = (abs(last) > 2 * abs(above).max(axis=0)).any()
    if stands_out and np.allclose(last, above.sum(axis=0), rtol=1e-6, atol=0):
        refuse(len(X) - 1, "totals")
