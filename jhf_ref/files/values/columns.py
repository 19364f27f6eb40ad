"""Which columns of a text are the ids, and which are the values. The rest is returned."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from jhf_ref.console.wording import listed
from jhf_ref.errors import InvalidInputError
from jhf_ref.files.accounting import Kind, Unused
from jhf_ref.files.cells import (
    INDEX_NAMES,
    TRUTHS,
    folded,
    is_gap,
    is_value,
    is_whole,
    looks_numeric,
    marker_key,
    visible,
)
from jhf_ref.files.comments import commented_header
from jhf_ref.files.names import are_numbers, columns_named, ignored_columns, places_of, word_ids
from jhf_ref.files.numbers import Numbers
from jhf_ref.files.options import FileOptions
from jhf_ref.files.sheets import Sheet
from jhf_ref.files.summaries import refuse_named_summary
from jhf_ref.files.text import Text, one_worksheet
from jhf_ref.files.values.positions import rows_in_order
from jhf_ref.files.values.record import Expected, Values
from jhf_ref.validation import Array

_ID_NAME = re.compile(r"(node|vertex)?[ _]?id|node|vertex|name|row|i")


def heads_ids(name: str, options: FileOptions) -> bool:
    if options.id_column and folded(name) == folded(options.id_column):
        return True
    return bool(_ID_NAME.fullmatch(folded(name))) or folded(name) in INDEX_NAMES


def read_columns(texts: list[Text], expected: Expected) -> Values:
    vertices = word_ids(expected.ids)
    numeric = [
        text for text in texts if any(is_value(c) for row in text.top for c in row.cells[-2:])
    ]
    text = one_worksheet(numeric or texts, "values").without_comments(vertices.__contains__)
    is_marker = _marker_test(text)
    text, header, start = _header(text, vertices, is_marker)
    has_header_row = bool(header)
    if not header and text.width > 1 and text.options.values_header is not False:
        header = commented_header(text, start, lambda names: bool(_ID_NAME.fullmatch(names[0])))
    rows = [row.cells for row in text.top if row.number >= start]
    has_ids = bool(header) and heads_ids(header[0], text.options)
    if not has_ids and _is_one_row(rows, expected.n):
        column = "".join(f'"{cell}"\n' for cell in rows[0][: expected.n])
        return read_columns([Text(text.path, text.options, b"a row\n" + column.encode())], expected)
    firsts = [cells[0] for cells in rows]
    starts_with_words = not any(is_value(c) or is_marker(c) or c.lower() in TRUTHS for c in firsts)
    as_text = [0] if text.width > 1 and (starts_with_words or vertices) else []
    sheet = Sheet(text, header or [f"column {i + 1}" for i in range(text.width)], start, as_text)

    filled = [i for i, name in enumerate(sheet.header) if (header and name) or sheet.has_value(i)]
    ignored = ignored_columns(sheet.header, text.options.ignore)
    columns = [i for i in filled or [0] if i not in ignored]
    needs_ids = starts_with_words or (expected.ids is not None and expected.n is None)
    indexes = _id_columns(sheet, columns, has_header_row, needs_ids)
    used = [i for i in columns if i not in indexes]
    unused = []
    if expected.are_classes and len(used) > 1:
        unused = [Unused(Kind.SECOND_CLASS, sheet.header[i]) for i in used]
    if not used:
        raise InvalidInputError(f"{text.path} holds an index and no values")
    used, cells = _responses(sheet, used, is_marker)
    names = [sheet.header[i] for i in used] if header else None
    values = Values(text.path, cells, names=names, header=sheet.header)

    if indexes:
        refuse_named_summary(sheet, cells, vertices)
        index, *rivals = _holding_vertices(sheet, indexes, expected)
        if rivals:
            unused += [Unused(Kind.SECOND_ID, sheet.header[i]) for i in (index, *rivals)]
        ids = sheet.row_ids(index, as_written=bool(vertices))
        values = replace(values, ids=ids, id_name=sheet.header[index])
        used.append(index)
    else:
        values = replace(values, rows=rows_in_order(sheet, cells, has_header_row, expected))
    notes = [sheet.header[i] or f"column {i + 1}" for i in filled if i not in used]
    return replace(values, unused=unused + [Unused(Kind.NOTE, name) for name in notes])


def _responses(
    sheet: Sheet, columns: list[int], is_marker: Callable[[str], bool]
) -> tuple[list[int], Array]:
    """The columns of numbers, or if there are none, those of true and false; and their values."""
    numeric = [i for i in columns if not _holds_notes(sheet, i)]
    truths = [] if numeric else [i for i in columns if _holds_truths(sheet, i)]
    if truths:
        cells = [[TRUTHS.get(cell.lower(), np.nan) for cell in sheet.column(i)] for i in truths]
        return truths, np.column_stack(cells)
    used = numeric or columns
    numbers = Numbers(sheet, used, largest=np.inf)
    return used, np.column_stack([numbers.column(i, is_marker) for i in used])


def _holds_truths(sheet: Sheet, column: int) -> bool:
    return all(is_gap(cell) or cell.lower() in TRUTHS for cell in set(sheet.column(column)))


def _marker_test(text: Text) -> Callable[[str], bool]:
    """Whether a cell is one that `--unlabeled` names."""
    keys = set(map(marker_key, text.options.unlabeled or []))
    return lambda cell: bool(keys) and marker_key(cell) in keys


def _is_one_row(rows: list[list[str]], n: int | None) -> bool:
    """Whether the text is a single row of n values, which serves as a column."""
    if not n or n == 1 or len(rows) != 1:
        return False
    return len(rows[0]) >= n and not any(rows[0][n:])


def _header(
    text: Text, vertices: set[str], is_marker: Callable[[str], bool]
) -> tuple[Text, list[str], int]:
    """The text, the last of the rows of words at its top, and the number of the next line."""

    def holds_values(cells: list[str]) -> bool:
        if visible(cells[0]) in vertices:
            return True
        numbers = [cell for cell in cells if is_value(cell) or is_marker(cell)]
        # Columns may be named by numbers, as in id,0.5,1.5. An empty first cell may be a gap.
        are_names = all(map(looks_numeric if cells[0] else is_whole, numbers))
        is_header = heads_ids(cells[0], text.options) and len(cells) > 1 and are_names
        return (bool(numbers) and not is_header) or all(cell.lower() in TRUTHS for cell in cells)

    first = next((i for i, row in enumerate(text.top) if holds_values(row.cells)), None)
    if first == 0 and _is_headed_by_numbers(text, vertices, is_marker):
        first = 1
    if first is None:
        remedy = "for names of classes give --classes"
        raise InvalidInputError(f"{text.path} holds no numbers", remedy)
    if first:
        header = text.top[first - 1]
        text, names = text.below(header)
        return text, names, header.number + 1
    if not text.worksheet and all(is_value(row.line) for row in text.top):
        # Only an option can say that 0,5 is one number.
        text = replace(text, separator="\t" if text.options.decimal == "comma" else ",")
    above = [number for number, _ in text.comments if number < text.top[0].number]
    return text, [], max(above, default=0) + 1


def _is_headed_by_numbers(text: Text, vertices: set[str], is_marker: Callable[[str], bool]) -> bool:
    """A first row such as gene,0,1, above rows of vertices, may name the columns."""
    if len(text.top) < 2 or text.width < 2:
        return False
    row = text.top[0]
    word = row.cells[0]
    below = text.top[1].cells[0]
    is_known = visible(word) in vertices or is_value(word) or is_marker(word)
    if not word or is_known or not (visible(below) in vertices or looks_numeric(below)):
        return False
    if text.options.values_header is None:
        cause = f"{text.path}, row {row.number} ({listed(row.cells, 3)}) may be a header or values"
        raise InvalidInputError(cause, "give --values-header or --no-values-header")
    return text.options.values_header


def _id_columns(sheet: Sheet, columns: list[int], has_header: bool, needs_ids: bool) -> list[int]:
    """The columns that name or number the rows, with the named ones first."""
    if len(columns) < 2:
        return []
    names = {i: folded(sheet.header[i]) for i in columns}
    named = [i for i, name in names.items() if _ID_NAME.fullmatch(name)]
    # Only a first column is an index for having no name.
    indexes = [i for i, name in names.items() if name in INDEX_NAMES and (name or i == 0)]
    if found := _stated_ids(sheet) + named + indexes:
        return list(dict.fromkeys(found))
    if needs_ids:
        return columns[:1]
    first = sheet.plain(columns[0])
    second = sheet.plain(columns[1])
    if first is None or np.isnan(first).any() or len(sheet) == 1:
        return []
    if second is not None and np.isnan(second).any():  # Responses are missing together.
        return columns[:1]
    is_count = first.min() in (0, 1) and (np.diff(np.sort(first)) == 1).all()
    if is_count and not has_header:
        cause = f"{sheet.path}: the first column may be an index or a response"
        raise InvalidInputError(cause, "add a header, with id over an index")
    return []


def _stated_ids(sheet: Sheet) -> list[int]:
    """The column that `--id` names, if this file has it."""
    name = sheet.text.options.id_column
    return columns_named(sheet.header, name)[:1] if name else []


def _holding_vertices(sheet: Sheet, indexes: list[int], expected: Expected) -> list[int]:
    """Of several named columns, those that hold the graph's ids, unless they are copies."""
    named = [i for i in indexes if _ID_NAME.fullmatch(folded(sheet.header[i]))]
    if len(named) < 2 or _stated_ids(sheet):
        return indexes[:1]
    found = {}
    for column in named:
        ids, (places,) = sheet.distinct([column])
        if expected.ids is None:
            holds_vertices = are_numbers(ids)
        else:
            holds_vertices = bool((places_of(ids, expected.ids) >= 0).any())
        if holds_vertices:
            found[column] = ids[places]
    if not found:
        return indexes[:1]
    first, *others = found
    return [first, *(i for i in others if not np.array_equal(found[i], found[first]))]


def _holds_notes(sheet: Sheet, column: int) -> bool:
    """Whether it has words, and no number. A column of "5%" was probably meant to count."""
    if sheet.plain(column) is not None:
        return False
    cells = [cell for cell in set(sheet.column(column)) if not is_gap(cell)]
    is_like_a_number = re.compile(r"\W*\d").match
    return bool(cells) and not any(is_value(cell) or is_like_a_number(cell) for cell in cells)
