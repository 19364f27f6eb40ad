"""The check of a claim by the Python prover."""

from collections.abc import Sequence

from proofs_check.algebra.library import NO_PROOF, Library, SecondOpinionError
from proofs_check.claims import CLAIMS
from proofs_check.claims.standing import OBSTACLES, ONLY_IN_COQ
from proofs_check.language.claim import Claim
from proofs_check.results import Check


def must_have_a_proof(claim: Claim) -> bool:
    return claim.id in CLAIMS and claim.id not in (*OBSTACLES, *ONLY_IN_COQ)


def check_proof(claim: Claim, library: Library, in_coq: Sequence[str] = ()) -> Check | None:
    """None if the claim has no proof and need not have one. A user's may cite those `in_coq`."""
    if must_have_a_proof(claim):
        return _required_proof(claim, library)
    if claim.id in CLAIMS:
        return None
    proof = library.attempt(claim, in_coq)
    if proof is None:
        return None
    return Check("proof", "passed", cites=proof.cites, trusts=proof.trusts)


def _required_proof(claim: Claim, library: Library) -> Check:
    try:
        proof = library.proof(claim.id)
    except SecondOpinionError as error:
        return Check("proof", "failed", detail=str(error))
    except NO_PROOF as error:
        return Check("proof", "undecided", detail=f"no certificate found: {error}")
    return Check("proof", "passed", cites=proof.cites, trusts=proof.trusts)
