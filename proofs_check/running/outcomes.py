"""A claim on one graph, at each of its values of γ."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from proofs_check.language import drawing
from proofs_check.language.claim import Claim, Hypothesis
from proofs_check.results import Check, Kind
from proofs_check.trials.judges import InconclusiveError, complaint
from proofs_check.trials.subjects import Subject


def check_on(claim: Claim, kind: Kind, subjects: Sequence[Subject]) -> Check | None:
    """The worst outcome over one graph's values of γ, or None if none meets the hypotheses."""
    found = []
    sizes = [each.problem.n for each in subjects[:1]]
    for each in relevant(claim, subjects):
        where = f"at γ = {each.gamma}, " if claim.depends_on_gamma else ""
        try:
            # One certain miss outweighs any doubt about the other hypotheses, which `meets` raises.
            if not any(missed_hypotheses(each, claim)) and all(map(each.meets, claim.assuming)):
                each.trial(claim.conclusion, kind)
                found.append(Check(kind, "passed", 1, sizes=sizes))
        except InconclusiveError as error:
            found.append(
                Check(kind, "undecided", 0, f"{where}{error}", sizes=sizes, is_hidden=True)
            )
        except Exception as error:
            detail = where + _values(each, claim) + complaint(error)
            return Check(kind, "failed", detail=detail, sizes=sizes)
    return min(found, key=lambda check: check.passed, default=None)


def _values(subject: Subject, claim: Claim) -> str:
    case = subject.case_for(claim) if claim.symbols else None
    return "".join(f"{name} = {drawing.value(x)}, " for name, x in case.values) if case else ""


def missed_hypotheses(subject: Subject, claim: Claim) -> Iterator[Hypothesis]:
    """The hypotheses that it is known to miss."""
    for hypothesis in claim.assuming:
        with suppress(InconclusiveError):
            if not subject.meets(hypothesis):
                yield hypothesis


def relevant(claim: Claim, subjects: Sequence[Subject]) -> Sequence[Subject]:
    return [each for each in subjects if claim.depends_on_gamma or each.gamma == subjects[0].gamma]
