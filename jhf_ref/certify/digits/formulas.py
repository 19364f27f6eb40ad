"""An estimator's formula as printed: on balls, at a precision doubled as needed, or exactly.

Balls can never show that a matrix is singular, so rational arithmetic has the last word.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
import sympy

from jhf_ref.arithmetic.balls import BallMatrix, balls, precision
from jhf_ref.arithmetic.interface import SingularError
from jhf_ref.arithmetic.rational import RationalMatrix, ball_definiteness, definiteness
from jhf_ref.certify.digits.numbers import Certified, Goal
from jhf_ref.certify.digits.refusals import no_minimizer, no_minimizer_by_estimate, not_unique
from jhf_ref.errors import NoMinimizerError, NotCertifiedError, Remedy
from jhf_ref.methods import Estimator
from jhf_ref.paper import Paper, labeled_first, numeric_graph
from jhf_ref.problem import Problem
from jhf_ref.validation import Array

MAX_VERTICES = 1500
_MAX_EXTRA_BITS = 8192
# Vertices cubed times extra bits: a few minutes of Arb.
_MAX_WORK = 5 * 10**11
MAX_RATIONAL_VERTICES = 250


def precisions(n: int, start: int) -> Iterator[int]:
    """The working precisions worth trying on n vertices."""
    extra = 128
    while n <= MAX_VERTICES and extra <= _MAX_EXTRA_BITS and n**3 * extra <= _MAX_WORK:
        yield start + extra
        extra *= 2


def in_balls(problem: Problem, estimator: Estimator, goal: Goal) -> Certified | None:
    """The fit, if balls can certify it. A joint one is among the Y_U equal on duplicates."""
    for bits in precisions(problem.n, goal.starting_bits(problem.Y_L)):
        with precision(bits), suppress(SingularError):
            if estimator.inverts_H:
                paper = _with_duplicates_tied(problem, estimator.penalty)
                sign = ball_definiteness(paper.H)
            else:
                paper, sign = Paper(numeric_graph(BallMatrix, problem)), 1
            if sign == -1 and not estimator.allow_saddle:
                raise no_minimizer_by_estimate(problem)
            if sign and goal.is_met_by(*(found := _evaluated(paper, problem, estimator))):
                return Certified(*found, saddle=sign < 0)
    return None


def _evaluated(paper: Paper[Any], problem: Problem, estimator: Estimator) -> tuple[Array, Array]:
    """The entries of the formula's f and Y, in the problem's order."""
    assert estimator.method.formula, "only a method with a formula is offered"
    f, Y = estimator.method.formula(paper, estimator.value)
    order = np.argsort(labeled_first(problem))
    return f.entries[order], Y.entries[order]


def beyond_reach(n: int, what: str) -> NotCertifiedError:
    tried = (
        f"every precision allowed for {n:,} vertices"
        if n <= MAX_VERTICES
        else f"float64, the only factorization tried above {MAX_VERTICES:,} vertices"
    )
    return NotCertifiedError(
        f"cannot certify {what}: its system is singular, or too ill-conditioned for {tried}; "
        "a larger gamma or fewer vertices may help"
    )


def _with_duplicates_tied(problem: Problem, gamma: Fraction) -> Paper[BallMatrix]:
    """Differences of duplicates lie in N(ΔS), so a penalty on them selects the shortest Y_U."""
    graph = numeric_graph(BallMatrix, problem, gamma)
    U, originals = problem.unlabeled, problem.originals
    if not problem.duplicates:
        return Paper(graph)
    same = (originals[U, None] == originals[U]).astype(int)
    ties = BallMatrix.of(np.diag(same.sum(axis=1)) - same, graph.G.rows, graph.G.rows)
    return Paper(replace(graph, G=graph.G + graph.D.UU @ ties))


def exactly(problem: Problem, estimator: Estimator) -> Certified:
    """f and Y on the reachable part, as sympy rationals."""
    part, gamma = problem.reachable_part, estimator.penalty if estimator.inverts_H else Fraction(0)
    paper = Paper(numeric_graph(RationalMatrix, part, gamma))
    sign = definiteness(paper.H) if estimator.inverts_H else 1
    if sign < 0 and not estimator.allow_saddle:
        raise no_minimizer(paper.DeltaS.UU, gamma)
    if sign == 0 or (sign < 0 and not paper.H.is_invertible()):
        if estimator.singular == "raise":
            raise not_unique(problem, gamma)
        paper = _limit_from_above(paper)
    f, Y = map(as_sympy, _evaluated(paper, part, estimator))
    return Certified(f, Y, saddle=sign < 0)


def in_rationals(problem: Problem, estimator: Estimator, goal: Goal) -> Certified | None:
    if problem.n > MAX_RATIONAL_VERTICES:
        return None
    f, Y, saddle = exactly(problem, estimator)
    with precision(max(goal.starting_bits(f), goal.starting_bits(Y))):
        return Certified(balls(f), balls(Y), saddle)


def as_sympy(entries: Any) -> Array:
    return np.asarray(np.frompyfunc(sympy.QQ.to_sympy, 1, 1)(entries))


def _limit_from_above(paper: Paper[RationalMatrix]) -> Paper[RationalMatrix]:
    """The problem whose solution is the limit: penalizing N(H) selects the shortest Y_U."""
    null = paper.H.null_space()
    if not (null.T @ paper.DeltaS.UL @ paper.Y_L).is_zero.all():
        raise NoMinimizerError(
            "(ΔS)_UU + γI is singular and the fit grows without bound near this gamma",
            Remedy.LARGER_GAMMA,
        )
    return Paper(replace(paper.graph, G=paper.G + null @ null.T))
