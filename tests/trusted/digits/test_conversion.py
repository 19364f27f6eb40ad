from fractions import Fraction

import numpy as np
import pytest
from flint import arb

from jhf_ref.arithmetic.balls import balls, precision
from jhf_ref.trusted.digits import conversion
from tests.trusted.exact import encloses, holds


@pytest.mark.parametrize("scale", [Fraction(1), Fraction(1, 2**5000)])
@pytest.mark.parametrize("blur", [0, Fraction(1, 1024)])
def test_both_forms_hold_the_whole_ball(scale, blur):
    values = np.array([[Fraction(1, 3), Fraction(1, 2**2000)], [Fraction(-2, 7), 0]]) * scale
    with precision(300):
        given = balls(values) + balls(np.full((2, 2), blur * scale)) * arb(0, 1)
    ball = conversion.as_ball(given)
    enclosure = conversion.as_enclosure(given)
    assert holds(ball, values + blur * scale)
    assert encloses(enclosure, values + blur * scale)
    assert np.abs(enclosure.middle[:, 0]).min() >= 0.5
    assert blur or (ball.radius.max() < 1e-32 and enclosure.radius.max() < 1e-16)
