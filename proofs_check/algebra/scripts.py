"""Untrusted: the steps to try for each claim. The checker verifies each guess.

`automatic` needs no hints:

- X ⪰ 0: nonnegative least squares over the usual squares TᵀPT.
- X is invertible: Xv = 0 gives v = 0, by completion or because X is such a sum.
- A spectrum: BX and B − BX are PSD, for some B that is known to be invertible.

Where it fails, one of `SCRIPTS` supplies the factors of a sum of squares, and explicit inverses.
A script runs once for each sequent of its claim, and asks `p.knows` to tell them apart. In them,
Z = Δ_UU S_UU, K = (ΔS)_UU and M = W* + Δ*.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache, partial
from itertools import starmap
from typing import Any, TypeAlias

import numpy as np
from scipy.optimize import nnls
from sympy.solvers.diophantine.diophantine import sum_of_four_squares

from jhf_ref.arithmetic.interface import inv, stack
from proofs_check.algebra.checker import RejectedError
from proofs_check.algebra.graph import AXIOMS, LetterModel
from proofs_check.algebra.letters import Expression, Inverse, Letter
from proofs_check.algebra.prover import Prover
from proofs_check.algebra.search import NotFoundError, remainders, spelling
from proofs_check.algebra.sequents import Fact, Vanishes, matrices
from proofs_check.algebra.steps import Axiom, Squares, UsePositive
from proofs_check.language import statements as s

Script: TypeAlias = Callable[[Prover, LetterModel], None]
_LARGEST_DENOMINATOR = 10**6
_LARGEST_RESIDUAL = 1e-9  # of the least squares that propose the weights


def automatic(p: Prover, g: LetterModel) -> None:
    # What is assumed of free letters: that they are null vectors, or independent directions.
    p.relevant += [*p.known(Vanishes), *(inv(X) for X in p.known(s.Invertible) if X.rows == "T")]
    p.cite()
    for name in AXIOMS:
        p.take(Axiom(name))
    wanted = [A for goal in p.goals for A in matrices(goal)]
    if _letters(g.ones) & _letters(*wanted):
        p.relevant += [g.D_tilde_LU, g.D_tilde_UL, g.ones]
    # Inner inverses first, since nothing is known of one until it is shown to exist.
    for goal in sorted(p.goals, key=_turn):
        _reach(p, g, goal)


def _turn(goal: Fact) -> tuple[bool, int, str]:
    inverses = {x for x in _letters(*matrices(goal)) if isinstance(x, Inverse)}
    return not isinstance(goal, s.Invertible), len(inverses), spelling(Inverse(matrices(goal)[0]))


def _reach(p: Prover, g: LetterModel, goal: Fact) -> None:
    match goal:
        case Vanishes(X):
            _first(partial(p.zero, X, *more) for more in _inverses(p))
        case _ if p.knows(goal):
            return
        case s.PSD(X):
            p.psd(X, *_squares(p, g, X))
        case s.Invertible(X) if len(X.rows) > 1:  # Letters can invert it only block by block.
            diagonal = stack(*(X.block(part, part) @ X.identity().part(part) for part in X.rows))
            p.invertible(X, inv(diagonal))
        case s.Invertible(X):
            attempts = [partial(_injective, p, X, more) for more in _inverses(p)]
            _first([lambda: p.definite(X, *_squares(p, g, X)), *attempts])
            p.cite()
        case s.SpectrumIn01(X) | s.RadiusBelowOne(X):
            _reach(p, g, s.Invertible(g.D))
            _first(
                partial(_pencil, p, g, B, goal) for B in p.known(s.Invertible) if B.rows == X.rows
            )


def _first(attempts: Iterable[Callable[[], object]]) -> None:
    for attempt in attempts:
        with suppress(NotFoundError, RejectedError):
            attempt()
            return
    raise NotFoundError("the search ended without one")


def _inverses(p: Prover) -> Iterator[list[Expression]]:
    """The inverses to offer a search: first none, then each known one alone. All would swamp it."""
    yield []
    yield from ([X.inverse()] for X in p.known(s.Invertible) if len(X.rows) == 1)


def _injective(p: Prover, X: Expression, helpful: list[Expression]) -> None:
    p.injective(X, lambda inner, v: inner.zero(v, X, *helpful))


def _pencil(p: Prover, g: LetterModel, B: Expression, goal: Any) -> None:
    A = g.W if goal.matrix == g.S else B @ goal.matrix  # The same, and plainer to read.
    p.zero(A - A.T)  # the quick way to rule B out
    _reach(p, g, s.PSD(A))
    _reach(p, g, s.PSD(B - A))
    if isinstance(goal, s.RadiusBelowOne):
        _reach(p, g, s.Invertible(B - A))
    p.pencil(A, B - A, goal.matrix)


def _squares(p: Prover, g: LetterModel, target: Expression) -> Squares:
    if target.rows != target.columns:
        raise NotFoundError("only a square matrix is a sum of squares")
    known = _letters(target, g.W, g.S)
    if target.rows == "T":
        known |= _letters(inv(g.Delta.UU))
    if target.rows in ("L", "U"):  # A diagonal block of a PSD matrix is PSD.
        for P in p.known(s.PSD):
            if P.rows == "LU":
                p.psd(P.block(target.rows, target.rows), (g.I.part(target.rows).T, P))
    middles = [g.I.LL, g.I.UU, *(P for P in p.known(s.PSD) if _letters(P) <= known)]
    factors = [T for T in _factors(g, target) if _letters(T) <= known]
    pairs = ((T.part(P.rows), P) for P in middles for T in factors if set(P.rows) <= set(T.rows))
    candidates = [(T, P) for T, P in dict.fromkeys(pairs) if T.terms]
    reduced = remainders([target, *starmap(_square, candidates)], p.relations(target))
    words = sorted({word for each in reduced for word in each})
    if not reduced[0]:
        return ((0 * target, target.identity()),)
    goal, *columns = np.array([[each.get(word, 0) for word in words] for each in reduced])
    if not columns:
        raise NotFoundError("none of the usual squares has its shape")
    weights, residual = nnls(np.transpose(columns), goal)
    if residual > _LARGEST_RESIDUAL:
        raise NotFoundError("no sum of the usual squares gives it")
    squares = []
    for weight, (T, P) in zip(weights, candidates, strict=True):
        # A weight a/b is ab/b², and ab is a sum of four squares.
        a, b = Fraction(weight).limit_denominator(_LARGEST_DENOMINATOR).as_integer_ratio()
        squares += [(Fraction(int(root), b) * T, P) for root in sum_of_four_squares(a * b) if root]
    return tuple(squares)


@lru_cache(maxsize=4096)
def _square(T: Expression, P: Expression) -> Expression:
    return T.T @ P @ T


def _factors(g: LetterModel, target: Expression) -> Iterator[Expression]:
    """The matrices T to try, each with the target's columns."""
    S = g.S
    I = g.I  # noqa: E741
    extensions = [stack(I.LL, -inv(A.UU) @ A.UL) for A in (g.W, g.Delta)]
    if set(target.columns) <= set("LU"):
        polynomials = I, S, I - S, I + S, I - 2 * S
        yield from (T.block("LU", target.columns) for T in polynomials)
        letters = sorted(_letters(target), key=spelling)
        inverses = [inv(x.of) for x in letters if isinstance(x, Inverse)]
        # A⁻¹ − B⁻¹ is a sum of squares on B⁻¹ and on itself.
        for T in (T for T in [*inverses, target] if T.rows == T.columns == target.columns):
            yield from (T, S.block("LU", T.rows) @ T)
    if target.columns == "L":
        yield from extensions
        yield from (inv(A) @ g.W.UL for A in (g.Delta.UU @ S.UU, g.Delta.UU @ S.UU + g.G))
        yield from (T @ X for T in extensions for X in (g.Gamma_LL, I.LL - g.Gamma_LL))
    if target.columns == "T":  # Completed squares, in the directions of a minimum
        (d_L,) = g.directions("L")
        (d,) = g.directions("LU")
        dY_U, df = g.directions("U", "LU")
        yield from (d_L, *(T @ d_L for T in extensions), d, d - extensions[1] @ d.L)
        yield from (dY_U, df - S.block("LU", "U") @ dY_U, df, d + df)


def _letters(*expressions: Expression) -> set[Letter | Inverse]:
    return {x for A in expressions for side in (A, A.T) for x in side.letters()}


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
    p.psd(g.D, (g.I.L, g.D.LL), (g.I.U, g.D.UU))
    p.invertible(g.D, inv(g.D))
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
