"""Read an array from a `.npy`, `.npz` or Matrix Market file. Nothing is ever unpickled."""

import math
from pathlib import Path
from typing import IO
from zipfile import ZipFile

import numpy as np
from scipy import sparse

from jhf_ref.alignment import as_matrix
from jhf_ref.errors import InvalidInputError
from jhf_ref.files.formats import format_of, opened
from jhf_ref.validation import Weights, refuse_past

MAX_STORED_ENTRIES = 400_000_000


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
            shape, entries, banner = _matrix_market_header(stream)
            check_size(shape, entries if banner[0] == "coordinate" else None)
            return _matrix_market(stream, shape, entries, *banner)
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


def _matrix_market_header(stream: IO[bytes]) -> tuple[tuple[int, int], int, list[str]]:
    banner = stream.readline(1000).decode("latin-1").lower().split()[2:5]
    if len(banner) != 3 or banner[0] not in ("array", "coordinate"):
        raise ValueError("its first line is no Matrix Market banner")
    if banner[1] == "complex" or banner[2] == "skew-symmetric":
        raise InvalidInputError(f"it is {banner[1]} {banner[2]}; weights are real and symmetric")
    lines = (line.split() for line in iter(lambda: stream.readline(10**6), b""))
    n, k, *entries = map(int, next((x for x in lines if x and not x[0].startswith(b"%")), []))
    dense = n * k if banner[2] == "general" else n * (n + 1) // 2
    return (n, k), entries[0] if banner[0] == "coordinate" else dense, banner


def _matrix_market(
    stream: IO[bytes], shape: tuple[int, int], entries: int, layout: str, field: str, symmetry: str
) -> Weights:
    """SciPy's parser drops what follows a number, so that 0,25 is 0 and an integer 4e+05 is 4."""
    from jhf_ref.files.sheets import read_csv  # pandas is slow to import.

    indices, is_triangle = 2 * (layout == "coordinate"), symmetry != "general"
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


def read_matrix(path: Path, max_vertices: int, max_dense: int = MAX_STORED_ENTRIES) -> Weights:
    """`read_array`, if it is square. The entries are not checked."""
    W = read_array(path, max_vertices, max_dense)
    if W.ndim != 2 or not 0 < W.shape[0] == W.shape[1]:
        raise InvalidInputError(f"{path}: the matrix must be square, not of shape {W.shape}")
    return W
