"""Run Coq's compiler on a folder, with files that do not need each other side by side."""

import os
import re
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE, Popen, TimeoutExpired
from threading import Event, Semaphore
from time import monotonic

FLAGS = "-Q", ".", "JHF"
_MOST_SECONDS = 900  # for one file, which takes well under a minute unless a tactic is stuck
_MOST_AT_ONCE = 4  # Each takes up to a gigabyte.
_SECONDS_TO_NOTICE_A_STOP = 0.2


class RejectedError(Exception):
    """Coq does not accept a file."""


def compile_all(folder: Path, texts: Mapping[str, str]) -> str:
    """What the last file prints. Each may need those before it, and the first fault is raised."""
    slots = Semaphore(min(os.cpu_count() or 1, _MOST_AT_ONCE))
    stop = Event()

    def in_turn(name: str, needed: Sequence[Future[str]]) -> str:
        for earlier in needed:
            earlier.result()
        with slots:
            try:
                return coqc(folder, name, stop)
            except RejectedError as error:
                raise RejectedError(_place(texts[name], str(error)) + str(error)) from None

    jobs: dict[str, Future[str]] = {}
    with ThreadPoolExecutor(len(texts)) as threads:
        try:
            for name, text in texts.items():
                (folder / name).write_text(text, encoding="utf-8")
                needed = [jobs[each] for each in required(text) if each in jobs]
                jobs[name] = threads.submit(in_turn, name, needed)
            printed = [job.result() for job in jobs.values()]
        finally:
            stop.set()
    return printed[-1]


def required(text: str) -> list[str]:
    """The files of the development that a source loads."""
    sentences = re.findall(r"From JHF Require(?: Import| Export)?\s([\w\s]+)\.", text)
    return [f"{name}.v" for sentence in sentences for name in sentence.split()]


def _place(text: str, message: str) -> str:
    """The declaration at the line that Coq names, since a temporary file will be gone."""
    line = re.search(r", line (\d+)", message)
    before = "\n".join(text.splitlines()[: int(line[1])]) if line else ""
    names = re.findall(r"\b(?:Theorem|Lemma|Definition|Instance) (\w+)", before)
    return f"in {names[-1]}: " if names else ""


def coqc(folder: Path, argument: str, stop: Event | None = None) -> str:
    """What it prints, on one line."""
    command = ["coqc", "-q", "-w", "-all", *FLAGS, argument]
    deadline = monotonic() + _MOST_SECONDS
    with Popen(command, cwd=folder, stdout=PIPE, stderr=PIPE, encoding="utf-8") as process:
        try:
            while monotonic() < deadline and not (stop and stop.is_set()):
                with suppress(TimeoutExpired):
                    printed, errors = process.communicate(timeout=_SECONDS_TO_NOTICE_A_STOP)
                    if process.returncode:
                        said = errors or f"coqc ends on {argument} with status {process.returncode}"
                        raise RejectedError(" ".join(said.split())[:600])
                    return " ".join(printed.split())
        finally:
            process.kill()
    raise RejectedError(f"{argument} takes more than {_MOST_SECONDS} s")
