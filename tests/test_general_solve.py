"""The engines' one solve, with the leak that no shipped estimator uses."""

from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from jhf_ref.certify import Certifier, provable_problem
from jhf_ref.certify.digits import refinement
from jhf_ref.certify.digits.numbers import Goal
from jhf_ref.certify.inputs import unrounded_problem
from jhf_ref.float64.estimators import _fit
from jhf_ref.methods.record import Estimator, Method, twice
from tests.float64 import tridiagonal as true
from tests.float64.test_tails import assert_same_scores, uneven
from tests.float64.tridiagonal import ends, signs

RESISTANCES = pytest.mark.parametrize("resistance", [0, 0.25])


def leaky(resistance, leak):
    def recipe(engine, _):
        return twice(engine.extend(engine.labels, resistance, leak))

    method = Method(
        "leaky", "", "", ("", ""), None, recipe, takes_directed=True, decays=lambda _: True
    )
    return Estimator(method)


def definition(W, y, resistance, leak):
    A = []
    for i, row in enumerate(true.rows_of(W)):
        weight = 1 if np.isnan(y[i]) else resistance
        own = {j: -weight * w for j, w in row.items() if j != i}
        A.append({**own, i: weight * leak - sum(own.values()) + (not np.isnan(y[i]))})
    return true.solve(A, true.labels(y))


@RESISTANCES
@pytest.mark.parametrize("is_directed", [False, True])
@pytest.mark.parametrize("n", [30, 900])
def test_in_float64_and_with_a_proved_radius(resistance, is_directed, n):
    W, y, estimator = uneven(n, 1), ends(n, 2, -1), leaky(resistance, 3.0)
    W = sparse.csr_array(W + is_directed * sparse.triu(W))
    expected = definition(W, y, resistance, 3.0)
    assert_same_scores(_fit(estimator, W, y).f, expected)

    problem = provable_problem(W, y, directed=True)
    certifier = Certifier(problem, estimator)
    f = certifier.enclose(1e-12).f
    assert (abs(f.middle[:, 0] - np.array(expected)) <= f.radius[:, 0]).all()
    assert f.radius.max() < 1e-12
    scaled = next(certifier.ever_closer(np.maximum(problem.Y_L * [-1, 1], 0), np.ones(n, bool)))
    lead = scaled.f.middle @ [-1, 1]
    assert_array_equal(np.sign(lead) * (abs(lead) > scaled.f.radius.sum(axis=1)), signs(expected))


@RESISTANCES
def test_in_certified_digits(resistance):
    W, y = uneven(12, 1), ends(12, 2, -1)
    estimator = leaky(Fraction(resistance), Fraction(3))
    f = refinement.solve(unrounded_problem(W, y), estimator, Goal(100)).f
    expected = np.array(definition(W, y, resistance, 3), dtype=float)
    assert_allclose(f[:, 0].astype(float), expected, rtol=1e-15)
