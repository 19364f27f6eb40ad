"""A text file or a worksheet as rows of cells, of which the first few show the layout."""

import csv
import io
import re
import warnings
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from statistics import mode
from typing import Any, NamedTuple
from zipfile import ZipFile

from jhf_ref.errors import InvalidInputError, needs_extra
from jhf_ref.files.formats import format_of, opened
from jhf_ref.files.options import DecimalMark, FileOptions
from jhf_ref.files.wording import listed
from jhf_ref.validation import refuse_past

MAX_BYTES, MAX_CELLS = 100_000_000, 30_000_000
SEPARATORS = "\t;|, "  # A space stands for any run of white space.
NUMBER = re.compile(r"[-+−]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+−]?\d+)?", re.ASCII)
GAPS = frozenset({"", "?", "-", ".", "na", "n/a", "#n/a", "<na>", "nan", "null"})
# Julia and Python write these. In a table of classes they may be names, so they are no `GAPS`.
NO_NUMBER = GAPS | {"missing", "nothing", "none", "-nan"}
ERROR = r"#(REF!|DIV/0!|VALUE!|NAME\?|NUM!|NULL!|SPILL!|CALC!)"
UNSAVED = "\ue000"  # a private character, put before a formula whose value is not in the workbook

_TOP_ROWS = 100
_MAX_ROWS = 2**20  # the format's own limit
_DECIMAL_COMMA = re.compile(r"[-+−]?(\d+,(\d{1,2}|\d{4,})|0,\d+)")
_BY_NETWORKX = "load it with NetworkX, and save it with networkx.write_weighted_edgelist"
_AS_CSV = "save it as CSV, TSV or xlsx"
_OTHER_FORMATS = {  # by a pattern of the file's start
    rb"MATLAB \S+ MAT": ("MATLAB", "load it with scipy.io.loadmat, and use scipy.sparse.save_npz"),
    rb"(?s)(Creator .*)?graph\s*\[": ("GML", _BY_NETWORKX),
    rb"(?s)\s*<.*<(gexf|graphml)": ("GEXF or GraphML", _BY_NETWORKX),
    rb"(?i)\*(vertices|network)\b": ("Pajek", _BY_NETWORKX),
    rb"(strict )?(di)?graph[^\n,]*\{": ("DOT", _BY_NETWORKX),
    rb"\s*(\[\s*)?\{\s*\"|\s*\[\s*[\[\d-]": ("JSON", _AS_CSV),
    rb"\xd0\xcf\x11\xe0": ("old Excel", _AS_CSV),
    rb"PAR1\x15|ARROW1\0|\x89HDF|(RDX\d\n)?X\n\0|\x80[\2-\5]": ("binary data", _AS_CSV),
    rb"PK\x03\x04": ("zip or OpenDocument", f"unpack it, or {_AS_CSV}"),
    rb"(?i)%%MatrixMarket|\x93NUMPY": ("matrix", "give a table here, and no matrix by a pipe"),
}


class Row(NamedTuple):
    """Stripped cells, the number that an editor shows beside them, and the line as written."""

    number: int
    cells: list[str]
    line: str


