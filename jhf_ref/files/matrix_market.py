"""Read Matrix Market.

SciPy's parser drops what follows a number, so that 0,25 is 0 and an integer 4e+05 is 4.
"""

from dataclasses import dataclass
from typing import IO

import numpy as np
from scipy import sparse

from jhf_ref.errors import InvalidInputError
from jhf_ref.files.formats import read_csv
from jhf_ref.validation import Array, Weights, refuse_past

_MAX_COMMENT_BYTES = 1_000_000  # above the sizes, and again above the first entry


@dataclass(frozen=True)
class Header:
    layout: str
    field: str
    is_triangle: bool
    shape: tuple[int, int]
    entries: int
    comments: list[str]

    @property
    def is_dense(self) -> bool:
        return self.layout == "array"

    @property
    def indices(self) -> int:
        """How many numbers of an entry say where it is."""
        return 0 if self.is_dense else 2

    @property
    def width(self) -> int:
        return self.indices if self.field == "pattern" else self.indices + 1


def read_header(stream: IO[bytes]) -> Header:
    banner = stream.readline(1000).decode("latin-1").lower().split()[2:5]
    if len(banner) != 3 or banner[0] not in ("array", "coordinate"):
        raise ValueError("its first line is no Matrix Market banner")
    layout, field, symmetry = banner
    if field == "complex" or symmetry == "skew-symmetric":
        raise InvalidInputError(f"it is {field} {symmetry}; weights are real and symmetric")
    is_triangle = symmetry != "general"
    sizes, comments = _next_numbers(stream)
    if len(sizes) != (3 if layout == "coordinate" else 2):
        raise ValueError("no line of sizes follows its banner")
    n, k, *stored = map(int, sizes)
    if layout == "coordinate":
        entries = stored[0]
    elif is_triangle:
        entries = n * (n + 1) // 2
    else:
        entries = n * k
    return Header(layout, field, is_triangle, (n, k), entries, comments)


def read_entries(stream: IO[bytes], header: Header, add_repeats: bool) -> Weights:
    """The matrix, from a stream that has been read up to the end of its `header`."""
    body = _body(stream, header)
    return _dense(body, header) if header.is_dense else _sparse(body, header, add_repeats)


def _next_numbers(stream: IO[bytes]) -> tuple[list[str], list[str]]:
    """The words of the next line that is not empty or a comment, and the comments above it."""
    comments = []
    start = stream.tell()
    while line := stream.readline(_MAX_COMMENT_BYTES + 1).decode("latin-1"):
        what = "bytes of comments, or of one line,"
        refuse_past(stream.tell() - start, _MAX_COMMENT_BYTES, what, "shorten them")
        if line.lstrip().startswith("%"):
            comments.append(line.strip())
        elif line.strip():
            return line.partition("%")[0].split(), comments
    return [], comments


def _body(stream: IO[bytes], header: Header) -> Array:
    """A row of numbers for each entry."""
    misfit = f"its entries are not those of the {header.layout} {header.field} matrix in its header"
    start = stream.tell()
    first, _ = _next_numbers(stream)
    if first and len(first) != header.width:  # pandas would make so many columns.
        raise ValueError(misfit)
    body = np.empty((0, header.width))
    if first:
        stream.seek(start)
        body = read_csv(
            stream,
            sep=r"\s+",
            dtype=float,
            nrows=header.entries + 1,
            comment="%",
            encoding="latin-1",
            na_values=["nan", "NaN"],
        ).to_numpy()
    if len(body) != header.entries:
        raise ValueError(
            f"it has {len(body):,} entries, and its header announces {header.entries:,}"
        )
    whole = body if "integer" in header.field else body[:, : header.indices]
    if not (np.rint(whole) == whole).all():
        raise ValueError(misfit)
    return body


def _dense(body: Array, header: Header) -> Array:
    """The file lists the columns in turn."""
    if not header.is_triangle:
        return body.reshape(header.shape[::-1]).T.copy()
    W = np.zeros(header.shape)
    upper = np.tri(len(W), dtype=bool).T
    W[upper] = body[:, 0]
    W.T[upper] = body[:, 0]
    return W


def _sparse(body: Array, header: Header, add_repeats: bool) -> Weights:
    places = body[:, :2]
    if not ((places >= 1) & (places <= header.shape)).all():
        raise ValueError(f"its indices are not all between 1 and {max(header.shape):,}")
    i, j = places.T.astype(np.int32) - 1
    values = np.ones(len(body)) if header.field == "pattern" else body[:, 2]
    if header.is_triangle:
        off = i != j
        i, j = np.r_[i, j[off]], np.r_[j, i[off]]
        values = np.r_[values, values[off]]
    W = sparse.csr_array((values, (i, j)), header.shape)
    if W.nnz < len(values) and not add_repeats:
        remedy = "give --repeats sum to add them up"
        if header.is_triangle:  # If both triangles are listed, the sum would double every edge.
            remedy = "a symmetric file lists one triangle only"
        raise InvalidInputError("an entry is given twice", remedy)
    return W
