"""The general route: the paper's formulas on balls, at a precision doubled until it suffices.

Balls can never show that a matrix is singular, so rational arithmetic has the last word.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import numpy as np

from jhf_ref import exact
from jhf_ref.arithmetic.balls import BallMatrix, precision
from jhf_ref.arithmetic.definiteness import ball_definiteness
from jhf_ref.arithmetic.interface import SingularError
from jhf_ref.errors import NotCertifiedError
from jhf_ref.exact.twins import pair_among
from jhf_ref.paper import Paper, numeric_graph
from jhf_ref.paper.graph import labeled_first
from jhf_ref.problem import Problem
from jhf_ref.reference._fit import Solution
from jhf_ref.reference._numbers import Goal, balls
from jhf_ref.reference._refusals import no_minimizer
from jhf_ref.validation import Array

MAX_VERTICES = 1500
_MAX_EXTRA_BITS = 8192
# Vertices cubed times extra bits: a few minutes of Arb.
_MAX_WORK = 5 * 10**11


def precisions(n: int, start: int) -> Iterator[int]:
    """The working precisions worth trying on n vertices."""
    extra = 128
    while n <= MAX_VERTICES and extra <= _MAX_EXTRA_BITS and n**3 * extra <= _MAX_WORK:
        yield start + extra
        extra *= 2


def joint(
    problem: Problem, gamma: Fraction, twins: Array, goal: Goal, *, allow_saddle: bool
) -> Solution | None:
    """The joint fit among the Y_U that are equal on twins, if balls can certify it."""
    for bits in precisions(problem.n, goal.starting_bits(problem.Y_L)):
        with precision(bits), suppress(SingularError):
            paper = _with_twins_tied(problem, gamma, twins)
            sign = ball_definiteness(paper.H)
            if sign == -1 and not allow_saddle:
                raise no_minimizer(problem)
            if sign and goal.is_met_by(paper.f.entries, paper.Y_hat_U.entries):
                return _solution(problem, paper.f, paper.Y(paper.Y_hat_U), saddle=sign < 0)
    return None


def clamped(problem: Problem, goal: Goal) -> Solution | None:
    for bits in precisions(problem.n, goal.starting_bits(problem.Y_L)):
        with precision(bits), suppress(SingularError):
            f = Paper(numeric_graph(BallMatrix, problem)).f_clamped
            if goal.is_met_by(f.entries):
                return _solution(problem, f, f)
    return None


def from_exact(fit: exact.Fit, goal: Goal) -> Solution:
    with precision(max(goal.starting_bits(fit.f), goal.starting_bits(fit.y))):
        return Solution(balls(fit.f), balls(fit.y), fit.saddle)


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


def _with_twins_tied(problem: Problem, gamma: Fraction, twins: Array) -> Paper[BallMatrix]:
    """Differences of twins lie in N(ΔS), so a penalty on them selects the shortest Y_U."""
    graph = numeric_graph(BallMatrix, problem, gamma)
    U = problem.unlabeled
    if not pair_among(U, twins):
        return Paper(graph)
    same = (twins[U, None] == twins[U]).astype(int)
    ties = BallMatrix.of(np.diag(same.sum(axis=1)) - same, graph.G.rows, graph.G.rows)
    return Paper(replace(graph, G=graph.G + graph.D.UU @ ties))


def _solution(problem: Problem, f: BallMatrix, Y: BallMatrix, saddle: bool = False) -> Solution:
    order = np.argsort(labeled_first(problem))
    return Solution(f.entries[order], Y.entries[order], saddle)
