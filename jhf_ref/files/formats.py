"""Tell a file's format by its first bytes, and read the arrays. Nothing is ever unpickled."""

import bz2
import gzip
import lzma
import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

import numpy as np
import pandas as pd
from scipy import sparse

from jhf_ref.alignment import as_matrix
from jhf_ref.errors import InvalidInputError, JhfError
from jhf_ref.files.options import DEFAULTS, FileOptions
from jhf_ref.files.wording import Say, counted
from jhf_ref.validation import Weights, refuse_past

MAX_STORED_ENTRIES = 400_000_000
MATRIX_FORMATS = ("npy", "npz", "mtx")

_UNPACKERS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh9": bz2, b"\xfd7zXZ": lzma}
# Before 3.1, the default parser of pandas can be off in the last digit.
_IS_EXACT = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """The file's bytes, decompressed. Whatever goes wrong in the block is put under its name."""
    try:
        with path.open("rb") as file:
            unpackers = [u for magic, u in _UNPACKERS.items() if file.peek().startswith(magic)]
            yield unpackers[0].open(file) if unpackers else file
    except JhfError as refusal:
        raise type(refusal)(f"{path}: {refusal.cause}", *refusal.remedies) from None
    except MemoryError:
        raise
    except Exception as error:  # A damaged file makes the libraries raise a dozen kinds of error.
        reason = " ".join(str(getattr(error, "strerror", None) or error).split())
        raise InvalidInputError(f"{path} cannot be read: {reason[:200]}") from error


def format_of(path: Path) -> str:
    """One of `MATRIX_FORMATS`, "xlsx" or "text". A pipe can be read only once, and is text."""
    if path.is_fifo() or path.is_char_device():
        return "text"
    with opened(path) as stream:
        if (start := stream.read(64)).startswith(b"PK\3\4"):
            names = ZipFile(stream).namelist()
            if any(name.endswith("workbook.xml") for name in names):
                return "xlsx"
            return "npz" if all(name.endswith(".npy") for name in names) else "text"
    if b"%matrixmarket" in start.lower() or path.suffix.lower() == ".mtx":
        return "mtx"
    return "npy" if start.startswith(b"\x93NUMPY") else "text"


def read_csv(stream: Any, **settings: Any) -> Any:
    """pandas' parser, with no header or gap words of its own, and each float correctly rounded."""
    settings |= {} if _IS_EXACT else {"float_precision": "round_trip"}
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        return pd.read_csv(stream, header=None, keep_default_na=False, **settings)


def read_matrix(
    path: Path,
    max_vertices: int,
    options: FileOptions = DEFAULTS,
    say: Say = lambda line: None,
    max_dense: int = MAX_STORED_ENTRIES,
) -> Weights:
    """`read_array`, if it is square. The entries are not checked."""
    if options.weight or options.no_weight or options.ends:
        raise InvalidInputError("--ends and --[no-]weight are for an edge list, not a matrix")
    W = read_array(path, max_vertices, max_dense)
    if W.ndim != 2 or not 0 < W.shape[0] == W.shape[1]:
        raise InvalidInputError(f"{path}: the matrix must be square, not of shape {W.shape}")
    entries = W.count_nonzero() if sparse.issparse(W) else np.count_nonzero(W)
    say(f"{path}: a matrix on {W.shape[0]:,} vertices, with {counted(entries, 'nonzero weight')}")
    return W


