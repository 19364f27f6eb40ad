"""A child process that is spoken to in lines, and can neither block us nor outlive us."""

import os
import selectors
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, Literal, cast

MAX_LINE_BYTES = 16 * 2**20
_LOG_BYTES = 2000
_CHUNK_BYTES = 2**16
_TICK_SECONDS = 0.05
_SHORT_TICK_SECONDS = 0.002


class NoLineError(Exception):
    """The process will not give the line that is due. The message says why."""

    def __init__(self, why: str, kind: Literal["malformed", "crash", "hang"] = "malformed") -> None:
        super().__init__(why)
        self.kind = kind


class Process:
    """All three pipes are served in one loop, so none can fill up while we wait on another."""

    def __init__(self, command: Sequence[str]) -> None:
        if os.name != "posix":
            raise OSError(0, "running a program needs Linux, macOS or WSL; use --results here")
        pipe = subprocess.PIPE
        self._child = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, start_new_session=True
        )
        self._pipes = cast(
            list[IO[bytes]], [self._child.stdin, self._child.stdout, self._child.stderr]
        )
        self._stdin, self._stdout, self._stderr = self._pipes
        self._unsent = bytearray()
        self._unread = bytearray()
        self._log = b""
        self._ended: set[IO[bytes]] = set()
        for each in self._pipes:
            os.set_blocking(each.fileno(), False)

    def send(self, text: str) -> None:
        """Queue `text`, which goes out while `receive` waits."""
        self._unsent += text.encode()

    def close_input(self) -> None:
        self._ended.add(self._stdin)
        self._stdin.close()

    def receive(self, seconds: float, most_bytes: int = MAX_LINE_BYTES) -> bytes:
        """The next line of stdout."""
        deadline = time.monotonic() + seconds
        while self._unread.find(b"\n", 0, most_bytes + 1) < 0:
            if len(self._unread) > most_bytes:
                raise NoLineError(f"the reply is longer than {most_bytes // 2**20} MiB")
            if time.monotonic() > deadline:
                raise NoLineError(f"no reply in {seconds:.3g} s; {self._hint()}", "hang")
            self._advance()
        end = self._unread.index(b"\n")
        line = bytes(self._unread[:end])
        del self._unread[: end + 1]
        return line

    def bad_ending(self) -> str | None:
        """How the process ended, if it has, and not with status 0."""
        status = self._child.poll()
        return _ending(status) if status else None

    def take_log(self) -> str:
        """The end of what stderr has received since the last call."""
        log = self._log.decode(errors="replace")
        self._log = b""
        return log.replace("\r\n", "\n").strip()

    def kill(self) -> None:
        """End the process and everything in its process group."""
        # macOS answers with a PermissionError for a group of zombies.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._child.pid, signal.SIGKILL)
        self._child.wait()
        for each in self._pipes:
            each.close()

    def _advance(self) -> None:
        # Ask the process, not the pipe: a grandchild can hold stdout open after a crash.
        status = self._child.poll()
        ready = self._ready(_TICK_SECONDS if status is None else 0)
        for each in ready:
            if each is self._stdin:
                self._write()
            else:
                self._read(each)
        if status is not None and self._stdout not in ready:
            if not self._unread:
                raise NoLineError(f"the program {_ending(status)} without a reply", "crash")
            self._unread += b"\n"

    def _ready(self, seconds: float) -> list[IO[bytes]]:
        with selectors.DefaultSelector() as selector:
            for each in {self._stdout, self._stderr} - self._ended:
                selector.register(each, selectors.EVENT_READ, each)
            if self._unsent and self._stdin not in self._ended:
                selector.register(self._stdin, selectors.EVENT_WRITE, self._stdin)
            # With its output closed the process is about to end, so do not sleep a whole tick.
            if self._stdout in self._ended:
                seconds = min(seconds, _SHORT_TICK_SECONDS)
            return [key.data for key, _ in selector.select(seconds)]

    def _write(self) -> None:
        try:
            written = self._stdin.write(self._unsent[:_CHUNK_BYTES]) or 0  # None if it is full
        except BrokenPipeError:
            self._ended.add(self._stdin)
        else:
            del self._unsent[:written]

    def _read(self, pipe: IO[bytes]) -> None:
        chunk = os.read(pipe.fileno(), _CHUNK_BYTES)
        if not chunk:
            self._ended.add(pipe)
        elif pipe is self._stdout:
            self._unread += chunk
        else:
            self._log = (self._log + chunk)[-_LOG_BYTES:]

    def _hint(self) -> str:
        if self._unsent:
            return "the program has not read its input"
        if self._unread:
            return "its output does not end with a newline"
        return "if the program is not just slow, check that it flushes stdout after each line"


def _ending(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    return f"was killed by signal {-status} ({signal.strsignal(-status)})"
