"""The nonzero entries of a sparse W, in the order in which they are sent."""

from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias

import numpy as np
from pydantic import PlainSerializer, PlainValidator, WithJsonSchema
from scipy import sparse

from jhf_ref.validation import Array, Weights


@dataclass(frozen=True, eq=False)
class Edges:
    """Both directions and the loops. Arrays take a tenth of the memory that lists would."""

    rows: Array
    columns: Array
    weights: Array

    @classmethod
    def of(cls, W: Any) -> "Edges":
        """The entries of a dense or sparse matrix, row by row."""
        entries = sparse.coo_array(W, dtype=float)
        return cls(entries.row, entries.col, entries.data)

    def __len__(self) -> int:
        return len(self.weights)

    def __getitem__(self, chosen: Array) -> "Edges":
        return Edges(self.rows[chosen], self.columns[chosen], self.weights[chosen])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Edges) and self.tolist() == other.tolist()

    def tolist(self) -> list[tuple[int, int, float]]:
        columns = (self.rows.tolist(), self.columns.tolist(), self.weights.tolist())
        return list(zip(*columns, strict=True))

    def matrix(self, n: int) -> Weights:
        return sparse.csr_array((self.weights, (self.rows, self.columns)), shape=(n, n))


def _parsed(value: object) -> Edges:
    if isinstance(value, Edges):
        return value
    table = np.zeros((0, 3)) if value == [] else np.array(value)
    if table.dtype.kind not in "if" or table.shape[1:] != (3,) or not np.isfinite(table).all():
        raise ValueError("each edge must be [i, j, weight]")
    ends = table[:, :2].clip(-1, 2**53).astype(np.int64)
    if (ends != table[:, :2]).any() or (ends < 0).any():
        raise ValueError("the ends of an edge must be whole numbers, from 0")
    return Edges(ends[:, 0], ends[:, 1], table[:, 2].astype(float))


_TRIPLE = {"type": "array", "items": {"type": "number"}, "minItems": 3, "maxItems": 3}
EdgeList: TypeAlias = Annotated[
    Edges,
    PlainValidator(_parsed),
    PlainSerializer(lambda edges: list(map(list, edges.tolist()))),
    WithJsonSchema({"type": "array", "items": _TRIPLE}),
]
