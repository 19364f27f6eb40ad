"""A run as pages that GitHub renders: the claims, and the errata that it confirmed."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from proofs_check.claims import CLAIMS
from proofs_check.language.claim import Claim, Erratum, Fault, Formula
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
and a minimizer is unique. Every formula is printed from the code that was checked."""

_ALL_STAND = """\
**All of the paper's numbered results, 7 to 21, stand**, and are proved here for all sizes. What \
follows concerns its prose, its notation and steps of its proofs."""

_METHOD = """\
Written by `proofs-check` from one run. For each entry the run recomputed the \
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

_SUBSCRIPT = r"[A-Za-z0-9·∞γ]+(?:,[γi]\b)?"
# Emphasis, tables, formulas, code, HTML and its entities, and the second half of a link.
_MARKUP = re.compile(rf"[*~|$`\\]|_(?!{_SUBSCRIPT})|<(?! )|&(?! )|(?<=\])\(")


def claims_page(run: Run) -> str:
    """One page that stands alone, for any claims. The manual has `blueprint` instead."""
    results = repeatable(run)
    parts = [_INTRODUCTION, words.summary(results), "## Index", _index(results), *notation()]
    return "\n\n".join([*parts, "## Statements", *map(section, results)]) + "\n"


def notation() -> list[str]:
    definitions = [line.replace("=", "&=", 1) for line in tex.definitions()]
    legend = "\n".join(f"- ${sign}$: {prose(meaning)}" for sign, meaning in tex.LEGEND.items())
    return ["## Notation", _NOTATION, _display(definitions), legend]


def section(result: ClaimResult, in_notebook: bool = False) -> str:
    claim = result.claim
    name = _name(claim)
    statement = "\n\n".join(map(prose, words.statement(claim).splitlines()))
    parts = [f"**{name}**" if in_notebook else f"### {name}"]
    # A user's text never starts a line, where it could open a heading or a list.
    parts.append(f"**{words.verdict(result)}** ({prose(words.source(claim))}). {statement}")
    reads_entries = claim.as_checked and claim.up_to == "exact"  # A user's has only its source.
    if claim.formula and claim.is_legible and not reads_entries:
        parts.append(typeset(claim.conclusion, in_notebook))
    facts = []
    for heading, text in words.facts(result):
        is_code = text == claim.as_checked
        facts.append(f"- {prose(heading)}: {literal(text) if is_code else prose(text)}")
    facts += [f"- {literal(line)}" for line in words.trouble(result)]
    return "\n\n".join([*parts, "\n".join(facts)])


def _name(claim: Claim) -> str:
    return claim.id.replace("_", r"\_")


def typeset(formula: Formula, in_notebook: bool = False) -> str:
    """As a display, followed by what its abbreviations stand for."""
    g = tex.TexModel()
    rows = _rows(formula(g))
    rows += [rf"& \text{{where }} {name} = {text}" for name, text in g.abbreviations.items()]
    return _display(rows, in_notebook)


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
    """Plain text, perhaps a user's, on one line, with real subscripts and no other markup."""
    escaped = _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
    return re.sub(rf"_({_SUBSCRIPT})", r"<sub>\1</sub>", escaped)


def literal(text: str) -> str:
    """Text that may be the user's, such as a file name."""
    line = " ".join(text.split())
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {line} {fence}"


def _index(results: Sequence[ClaimResult]) -> str:
    rows = (
        f"| [{_name(r.claim)}](#{r.claim.id}) | {prose(words.source(r.claim))} | "
        f"{prose(words.checks(r))} | {r.verdict} | {standing(r)} |"
        for r in results
    )
    heading = "| claim | where | checks (graphs) | verdict | proved or tested |"
    return "\n".join([heading, "|---|---|---|---|---|", *rows])


def checkers(result: ClaimResult) -> list[str]:
    """Those whose proof this run accepted."""
    accepted = {check.kind for check in result.checks if check.passed and result.is_proved}
    return [name for kind, name in (("proof", "Python"), ("kernel", "Coq")) if kind in accepted]


def standing(result: ClaimResult) -> str:
    """What this run established, and by which checker."""
    if checkers(result):
        return "proved in " + " and in ".join(checkers(result))
    return "only tested in this run" if words.standing(result) else ""


def errata_page(run: Run, address: Callable[[Claim], str] | None = None) -> str:
    """`address` gives the place of a claim's entry, if there is a blueprint to link to."""
    results = run.results
    proved = {r.claim.id for r in results if r.is_proved and r.verdict == "holds"}
    unproved = [id for id, claim in CLAIMS.items() if claim.is_numbered and id not in proved]
    headline = f"**This run did not establish {', '.join(unproved)}.**" if unproved else _ALL_STAND
    parts = ["# Errata", headline, *filter(None, [words.errata(results)]), _METHOD]
    if left := [r.claim.id for r in results if r.claim.erratum and r.verdict != "erratum"]:
        parts.append(f"**This run did not confirm the errata of {', '.join(left)}.**")
    confirmed = [result for result in results if result.verdict == "erratum"]
    for fault, heading in _HEADINGS.items():
        entries = []
        for result in confirmed:
            erratum = result.claim.erratum
            if erratum and erratum.fault is fault:
                entries.append(_erratum(result, erratum, address))
        if entries:
            parts += [f"## {heading}", *entries]
    return "\n\n".join([*parts, _COSMETIC]) + "\n"


def repeatable(run: Run) -> list[ClaimResult]:
    """The results without the search's counts, which differ between machines."""
    results = []
    for result in run.results:
        checks = [
            Check("search", "passed") if check.passed and check.kind == "search" else check
            for check in result.checks
        ]
        results.append(replace(result, checks=checks))
    return results


def _erratum(result: ClaimResult, erratum: Erratum, address: Callable[[Claim], str] | None) -> str:
    claim = result.claim
    assumed = words.assumptions(claim)
    is_checked = erratum in (w.about for w in result.witnesses)
    in_coq = ". Coq checks it too." if is_checked else ""
    facts = {
        "As printed": erratum.printed,
        "Counterexample": f"{erratum.counterexample}{in_coq}",
        "Corrected": claim.text + (f" It assumes {assumed}." if assumed else ""),
        "The corrected form is": standing(result),
        "Charitable reading": erratum.reading,
    }
    lines = [f"- {heading}: {prose(text)}" for heading, text in facts.items()]
    if address:
        lines.append(f"- [Its formal statement and proof]({address(claim)})")
    return "\n".join([f"### {_name(claim)}: {prose(words.source(claim))}", "", *lines])
