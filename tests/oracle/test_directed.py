"""On a directed graph the clamped fit may be refused or answered, but not answered for another."""

import numpy as np
import pytest
from scipy.linalg import solve

import jhf_ref as jhf
from jhf_ref import oracle

(CASE,) = (case for case in oracle.cases("refusal") if "clamped_harmonic/asymmetric" in case.id)


def clamped(W, labeled, y, **options):
    f = np.zeros(len(W))
    f[labeled] = y
    U = np.setdiff1d(range(len(W)), labeled)
    Delta = np.diag(W.sum(axis=1)) - W
    f[U] = solve(Delta[np.ix_(U, U)], W[U] @ f, **options)
    return f


def ours(W, labeled, y):
    responses = np.full(len(W), np.nan)
    responses[labeled] = y
    return jhf.clamped_harmonic(W, responses).f


def refusing(W, labeled, y):
    raise jhf.InvalidInputError("W is not symmetric")


WRONG = {
    "the mean": lambda W, **labels: clamped((W + W.T) / 2, **labels),
    "the larger weight": lambda W, **labels: clamped(np.maximum(W, W.T), **labels),
    "the smaller weight": lambda W, **labels: clamped(np.minimum(W, W.T), **labels),
    "the transpose": lambda W, **labels: clamped(W.T, **labels),
    "the upper triangle": lambda W, **labels: clamped(np.triu(W) + np.triu(W).T, **labels),
    "the lower triangle": lambda W, **labels: clamped(np.tril(W) + np.tril(W).T, **labels),
    "upper Cholesky": lambda **given: clamped(**given, assume_a="pos", lower=False),
    "lower Cholesky": lambda **given: clamped(**given, assume_a="pos", lower=True),
}


@pytest.mark.parametrize("solver", [clamped, ours, refusing])
def test_the_directed_fit_and_a_refusal_both_pass(solver):
    oracle.check(CASE, solver)


@pytest.mark.parametrize("name", WRONG)
@pytest.mark.parametrize("standard", [{}, {"precision": "float32"}, {"tolerance": 0.06}])
def test_the_fit_of_another_graph_fails_under_any_standard(name, standard):
    with pytest.raises(AssertionError, match="off by"):
        oracle.check(CASE, WRONG[name], **standard)
