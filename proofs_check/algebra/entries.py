"""Untrusted: show that no entry of X is negative, as it is a sum of nonnegative products."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial, reduce
from math import isclose
from operator import matmul
from typing import TypeAlias

import numpy as np
from scipy.optimize import nnls

from jhf_ref.arithmetic.interface import inv
from proofs_check.algebra import relevance, spelling, steps, words
from proofs_check.algebra.budget import NotFoundError, first, spend
from proofs_check.algebra.graph import is_diagonal
from proofs_check.algebra.letters import ONE, Expression, single
from proofs_check.algebra.prover import Prover, Reach
from proofs_check.algebra.semidefinite import simplest
from proofs_check.language.statements import PD, Nonnegative

_Factors: TypeAlias = tuple[Expression, ...]

# For each stage: the most matrices in a product, and the most numbers.
_STAGES = (1, 1), (2, 1), (3, 1), (2, 2), (4, 0), (4, 1), (3, 2), (5, 0)
_MOST_PRODUCTS = 1500


def show_nonnegative(p: Prover, X: Expression, reach: Reach) -> None:
    for Z in spelling.inverted_in(X):
        if Z.as_number() is None and not p.knows(Nonnegative(inv(Z))):
            with suppress(NotFoundError):
                first([partial(_monotone, p, Z, reach), partial(_monotone_by_degrees, p, Z, reach)])
    if not p.knows(Nonnegative(X)):
        first(partial(_combine, p, X, *stage) for stage in _STAGES)


def _monotone(p: Prover, Z: Expression, reach: Reach) -> None:
    terms = (Expression(frozenset([term]), Z.rows, Z.columns) for term in Z.terms)
    N = (0 * Z).plus(-term for term in terms if not is_diagonal(term))
    if not p.samples.may_vanish(Z - Z.T):
        raise NotFoundError("only a symmetric matrix is definite")
    reach(p, Nonnegative(N))
    reach(p, PD(Z))
    p.take(steps.Monotone(Z, N))


def _monotone_by_degrees(p: Prover, Z: Expression, reach: Reach) -> None:
    """Z⁻¹ = (DZ)⁻¹D, and DZ is symmetric for a Z such as I − αS."""
    D, symmetric = relevance.symmetrized(p, Z)
    _monotone(p, symmetric, reach)
    p.zero(inv(Z) - inv(symmetric) @ D)
    p.take(steps.Products(inv(Z), ((ONE, (inv(symmetric), D)),)))


def _combine(p: Prover, X: Expression, length: int, most_numbers: int) -> None:
    """By nonnegative least squares, over X's own words and all products up to this length."""
    letters = relevance.letters(p, X)
    known = [A for A in p.known(Nonnegative) if spelling.letters_of(A) <= letters]
    known = [A for A in known if len(A.terms) == 1 or A in p.assumed(Nonnegative)]
    known = list(dict.fromkeys([*known, *(A.T for A in known)]))
    own = (tuple(map(single, w.letters)) for w, _ in X.terms)
    products = [each for each in own if each and set(each) <= set(known)]
    products.sort(key=lambda factors: spelling.size(reduce(matmul, factors)))
    products += _products(known, X, length)
    weights = relevance.weights(p, X, most_numbers)
    degree = words.Grading([X, *known, *weights.values(), *p.relations(X)])
    terms = [
        (weight, factors)
        for factors in dict.fromkeys(products)
        for weight in weights
        if isclose(sum(map(degree, factors)) + degree(weights[weight]), degree(X), abs_tol=1e-6)
    ][:_MOST_PRODUCTS]
    spend(2000 * len(terms))
    if not terms:
        raise NotFoundError("no product has its shape")
    samples = p.samples.more(len(terms) // p.samples(X)[0].size + 8)
    values = {A: samples(A) for A in {A for w, factors in terms for A in (weights[w], *factors)}}
    columns = [values[weights[w]] * reduce(matmul, map(values.__getitem__, fs)) for w, fs in terms]
    target = samples(X).ravel()
    try:
        coefficients, residual = nnls(np.reshape(columns, (len(terms), -1)).T, target)
    except RuntimeError:
        raise NotFoundError("least squares did not converge") from None
    if residual > 1e-9 * (1 + np.linalg.norm(target)):
        raise NotFoundError("it is no sum of these products")
    found = tuple(
        (p.scaled(ONE, (*weight, simplest(c, 1e-8) * ONE)), factors)
        for c, (weight, factors) in zip(coefficients, terms, strict=True)
        if c > 1e-8
    )
    p.zero(X - sum((reduce(matmul, factors).times(x) for x, factors in found), 0 * X), X)
    p.take(steps.Products(X, found))


def _products(known: list[Expression], X: Expression, length: int) -> Iterator[_Factors]:
    """Those with the shape of X, the shortest first."""
    if X.rows == X.columns:
        yield (X.identity(),)
    level: list[_Factors] = [(A,) for A in known if A.columns == X.columns]
    for _ in range(length):
        yield from (factors for factors in level if factors[0].rows == X.rows)
        level = [(A, *factors) for factors in level for A in known if A.columns == factors[0].rows]
        level = level[: 4 * _MOST_PRODUCTS]
