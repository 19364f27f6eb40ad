"""Rows of text, as a text file or a workbook gives them, and the limits on their size."""

import gc
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

MAX_BYTES = 100_000_000
MAX_CELLS = 30_000_000
HEADER_WITHIN = 100


class StoredNumber(str):
    """A cell that a workbook holds as a number, so that no decimal mark is in doubt."""


class UnsavedFormula(str):
    """A formula whose value the workbook does not hold."""


class Row(NamedTuple):
    """Stripped cells, and the number that an editor or a spreadsheet shows beside them."""

    number: int
    cells: list[str]


class Reading(NamedTuple):
    """One way to see a file as rows: its UTF-8 `text` by one delimiter, or one worksheet.

    Empty rows are left out, and `top` holds the first of the others.
    """

    top: list[Row]
    all_rows: Callable[[], Iterable[Row]]
    delimiter: str | None = None
    worksheet: str | None = None
    text: bytes = b""


@contextmanager
def collector_paused() -> Iterator[None]:
    """Rows hold no cycles, and looking for some takes most of the time to read a million."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def counts_rows(cells: Sequence[str], starts: Sequence[int] = (0, 1)) -> bool:
    """Whether the cells are 0, 1, 2, ... or 1, 2, 3, ..."""
    return any(all(cell == str(i) for i, cell in enumerate(cells, start)) for start in starts)
