"""Open a file, unpacking it within a limit, and tell its format by its first bytes."""

import bz2
import gzip
import io
import lzma
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Literal, TypeAlias
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import pandas as pd

from jhf_ref.errors import InvalidInputError, JhfError
from jhf_ref.validation import refuse_past

Format: TypeAlias = Literal["npy", "npz", "mtx", "xlsx", "text"]

MATRIX_FORMATS = ("npy", "npz", "mtx")
MAX_BYTES = 100_000_000  # of text, and of whatever is unpacked or piped

_NPY = b"\x93NUMPY"
_ZIP = b"PK\3\4"
_UNPACKERS: dict[bytes, Any] = {rb"\x1f\x8b": gzip, rb"BZh[1-9]": bz2, rb"\xfd7zXZ": lzma}
# Before 3.1, the default parser of pandas can be off in the last digit.
_IS_EXACT = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)


@contextmanager
def opened(path: Path, max_unpacked: int = 0, *, is_array: bool = False) -> Iterator[IO[bytes]]:
    """The file's bytes, decompressed. Whatever goes wrong in the block is put under its name.

    No parser sees a stream of unknown length, except that of an array, whose header limits it.
    """
    with _unpacking(path) as stream:
        is_plain_file = isinstance(stream, io.BufferedReader) and path.is_file()
        if is_plain_file or (is_array and stream.peek(len(_NPY)).startswith(_NPY)):
            yield stream
            return
        limit = max(max_unpacked, MAX_BYTES)
        content = stream.read(limit + 1)
        refuse_past(len(content), limit, "bytes or more, unpacked or piped,", "give a plain file")
        yield io.BytesIO(content)


def format_of(path: Path) -> Format:
    """A pipe can be read only once, and is text."""
    if path.is_fifo() or path.is_char_device():
        return "text"
    with _unpacking(path) as stream:
        start = stream.read(64)
    if start.startswith(_ZIP):
        with opened(path) as stream:
            names = ZipFile(stream).namelist()
        if any(name.endswith("workbook.xml") for name in names):
            return "xlsx"
        return "npz" if all(name.endswith(".npy") for name in names) else "text"
    if b"%matrixmarket" in start.lower() or path.suffix.lower() == ".mtx":
        return "mtx"
    return "npy" if start.startswith(_NPY) else "text"


def zip_archive(stream: IO[bytes]) -> ZipFile:
    """Python unpacks a block of any other method whole, whatever size the archive announces."""
    archive = ZipFile(stream)
    if any(each.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for each in archive.infolist()):
        raise InvalidInputError("it is zipped by a method other than deflate", "save it again")
    return archive


def read_csv(stream: Any, **settings: Any) -> Any:
    """pandas' parser, with no header or gap words of its own, and each float correctly rounded."""
    if not _IS_EXACT:
        settings["float_precision"] = "round_trip"
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        return pd.read_csv(stream, header=None, keep_default_na=False, **settings)


@contextmanager
def _unpacking(path: Path) -> Iterator[Any]:
    try:
        with path.open("rb") as file:
            unpackers = [each for magic, each in _UNPACKERS.items() if re.match(magic, file.peek())]
            yield unpackers[0].open(file) if unpackers else file
    except JhfError as refusal:
        raise type(refusal)(f"{path}: {refusal.cause}", *refusal.remedies) from None
    except MemoryError:
        raise
    except Exception as error:  # A damaged file makes the libraries raise a dozen kinds of error.
        reason = " ".join(str(getattr(error, "strerror", None) or error).split())
        raise InvalidInputError(f"{path} cannot be read: {reason[:200]}") from error