def read_array(path: Path, max_rows: int, max_dense: int = MAX_STORED_ENTRIES) -> Weights:
    """A NumPy array of real numbers, or a `csr_array` if it is stored sparse.

    Its size is checked from the header, before any entry is read. `max_dense` counts entries.
    """

    def check_size(shape: tuple[int, ...], stored: int | None = None) -> None:
        refuse_past(max(shape, default=0), max_rows, "vertices", "use a smaller graph")
        if stored is None:
            what = "stored entries in a dense matrix"
            refuse_past(math.prod(shape), max_dense, what, "save it with scipy.sparse.save_npz")
        refuse_past(stored or 0, MAX_STORED_ENTRIES, "stored entries", "use a smaller graph")

    kind = format_of(path)
    with opened(path) as stream:
        if kind == "mtx":
            return _matrix_market(stream, check_size)
        if kind == "npz":
            names = (archive := ZipFile(stream)).namelist()
            if {"format.npy", "shape.npy"} <= set(names):
                stored = max(math.prod(_announced_shape(archive.open(name))) for name in names)
                check_size((), stored)
                check_size(tuple(np.lib.format.read_array(archive.open("shape.npy"))), stored)
                stream.seek(0)
                if hasattr(matrix := sparse.load_npz(stream), "check_format"):
                    matrix.check_format(full_check=True)  # Compiled code trusts the indices.
                return sparse.csr_array(as_matrix(matrix))
            if len(names) != 1:
                raise InvalidInputError(f"it holds {len(names)} arrays; save the matrix alone")
            stream = archive.open(names[0])
        check_size(_announced_shape(stream))
        stream.seek(0)
        return np.lib.format.read_array(stream, allow_pickle=False)


def _announced_shape(stream: IO[bytes]) -> tuple[int, ...]:
    npy = np.lib.format
    is_first_version = npy.read_magic(stream) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    if dtype.hasobject:
        remedy = "save numbers with numpy.save or scipy.sparse.save_npz"
        raise InvalidInputError("it holds pickled objects", remedy)
    if dtype.kind not in "biuf" and (shape or dtype.itemsize > 64):  # A format's name is text.
        raise InvalidInputError(f"it holds {dtype}, not real numbers")
    return shape


def _matrix_market(stream: IO[bytes], check_size: Callable[..., None]) -> Weights:
    """SciPy's parser drops what follows a number, so that 0,25 is 0 and an integer 4e+05 is 4."""
    banner = stream.readline(1000).decode("latin-1").lower().split()[2:5]
    if len(banner) != 3 or banner[0] not in ("array", "coordinate"):
        raise ValueError("its first line is no Matrix Market banner")
    layout, field, symmetry = banner
    if field == "complex" or symmetry == "skew-symmetric":
        raise InvalidInputError(f"it is {field} {symmetry}; weights are real and symmetric")
    lines = (line.split() for line in iter(lambda: stream.readline(10**6), b""))
    n, k, *stored = map(int, next((x for x in lines if x and not x[0].startswith(b"%")), []))
    shape, indices, is_triangle = (n, k), 2 * (layout == "coordinate"), symmetry != "general"
    entries = stored[0] if indices else n * (n + 1) // 2 if is_triangle else n * k
    check_size(shape, entries if indices else None)
    body = np.empty((0, width := indices + (field != "pattern")))
    if entries:
        settings = {"comment": "%", "encoding": "latin-1", "na_values": ["nan", "NaN"]}
        body = read_csv(stream, sep=r"\s+", dtype=float, nrows=entries + 1, **settings).to_numpy()
    if len(body) != entries:
        raise ValueError(f"it has {len(body):,} entries, and its header announces {entries:,}")
    whole = body if "integer" in field else body[:, :indices]
    if body.shape[1] != width or not (np.rint(whole) == whole).all():
        raise ValueError(f"its entries are not those of the {layout} {field} matrix in its header")
    if layout == "array":  # It lists the columns in turn.
        if not is_triangle:
            return body.reshape(shape[::-1]).T.copy()
        W, upper = np.zeros(shape), np.tri(shape[0], dtype=bool).T
        W[upper] = W.T[upper] = body[:, 0]
        return W
    if not ((body[:, :2] >= 1) & (body[:, :2] <= shape)).all():
        raise ValueError(f"its indices are not all between 1 and {max(shape):,}")
    i, j = body[:, :2].T.astype(np.int32) - 1
    values = np.ones(entries) if field == "pattern" else body[:, 2]
    if is_triangle:
        off = i != j
        i, j, values = np.r_[i, j[off]], np.r_[j, i[off]], np.r_[values, values[off]]
    if (W := sparse.csr_array((values, (i, j)), shape)).nnz < len(values):
        raise InvalidInputError("an entry is given twice; a symmetric file lists one triangle only")
    return W
