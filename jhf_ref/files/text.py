"""A text file or a worksheet as rows of cells, of which the first few show the layout."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from statistics import mode
from typing import NamedTuple

from jhf_ref.console.wording import listed, say
from jhf_ref.errors import InvalidInputError
from jhf_ref.files.accounting import Kind, Unused, settle
from jhf_ref.files.cells import ERROR, counts_rows, is_plain, looks_numeric
from jhf_ref.files.formats import MAX_BYTES, format_of, opened
from jhf_ref.files.options import FileOptions
from jhf_ref.files.workbooks import read_worksheets
from jhf_ref.validation import refuse_past

SEPARATORS = "\t;|, "  # A space stands for any run of white space.

_TOP_ROWS = 100
_LISTED_ROWS = 3
_MAX_EMPTY_ROWS = 2**20  # among the top rows, and as comments
_MAX_WIDTH = 3_000_000  # The top rows are held cell by cell, once for each separator.
_MAY_BE_ID = re.compile(r"[#%]++(?! )")  # A space after the mark makes a comment.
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
        filled = (row for row in islice(self.rows(), _MAX_EMPTY_ROWS) if any(row.cells))
        return list(islice(filled, _TOP_ROWS))

    @property
    def width(self) -> int:
        """The usual number of cells, below any title."""
        last_rows = reversed(self.top[-3:])  # In a tie, the first that `mode` sees wins.
        return mode([len(row.cells) for row in last_rows] or [0])

    def rows(self, start: int = 1, *, strict: bool = False) -> Iterator[Row]:
        """The rows from line `start` on. Be `strict` on quotes only once the separator is known."""
        number = start
        line = ""

        def lines() -> Iterator[str]:
            nonlocal line
            for line in map(bytes.decode, self.lines_from(start)):
                if len(line) > _MAX_WIDTH:
                    cells = line.count(self.separator)
                    refuse_past(cells, _MAX_WIDTH, f"cells in a row of {self.path}", "use a column")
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
        separators = "\t" if self.worksheet else SEPARATORS
        return max((replace(self, separator=separator) for separator in separators), key=_merit)

    def without_comments(self, is_id: Callable[[str], bool]) -> "Text":
        """A line that starts with #, % or // is a comment, unless that is an id or an error.

        One that may just as well be a row is refused, unless an option says which it is.
        """
        comments: list[tuple[int, str]] = []
        number = 1
        counted_to = 0

        def emptied(match: re.Match[bytes]) -> bytes:
            nonlocal number, counted_to
            line = match[1].decode()
            word = re.split(r"[\s,;|]", line)[0]
            if re.fullmatch(f"{ERROR}|#N/A", word) or (word[1:2].isalnum() and is_id(word)):
                return match[0]
            if self.options.hash_ids and _MAY_BE_ID.match(line):
                return match[0]
            number += match.string.count(b"\n", counted_to, match.start())
            counted_to = match.start()
            comments.append((number, line))
            refuse_past(len(comments), _MAX_EMPTY_ROWS, f"comments in {self.path}", "remove them")
            return b"\n"

        content = self.content
        if b"#" in content or b"%" in content or b"// " in content:
            content = re.sub(rb'\n[ "]*([#%].*|// .*)', emptied, b"\n" + content)[1:]
        text = replace(self, content=content, comments=tuple(comments)).separated()
        if self.options.hash_ids is None:
            rows = islice(text._comments_like_rows(), _LISTED_ROWS)
            settle(self.path, [Unused(Kind.HASH_ROW, row) for row in rows], self.options, say)
        return text

    def _comments_like_rows(self) -> Iterator[str]:
        """Those with a row's cells. Above the first row, one of unknown words is a header."""
        cells = {cell for row in self.top for cell in row.cells}
        firsts = [row.cells[0] for row in self.top]
        are_numbered = bool(firsts) and all(map(looks_numeric, firsts[1:] or firsts))
        for number, line in self.comments:
            if not _MAY_BE_ID.match(line):
                continue
            if not self.top:
                yield line
                continue
            first, *rest = next(replace(self, content=line.encode()).rows()).cells
            is_full = len(rest) + 1 == self.width or line.endswith("}")
            if not (is_full and any(rest)):
                continue
            if number > self.top[0].number:
                is_like_a_row = not (are_numbered and looks_numeric(first[1:]))
            else:
                has_data = any(cell in cells or looks_numeric(cell) for cell in rest)
                is_like_a_row = has_data and not are_numbered
            if is_like_a_row:
                yield line

    def below(self, header: Row) -> tuple["Text", list[str]]:
        """The text and its columns' names, where `header` is one cell short of the rows below it.

        R heads row names so. But under a single name, a comma or a space may be inside each cell.
        """
        rows = [row for row in self.top if row.number > header.number]
        firsts = [row.cells[0] for row in rows]
        decimal = self.options.decimal
        is_quoted = all(row.line.startswith('"') for row in rows)
        if len(header.cells) == 1 and not is_quoted:
            are_numbers = all(is_plain(row.line) for row in rows)
            is_counted = len(rows) > 1 and self.width > 1 and counts_rows(firsts)
            if self.separator == "," and are_numbers and is_counted and not decimal:
                cause = f"{self.path}: the first column may be an index, or a number's whole part"
                raise InvalidInputError(cause, "give --decimal point or --decimal comma")
            is_mark = self.separator == "," and are_numbers and decimal != "point"
            if is_mark or (self.separator == " " and not all(map(str.isdigit, firsts))):
                return replace(self, separator="\t"), header.cells
        is_short = all(len(row.cells) == len(header.cells) + 1 for row in rows)
        is_filled = is_quoted or any(row.cells[-1] for row in rows)
        if is_short and is_filled and len(set(firsts)) == len(rows):
            return self, ["", *header.cells]
        return self, header.cells


