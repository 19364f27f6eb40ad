"""A user's text: how it is compared, and how it is shown in a message."""

import sys
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from jhf_ref.files.writing import printable

Say: TypeAlias = Callable[[str], None]  # Writes one line of a report.


def say(line: str) -> None:
    print(printable(line), file=sys.stderr)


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


def counted(count: Any, noun: str = "row") -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
