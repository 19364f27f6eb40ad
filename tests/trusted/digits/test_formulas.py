from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from jhf_ref.arithmetic.balls import precision
from jhf_ref.methods import estimator_of
from jhf_ref.trusted.digits import formulas
from jhf_ref.trusted.digits.formulas import in_balls, in_rationals
from tests.trusted import exact
from tests.trusted.exact import arb_holds, fractions, unproved

THRESHOLD = Fraction(1, 3)  # H is γ − 1/3 on this graph.
FORK = [[1, 1, 1], [1, 1, 0], [1, 0, 1]]


def problem_of(W, labels):
    problem = exact.problem_of(W, labels)
    return problem, replace(problem, Y_L=fractions(problem.Y_L))


def joint(gamma, **options):
    return estimator_of("joint", gamma=gamma, rational=True, **options)


@pytest.mark.parametrize("gamma", [None, 1, Fraction(1, 9)])
def test_the_fit_in_the_problems_order(gamma):
    floats, problem = problem_of(FORK, {1: 1, 2: 0.25})
    estimator = joint(gamma, allow_saddle=gamma < 1) if gamma else estimator_of("clamped")
    f, Y = exact.joint(floats, gamma) if gamma else [exact.extension(floats)] * 2
    is_saddle = gamma == Fraction(1, 9)
    found = in_rationals(problem, estimator)
    assert (found.f.tolist(), found.Y.tolist(), found.saddle) == (f.tolist(), Y.tolist(), is_saddle)
    with precision(200):
        found = in_balls(problem, estimator)
    assert arb_holds(np.hstack([found.f, found.Y]), np.hstack([f, Y]), 1e-50)
    assert found.saddle == is_saddle


@pytest.mark.parametrize("proof", [in_balls, in_rationals])
def test_a_saddle_is_no_minimizer(proof):
    with pytest.raises(formulas.IndefiniteError):
        proof(problem_of(FORK, {1: 1, 2: 1})[1], joint(Fraction(1, 9)))


def test_only_rationals_decide_a_singular_system():
    _, problem = problem_of(FORK, {1: 1, 2: 1})
    with unproved():
        in_balls(problem, joint(THRESHOLD))
    with pytest.raises(formulas.ManySolutionsError):
        in_rationals(problem, joint(THRESHOLD))
    with pytest.raises(formulas.NoLimitError):
        in_rationals(problem, joint(THRESHOLD, singular="limit"))


def test_an_unknown_definiteness_or_a_failed_solve_proves_nothing(monkeypatch):
    W = [[0, 1e-99, 0], [1e-99, 0, 0.1], [0, 0.1, 0]]
    with precision(64), unproved():
        in_balls(problem_of(W, {0: 1})[1], estimator_of("clamped"))
    monkeypatch.setattr(formulas, "ball_definiteness", lambda _: None)
    with unproved():
        in_balls(problem_of(FORK, {1: 1, 2: 1})[1], joint(1))


@pytest.mark.parametrize("gamma", [0, Fraction(1, 7)])
def test_duplicates_get_the_limit_from_above(gamma):
    W = np.array([[3, 1, 1], [1, 3, 1], [1, 1, 3]])[np.ix_([0, 1, 1, 2], [0, 1, 1, 2])]
    floats, problem = problem_of(W, {0: [1, 0]})
    near = exact.joint(floats, gamma + Fraction(1, 10**40))[1]
    Y = in_rationals(problem, joint(gamma, singular="limit")).Y
    assert abs(Y - near).max() < 1e-30
    with precision(200):
        assert arb_holds(in_balls(problem, joint(gamma)).Y, Y, 1e-50)


def test_one_response_without_a_limit_is_enough_to_refuse():
    _, problem = problem_of(FORK, {1: [0, 1], 2: [0, 1]})
    with pytest.raises(formulas.NoLimitError):
        in_rationals(problem, joint(THRESHOLD, singular="limit"))


def test_a_limit_keeps_the_penalty_on_the_rest():
    W = np.kron(np.diag([1, 2]), FORK) + np.diag([0, 0, 0, 9, 9, 9])
    floats, problem = problem_of(W, {1: 1, 2: -1, 4: 1})
    near = exact.joint(floats, THRESHOLD + Fraction(1, 10**40))[1]
    assert abs(in_rationals(problem, joint(THRESHOLD, singular="limit")).Y - near).max() < 1e-30
