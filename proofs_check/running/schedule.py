"""One run of the command: the order of its checks, its progress, and its early ends."""

import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from time import perf_counter

from rich.console import Console
from rich.progress import Progress

from proofs_check.language.claim import Claim
from proofs_check.reports import words
from proofs_check.results import Audit, ClaimResult, RouteResult, Routes, Run
from proofs_check.running.processes import on_signals

INTERRUPTED = "the run was interrupted"


def run(
    claims: Sequence[Claim],
    check: Callable[[Claim], ClaimResult],
    *,
    fail_fast: bool,
    signals: list[int],
    fails_at_once: Callable[[Claim], bool] = lambda _: False,
    audit: Callable[[], Audit] | None = None,
    routes: Callable[[], Routes] | None = None,
) -> Run:
    """A claim that an early end leaves unchecked is undecided. `fail_fast` leaves it out."""
    done, found = dict[str, ClaimResult](), Run([])
    try:
        with on_signals(signal.default_int_handler), _progress(len(claims)) as say:
            if signals:  # They came while the command started.
                raise KeyboardInterrupt
            # With a wrong formula, the rest would only delay the news.
            if wrong := list(filter(fails_at_once, claims)):
                found = Run([], stopped="claims fail on the first graphs")
            elif audit:
                say("Coq compiles the proofs, which takes a minute or two", 0)
                found = Run([], audit())
            for claim in wrong or claims:
                start, result = perf_counter(), check(claim)
                done[claim.id] = replace(result, seconds=perf_counter() - start)
                say(f"{claim.id}: {words.verdict(result)}", len(done))
                if fail_fast and not result.is_as_recorded:
                    stopped = f"--fail-fast leaves {len(claims) - len(done)} not checked"
                    return replace(found, results=list(done.values()), stopped=stopped)
            if routes and not wrong:
                say("the routes of the float64 path", len(done))
                found = replace(found, routes=routes())
    except KeyboardInterrupt:
        found = replace(found, stopped=INTERRUPTED)
    if routes and not found.routes:
        unreached = RouteResult("all", "undecided", 0, 0, found.stopped)
        found = replace(found, routes=Routes([unreached], 0, 0))
    return replace(found, results=[done.get(each.id, ClaimResult(each, [])) for each in claims])


@contextmanager
def _progress(total: int) -> Iterator[Callable[[str, int], None]]:
    """A bar on a terminal, and otherwise lines, so that a job that times out leaves a log."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield lambda text, count: print(f"[{count}/{total}] {text}", file=sys.stderr, flush=True)
        return
    with Progress(console=console, transient=True) as bar:
        task = bar.add_task("", total=total)
        yield lambda text, count: bar.update(task, description=f"{text:<60.60}", completed=count)
