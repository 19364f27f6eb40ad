"""`jhf oracle`: grade an implementation against the golden vectors."""

import random
import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from jhf_ref.errors import InvalidInputError
from jhf_ref.files.command import fail, hypothesis_in_scratch
from jhf_ref.files.writing import refuse_overwriting

__all__ = ["app"]

app = typer.Typer(
    help="Grade an implementation, in any language. Exit 0: pass; 1: a mismatch; 2: no verdict.",
    no_args_is_help=True,
)

_Command = Annotated[
    list[str] | None,
    Argument(metavar="-- COMMAND", help="The program to grade. No shell is involved."),
]
_Tiers = Annotated[
    list[str] | None,
    Option("--tier", metavar="TIER", help="core (the default), hard, refusal or real. Repeatable."),
]
_Ops = Annotated[
    list[str] | None,
    Option("--op", metavar="NAME", help="Only this operation; it must be declared. Repeatable."),
]
_Patterns = Annotated[
    list[str] | None,
    Option("--case", metavar="ID", help="Only this id, in which * matches anything. Repeatable."),
]
_Vectors = Annotated[
    list[Path] | None,
    Option("--vectors", help="A vector file, such as one that fuzz saved. Repeatable."),
]
_Timeout = Annotated[float, Option(help="Seconds for each reply; three times that to start.")]


@app.command()
def check(
    command: _Command = None,
    tiers: _Tiers = None,
    ops: _Ops = None,
    patterns: _Patterns = None,
    vectors: _Vectors = None,
    results: Annotated[Path | None, Option(help="Grade saved replies, not a program.")] = None,
    known_failures: Annotated[Path | None, Option(help="A TOML file of ids and reasons.")] = None,
    timeout: _Timeout = 10,
    json: Annotated[Path | None, Option(help="Write the report here as JSON.")] = None,
    junit: Annotated[Path | None, Option(help="Write the report here as JUnit XML.")] = None,
    verbose: Annotated[bool, Option("--verbose", help="Show every failure, not ten.")] = False,
) -> None:
    """Grade a program on the golden vectors."""
    from jhf_ref.oracle.documents import write
    from jhf_ref.oracle.runs import commands, terminal

    with _harness():
        refuse_overwriting([json, junit], [results, known_failures, *(vectors or [])])
        subject = commands.Subject(command or [], timeout, results)
        selection = commands.Selection(tiers or [], ops or [], patterns or [], vectors or [])
        report = commands.check(subject, selection, known_failures)
        for path, text in ((json, report.as_json), (junit, report.as_junit)):
            if path:
                write(path, text())
        terminal.show(report, every_failure=verbose)
    raise typer.Exit(0 if report.passed else 1)


@app.command()
def fuzz(
    command: Annotated[list[str], Argument(metavar="-- COMMAND", help="The program to grade.")],
    ops: _Ops = None,
    examples: Annotated[int, Option(min=1, help="Graphs to draw for each operation.")] = 50,
    seed: Annotated[int | None, Option(help="Repeat an earlier run.")] = None,
    save: Annotated[Path, Option(help="The folder for a failing vector.")] = Path(),
    timeout: _Timeout = 10,
) -> None:
    """Grade a program on fresh graphs, and save the smallest one that it fails."""
    from jhf_ref.oracle.runs import commands

    with _harness(), hypothesis_in_scratch():
        seed = random.randrange(10**9) if seed is None else seed
        passed = commands.fuzz(commands.Subject(command, timeout), ops or [], examples, seed, save)
    raise typer.Exit(0 if passed else 1)


@app.command()
def requests(
    tiers: _Tiers = None,
    ops: _Ops = None,
    patterns: _Patterns = None,
    vectors: _Vectors = None,
    edges: Annotated[bool, Option("--edges", help="Give W as a list of entries.")] = False,
) -> None:
    """Print the lines that check would send, to run a program elsewhere or in a debugger."""
    from jhf_ref.oracle.runs import commands

    with _harness():
        selection = commands.Selection(tiers or [], ops or [], patterns or [], vectors or [])
        sys.stdout.writelines(commands.requests(selection, edges=edges))


@app.command()
def export(folder: Annotated[Path, Argument(metavar="DIR")]) -> None:
    """Write the golden vectors and their JSON Schema into a folder."""
    from jhf_ref.oracle.runs import terminal
    from jhf_ref.oracle.vectors import suite

    with _harness():
        for path in suite.export(folder):
            terminal.say(str(path))


@app.command()
def serve() -> None:
    """Answer the protocol on stdin and stdout with this package's float64 path."""
    from jhf_ref.oracle.programs.serve import serve

    for line in serve(sys.stdin.buffer):
        print(line, end="", flush=True)


@contextmanager
def _harness() -> Iterator[None]:
    """Exit 2 on any fault of ours, since 1 would blame the program; unwind on a signal."""
    from jhf_ref.oracle.documents import HarnessError, printable

    endings = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]
    handlers = {each: signal.signal(each, lambda n, _: sys.exit(128 + n)) for each in endings}
    try:
        yield
    except (HarnessError, InvalidInputError) as error:
        fail(printable(str(error)))
    except BrokenPipeError:
        raise  # typer ends quietly when, say, `head` has seen enough
    except Exception:
        traceback.print_exc()
        raise typer.Exit(2) from None
    finally:
        for each, handler in handlers.items():
            signal.signal(each, handler)
