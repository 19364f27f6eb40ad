"""Where each claim's proof is. A general claim that has none in Coq must have one in Python."""

import re
from importlib.resources import files

from proofs_check.claims import CLAIMS
from proofs_check.language.claim import NUMBERED


def _named_in_theories() -> set[str]:
    """Each NAME of a `Theorem NAME_holds`. Audit.v has Coq check that it proves the claim."""
    theories = (files("proofs_check") / "coq" / "theories").iterdir()
    texts = (each.read_text(encoding="utf-8") for each in theories if each.name.endswith(".v"))
    return set(re.findall(r"^Theorem (\w+)_holds\b", "\n".join(texts), re.MULTILINE))


_THEOREMS = _named_in_theories()
# The general claims that Coq proves. Their statements are generated.
PROVED_CLAIMS = tuple(id for id in CLAIMS if id.replace("-", "_") in _THEOREMS)
_ALSO_IN_PYTHON = *NUMBERED, "eq-31", "smoother-radius", "stricter-than-clamping", "eq-19"
# The others rest on the signs of entries, on components or on rank, which letters cannot say.
ONLY_IN_COQ = tuple(id for id in PROVED_CLAIMS if id not in _ALSO_IN_PYTHON)
# Coq checks these on their witnesses, in Witnesses.v.
PARTICULAR = tuple(id for id, claim in CLAIMS.items() if claim.formula is None)
# A user's proof may cite these. With no generalized inverse and no word of `language.words`, they
# say the same in letters as in Coq.
CITABLE_FROM_COQ = "offset-degrees", "smoother-radius", "eq-9", "eq-15"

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
