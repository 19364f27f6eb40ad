"""What a file of values is expected to hold, and what it was found to hold."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from jhf_ref.console.wording import counted, listed, quoted
from jhf_ref.errors import InvalidInputError
from jhf_ref.files.accounting import Unused
from jhf_ref.files.cells import INDEX_NAMES, folded
from jhf_ref.files.names import are_numbers
from jhf_ref.validation import Array


@dataclass(frozen=True, eq=False)
class Expected:
    """The graph has `n` vertices if they are numbered in order, and `ids` if it is an edge list."""

    n: int | None = None
    ids: Array | None = None
    are_labels: bool = False
    are_classes: bool = False


@dataclass(frozen=True, eq=False)
class Values:
    """`rows` has shape (m,) or (m, k). `ids` and `names` are those of the rows and the columns.

    `id_name` heads the ids, and `header` names all of the file's columns.
    """

    path: Path
    rows: Array
    ids: Array | None = None
    id_name: str = ""
    names: list[str] | None = None
    header: list[str] = field(default_factory=list)
    unused: list[Unused] = field(default_factory=list)

    @property
    def is_index(self) -> bool:
        """Whether the ids may be mere row numbers that a program wrote."""
        return self.ids is not None and folded(self.id_name) in INDEX_NAMES

    @property
    def reading(self) -> str:
        """Which columns were read, for the report."""
        if not self.header:
            return "an array"
        columns = listed(self.names, 3) if self.names else counted(self.rows[0].size, "column")
        return columns if self.ids is None else f"{columns}, with the ids in {quoted(self.id_name)}"

    def is_by_position(self, n: int | None) -> bool:
        """Ids that count n rows from 0 or 1 say only that the rows are in order."""
        if self.ids is None:
            return True
        if n is None or not counts_from_0_or_1(self.ids):
            return False
        return n == len(self.ids) or self.is_index

    def by_position(self, n: int | None) -> Array:
        if self.ids is not None and not counts_from_0_or_1(self.ids):
            raise InvalidInputError(
                f"{self.path}: the index column does not count the rows from 0 or 1, so their "
                "order is in doubt",
                "save the rows in the order of the vertices",
                "head the column id, if it holds the vertices' numbers",
            )
        if n is not None and len(self.rows) != n:
            raise InvalidInputError(
                f"{self.path} has {len(self.rows):,} rows of values, but the graph has {n:,}",
                "give each vertex a row, with NaN where it has no value",
                "give the vertices in a column headed id",
                "if an edge list leaves out its first or last vertex, add a loop of weight 0 there",
            )
        return self.rows


def counts_from_0_or_1(ids: Array) -> bool:
    return are_numbers(ids) and ids[0] in (0, 1) and bool((np.diff(ids) == 1).all())
