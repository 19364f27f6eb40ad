"""`jhf oracle`: grade an implementation against the golden vectors."""

import gc
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from jhf_ref.console.command import App, fail, hypothesis_in_scratch
from jhf_ref.console.options import with_options
from jhf_ref.console.signals import on_signals
from jhf_ref.console.wording import printable
from jhf_ref.oracle.options import CheckOptions, FuzzOptions, Selection

_SIGNALED = 128  # As in a shell, the status after a signal is this plus its number.

app = App(
    help="Grade an implementation, in any language. Exit 0: pass; 1: a mismatch; 2: no verdict.",
    no_args_is_help=True,
)


@contextmanager
def _unwinding() -> Iterator[None]:
    """A signal unwinds the command, so that the graded program is stopped too."""

    def interrupt(number: int, _: object) -> None:
        raise KeyboardInterrupt(number)  # Hypothesis would take SystemExit for a failing example.

    try:
        with on_signals(interrupt, "SIGTERM", "SIGHUP"):
            yield
    except KeyboardInterrupt as stop:
        number = stop.args[0] if stop.args else signal.SIGINT
        fail("the run was interrupted", _SIGNALED + number)


@app.command()
@with_options
def check(options: CheckOptions) -> None:
    """Grade a program on the golden vectors."""
    from jhf_ref.oracle.runs.checking import check

    with _unwinding():
        passed, failed = check(options)
        if options.shrink and failed:
            from jhf_ref.cli.oracle_shrinking import shrink_one

            shrink_one(failed, options)
    raise typer.Exit(0 if passed else 1)


@app.command()
@with_options
def fuzz(options: FuzzOptions) -> None:
    """Grade a program on fresh graphs, and save the smallest one that it fails."""
    with _unwinding(), hypothesis_in_scratch():
        from jhf_ref.oracle.runs.fuzzing import fuzz

        passed = fuzz(options)
    raise typer.Exit(0 if passed else 1)


@app.command()
@with_options
def requests(
    options: Selection,
    edges: Annotated[bool, typer.Option("--edges", help="Give W as a list of entries.")] = False,
) -> None:
    """Print the lines that check would send, to run a program elsewhere or in a debugger."""
    from jhf_ref.oracle.programs import protocol
    from jhf_ref.oracle.suite import Suite

    entries = Suite(options).for_features()
    hello = protocol.Hello(name="", ops=[], edges=edges)
    sys.stdout.write(protocol.line(protocol.GREETING))
    for case in filter(hello.can_be_sent, (entry.build() for entry in entries)):
        sys.stdout.write(protocol.request(case, hello))


@app.command()
def export(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Write the golden vectors and their JSON Schema into a folder."""
    from jhf_ref.oracle import suite

    with _unwinding():
        for path in suite.export(folder):
            print(printable(str(path)))


@app.command()
def serve() -> None:
    """Answer the protocol on stdin and stdout with this package's float64 path."""
    from jhf_ref.oracle.programs.server import serve

    gc.disable()  # It would walk a request's million edges again and again while they are read.
    try:
        for line in serve(sys.stdin.buffer):
            print(line, end="", flush=True)
            gc.collect(1)
    finally:
        gc.enable()
