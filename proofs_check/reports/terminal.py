"""A run in the terminal."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from proofs_check.language.claim import Claim
from proofs_check.reports import words
from proofs_check.results import ClaimResult, Routes, Run

_STYLES = {
    "holds": "green",
    "passed": "green",
    "erratum": "yellow",
    "not-applicable": "dim",
    "failed": "bold red",
    "undecided": "bold magenta",
}
_WIDTH_OF_A_LOG = 120


def show(run: Run, extent: Literal["summary", "table", "details"]) -> None:
    console = _console()
    results = [result for result in run.results if result.checks or result.inapplicable]
    if extent == "details":
        for result in results:
            facts = Table.grid(Column(style="bold", max_width=20), padding=(0, 2))
            facts.add_column(overflow="fold")
            for heading, text in words.facts(result):
                facts.add_row(heading, text)
            console.print(_heading(result), words.statement(result.claim), facts, "", sep="\n")
    elif extent == "table":
        console.print(_table(results))
    else:
        console.print(*_summary(results), "", sep="\n", no_wrap=True, overflow="ellipsis")
    if run.routes and extent != "summary":
        console.print(_routes_table(run.routes))
    for line in _conclusion(run, results):
        console.print(line, soft_wrap=True)  # Unwrapped, so that a replay can be pasted.


def _conclusion(run: Run, results: Sequence[ClaimResult]) -> Iterator[Text | str]:
    if run.routes and not run.stopped:
        yield from words.route_trouble(run.routes)
    for result in results:
        if not result.is_as_recorded:
            yield _heading(result)
            yield from (*words.as_checked(result.claim), *words.trouble(result), "")
    reasons = Counter(reason for result in results for reason in result.inapplicable)
    yield from (f"Not applicable ({count}): {reason}" for reason, count in reasons.most_common())
    if run.audit:
        yield words.audit(run.audit)
    errata = words.errata(results)
    if errata:
        yield errata
    if run.results:
        yield words.summary(run.results)
    if run.routes:
        yield words.routes(run.routes)
    if run.stopped:
        yield f"Stopped early: {run.stopped}."


def show_claims(claims: Sequence[Claim]) -> None:
    console = _console()
    width = max(len(claim.id) for claim in claims)
    for claim in claims:
        text = "  ".join(filter(None, [claim.text, claim.as_checked]))
        console.print(f"{claim.id:<{width}}  {text}", soft_wrap=True)


def _console() -> Console:
    width = None if sys.stdout.isatty() else _WIDTH_OF_A_LOG
    return Console(markup=False, emoji=False, highlight=False, width=width)


def _summary(results: Sequence[ClaimResult]) -> Iterator[Text]:
    """A line for each numbered result and each erratum."""
    for result in sorted(results, key=lambda result: not result.claim.is_numbered):
        claim = result.claim
        verdict = ", ".join(filter(None, [result.verdict, words.standing(result)]))
        if claim.is_numbered or claim.erratum:
            said = f"Printed: {claim.erratum.printed}" if claim.erratum else claim.text
            yield Text.assemble(f"{claim.id:28}", (f"{verdict:24}", _STYLES[result.verdict]), said)


def _table(results: Sequence[ClaimResult]) -> Table:
    table = Table(
        Column("claim", no_wrap=True),
        Column("statement", ratio=1, overflow="fold"),
        Column("checks (graphs)", max_width=24, overflow="fold"),
        Column("verdict", max_width=16),
        box=box.SIMPLE_HEAD,
        expand=True,
        pad_edge=False,
    )
    for result in results:
        claim = result.claim
        table.add_row(claim.id, words.statement(claim), words.checks(result), _verdict(result))
    return table


def _routes_table(routes: Routes) -> Table:
    counts = Column("instances", justify="right"), Column("most vertices", justify="right")
    table = Table("float64 route", *counts, "status", box=box.SIMPLE_HEAD, pad_edge=False)
    for each in routes.results:
        status = Text(each.status, _STYLES[each.status])
        table.add_row(each.route, str(each.instances), f"{each.largest:,}", status)
    return table


def _heading(result: ClaimResult) -> Text:
    claim = result.claim
    return Text.assemble((claim.id, "bold"), f" ({words.source(claim)}): ", _verdict(result))


def _verdict(result: ClaimResult) -> Text:
    return Text(words.verdict(result), _STYLES[result.verdict])
