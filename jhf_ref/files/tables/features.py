"""Read the feature columns, and refuse columns and rows that are something else."""

import re
from collections import Counter

import numpy as np

from jhf_ref.errors import InvalidInputError
from jhf_ref.files.tables.cells import Numbers, is_gap, numeric_columns
from jhf_ref.files.tables.rows import MAX_CELLS, UnsavedFormula
from jhf_ref.files.tables.sheets import Sheet
from jhf_ref.files.tables.summaries import refuse_summary_rows
from jhf_ref.files.tables.wording import Say, folded, listed, quoted
from jhf_ref.validation import Array, refuse_past

_BEYOND_CHANCE = 10  # rows, past which a count is no coincidence
_MOST_CATEGORIES = 50


def feature_columns(
    sheet: Sheet, candidates: list[int], one_hot: bool, say: Say
) -> tuple[list[int], list[int]]:
    """The `candidates` that hold numbers, and those to encode. The report names the others."""
    filled = [i for i in candidates if not all(is_gap(row.cells[i]) for row in sheet.rows)]
    if empty := [sheet.header[i] for i in candidates if i not in filled and sheet.header[i]]:
        say(f"warning: left out for having no value at all: {listed(empty)}")
    words = [i for i in filled if holds_words(sheet, i)]
    encoded = [i for i in words if one_hot and _holds_categories(sheet, i)]
    if left_out := [sheet.header[i] for i in words if i not in encoded]:
        advice = (
            f"--one-hot takes up to {_MOST_CATEGORIES} values, of which some must repeat"
            if one_hot
            else "give --one-hot to use such columns, or make one the --id"
        )
        say(f"warning: left out for being text: {listed(left_out, 20)}; {advice}")
    numeric = [i for i in filled if i not in words]
    for column in sorted(set(numeric) - set(numeric_columns(sheet, numeric))):
        sheet.refuse_broken_cells(column)
        if one_hot and _holds_categories(sheet, column):  # such as 1st, 2nd and 3rd
            numeric.remove(column)
            encoded.append(column)
            continue
        row = next(row for row, cell in enumerate(sheet.column(column)) if not is_gap(cell))
        remedies = "write plain numbers", "name the column in --ignore or --id"
        one_hot_too = ["give --one-hot"] * _holds_categories(sheet, column)
        raise sheet.fault(row, column, "is text", *remedies, *one_hot_too)
    if not numeric and not encoded:
        options = "give --one-hot or --edges" if words and not one_hot else "give --edges"
        raise InvalidInputError(f"{sheet.path} has no features", "add a column", options)
    return numeric, encoded


def holds_words(sheet: Sheet, column: int) -> bool:
    """Whether most cells do. A column of "12 cm", "$3" or "5%" was probably meant to count."""
    cells = [cell for cell in sheet.column(column) if not is_gap(cell)]
    words = sum(not (isinstance(c, UnsavedFormula) or re.match(r"\W*\d", c)) for c in cells)
    return 2 * words > len(cells)


def read_features(
    numbers: Numbers, numeric: list[int], encoded: list[int], id_column: int | None, say: Say
) -> tuple[list[str], Array]:
    """The names and values, with each gap filled by its column's mean, as in section 7."""
    sheet = numbers.sheet
    categories = {i: _categories(sheet, i) for i in encoded}
    width = len(numeric) + sum(map(len, categories.values()))
    refuse_past(width * len(sheet.rows), MAX_CELLS, "encoded cells", "--ignore some text columns")
    names, columns = [sheet.header[i] for i in numeric], [numbers.column(i) for i in numeric]
    gap_counts = [(name, np.isnan(x).sum()) for name, x in zip(names, columns, strict=True)]
    for i, values in categories.items():
        cells = np.array([folded(cell) for cell in sheet.column(i)], dtype=object)
        is_missing = np.array([is_gap(cell) for cell in cells])
        gap_counts.append((sheet.header[i], is_missing.sum()))
        for value in values[len(values) == 2 :]:  # Of two indicators, one says it all.
            names.append(f"{sheet.header[i]}={value}")
            columns.append(np.where(is_missing, np.nan, cells == value))
    X = np.column_stack(columns)
    gaps = np.isnan(X)
    refuse_summary_rows(sheet, X[:, : len(numeric)])
    if len(numeric) + len(encoded) > 1:
        _check_featureless(sheet, np.flatnonzero(gaps.all(axis=1)).tolist(), id_column, say)
    if counts := [f"{count:,} in {quoted(name)}" for name, count in gap_counts if count]:
        say(f"gaps filled with the column's mean: {', '.join(counts)}")
    for name, x in zip(map(quoted, names), columns, strict=True):
        if len(x) > _BEYOND_CHANCE and x[0] in (0, 1) and (np.diff(x) == 1).all():
            say(f"warning: {name} counts the rows; if it is no feature, give --id or --ignore")
    return names, np.where(gaps, np.nansum(X / (~gaps).sum(axis=0), axis=0), X)


def _categories(sheet: Sheet, column: int) -> list[str]:
    return sorted({folded(cell) for cell in set(sheet.column(column)) if not is_gap(cell)})


def _holds_categories(sheet: Sheet, column: int) -> bool:
    """Names and remarks differ from row to row, and would only add noise to the distances."""
    given = sum(not is_gap(cell) for cell in sheet.column(column))
    return len(_categories(sheet, column)) <= min(_MOST_CATEGORIES, given - 1)


def _check_featureless(sheet: Sheet, rows: list[int], id_column: int | None, say: Say) -> None:
    """Such a row is a remark if it lacks an id, or only has a first cell unlike any other."""
    first = next(i for i in range(len(sheet.header)) if any(row.cells[i] for row in sheet.rows))
    repeats = Counter(sheet.column(first))
    for number, cells in (sheet.rows[row] for row in rows):
        is_alone = cells[first] and repeats[cells[first]] == 1 and sum(map(bool, cells)) == 1
        if is_alone or (id_column is not None and not cells[id_column]):
            raise InvalidInputError(
                f"{sheet.path}, row {number} ({listed([c for c in cells if c], 3)}) has no "
                "feature; remove it if it is a remark, or else write NA in its cells"
            )
    if rows:
        ids = [str(r + 1) if id_column is None else sheet.rows[r].cells[id_column] for r in rows]
        named = [f"{sheet.rows[r].number} (id {quoted(i)})" for r, i in zip(rows, ids, strict=True)]
        more = ", ..." * (len(rows) > 5)
        say(f"warning: rows of the file with no feature at all: {', '.join(named[:5])}{more}")
