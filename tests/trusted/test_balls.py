import itertools
import operator

import numpy as np
import pytest

from jhf_ref.trusted.balls import Ball
from tests.trusted.exact import fractions, holds, quietly

pytestmark = quietly


def random_ball(random, decades, low, blur):
    high = random.normal(size=40) * 10.0 ** random.uniform(*decades, 40)
    radius = np.abs(high) * blur * random.random(40)
    return Ball(high, high * low * random.uniform(-1, 1, 40), radius)


def ends(ball):
    middle = fractions(ball.high) + fractions(ball.low)
    return middle - fractions(ball.radius), middle + fractions(ball.radius)


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul, operator.truediv])
def test_an_operation_encloses_every_result(operation):
    random = np.random.default_rng(0)
    shapes = [(1e-16, 0), (0.3, 0), (1e-16, 0.3), (0, 0)]
    for decades, (low, blur) in itertools.product([(0, 0), (-9, 9), (-170, -150)], shapes):
        a = random_ball(random, decades, low, blur)
        b = random_ball(random, decades, low, blur)
        if operation is operator.truediv:
            b = Ball(np.abs(b.high), b.low, b.radius)
        result = operation(a, b)
        assert all(holds(result, operation(x, y)) for x in ends(a) for y in ends(b))
        if decades == (0, 0) and low < 0.1 and not blur:
            assert np.median(result.radius) < 1e-29


@pytest.mark.parametrize("operation", [operator.add, operator.mul, operator.truediv])
def test_operands_that_lack_different_parts(operation):
    random = np.random.default_rng(2)
    for first, second in itertools.permutations([(0, 0), (0.3, 0), (0, 0.3)], 2):
        a, b = (random_ball(random, (0, 0), *shape) for shape in (first, second))
        b = Ball(np.abs(b.high), b.low, b.radius)
        for ball in (a, b):
            ball.low[0] = ball.radius[0] = 0  # The other entries still count.
        assert all(holds(operation(a, b), operation(x, y)) for x in ends(a) for y in ends(b))


def test_a_quotient_whose_radius_underflows():
    assert holds(Ball(np.array([1e-300])) / Ball(np.array([1e200])), fractions(1e-300) / int(1e200))


@pytest.mark.parametrize(("low", "blur"), [(1e-17, 0), (0, 1e-17), (0.3, 0.3), (1e-20, 0.3)])
def test_the_bounds_hold_at_both_ends(low, blur):
    ball = random_ball(np.random.default_rng(1), (0, 0), low, blur)
    for end in ends(ball):
        assert (ball.least <= end).all()
        assert (abs(end) <= ball.magnitude).all()
        assert (abs(end - fractions(ball.high)) <= ball.spread).all()
        assert (abs(end - fractions(ball.high)) <= ball.widest).all()
        assert holds(ball[::2], end[::2])


def test_widening_is_rounded_upward():
    assert Ball(0.0, 0.0, 1.0).widened(1e-20).radius > 1
    assert Ball(0.0, 0.0, 1e-20).widened(1.0).radius > 1


def test_a_divisor_that_may_be_zero_proves_nothing():
    assert (Ball(np.ones(1)) / Ball(np.ones(1), 0.0, 2.0)).radius == np.inf


def test_a_product_whose_small_terms_are_all_rounded_down():
    a = Ball(1 + 2.0**-27, 0.99 * 2.0**-53)
    b = Ball(1.0, 1 + 2.0**-26)
    assert holds(a * b, ends(a)[0] * ends(b)[0])


@pytest.mark.parametrize("sign", [-1, 1])
def test_a_quotient_whose_remainder_is_found_exactly(sign):
    """With b near 2 and a/b near 1, the remainder can be nearly one unit in a's last place."""
    random = np.random.default_rng(0)
    a = random.uniform(1.99, 2, 500)
    b = random.uniform(1.98, 1.99, 500)
    assert holds(Ball(sign * a) / Ball(b), sign * fractions(a) / fractions(b))


def test_the_widest_entry_of_each_column():
    radius = np.array([[1.0, 4], [3, 2]])
    assert Ball(0 * radius, 0.0, radius).widest == pytest.approx([3, 4], rel=1e-5)
