from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse

from jhf_ref.trusted import laplacian as module
from jhf_ref.trusted.balls import Ball
from jhf_ref.trusted.laplacian import laplacian_times
from tests.trusted.exact import FORMS, fractions, holds, laplacian, quietly, seeds, weights

pytestmark = quietly


def assert_enclosed(W, x, noise=0.0):
    """At the corners of x that are worst for each row, in either direction."""
    product, diagonal = laplacian_times(W, x, noise)
    Delta = laplacian(W)
    middle = Delta @ (fractions(x.high) + fractions(x.low))
    reach = abs(Delta) @ fractions(np.broadcast_to(x.radius, x.high.shape))
    assert holds(product, middle + reach)
    assert holds(product, middle - reach)
    assert holds(diagonal, Delta.diagonal()[:, None])
    return product


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("span", "scale"), [(0, 1), (50, 1), (20, 1e-310), (400, 1e100)])
@pytest.mark.parametrize("blur", [0, 1e-20])
def test_the_product_is_enclosed(form, span, scale, blur, monkeypatch):
    monkeypatch.setattr(module, "_ENTRIES_AT_ONCE", 20)
    random = np.random.default_rng(1)
    high = random.normal(size=(7, 2)) * [1, 1e-305]
    x = Ball(high, high * 1e-16 * random.uniform(-1, 1, high.shape), blur * random.random((7, 2)))
    product = assert_enclosed(form(weights(random, 7, span, directed=True) * scale), x)
    if scale == 1 and not span and not blur:
        assert product.radius.max() < 1e-26


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("slices", [1, 12])
@pytest.mark.parametrize("noise", [0, 1e-20, 1])
@pytest.mark.parametrize(("high", "low"), [(1, 0), (0, 1), (2.0**30, 1)])
def test_each_part_that_is_rounded(sign, slices, noise, high, low, monkeypatch):
    """One slice leaves a large rest of W, and a large `low` makes the rest of x large."""
    monkeypatch.setattr(module, "_MAX_SLICES", slices)
    for random in seeds(3):
        sizes = sign * np.array([[1, 1], [-1, 1], [1e-30, 1e-30], [0, 0]])
        x = Ball(high * sizes * random.uniform(1, 1.1, (4, 2)), low * sizes * random.uniform(1, 2))
        W = weights(random, 4)
        W[0, 2:] = 0
        assert_enclosed(W, x, noise)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("noise", [1e-10, 1e-20])
def test_a_radius_is_about_the_noise_that_is_allowed(form, noise):
    for random in seeds(3):
        W = weights(random, 7)
        x = random.normal(size=(7, 2))
        radius = assert_enclosed(form(W), Ball(x), noise).radius
        assert (1e-7 * noise < radius).all()
        assert (radius < 3 * noise * W.sum(axis=1)[:, None] * np.abs(x).max()).all()


@pytest.mark.parametrize("noise", [0, 1e-20])
def test_weights_that_fit_in_one_slice_leave_the_slices_of_x_to_the_noise(noise):
    x = Ball(np.random.default_rng(0).normal(size=(4, 2)))
    assert assert_enclosed(np.ones((4, 4)), x, noise).radius.max() < max(30 * noise, 1e-28)


def test_a_hub_costs_no_digits():
    random = np.random.default_rng(2)
    n = 3000
    spokes = random.random(n)
    x = random.normal(size=(n + 1, 1))
    star = sparse.coo_array((spokes, (np.zeros(n, int), np.arange(1, n + 1))), (n + 1, n + 1))
    product, _ = laplacian_times((star + star.T).tocsr(), Ball(x))
    assert holds(product[0], (fractions(spokes) * (Fraction(x[0, 0]) - fractions(x[1:, 0]))).sum())
    assert product.radius[0] < 1e-19


def test_an_overflow_proves_nothing():
    product, _ = laplacian_times(np.full((3, 3), 1e308), Ball(np.ones((3, 1))))
    assert not np.isfinite(product.radius).any()


@pytest.mark.parametrize("sign", [1, -1])
def test_a_long_row_that_loses_each_term_of_the_rest(sign):
    W = np.eye(60)
    W[0] = 1
    low = sign * np.array([0, 1] + [0.9 * 2.0**-53] * 58)[:, None]
    product, _ = laplacian_times(sparse.csr_array(W), Ball(0 * low, low))
    assert holds(product[0], -fractions(low).sum())


@pytest.mark.parametrize(("weight", "value"), [(1e-315, 2.0**900), (1e290, 5e-324)])
@pytest.mark.parametrize("noise", [0, 1])
def test_a_subnormal_factor_times_a_large_one(weight, value, noise):
    random = np.random.default_rng(0)
    whole = random.integers(2**48 if value > 1 else 999, size=(4, 1))  # It leaves no rest.
    assert_enclosed(weights(random, 4) * weight, Ball(whole * value), noise)


def test_a_subnormal_rest_times_a_large_weight():
    random = np.random.default_rng(0)
    low = (2**47 - random.integers(99, size=(4, 1))) * 5e-324  # The terms cancel.
    assert_enclosed(np.rint(weights(random, 4) * 2**20) * 2.0**900, Ball(0 * low, low))


def test_a_noise_that_is_no_number_still_ends():
    assert_enclosed(np.ones((2, 2)), Ball(np.eye(2)), np.nan)
