"""A table's features: its columns of numbers, and indicators for those of categories."""

import re
from collections import Counter

import numpy as np

from jhf_ref.console.wording import listed, quoted, say
from jhf_ref.errors import InvalidInputError
from jhf_ref.files.cells import UNSAVED, folded, is_gap, looks_numeric
from jhf_ref.files.numbers import Numbers
from jhf_ref.files.sheets import Sheet
from jhf_ref.files.summaries import refuse_named_summary, refuse_nameless_total
from jhf_ref.files.workbooks import MAX_CELLS
from jhf_ref.validation import Array, refuse_past

_BEYOND_CHANCE = 10  # rows, past which a count is no coincidence
_MOST_CATEGORIES = 50
_LISTED_ROWS = 5


def feature_columns(sheet: Sheet, others: list[int], one_hot: bool) -> tuple[list[int], list[int]]:
    """The `others` that hold numbers, and those to encode. The report names the rest."""
    filled = [i for i in others if sheet.has_value(i)]
    if empty := [sheet.header[i] for i in others if i not in filled and sheet.header[i]]:
        say(f"warning: left out for having no value at all: {listed(empty)}")
    words = [i for i in filled if holds_words(sheet, i)]
    encoded = [i for i in words if one_hot and _holds_categories(sheet, i)]
    if left_out := [sheet.header[i] for i in words if i not in encoded]:
        advice = "give --one-hot to use such columns, or make one the --id"
        if one_hot:
            advice = f"--one-hot takes up to {_MOST_CATEGORIES} values, of which some must repeat"
        say(f"warning: left out for being text: {listed(left_out, 20)}; {advice}")
    numeric = []
    for column in (i for i in filled if i not in words):
        if sheet.plain(column) is not None or any(map(looks_numeric, sheet.column(column))):
            numeric.append(column)
            continue
        sheet.refuse_broken_cells(column)
        if not (one_hot and _holds_categories(sheet, column)):  # such as 1st, 2nd and 3rd
            raise _refusal_of_text(sheet, column)
        encoded.append(column)
    if not numeric and not encoded:
        options = "give --one-hot or --edges" if words and not one_hot else "give --edges"
        raise InvalidInputError(f"{sheet.path} has no features", "add a column", options)
    return numeric, encoded


def read_features(
    sheet: Sheet, numeric: list[int], encoded: list[int], numbers: Numbers, ids: list[str]
) -> tuple[Array, list[str]]:
    """X and its columns' names. Each gap is filled by its column's mean, as in section 7."""
    categories = {i: _categories(sheet, i) for i in encoded}
    width = len(numeric) + sum(map(len, categories.values()))
    refuse_past(width * len(sheet), MAX_CELLS, "encoded cells", "--ignore some text columns")
    names = [sheet.header[i] for i in numeric]
    columns = [numbers.column(i) for i in numeric]
    gap_counts = [(name, np.isnan(x).sum()) for name, x in zip(names, columns, strict=True)]
    for i, values in categories.items():
        cells = np.array([folded(cell) for cell in sheet.column(i)], dtype=object)
        is_missing = np.array([is_gap(cell) for cell in cells])
        gap_counts.append((sheet.header[i], is_missing.sum()))
        for value in values[1:] if len(values) == 2 else values:  # Of two, one says it all.
            names.append(f"{sheet.header[i]}={value}")
            columns.append(np.where(is_missing, np.nan, cells == value))
    X = np.column_stack(columns)
    gaps = np.isnan(X)
    refuse_named_summary(sheet, X[:, : len(numeric)])
    refuse_nameless_total(sheet, X[:, : len(numeric)])
    featureless = np.flatnonzero(gaps.all(axis=1)).tolist()
    if featureless and len(numeric) + len(encoded) > 1:
        _check_featureless(sheet, featureless, ids)
    if counts := [f"{count:,} in {quoted(name)}" for name, count in gap_counts if count]:
        say(f"gaps filled with the column's mean: {', '.join(counts)}")
        means = np.nansum(X / (~gaps).sum(axis=0), axis=0)
        X = np.where(gaps, means, X)
    for name, x in zip(map(quoted, names), columns, strict=True):
        if len(x) > _BEYOND_CHANCE and x[0] in (0, 1) and (np.diff(x) == 1).all():
            say(f"warning: {name} counts the rows; if it is no feature, give --id or --ignore")
    return X, names


def holds_words(sheet: Sheet, column: int) -> bool:
    """Whether most cells do. A column of "12 cm", "$3" or "5%" was probably meant to count."""
    if sheet.plain(column) is not None:
        return False
    counts = {cell: n for cell, n in Counter(sheet.column(column)).items() if not is_gap(cell)}
    is_number = re.compile(rf"\W*\d|{UNSAVED}").match
    words = sum(n for cell, n in counts.items() if not is_number(cell))
    return 2 * words > sum(counts.values())


def _refusal_of_text(sheet: Sheet, column: int) -> InvalidInputError:
    row = next(row for row, cell in enumerate(sheet.column(column)) if not is_gap(cell))
    remedies = ["write plain numbers", "name the column in --ignore or --id"]
    if _holds_categories(sheet, column):
        remedies.append("give --one-hot")
    return sheet.fault(row, column, "is text", *remedies)


def _check_featureless(sheet: Sheet, rows: list[int], ids: list[str]) -> None:
    """Such a row is a remark if it lacks an id, or only has a first cell unlike any other."""
    columns = [sheet.column(i) for i in range(len(sheet.header))]
    first = next(column for column in columns if column.any())
    repeats = Counter(first)
    for row in rows:
        cells = [column[row] for column in columns if column[row]]
        stands_alone = cells == [first[row]] and repeats[first[row]] == 1
        if stands_alone or not ids[row]:
            raise InvalidInputError(
                f"{sheet.path}, row {sheet.lines[row]} ({listed(cells, 3)}) has no feature; "
                "remove it if it is a remark, or else write NA in its cells"
            )
    named = [f"{sheet.lines[row]} (id {quoted(ids[row])})" for row in rows[:_LISTED_ROWS]]
    if len(rows) > _LISTED_ROWS:
        named.append("...")
    say(f"warning: rows of the file with no feature at all: {', '.join(named)}")


def _categories(sheet: Sheet, column: int) -> list[str]:
    return sorted({folded(cell) for cell in set(sheet.column(column)) if not is_gap(cell)})


def _holds_categories(sheet: Sheet, column: int) -> bool:
    """Names and remarks differ from row to row, and would only add noise to the distances."""
    given = [cell for cell in sheet.column(column) if not is_gap(cell)]
    return len(_categories(sheet, column)) <= min(_MOST_CATEGORIES, len(given) - 1)
