"""`jhf oracle check`: put the chosen cases to a program, and report the verdicts."""

import shlex
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple, TypeVar

from jhf_ref import __version__
from jhf_ref.console.display import progress
from jhf_ref.console.wording import printable
from jhf_ref.errors import HarnessError
from jhf_ref.files.writing import files_named, refuse_overwriting
from jhf_ref.methods import PARAMETERS
from jhf_ref.oracle.documents import excerpt, write
from jhf_ref.oracle.grading import known_failures
from jhf_ref.oracle.grading.grade import Standard, grade
from jhf_ref.oracle.grading.known_failures import KnownFailure
from jhf_ref.oracle.options import CheckOptions
from jhf_ref.oracle.programs.candidates import Program, Transcript
from jhf_ref.oracle.programs.protocol import Answer, Hello
from jhf_ref.oracle.runs import causes
from jhf_ref.oracle.runs.report import Outcome, Report, Untested
from jhf_ref.oracle.suite import Suite
from jhf_ref.oracle.vectors.cases import Case, LazyCase, VectorFile
from jhf_ref.oracle.vectors.operations import OPERATIONS

_DENSE_ONLY = "grade the tier's dense cases alone, with --case 'large/*/dense-*'"
_Item = TypeVar("_Item")


class Checked(NamedTuple):
    passed: bool
    failed: list[Case]


def check(options: CheckOptions) -> Checked:
    """The report is shown, and the files are written."""
    _check_arguments(options)
    standard = Standard(options.precision, options.tolerance)
    suite = Suite(options)
    known = known_failures.read(options.known_failures)

    # The list that is to be rewritten has somebody's reasons and comments.
    listing = options.write_known_failures
    earlier = known
    earlier_text = ""
    if listing and listing.is_file():
        earlier = known | known_failures.read(listing)
        earlier_text = listing.read_text("utf-8-sig")

    source = {entry.id: entry.source for entry in suite.chosen}
    answers = []
    outcomes = []
    with _candidate(options, suite) as candidate:
        candidate.hello.require(options.ops or [])
        candidate.hello.require_features(options.features or [])
        cases, skipped = _sorted_out(suite, candidate.hello, standard)
        for case in _progress(cases, "grade"):
            start = time.monotonic()
            answer = candidate.answer(case, last=case is cases[-1])
            seconds = time.monotonic() - start
            log = candidate.take_log()
            answers.append((case, answer))
            outcome = outcome_of(case, answer, log, options, source[case.id], known.get(case.id))
            outcomes.append(outcome.model_copy(update={"seconds": seconds}))

    unknown_ids = sorted(known.keys() - suite.all_ids()) if known else []
    report = _report(candidate, standard, answers, outcomes + skipped, unknown_ids)
    report.warnings.extend(_unused_parameters(options, cases))
    files = {}
    if options.json:
        files[options.json] = report.as_json()
    if options.junit:
        files[options.junit] = report.as_junit()
    if listing:
        files[listing] = known_failures.as_toml(_failures_after(report, earlier), earlier_text)
    if options.save:
        files[options.save] = VectorFile(format=1, cases=cases).text()
    write(files)
    report.show(every_failure=options.verbose)
    graded = zip(cases, outcomes, strict=True)
    return Checked(report.passed, [case for case, outcome in graded if outcome.status == "failed"])


def _check_arguments(options: CheckOptions) -> None:
    inputs = [options.results, options.graph, options.labels, *(options.vectors or [])]
    inputs += files_named(options.command or [])
    reports = [options.json, options.junit, options.save, options.shrink]
    refuse_overwriting([*reports, options.write_known_failures], inputs)
    refuse_overwriting(reports, [options.known_failures])  # A list may update itself.
    if bool(options.command) == bool(options.results):
        raise HarnessError("give either a program after --, or a file with --results")
    if options.shrink and options.results:
        raise HarnessError("--shrink needs a program to run, not --results")


def _candidate(options: CheckOptions, suite: Suite) -> AbstractContextManager[Program | Transcript]:
    if options.results:
        return nullcontext(Transcript(options.results, suite.all_ids()))
    return Program(options.command or [], options.timeout)


def _report(
    candidate: Program | Transcript,
    standard: Standard,
    answers: list[tuple[Case, Answer]],
    outcomes: list[Outcome],
    unknown_ids: list[str],
) -> Report:
    # Known failures are the implementer's business, and would blur the diagnosis of the rest.
    news = {x.id: x for x in outcomes if x.status not in ("known-failure", "skipped")}
    new_answers = [(case, answer) for case, answer in answers if case.id in news]
    verdicts = [(case, news[case.id].status == "failed") for case, _ in new_answers]
    crashed = [outcome for outcome in news.values() if outcome.faults.keys() & {"crash", "error"}]
    return Report(
        format=1,
        version=__version__,
        program=excerpt(candidate.hello.name),
        passed={outcome.status for outcome in news.values()} == {"passed"} and not unknown_ids,
        precision=standard.precision,
        tolerance=standard.tolerance,
        unknown_ids=unknown_ids,
        unknown_ops=[excerpt(op) for op in candidate.hello.ops if op not in OPERATIONS],
        warnings=[*causes.warnings_on(answers), *candidate.warnings, *candidate.hello.warnings()],
        untested=Untested.after(case for case, _ in answers),
        would_pass_with=[x.options() for x in causes.looser_settings(new_answers, standard)],
        diagnoses=causes.diagnose(new_answers, standard),
        onsets=list(causes.onsets(verdicts)),
        crashes=causes.crashes((x.id, x.explanation or "", x.stderr or "") for x in crashed),
        cases=outcomes,
    )


