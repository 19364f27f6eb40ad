"""The hypotheses that claims share.

Every graph is symmetric and nonnegative, with positive degrees. The paper's other standing
assumption, `unit_scale`, is listed only by the claims that use it.
"""

from functools import partial

import numpy as np

from jhf_ref.validation import Array
from proofs_check.language.claim import Hypothesis
from proofs_check.language.model import AnyModel
from proofs_check.language.statements import PD, PSD, And, Either, Invertible, Statement, Zero


def gamma_ll_is_defined(g: AnyModel) -> Statement:
    return And(
        Invertible(g.W.UU),
        Invertible(g.Delta.UU),
        lambda: Invertible(g.W_star_LL + g.Delta_star_LL),
    )


def _unit_scale(g: AnyModel) -> bool:
    return bool((g.W.entries.diagonal() == 1).all() and (g.W.entries <= 1).all())


def _least_eigenvalue(W: Array) -> str:
    least, *_, greatest = np.linalg.eigvalsh(W)
    if least < -len(W) * np.spacing(greatest):
        loops = "" if W.diagonal().all() else " (its diagonal has a 0, where the paper's has 1)"
        return f": its least eigenvalue is {least:.4g}{loops}"
    return ": its least eigenvalue is negative by round-off, as a rounded kernel's can be"


w_is_psd = Hypothesis("W ⪰ 0", lambda g: PSD(g.W), "W is not PSD", evidence=_least_eigenvalue)
unit_scale = Hypothesis(
    "W_ii = 1 and W_ij ≤ 1", _unit_scale, "W lacks a unit diagonal or exceeds 1"
)
labels_reach_all = Hypothesis(
    "Δ_UU ≻ 0, which is (8): every component has a label",
    lambda g: PD(g.Delta.UU),
    "Δ_UU is singular: a component has no label",
)
labels_touch_all = Hypothesis(
    "D̃_UL ≻ 0, which is (7): every unlabeled vertex has a labeled neighbor",
    lambda g: PD(g.D_tilde_UL),
    "an unlabeled vertex has no labeled neighbor",
)
labels_touch_labels = Hypothesis(
    "D̃_LL ≻ 0, as loops ensure", lambda g: PD(g.D_tilde_LL), "a label has no weight within L"
)
z_is_pd = Hypothesis(
    "Δ_UU S_UU ≻ 0", lambda g: PD(g.Delta.UU @ g.S.UU), "Δ_UU S_UU is not positive definite"
)
gamma_ll_exists = Hypothesis(
    "Γ_LL exists: W_UU, Δ_UU and W* + Δ* are invertible", gamma_ll_is_defined, "Γ_LL does not exist"
)

_on_gamma = partial(Hypothesis, about_gamma=True)
any_gamma = _on_gamma("γ ≥ 0", lambda g: PSD(g.G), "γ is negative")
gamma_is_zero = _on_gamma("γ = 0", lambda g: Zero(g.G), "γ is not 0")
gamma_is_positive = _on_gamma("γ > 0", lambda g: PD(g.G), "γ is 0")
well_posed = _on_gamma(
    "γ > 0, or γ = 0 and (ΔS)_UU ≻ 0",
    lambda g: Either(PD(g.G), And(Zero(g.G), PD(g.DeltaS.UU))),
    "γ is 0 and (ΔS)_UU is not positive definite",
)
h_is_invertible = _on_gamma(
    "(ΔS)_UU + γI is invertible", lambda g: Invertible(g.H), "(ΔS)_UU + γI is singular"
)
h_is_pd = _on_gamma("(ΔS)_UU + γI ≻ 0", lambda g: PD(g.H), "(ΔS)_UU + γI is not positive definite")

REGULARIZED = [w_is_psd, gamma_is_positive]
AT_GAMMA_ZERO = [w_is_psd, gamma_is_zero, gamma_ll_exists]
