"""Arb's balls as the enclosures that a verdict reads."""

import numpy as np
from flint import arb

from jhf_ref.arithmetic.balls import precision
from jhf_ref.trusted.balls import Ball
from jhf_ref.trusted.digits.numbers import first_place, power_of_two
from jhf_ref.trusted.enclosure import Enclosure
from jhf_ref.trusted.rounding import up
from jhf_ref.validation import Array

_BITS = 256  # Any precision is sound, since Arb encloses the differences below.
_BELOW_ALL = -(2**30)  # the exponent of an exact 0


def as_ball(values: Array) -> Ball:
    with precision(_BITS):
        high = values.astype(float)
        low = (values - high).astype(float)
        return Ball(high, low, _magnitudes(values - high - low))


def as_enclosure(values: Array) -> Enclosure:
    """With each row on the scale of its largest entry."""
    with precision(_BITS):
        exponents = [max(_exponent(x) for x in row) for row in values]
        scaled = values * np.array([[power_of_two(-exponent)] for exponent in exponents])
        middle = scaled.astype(float)
        radius = _magnitudes(scaled - middle)
    return Enclosure(middle, radius, np.array(exponents)[:, None])


def _exponent(x: arb) -> int:
    return _BELOW_ALL if x.is_zero() else first_place(x)


def _magnitudes(values: Array) -> Array:
    """Upper bounds on the absolute values. `up` covers the conversion to float64."""
    return np.asarray(up(np.asarray(np.frompyfunc(arb.abs_upper, 1, 1)(values), dtype=float)))