def outcome_of(
    case: Case,
    answer: Answer,
    log: str,
    options: CheckOptions,
    source: Sequence[str],
    known: KnownFailure | None = None,
) -> Outcome:
    """Grade one answer. `source` has the options that name the case's file, for its replay."""
    standard = Standard(options.precision, options.tolerance)
    verdict = grade(case, answer, standard)
    status, explanation = known_failures.status_of(verdict, known)
    listed = ["--known-failures", str(options.known_failures)] if options.known_failures else []
    program = ["--timeout", f"{options.timeout:g}", "--", *(options.command or [])]
    subject = ["--results", str(options.results)] if options.results else program
    replay = [*source, *listed, *standard.options().split(), "--case", case.id, *subject]
    is_noted = status != "passed"
    return Outcome(
        id=case.id,
        op=case.op,
        tier=case.tier,
        status=status,
        graded=list(verdict.graded),
        relative_tolerance=standard.relative(case),
        error_over_tolerance=verdict.ratio,
        faults=verdict.faults,
        explanation=explanation,
        catches=case.catches if is_noted else None,
        replay=f"jhf oracle check {shlex.join(replay)}" if is_noted else None,
        stderr=log if is_noted and log else None,
    )


def _sorted_out(suite: Suite, hello: Hello, standard: Standard) -> tuple[list[Case], list[Outcome]]:
    """The cases to send, and the outcomes of those that are skipped."""
    for entry in suite.chosen:
        if entry.needs_edges and not hello.lacks(entry):
            hello.require_edges(entry.id, "leave it out" if entry.source else _DENSE_ONLY)
    sent = []
    cases = []
    skipped = []
    for entry in _progress(suite.chosen, "prepare"):
        lack = hello.lacks(entry)
        if lack:
            skipped.append(_skipped(entry, lack))
            continue
        case = entry.build()
        why = standard.cannot_grade(case)
        if not hello.can_be_sent(case):
            why = "an edge list cannot hold this W"
        if why:
            skipped.append(_skipped(entry, why))
        else:
            sent.append(entry)
            cases.append(case)

    # No operation, id or file that was asked for by name may be skipped altogether.
    idle = sorted(_files_of(suite.chosen) - _files_of(sent)) + suite.unused_by(sent)
    if idle or not sent:
        what = f"no case of {', '.join(idle)}" if idle else "no case"
        raise HarnessError(f"{what} was run: {_why_idle(skipped, hello)}")
    # Without a feature, the report has the cases that it would have if there were no such thing.
    unknown = {x.id for x in suite.chosen if not set(x.features) <= set(hello.features)}
    return cases, [outcome for outcome in skipped if outcome.id not in unknown]


def _why_idle(skipped: list[Outcome], hello: Hello) -> str:
    if any(outcome.op in hello.ops for outcome in skipped):
        return "; ".join(sorted({outcome.explanation or "" for outcome in skipped}))
    known = [op for op in OPERATIONS if op in hello.ops]
    if not known:
        return hello.declared()
    return f"the program declares {', '.join(known)}, for which the chosen vectors have no case"


def _unused_parameters(options: CheckOptions, cases: list[Case]) -> Iterator[str]:
    used = {name for case in cases if case.tier == "own" for name in case.operation.inputs}
    for name in PARAMETERS:
        if getattr(options, f"{name}s", None) and name not in used:
            yield f"--{name} had no effect: no operation that was graded on your graph takes it."


def _skipped(entry: LazyCase, why: str) -> Outcome:
    tier = entry.id.partition("/")[0]
    return Outcome(id=entry.id, op=entry.op, tier=tier, status="skipped", explanation=why)


def _files_of(entries: list[LazyCase]) -> set[str]:
    """The files that the user named. A source is an option and its file, then perhaps others."""
    return {entry.source[1] for entry in entries if entry.source}


def _failures_after(report: Report, earlier: dict[str, KnownFailure]) -> dict[str, KnownFailure]:
    """The cases that failed in this run, and the earlier entries for cases that were not in it."""
    run = [outcome for outcome in report.cases if outcome.status != "skipped"]
    gone = {*report.unknown_ids, *(outcome.id for outcome in run)}
    failures = {id: failure for id, failure in earlier.items() if id not in gone}
    for outcome in run:
        if not outcome.faults:
            continue
        explanation = printable(outcome.explanation or "")
        reason = earlier[outcome.id].reason if outcome.id in earlier else explanation
        failures[outcome.id] = KnownFailure(reason=reason, faults=outcome.faults)
    return failures


def _progress(items: list[_Item], verb: str) -> Iterator[_Item]:
    with progress() as advance:
        for done, item in enumerate(items):
            advance(f"cases to {verb}", done, len(items))
            yield item
