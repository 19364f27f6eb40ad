"""Untrusted: the search for a proof that needs no script. The checker verifies each guess.

- X = 0: completion, in `search`.
- X ⪰ 0: a sum of `squares`.
- X ≥ 0: a sum of nonnegative products, in `entries`.
- X is invertible: Xv = 0 gives v = 0, because X or DX is a sum of squares, or by completion.
- A spectrum: BX and B − BX are PSD, for some B that is known to be invertible.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from jhf_ref.arithmetic.interface import inv
from proofs_check.algebra import entries, relevance, spelling, squares, steps, traces
from proofs_check.algebra.budget import NotFoundError, bounded, first
from proofs_check.algebra.graph import LetterModel
from proofs_check.algebra.letters import Expression, RowSums
from proofs_check.algebra.prover import Prover
from proofs_check.algebra.sequents import Fact, Vanishes, facts, matrices
from proofs_check.language import statements as s
from proofs_check.language.symbols import Weights

_WORK_FOR_A_GUESS = 10**6  # for a completion that the samples cannot tell to be hopeless


class OpenGoalError(NotFoundError):
    """The search gave up at this goal."""

    def __init__(self, goal: Fact) -> None:
        super().__init__("a goal is left open")
        self.goal = goal


def automatic(p: Prover, g: LetterModel) -> None:
    # What is assumed of free letters: that they are null vectors, or independent directions.
    p.relevant += [*p.assumed(Vanishes), *(inv(X) for X in p.known(s.Invertible) if X.rows == "T")]
    p.cite()
    for name in g.axioms():
        p.take(steps.Axiom(name))
    wanted = [A for goal in p.goals for A in matrices(goal)]
    _take_laplacians(p, wanted)
    _cite_at_other_gammas(p)
    for X, inverse in p.hinted_inverses:
        with suppress(NotFoundError):
            inner = [A for A in spelling.inverted_in(X, inverse) if A != X]
            reach(p, *map(s.Invertible, inner))
            p.invertible(X, inverse)
    # Inner inverses first, since nothing is known of one until it is shown to exist.
    for goal in sorted(p.goals, key=_turn):
        try:
            _reach(p, goal)
        except (NotFoundError, TypeError) as error:  # The latter if a product grows too long.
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
        with suppress(NotFoundError):
            reach(p, s.Nonnegative(N))
    return p.knows(s.Nonnegative(N))


def _cite_at_other_gammas(p: Prover) -> None:
    """A cited claim asks for γ₂ > 0, where a hypothesis may only say that γ₂ ≥ γ > 0."""
    for G in (other.G for other in p.g.others.values() if other.G != p.g.G):
        for atom in (s.PSD(G), s.Invertible(G)):
            with suppress(NotFoundError):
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
            reach(p, s.PD(p.g.D))
            known = [B for B in (*p.known(s.Invertible), X.identity()) if B.rows == X.rows]
            first(partial(_pencil, p, B, goal) for B in known)
        case _:
            raise NotFoundError("only a script can show this")


def _ways_to_psd(p: Prover, X: Expression) -> Iterator[Callable[[], object]]:
    if traces.has_traces(X):
        yield partial(traces.show_nonnegative, p, X)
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
    with bounded(_WORK_FOR_A_GUESS):
        p.injective(X, lambda inner, v: inner.zero(v, X, *helpful))


def _by_degrees(p: Prover, X: Expression) -> None:
    D, symmetric = relevance.symmetrized(p, X)
    squares.show_definite(p, symmetric, is_quick=True)
    p.invertible(X, inv(symmetric) @ D)


def _by_negative(p: Prover, X: Expression) -> None:
    squares.show_definite(p, -X, is_quick=True)
    p.invertible(X, -inv(-X))


def _pencil(p: Prover, B: Expression, goal: s.SpectrumIn01 | s.RadiusBelowOne) -> None:
    A = relevance.canceled(B @ goal.matrix)
    if not p.samples.may_vanish(A - A.T):
        raise NotFoundError("this pencil is not symmetric")
    reach(p, s.PSD(A), s.PSD(B - A))
    if isinstance(goal, s.RadiusBelowOne):
        reach(p, s.Invertible(B - A))
    p.pencil(A, B - A, goal.matrix)
