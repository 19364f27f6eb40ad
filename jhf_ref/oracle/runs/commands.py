"""What the `jhf oracle` commands do, apart from reading their options."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from jhf_ref.oracle.diagnosis.causes import diagnose
from jhf_ref.oracle.documents import HarnessError, write
from jhf_ref.oracle.grading.known_failures import read_known_failures
from jhf_ref.oracle.programs import protocol
from jhf_ref.oracle.programs.candidates import Candidate, Program, Transcript
from jhf_ref.oracle.runs import terminal
from jhf_ref.oracle.runs.report import Report
from jhf_ref.oracle.runs.runner import Runner, declared, require_declared
from jhf_ref.oracle.vectors import suite
from jhf_ref.oracle.vectors.cases import Case, VectorFile
from jhf_ref.oracle.vectors.operations import OPERATIONS

if TYPE_CHECKING:
    from jhf_ref.oracle.runs.fuzzing import Failure, Fuzzer


@dataclass(frozen=True)
class Selection:
    """The cases that the options choose."""

    tiers: Sequence[str]
    ops: Sequence[str]
    patterns: Sequence[str]
    paths: Sequence[Path]

    def cases(self) -> list[Case]:
        files = suite.sources(self.tiers, self.patterns, self.paths)
        return suite.select(files, self.ops, self.patterns)

    def origins(self) -> dict[str, Path]:
        """The file of each case that is not shipped."""
        return {case.id: path for path in self.paths for case in VectorFile.read(path).cases}

    def require_graded(self, cases: Sequence[Case], hello: protocol.Hello) -> None:
        """No operation, id or file that was asked for by name may be skipped altogether."""
        require_declared(self.ops, hello)
        sent, origins = [case for case in cases if hello.accepts(case)], self.origins()
        chosen, graded = ({origins.get(case.id) for case in each} for each in (cases, sent))
        idle = [str(path) for path in self.paths if path in chosen - graded]
        if idle := idle + suite.unmatched(self.patterns, sent):
            raise HarnessError(f"no case of {', '.join(idle)} was run: {declared(hello)}")


@dataclass(frozen=True)
class Subject:
    """A command to run, or a file of results."""

    command: Sequence[str]
    timeout: float
    results: Path | None = None

    def __post_init__(self) -> None:
        if bool(self.command) == (self.results is not None):
            raise HarnessError("give either a program after --, or a file with --results")
        if not self.timeout > 0:
            raise HarnessError("--timeout must be a positive number of seconds")

    def open(self, more_ids: Sequence[str]) -> AbstractContextManager[Candidate]:
        if self.results:
            return nullcontext(Transcript(self.results, {*suite.shipped_ids(), *more_ids}))
        return Program(self.command, self.timeout)

    def replay(self, case: Case, origin: Path | None, known_failures: Path | None = None) -> str:
        source = ["--vectors", str(origin)] if origin else []
        source += ["--known-failures", str(known_failures)] if known_failures else []
        program = ["--timeout", f"{self.timeout:g}", "--", *self.command]
        subject = ["--results", str(self.results)] if self.results else program
        return shlex.join(["jhf", "oracle", "check", *source, "--case", case.id, *subject])


def check(subject: Subject, selection: Selection, known_failures: Path | None) -> Report:
    cases, origins = selection.cases(), selection.origins()
    known = read_known_failures(known_failures) if known_failures else {}
    unknown = sorted(known.keys() - origins.keys() - suite.shipped_ids()) if known else []

    def replay(case: Case) -> str:
        return subject.replay(case, origins.get(case.id), known_failures)

    with subject.open([*origins]) as candidate:
        selection.require_graded(cases, candidate.hello)
        return Runner(candidate, replay, known, unknown).run(cases, terminal.progress)


def fuzz(subject: Subject, ops: Sequence[str], examples: int, seed: int, folder: Path) -> bool:
    """Whether the program passed. A failure is shown, and saved in `folder`."""
    from jhf_ref.oracle.runs.fuzzing import Fuzzer  # brings in Hypothesis and sympy

    suite.require_among(ops, OPERATIONS, "operation")
    with Program(subject.command, subject.timeout) as program:
        fuzzer = Fuzzer(program, seed)
        for op in _to_fuzz(ops, program.hello):
            terminal.say(f"Fuzzing {op} with --seed {seed}", stderr=True)
            if failure := fuzzer.smallest_failure(op, examples):
                _present(failure, fuzzer, subject, _unused(folder, f"fuzz-{op}-{seed}"))
                return False
    terminal.say(f"PASS: {fuzzer.graded} fresh cases", "bold green")
    return True


def requests(selection: Selection, *, edges: bool) -> Iterator[str]:
    """The lines that `check` would send."""
    cases = selection.cases()
    hello = protocol.Hello(name="", ops=list(OPERATIONS), edges=edges)
    yield protocol.line(protocol.GREETING)
    for case in filter(hello.accepts, cases):
        yield protocol.line(protocol.request(case, edges=edges))


def _to_fuzz(ops: Sequence[str], hello: protocol.Hello) -> list[str]:
    require_declared(ops, hello)
    chosen = [op for op in OPERATIONS if op in (ops or hello.ops)]
    if not chosen:
        raise HarnessError(f"no case was run: {declared(hello)}")
    return chosen


def _present(failure: "Failure", fuzzer: "Fuzzer", subject: Subject, path: Path) -> None:
    runner = Runner(fuzzer.program, lambda case: subject.replay(case, path))
    terminal.say(f"Smallest failing input: {protocol.line(failure.case.input.given())}")
    terminal.show_failure(runner.outcome(failure.case, failure.answer, failure.log))
    terminal.show_diagnoses(diagnose((each.case, each.answer) for each in fuzzer.failures))
    write(path, VectorFile(format=1, cases=[failure.case]).text())
    terminal.say(f"FAIL: saved as {path}", "bold red")


def _unused(folder: Path, stem: str) -> Path:
    """A file name that overwrites no earlier finding."""
    path, copies = folder / f"{stem}.json", 1
    while path.exists():
        copies += 1
        path = folder / f"{stem}-{copies}.json"
    return path
