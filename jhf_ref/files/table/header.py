"""Find the table in a file: its worksheet, its header, and its column of ids."""

from dataclasses import replace
from pathlib import Path

from jhf_ref.console.wording import listed, quoted
from jhf_ref.errors import InvalidInputError
from jhf_ref.files.cells import folded, is_value
from jhf_ref.files.names import columns_named
from jhf_ref.files.options import TableOptions
from jhf_ref.files.sheets import Sheet
from jhf_ref.files.table.features import holds_words
from jhf_ref.files.text import SEPARATORS, Row, Text, one_worksheet, read_texts

_ID_NAMES = ("id", "#id", "# id")  # NumPy's savetxt writes its header as a comment.


def find_sheet(path: Path, options: TableOptions) -> Sheet:
    """The table under the fullest row near the top that names the label. Above that is a title."""
    label = options.label
    texts = [text.separated() for text in read_texts(path, options)]
    if options.sheet:
        texts = _worksheets_named(texts, options.sheet)
    if not texts[0].worksheet:  # The label's name shows the separator better than the rows do.
        texts += [replace(texts[0], separator=separator) for separator in SEPARATORS.strip(" ")]
    matches = [(text, row) for text in texts for row in text.top if _names(text, row, label)]
    if not matches:
        rows = (row.cells for text in texts for row in text.top[:10])
        fullest = listed(max(rows, key=_filled), 20)
        cause = f"{path}: no header names a column {quoted(label)}"
        raise InvalidInputError(cause, f"found {fullest}")
    one_worksheet([text for text, _ in matches], quoted(label), "choose the table's with --sheet")
    # The first cell does not count: pandas and R leave it empty in the header alone.
    text, row = max(matches, key=lambda match: _filled(match[1].cells[1:]))
    text, header = text.below(row)
    words = [i for i, cell in enumerate(text.top[-1].cells) if cell and not is_value(cell)]
    id_names = [options.id_column] if options.id_column else _ID_NAMES
    named = [i for name in (label, *id_names, "") for i in columns_named(header, name)]
    return Sheet(text, header, row.number + 1, {*words, *named})


def id_column_of(sheet: Sheet, taken: set[int], needs_ids: bool) -> int | None:
    """A column called id, or a first one that is nameless or has distinct names."""
    filled = [i for i, name in enumerate(sheet.header) if name or sheet.has_value(i)]
    first = filled[0]
    candidates = [i for name in _ID_NAMES for i in columns_named(sheet.header, name)]
    if needs_ids:
        candidates += filled
    elif not sheet.header[first] or _holds_distinct_words(sheet, first):
        candidates.append(first)
    return next((i for i in candidates if i not in taken), None)


def _worksheets_named(texts: list[Text], title: str) -> list[Text]:
    path = texts[0].path
    titles = [text.worksheet for text in texts if text.worksheet]
    if not titles:
        raise InvalidInputError(f"{path} is no workbook, so drop --sheet")
    named = [text for text in texts if folded(text.worksheet or "") == folded(title)]
    if not named:
        raise InvalidInputError(f"{path} has no sheet {title!r}, only {listed(titles)}")
    return named


def _names(text: Text, row: Row, label: str) -> bool:
    """Whether the row has that cell. If spaces separate the cells, a longer row is a title."""
    if text.separator == " " and len(row.cells) > text.width:
        return False
    may_have_it = folded(label) in folded(" ".join(row.cells))  # quicker than cell by cell
    return may_have_it and folded(label) in map(folded, row.cells)


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _holds_distinct_words(sheet: Sheet, column: int) -> bool:
    return holds_words(sheet, column) and len(set(sheet.column(column))) == len(sheet)
