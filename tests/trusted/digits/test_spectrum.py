from fractions import Fraction

import numpy as np
import pytest

from jhf_ref.trusted.digits.spectrum import has_negative_curvature, invertible, positive_definite
from jhf_ref.trusted.digits.system import ScaledSystem
from tests.trusted.exact import U, attempt, seeds, unproved


def system_of(matrix, delta=0.0):
    return ScaledSystem(np.array(matrix, dtype=float), delta, None, None, None, None)


def test_a_factor_proves_a_floor_only_beyond_delta_and_its_own_miss():
    R = np.diag([2.0, 1])
    assert positive_definite(system_of(np.diag([5, 2]), 0.4), 0.5, R).sigma == 0.5
    for matrix, delta, factor in [([5, 2], 0.5, R), ([5, 0.4], 0, R), ([5, 2], 0, R * np.nan)]:
        with unproved():
            positive_definite(system_of(np.diag(matrix), delta), 0.5, factor)


def test_a_singular_matrix_whose_factor_leaves_no_computed_remainder():
    R = np.array([[1.0, 1]])
    with unproved():
        positive_definite(system_of(R.T @ R), 1e-30, R)


@pytest.mark.parametrize("m", [1, 50])
def test_the_floor_exceeds_the_rounding_of_the_shift_and_of_the_product(m):
    """The computed remainder is 0, and each bound is taken with the spare factor of 2."""
    sigma = float((2 * m + 1) * U)
    H = np.diag([1 + 2 * sigma] + [0.25 + 2 * sigma] * (m - 1))
    R = np.diag([1] + [0.5] * (m - 1))
    with unproved():
        positive_definite(system_of(H), sigma, R)


def test_curvature_counts_only_beyond_delta():
    z = np.array([0.0, 1])
    assert has_negative_curvature(system_of(np.diag([1, -1e-6]), 1e-7), z)
    assert not has_negative_curvature(system_of(np.diag([1, -1e-6]), 1e-6), z)


def test_curvature_that_is_only_rounding_does_not_count():
    for random in seeds(30):
        a = random.integers(1, 99, 3).astype(float)
        z = np.cross(a, random.normal(size=3))
        assert not has_negative_curvature(system_of(np.outer(a, a)), z / np.linalg.norm(z))


def test_the_doubt_covers_two_products():
    H = np.diag([1.0] * 49 + [float(-199 * U)])
    assert not has_negative_curvature(system_of(H), np.eye(50)[-1])


def test_a_vector_so_long_or_short_that_it_leaves_the_range_proves_nothing():
    H = [[1e4, -1e2], [-1e2, 1]]  # It is PSD.
    for z in ([-1e151, -5e153], [5e153, 1e151], [3e151, 9e153], [1e-3 * 2.0**-534, 2.0**-534]):
        assert not has_negative_curvature(system_of(H), np.array(z))
    assert not has_negative_curvature(system_of([[-0.1]], 0.1), np.array([1e-200]))
    assert not has_negative_curvature(system_of([[-1.0]]), np.array([0.1]))
    assert not has_negative_curvature(system_of([[-1.0]]), np.array([9.0]))


@pytest.mark.parametrize("delta", [0, 0.4, 0.9, 1])
@pytest.mark.parametrize("x", [0, 0.1, 0.4, 0.8, 1, np.nan])
def test_an_inverse_bounds_the_least_singular_value(delta, x):
    found = attempt(invertible, system_of(np.diag([4, -1]), delta), np.diag([0.25, -x]))
    assert found is None or found.sigma <= 1 - Fraction(delta)
    assert found or x != 1 or delta > 0.5


def test_an_exact_inverse_is_refused_where_its_product_could_round_by_a_half():
    H = np.diag([1.0] * 49 + [2.0**-46])
    with unproved():
        invertible(system_of(H), np.linalg.inv(H))


def test_a_computed_remainder_counts_twice_to_cover_its_own_rounding():
    with unproved():
        positive_definite(system_of([[1.7]]), 0.5, np.eye(1))
    with unproved():
        invertible(system_of([[1]]), np.array([[0.7]]))
