"""The table of `jhf solve`: its labels, its ids, and its features or the graph on its rows."""

import re
from collections import Counter
from dataclasses import replace
from decimal import Decimal
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from jhf_ref.errors import InvalidInputError
from jhf_ref.files import sheets
from jhf_ref.files.edges import read_edges
from jhf_ref.files.formats import MATRIX_FORMATS, format_of, read_matrix
from jhf_ref.files.options import TableOptions
from jhf_ref.files.sheets import Sheet, canonical, columns_named, is_gap, looks_numeric
from jhf_ref.files.text import MAX_CELLS, SEPARATORS, UNSAVED, one_worksheet, read_texts
from jhf_ref.files.wording import counted, folded, listed, quoted, say, visible
from jhf_ref.validation import Array, Weights, refuse_past

_MOST_NUMBERED_CLASSES = 20
_NO_CLASS = ("", "?", "#n/a", "<na>")  # gaps that nobody would name a class by
_BEYOND_CHANCE = 10  # rows, past which a count is no coincidence
_MOST_CATEGORIES = 50
_TOTAL = re.compile(r"(?i)(grand |sub.?)?totals?\b.*|.* totals?:?|(sums?|all|overall):?")
_MEAN = re.compile(r"(?i)(means?|averages?|avg\.?):?")
_TOTAL_BEYOND_CHANCE = 8  # numbers, past which a total that has no name is no coincidence


class LabeledTable:
    """A table that has been read and checked. What is left out or filled in is said on stderr.

    `y` is NaN where unlabeled. It indexes `classes`, or is the response if there are none. With a
    `graph` the table has `W`, with a vertex for each row. Without one it has the features `X`.
    """

    def __init__(self, path: Path, options: TableOptions, graph: Path | None = None) -> None:
        has_edges = bool(graph and graph.exists() and format_of(graph) not in MATRIX_FORMATS)
        self.sheet = sheet = _find_sheet(path, options)
        index = partial(sheets.column_named, path, sheet.header)
        label = index(options.label)
        ignored = set[int | None]()
        for names in options.ignore or []:
            ignored.update(columns_named(sheet.header, names) or map(index, names.split(",")))
        if options.id_column is None:
            self.id_column = _id_column(sheet, {label, *ignored}, needs_ids=has_edges)
        else:
            self.id_column = index(options.id_column)
        if label in {self.id_column, *ignored}:
            cause = f"{quoted(options.label)} is the label: drop it from --id, --ignore"
            raise InvalidInputError(cause)
        others = sorted(set(range(len(sheet.header))) - {label, self.id_column, *ignored})
        numeric, encoded = ([], []) if graph else _feature_columns(sheet, others, options.one_hot)
        for column in (label, *numeric, *encoded, self.id_column):
            if column is not None:
                sheet.refuse_broken_cells(column)
        mark = sheet.decimal_mark([*numeric, label])
        self.y, self.classes = _labels(sheet, label, mark, options)
        counts = map(str, range(1, len(sheet) + 1))
        self.ids = list(counts if self.id_column is None else sheet.column(self.id_column))
        self.feature_names = [sheet.header[i] for i in numeric]
        if graph:
            response = np.full_like(self.y, np.nan) if self.classes else self.y
            _refuse_summary_rows(sheet, response[:, None], by_name_only=True)
            self.W = self._edge_list(graph) if has_edges else self._matrix(graph)
        else:
            self.X = self._features(numeric, encoded, mark)

    def _features(self, numeric: list[int], encoded: list[int], mark: str) -> Array:
        """Each gap is filled by its column's mean, as in section 7."""
        sheet, names = self.sheet, self.feature_names
        categories = {i: _categories(sheet, i) for i in encoded}
        width = len(numeric) + sum(map(len, categories.values()))
        refuse_past(width * len(sheet), MAX_CELLS, "encoded cells", "--ignore some text columns")
        columns = [sheet.numbers(i, mark) for i in numeric]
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
        _refuse_summary_rows(sheet, X[:, : len(numeric)])
        if len(numeric) + len(encoded) > 1 and (rows := np.flatnonzero(gaps.all(axis=1)).tolist()):
            self._check_featureless(rows)
        if counts := [f"{count:,} in {quoted(name)}" for name, count in gap_counts if count]:
            say(f"gaps filled with the column's mean: {', '.join(counts)}")
        for name, x in zip(map(quoted, names), columns, strict=True):
            if len(x) > _BEYOND_CHANCE and x[0] in (0, 1) and (np.diff(x) == 1).all():
                say(f"warning: {name} counts the rows; if it is no feature, give --id or --ignore")
        means = np.nansum(X / (~gaps).sum(axis=0), axis=0) if counts else 0
        return np.where(gaps, means, X)

    def _check_featureless(self, rows: list[int]) -> None:
        """Such a row is a remark if it lacks an id, or only has a first cell unlike any other."""
        sheet = self.sheet
        columns = [sheet.column(i) for i in range(len(sheet.header))]
        repeats = Counter(first := next(column for column in columns if column.any()))
        for row in rows:
            cells = [column[row] for column in columns if column[row]]
            if not self.ids[row] or (first[row] and repeats[first[row]] == 1 and len(cells) == 1):
                raise InvalidInputError(
                    f"{sheet.path}, row {sheet.lines[row]} ({listed(cells, 3)}) has no feature; "
                    "remove it if it is a remark, or else write NA in its cells"
                )
        named = ", ".join(f"{sheet.lines[row]} (id {quoted(self.ids[row])})" for row in rows[:5])
        say(f"warning: rows of the file with no feature at all: {named}{', ...' * (len(rows) > 5)}")

    def _edge_list(self, path: Path) -> Weights:
        """A table with an unlabeled row lists every vertex. Another may list the labeled alone."""
        ids = np.arange(1, len(self.ids) + 1)
        if self.id_column is not None:
            ids = self.sheet.row_ids(self.id_column, "name the column of ids with --id")
        is_whole = self.id_column is None or bool(np.isnan(self.y).any())
        edges = read_edges(path, self.sheet.text.options, ids, are_all_known=is_whole)
        if (is_new := sheets.places_of(edges.ids, ids) < 0).all() or is_whole:
            problem = f"is none of the table's ids ({listed(self.ids, 3)})"
            edges.refuse_ids(is_new, problem, "give it a row", "see --id")
        elif new := list(map(str, edges.ids[is_new])):
            count = counted(len(new))
            say(f"{count} added as unlabeled, for the edges' other ids: {listed(new, 3)}")
            self.y, self.ids = np.r_[self.y, [np.nan] * len(new)], self.ids + new
            ids = sheets.as_ids([*map(str, ids), *new])
        return edges.matrix(ids, say)

    def _matrix(self, path: Path) -> Weights:
        n = len(self.ids)
        W = read_matrix(path, max(n, 10_000), self.sheet.text.options, say)
        if W.shape[0] != n:
            cause = f"{path} has {W.shape[0]:,} vertices, but {self.sheet.path} has {n:,} rows"
            remedy = "empty rows do not count, so write NA for a missing label"
            raise InvalidInputError(cause, remedy)
        return W


