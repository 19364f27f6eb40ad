"""The blueprint's pages, in Markdown that GitHub and the site both render."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from proofs_check.algebra.automatic import automatic
from proofs_check.algebra.scripts import SCRIPTS
from proofs_check.claims import CLAIMS
from proofs_check.coq import printing, references
from proofs_check.language.claim import Claim
from proofs_check.reports import markdown, words
from proofs_check.reports.blueprint import picture, places, sources
from proofs_check.reports.blueprint.entries import Entry, users
from proofs_check.reports.markdown import prose
from proofs_check.results import ClaimResult, Witness

_INTRODUCTION = """\
# The blueprint

These pages let you hold the paper against what was proved. Each *claim* is one statement of \
the paper, or one that goes beyond it, and has an entry on the page of its section. The pages are \
written by `proofs-check --coq --blueprint docs`, so each status is that of a run."""

_READING = """\
## Reading an entry

| line | says |
|---|---|
| the first | its place in the paper, [the verdict](gate.md), and which checkers proved it: \
for all sizes, unless it says only that certain graphs exist. An [erratum](errata.md) is false as \
printed, and what is proved is its corrected form |
| the formula | the conclusion, printed from the code that was checked, in \
[our notation](notation.md) |
| in Coq | the statement with its hypotheses, printed from the same code. Coq has read it only if \
the entry has a Coq proof |
| Python proof | the script or the search that proposed the steps, and \
[what the checker trusted](trust.md) in accepting them. `proofs_check.proof("prop-8")` prints the \
steps |
| Coq proof | the theorem, which [Coq](coq.md) accepted with no axiom, and the lemmas that it \
names |
| rests on, used by | the claims that each proof uses, in Coq directly or through lemmas. The two \
proofs are independent, and some run in opposite directions |
| needed | a graph that meets the other hypotheses, misses this one, and breaks the claim, \
which is *undefined* there if it inverts a singular matrix. Vertices count from 0, and `?` marks \
an unlabeled one |
| witness, refuted as printed | a graph on which something is true, or on which the printed form \
is false. A line says so if Coq checked it too; `holds_on` is defined in \
[`Cases.v`](../proofs_check/coq/theories/Cases.v) |
| no witness | the hypotheses for which none of the gate's small graphs does that. They may still \
be needed |
| tested | the [checks on graphs](gate.md#checks), each with its number of graphs |"""

_PICTURE = f"""\
## What rests on what

Each row is a claim. A vertical line leaves a claim that other proofs use, and has a dot in the \
row of each that uses it: Python's proofs on the left, and Coq's on the right.

![The dependencies of the claims, a row for each]({places.FOLDER}/{picture.FILE})"""

_IN_COQ = """\
In Coq, `*m` is the product, `^T` the transpose and `invmx` the inverse. `LL A` to `UU A` are \
blocks, `usubmx v` and `dsubmx v` are the parts of v on L and on U, and `col_mx` stacks them. \
[`Vocabulary.v`](../proofs_check/coq/theories/Vocabulary.v) defines a graph and the other words, \
and these are the quantities:"""

_TOP = "../.."  # of the clone, from a section's page
# What `words.facts` says under these is said here with links, or more briefly.
_RETOLD = {"Assumes", "Restated", "Proof", "Kernel", "Coq"}
_RETOLD |= {"Exact", "High-precision", "Float64", "Search", "Symbolic"}
_LATER_CASES = re.compile(r"(;\n +Case .*\)){4,}\]")  # A family has a graph on each line.


def overview(entries: Sequence[Entry]) -> str:
    results = [entry.result for entry in entries]
    totals = " ".join(filter(None, [words.summary(results), words.errata(results)]))
    quantities = references.declarations({"": printing.definitions()}).values()
    parts = [_INTRODUCTION, totals, _contents(entries), _READING, _PICTURE]
    parts += [*markdown.notation(), _IN_COQ, _code("coq", *(each.text for each in quantities))]
    return "\n\n".join(parts) + "\n"


def _contents(entries: Sequence[Entry]) -> str:
    rows = ["| section | numbered results | claims | errata | proved in Python | proved in Coq |"]
    rows.append("|---|---|--:|--:|--:|--:|")
    for page in places.PAGES:
        on_page = [entry for entry in entries if places.page_of(entry.claim) is page]
        numbered = sorted((each.claim for each in on_page if each.claim.is_numbered), key=_number)
        links = ", ".join(f"[{_number(claim)}]({link_from_overview(claim)})" for claim in numbered)
        rows.append(_row(f"[{page.title}]({places.FOLDER}/{page.file})", links, on_page))
    return "\n".join([*rows, _row("all", "", entries)])


def _number(claim: Claim) -> int:
    return int(claim.id.rpartition("-")[2])


def _row(title: str, links: str, entries: Sequence[Entry]) -> str:
    errata = sum(entry.result.verdict == "erratum" for entry in entries)
    proved = Counter(checker for entry in entries for checker in entry.rests_on)
    cells = title, links, len(entries), errata, proved["Python"], proved["Coq"]
    return f"| {' | '.join(map(str, cells))} |"


def link_from_overview(claim: Claim) -> str:
    return f"{places.FOLDER}/{places.address(claim)}"


def of_section(page: places.Page, entries: Sequence[Entry]) -> str:
    parts = [
        f"# {page.title}",
        "A generated page of [the blueprint](../claims.md), which says "
        "[how to read an entry](../claims.md#reading-an-entry) and defines "
        "[the symbols](../claims.md#notation).",
    ]
    for part in page.parts:
        if part.title:
            parts.append(f"## {part.title}")
        for entry in entries:
            if places.part_of(entry.claim) is part:
                parts.append(f"{'###' if part.title else '##'} {entry.claim.id}")
                parts += _body(entry, entries)
    return "\n\n".join(parts) + "\n"


def _body(entry: Entry, entries: Sequence[Entry]) -> Iterator[str]:
    claim = entry.claim
    source = words.source(claim)
    status = ", ".join(filter(None, [entry.result.verdict, markdown.standing(entry.result)]))
    yield f"**{source[0].upper()}{source[1:]}**: {status}."
    yield from _statements(claim)
    if entry.theorem:
        yield from ("In Coq:", _code("coq", entry.statement))
    elif entry.statement:
        yield _folded("In Coq's syntax, which Coq has not checked", _code("coq", entry.statement))
    facts = [*_proofs(entry), *_dependencies(entry, entries), *_evidence(entry.result)]
    lines = [f"- **{heading}:** {text}" for heading, text in facts]
    lines += [f"- {markdown.literal(line)}" for line in words.trouble(entry.result)]
    yield "\n".join(lines)
    if entry.result.witnesses:
        statements = "\n\n".join(map(_abridged, entry.result.witnesses))
        yield _folded("The witnesses in Coq", _code("coq", statements))


def _statements(claim: Claim) -> Iterator[str]:
    """In words and as formulas."""
    if claim.erratum:
        yield f"As printed ({claim.erratum.fault.value}): {prose(claim.erratum.printed)}"
        yield "The counterexample below refutes it in this form:"
        yield markdown.typeset(claim.erratum.formula)
    yield ("Corrected: " if claim.erratum else "") + prose(claim.text)
    if claim.assuming:
        yield f"It assumes: {prose(words.assumptions(claim))}."
    if claim.formula is None:
        yield "It says this of its witnesses below, in turn:"
        yield from (markdown.typeset(example.formula) for example in claim.examples)
    elif claim.is_legible:
        yield markdown.typeset(claim.conclusion)
    else:
        yield _folded("The formula, which is long", markdown.typeset(claim.conclusion))
    if claim.restated:
        yield f"**Restated:** {prose(claim.restated)}"


def _folded(summary: str, text: str) -> str:
    return f"<details><summary>{summary}</summary>\n\n{text}\n\n</details>"


def _code(language: str, *lines: str) -> str:
    return "\n".join([f"```{language}", *lines, "```"])


def _proofs(entry: Entry) -> Iterator[tuple[str, str]]:
    claim = entry.claim
    stated = sources.statements()[claim.id]
    yield "Stated in", f"[`{stated.path.rpartition('/')[2]}`]({_TOP}/{stated})"
    if entry.result.proof and "Python" in entry.rests_on:
        finder = "a script" if claim.id in SCRIPTS else "the search"
        source = sources.of_function(SCRIPTS.get(claim.id, automatic))
        trusts = ", ".join(entry.result.proof.trusts) or "the letters alone"
        yield "Python proof", f"by [{finder}]({_TOP}/{source}); it trusts {trusts}"
    else:
        yield "Python proof", "none"
    if entry.theorem and claim.formula is None:
        evaluation = f"[evaluation]({_TOP}/proofs_check/coq/theories/Evaluation.v)"
        yield "Coq proof", f"{_declared(entry.theorem)}, by {evaluation} on its witnesses"
    elif entry.theorem:
        lemmas = [each for each in entry.theorem.uses if each.kind in ("Lemma", "Theorem")]
        named = f", from {', '.join(map(_declared, lemmas))}" if lemmas else ""
        yield "Coq proof", _declared(entry.theorem) + named
    else:
        yield "Coq proof", "none"


def _declared(declaration: references.Declaration) -> str:
    source = sources.of_declaration(declaration)
    if source is None:
        return f"`{declaration.name}` in the generated `{declaration.file}`"
    return f"[`{declaration.name}`]({_TOP}/{source})"


def _dependencies(entry: Entry, entries: Sequence[Entry]) -> Iterator[tuple[str, str]]:
    used_by = {checker: users(entries, entry.claim.id, checker) for checker in picture.CHECKERS}
    for heading, by_checker in ("Rests on", entry.rests_on), ("Used by", used_by):
        lists = [f"in {checker}, {_links(ids)}" for checker, ids in by_checker.items() if ids]
        yield heading, "; ".join(lists) or "no other claim"
    notebook = entry.notebook
    if notebook:
        does = "checks it live" if entry.claim.id in notebook.checks else "goes through its section"
        yield "Notebook", f"[notebook {notebook.number}]({_TOP}/{notebook.path}) {does}"


def _links(ids: Iterable[str]) -> str:
    return ", ".join(f"[{id}]({places.address(CLAIMS[id])})" for id in ids)


def _evidence(result: ClaimResult) -> Iterator[tuple[str, str]]:
    for heading, text in words.facts(result):
        if heading not in _RETOLD:
            yield heading, _named_as_code(text, result.witnesses)
    shown = [hypothesis for hypothesis, _ in result.needed]
    others = [each.text for each in result.claim.assuming if each not in shown]
    if others:
        yield "No witness", prose("; ".join(others))
    trials = [check for check in result.checks if check.kind not in ("proof", "kernel")]
    yield "Tested", prose(words.checks(replace(result, checks=trials)))


def _named_as_code(text: str, witnesses: Sequence[Witness]) -> str:
    """As prose, a theorem's name would get subscripts."""
    for witness in witnesses:
        before, name, after = text.partition(f" {witness.name})")
        if name:
            return f"{prose(before)} `{witness.name}`){prose(after)}"
    return prose(text)


def _abridged(witness: Witness) -> str:
    return _LATER_CASES.sub(
        lambda cases: f"; (* and {cases[0].count('Case')} more *)]", witness.statement
    )
