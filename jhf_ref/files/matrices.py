"""Read a weight matrix from a `.npy`, `.npz` or `.mtx` file. Nothing is ever unpickled."""

import math
import warnings
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import IO
from zipfile import ZipFile

import numpy as np
from scipy import io, sparse

from jhf_ref.errors import InvalidInputError, JhfError
from jhf_ref.validation import Weights, refuse_past

__all__ = ["MATRIX_SUFFIXES", "MAX_STORED_ENTRIES", "read_matrix"]

MAX_STORED_ENTRIES = 400_000_000
_INSTEAD = "use a smaller graph"


def read_matrix(path: Path, *, max_vertices: int) -> Weights:
    """The square matrix in `path`: a NumPy array, or a `csr_array` if it is stored sparse.

    Its size is checked from the header, before any entry is read. The entries are not checked.
    """
    reader = _READERS.get(path.suffix.lower())
    if reader is None:
        raise InvalidInputError(f"{path} is not a .npy, .npz or .mtx file; numpy.save writes one")
    try:
        return reader(path, max_vertices)
    except JhfError as refusal:
        raise type(refusal)(f"{path}: {refusal}") from None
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
    found = _count_entries(path, layout, field) if entries else 0
    # SciPy fills a truncated triangle with zeros, and says nothing.
    if (layout, symmetry) == ("array", "symmetric") and found < n * (n + 1) // 2:
        raise EOFError(f"it ends after {found} of {n * (n + 1) // 2} entries")
    matrix = io.mmread(path, spmatrix=False)
    if not sparse.issparse(matrix):
        return matrix
    if (summed := _as_csr(matrix)).nnz < matrix.nnz:
        raise InvalidInputError("an entry is given twice; a symmetric file lists one triangle only")
    return summed


def _count_entries(path: Path, layout: str, field: str) -> int:
    """NumPy parses them first: SciPy drops what follows a number, and so reads 0,25 as 0."""
    with path.open(encoding="latin-1") as file, warnings.catch_warnings(action="ignore"):
        lines = (line for line in file if line.strip() and not line.lstrip().startswith("%"))
        body = np.loadtxt(islice(lines, 1, None), comments="%", ndmin=2)
    width = 2 * (layout == "coordinate") + {"pattern": 0, "complex": 2}.get(field, 1)
    if body.size and (body.shape[1] != width or ("integer" in field and (body % 1).any())):
        raise ValueError(f"its entries are not those of the {layout} {field} matrix in its header")
    return len(body)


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
