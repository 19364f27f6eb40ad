"""What a long command shows: styled text, and its progress."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from jhf_ref.console.wording import printable


def show(text: str, style: str | None = None) -> None:
    """Print `text` as it is: no markup, no control characters, and no breaks in a command."""
    console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
    encodable = printable(text).encode(console.encoding, "backslashreplace")
    console.print(encodable.decode(console.encoding), style=style)


@contextmanager
def progress() -> Iterator[Callable[[str, int, int], None]]:
    """A function of what is being done, how much is done, and the total.

    A terminal gets a bar. A log gets a line at each new text or tenth, in case the job times out.
    """
    console = Console(stderr=True)
    logged = set[tuple[str, int]]()
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    bar = Progress(*columns, console=console, transient=True)
    task = bar.add_task("", total=None)

    def advance(text: str, done: int, total: int) -> None:
        bar.update(task, description=f"{text:<40.40}", completed=done, total=total)
        step = text, 10 * done // max(total, 1)
        if not console.is_terminal and step not in logged:
            logged.add(step)
            print(f"[{done}/{total}] {text}" if total else text, file=sys.stderr, flush=True)

    with bar if console.is_terminal else nullcontext():
        yield advance
