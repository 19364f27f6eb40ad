"""Read a weight matrix from a `.npy`, `.npz` or `.mtx` file. Nothing is ever unpickled."""

import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from zipfile import ZipFile

import numpy as np
from scipy import io, sparse

from jhf_ref.errors import InvalidInputError, JhfError
from jhf_ref.validation import Array, Weights, refuse_past

__all__ = ["MATRIX_SUFFIXES", "MAX_STORED_ENTRIES", "read_array", "read_matrix"]

MAX_STORED_ENTRIES = 400_000_000
_INSTEAD = "use a smaller graph"


def read_matrix(path: Path, *, max_vertices: int) -> Weights:
    """The square matrix in `path`: a NumPy array, or a `csr_array` if it is stored sparse.

    Its size is checked from the header, before any entry is read. The entries are not checked.
    """
    reader = _READERS.get(path.suffix.lower())
    if reader is None:
        raise InvalidInputError(f"{path} is not a .npy, .npz or .mtx file; numpy.save writes one")
    with _reading(path):
        return reader(path, max_vertices)


def read_array(path: Path) -> Array:
    """The real numbers in a `.npy` file, in any shape."""
    with _reading(path), path.open("rb") as stream:
        entries = math.prod(_announced_shape(stream))
        refuse_past(entries, MAX_STORED_ENTRIES, "stored entries", "use a smaller array")
        stream.seek(0)
        array: Array = np.lib.format.read_array(stream, allow_pickle=False)
        if array.dtype.kind not in "biuf":
            raise InvalidInputError(f"it holds {array.dtype}, not real numbers")
        return array if array.dtype.kind == "f" else array.astype(float)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except JhfError as refusal:
        raise type(refusal)(f"{path}: {refusal.cause}", *refusal.remedies) from None
    except Exception as error:  # A damaged file makes these readers raise a dozen kinds of error.
        reason = " ".join(str(getattr(error, "strerror", None) or error).split())
        raise InvalidInputError(f"{path} cannot be read as {path.suffix}: {reason}") from error


def _read_npy(path: Path, max_vertices: int) -> Weights:
    with path.open("rb") as stream:
        return _read_dense(stream, max_vertices)


def _read_npz(path: Path, max_vertices: int) -> Weights:
    with ZipFile(path) as archive:
        names = archive.namelist()
        if {"format.npy", "shape.npy"} <= set(names):
            _check_sparse_archive(archive, max_vertices)
            return _as_csr(sparse.load_npz(path))
        if len(names) != 1:
            raise InvalidInputError(f"it holds {len(names)} arrays; save the matrix alone")
        with archive.open(names[0]) as stream:
            return _read_dense(stream, max_vertices)


def _read_mtx(path: Path, max_vertices: int) -> Weights:
    n, columns, entries, layout, field, symmetry = io.mminfo(path)
    _check_size((n, columns), entries, max_vertices)
    if field == "complex" or symmetry == "skew-symmetric":
        raise InvalidInputError(f"it is {field} {symmetry}; weights are real and symmetric")
    is_triangle = symmetry != "general"
    if layout == "array":
        entries = n * (n + 1) // 2 if is_triangle else n * n
    # SciPy's own parser drops what follows a number, so that 0,25 is 0 and an integer 4e+05 is 4.
    with path.open(encoding="latin-1") as file, warnings.catch_warnings(action="ignore"):
        next(line for line in file if line.strip() and not line.lstrip().startswith("%"))
        body = np.loadtxt(file, comments="%", ndmin=2)
    if len(body) != entries:
        raise ValueError(f"it has {len(body):,} entries, and its header announces {entries:,}")
    width = 2 * (layout == "coordinate") + (field != "pattern")
    body = body if entries else np.empty((0, width))
    whole = body if "integer" in field else body[:, : 2 * (layout == "coordinate")]
    if body.shape[1] != width or not (np.rint(whole) == whole).all():
        raise ValueError(f"its entries are not those of the {layout} {field} matrix in its header")

    if layout == "array":  # It lists the columns in turn.
        if not is_triangle:
            return body.reshape(n, n).T
        W = np.zeros((n, n))
        upper = np.tri(n, dtype=bool).T
        W[upper] = W.T[upper] = body[:, 0]
        return W
    if entries and not 1 <= whole[:, :2].min() <= whole[:, :2].max() <= n:
        raise ValueError(f"its indices are not all between 1 and {n:,}")
    i, j = body[:, :2].T.astype(np.int32) - 1
    values = np.ones(entries) if field == "pattern" else body[:, 2]
    if is_triangle:
        off = i != j
        i, j, values = np.r_[i, j[off]], np.r_[j, i[off]], np.r_[values, values[off]]
    if (W := sparse.csr_array((values, (i, j)), (n, n))).nnz < len(values):
        raise InvalidInputError("an entry is given twice; a symmetric file lists one triangle only")
    return W


def _read_dense(stream: IO[bytes], max_vertices: int) -> Weights:
    shape = _announced_shape(stream)
    _check_size(shape, math.prod(shape), max_vertices)
    stream.seek(0)
    return np.lib.format.read_array(stream, allow_pickle=False)


def _check_sparse_archive(archive: ZipFile, max_vertices: int) -> None:
    entries = 0
    for name in archive.namelist():
        with archive.open(name) as stream:
            entries = max(entries, math.prod(_announced_shape(stream)))
    refuse_past(entries, MAX_STORED_ENTRIES, "stored entries", _INSTEAD)
    with archive.open("shape.npy") as stream:
        shape = np.lib.format.read_array(stream, allow_pickle=False)
    _check_size(tuple(shape.tolist()), entries, max_vertices)


def _announced_shape(stream: IO[bytes]) -> tuple[int, ...]:
    npy = np.lib.format
    is_first_version = npy.read_magic(stream) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    if dtype.hasobject:
        raise InvalidInputError(
            "it holds pickled objects; save numbers with numpy.save or scipy.sparse.save_npz"
        )
    return shape


def _check_size(shape: tuple[int, ...], entries: int, max_vertices: int) -> None:
    if len(shape) != 2 or shape[0] != shape[1] or not shape[0]:
        raise InvalidInputError(f"the matrix must be square, not of shape {shape}")
    refuse_past(shape[0], max_vertices, "vertices", _INSTEAD)
    refuse_past(entries, MAX_STORED_ENTRIES, "stored entries", _INSTEAD)


def _as_csr(matrix: Weights) -> Weights:
    if hasattr(matrix, "check_format"):  # SciPy's compiled code trusts the stored indices.
        matrix.check_format(full_check=True)
    return sparse.csr_array(matrix)


_READERS: dict[str, Callable[[Path, int], Weights]] = {
    ".npy": _read_npy,
    ".npz": _read_npz,
    ".mtx": _read_mtx,
}
MATRIX_SUFFIXES = frozenset(_READERS)
