"""The record of a run: as JSON, as JUnit XML, and as a person sees it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Literal, NamedTuple, Self

from pydantic import Field
from rich.console import Console
from rich.table import Column, Table

from jhf_ref.console.display import show
from jhf_ref.files.junit import JunitCase, as_junit
from jhf_ref.oracle.documents import Document, diffable
from jhf_ref.oracle.grading.grade import Standard
from jhf_ref.oracle.grading.known_failures import Status
from jhf_ref.oracle.options import FEATURES, Precision
from jhf_ref.oracle.programs.protocol import UNDECLARED
from jhf_ref.oracle.runs.causes import Crash, Diagnosis, Onset
from jhf_ref.oracle.suite import TIERS
from jhf_ref.oracle.vectors.cases import Case
from jhf_ref.oracle.vectors.operations import OPERATIONS

_FAILURES_IN_FULL = 10
_JUNIT_OUTCOMES: dict[Status, Literal["passed", "failure", "skipped"]] = {
    "passed": "passed",
    "failed": "failure",
    "unexpected-pass": "failure",
    "known-failure": "skipped",
    "skipped": "skipped",
}


class Outcome(Document):
    """What became of one case."""

    id: str
    op: str
    tier: str
    status: Status
    graded: list[str] = Field(default=[])
    relative_tolerance: float | None = None
    error_over_tolerance: float | None = None
    faults: dict[str, float] = Field(default={})
    explanation: str | None = None
    catches: str | None = None
    replay: str | None = None
    stderr: str | None = None
    seconds: float = Field(default=0.0, exclude=True)  # so that two runs give the same JSON

    @property
    def is_bad(self) -> bool:
        return self.status in ("failed", "unexpected-pass")

    def details(self) -> list[str]:
        parts = {"built to catch": self.catches, "stderr": self.stderr, "replay": self.replay}
        return [f"{label}: {text}" for label, text in parts.items() if text]

    def show_failure(self) -> None:
        show(f"FAIL {self.id}", "red")
        for text in (self.explanation or "", *self.details()):
            show("  " + text.replace("\n", "\n    | "))
        show("")


class Untested(Document):
    """The operations, the features and the tiers of which no case was graded."""

    ops: list[str]
    features: list[str]
    tiers: list[str] = Field(default=[])

    @classmethod
    def after(cls, graded: Iterable[Case]) -> Self:
        tested = {name for case in graded for name in (case.op, case.tier, *case.features)}
        return cls(
            ops=[name for name in OPERATIONS if name not in tested],
            features=[name for name in FEATURES if name not in tested],
            tiers=[name for name in TIERS if name not in tested],
        )

    def lines(self) -> list[str]:
        kinds = {"Operations": self.ops, "Features": self.features, "Tiers": self.tiers}
        return [f"{kind} not tested: {', '.join(names)}." for kind, names in kinds.items() if names]


class Report(Document):
    format: Literal[1]
    version: str | None = None  # of jhf-ref; a report from before 0.2.0 has none
    program: str
    passed: bool
    precision: Precision = "float64"
    tolerance: float = 0.0
    unknown_ids: list[str]  # listed as known failures, but not the id of any case
    unknown_ops: list[str]  # declared by the program, but not the name of any operation
    warnings: list[str] = Field(default=[])
    untested: Untested | None = None  # An earlier release's report has none.
    would_pass_with: list[str] = Field(default=[])
    diagnoses: list[Diagnosis]
    onsets: list[Onset] = Field(default=[])
    crashes: list[Crash] = Field(default=[])
    cases: list[Outcome]

    def as_json(self) -> str:
        # A lone surrogate from a program has no UTF-8; this spells it as JSON does.
        return diffable(self.model_dump()).encode(errors="backslashreplace").decode() + "\n"

    def as_junit(self) -> str:
        cases = [
            JunitCase(
                f"{each.tier}.{each.op}",
                each.id,
                each.seconds,
                _JUNIT_OUTCOMES[each.status],
                each.explanation or "",
                "\n".join(each.details()),
            )
            for each in [*self.cases, *self.faults_of_the_run()]
        ]
        causes = [f"{found.op}: {found.explanation}" for found in self.diagnoses]
        notes = [
            self.scope(),
            *self._untested_lines(),
            *causes,
            *map(str, self.onsets),
            *self.warnings,
        ]
        return as_junit(f"jhf oracle: {self.program}", cases, "\n".join(notes))

    def faults_of_the_run(self) -> list[Outcome]:
        """The reasons for which the run fails apart from its cases, each as a failed outcome."""
        faults = dict.fromkeys(
            self.unknown_ids, "listed as a known failure, but no case has this id"
        )
        if all(each.status in ("known-failure", "skipped") for each in self.cases):
            faults["the run"] = "no case passed, so the run shows nothing to be right"
        return [
            Outcome(id=name, op="unknown", tier="known-failures", status="failed", explanation=why)
            for name, why in faults.items()
        ]

    def scope(self) -> str:
        """What was graded, and how loosely."""
        outputs = ", ".join(dict.fromkeys(name for each in self.cases for name in each.graded))
        text = f"Graded {outputs or 'no output'} to {Standard(self.precision, self.tolerance)}."
        loosest = max((each.relative_tolerance or 0 for each in self.cases), default=0)
        if loosest:
            text += f" The loosest tolerance was {loosest:.2g} of its case's scale."
        unscored = [x for x in self.cases if "classes" in x.graded and "f" not in x.graded]
        if unscored:
            text += f" In {len(unscored)} cases only classes were graded, and no scores."
        return text

    def show(self, *, every_failure: bool) -> None:
        most = None if every_failure else _FAILURES_IN_FULL
        self._show_failures(most)
        Console().print(_table(self.cases))
        self._show_causes(most)
        self._show_not_graded()
        for warning in self.warnings:
            show(f"Warning: {warning}", "yellow")
        show(self.scope())
        self._show_verdict()

    def _show_failures(self, most: int | None) -> None:
        """With a limit, only the first of the cases that crashed alike is shown."""
        bad = [outcome for outcome in [*self.faults_of_the_run(), *self.cases] if outcome.is_bad]
        shown = bad
        if most is not None:
            repeats = {id for crash in self.crashes for id in crash.ids[1:]}
            shown = [outcome for outcome in bad if outcome.id not in repeats][:most]
        for outcome in shown:
            outcome.show_failure()
        if len(bad) > len(shown):
            show(f"... and {len(bad) - len(shown)} more failures; --verbose shows them all.\n")

    def _show_causes(self, most: int | None) -> None:
        for crash in self.crashes[:most]:
            show(f"In {len(crash.ids)} of the cases {crash.message}", "yellow")
        for onset in self.onsets:
            show(str(onset), "yellow")
        show_hints(self.diagnoses, self.would_pass_with)
        is_explained = self.diagnoses or self.onsets or self.would_pass_with
        is_inaccurate = any(x.is_bad and (x.error_over_tolerance or 0) > 1 for x in self.cases)
        if is_inaccurate and not is_explained:
            show("No known slip explains the wrong answers; `jhf oracle fuzz` finds a small one.")

    def _show_not_graded(self) -> None:
        """The skipped cases of declared operations, and then all that was not tested."""
        skipped = [x for x in self.cases if x.status == "skipped" and x.explanation != UNDECLARED]
        for why in dict.fromkeys(outcome.explanation for outcome in skipped):
            ops = Counter(outcome.op for outcome in skipped if outcome.explanation == why)
            show(f"Not graded ({why}): {', '.join(f'{op} ({ops[op]})' for op in sorted(ops))}")
        for line in self._untested_lines():
            show(line)
        if self.unknown_ops:
            show(f"Not graded (no such operation): {', '.join(self.unknown_ops)}", "yellow")

    def _untested_lines(self) -> list[str]:
        return self.untested.lines() if self.untested else []

    def _show_verdict(self) -> None:
        counts = _counts(self.cases)
        others = {
            "failed": counts.failed,
            "known to fail": counts.known,
            "unknown in the known failures": len(self.unknown_ids),
            "skipped": sum(outcome.status == "skipped" for outcome in self.cases),
        }
        tally = "".join(f", {count} {what}" for what, count in others.items() if count)
        summary = f"{self.program}: {counts.passed} passed{tally}".replace("\n", " ")
        if self.passed:
            show(f"PASS: {summary}", "bold green")
        else:
            show(f"FAIL: {summary}", "bold red")


def show_hints(diagnoses: list[Diagnosis], would_pass_with: list[str]) -> None:
    for found in diagnoses:
        share = f"{found.explained} of {found.wrong} wrong answers to {found.op}"
        which = f"which together with {found.together_with}" if found.together_with else "which"
        show(f"Likely cause: {found.slip}, {which} explains {share}.", "yellow")
        show(f"  {found.explanation}")
    if would_pass_with:
        show(f"These answers would pass with {' or with '.join(would_pass_with)}.", "yellow")


def _table(outcomes: list[Outcome]) -> Table:
    groups: dict[tuple[str, str], list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        if outcome.status != "skipped":
            groups[outcome.op, outcome.tier].append(outcome)
    table = Table(Column("operation", no_wrap=True), "tier", box=None, pad_edge=False)
    for heading in ("passed", "failed", "known", "worst error/tolerance"):
        table.add_column(heading, justify="right")
    for (op, tier), group in groups.items():
        ratios = [x.error_over_tolerance for x in group if x.error_over_tolerance is not None]
        table.add_row(op, tier, *map(str, _counts(group)), f"{max(ratios):.2g}" if ratios else "-")
    return table


class _Counts(NamedTuple):
    passed: int
    failed: int
    known: int


def _counts(outcomes: list[Outcome]) -> _Counts:
    count = Counter(outcome.status for outcome in outcomes)
    failed = count["failed"] + count["unexpected-pass"]
    return _Counts(count["passed"], failed, count["known-failure"])
