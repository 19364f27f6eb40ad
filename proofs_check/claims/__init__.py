"""Every mathematical statement of the paper. To add one, write it in its section's module."""

from proofs_check.claims import appendix, beyond, graphs, harmonic, joint, regularized
from proofs_check.language.claim import Claim

# A proof may cite only the claims before its own.
CLAIMS = {
    claim.id: claim
    for section in (graphs, harmonic, joint, regularized, appendix, beyond)
    for claim in vars(section).values()
    if isinstance(claim, Claim)
}

ROUTES = "routes"  # not a claim, but named like one: the trials of the float64 path's routes

# The numbered displays that only define something, and so have no claim.
DEFINITIONS = {
    1: "the blocks of a matrix",
    2: "the Schur complement",
    3: "the training response",
    5: "the blocks of W, S and Δ",
    13: "a harmonic function",
    24: "the joint objective",
    27: "W*_γ",
    28: "Δ*_γ",
    29: "the regularized inverse of W_UU",
    30: "the regularized inverse of Δ_UU",
}
