"""The hypotheses and phrases that claims share.

Every graph is symmetric and nonnegative, with positive degrees. The paper's other standing
assumption, `unit_scale`, is listed only by the claims that use it.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from jhf_ref.arithmetic.interface import beside
from jhf_ref.validation import Array
from proofs_check.language.claim import Hypothesis, claim
from proofs_check.language.model import AnyModel
from proofs_check.language.statements import (
    PD,
    PSD,
    And,
    Either,
    Implies,
    Invertible,
    Statement,
    UniqueMinimum,
    Zero,
)
from proofs_check.language.words import components, has_unit_scale, no_row_is_zero

step = partial(claim, up_to="high-precision")  # a claim that is a step of a printed proof


def gamma_ll_is_defined(g: AnyModel) -> Statement:
    return And(
        Invertible(g.W.UU),
        Invertible(g.Delta.UU),
        lambda: Invertible(g.W_star_LL + g.Delta_star_LL),
    )


def _no_loops(g: AnyModel) -> bool:
    return bool((g.W.entries.diagonal() == 0).all())


def _least_eigenvalue(W: Array) -> str:
    eigenvalues = np.linalg.eigvalsh(W)
    least = eigenvalues[0]
    if least < -len(W) * np.spacing(eigenvalues[-1]):
        loops = "" if W.diagonal().all() else " (its diagonal has a 0, where the paper's has 1)"
        return f": its least eigenvalue is {least:.4g}{loops}"
    return ": its least eigenvalue is negative by round-off, as a rounded kernel's can be"


w_is_psd = Hypothesis("W ⪰ 0", lambda g: PSD(g.W), "W is not PSD", evidence=_least_eigenvalue)
unit_scale = Hypothesis(
    "W_ii = 1 and W_ij ≤ 1", lambda g: has_unit_scale(g.W), "W lacks a unit diagonal or exceeds 1"
)
no_loops = Hypothesis("W_ii = 0", _no_loops, "W has a loop")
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


def expansion(objective: Callable[..., Any], at: Sequence[Any], along: Sequence[Any]) -> Any:
    """A quadratic form on the columns [point, directions].

    Its block (T, Y) is half the gradient at the point, and its block (T, T) half the Hessian.
    Both come from evaluating the objective, not from differentiating it by hand.
    """
    return objective(*(beside(x, d) for x, d in zip(at, along, strict=True)))


def uniquely_minimizes(
    objective: Callable[..., Any], at: Sequence[Any], along: Sequence[Any]
) -> Statement:
    """The gradient is zero, and the Hessian is positive definite on independent directions."""
    Q = expansion(objective, at, along)
    first, *rest = (d.T @ d for d in along)
    is_convex = Implies(PD(sum(rest, first)), PD(Q.block("T", "T")))
    return UniqueMinimum(objective, at, along, Zero(Q.block("T", "Y")), is_convex)


def joint_expansion_point(
    g: AnyModel, directions: Sequence[Any] = ()
) -> tuple[list[Any], list[Any]]:
    """Proposition 12's solution (Y, f), and the directions in which (24) may move it."""
    dY_U, df = directions or g.directions("U", "LU")
    return [g.Y(g.Y_hat_U), g.f], [(0 * df.L).above(dY_U), df]


def fit_and_smoothness(loss: Any, laplacian: Any) -> Callable[[Any, Any], Any]:
    """The objective (y − f)ᵀ·loss·(y − f) + fᵀ·laplacian·f."""
    return lambda y, f: (y - f).T @ loss @ (y - f) + f.T @ laplacian @ f


def on_null_space(g: AnyModel, of: Sequence[Any], says: Callable[[Any], Statement]) -> Statement:
    """That something linear holds of each x in the null spaces of all these matrices."""
    first, *rest = (A.T @ A for A in of)
    return g.for_null_vectors(
        sum(rest, first), lambda x: Implies(And(*(Zero(A @ x) for A in of)), says(x))
    )


def same_null_space(g: AnyModel, A: Any, *others: Any) -> Statement:
    """N(A) is the intersection of the others' null spaces."""
    return And(
        on_null_space(g, [A], lambda x: And(*(Zero(B @ x) for B in others))),
        on_null_space(g, others, lambda x: Zero(A @ x)),
    )


def every_component_has_a_label(g: AnyModel) -> Statement:
    return no_row_is_zero(components(g.W).block("LU", "L"))
