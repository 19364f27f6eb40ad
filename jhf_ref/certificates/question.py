"""What a verdict is about, as a hash and as the fields of a certificate."""

import hashlib
import math
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from scipy import sparse

from jhf_ref.methods import Estimator
from jhf_ref.problem import Problem
from jhf_ref.validation import Array, Weights
from jhf_ref.validation.arrays import as_fraction

Judged: TypeAlias = Literal["scores", "scores and classes", "classes"]

_EDGE = np.dtype([("i", "<i4"), ("j", "<i4"), ("weight", "<f8")])
_ENTRIES_AT_ONCE = 2**17


@dataclass(frozen=True, eq=False)
class Question:
    """Whether `answer`, of shape (n, k) and of the caller's type, is the fit to `problem`.

    If `classes` are given, the problem's labels are their indicators, and the answer is a column of
    their numbers, with NaN for any other.
    """

    problem: Problem
    estimator: Estimator
    tolerance: float
    judged: Judged
    answer: Array
    classes: tuple[Any, ...] | None = None

    @property
    def y(self) -> Array:
        """Shaped like the answer, with NaN at the unlabeled vertices."""
        if self.classes is None:
            return self.problem.y
        return self.problem.y @ np.arange(len(self.classes))[:, None]

    def edges(self) -> Iterator[Array]:
        """The nonzero weights in order, a strip at a time; of a symmetric W, those with i ≤ j."""
        W = self.problem.W
        n = self.problem.n
        height = max(1, _ENTRIES_AT_ONCE * n // W.size)
        for top in range(0, n, height):
            i, j, weights = _entries(W[top : top + height], top, is_whole=self.problem.directed)
            edges = np.empty(len(weights), _EDGE)
            edges["i"] = i
            edges["j"] = j
            edges["weight"] = weights
            yield edges

    def input_hash(self) -> str:
        """The SHA-256 of W, y and the answer, whatever held them."""
        n, k = self.answer.shape
        digest = hashlib.sha256(struct.pack("<ii?", n, k, self.problem.directed))
        height = max(1, _ENTRIES_AT_ONCE // k)
        for table in (self.y, self.answer):
            for top in range(0, n, height):
                strip = table[top : top + height].astype("<f8", order="C")
                strip[np.isnan(strip)] = math.nan  # There are many, which differ in their bits.
                digest.update(strip.data)
        for edges in self.edges():
            digest.update(edges.data)
        for place, quotient in self._quotients():
            digest.update(f"{place:x}:{quotient};".encode())
        return digest.hexdigest()

    def _quotients(self) -> Iterator[tuple[int, str]]:
        """The entries of the answer that are no float64, each with its place, row by row."""
        if self.answer.dtype == np.float64:
            return
        entries = self.answer.ravel()
        places = np.arange(entries.size)
        if entries.dtype != object:
            rounded = entries.astype(float)
            # NumPy rounds a long integer before it compares.
            may_differ = (rounded != entries) | (np.abs(rounded) >= 2**53)
            places = np.flatnonzero(may_differ & np.isfinite(rounded))
        for place, entry in zip(places.tolist(), entries[places].tolist(), strict=True):
            written = _exactly(entry)
            if isinstance(written, str) and "/" in written:
                yield place, written

    def fields(self) -> dict[str, Any]:
        """As JSON values."""
        is_flat = self.problem.single_response or self.classes is not None
        y = [None if math.isnan(row[0]) else row[0] if is_flat else row for row in self.y.tolist()]
        answer = [list(map(_exactly, row)) for row in self.answer.tolist()]
        return {
            "judged": self.judged,
            "method": self.estimator.method.name,
            "parameters": {name: _exactly(x) for name, x in self.estimator.keywords.items()},
            "tolerance": self.tolerance,
            **({} if self.classes is None else {"classes": list(map(str, self.classes))}),
            "directed": bool(self.problem.directed),
            "edges": [list(edge) for edges in self.edges() for edge in edges.tolist()],
            "y": y,
            "answer": [row[0] for row in answer] if is_flat else answer,
        }


def _entries(strip: Weights, top: int, *, is_whole: bool) -> tuple[Array, Array, Array]:
    """Each i, j and wᵢⱼ ≠ 0 of the rows from `top` on; unless it `is_whole`, those with i ≤ j."""
    i = np.arange(top, top + strip.shape[0], dtype=np.int32)
    if sparse.issparse(strip):
        strip = strip.sorted_indices()
        i, j, weights = i.repeat(np.diff(strip.indptr)), strip.indices, strip.data
    else:
        i, j, weights = i[:, None], np.arange(strip.shape[1], dtype=np.int32), strip
    kept = weights != 0
    if not is_whole:
        kept &= i <= j
    i, j = np.broadcast_arrays(i, j)
    return i[kept], j[kept], weights[kept]


def _exactly(value: Any) -> float | str | None:
    """A real number of any type, as the checker's `score` reads it."""
    rounded = float(value)
    if math.isnan(rounded):
        return None
    if math.isinf(rounded):
        return str(rounded)
    if isinstance(value, float):
        return rounded
    ratio = as_fraction(value)
    return rounded if ratio == rounded else f"{ratio.numerator:x}/{ratio.denominator:x}"
