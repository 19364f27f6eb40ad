"""Read an array from a NumPy, SciPy or Matrix Market file. Nothing is ever unpickled."""

import io
import math
from dataclasses import dataclass
from pathlib import Path
from typing import IO
from zipfile import ZipFile

import numpy as np
from scipy import sparse

from jhf_ref.alignment import as_matrix
from jhf_ref.errors import InvalidInputError
from jhf_ref.files import matrix_market
from jhf_ref.files.formats import format_of, opened, zip_archive
from jhf_ref.validation import Array, Weights, refuse_past

MAX_STORED_ENTRIES = 400_000_000

_MAX_RATIO = 20  # of a Matrix Market file to its compressed size. Real ones shrink 3 to 6 times.
_MAX_HEADER_BYTES = 2**16  # of an .npy file. NumPy takes less, but only checks after reading.
_MAX_NAME_BYTES = 64  # of the name of a sparse format
_MAX_REPEATS = 10_000_000  # stored entries, beyond those that a sparse matrix has room for
_SPARSE_PARTS = {"format", "shape", "data", "indices", "indptr", "row", "col", "coords", "offsets"}


@dataclass(frozen=True)
class SizeLimits:
    """They are checked against a file's header, before any entry is read."""

    rows: int
    dense_entries: int = MAX_STORED_ENTRIES
    sparse_entries: int = MAX_STORED_ENTRIES

    def check_dense(self, shape: tuple[int, ...]) -> None:
        refuse_past(max(shape, default=0), self.rows, "vertices", "use a smaller graph")
        remedy = "if it is a graph, save it with scipy.sparse.save_npz"
        refuse_past(math.prod(shape), self.dense_entries, "stored entries in a dense array", remedy)

    def check_sparse(self, shape: tuple[int, ...], stored: int) -> None:
        refuse_past(max(shape, default=0), self.rows, "vertices", "use a smaller graph")
        most = min(self.sparse_entries, math.prod(shape) + _MAX_REPEATS)
        refuse_past(stored, most, "stored entries", "use a smaller graph")


def read_array(
    path: Path, limits: SizeLimits, *, add_repeats: bool = False
) -> tuple[Weights, list[str]]:
    """An array of real numbers, which is a `csr_array` if it is stored sparse; and any comments."""
    kind = format_of(path)
    if kind == "mtx":
        with opened(path, _MAX_RATIO * path.stat().st_size) as stream:
            header = matrix_market.read_header(stream)
            if header.is_dense:
                limits.check_dense(header.shape)
            else:
                limits.check_sparse(header.shape, header.entries)
            return matrix_market.read_entries(stream, header, add_repeats), header.comments
    with opened(path, is_array=True) as stream:
        array = _read_npz(stream, limits) if kind == "npz" else _read_npy(stream, limits)
    return array, []


def _read_npy(stream: IO[bytes], limits: SizeLimits) -> Array:
    limits.check_dense(_announced_shape(stream))
    stream.seek(0)
    return np.lib.format.read_array(stream, allow_pickle=False)


def _read_npz(stream: IO[bytes], limits: SizeLimits) -> Weights:
    archive = zip_archive(stream)
    names = [name.removesuffix(".npy") for name in archive.namelist()]
    if {"format", "shape"} <= set(names):
        _check_sparse_archive(archive, names, limits)
        stream.seek(0)
        matrix = sparse.load_npz(stream)
        if hasattr(matrix, "check_format"):
            matrix.check_format(full_check=True)  # Compiled code trusts the indices.
        return sparse.csr_array(as_matrix(matrix))
    if len(names) != 1:
        raise InvalidInputError(f"it holds {len(names)} arrays; save the matrix alone")
    return _read_npy(archive.open(f"{names[0]}.npy"), limits)


def _check_sparse_archive(archive: ZipFile, names: list[str], limits: SizeLimits) -> None:
    if others := set(names) - _SPARSE_PARTS - {"_is_array"}:
        cause = f"it holds {min(others)!r} beside a sparse matrix"
        raise InvalidInputError(cause, "save the matrix alone")
    sizes = {name: math.prod(_announced_shape(archive.open(f"{name}.npy"))) for name in names}
    if sizes["shape"] > 2:
        raise InvalidInputError("its shape is not that of a matrix")
    shape = np.lib.format.read_array(archive.open("shape.npy"))
    limits.check_sparse(tuple(map(int, shape)), max(sizes.values()))


def _announced_shape(stream: IO[bytes]) -> tuple[int, ...]:
    start = io.BytesIO(stream.read(_MAX_HEADER_BYTES))
    if np.lib.format.read_magic(start) == (1, 0):
        shape, _, dtype = np.lib.format.read_array_header_1_0(start)
    else:
        shape, _, dtype = np.lib.format.read_array_header_2_0(start)
    if dtype.hasobject:
        remedy = "save numbers with numpy.save or scipy.sparse.save_npz"
        raise InvalidInputError("it holds pickled objects", remedy)
    is_format_name = not shape and dtype.itemsize <= _MAX_NAME_BYTES
    if dtype.kind not in "biuf" and not is_format_name:
        raise InvalidInputError(f"it holds {dtype}, not real numbers")
    return shape
