"""One run of the command: the order of its checks, its progress, and its early ends."""

import signal
from collections.abc import Callable, Sequence
from dataclasses import replace
from time import perf_counter

from jhf_ref.console.display import progress
from jhf_ref.console.signals import on_signals
from proofs_check.language.claim import Claim
from proofs_check.reports import words
from proofs_check.results import Audit, ClaimResult, RouteResult, Routes, Run

INTERRUPTED = "the run was interrupted"


def run(
    claims: Sequence[Claim],
    check: Callable[[Claim], ClaimResult],
    *,
    fail_fast: bool,
    signals: list[int],
    fails_at_once: Callable[[Claim], bool] | None = None,
    audit: Callable[[], Audit] | None = None,
    routes: Callable[[], Routes] | None = None,
) -> Run:
    """A claim that an early end leaves unchecked is undecided. `fail_fast` leaves it out."""
    done = dict[str, ClaimResult]()
    found = Run([])
    try:
        with on_signals(signal.default_int_handler), progress() as advance:
            if signals:  # They came while the command started.
                raise KeyboardInterrupt
            # With a wrong formula, the rest would only delay the news.
            wrong = [claim for claim in claims if fails_at_once and fails_at_once(claim)]
            if wrong:
                found = Run([], stopped="claims fail on the first graphs")
            elif audit:
                advance("Coq compiles the proofs, which takes a minute or two", 0, len(claims))
                found = Run([], audit())
            for claim in wrong or claims:
                start = perf_counter()
                result = check(claim)
                done[claim.id] = replace(result, seconds=perf_counter() - start)
                advance(f"{claim.id}: {words.verdict(result)}", len(done), len(claims))
                if fail_fast and not result.is_as_recorded:
                    stopped = f"--fail-fast leaves {len(claims) - len(done)} not checked"
                    return replace(found, results=list(done.values()), stopped=stopped)
            if routes and not wrong:
                advance("the routes of the float64 path", len(done), len(claims))
                found = replace(found, routes=routes())
    except KeyboardInterrupt:
        found = replace(found, stopped=INTERRUPTED)
    if routes and not found.routes:
        unreached = RouteResult("all", "undecided", 0, 0, found.stopped)
        found = replace(found, routes=Routes([unreached], 0, 0))
    return replace(found, results=[done.get(each.id, ClaimResult(each, [])) for each in claims])
