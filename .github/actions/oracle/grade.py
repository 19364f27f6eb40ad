"""Turn the action's inputs into a call of `jhf oracle check`."""

import os
import secrets
import shlex
import sys

from jhf_ref.cli.oracle import app


def given(name: str) -> str:
    return os.environ[f"ORACLE_{name.upper().replace('-', '_')}"].strip()


def options() -> list[str]:
    """Each value is joined to its option, so that none can pass for another option."""
    lists = [
        (name, given(f"{name}s")) for name in ("tier", "op", "feature", "gamma", "eta", "alpha")
    ]
    pairs = [(name, word) for name, text in lists for word in text.replace(",", " ").split()]
    singles = (
        "precision",
        "tolerance",
        "graph",
        "labels",
        "known-failures",
        "timeout",
        "json",
        "junit",
    )
    pairs += [(name, given(name)) for name in singles]
    return [f"--{name}={value}" for name, value in pairs if value]


def command() -> list[str]:
    try:
        return shlex.split(given("command"))
    except ValueError as error:
        print(f"error: the input `command` cannot be split into words: {error}", file=sys.stderr)
        sys.exit(2)


def restore_library_path() -> None:
    """The program must load its own libraries, not those of the oracle's Python."""
    callers = os.environ.pop("CALLERS_LIBRARY_PATH", None)
    if callers:
        os.environ["LD_LIBRARY_PATH"] = callers
    elif callers is not None:
        del os.environ["LD_LIBRARY_PATH"]


if __name__ == "__main__":
    restore_library_path()
    # The report quotes the program, and the runner would obey a line such as "::add-mask::x".
    token = secrets.token_hex(16)
    sys.stderr = sys.stdout  # the runner keeps lines in order only within one stream
    print(f"::stop-commands::{token}", flush=True)
    try:
        app(["check", *options(), "--", *command()], prog_name="jhf oracle")
    finally:
        print(f"::{token}::", flush=True)
