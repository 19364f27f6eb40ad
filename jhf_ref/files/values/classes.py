"""Classes that are names, as numbers that the reader of values takes."""

import csv
import io
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from jhf_ref.console.wording import listed, quoted, say
from jhf_ref.errors import InvalidInputError
from jhf_ref.files.cells import (
    NO_NUMBER,
    NUMBER,
    canonical,
    gaps_among,
    is_value,
    marker_key,
    may_be_a_class,
)
from jhf_ref.files.formats import MATRIX_FORMATS, format_of
from jhf_ref.files.names import ignored_columns
from jhf_ref.files.options import FileOptions
from jhf_ref.files.text import Text, read_texts
from jhf_ref.files.values.columns import heads_ids

_COMMENT = re.compile(r"[#%](\s|$)")  # Without the space it may be an id, such as a hashtag.


def class_names(paths: list[Path], options: FileOptions) -> list[str]:
    """The classes in these files, the labels first; none if their values tell them apart."""
    tables = [path for path in paths if format_of(path) not in MATRIX_FORMATS]
    found = [_cells_in(path, options) for path in tables]
    cells = set[str]().union(*found)
    gaps = gaps_among(cells)
    markers = _markers_among(cells, options)
    names = cells - gaps - markers
    if all(map(is_value, names)) and not any(map(_spell_one_number_twice, found)):
        if tables[:1] == paths[:1] and (words := _words_for_no_number(found[0] & names)):
            say(f"{paths[0]}: read as no label: {listed(words)}")
        return []
    if tables != paths:
        raise InvalidInputError("the classes are names in one file, and numbers in an array")
    _account_for_gaps(paths[0], found[0] & (gaps | markers), markers)
    return sorted(names, key=lambda name: (name != "0", name))  # pandas' header 0 stays 0.


def with_codes(text: Text, classes: Sequence[str]) -> Text:
    """The text with each of the `classes` as its place among them, and NA for each marker."""
    codes = {name: str(i) for i, name in enumerate(classes)}
    rows = _rows(text)
    body, column = _table(rows, text.options)
    body = [cells for cells in body if len(cells) >= -column]
    names = {cell: canonical(cell) for cell in {cells[column] for cells in body}}
    codes |= dict.fromkeys(_markers_among(names.values(), text.options), "NA")
    for cells in body:
        cells[column] = codes.get(names[cells[column]], cells[column])
    coded = io.StringIO()
    csv.writer(coded, delimiter="\t", lineterminator="\n").writerows(rows)
    # The markers are now gaps, and a code that equals one is none.
    options = replace(text.options, unlabeled=None)
    return replace(text, options=options, content=coded.getvalue().encode())


def _cells_in(path: Path, options: FileOptions) -> set[str]:
    """The distinct cells of the column of classes. A word in its first row may be a header."""
    found = set()
    for text in read_texts(path, options):
        body, column = _table(_rows(text), options)
        cells = [cells[column] for cells in body if len(cells) >= -column]
        is_class = bool(cells) and (cells[0] in ("+", "-") or bool(NUMBER.fullmatch(cells[0])))
        found |= set(cells if is_class else cells[1:])
    return set(map(canonical, found))


def _markers_among(cells: Collection[str], options: FileOptions) -> set[str]:
    """Those that `--unlabeled` names. Among classes, 1.1 is not 1.10."""
    keys = {marker_key(marker, by_value=False) for marker in options.unlabeled or []}
    return {cell for cell in cells if marker_key(cell, by_value=False) in keys}


def _spell_one_number_twice(cells: set[str]) -> bool:
    """A program writes a number in one way, so 1.1 and 1.10 in one file are two classes."""
    keys = [key for key in map(marker_key, cells) if not isinstance(key, str)]
    return len(set(map(float, keys))) < len(keys)


def _words_for_no_number(cells: set[str]) -> list[str]:
    """Among numbers, such as `none` are gaps. Among names they are classes."""
    return sorted(cell for cell in cells if cell.lower() in NO_NUMBER)


def _account_for_gaps(path: Path, gaps: set[str], markers: set[str]) -> None:
    """As in a table: with two kinds of gap, one of them may be a class."""
    doubtful = sorted(filter(may_be_a_class, gaps - markers))
    if doubtful and len(gaps) > 1:
        cause = f"{path}: {quoted(doubtful[0])} may be a class or no label"
        raise InvalidInputError(cause, f"give --unlabeled {doubtful[0]}", "rename the class")
    if doubtful:
        say(f"{path}: read as no label: {listed(doubtful)}")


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
