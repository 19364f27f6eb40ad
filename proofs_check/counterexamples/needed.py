"""The small cases which show that a claim needs its hypotheses."""

from jhf_ref.arithmetic.interface import SingularError
from proofs_check.claims.witnesses import BREAKERS
from proofs_check.language.case import ExactCase
from proofs_check.language.claim import Claim, Hypothesis
from proofs_check.trials.judges import Evaluation, decide_exactly
from proofs_check.trials.sampling import subject


def needed_hypotheses(claim: Claim) -> list[tuple[Hypothesis, ExactCase]]:
    """Each hypothesis without which one of the standard witnesses breaks the claim.

    A case on which the conclusion is false comes before one on which it is undefined.
    """
    false_on: dict[Hypothesis, ExactCase] = {}
    undefined_on: dict[Hypothesis, ExactCase] = {}
    for case in BREAKERS:
        missed = [each for each in claim.assuming if not subject(case).meets(each)]
        if len(missed) != 1 or missed[0] in false_on:
            continue
        truth = conclusion_on(case, claim)
        if not truth:
            kind = undefined_on if truth is None else false_on
            kind.setdefault(missed[0], subject(case).case_for(claim) or case)
    found = undefined_on | false_on
    return [(hypothesis, found[hypothesis]) for hypothesis in claim.assuming if hypothesis in found]


def conclusion_on(case: ExactCase, claim: Claim) -> bool | None:
    """Its truth, or None if it inverts a singular matrix or divides by zero."""
    try:
        return Evaluation(decide_exactly).holds(claim.conclusion(subject(case).referee))
    except (SingularError, ZeroDivisionError):
        return None
