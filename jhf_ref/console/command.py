"""A command's exit status, its standard streams, and its scratch folder."""

import io
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from tempfile import TemporaryDirectory
from typing import Any, NoReturn, TextIO

import typer

from jhf_ref.console.wording import printable
from jhf_ref.errors import HarnessError, JhfError, MissingExtraError


def fail(reason: object, status: int = 2) -> NoReturn:
    """Give the reason on stderr, with no traceback. Status 1 is kept for a command's verdict."""
    typer.echo(f"error: {printable(str(reason))}", err=True)
    raise typer.Exit(status) from None


@contextmanager
def _errors_as_status_2() -> Iterator[None]:
    """Python's own status for a crash is 1, which every command here uses for a verdict."""
    try:
        yield
    except (typer.Exit, typer.BadParameter):
        raise
    except (JhfError, HarnessError, MissingExtraError, OSError) as error:
        fail(error)
    except MemoryError:
        fail("there is not enough memory for this input")
    except Exception:
        typer.echo(printable(traceback.format_exc()), err=True, nl=False)
        fail("this is a fault in jhf-ref or in code that it ran, and no verdict")


class App(typer.Typer):
    """Commands that exit 2 on any error, and cannot lose their output unnoticed.

    A failed write to stdout does not interrupt the work, so reports are still saved. The command
    then ends with one line and status 2. A reader that left early, as `head` does, is no failure.
    """

    def command(self, *args: Any, **kwargs: Any) -> Callable[[Any], Any]:
        register = super().command(*args, **kwargs)
        return lambda function: register(_errors_as_status_2()(function))

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if sys.stdout is not sys.__stdout__ or sys.stderr is not sys.__stderr__:
            return super().__call__(*args, **kwargs)  # Whoever replaced the streams minds them.
        out = _Sink(sys.stdout)
        err = _Sink(sys.stderr)
        with redirect_stdout(out.text), redirect_stderr(err.text):
            try:
                return super().__call__(*args, **kwargs)
            finally:
                out.text.flush()
                if out.error and not isinstance(out.error, BrokenPipeError):
                    typer.echo(f"error: stdout cannot be written: {out.error.strerror}", err=True)
                    sys.exit(2)


class _Sink(io.FileIO):
    """A standard stream that keeps its first error, and drops what comes after it.

    Its buffer repeats a short write, which Python's own streams do not under PYTHONUNBUFFERED.
    """

    def __init__(self, stream: TextIO | None) -> None:
        self.error: OSError | None = None
        if stream:
            stream.flush()
        # A stream that was closed at the start is None. Its stand-in refuses every write too.
        descriptor = stream.fileno() if stream else os.open(os.devnull, os.O_RDONLY)
        super().__init__(descriptor, "w", closefd=False)
        encoding = stream.encoding if stream else "utf-8"
        buffer = io.BufferedWriter(self)
        self.text = io.TextIOWrapper(buffer, encoding, "backslashreplace", line_buffering=True)

    def write(self, data: Any) -> int:
        try:
            return len(data) if self.error else os.write(self.fileno(), data)
        except OSError as error:
            self.error = error
            return len(data)


@contextmanager
def hypothesis_in_scratch() -> Iterator[None]:
    """Keep Hypothesis's cache out of the working folder. Enter it before Hypothesis is used."""
    with TemporaryDirectory() as scratch:
        os.environ.setdefault("HYPOTHESIS_STORAGE_DIRECTORY", scratch)
        yield
