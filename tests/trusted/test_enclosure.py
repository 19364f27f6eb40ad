import numpy as np
import pytest

from jhf_ref.trusted.enclosure import Enclosure
from tests.trusted.exact import LEAST, encloses, fractions


def test_exact_floats_keep_their_values_on_the_scale_of_each_row():
    values = np.array([[-1e300, 1e-20, -1e-20], [LEAST, 0, 0], [-3, 1e-320, 0], [0, 0, 0]])
    found = Enclosure.exactly(values)
    assert encloses(found, fractions(values))
    assert found.exponent.ravel().tolist() == [997, -1073, 2, 0]
    assert not found.radius[1].any()
    assert encloses(found[[2, 0]], fractions(values[[2, 0]]))


def test_a_row_is_zero_only_if_every_middle_and_radius_is():
    middle = np.array([[0, 0], [0, 1], [0, 0], [0, np.nan]])
    radius = np.array([[0, 0], [0, 0], [LEAST, 0], [0, 0]])
    assert Enclosure(middle, radius).is_zero.tolist() == [True, False, False, False]


def test_rows_with_exponents_are_not_on_the_common_scale():
    Enclosure(np.ones((2, 1)), np.ones((2, 1))).check_common_scale()
    with pytest.raises(ValueError, match="scales of their own"):
        Enclosure(np.ones((2, 1)), np.ones((2, 1)), np.array([[0], [1]])).check_common_scale()