@dataclass(frozen=True)
class Text:
    """A text file or a worksheet, split by one separator."""

    path: Path
    options: FileOptions
    content: bytes
    worksheet: str | None = None
    separator: str = "\t"
    comments: tuple[tuple[int, str], ...] = ()  # by line number; those lines are now empty

    @cached_property
    def top(self) -> list[Row]:
        """The first rows that are not empty."""
        return list(islice((r for r in islice(self.rows(), 2**20) if any(r.cells)), _TOP_ROWS))

    @property
    def width(self) -> int:
        """The usual number of cells, below any title."""
        return mode([len(row.cells) for row in self.top[:-4:-1]] or [0])

    def rows(self, start: int = 1, *, strict: bool = False) -> Iterator[Row]:
        """Under a wrong separator a stray quotation mark means nothing, so it is not `strict`."""
        number, line = start, ""

        def lines() -> Iterator[str]:
            nonlocal line
            for line in map(bytes.decode, self.lines_from(start)):
                yield line.replace("\t", " ").strip() if self.separator == " " else line

        csv.field_size_limit(MAX_BYTES)
        reader = csv.reader(lines(), delimiter=self.separator, skipinitialspace=True, strict=strict)
        try:
            for cells in reader:
                yield Row(number, list(map(str.strip, cells)), line.strip())
                number = start + reader.line_num
        except csv.Error as error:
            cause = f"{self.path}, row {number}: a quotation mark is out of place ({error})"
            raise InvalidInputError(cause) from None

    def lines_from(self, start: int) -> io.BytesIO:
        stream = io.BytesIO(self.content)
        next(islice(stream, start - 1, start - 1), None)
        return stream

    def separated(self) -> "Text":
        """By the separator that leaves only numbers, or else that splits the most rows alike."""

        def merit(text: Text) -> tuple[object, ...]:
            last = [cell for row in text.top[1:][-3:] or text.top for cell in row.cells]
            alike = sum(len(row.cells) == text.width for row in text.top)
            lines = " ".join(row.line for row in text.top[-3:])
            may_be_inside = {" ": True, ",": not re.search(r"(?<!\d),|,(?!\d)", lines)}
            is_sure = not may_be_inside.get(text.separator)
            return (all(map(_is_plain, last)), is_sure, alike) if text.width > 1 else ()

        separators = "\t" if self.worksheet else SEPARATORS
        return max((replace(self, separator=separator) for separator in separators), key=merit)

    def without_comments(self, is_id: Callable[[str], bool]) -> "Text":
        """A line that starts with # or % is a comment, unless it starts with an id or an error."""
        comments: list[tuple[int, str]] = []
        number, seen = 1, 0

        def emptied(match: re.Match[bytes]) -> bytes:
            nonlocal number, seen
            word = re.split(r"[\s,;|]", line := match[1].decode())[0]
            if re.fullmatch(f"{ERROR}|#N/A", word) or (word[1:2].isalnum() and is_id(word)):
                return match[0]
            number, seen = number + match.string.count(b"\n", seen, match.start()), match.start()
            comments.append((number, line))
            return b"\n"

        content = self.content
        if b"#" in content or b"%" in content:
            content = re.sub(rb'\n[ "]*([#%].*)', emptied, b"\n" + content)[1:]
        return replace(self, content=content, comments=tuple(comments)).separated()

    def below(self, header: Row) -> tuple["Text", list[str]]:
        """The text and its columns' names, where `header` is one cell short of the rows below it.

        R heads row names so. But under a single name, a comma or a space may be inside each cell.
        """
        rows = [row for row in self.top if row.number > header.number]
        firsts, decimal = [row.cells[0] for row in rows], self.options.decimal
        is_quoted = all(row.line.startswith('"') for row in rows)
        if len(header.cells) == 1 and not is_quoted:
            are_numbers = all(_is_plain(row.line) for row in rows)
            is_counted = len(rows) > 1 and self.width > 1 and counts_rows(firsts)
            if self.separator == "," and are_numbers and is_counted and not decimal:
                cause = f"{self.path}: the first column may be an index, or a number's whole part"
                raise InvalidInputError(cause, "give --decimal point or --decimal comma")
            is_mark = self.separator == "," and are_numbers and decimal != "point"
            if is_mark or (self.separator == " " and not all(map(str.isdigit, firsts))):
                return replace(self, separator="\t"), header.cells
        is_short = all(len(row.cells) == len(header.cells) + 1 for row in rows)
        is_filled = is_quoted or any(row.cells[-1] for row in rows)
        has_names = is_short and is_filled and len(set(firsts)) == len(rows)
        return self, [""] * has_names + header.cells


def read_texts(path: Path, options: FileOptions, max_bytes: int = MAX_BYTES) -> list[Text]:
    """The file's text, or that of each worksheet that is not empty."""
    if format_of(path) == "xlsx":
        texts = _worksheets(path, options)
    else:
        texts = [Text(path, options, _as_utf_8(path, options.encoding, max_bytes))]
    if not (texts := [text for text in texts if text.top]):
        raise InvalidInputError(f"{path} is empty")
    return texts


def one_worksheet(texts: list[Text], what: str, *remedies: str) -> Text:
    """Refuse to choose among several worksheets that have `what` is looked for."""
    if len(titles := sorted({str(text.worksheet) for text in texts})) > 1:
        cause = f"{texts[0].path}: the sheets {listed(titles)} each have {what}"
        raise InvalidInputError(cause, "save the right one in a file of its own", *remedies)
    return texts[0]


def counts_rows(cells: list[str], starts: Collection[int] = (0, 1)) -> bool:
    """Whether the cells are 0, 1, 2, ... or 1, 2, 3, ..."""
    return any(all(cell == str(i) for i, cell in enumerate(cells, start)) for start in starts)


def _is_plain(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell)) or cell.lower() in NO_NUMBER