def read_texts(path: Path, options: FileOptions, max_bytes: int = MAX_BYTES) -> list[Text]:
    """The file's text, or that of each worksheet that is not empty."""
    if format_of(path) == "xlsx":
        worksheets = read_worksheets(path, options.decimal)
        texts = [Text(path, options, content, title) for title, content in worksheets.items()]
    else:
        texts = [Text(path, options, _as_utf_8(path, options.encoding, max_bytes))]
    texts = [text for text in texts if text.top]
    if not texts:
        raise InvalidInputError(f"{path} is empty")
    return texts


def one_worksheet(texts: list[Text], what: str, *remedies: str) -> Text:
    """Refuse to choose among several worksheets that have `what` is looked for."""
    titles = sorted({str(text.worksheet) for text in texts})
    if len(titles) > 1:
        cause = f"{texts[0].path}: the sheets {listed(titles)} each have {what}"
        raise InvalidInputError(cause, "save the right one in a file of its own", *remedies)
    return texts[0]


def _merit(text: Text) -> tuple[int, ...]:
    """How well its separator fits the text. The earlier of the three counts decides."""
    if text.width <= 1:
        return ()
    last_rows = text.top[1:][-3:] or text.top
    leaves_numbers = all(is_plain(cell) for row in last_rows for cell in row.cells)
    # A space may be inside a name, and a comma between two digits inside a number.
    is_sure = text.separator != " "
    if text.separator == ",":
        is_sure = bool(re.search(r"(?<!\d),|,(?!\d)", " ".join(row.line for row in text.top[-3:])))
    rows_alike = sum(len(row.cells) == text.width for row in text.top)
    return leaves_numbers, is_sure, rows_alike


def _as_utf_8(path: Path, encoding: str, max_bytes: int) -> bytes:
    """The text as UTF-8, with no byte-order mark, and a line feed at the end of each line."""
    with opened(path) as stream:
        refuse_past(path.stat().st_size, max_bytes, "bytes", "use a smaller file")
        data = stream.read(max_bytes)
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
