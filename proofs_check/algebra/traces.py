"""Untrusted: facts about a combination of traces, from facts about the matrices under them."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

import numpy as np

from jhf_ref.arithmetic.interface import inv
from proofs_check.algebra import spelling, squares, steps
from proofs_check.algebra.budget import NotFoundError, first
from proofs_check.algebra.letters import ONE, Expression, Trace, Word, product
from proofs_check.algebra.prover import Prover, Reach
from proofs_check.algebra.semidefinite import simplest
from proofs_check.language.statements import PD, PSD, Nonnegative


def has_traces(x: Expression) -> bool:
    return x.rows == x.columns == "1" and bool(_apart(x)[0])


def _apart(x: Expression) -> tuple[list[Expression], Expression]:
    """A matrix for each part, and a number, such that x is that number plus their traces."""
    matrices: dict[str, Expression] = {}
    rest = x
    for word, a in x.terms:
        traces = [pair for pair in word.scalars if isinstance(pair[0], Trace)]
        match traces:
            case [(Trace(of), 1)] if not word.letters:
                others = Word("1", (), "1", word.scalars.difference(traces))
                term = of.times(Expression(frozenset([(others, a)]), "1", "1"))
                matrices[of.rows] = matrices.get(of.rows, 0 * term) + term
                rest -= term.diagonal_sum()
    return [matrices[part] for part in sorted(matrices)], rest


def show_zero(p: Prover, x: Expression) -> None:
    """Each matrix is zero as it stands, or once each of its words is rotated to a normal form."""
    matrices, _ = _apart(x)
    if not all(map(p.samples.may_vanish, matrices)):
        rotated = (_rotated(p, word).times(c) for X in matrices for c, word in X.summands())
        matrices, _ = _apart(sum((word.diagonal_sum() for word in rotated), 0 * ONE))
    for X in matrices:
        _trace_of_zero(p, X)
    p.zero(x, *_traced(p))


def _traced(p: Prover) -> list[Expression]:
    """The traces that the steps so far speak of."""
    pairs = [(step.A, step.B) for step in p.steps if isinstance(step, steps.Traces)]
    return [X.diagonal_sum() for A, B in pairs for X in (A @ B, B @ A, B.T @ A.T)]


def _rotated(p: Prover, block: Expression) -> Expression:
    """The least of the rotations of a word and of its transpose, which all have its trace."""
    p.take(steps.Traces(block, block.identity()))
    splits = []
    for side in (block, block.T):
        ((word, _),) = side.terms
        for cut, letter in enumerate(word.letters):
            A = product(word.row, word.letters[:cut], letter.row)
            splits.append((A, product(letter.row, word.letters[cut:], word.column)))
    if not splits:
        return block
    A, B = min(splits, key=lambda pair: spelling.size(pair[1] @ pair[0]))
    p.take(steps.Traces(A, B))
    return B @ A


def _trace_of_zero(p: Prover, X: Expression) -> None:
    p.zero(X)
    p.take(steps.Traces(X, X.identity()))


def show_nonnegative(p: Prover, x: Expression, reach: Reach) -> None:
    """Each matrix is nonnegative or a product of two PSD ones, and the number is at least 0."""
    matrices, rest = _apart(x)
    squares.show_psd(p, rest)
    traces = [first(_ways(p, X, reach)) for X in matrices]
    p.zero(x - sum(traces, rest), x, *traces, *_traced(p))
    p.psd(x, *((ONE, each) for each in (*traces, rest)))


def _ways(p: Prover, X: Expression, reach: Reach) -> Iterator[Callable[[], Expression]]:
    """Each returns a trace that it has shown to be that of X, and at least 0."""
    yield partial(_product, p, X, X, X.identity())
    if all(a > 0 for _, a in X.terms):
        yield partial(_by_entries, p, X, reach)
    inverted = [A for A in spelling.inverted_in(X) if A.rows == X.rows]
    for A in inverted:
        with suppress(NotFoundError):
            squares.show_psd(p, A, is_quick=True)
    definite = [A for A in inverted if p.knows(PD(A))]
    for middle in squares.middles(p, X):
        if X.rows in middle.matrix.rows:
            yield partial(_with_factor, p, X, middle, [X.identity(), *map(inv, definite)])
    for A in definite:
        p.psd(inv(A), (inv(A), A))
        yield partial(_product, p, X, inv(A), A @ X)
        yield partial(_product, p, X, X @ A, inv(A))
    yield partial(_symmetrized, p, X)
    yield partial(_by_entries, p, X, reach)


def _by_entries(p: Prover, X: Expression, reach: Reach) -> Expression:
    reach(p, Nonnegative(X))
    p.take(steps.Traces(X, X.identity()))
    return X.diagonal_sum()


def _symmetrized(p: Prover, X: Expression) -> Expression:
    p.take(steps.Traces(X, X.identity()))
    half = Fraction(1, 2) * (X + X.T)
    return _product(p, half, half, X.identity())


def _with_factor(
    p: Prover, X: Expression, middle: squares.Middle, basis: list[Expression]
) -> Expression:
    """X = QP or PQ, for a block P of this middle and a combination Q of the basis."""
    P = middle.matrix.block(X.rows, X.rows)
    for order in (lambda Q: (Q, P), lambda Q: (P, Q)):
        columns = [p.samples(A @ B).ravel() for A, B in map(order, basis)]
        coefficients = np.linalg.lstsq(np.transpose(columns), p.samples(X).ravel())[0]
        terms = (simplest(c, 1e-8) * Q for c, Q in zip(coefficients, basis, strict=True))
        A, B = order(sum(terms, 0 * X))
        if p.samples.may_vanish(X - A @ B):
            middle.show()
            p.psd(P, (middle.matrix.identity().part(X.rows).T, middle.matrix))
            return _product(p, X, A, B)
    raise NotFoundError("this matrix is no factor of it")


def _product(p: Prover, X: Expression, A: Expression, B: Expression) -> Expression:
    """Show that tr X = tr AB ≥ 0, and return the latter."""
    for factor in (A, B):
        if not p.knows(PSD(factor)):
            squares.show_psd(p, factor, is_quick=factor == X)
    _trace_of_zero(p, X - A @ B)
    p.take(steps.Traces(A, B))
    return (A @ B).diagonal_sum()