def _as_utf_8(path: Path, encoding: str, max_bytes: int) -> bytes:
    """The text as UTF-8, with no byte-order mark, and a line feed at the end of each line."""
    with opened(path) as stream:
        refuse_past(size := path.stat().st_size, max_bytes, "bytes", "use a smaller file")
        data = stream.read((most := max(size, MAX_BYTES)) + 1)
        refuse_past(len(data), most, "bytes or more, unpacked or piped,", "give a plain file")
        for pattern, (name, remedy) in _OTHER_FORMATS.items():
            if re.match(pattern, data[:1000]):
                raise InvalidInputError(f"{name} files are not read here", remedy)
        try:
            text = io.TextIOWrapper(io.BytesIO(data), encoding).read()
        except LookupError:
            raise InvalidInputError(f"--encoding {encoding!r} is not a known encoding") from None
        except UnicodeError:
            text = "\0"
        if "\0" in text:
            remedy = "give --encoding (Windows programs write cp1252 or utf-16)"
            raise InvalidInputError(f"it is not plain {encoding} text", "save it as UTF-8", remedy)
        content = text.removeprefix("\N{BYTE ORDER MARK}").encode()
    return content if content.endswith(b"\n") else content + b"\n"


def _worksheets(path: Path, options: FileOptions) -> list[Text]:
    """Each worksheet as tab-separated text, which is then read as any other."""
    with needs_extra("tables"):
        from openpyxl import load_workbook
    # The warnings are about styles and extensions.
    with opened(path) as stream, warnings.catch_warnings(action="ignore"):
        archive = ZipFile(stream)
        unpacked = sum(member.file_size for member in archive.infolist())
        refuse_past(unpacked, MAX_BYTES, "unpacked bytes", "save it as CSV")
        # A library that computes nothing saves 0 for a formula, and asks for this in the workbook.
        books = [name for name in archive.namelist() if name.endswith("workbook.xml")]
        is_uncomputed = any(b'fullCalcOnLoad="1"' in archive.read(name) for name in books)
        values, formulas = (load_workbook(stream, True, data_only=only) for only in (True, False))
        rows = {s.title: [*_rows(s, formulas[s.title], is_uncomputed)] for s in values.worksheets}
    return [Text(path, options, _as_text(rows[title], options.decimal), title) for title in rows]


def _rows(values: Any, formulas: Any, is_uncomputed: bool) -> Iterator[list[str | float]]:
    """openpyxl shows a worksheet's values or its formulas, so the two are read side by side."""
    from openpyxl.utils.escape import unescape

    def content(cell: Any, formula: Any) -> str | float:
        is_missing = cell.value is None or (is_uncomputed and cell.value == 0)
        if formula.data_type == "f" and cell.data_type == "n" and is_missing:
            return f"{UNSAVED}{getattr(formula.value, 'text', formula.value)}"
        if isinstance(cell.value, float):
            return cell.value
        text: str = "" if cell.value is None else unescape(str(cell.value)).replace("\0", "")
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").strip()

    for sheet in (values, formulas):
        sheet.reset_dimensions()  # Some programs record a wrong extent, which would cut the table.
    width = 0
    for number, rows in enumerate(zip(values.rows, formulas.rows, strict=True), 1):
        width = max(width, len(rows[0]))
        if rows[0] or number > _MAX_ROWS:
            refuse_past(number, _MAX_ROWS, "as a worksheet's row number", "save it as CSV")
            refuse_past(number * width, MAX_CELLS, "cells", "save it as CSV")
        yield list(map(content, *rows))


def _as_text(rows: list[list[str | float]], decimal: DecimalMark | None) -> bytes:
    """A stored number has no decimal mark of its own, so it gets that of the typed ones."""
    typed = (cell for row in rows for cell in row if isinstance(cell, str))
    has_commas = decimal == "comma" if decimal else any(map(_DECIMAL_COMMA.fullmatch, typed))
    used = {i for row in rows for i, cell in enumerate(row) if cell != ""} or {0}
    writer = csv.writer(text := io.StringIO(), delimiter="\t", lineterminator="\n")
    for row in rows:
        cells = [*row, *[""] * (max(used) + 1)][min(used) : max(used) + 1]
        if has_commas:
            cells = [c if isinstance(c, str) else repr(c).replace(".", ",") for c in cells]
        writer.writerow(cells if any(cell != "" for cell in cells) else [])
    return text.getvalue().replace("\r", " ").encode()