def _find_sheet(path: Path, options: TableOptions) -> Sheet:
    """The table under the fullest row near the top that names the label. Above that is a title."""
    texts, label = [text.separated() for text in read_texts(path, options)], options.label
    if options.sheet:
        if not (titles := [text.worksheet for text in texts if text.worksheet]):
            raise InvalidInputError(f"{path} is no workbook, so drop --sheet")
        if not (texts := [t for t in texts if folded(t.worksheet or "") == folded(options.sheet)]):
            raise InvalidInputError(f"{path} has no sheet {options.sheet!r}, only {listed(titles)}")
    if not texts[0].worksheet:  # The label's name shows the separator better than the rows do.
        texts += [replace(texts[0], separator=separator) for separator in SEPARATORS.strip(" ")]
    matches = [
        (text, row)
        for text in texts
        for row in text.top
        if folded(label) in folded(" ".join(row.cells))
        and folded(label) in map(folded, row.cells)
        and (text.separator != " " or len(row.cells) <= text.width)
    ]
    if not matches:
        rows = (row.cells for text in texts for row in text.top[:10])
        fullest = listed(max(rows, key=lambda cells: sum(map(bool, cells))), 20)
        cause = f"{path}: no header names a column {quoted(label)}"
        raise InvalidInputError(cause, f"found {fullest}")
    one_worksheet([text for text, _ in matches], quoted(label), "choose the table's with --sheet")
    # The first cell does not count: pandas and R leave it empty in the header alone.
    text, row = max(matches, key=lambda match: sum(map(bool, match[1].cells[1:])))
    text, header = text.below(row)
    words = [i for i, cell in enumerate(text.top[-1].cells) if not sheets.is_value(cell or "0")]
    names = label, options.id_column or "id", ""
    named = [i for name in names for i in columns_named(header, name)]
    return Sheet(text, header, row.number + 1, {*words, *named})


