"""Check destinations before any work is done, and write them whole or not at all."""

import os
import re
import shutil
import sys
import uuid
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from jhf_ref.console.signals import cleaning_up
from jhf_ref.errors import InvalidInputError


class UnwritableError(InvalidInputError, OSError):
    """A write failed, and the earlier files are as they were."""


def refuse_overwriting(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """No output may be an input or another output, by any name. None is an option not given."""
    taken = list(filter(None, inputs))
    for path in filter(None, outputs):
        for other in taken:
            if _is_same_file(path, other):
                cause = f"writing {path} would replace {other}"
                raise InvalidInputError(cause, "choose another name")
        taken.append(path)


def files_named(command: Sequence[str]) -> list[Path]:
    """The files among a command's words: its program, scripts, modules and options' values."""
    words = {word for argument in command for word in (argument, *re.split(r"[\s=;'\"]", argument))}
    words |= {f"{word.replace('.', '/')}.py" for word in words}
    words |= {shutil.which(word) or word for word in command[:1]}
    return [Path(word) for word in sorted(filter(os.path.isfile, words))]


def refuse_unwritable(outputs: Iterable[Path | None]) -> None:
    """Each output must be a file in a folder that exists, a pipe or a device."""
    for path in filter(None, outputs):
        if path.is_dir():
            raise InvalidInputError(f"{path} cannot be written: it is not a regular file")
        if not path.resolve().parent.is_dir():
            raise InvalidInputError(f"{path} cannot be written: its folder does not exist")


def write_whole(files: Mapping[Path, bytes | str]) -> None:
    """Write all of the files, text as UTF-8, or raise `UnwritableError` and replace none.

    Each is drafted beside its destination, and moved into place once all are complete. A pipe or
    a device has no earlier content to keep, and is written directly.
    """
    drafts: dict[Path, Path] = {}

    def remove_drafts() -> None:
        for draft in filter(os.path.exists, drafts.values()):
            draft.unlink()

    with cleaning_up(remove_drafts):
        _write(files, drafts)


def _write(files: Mapping[Path, bytes | str], drafts: dict[Path, Path]) -> None:
    try:
        for path, data in files.items():
            if isinstance(data, str):
                data = data.encode(errors="backslashreplace")
            if _is_stdout(path):  # Opened anew, it would overwrite what has been printed.
                sys.stdout.flush()
                sys.stdout.buffer.write(data)
            elif path.exists() and not path.is_file():
                path.write_bytes(data)
            else:
                drafts[path] = path.resolve().with_name(f".jhf-{uuid.uuid4().hex}.part")
                drafts[path].write_bytes(data)
                if path.exists():
                    shutil.copymode(path, drafts[path])
        for path, draft in drafts.items():
            draft.replace(path.resolve())
    except OSError as error:
        raise UnwritableError(f"{path} cannot be written: {error.strerror}") from None


def _is_stdout(path: Path) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno()))
    except (OSError, AttributeError):  # There is no such file yet, or stdout is not one.
        return False


def _is_same_file(path: Path, other: Path) -> bool:
    # A hard link, or another letter case on macOS, resolves to a different name.
    both_exist = path.exists() and other.exists()
    return path.samefile(other) if both_exist else path.resolve() == other.resolve()
