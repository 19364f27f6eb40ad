"""What gets graded: a running program, or a file of its replies."""

import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from jhf_ref.errors import HarnessError
from jhf_ref.oracle.documents import excerpt, explain, parse_json, reading
from jhf_ref.oracle.programs import protocol
from jhf_ref.oracle.programs.process import MAX_LINE_BYTES, NoLineError, Process
from jhf_ref.oracle.programs.protocol import Answer, Breakdown, Hello
from jhf_ref.oracle.vectors.cases import Case

_START_FACTOR = 3  # a start may include a compilation
_GRACE_SECONDS = 1.0
_SECONDS_AFTER_STRAY_LINE = 0.25
_MOST_HANGS = 5
_WEIGHTS_PER_TIMEOUT = 25_000  # Plain Python loops can then solve the largest graph of `core`.
_REPLY_BYTES_PER_VERTEX = 256


class Program:
    """A command that speaks the protocol. It is started again after it breaks down."""

    def __init__(self, command: Sequence[str], timeout: float) -> None:
        self._command = command
        self._timeout = timeout
        self._process: Process | None = None
        self._log = ""  # what a process that has been stopped left on stderr
        self._hangs = 0  # in a row
        self.warnings: list[str] = []

    def __enter__(self) -> Self:
        try:
            _, self.hello = self._start()
        except NoLineError as error:
            log = self.take_log()
            raise HarnessError(f"{error}\nIts stderr:\n{log}" if log else str(error)) from None
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    @property
    def abandoned(self) -> bool:
        """Whether the program has hung too often in a row to be asked again."""
        return self._hangs >= _MOST_HANGS

    def answer(self, case: Case, *, last: bool = False) -> Answer:
        if self.abandoned:
            why = f"not sent: the program had hung on {_MOST_HANGS} cases in a row"
            return Breakdown(why, "hang")
        try:
            process = self._process or self._start()[0]
            process.send(protocol.request(case, self.hello))
            answer = self._reply(process, case)
        except NoLineError as error:
            self._hangs = self._hangs + 1 if error.kind == "hang" else 0
            self._stop()
            return Breakdown(str(error), error.kind)
        self._hangs = 0
        if last:
            process.close_input()  # The program should end by itself, with nothing more to say.
            with suppress(NoLineError):
                answer = _stray(process.receive(_GRACE_SECONDS), "after the last reply")
            ending = process.bad_ending()
            if ending:
                self.warnings.append(f"The program {ending} after its last reply.")
        return answer

    def take_log(self) -> str:
        """What the program has logged since the last call."""
        log = self._log
        self._log = ""
        if self._process:
            log += self._process.take_log()
        return log

    def _start(self) -> tuple[Process, Hello]:
        try:
            process = Process(self._command)
        except OSError as error:
            raise NoLineError(f"cannot start {self._command[0]}: {error.strerror}") from None
        self._process = process
        try:
            return process, _greet(process, _START_FACTOR * self._timeout)
        except BaseException:
            self._stop()
            raise

    def _stop(self) -> None:
        if self._process:
            self._process.kill()
            self._log = self._process.take_log()
            self._process = None

    def _reply(self, process: Process, case: Case) -> Answer:
        given = case.input
        weights = given.size**2 if given.edges is None else len(given.edges)
        columns = len(given.each_response()) * len(given.gammas or [0])
        solves = columns * len(given.folds or [0])
        seconds = self._timeout * max(1, solves * weights / _WEIGHTS_PER_TIMEOUT)
        most_bytes = max(MAX_LINE_BYTES, _REPLY_BYTES_PER_VERTEX * given.size * columns)
        message = _addressed_to(case, process.receive(seconds, most_bytes))
        if not isinstance(message, Breakdown):
            return protocol.reply_in(message)
        # No restart is needed if the reply proper soon follows the stray line.
        deadline = time.monotonic() + _SECONDS_AFTER_STRAY_LINE
        with suppress(NoLineError):
            while time.monotonic() < deadline:
                line = process.receive(deadline - time.monotonic())
                if not isinstance(_addressed_to(case, line), Breakdown):
                    return message
        raise NoLineError(message.reason)


class Transcript:
    """A program's saved stdout: its reply to the greeting, and then replies in any order."""

    def __init__(self, path: Path, known_ids: Collection[str]) -> None:
        self._replies: dict[str, Answer] = {}
        self.warnings: list[str] = []
        with reading(path) as text:
            lines = [(n, line) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
            if not lines:
                raise ValueError("it is empty")
            for number, line in lines:
                try:
                    self._add(parse_json(line), known_ids, first=number == lines[0][0])
                except ValueError as error:
                    raise ValueError(f"line {number}: {explain(error)}") from None

    def answer(self, case: Case, *, last: bool = False) -> Answer:
        why = "the file has no reply to this case"
        if case.features:
            options = " ".join(f"--feature {name}" for name in case.features)
            why += f", which `jhf oracle requests` prints only with {options}"
        return self._replies.get(case.id, Breakdown(why, "missing"))

    def take_log(self) -> str:
        return ""

    def _add(self, message: Any, known_ids: Collection[str], *, first: bool) -> None:
        name = message.get("id") if isinstance(message, dict) else None
        if first and name is not None:
            raise ValueError('the file must begin with the hello reply, {"name": ..., "ops": ...}')
        if first:
            self.hello = Hello.model_validate(message)
        elif not isinstance(name, str) or name not in known_ids:
            raise ValueError(f"no case has the id {excerpt(repr(name))}")
        elif name in self._replies:
            self._replies[name] = Breakdown("the file has more than one reply to this case")
        else:
            self._replies[name] = protocol.reply_in(message)


def _greet(process: Process, seconds: float) -> Hello:
    process.send(protocol.line(protocol.GREETING))
    try:
        line = process.receive(seconds)
    except NoLineError as error:
        raise NoLineError(f"the greeting was not answered: {error}", error.kind) from None
    try:
        return Hello.model_validate(parse_json(line))
    except ValueError as error:
        raise NoLineError(
            f"the first line on stdout is not a hello reply ({explain(error)}): {_shown(line)}"
        ) from None


def _addressed_to(case: Case, line: bytes) -> dict[str, Any] | Breakdown:
    try:
        message = parse_json(line)
    except ValueError as error:
        return _stray(line, f"that is not valid JSON ({error})")
    if not isinstance(message, dict) or "id" not in message:
        return _stray(line, "that has no id")
    if message["id"] != case.id:
        return Breakdown(f"the reply has the id {excerpt(repr(message['id']))}, not this case's")
    return message


def _stray(line: bytes, detail: str) -> Breakdown:
    return Breakdown(f"a stray line on stdout {detail}; logs go to stderr: {_shown(line)}")


def _shown(line: bytes) -> str:
    return repr(excerpt(line.decode(errors="replace")))
