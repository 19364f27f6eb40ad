"""The arithmetic that the bounds rest on, against exact fractions."""

import operator
from fractions import Fraction
from unittest.mock import patch

import numpy as np
import pytest
from scipy import sparse

from jhf_ref.trusted import laplacian
from jhf_ref.trusted.balls import Ball

exactly = np.frompyfunc(Fraction, 1, 1)


def random_ball(random, shape, decades, blur):
    high = random.normal(size=shape) * 10.0 ** random.uniform(*decades, shape)
    return Ball(high, high * 1e-16 * random.uniform(-1, 1, shape), np.abs(high) * blur)


def a_corner(random, ball):
    """An exact number at one end of each ball."""
    sides = random.choice([-1, 1], ball.high.shape).astype(object)
    return exactly(ball.high) + exactly(ball.low) + sides * exactly(ball.radius)


def assert_holds(ball, values):
    assert (abs(exactly(ball.high) + exactly(ball.low) - values) <= exactly(ball.radius)).all()
    assert (exactly(ball.least) <= values).all()
    assert (abs(values) <= exactly(ball.magnitude)).all()


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul, operator.truediv])
@pytest.mark.parametrize("decades", [(0, 0), (-20, 20), (-170, -140)])
@pytest.mark.parametrize("blur", [0, 1e-3])
def test_an_operation_encloses_every_result(operation, decades, blur):
    random = np.random.default_rng(0)
    a, b = (random_ball(random, (300,), decades, blur) for _ in range(2))
    b = Ball(np.abs(b.high), b.low, b.radius)
    result = operation(a, b)
    assert_holds(result, operation(a_corner(random, a), a_corner(random, b)))
    if decades == (0, 0) and not blur:
        assert np.median(result.radius) < 1e-30


def test_a_divisor_that_may_be_zero_proves_nothing():
    with np.errstate(divide="ignore"):
        assert (Ball(np.ones(1)) / Ball(np.ones(1), 0.0, 2.0)).radius == np.inf


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("decades", [(0, 0), (-30, 0), (-320, -290), (100, 140)])
@pytest.mark.parametrize("blur", [0, 1e-20])
def test_the_product_with_the_laplacian_is_enclosed(form, decades, blur):
    random = np.random.default_rng(1)
    W = np.triu(10.0 ** random.uniform(*decades, (40, 40)) * random.random((40, 40)))
    W *= random.random(W.shape) < 0.7
    W += W.T + np.eye(40)
    x = random_ball(random, (40, 2), (-3, 0), blur)
    with patch.object(laplacian, "_ENTRIES_AT_ONCE", 300):
        product, outflow = laplacian.laplacian_times(form(W), x)
    Delta = np.diag(exactly(W).sum(axis=1)) - exactly(W)
    assert_holds(product, Delta @ a_corner(random, x))
    assert_holds(outflow, Delta.diagonal()[:, None])
    if decades == (0, 0) and not blur:
        assert product.radius.max() < 1e-24  # 2⁻⁹² of the weight, for each of 40 terms


def test_a_hub_costs_no_digits():
    random, n = np.random.default_rng(2), 20_000
    weights, x = random.random(n), random.normal(size=(n + 1, 1))
    star = sparse.coo_array((weights, (np.zeros(n, int), np.arange(1, n + 1))), (n + 1, n + 1))
    product, _ = laplacian.laplacian_times((star + star.T).tocsr(), Ball(x))
    expected = (exactly(weights) * (Fraction(x[0, 0]) - exactly(x[1:, 0]))).sum()
    assert_holds(Ball(product.high[0], product.low[0], product.radius[0]), expected)
    assert product.radius[0] < 1e-17
