"""The full examination of a claim: its proof, its witnesses, drawn graphs and real data."""

import time
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from proofs_check.algebra.library import Library
from proofs_check.claims import CLAIMS, ROUTES
from proofs_check.claims.standing import PROVED_CLAIMS
from proofs_check.coq import kernel
from proofs_check.coq.witnesses import witnesses
from proofs_check.counterexamples.needed import needed_hypotheses
from proofs_check.counterexamples.search import CounterexampleSearch
from proofs_check.counterexamples.shrinking import shrunk
from proofs_check.language.case import MAX_EXACT_VERTICES, ExactCase
from proofs_check.language.claim import Claim
from proofs_check.limits import MOST_VERTICES
from proofs_check.results import Audit, Check, ClaimResult, Kind, Routes
from proofs_check.routes.trials import check_routes
from proofs_check.running.examples import check_witnesses
from proofs_check.running.proving import check_proof, is_open, must_have_a_proof
from proofs_check.running.real_data import check_real_data
from proofs_check.running.symbolic import check_symbolically
from proofs_check.trials import sampling

_DRAWS_PER_EXAMPLE = 25  # past this a claim's hypotheses are too rarely met, and it is undecided
_FIRST_GRAPHS = 6  # A wrong formula is wrong on almost every graph.
# Rounds of the search for a counterexample, for each hundred examples. The gate's claims are many
# and each has a proof, so the search only backs up its transcription.
_ROUNDS_FOR_A_THEOREM = 0.06
_ROUNDS = 0.25
_ROUNDS_FOR_A_CONJECTURE = 30
# A round costs more with a long formula, so the long search also ends by processor time: when the
# claim has had the first of these, and the search itself the second.
_SECONDS_FOR_A_CONJECTURE = 21
_SECONDS_FOR_ITS_SEARCH = 12


@dataclass
class Gate:
    """Checks claims one at a time; they share the graphs, their models and the proofs."""

    seed: int = 0
    examples: int = sampling.LEAST_GRAPHS
    max_vertices: int | None = None
    library: Library = field(default_factory=lambda: Library(CLAIMS.values()))
    audit: Audit | None = None
    # What a second process found by `long_checks`. A check that it does not give is made here.
    awaited: Callable[[Hashable], Any] = lambda _: None

    def check(self, claim: Claim) -> ClaimResult:
        witnessed = check_witnesses(claim)
        if claim.formula is None or not witnessed.passed:
            result = ClaimResult(claim, [witnessed])
        else:
            result = replace(self._examined(claim), needed=needed_hypotheses(claim))
        if claim.id in CLAIMS and witnessed.passed:
            result = self._with_witnesses(result)
        if result.is_proved:
            result = result.without_hidden_checks()
        if claim.id not in CLAIMS and not claim.file:  # The command cannot name it.
            return result
        return replace(result, arguments=self._arguments(result.failing_case))

    def _with_witnesses(self, result: ClaimResult) -> ClaimResult:
        """They are the whole proof of a claim which says only that its examples exist."""
        if self.audit is None:
            return result
        if result.claim.formula is None:
            result = replace(result, checks=[*result.checks, self.audit.check])
        if not self.audit.check.passed:
            return result
        return replace(result, witnesses=witnesses(result.claim, result.needed))

    def _arguments(self, failing_case: ExactCase | None) -> list[str]:
        """The options with which the command repeats a check."""
        if failing_case and failing_case.n <= MAX_EXACT_VERTICES:
            return ["--case", failing_case.to_json()]
        options = ["--seed", str(self.seed), "--examples", str(self.examples)]
        if self.max_vertices:
            options += ["--max-vertices", str(self.max_vertices)]
        if self.audit:
            options.append("--coq")
        return options

    def fails_at_once(self, claim: Claim) -> bool:
        """Whether the first few graphs refute it, as they will in `check`."""
        if claim.formula is None:
            return False
        small = (case for case in self._drawn(100) if case.n <= sampling.SMALL_VERTICES)
        first = islice((case for case in small if sampling.qualifying(claim, case)), _FIRST_GRAPHS)
        kind: Kind = "float64" if claim.up_to == "float64" else "exact"
        return any(sampling.failure_on(case, claim, kind) for case in first)

    def sample(self, claim: Claim) -> list[Check]:
        draws = _DRAWS_PER_EXAMPLE * max(self.examples, sampling.LEAST_GRAPHS)
        return sampling.sample(claim, self._drawn(draws), self.examples)

    def ask_coq(self, version: str, folder: Path | None) -> Audit:
        self.audit = kernel.audit(version, folder)
        return self.audit

    def routes(self) -> Routes:
        found: Routes | None = self.awaited(ROUTES)
        return found or check_routes(self.seed)

    def _drawn(self, count: int) -> Iterator[ExactCase]:
        return islice(sampling.pool(self.seed, self.max_vertices), count)

    def _examined(self, claim: Claim) -> ClaimResult:
        """Graphs come first: they refute at once, where the search for a proof would be slow."""
        start = time.thread_time()
        trials = [self._completed(claim, check) for check in self.sample(claim)]
        if any(check.status == "failed" for check in trials):
            return ClaimResult(claim, trials)
        search = CounterexampleSearch(claim, self.seed, self.max_vertices or MOST_VERTICES)
        hundreds = self.examples / sampling.LEAST_GRAPHS
        searched = search.run(hundreds * (_ROUNDS_FOR_A_THEOREM if claim.id in CLAIMS else _ROUNDS))
        proof = self._proof(claim) if searched.passed else None
        if is_open(proof, claim):
            left = _SECONDS_FOR_A_CONJECTURE - (time.thread_time() - start)
            seconds = max(hundreds, 1) * max(left, _SECONDS_FOR_ITS_SEARCH)
            searched = search.run(hundreds * _ROUNDS_FOR_A_CONJECTURE, seconds)
            open_goal = proof.detail if searched.passed else ""
            return ClaimResult(claim, [*trials, searched], open_goal=open_goal)
        checks = [*trials, searched, *check_symbolically(claim)]
        if proof:
            checks.insert(0, proof)
        if self.audit and claim.id in PROVED_CLAIMS:
            checks.append(self.audit.check)
        return ClaimResult(claim, checks)

    def _proof(self, claim: Claim) -> Check | None:
        found: Check | None = (
            self.awaited((claim.id, "proof")) if must_have_a_proof(claim) else None
        )
        return found or check_proof(claim, self.library)

    def _completed(self, claim: Claim, check: Check) -> Check:
        """A failure is shrunk, and a float64 trial goes on to the real data."""
        failure = partial(sampling.failure_on, claim=claim, kind=check.kind)
        if check.failing_case:
            return failure(shrunk(check.failing_case, failure)) or check
        if check.kind != "float64" or not (check.passed or check.is_hidden):
            return check
        real: Check | None = self.awaited(claim.id) if claim.id in CLAIMS else None
        real = real or check_real_data(claim)
        if not real.passed:
            return real
        count = len(check.sizes) + len(real.real_data)
        return replace(check, instances=count, real_data=real.real_data)


def long_checks(seed: int) -> Iterator[tuple[Hashable, Check | Routes | None]]:
    """The real data, proofs and routes of a full run, for a second process to begin on."""
    library = Library(CLAIMS.values())
    for claim in CLAIMS.values():
        if claim.formula and claim.up_to == "float64":
            yield claim.id, check_real_data(claim)
        if must_have_a_proof(claim):
            yield (claim.id, "proof"), check_proof(claim, library)
    yield ROUTES, check_routes(seed)
