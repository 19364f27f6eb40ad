"""Where each claim's proof is. One that is not listed here must have a proof in Python."""

from proofs_check.language.claim import NUMBERED

# The claims beyond the Python checker: they rest on the signs of entries, or on components.
ONLY_IN_COQ = (
    *("smoother-is-stochastic", "eq-7", "eq-8", "eq-9", "offset-degrees"),
    *("offset-smoother", "smoother-mixture", "null-space-intersection", "eq-15", "unit-radius"),
    *("maximum-principle", "eq-23", "remark-4", "filtered-labels", "joint-maximum-principle"),
    *("supervised-extreme", "clamping-is-optimal"),
    *("remark-2", "remark-3", "offset-paths", "joined-partition", "null-space-dimension"),
    *("free-constants", "regularized-breaks-clusters", "small-gamma-limit"),
    *("weak-strong-mixture", "weak-strong-signs", "every-bandwidth"),
    *("weights-from-smoother", "diagonal-dominance", "eq-32", "harmonic-part-vanishes"),
    *("sign-limit", "remark-6", "eq-36", "saddle-point"),
)
# A user's proof may cite these. With no generalized inverse and no phrase, they say the same in
# letters as in Coq.
CITABLE_FROM_COQ = "offset-degrees", "smoother-radius", "eq-9", "eq-15"
# The claims whose statements are generated.
PROVED_CLAIMS = (
    *NUMBERED,
    "eq-31",
    "smoother-radius",
    "stricter-than-clamping",
    "eq-19",
    *ONLY_IN_COQ,
)

# The statements of Further.v, which are written by hand.
FURTHER = {
    "limit_rate": "Each entry of f is within ‖(ΔS)_UL Y_L‖₂/γ of f_∞, if W ⪰ 0.",
    "interior_is_z_matrix": "Δ_UU is symmetric, with no positive entry off its diagonal.",
    "comparison_principle": "For any Z-matrix: v > 0, Zv > 0 and Zv ≥ |Ze| give |e| ≤ v.",
    "diagonal_minorant": "For a symmetric Z-matrix: v > 0 gives xᵀZx ≥ Σ xᵢ²(Zv)ᵢ/vᵢ.",
    "sandwich": "W ⪰ μD gives μΔ ⪯ ΔS ⪯ Δ, and H ⪰ μΔ_UU + γI.",
    "dominance": "W_ii − Σ_{j≠i} W_ij ≥ μD_ii for all i gives W ⪰ μD.",
    "unconditional_bound": "ΔS ⪰ −2D.",
    "energy_bound": "H ⪰ diag(b), b > 0 and He = r give Σ bᵢeᵢ² ≤ eᵀHe ≤ Σ rᵢ²/bᵢ.",
    "smoothing_contracts": "S does not expand the max-norm.",
}


# The claims that are only tested, by what stands in the way of a proof.
_OBSTACLES = {
    "It says that particular graphs exist, and its exact witnesses are the whole of it.": (
        *("representations-differ", "hinge-loss", "joint-smoother-not-stochastic"),
        "negative-weights",
    ),
}
OBSTACLES = {id: obstacle for obstacle, ids in _OBSTACLES.items() for id in ids}