def _id_column(sheet: Sheet, taken: set[int | None], needs_ids: bool) -> int | None:
    """A column called id, or a first one that is nameless or has distinct names."""
    filled = [i for i, name in enumerate(sheet.header) if name or sheet.has_value(i)]
    candidates, first = columns_named(sheet.header, "id"), filled[0]
    if needs_ids:
        candidates += filled
    elif not sheet.header[first] or (
        _holds_words(sheet, first) and len(set(sheet.column(first))) == len(sheet)
    ):
        candidates.append(first)
    return next((i for i in candidates if i not in taken), None)


def _labels(sheet: Sheet, column: int, mark: str, options: TableOptions) -> tuple[Array, list[str]]:
    """Classes are in numerical order if all are numbers, and else in alphabetical order."""
    task, (codes, cells) = options.task, pd.factorize(sheet.column(column))
    _, first, counts = np.unique(codes, return_index=True, return_counts=True)
    is_marked, is_given = _marked_and_given(list(cells), options)
    if not is_given.any():
        name = quoted(sheet.header[column])
        raise InvalidInputError(f"{sheet.path}: column {name} has no label; label a few rows")
    rows, texts = first[is_given], list(cells[is_given])
    words = [row for row, text in zip(rows, texts, strict=True) if not looks_numeric(text)]
    if words and not task and len(texts) > 2 * len(words):  # a slip, or a word for "unknown"
        remedies = "correct it", "name it with --unlabeled", "give --task classification"
        raise sheet.fault(words[0], column, "is text among numbers", *remedies)
    is_numeric = task == "regression" or not words
    gaps = np.flatnonzero(~is_given)
    if not is_numeric and len(gaps) > 1:  # With two kinds of gap, one of them may be a class.
        for gap in (i for i in gaps if not is_marked[i] and cells[i].lower() not in _NO_CLASS):
            choices = f"give --class {cells[gap]}", f"--unlabeled {cells[gap]}"
            raise sheet.fault(first[gap], column, "may be a class or no label", *choices)
    if named := [f"{quoted(cells[i])} ({counts[i]:,})" for i in gaps if cells[i]]:
        say(f"read as no label: {', '.join(named)}")
    y, values = np.full(len(cells), np.nan), []
    if is_numeric:
        values = sheet.numbers_at(rows, column, mark).tolist()
        if (task or _evident_task(sheet, values, counts[is_given].sum())) == "regression":
            y[is_given] = values
            return y[codes], []

    texts = list(map(visible, texts))
    names = list(map(canonical, texts)) if is_numeric else texts
    spellings: dict[object, str] = {}
    for row, meaning, name in zip(rows, values or map(folded, texts), names, strict=True):
        if (earlier := spellings.setdefault(meaning, name)) != name and not task:
            choices = "spell them alike", "give --task classification to keep both classes"
            raise sheet.fault(row, column, f"is another spelling of {quoted(earlier)}", *choices)
    keys = np.fromiter(zip(values or texts, names, strict=True), dtype=object)
    _, spelled, y[is_given] = np.unique(keys, return_index=True, return_inverse=True)
    if len(spelled) == 1:
        cause = f"{sheet.path}: every label is {quoted(texts[0])}"
        marker = ["drop --unlabeled if it names a class"] if options.unlabeled else []
        raise InvalidInputError(cause, "label a row of another class", *marker)
    return y[codes], [texts[i] for i in spelled]


def _marked_and_given(cells: list[str], options: TableOptions) -> tuple[Array, Array]:
    """Which of the distinct cells `--unlabeled` names, and which are labels."""

    def key(text: str) -> str | Decimal:
        """So that -1 also matches -1.0 and -1,0; among classes, 1.1 does not match 1.10."""
        number = text.replace(",", ".").replace("−", "-")
        is_value = re.fullmatch(r"[-+]?\d*\.?\d+([eE][-+]?\d{1,3})?", number)
        is_value = None if options.task == "classification" else is_value
        return Decimal(number) if is_value else folded(canonical(text))

    markers = set(map(key, options.unlabeled or []))
    kept = {*(options.classes or []), "-" if "+" in cells else ""} - {""}  # + and - are classes.
    is_marked = np.array([bool(markers) and key(cell) in markers for cell in cells])
    return is_marked, ~is_marked & [cell in kept or not is_gap(cell) for cell in cells]


