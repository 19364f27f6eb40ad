"""What the blueprint knows of each claim. A proof counts only if the run accepted it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from proofs_check.coq import kernel, printing, references
from proofs_check.coq.references import Declaration
from proofs_check.language.claim import Claim
from proofs_check.reports import markdown
from proofs_check.reports.blueprint import places
from proofs_check.reports.blueprint.sources import Notebook
from proofs_check.results import ClaimResult, Run

Checker: TypeAlias = Literal["Python", "Coq"]
_STATEMENTS = "Statements.v", "Witnesses.v"  # A file of proofs may reuse one of their names.


@dataclass(frozen=True)
class Entry:
    result: ClaimResult
    statement: str  # in Coq; empty if it has no word for something in the claim
    theorem: Declaration | None  # if Coq accepted one
    rests_on: Mapping[Checker, Sequence[str]]  # for each checker that proved it, the claims used
    notebook: Notebook | None

    @property
    def claim(self) -> Claim:
        return self.result.claim


def of(run: Run, notebooks: Sequence[Notebook]) -> list[Entry]:
    """In the order of the pages."""
    sources = kernel.sources()
    declared = references.declarations(sources)
    stated = references.declarations({name: sources[name] for name in _STATEMENTS})
    theorems = {f"{printing.coq_name(each.claim)}_holds": each.claim.id for each in run.results}
    entries = []
    for result in markdown.repeatable(run):
        claim = result.claim
        name = printing.coq_name(claim)
        checkers = markdown.checkers(result)
        rests_on: dict[Checker, Sequence[str]] = {}
        theorem = None
        if result.proof and "Python" in checkers:
            rests_on["Python"] = result.proof.cites
        if "Coq" in checkers:
            theorem = declared[f"{name}_holds"]
            reached = theorem.reaches(theorems)
            rests_on["Coq"] = [id for used, id in theorems.items() if used in reached]
        statement = stated[name].text if theorem else _unchecked_statement(claim)
        entries.append(Entry(result, statement, theorem, rests_on, _notebook(claim, notebooks)))
    parts = [part for page in places.PAGES for part in page.parts]
    return sorted(entries, key=lambda entry: parts.index(places.part_of(entry.claim)))


def users(entries: Sequence[Entry], id: str, checker: Checker) -> list[str]:
    """The claims whose proofs by that checker rest on this one."""
    return [each.claim.id for each in entries if id in each.rests_on.get(checker, ())]


def _unchecked_statement(claim: Claim) -> str:
    try:
        printed = printing.statements([claim])
    except TypeError:  # It is about particular graphs, or has a symbol that Coq has not.
        return ""
    return references.declarations({"": printed})[printing.coq_name(claim)].text


def _notebook(claim: Claim, notebooks: Sequence[Notebook]) -> Notebook | None:
    """The first that checks the claim, or else the one for its part of the paper."""
    checking = [each for each in notebooks if claim.id in each.checks]
    covering = [each for each in notebooks if each.number == places.part_of(claim).notebook]
    return next(iter(checking + covering), None)
