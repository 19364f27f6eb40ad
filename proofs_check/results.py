"""What a run found. A verdict is computed from the checks, and is never written by hand."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from proofs_check.language.case import ExactCase
from proofs_check.language.claim import Arithmetic, Claim, Erratum, Example, Hypothesis

Kind: TypeAlias = Arithmetic | Literal["proof", "search", "symbolic", "kernel"]
Status: TypeAlias = Literal["passed", "failed", "undecided"]
Verdict: TypeAlias = Literal["holds", "erratum", "not-applicable", "failed", "undecided"]


@dataclass(frozen=True)
class Check:
    kind: Kind
    status: Status
    instances: int | None = None  # graphs that met the hypotheses
    detail: str = ""
    failing_case: ExactCase | None = None
    real_data: Mapping[str, int] = field(default_factory=dict)  # each data set's vertices
    cites: Sequence[str] = ()
    trusts: Sequence[str] = ()
    sizes: Sequence[int] = field(default=(), compare=False)  # of the graphs, real data aside
    is_hidden: bool = False  # undecided only because rounding hid the answer

    @property
    def largest(self) -> int:
        """The vertices of the largest graph tried, or 0 if the check is of no particular size."""
        failing = self.failing_case.n if self.failing_case else 0
        return max([failing, *self.real_data.values(), *self.sizes])

    @property
    def passed(self) -> bool:
        return self.status == "passed"


@dataclass(frozen=True)
class Witness:
    """A theorem of Coq's about particular graphs."""

    name: str
    about: Example | Erratum | Hypothesis  # It shows the last to be needed.
    statement: str


@dataclass(frozen=True)
class ClaimResult:
    claim: Claim
    checks: Sequence[Check]
    # For each hypothesis, a case that meets the others and breaks the claim, where one is known.
    needed: Sequence[tuple[Hypothesis, ExactCase]] = ()
    witnesses: Sequence[Witness] = ()  # those that Coq has checked in this run
    inapplicable: Sequence[str] = ()  # why the given graph says nothing about the claim
    left_out: Sequence[Check] = ()  # trials that rounding hid, where a proof or rationals decide
    arguments: Sequence[str] = ()  # with which the command repeats a failure
    open_goal: str = ""  # where the search for a proof of a user's claim stopped
    seconds: float = field(default=0, compare=False)

    @property
    def verdict(self) -> Verdict:
        if any(check.status == "failed" for check in self.checks):
            return "failed"
        if not all(check.passed for check in self.checks):
            return "undecided"
        if not self.checks:
            return "not-applicable" if self.inapplicable else "undecided"
        return "erratum" if self.claim.erratum else "holds"

    @property
    def is_as_recorded(self) -> bool:
        return self.verdict not in ("failed", "undecided")

    @property
    def replay(self) -> str:
        command = ["proofs-check", self.claim.file or self.claim.id, *self.arguments]
        return shlex.join(command) if self.arguments and not self.is_as_recorded else ""

    @property
    def proof(self) -> Check | None:
        return next((check for check in self.checks if check.kind == "proof"), None)

    @property
    def is_proved(self) -> bool:
        """Whether this run checked a proof for all sizes, and found nothing against it."""
        proofs = [check for check in self.checks if check.kind in ("proof", "kernel")]
        return self.verdict != "failed" and any(check.passed for check in proofs)

    @property
    def failing_case(self) -> ExactCase | None:
        return next((check.failing_case for check in self.checks if check.failing_case), None)

    @property
    def problems(self) -> list[Check]:
        return [check for check in self.checks if not check.passed]

    def without_hidden_checks(self) -> "ClaimResult":
        """For a claim that a proof or rationals have settled. A check that disagrees stays."""
        hidden = [check for check in self.checks if check.is_hidden]
        shown = [check for check in self.checks if not check.is_hidden]
        return replace(self, checks=shown, left_out=hidden)


@dataclass(frozen=True)
class Audit:
    """Coq's one verdict on all that is proved in it."""

    check: Check
    version: str
    seconds: float


@dataclass(frozen=True)
class RouteResult:
    route: str
    status: Status
    instances: int
    largest: int
    detail: str = ""


@dataclass(frozen=True)
class Routes:
    """The trials of the float64 path's routes. A trial can serve several, so they share a time."""

    results: Sequence[RouteResult]
    seed: int
    seconds: float

    @property
    def problems(self) -> list[RouteResult]:
        return [route for route in self.results if route.status != "passed"]


@dataclass(frozen=True)
class Run:
    results: Sequence[ClaimResult]
    audit: Audit | None = None
    routes: Routes | None = None
    stopped: str = ""  # why it ended early

    @property
    def is_vacuous(self) -> bool:
        """Whether no claim applied to the given graph, so that nothing was checked."""
        applies = any(not result.inapplicable for result in self.results)
        return not (applies or self.routes or self.stopped)

    @property
    def passed(self) -> bool:
        audited = self.audit is None or self.audit.check.passed
        routed = self.routes is None or not self.routes.problems
        recorded = all(result.is_as_recorded for result in self.results)
        return audited and routed and recorded and not (self.is_vacuous or self.stopped)
