"""Untrusted: the steps for those of the paper's claims that `automatic` does not prove as quickly.

A script supplies the factors of a sum of squares, and explicit inverses. The checker verifies each.
A script runs once for each sequent of its claim, and asks `p.knows` to tell them apart. In them,
Z = Δ_UU S_UU, K = (ΔS)_UU and M = W* + Δ*.
"""

from collections.abc import Callable
from typing import TypeAlias

from jhf_ref.arithmetic.interface import inv, stack
from proofs_check.algebra.automatic import automatic
from proofs_check.algebra.graph import LetterModel
from proofs_check.algebra.letters import Expression
from proofs_check.algebra.prover import Prover
from proofs_check.algebra.steps import Axiom, UsePositive
from proofs_check.language import statements as s

Script: TypeAlias = Callable[[Prover, LetterModel], None]


def _interior_blocks(p: Prover, g: LetterModel) -> None:
    """Δ_UU and W_UU are PSD, and each is invertible iff a radius is below 1."""
    p.cite("prop-7")
    p.psd(g.Delta.UU, (g.I.U.T, g.Delta))
    p.psd(g.W.UU, (g.I.U.T, g.W))
    p.pencil(g.W.UU, g.Delta.UU, g.S.UU)
    p.pencil(g.Delta.UU, g.W.UU, g.I.UU - g.S.UU)


def _complements(p: Prover, g: LetterModel) -> Expression:
    """W* and Δ* are congruences of W and Δ, so they and their sum M are PSD."""
    p.cite("prop-7")
    for A, star in ((g.W, g.W_star_LL), (g.Delta, g.Delta_star_LL)):
        p.psd(star, (stack(g.I.LL, -inv(A.UU) @ A.UL), A))
    M = g.W_star_LL + g.Delta_star_LL
    p.psd(M, (g.I.LL, g.W_star_LL), (g.I.LL, g.Delta_star_LL))
    return M


def _pencil_of_a(p: Prover, g: LetterModel) -> None:
    """D_LL − M is PSD and equals D_LL A."""
    p.cite("eq-39")
    _interior_blocks(p, g)
    M = _complements(p, g)
    p.psd(g.D.LL - M, *((inv(A) @ g.W.UL, A) for A in (g.W.UU, g.Delta.UU)))
    p.pencil(g.D.LL - M, M, g.A)


def _interior_of_joint_laplacian(p: Prover, g: LetterModel) -> Expression:
    p.cite("prop-11")
    p.psd(g.DeltaS.UU, (g.I.U.T, g.DeltaS))
    return g.DeltaS.UU


def _prop_10(p: Prover, g: LetterModel) -> None:
    within_U = g.D_tilde_UU - g.W.UU
    condition = s.PositiveOnNullSpace(g.D_tilde_UL, of=within_U)
    p.take(Axiom("edge sum"))
    p.take(Axiom("partial degrees"))
    _interior_blocks(p, g)

    def null_vectors_of_the_laplacian(q: Prover, v: Expression) -> None:
        q.vanish((v, within_U), (v, g.D_tilde_UL))
        q.zero(v.T @ g.D_tilde_UL @ v)
        q.take(UsePositive(condition, v))

    def null_vectors_of_no_mass(q: Prover, v: Expression) -> None:
        q.vanish((v, g.D_tilde_UL))
        q.zero(v, inv(g.Delta.UU), g.D_tilde_UL)

    if p.knows(condition):
        p.injective(g.Delta.UU, null_vectors_of_the_laplacian)
    else:
        p.positive(condition, null_vectors_of_no_mass)


def _eq_21(p: Prover, g: LetterModel) -> None:
    p.take(Axiom("edge sum"))
    p.definite(g.Delta.UU, (g.I.UU, g.D_tilde_UU - g.W.UU), (g.I.UU, g.D_tilde_UL))
    automatic(p, g)


