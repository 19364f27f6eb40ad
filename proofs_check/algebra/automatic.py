"""Untrusted: the search for a proof that needs no script. The checker verifies each guess.

- X = 0: completion, in `search`.
- X ⪰ 0: a sum of `squares`.
- X ≥ 0: a sum of nonnegative products, in `entries`.
- X is invertible: Xv = 0 gives v = 0, because X or DX is a sum of squares, or by completion.
- A spectrum: BX and B − BX are PSD, for some B that is known to be invertible.
- A radius: that, or B − BX and B + BX are positive definite.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import numpy as np

from jhf_ref.arithmetic.interface import inv
from proofs_check.algebra import entries, relevance, spelling, squares, steps, traces
from proofs_check.algebra.budget import NotFoundError, first
from proofs_check.algebra.graph import LetterModel
from proofs_check.algebra.letters import Expression, RowSums
from proofs_check.algebra.prover import Prover
from proofs_check.algebra.sequents import Fact, Vanishes, facts, matrices
from proofs_check.language import statements as s
from proofs_check.language.symbols import Weights

# A product may grow too long to write out, and the floats of a guess may overflow or not converge.
_GIVING_UP = NotFoundError, TypeError, ArithmeticError, ValueError, RuntimeError


class OpenGoalError(NotFoundError):
    """The search gave up at this goal."""

    def __init__(self, goal: Fact) -> None:
        super().__init__("a goal is left open")
        self.goal = goal


@np.errstate(all="ignore")
def automatic(p: Prover, g: LetterModel) -> None:
    # What is assumed of free letters: that they are null vectors, or independent directions.
    p.relevant += [*p.assumed(Vanishes), *(inv(X) for X in p.known(s.Invertible) if X.rows == "T")]
    p.cite()
    for name in g.axioms():
        p.take(steps.Axiom(name))
    wanted = [A for goal in p.goals for A in matrices(goal)]
    _take_laplacians(p, wanted)
    _cite_at_other_gammas(p)
    for goal in p.hinted_goals:
        with suppress(*_GIVING_UP):
            _reach(p, goal)
            p.cite()
    # Inner inverses first, since nothing is known of one until it is shown to exist.
    for goal in sorted(p.goals, key=_turn):
        try:
            _reach(p, goal)
        except _GIVING_UP as error:
            raise OpenGoalError(goal) from error


def _take_laplacians(p: Prover, wanted: list[Expression]) -> None:
    """Of the graph, and of all other weights whose degrees occur."""
    g = p.g
    letters = spelling.letters_of(*wanted)
    summed = [x.of for x in sorted(letters, key=spelling.rank) if isinstance(x, RowSums)]
    free = [g.symbol(name, g.symbols) for name in g.symbols if g.symbols[name] == Weights()]
    weights = [g.W, *free, *(other.W for other in g.others.values())]
    weights += [A - B for A in weights for B in weights if A != B]
    for N in dict.fromkeys([*weights, *summed, g.W.LL, g.W.LU, g.W.UL, g.W.UU]):
        if set(N.rows + N.columns) <= set("LU") and _is_plainly_nonnegative(p, N):
            p.take(steps.Laplacian(N))
    if spelling.letters_of(g.ones) & letters:
        p.relevant += [g.D_tilde_LU, g.D_tilde_UL, g.ones]


def _is_plainly_nonnegative(p: Prover, N: Expression) -> bool:
    if not p.knows(s.Nonnegative(N)) and all(a > 0 for _, a in N.terms):
        with suppress(*_GIVING_UP):
            reach(p, s.Nonnegative(N))
    return p.knows(s.Nonnegative(N))


def _cite_at_other_gammas(p: Prover) -> None:
    """A cited claim asks for γ₂ > 0, where a hypothesis may only say that γ₂ ≥ γ > 0."""
    for G in (other.G for other in p.g.others.values() if other.G != p.g.G):
        for atom in (s.PSD(G), s.Invertible(G)):
            with suppress(*_GIVING_UP):
                reach(p, atom)
    p.cite()


def _turn(goal: Fact) -> tuple[bool, int, str]:
    X = matrices(goal)[0]
    return not isinstance(goal, s.Invertible), len(spelling.inverted_in(X)), spelling.of_matrix(X)


def reach(p: Prover, *atoms: s.Atom) -> None:
    for atom in atoms:
        for goal in facts(atom):
            _reach(p, goal)


def _reach(p: Prover, goal: Fact) -> None:
    match goal:
        case Vanishes(X) if traces.has_traces(X):
            first([partial(p.zero, X), partial(traces.show_zero, p, X)])
        case Vanishes(X):
            if not p.samples.may_vanish(X):
                raise NotFoundError("it is not zero on the samples")
            first(partial(p.zero, X, *more) for more in p.further_inverses(X))
        case _ if p.knows(goal):
            return
        case s.PSD(X):
            first(_ways_to_psd(p, X))
        case s.Nonnegative(X):
            entries.show_nonnegative(p, X, reach)
        case s.Invertible(X):
            first(_ways_to_invert(p, X))
            p.cite()
        case s.SpectrumIn01(X) | s.RadiusBelowOne(X):
            known = [B for B in (*p.known(s.Invertible), X.identity()) if B.rows == X.rows]
            rules = [_pencil] if isinstance(goal, s.SpectrumIn01) else [_pencil, _contraction]
            first(partial(rule, p, B, goal) for rule in rules for B in known)
        case _:
            raise NotFoundError("only a script can show this")


def _ways_to_psd(p: Prover, X: Expression) -> Iterator[Callable[[], object]]:
    if traces.has_traces(X):
        yield partial(traces.show_nonnegative, p, X, reach)
    yield partial(squares.show_psd, p, X)
    for x in relevance.numbers(p, X):
        if p.knows(s.PD(x)):
            yield partial(_with_multiplier, p, X, x)


def _with_multiplier(p: Prover, X: Expression, x: Expression) -> None:
    """X may be a sum of squares only once it is multiplied by a positive number."""
    multiple = X.times(x)
    squares.show_psd(p, multiple)
    p.psd(X, (X.identity().times(inv(x)), p.scaled(multiple, (x,))))


def _ways_to_invert(p: Prover, X: Expression) -> Iterator[Callable[[], object]]:
    if X in p.hinted_inverses:
        yield partial(p.invertible, X, p.hinted_inverses[X])
    blocks = X.nonzero_blocks()
    if len(X.rows) > 1 and all(block.rows == block.columns for block in blocks):
        yield partial(_by_blocks, p, X)
        return
    yield partial(squares.show_definite, p, X, is_quick=True)
    for more in p.further_inverses(X):
        yield partial(_injective, p, X, more)
    yield partial(_by_degrees, p, X)
    yield partial(_by_negative, p, X)
    yield partial(squares.show_definite, p, X)


def _by_blocks(p: Prover, X: Expression) -> None:
    reach(p, *(s.Invertible(X.block(part, part)) for part in X.rows))
    p.invertible(X, inv(X))


def _injective(p: Prover, X: Expression, helpful: list[Expression]) -> None:
    p.injective(X, lambda inner, v: inner.guess_zero(v, X, *helpful))


def _by_degrees(p: Prover, X: Expression) -> None:
    D, symmetric = relevance.symmetrized(p, X)
    squares.show_definite(p, symmetric, is_quick=True)
    p.invertible(X, inv(symmetric) @ D)


def _by_negative(p: Prover, X: Expression) -> None:
    squares.show_definite(p, -X, is_quick=True)
    p.invertible(X, -inv(-X))


def _symmetric_product(p: Prover, B: Expression, X: Expression) -> Expression:
    A = relevance.canceled(B @ X)
    if not p.samples.may_vanish(A - A.T):
        raise NotFoundError("this pencil is not symmetric")
    return A


def _contraction(p: Prover, B: Expression, goal: s.SpectrumIn01 | s.RadiusBelowOne) -> None:
    A = _symmetric_product(p, B, goal.matrix)
    for side in (B - A, B + A):
        squares.show_definite(p, side, is_quick=True)
    p.zero(B @ goal.matrix - A)
    p.take(steps.Contraction(A, B, goal.matrix))


def _pencil(p: Prover, B: Expression, goal: s.SpectrumIn01 | s.RadiusBelowOne) -> None:
    A = _symmetric_product(p, B, goal.matrix)
    squares.show_psd(p, A, is_quick=isinstance(goal, s.RadiusBelowOne))
    reach(p, s.PSD(B - A))
    if isinstance(goal, s.RadiusBelowOne):
        reach(p, s.Invertible(B - A))
    p.pencil(A, B - A, goal.matrix)
