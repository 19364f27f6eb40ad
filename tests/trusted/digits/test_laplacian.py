from fractions import Fraction

import numpy as np
import pytest
from flint import arb

from jhf_ref.arithmetic.balls import balls, precision
from jhf_ref.trusted.digits import laplacian
from jhf_ref.trusted.digits.laplacian import ByArb, ByWholeNumbers, laplacian_of
from tests.trusted import exact
from tests.trusted.exact import arb_holds


@pytest.mark.parametrize("kind", [ByArb, ByWholeNumbers])
@pytest.mark.parametrize("scale", [1, 2.0**-1060, 1e300])
@pytest.mark.parametrize("blur", [0, Fraction(1, 2**70)])
def test_the_product_holds_the_worst_corners(kind, scale, blur, monkeypatch):
    monkeypatch.setattr(laplacian, "_LEAST_HEIGHT", 3)
    random = np.random.default_rng(0)
    W = exact.weights(random, 7) * scale
    x = random.integers(-999, 999, (7, 2)) * np.array([Fraction(1, 7), Fraction(1, 2**400)])
    x[3] = [0, 1]
    radius = blur * random.choice([0, 1, 1], (7, 2)).astype(object)
    Delta = exact.laplacian(W)
    with precision(200):
        found = kind(W)
        product = found @ (balls(x) + balls(radius) * arb(0, 1))
        allowed = arb(scale) * (99 * float(blur) + 1e-55)
    for side in (-1, 1):
        assert arb_holds(product, Delta @ x + side * abs(Delta) @ radius, allowed)
    assert arb_holds(found.degrees, exact.matrix(W).sum(axis=1), allowed)


def test_a_ball_that_is_not_finite_gives_none_that_is():
    product = ByWholeNumbers(exact.path(2)) @ np.array([[arb(1)], [arb.pos_inf()]])
    assert not any(x.is_finite() for x in product.flat)


def test_whole_numbers_take_many_floats_of_a_narrow_range():
    W = np.eye(200) + exact.path(200)
    assert isinstance(laplacian_of(W), ByWholeNumbers)
    assert isinstance(laplacian_of(W[:9, :9]), ByArb)
    assert isinstance(laplacian_of(W.astype(object)), ByArb)
    W[0, 1] = W[1, 0] = 1e-100
    assert isinstance(laplacian_of(W), ByArb)
