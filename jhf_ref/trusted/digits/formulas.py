"""An estimator's formula as the paper prints it, evaluated in balls or in rationals.

Balls can never show that a matrix is singular, so rational arithmetic has the last word.
"""

from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from jhf_ref.arithmetic.balls import BallMatrix
from jhf_ref.arithmetic.interface import SingularError
from jhf_ref.arithmetic.rational import (
    DEFINITE,
    NOT_PSD,
    RationalMatrix,
    ball_definiteness,
    definiteness,
)
from jhf_ref.methods import Estimator
from jhf_ref.paper import Paper, labeled_first, numeric_graph
from jhf_ref.problem import Problem
from jhf_ref.trusted import UnprovedError, require
from jhf_ref.trusted.digits import Certified
from jhf_ref.validation import Array


class IndefiniteError(Exception):
    """H is proved to have a negative eigenvalue, and the estimator accepts no saddle."""


class ManySolutionsError(Exception):
    """H is proved to be singular, and the estimator accepts no limit."""


class NoLimitError(Exception):
    """H is proved to be singular, and the fit to have no limit as γ falls to its value."""


def in_balls(problem: Problem, estimator: Estimator) -> Certified:
    """The fit at the working precision. A joint Y_U is the one that is equal on duplicates."""
    try:
        return _in_balls(problem, estimator)
    except SingularError:
        raise UnprovedError from None


def _in_balls(problem: Problem, estimator: Estimator) -> Certified:
    kind: int | None = DEFINITE
    if estimator.inverts_H:
        paper = _with_duplicates_tied(problem, estimator.penalty)
        kind = ball_definiteness(paper.H)
    else:
        paper = Paper(numeric_graph(BallMatrix, problem))
    require(kind is not None)
    if kind == NOT_PSD and not estimator.allow_saddle:
        raise IndefiniteError
    f, Y = _evaluated(paper, estimator)
    return _in_order(problem, f.entries, Y.entries, kind == NOT_PSD)


def in_rationals(problem: Problem, estimator: Estimator) -> Certified:
    """The fit as `Fraction`s."""
    gamma = estimator.penalty if estimator.inverts_H else Fraction(0)
    paper = Paper(numeric_graph(RationalMatrix, problem, gamma))
    kind = definiteness(paper.H) if estimator.inverts_H else DEFINITE
    if kind == NOT_PSD and not estimator.allow_saddle:
        raise IndefiniteError
    is_invertible = paper.H.is_invertible() if kind == NOT_PSD else kind == DEFINITE
    if not is_invertible:
        if estimator.singular == "raise":
            raise ManySolutionsError
        paper = _limit_from_above(paper)
    f, Y = _evaluated(paper, estimator)
    return _in_order(problem, f.fractions(), Y.fractions(), kind == NOT_PSD)


def _evaluated(paper: Paper[Any], estimator: Estimator) -> tuple[Any, Any]:
    assert estimator.method.formula, "only a method with a formula is offered"
    return estimator.method.formula(paper, estimator.value)


def _in_order(problem: Problem, f: Array, Y: Array, saddle: bool) -> Certified:
    order = np.argsort(labeled_first(problem))
    return Certified(f[order], Y[order], saddle)


def _with_duplicates_tied(problem: Problem, gamma: Fraction) -> Paper[BallMatrix]:
    """Differences of duplicates lie in N(ΔS), so a penalty on them selects the shortest Y_U."""
    graph = numeric_graph(BallMatrix, problem, gamma)
    if not problem.duplicates:
        return Paper(graph)
    originals = problem.originals[problem.unlabeled]
    same = np.equal.outer(originals, originals).astype(int)
    ties = BallMatrix.of(np.diag(same.sum(axis=1)) - same, graph.G.rows, graph.G.rows)
    return Paper(replace(graph, G=graph.G + graph.D.UU @ ties))


def _limit_from_above(paper: Paper[RationalMatrix]) -> Paper[RationalMatrix]:
    """The problem whose solution is the limit: penalizing N(H) selects the shortest Y_U."""
    null = paper.H.null_space()
    if not (null.T @ paper.DeltaS.UL @ paper.Y_L).is_zero.all():
        raise NoLimitError
    return Paper(replace(paper.graph, G=paper.G + null @ null.T))
