"""Untrusted: which of all that a prover knows may bear on a matrix X."""

from collections import Counter
from fractions import Fraction
from functools import reduce
from itertools import combinations_with_replacement
from operator import matmul

from jhf_ref.arithmetic.interface import inv, stack
from jhf_ref.paper import Paper
from proofs_check.algebra import spelling
from proofs_check.algebra.budget import NotFoundError
from proofs_check.algebra.letters import (
    ONE,
    Expression,
    Factor,
    Inverse,
    Letter,
    Scalar,
    Word,
    product,
    single,
)
from proofs_check.algebra.prover import Prover, Weight
from proofs_check.algebra.sequents import matrices
from proofs_check.language.statements import PSD, Invertible


def letters(p: Prover, X: Expression) -> set[Factor | Scalar]:
    """Those of X, of its graphs, and of each assumption that shares one with them."""
    found = spelling.letters_of(X, *map(inv, spelling.inverted_in(X)), *smoothers(p, X))
    found |= spelling.letters_of(*(g.Delta for g in graphs(p, X)))
    if found & spelling.letters_of(p.g.ones):
        found |= spelling.letters_of(p.g.ones)
    assumptions = [spelling.letters_of(*matrices(fact)) for fact in p.assumptions]
    for _ in assumptions:
        found = found.union(*(each for each in assumptions if each & found))
    return found


def graphs(p: Prover, X: Expression) -> list[Paper[Expression]]:
    """The claim's own graph, and each with other weights that occur in X."""
    further = spelling.letters_of(X) - spelling.letters_of(p.g.Delta)
    others = {g.W: g for g in p.g.others.values() if further & spelling.letters_of(g.Delta)}
    return [p.g, *others.values()]


def smoothers(p: Prover, X: Expression) -> list[Expression]:
    return [g.S for g in graphs(p, X) if p.knows(Invertible(g.D.LL), Invertible(g.D.UU))]


def selections(X: Expression) -> list[Expression]:
    return [single(x) for x in _plain_letters(X) if x.kind == "selection"]


def whole_vectors(X: Expression) -> list[Expression]:
    """Each of its vectors on L above each on U."""
    vectors = [single(x) for x in _plain_letters(X) if x.column == X.columns not in "LU"]
    return [
        stack(top, bottom)
        for top in vectors
        for bottom in vectors
        if top.rows + bottom.rows == "LU"
    ]


def _plain_letters(X: Expression) -> list[Letter]:
    return sorted((x for x in spelling.letters_of(X) if isinstance(x, Letter)), key=spelling.rank)


def numbers(p: Prover, X: Expression) -> list[Expression]:
    """The numbers that are assumed to be nonnegative, and the reciprocals in X that are."""
    near = letters(p, X)
    candidates = [*p.assumed(PSD), *map(inv, spelling.inverted_in(X))]
    kept = [x for x in candidates if x.rows == "1" and x.as_number() is not None]
    kept = [x for x in kept if near.issuperset(x.letters()) and p.knows(PSD(x))]
    # A symbol that only one of them has can never cancel, so that one is of no use.
    own = spelling.letters_of(X, *(P for P in p.assumed(PSD) if P.as_number() is None))
    for _ in candidates:
        counts = Counter(symbol for x in kept for symbol in set(x.letters()) - own)
        kept = [x for x in kept if all(counts[symbol] != 1 for symbol in x.letters())]
    return kept


def weights(p: Prover, X: Expression, most_factors: int) -> dict[Weight, Expression]:
    """Products of those numbers, each by its factors."""
    factors = numbers(p, X)
    choices = (combinations_with_replacement(factors, count) for count in range(most_factors + 1))
    return {weight: reduce(matmul, weight, ONE) for each in choices for weight in each}


def symmetrized(p: Prover, X: Expression) -> tuple[Expression, Expression]:
    """Degrees D such that DX is symmetric where X is not, and DX."""
    if set(X.rows) <= set("LU") and not p.samples.may_vanish(X - X.T):
        for g in graphs(p, X):
            D = g.D.block(X.rows, X.rows)
            DX = canceled(D @ X)
            if p.samples.may_vanish(DX - DX.T):
                return D, DX
    raise NotFoundError("no degrees make it symmetric")


def canceled(X: Expression) -> Expression:
    """X without each letter that stands beside its inverse, so that DS is W."""
    terms: list[tuple[Word, Fraction]] = []
    for number, block in X.summands():
        ((word, _),) = block.terms
        kept: list[Factor] = []
        for x in word.letters:
            if kept and (_inverts(x, kept[-1]) or _inverts(kept[-1], x)):
                kept.pop()
            else:
                kept.append(x)
        terms += product(word.row, tuple(kept), word.column).times(number).terms
    return (0 * X).plus(Expression(frozenset([term]), X.rows, X.columns) for term in terms)


def _inverts(x: Factor, other: Factor) -> bool:
    return isinstance(x, Inverse) and x.of == single(other)
