"""A run as pages that GitHub renders: the claims, and the errata that it confirmed."""

import re
from collections.abc import Sequence
from dataclasses import replace

from proofs_check.claims import CLAIMS
from proofs_check.claims.standing import OBSTACLES
from proofs_check.language.claim import Erratum, Fault
from proofs_check.language.statements import And, Iff, Implies, Statement, UniqueMinimum
from proofs_check.reports import tex, words
from proofs_check.results import Check, ClaimResult, Run

_INTRODUCTION = """\
# Claims

Written by `proofs-check --markdown` from one run. Only a claim with a proof, in Python or \
in Coq, is proved for all sizes; the others are tested. A Python proof names what it trusts, and \
docs/trust.md explains those names. \
An erratum's formula and checks are those of its right form. Vertices count from 0, and \
`?` marks an unlabeled one."""

_NOTATION = """\
W is symmetric and nonnegative, with any diagonal and any scale, and D holds its row sums, \
which are positive. The block of D with a tilde holds the \
row sums of that block of W, and ⁺ inverts its nonzero entries. The penalty G is γI; a proof \
takes any symmetric G that meets the hypotheses. Primed letters, δY, δf, u and v are arbitrary, \
and a minimizer is unique. Every formula on this page is printed from the code that was checked."""

_ALL_STAND = """\
**All of the paper's numbered results, 7 to 21, stand**, and are proved here for all sizes. What \
follows concerns its prose, its notation and steps of its proofs."""

_METHOD = """\
Written by `proofs-check --errata` from one run. For each entry the run recomputed the \
counterexample in exact arithmetic and checked the corrected form; `proofs-check ID` repeats \
that. The printed forms are paraphrased. We read a scanned and machine-recognized copy of the \
paper, so a slip in a single symbol may be the copy's. Vertices count from 0, and `?` marks an \
unlabeled one."""

_HEADINGS = {
    Fault.ERROR: "False statements",
    Fault.READING: "False on one reading only",
    Fault.TYPO: "Typos",
    Fault.TYPO_OR_COPY: "Typos, perhaps of our copy",
    Fault.COPY: "Typos, probably of our copy",
}

_COSMETIC = """\
## Cosmetic damage to our copy

These say nothing false that could be checked: a vector runs into the subscript before it in (8) \
and Proposition 10; L ∪ U appears as LUU; the sign for "not positive definite" is reversed in \
Remark 4; a word is missing in the proof of Lemma 15; the fourth line of (49) lacks a subscript \
γ; and the restatement of Theorem 21 has lost its top block."""


def claims_page(run: Run) -> str:
    results = _repeatable(run)
    definitions = [line.replace("=", "&=", 1) for line in tex.definitions()]
    parts = [_INTRODUCTION, words.summary(results), *_only_tested(results), *_diagram(results)]
    parts += ["## Index", _index(results), "## Notation", _NOTATION, _display(definitions)]
    return "\n\n".join([*parts, "## Statements", *map(section, results)]) + "\n"


def section(result: ClaimResult, in_notebook: bool = False) -> str:
    claim = result.claim
    statement = prose(words.statement(claim)).replace("\n", "\n\n")
    parts = [f"**{claim.id}**" if in_notebook else f"### {claim.id}"]
    parts.append(f"{words.source(claim)}: **{words.verdict(result)}**. {statement}")
    # Entrywise and combinatorial claims have only their words.
    if claim.formula and claim.up_to != "exact" and claim.is_legible:
        parts.append(_display(_rows(claim.conclusion(tex.TexModel())), in_notebook))
    facts = []
    for heading, text in words.facts(result):
        is_code = text == claim.as_checked
        facts.append(f"- {prose(heading)}: {literal(text) if is_code else prose(text)}")
    facts += [f"- {literal(line)}" for line in words.trouble(result)]
    return "\n\n".join([*parts, "\n".join(facts)])


def _rows(statement: Statement, start: str = "& ") -> list[str]:
    if isinstance(statement, UniqueMinimum) or not isinstance(statement, And | Iff | Implies):
        return [start + tex.written(statement)]
    parts = list(statement)
    indented = start + r"\quad "
    if isinstance(statement, And):
        return [row for part in parts for row in _rows(part, start)]
    if isinstance(statement, Implies):
        return [rf"{start}\text{{if }} {tex.written(parts[0])}:", *_rows(parts[1], indented)]
    first, *rest = map(tex.written, parts)
    return [start + first, *(rf"{indented}\iff {side}" for side in rest)]


def _display(rows: list[str], in_notebook: bool = False) -> str:
    aligned = "\\begin{aligned}\n" + " \\cr\n".join(rows) + "\n\\end{aligned}"
    math = aligned if len(rows) > 1 else rows[0].removeprefix("& ")
    # GitHub applies Markdown inside $$, and Jupyter knows no math fence.
    return f"$$\n{math}\n$$" if in_notebook else f"```math\n{math}\n```"


def prose(text: str) -> str:
    """The project's own plain text, with real subscripts and nothing taken for markup."""
    escaped = re.sub(r"([*|$`\\]|<(?! ))", r"\\\1", text)
    return re.sub(r"_([A-Za-z0-9·∞γ]+(?:,[γi]\b)?)", r"<sub>\1</sub>", escaped)


def literal(text: str) -> str:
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
    lines = [f"  {claim}" for claim in cites]
    lines += [f"  {cited} --> {claim}" for claim in cites for cited in cites[claim]]
    legend = "An arrow leads to each numbered result whose accepted proof uses it."
    chart = "\n".join(["```mermaid", "flowchart TD", *lines, "```"])
    return ["## What rests on what", legend, chart] if cites else []


def errata_page(run: Run) -> str:
    results = _repeatable(run)
    proved = {r.claim.id for r in results if r.is_proved and r.verdict == "holds"}
    unproved = [id for id, claim in CLAIMS.items() if claim.is_numbered and id not in proved]
    standing = f"**This run did not establish {', '.join(unproved)}.**" if unproved else _ALL_STAND
    parts = ["# Errata", standing, _METHOD]
    confirmed = [result for result in results if result.verdict == "erratum"]
    for fault, heading in _HEADINGS.items():
        entries = []
        for result in confirmed:
            erratum = result.claim.erratum
            if erratum and erratum.fault is fault:
                entries.append(_erratum(result, erratum))
        if entries:
            parts += [f"## {heading}", *entries]
    return "\n\n".join([*parts, _COSMETIC]) + "\n"


def _repeatable(run: Run) -> list[ClaimResult]:
    """The results without Coq's check and the search's counts, which differ between machines."""
    repeatable = []
    for result in run.results:
        checks = []
        for check in result.checks:
            if check.passed and check.kind == "search":
                checks.append(Check("search", "passed"))
            elif not (check.passed and check.kind == "kernel"):
                checks.append(check)
        repeatable.append(replace(result, checks=checks))
    return repeatable


def _erratum(result: ClaimResult, erratum: Erratum) -> str:
    claim = result.claim
    assumed = words.assumptions(claim)
    facts = {
        "As printed": erratum.printed,
        "Counterexample": str(erratum.counterexample),
        "Corrected": claim.text + (f" It assumes {assumed}." if assumed else ""),
        "The corrected form is": words.standing(result),
        "Charitable reading": erratum.reading,
    }
    listed = "\n".join(f"- {heading}: {prose(text)}" for heading, text in facts.items())
    return f"### {claim.id}: {words.source(claim)}\n\n{listed}"
