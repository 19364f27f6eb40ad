"""Split a CSV, TSV or xlsx file into rows of text."""

import csv
import io
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from jhf_ref.errors import InvalidInputError
from jhf_ref.files.tables.rows import HEADER_WITHIN, MAX_BYTES, MAX_CELLS, Reading, Row
from jhf_ref.files.tables.wording import Flag
from jhf_ref.files.tables.workbooks import worksheets
from jhf_ref.validation import refuse_past

DELIMITERS = ",;\t|"
MAX_BULK_BYTES = 1_000_000_000
_OTHER_FORMATS = {".xls", ".xlsb", ".ods", ".numbers", ".parquet", ".json", ".gz", ".zip"}
_OTHER_FORMATS |= {".mat", ".rds", ".rda", ".rdata", ".jld2", ".h5", ".pkl", ".pt", ".npz", ".mtx"}


def readings(
    path: Path,
    encoding: str = "utf-8",
    worksheet: str | None = None,
    delimiters: str = DELIMITERS,
    *,
    bulk: bool = False,
) -> list[Reading]:
    """Every way to see the file as rows. The caller knows which of them makes sense.

    With `bulk` a text file may be larger, since the caller will not hold its cells one by one.
    """
    if path.suffix.lower() in _OTHER_FORMATS:
        raise InvalidInputError(f"{path}: save it as CSV, TSV or xlsx")
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        found = worksheets(path, _content(path, MAX_BYTES), worksheet)
    elif worksheet:
        raise InvalidInputError(f"{path} is no workbook, so drop --sheet")
    else:
        text = _decoded(path, encoding, MAX_BULK_BYTES if bulk else MAX_BYTES).encode()
        csv.field_size_limit(MAX_BYTES)
        for delimiter in "" if bulk else delimiters:
            if text.count(delimiter.encode()) + text.count(b"\n") > MAX_CELLS:
                cells = sum(map(len, csv.reader(lines(text), delimiter=delimiter)))
                refuse_past(cells, MAX_CELLS, f"cells in {path}", "use a smaller table")
        found = [_split_by(delimiter, path, text) for delimiter in delimiters]
    if not any(reading.top for reading in found):
        raise InvalidInputError(f"{path} is empty")
    return found


def lines(text: bytes) -> io.TextIOWrapper:
    """The lines of a reading's `text`, with their ends."""
    return io.TextIOWrapper(io.BytesIO(text), "utf-8", newline="")


def _content(path: Path, max_bytes: int) -> bytes:
    try:
        refuse_past(path.stat().st_size, max_bytes, f"bytes in {path}", "use a smaller file")
        return path.read_bytes()
    except OSError as error:
        raise InvalidInputError(f"{path} cannot be read: {error.strerror}") from None


def _decoded(path: Path, encoding: str, max_bytes: int) -> str:
    try:
        return _content(path, max_bytes).decode(encoding).removeprefix("\N{BYTE ORDER MARK}")
    except LookupError:
        raise InvalidInputError(f"--encoding {encoding!r} is not a known encoding") from None
    except UnicodeDecodeError as error:
        row = error.object.count(b"\n", 0, error.start) + 1
        raise InvalidInputError(
            f"{path}, row {row} is not {encoding} text",
            "save it as UTF-8",
            Flag("give --encoding (Windows programs write cp1252 or utf-16)"),
        ) from None


def _split_by(delimiter: str, path: Path, text: bytes) -> Reading:
    def rows(strict: bool) -> Iterator[Row]:
        source: Iterator[str] = lines(text)
        if delimiter == " ":  # Any run of white space is one separator.
            source = (line.replace("\t", " ").strip() for line in source)
        reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=strict)
        start = 1
        try:
            for cells in reader:
                if any(stripped := list(map(str.strip, cells))):
                    yield Row(start, stripped)
                start = reader.line_num + 1
        except csv.Error as error:
            if strict:  # Under a wrong delimiter an error means nothing.
                message = f"{path}, row {start}: a quotation mark is out of place ({error})"
                raise InvalidInputError(message) from None

    top = list(islice(rows(False), HEADER_WITHIN))
    return Reading(top, lambda: rows(True), delimiter, text=text)
