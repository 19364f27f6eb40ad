"""Classes that are names, as numbers that the reader of values takes."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from jhf_ref.errors import InvalidInputError
from jhf_ref.files.cells import is_gap, is_value, marker_key, visible
from jhf_ref.files.formats import MATRIX_FORMATS, format_of
from jhf_ref.files.names import ignored_columns
from jhf_ref.files.options import FileOptions
from jhf_ref.files.text import Text, read_texts
from jhf_ref.files.values.columns import heads_ids

_COMMENT = re.compile(r"[#%](\s|$)")  # Without the space it may be an id, such as a hashtag.


def class_names(paths: list[Path], options: FileOptions) -> list[str]:
    """The classes in these files, unless all are numbers. A first row may be a header."""
    tables = [path for path in paths if format_of(path) not in MATRIX_FORMATS]
    names = set()
    for text in (text for path in tables for text in read_texts(path, options)):
        body, column = _table(_rows(text), options)
        names |= {visible(cells[column]) for cells in body[1:] if len(cells) >= -column}
    markers = set(map(marker_key, options.unlabeled or []))
    names = {name for name in names if not is_gap(name) and marker_key(name) not in markers}
    if all(map(is_value, names)):
        return []
    if tables != paths:
        raise InvalidInputError("the classes are names in one file, and numbers in an array")
    return sorted(names)


def with_codes(text: Text, classes: Sequence[str]) -> Text:
    """The text with each of the `classes` as its place among them, and NA for each marker."""
    codes = {name: str(i) for i, name in enumerate(classes)}
    markers = set(map(marker_key, text.options.unlabeled or []))
    rows = _rows(text)
    body, column = _table(rows, text.options)
    for cells in body:
        if len(cells) >= -column:
            cell = cells[column]
            is_marker = bool(markers) and marker_key(cell) in markers
            cells[column] = "NA" if is_marker else codes.get(visible(cell), cell)
    coded = io.StringIO()
    csv.writer(coded, delimiter="\t", lineterminator="\n").writerows(rows)
    # The markers are now gaps, and a code that equals one is none.
    options = replace(text.options, unlabeled=None)
    return replace(text, options=options, content=coded.getvalue().encode())


def _rows(text: Text) -> list[list[str]]:
    """A space is part of a class's name, unless it follows an id on every row."""
    text = text.separated()
    rows = [row.cells for row in text.rows()]
    firsts = [cells[0] for cells in rows if cells]
    has_ids = len(set(firsts)) == len(firsts) and all(rows[: len(firsts)])
    if text.separator == " " and not has_ids:
        return [row.cells for row in replace(text, separator="\t").rows()]
    return rows


def _table(rows: list[list[str]], options: FileOptions) -> tuple[list[list[str]], int]:
    """The rows that are not empty, a comment or a title; and their column of classes."""
    body = [cells for cells in rows if any(cells) and not _COMMENT.match(cells[0])]
    first_wide = next((i for i, cells in enumerate(body) if any(cells[1:])), 0)
    # R heads row names and one column with a single cell, which is no title.
    if first_wide and body[first_wide][0].isdecimal():
        first_wide -= 1
    body = body[first_wide:]
    width = max(map(len, body), default=0)
    if not any(cells[-1] for cells in body if len(cells) == width):  # a trailing separator
        for cells in body:
            del cells[width - 1 :]
    return body, _class_column(body[0], options) if body else -1


def _class_column(header: list[str], options: FileOptions) -> int:
    """The last column that is not ignored and holds no ids, counted back from the row's end."""
    ignored = ignored_columns(header, options.ignore)
    for column in reversed(range(len(header))):
        is_id = bool(header[column]) and heads_ids(header[column], options)  # Empty, it is a gap.
        if column not in ignored and not is_id:
            return column - len(header)
    return -1
