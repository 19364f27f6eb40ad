"""A claim on the small exact cases that go with it: its examples and its erratum."""

from proofs_check.language.claim import Claim, Erratum
from proofs_check.results import Check
from proofs_check.trials.judges import Evaluation, RefutedError, complaint, decide_exactly
from proofs_check.trials.sampling import subject


def check_witnesses(claim: Claim) -> Check:
    """Each example must hold, and an erratum's counterexample must refute what is printed."""
    try:
        for example in claim.examples:
            for case in example.cases:
                if subject(case).refutes(example.formula):
                    raise RefutedError(f"this is false on {case}: {example.text}")
        if claim.erratum:
            _require_refuted(claim, claim.erratum)
    except Exception as error:
        return Check("exact", "failed", detail=complaint(error))
    return Check("exact", "passed", len(claim.cases), sizes=[case.n for case in claim.cases])


def _require_refuted(claim: Claim, erratum: Erratum) -> None:
    """An inverse that does not exist refutes nothing here: it raises `SingularError`."""
    case = erratum.counterexample
    for hypothesis in claim.assuming:
        if hypothesis not in erratum.lacks and not subject(case).meets(hypothesis):
            raise RefutedError(f"{case} misses a hypothesis of the printed form: {hypothesis.text}")
    if Evaluation(decide_exactly).holds(erratum.formula(subject(case).referee)):
        raise RefutedError(f"{case} does not refute the printed form")
