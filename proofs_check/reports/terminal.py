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
    console, results = (
        _console(),
        [result for result in run.results if result.checks or result.inapplicable],
    )
    if extent == "details":
        for result in results:
            statement = words.statement(result.claim)
            console.print(_heading(result), statement, _details(result), "", sep="\n")
    elif extent == "table":
        console.print(_table(results))
    else:
        console.print(*_summary(results), "", sep="\n", no_wrap=True, overflow="ellipsis")
    if run.routes and extent != "summary":
        console.print(_routes_table(run.routes))
    if run.routes and run.routes.problems and not run.stopped:
        console.print(*words.route_trouble(run.routes), sep="\n", soft_wrap=True)
    for result in results:
        if not result.is_as_recorded:
            # Unwrapped, so that the replay can be pasted.
            console.print(_heading(result), *words.trouble(result), "", sep="\n", soft_wrap=True)
    reasons = Counter(reason for result in results for reason in result.inapplicable)
    for reason, count in reasons.most_common():
        console.print(f"Not applicable ({count}): {reason}", soft_wrap=True)
    if run.audit:
        console.print(words.audit(run.audit), soft_wrap=True)
    if errata := words.errata(results):
        console.print(errata, soft_wrap=True)
    summaries = [words.summary(run.results)] if run.results else []
    summaries += [words.routes(run.routes)] if run.routes else []
    summaries += [f"Stopped early: {run.stopped}."] if run.stopped else []
    console.print(*summaries, sep="\n", soft_wrap=True)


def show_claims(claims: Sequence[Claim]) -> None:
    console, width = _console(), max(len(claim.id) for claim in claims)
    for claim in claims:
        console.print(f"{claim.id:<{width}}  {claim.text}", soft_wrap=True)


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
        table.add_row(
            result.claim.id, words.statement(result.claim), words.checks(result), _verdict(result)
        )
    return table


def _routes_table(routes: Routes) -> Table:
    counts = Column("instances", justify="right"), Column("most vertices", justify="right")
    table = Table("float64 route", *counts, "status", box=box.SIMPLE_HEAD, pad_edge=False)
    for each in routes.results:
        status = Text(each.status, _STYLES[each.status])
        table.add_row(each.route, str(each.instances), f"{each.largest:,}", status)
    return table


def _details(result: ClaimResult) -> Table:
    table = Table.grid(Column(style="bold", max_width=20), Column(overflow="fold"), padding=(0, 2))
    for heading, text in words.facts(result):
        table.add_row(heading, text)
    return table


def _heading(result: ClaimResult) -> Text:
    return Text.assemble(
        (result.claim.id, "bold"), f" ({words.source(result.claim)}): ", _verdict(result)
    )


def _verdict(result: ClaimResult) -> Text:
    return Text(words.verdict(result), _STYLES[result.verdict])
