"""A run as a page that GitHub renders."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from proofs_check.claims.standing import OBSTACLES
from proofs_check.language.claim import Claim
from proofs_check.language.statements import And, Iff, Implies, Statement, UniqueMinimum
from proofs_check.reports import tex, words
from proofs_check.results import ClaimResult


class Style(NamedTuple):
    heading: str
    display: str


# GitHub applies Markdown inside $$, and Jupyter knows no math fence.
PAGE, NOTEBOOK = Style("### {}", "```math\n{}\n```"), Style("**{}**", "$$\n{}\n$$")

_INTRODUCTION = """\
# Claims

Written by `proofs-check --markdown` from one run. Only a claim with a proof, in Python or \
in Coq, is proved for all sizes; the others are tested. A Python proof names what it trusts, and \
docs/trust.md explains those names. \
An erratum's formula and checks are those of its right form. Vertices count from 0, and \
`?` marks an unlabeled one."""

_NOTATION = """\
W is symmetric and nonnegative, and D holds its row sums. The block of D with a tilde holds the \
row sums of that block of W, and ⁺ inverts its nonzero entries. The penalty G is γI; a proof \
takes any symmetric G that meets the hypotheses. Primed letters, δY, δf, u and v are arbitrary, \
and a minimizer is unique. Every formula on this page is printed from the code that was checked."""


def page(results: Sequence[ClaimResult]) -> str:
    definitions = _lines([line.replace("=", "&=", 1) for line in tex.definitions()])
    parts = [
        _INTRODUCTION,
        words.summary(results),
        *_only_tested(results),
        *_diagram(results),
        "## Index",
        _index(results),
        "## Notation",
        _NOTATION,
        PAGE.display.format(definitions),
        "## Statements",
        *(section(result, PAGE) for result in results),
    ]
    return "\n\n".join(parts) + "\n"


def section(result: ClaimResult, style: Style) -> str:
    claim = result.claim
    facts = [f"- {prose(heading)}: {prose(text)}" for heading, text in words.facts(result)]
    facts += [f"- {_literal(line)}" for line in words.trouble(result)]
    statement = prose(words.statement(claim)).replace("\n", "\n\n")
    parts = [
        style.heading.format(claim.id),
        f"{words.source(claim)}: **{words.verdict(result)}**. {statement}",
        *mathematics(claim, style),
        "\n".join(facts),
    ]
    return "\n\n".join(parts)


def mathematics(claim: Claim, style: Style) -> list[str]:
    """The statement as a display. Entrywise and combinatorial claims have only their words."""
    if claim.formula is None or claim.up_to == "exact" or not claim.is_legible:
        return []
    return [style.display.format(_lines(_rows(claim.formula(tex.TexModel()))))]


def _rows(statement: Statement, start: str = "& ") -> list[str]:
    if isinstance(statement, UniqueMinimum) or not isinstance(statement, And | Iff | Implies):
        return [start + tex.written(statement)]
    parts, indented = list(statement), start + r"\quad "
    if isinstance(statement, And):
        return [row for part in parts for row in _rows(part, start)]
    if isinstance(statement, Implies):
        return [rf"{start}\text{{if }} {tex.written(parts[0])}:", *_rows(parts[1], indented)]
    first, *rest = map(tex.written, parts)
    return [start + first, *(rf"{indented}\iff {side}" for side in rest)]


def _lines(rows: list[str]) -> str:
    if len(rows) == 1:
        return rows[0].removeprefix("& ")
    return "\\begin{aligned}\n" + " \\cr\n".join(rows) + "\n\\end{aligned}"


def prose(text: str) -> str:
    """The project's own plain text, with real subscripts and nothing taken for markup."""
    escaped = re.sub(r"([*|$`\\]|<(?! ))", r"\\\1", text)
    return re.sub(r"_([A-Za-z0-9·∞γ]+(?:,[γi]\b)?)", r"<sub>\1</sub>", escaped)


def _literal(text: str) -> str:
    """Text that may be the user's, such as a file name."""
    line = " ".join(text.split())
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {line} {fence}"


def _index(results: Sequence[ClaimResult]) -> str:
    rows = (
        f"| [{r.claim.id}](#{r.claim.id}) | {words.source(r.claim)} | "
        f"{prose(words.checks(r))} | {r.verdict} | {words.standing(r)} |"
        for r in results
    )
    heading = "| claim | where | checks (graphs) | verdict | proved or tested |"
    return "\n".join([heading, "|---|---|---|---|---|", *rows])


def _only_tested(results: Sequence[ClaimResult]) -> list[str]:
    links: dict[str, list[str]] = {}
    for id in (result.claim.id for result in results if result.claim.id in OBSTACLES):
        links.setdefault(OBSTACLES[id], []).append(f"[{id}](#{id})")
    rows = [f"| {', '.join(ids)} | {obstacle} |" for obstacle, ids in links.items()]
    table = "\n".join(["| claims | what stands in the way of a proof |", "|---|---|", *rows])
    return ["## Only tested", table] if rows else []


def _diagram(results: Sequence[ClaimResult]) -> list[str]:
    cites = {r.claim.id: r.proof.cites for r in results if r.proof and r.claim.is_numbered}
    if not cites:
        return []
    lines = [f"  {claim}" for claim in cites]
    lines += [f"  {cited} --> {claim}" for claim in cites for cited in cites[claim]]
    return [
        "## What rests on what",
        "An arrow leads to each numbered result whose accepted proof uses it.",
        "\n".join(["```mermaid", "flowchart TD", *lines, "```"]),
    ]
