"""A claim on the small exact cases that go with it: its examples, errata and witnesses."""

from proofs_check.claims.witnesses import BREAKERS
from proofs_check.language.case import ExactCase
from proofs_check.language.claim import Claim, Hypothesis
from proofs_check.results import Check
from proofs_check.running.outcomes import missed_hypotheses
from proofs_check.trials.judges import RefutedError, complaint
from proofs_check.trials.sampling import subject


def check_witnesses(claim: Claim) -> Check:
    """Each example must hold, and an erratum's counterexample must refute what is printed."""
    try:
        for example in claim.examples:
            for case in example.cases:
                if subject(case).refutes(example.formula):
                    raise RefutedError(f"this is false on {case}: {example.text}")
        erratum = claim.erratum
        if erratum and not subject(erratum.counterexample).refutes(erratum.formula):
            raise RefutedError(f"{erratum.counterexample} does not refute the printed form")
    except Exception as error:
        return Check("exact", "failed", detail=complaint(error))
    return Check("exact", "passed", len(claim.cases), sizes=[case.n for case in claim.cases])


def needed_hypotheses(claim: Claim) -> list[tuple[Hypothesis, ExactCase]]:
    """Each hypothesis without which one of the standard witnesses breaks the claim."""
    found: dict[Hypothesis, ExactCase] = {}
    for case in BREAKERS:
        missed = list(missed_hypotheses(subject(case), claim))
        if len(missed) == 1 and missed[0] not in found and _breaks(case, claim):
            found[missed[0]] = subject(case).case_for(claim) or case
    return [(hypothesis, found[hypothesis]) for hypothesis in claim.assuming if hypothesis in found]


def _breaks(case: ExactCase, claim: Claim) -> bool:
    try:
        return subject(case).refutes(claim.conclusion)
    except ZeroDivisionError:  # Outside its hypotheses, a predicate may divide by a missing weight.
        return True
