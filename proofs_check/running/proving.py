"""The check of a claim by the Python prover."""

from typing import TypeGuard

from proofs_check.algebra.library import NO_PROOF, Library, SecondOpinionError
from proofs_check.claims import CLAIMS
from proofs_check.claims.standing import ONLY_IN_COQ
from proofs_check.language.claim import Claim
from proofs_check.reports.proof_steps import open_goal
from proofs_check.results import Check


def must_have_a_proof(claim: Claim) -> bool:
    return claim.id in CLAIMS and claim.formula is not None and claim.id not in ONLY_IN_COQ


def check_proof(claim: Claim, library: Library) -> Check | None:
    """None for a claim of the gate's that need have no proof in Python."""
    if must_have_a_proof(claim):
        return _required_proof(claim, library)
    if claim.id in CLAIMS:
        return None
    try:
        proof = library.attempt(claim)
    except NO_PROOF as error:
        return Check("proof", "undecided", detail=open_goal(claim, error))
    return Check("proof", "passed", cites=proof.cites, trusts=proof.trusts)


def is_open(proof: Check | None, claim: Claim) -> TypeGuard[Check]:
    """Whether the search ended with no proof of a user's claim, which is then only tested."""
    return proof is not None and not proof.passed and claim.id not in CLAIMS


def _required_proof(claim: Claim, library: Library) -> Check:
    try:
        proof = library.proof(claim.id)
    except SecondOpinionError as error:
        return Check("proof", "failed", detail=str(error))
    except NO_PROOF as error:
        return Check("proof", "undecided", detail=f"no certificate found: {error}")
    return Check("proof", "passed", cites=proof.cites, trusts=proof.trusts)
