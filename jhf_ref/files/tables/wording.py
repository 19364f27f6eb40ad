"""A user's text: how it is compared, and how it is shown in a message."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeAlias

from jhf_ref.errors import JhfError

Say: TypeAlias = Callable[[str], None]  # Writes one line of a report.


class Flag(str):
    """A remedy that names an option of `jhf solve`."""


@contextmanager
def without_flags() -> Iterator[None]:
    """For callers that have no such options, keep only the remedies that change the file."""
    try:
        yield
    except JhfError as refusal:
        remedies = [remedy for remedy in refusal.remedies if not isinstance(remedy, Flag)]
        raise type(refusal)(refusal.cause, *remedies) from None


def visible(text: str) -> str:
    """One form for texts that look alike, whatever their kinds of space and of accent."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def folded(name: str) -> str:
    """A name as it looks, without its letter case."""
    return visible(name).casefold()


def quoted(text: str) -> str:
    """A user's text made fit for one line of a terminal."""
    return repr(text if len(text) <= 40 else text[:40] + "...")


def listed(texts: Sequence[str], limit: int = 8) -> str:
    """The first few `texts`, quoted."""
    rest = f" and {len(texts) - limit:,} more" if len(texts) > limit else ""
    return ", ".join(map(quoted, texts[:limit])) + rest


def rows_counted(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"