def _evident_task(sheet: Sheet, values: list[float], labels: int) -> str:
    """Whole numbers are codes if they are consecutive or repeat. Many such may be counts too."""
    distinct = set(values)
    is_consecutive = max(distinct) - min(distinct) < len(distinct)
    are_codes = len(distinct) <= max(2, labels / 2) or is_consecutive
    if not (are_codes and all(value.is_integer() for value in distinct)):
        return "regression"
    if len(distinct) > _MOST_NUMBERED_CLASSES:
        cause = f"{sheet.path}: {len(distinct):,} whole numbers as labels may be classes or amounts"
        raise InvalidInputError(cause, "give --task classification or --task regression")
    return "classification"


def _feature_columns(sheet: Sheet, others: list[int], one_hot: bool) -> tuple[list[int], list[int]]:
    """The `others` that hold numbers, and those to encode. The report names the others."""
    filled = [i for i in others if sheet.has_value(i)]
    if empty := [sheet.header[i] for i in others if i not in filled and sheet.header[i]]:
        say(f"warning: left out for having no value at all: {listed(empty)}")
    words = [i for i in filled if _holds_words(sheet, i)]
    encoded = [i for i in words if one_hot and _holds_categories(sheet, i)]
    if left_out := [sheet.header[i] for i in words if i not in encoded]:
        advice = (
            f"--one-hot takes up to {_MOST_CATEGORIES} values, of which some must repeat"
            if one_hot
            else "give --one-hot to use such columns, or make one the --id"
        )
        say(f"warning: left out for being text: {listed(left_out, 20)}; {advice}")
    numeric = [i for i in filled if i not in words]
    for column in [i for i in numeric if sheet.plain(i) is None]:
        if any(map(looks_numeric, sheet.column(column))):
            continue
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


def _holds_words(sheet: Sheet, column: int) -> bool:
    """Whether most cells do. A column of "12 cm", "$3" or "5%" was probably meant to count."""
    if sheet.plain(column) is not None:
        return False
    counts = {cell: n for cell, n in Counter(sheet.column(column)).items() if not is_gap(cell)}
    is_number = re.compile(rf"\W*\d|{UNSAVED}").match
    return 2 * sum(n for cell, n in counts.items() if not is_number(cell)) > sum(counts.values())


def _categories(sheet: Sheet, column: int) -> list[str]:
    return sorted({folded(cell) for cell in set(sheet.column(column)) if not is_gap(cell)})


def _holds_categories(sheet: Sheet, column: int) -> bool:
    """Names and remarks differ from row to row, and would only add noise to the distances."""
    given = sum(not is_gap(cell) for cell in sheet.column(column))
    return len(_categories(sheet, column)) <= min(_MOST_CATEGORIES, given - 1)


def _refuse_summary_rows(sheet: Sheet, X: Array, *, by_name_only: bool = False) -> None:
    """`X` holds the rows' numbers, or NaN. A name alone is not enough: Total is a firm."""

    def refuse(row: int, what: str) -> None:
        cause = f"{sheet.path}, row {sheet.lines[row]} holds the columns' {what}"
        raise InvalidInputError(cause, "remove it")

    for cells in (sheet.column(i) for i in range(len(sheet.header)) if sheet.plain(i) is None):
        if not re.search("total|sum|all|mean|av[eg]", "\n".join(cells).lower()):
            continue
        for name, count in Counter(cells).items():
            # One that repeats is a category, such as "average" between "good" and "poor".
            if (count > 1 and "total" not in name.lower()) or count > _MOST_CATEGORIES:
                continue
            is_total = _TOTAL.fullmatch(name)
            is_mean = name in (cells[0], cells[-1]) and _MEAN.fullmatch(name)
            for row in np.flatnonzero(cells == name).tolist() if is_total or is_mean else ():
                given = ~np.isnan(X[row])
                others = (X[:row] if row else X[1:])[:, given]
                sums, counts = np.nansum(others, axis=0), (~np.isnan(others)).sum(axis=0)
                expected = sums if is_total else sums / np.maximum(counts, 1)
                agrees = np.isclose(X[row, given], expected, rtol=0.01, atol=0) & (counts > 1)
                if 2 * agrees.sum() >= max(given.sum(), 1):  # Totals may average some columns.
                    refuse(row, "totals" if is_total else "means")

    # Columns of both signs can sum to their last entry by chance, so it must also stand out.
    given = ~np.isnan(X[-1])
    above, last = np.nan_to_num(X[:-1, given], copy=False), X[-1, given]
    if by_name_only or above.size < _TOTAL_BEYOND_CHANCE:
        return
    is_sum = np.allclose(last, above.sum(axis=0), rtol=1e-6, atol=0)
    if is_sum and (abs(last) > 2 * abs(above).max(axis=0)).any():
        refuse(len(X) - 1, "totals")
