from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse

from jhf_ref.trusted.limbs import Limbs
from tests.trusted.exact import U, fractions, seeds, unproved, weights


def value(limbs, x):
    return sum(limb.astype(object) << (a * limbs.bits) for a, limb in enumerate(x))


def is_carried(limbs, x):
    return np.abs(x).max() <= 2 ** (limbs.bits - 1) and (len(x) == 1 or x[-1].any())


def whole(random, shape):
    return np.rint(random.uniform(-1, 1, shape) * 2.0 ** random.integers(0, 62, shape))


@pytest.mark.parametrize("terms", [1, 100, 2**31 - 1])
@pytest.mark.parametrize(("span", "scale"), [(0, 1), (1000, 1), (3, 1e-320), (3, 1e300)])
def test_a_product_plus_a_shifted_number_is_exact(terms, span, scale):
    random = np.random.default_rng(0)
    limbs = Limbs.for_rows_of(terms)
    A = weights(random, 5, span, directed=True) * scale
    A[2] = 0
    x = whole(random, (5, 2))
    parts, exponent = limbs.slices(sparse.csr_array(A))
    carried = limbs.of(x)
    total = limbs.total([limbs.product(parts, carried), limbs.shifted(carried, 59)])
    units = np.array([[Fraction(2) ** int(e)] for e in exponent[:, 0]])
    assert (value(limbs, total) == fractions(A) @ fractions(x) / units + fractions(x) * 2**59).all()
    assert all(part.max() < 2**limbs.bits for part in parts)
    assert all(part.data.all() for part in parts)
    assert len(limbs.product(parts, carried)) == len(parts) + len(carried) - 1
    assert is_carried(limbs, carried)
    assert is_carried(limbs, total)


@pytest.mark.parametrize("terms", [1, 2, 3, 127, 128, 255, 2**31 - 1])
def test_the_largest_sum_that_is_promised_fits(terms):
    limbs = Limbs.for_rows_of(terms)
    assert len(limbs.of(np.array([[2.0**62 - 2**9]]))) <= 5
    assert 16 * terms * 2 ** (2 * limbs.bits - 1) <= 2**62


def test_a_difference_that_cancels_is_short_again():
    limbs = Limbs(20)
    x = limbs.of(np.array([[2.0**52], [-(2.0**52)]]))
    rest = limbs.total([x, limbs.of(np.array([[-(2.0**52) - 3], [2.0**52]]))])
    assert rest.tolist() == [[[-3], [0]]]
    assert limbs.total([x, -x]).tolist() == [[[0], [0]]]


@pytest.mark.parametrize("bits", [14, 26])
def test_floats_are_within_two_epsilons(bits):
    limbs = Limbs(bits)
    for random in seeds(4):
        x = limbs.total([random.integers(-(2**60), 2**60, (6, 9, 2))])
        due = value(limbs, x) * Fraction(2) ** -99
        assert (abs(fractions(limbs.floats(x, -99)) - due) <= 4 * U * abs(due)).all()


@pytest.mark.parametrize("wild", [2.0**62, -(2.0**62), np.nan, np.inf])
def test_a_float_past_the_range_is_refused(wild):
    with unproved():
        Limbs(20).of(np.array([[0, wild]]))
