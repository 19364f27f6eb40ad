"""Put cases to a candidate, and gather the verdicts."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

from jhf_ref.oracle.diagnosis.causes import diagnose
from jhf_ref.oracle.documents import HarnessError, excerpt
from jhf_ref.oracle.grading.grade import grade
from jhf_ref.oracle.programs.candidates import Candidate
from jhf_ref.oracle.programs.protocol import Answer, Hello
from jhf_ref.oracle.runs.report import Outcome, Report, Status
from jhf_ref.oracle.vectors.cases import Case
from jhf_ref.oracle.vectors.operations import OPERATIONS


@dataclass(frozen=True)
class Runner:
    """`replay` gives the shell command that runs one case again."""

    candidate: Candidate
    replay: Callable[[Case], str]
    known_failures: Mapping[str, str] = field(default_factory=dict)
    unknown_ids: Sequence[str] = ()

    def run(
        self, cases: Sequence[Case], progress: Callable[[list[Case]], Iterable[Case]] = iter
    ) -> Report:
        hello = self.candidate.hello
        sent = [case for case in cases if hello.accepts(case)]
        if not sent:
            raise HarnessError(f"no case was run: {declared(hello)}")
        answers, outcomes = [], []
        for case in progress(sent):
            answer = self.candidate.answer(case, last=case is sent[-1])
            answers.append((case, answer))
            outcomes.append(self.outcome(case, answer, self.candidate.take_log()))
        skipped = [_skipped(case, hello) for case in cases if not hello.accepts(case)]
        return self._report(outcomes + skipped, answers)

    def outcome(self, case: Case, answer: Answer, log: str) -> Outcome:
        verdict = grade(case, answer)
        status, explanation = _status(verdict.fault, self.known_failures.get(case.id))
        details: dict[str, Any] = {"error_over_tolerance": verdict.ratio}
        if status != "passed":
            details |= {"catches": case.catches, "replay": self.replay(case), "stderr": log or None}
        return _outcome(case, status, explanation, **details)

    def _report(self, outcomes: list[Outcome], answers: list[tuple[Case, Answer]]) -> Report:
        hello = self.candidate.hello
        return Report(
            format=1,
            program=excerpt(hello.name),
            passed=not self.unknown_ids and not any(outcome.is_bad for outcome in outcomes),
            unknown_ids=list(self.unknown_ids),
            unknown_ops=[excerpt(op) for op in hello.ops if op not in OPERATIONS],
            diagnoses=diagnose(pair for pair in answers if pair[0].id not in self.known_failures),
            cases=outcomes,
        )


def require_declared(ops: Collection[str], hello: Hello) -> None:
    """No operation may be skipped that was asked for by name, or was declared with a typo."""
    for op in ops:
        if op not in hello.ops:
            raise HarnessError(f"{op} was asked for, but {declared(hello)}")
    if not ops:
        _require_spelled_rightly(hello)


def _require_spelled_rightly(hello: Hello) -> None:
    # A name that resembles nothing is only reported: it may be of a later version's operation.
    undeclared = {op.lower(): op for op in OPERATIONS if op not in hello.ops}
    for name in filter(lambda name: name not in OPERATIONS, hello.ops):
        for meant in get_close_matches(excerpt(name).lower(), undeclared, n=1, cutoff=0.5):
            raise HarnessError(
                f"the program declares {excerpt(name)!r}, which is no operation; declare "
                f"{undeclared[meant]} if that is meant, or name those to grade with --op"
            )


def declared(hello: Hello) -> str:
    ops = excerpt(", ".join(hello.ops), 300) or "no operation"
    return f"the program declares {ops} (the operations are {', '.join(OPERATIONS)})"


def _status(fault: str | None, known_reason: str | None) -> tuple[Status, str | None]:
    if known_reason is None:
        return ("failed", fault) if fault else ("passed", None)
    if fault:
        return "known-failure", f"known failure ({known_reason}): {fault}"
    return "unexpected-pass", f"passed, but is listed as a known failure ({known_reason})"


def _skipped(case: Case, hello: Hello) -> Outcome:
    why = "an edge list cannot hold this W" if case.op in hello.ops else "operation not declared"
    return _outcome(case, "skipped", why)


def _outcome(case: Case, status: Status, explanation: str | None, **details: Any) -> Outcome:
    return Outcome(
        id=case.id, op=case.op, tier=case.tier, status=status, explanation=explanation, **details
    )