def _prop_12(p: Prover, g: LetterModel) -> None:
    K = _interior_of_joint_laplacian(p, g)
    if p.knows(s.PD(g.G)):
        p.definite(g.H, (g.I.UU, K), (g.I.UU, g.G))
    else:
        p.definite(g.H, (g.I.UU, K))

    def squares(dY_U: Expression, df: Expression) -> list[tuple[Expression, Expression]]:
        """Completing the square: what (24) gains on a step from the solution."""
        return [(df - g.S.block("LU", "U") @ dY_U, g.D), (dY_U, g.H)]

    step = g.arbitrary("dY", "U"), g.arbitrary("df", "LU")
    rise = g.objective(g.Y(g.Y_hat_U + step[0]), g.f + step[1]) - g.objective(g.Y(g.Y_hat_U), g.f)
    dY_U, df = g.directions("U", "LU")
    hessian = g.objective(stack(0 * df.L, dY_U), df)
    gram = dY_U.T @ dY_U + df.T @ df
    if p.knows(s.PD(gram)):
        p.relevant += [inv(gram)]
        p.definite(hessian, *squares(dY_U, df))
    elif p.wants(s.PSD(rise)):
        p.psd(rise, *squares(*step))
    elif p.knows(s.Zero(rise)):
        p.relevant += [inv(g.H), g.Y_L, *step]
        p.vanish(*squares(*step))


def _lemma_13(p: Prover, g: LetterModel) -> None:
    Z = g.Delta.UU @ g.S.UU
    _interior_blocks(p, g)
    p.psd(Z, (g.S.UU, g.Delta.UU), (g.I.UU - g.S.UU, g.W.UU))
    if p.knows(s.Invertible(Z)):
        p.invertible(g.W.UU, inv(Z) @ g.Delta.UU @ inv(g.D.UU))
        p.invertible(g.Delta.UU, inv(Z) @ g.W.UU @ inv(g.D.UU))
        _interior_blocks(p, g)
    elif p.knows(s.Invertible(g.W.UU)):
        p.invertible(Z, inv(g.W.UU) + inv(g.Delta.UU))


def _lemma_15(p: Prover, g: LetterModel) -> None:
    K = _interior_of_joint_laplacian(p, g)
    Z = g.Delta.UU @ g.S.UU
    if p.knows(s.PD(K)):
        p.definite(Z, (g.I.UU, K), (g.S.LU, g.D.LL))
        p.cite("lemma-13")
        _interior_blocks(p, g)
        p.invertible(_complements(p, g), inv(g.D.LL) + g.S.LU @ inv(K) @ g.S.LU.T)
    _interior_blocks(p, g)
    p.cite("lemma-13")
    _pencil_of_a(p, g)
    if p.wants(s.Invertible(K)):
        C = inv(g.W.UU) + inv(g.Delta.UU)
        M = g.W_star_LL + g.Delta_star_LL
        p.invertible(K, C + C @ g.W.UL @ inv(M) @ g.W.LU @ C)


def _lemma_20_radius(p: Prover, g: LetterModel) -> None:
    Z = g.Delta.UU @ g.S.UU
    M = g.W_star_LL_gamma + g.Delta_star_LL_gamma
    p.cite("lemma-13", "lemma-20")
    K = _interior_of_joint_laplacian(p, g)
    T = g.C_gamma @ g.W.UL
    p.psd(M, (g.I.LL - g.S.LU @ T, g.D.LL), (T, K), (T, g.G))
    p.psd(g.D.LL - M, (T, Z), (T, g.G))
    p.pencil(g.D.LL - M, M, g.S.LU @ g.C_gamma @ g.W.UL)


def _eq_31(p: Prover, g: LetterModel) -> None:
    p.cite("prop-12")
    K = _interior_of_joint_laplacian(p, g)
    Y = g.Y_hat_U
    b = g.DeltaS.UL @ g.Y_L
    bound = b.T @ inv(g.G) @ b - Y.T @ g.G @ Y
    if p.wants(s.PSD(bound)):
        p.psd(bound, (inv(g.G) @ K @ Y, g.G), (Y, K), (Y, K))


SCRIPTS: dict[str, Script] = {
    "prop-10": _prop_10,
    "eq-21": _eq_21,
    "prop-12": _prop_12,
    "lemma-13": _lemma_13,
    "lemma-14": _pencil_of_a,
    "lemma-15": _lemma_15,
    "lemma-20-radius": _lemma_20_radius,
    "eq-31": _eq_31,
}
