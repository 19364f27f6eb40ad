from fractions import Fraction

import numpy as np
from flint import arb

from jhf_ref.trusted.digits import numbers


def test_exact_numbers_go_in_and_come_out():
    assert numbers.midpoint_of(3 * numbers.power_of_two(-5000)) == Fraction(3, 2**5000)
    assert numbers.to_matrix(np.array([[Fraction(1, 4), 3]])).tolist() == [[0.25, 3]]


def test_bounds_hold_the_whole_ball():
    assert numbers.plus_or_minus(arb(2, 1)).contains(-3)
    assert numbers.first_place(arb(-7, 2)) == 4
    assert numbers.first_place(arb(96)) == 7
