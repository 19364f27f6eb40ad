"""Results that Coq proves and a user's proof may cite.

They are no claims of the paper. Their statements are generated like those of its claims, so what is
cited is what Coq has checked.
"""

from proofs_check.language.claim import claim
from proofs_check.language.statements import PSD, Implies, Statement
from proofs_check.language.symbols import Real, Scope


@claim("loop-margin", "a lemma", for_all={"mu": Real()})
def loop_margin(g: Scope) -> Statement:
    """If W ⪰ μD, then ΔS ⪰ μΔ."""
    return Implies(PSD(g.W - g.mu * g.D), PSD(g.DeltaS - g.mu * g.Delta))


IN_COQ = {lemma.id: lemma for lemma in [loop_margin]}
