"""A user's text: how it is shown in a message."""

import re
import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

Say: TypeAlias = Callable[[str], None]  # Writes one line of a report.

# GitHub obeys a line that starts with ::, and Azure and TeamCity obey ##name[ anywhere.
_LOG_COMMAND = re.compile(r"(?m)(^ *:(?=:)|#(?=#\w*\[))")


def printable(text: str) -> str:
    """`text` escaped so that no terminal, CI log or XML parser obeys any of it."""
    spelled = "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)
    return _LOG_COMMAND.sub(r"\1\\", spelled)


def say(line: str) -> None:
    print(printable(line), file=sys.stderr)


def quoted(text: str) -> str:
    """A user's text made fit for one line of a terminal."""
    return repr(text if len(text) <= 40 else text[:40] + "...")


def listed(texts: Sequence[str], limit: int = 8) -> str:
    """The first few `texts`, quoted."""
    rest = f" and {len(texts) - limit:,} more" if len(texts) > limit else ""
    return ", ".join(map(quoted, texts[:limit])) + rest


def counted(count: Any, noun: str = "row") -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
