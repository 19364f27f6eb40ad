"""Untrusted: guess how a matrix is a sum of squares TᵀPT. The checker then verifies the guess."""

from fractions import Fraction

import numpy as np
from scipy.optimize import nnls
from sympy.solvers.diophantine.diophantine import sum_of_four_squares

from proofs_check.algebra.graph import LetterModel
from proofs_check.algebra.letters import Expression
from proofs_check.algebra.prover import Prover
from proofs_check.algebra.search import NotFoundError, remainders
from proofs_check.algebra.steps import Squares

_VERTICES = "LU", "L", "U"
_LARGEST_DENOMINATOR = 10**6


def find_squares(p: Prover, g: LetterModel, target: Expression) -> Squares:
    """Each P is known to be PSD, and each T is a block of a short polynomial in S."""
    if target.rows not in _VERTICES or target.rows != target.columns:
        raise NotFoundError("only a matrix on the vertices is tried as a sum of squares")
    letters = {x for A in (target, target.T, g.S, g.S.T, g.D) for x in A.letters()}
    middles = [P for P in p.known_psd() if P.rows in _VERTICES and letters.issuperset(P.letters())]
    candidates = [
        (T.block(P.rows, target.rows), P)
        for P in [*middles, g.I]
        for T in (g.I, g.S, g.I - g.S, g.I + g.S, g.I - 2 * g.S)
    ]
    reduced = remainders([target, *(T.T @ P @ T for T, P in candidates)], p.relations(target))
    words = sorted({word for each in reduced for word in each})
    goal, *columns = np.array([[float(each.get(word, 0)) for word in words] for each in reduced])
    weights, residual = nnls(np.transpose(columns), goal)
    if not words or residual > 1e-9:
        raise NotFoundError("no sum of the usual squares gives it")
    squares = []
    for weight, (T, P) in zip(weights, candidates, strict=True):
        # A weight a/b is ab/b², and ab is a sum of four squares.
        a, b = Fraction(weight).limit_denominator(_LARGEST_DENOMINATOR).as_integer_ratio()
        squares += [(Fraction(int(root), b) * T, P) for root in sum_of_four_squares(a * b) if root]
    return tuple(squares) or ((0 * target, target.identity()),)
