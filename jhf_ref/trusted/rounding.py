"""The model of arithmetic, and the allowances for rounding that the bounds share.

An operation on floats returns its exact result times 1 + δ with |δ| ≤ u = 2⁻⁵³, or loses at most
2⁻¹⁰⁷⁵ if it underflows. An overflow leaves an infinity or a NaN, which proves nothing. Allowances
count in ε = 2u, and the spare factor of 2 pays for terms of second order. No sum has 2³¹ terms.
"""

import math
import sys
from typing import Any

from jhf_ref.errors import NotCertifiedError

EPSILON = 2.0**-52
SUBNORMAL = math.ulp(0.0)  # twice what one underflow can lose
TINY = 2.0**-1000  # more than 2³¹ underflows can lose
_SLACK = 2.0**-20  # more than 2³¹ roundings can lose of a sum of nonnegative terms


def up(value: Any) -> Any:
    """An upper bound on a sum of products of nonnegative numbers, given its computed value."""
    return value * (1 + _SLACK) + TINY


def down(value: Any) -> Any:
    """A lower bound on a number of either sign that was computed to a few roundings."""
    return value - up(abs(value) * _SLACK)


def sum_error(terms: Any) -> Any:
    """The error of a sum of products, or of a quotient of two, relative to the terms' sizes.

    In any order of summation a product meets at most `terms` roundings, which is terms·ε for two
    sums. The other 4ε cover eight further roundings of each term.
    """
    return (terms + 4) * EPSILON


def check_processor() -> None:
    """Refuse to prove anything on a thread whose arithmetic has been switched from the model."""
    least_normal = sys.float_info.min
    if least_normal / 2 * 2 != least_normal:
        raise NotCertifiedError(
            "no verdict can be proved, because the processor is set to flush subnormal numbers to "
            "zero, as importing a library that was built with -ffast-math does",
            "save the answer and judge it in a process that does not import that library",
        )
    if not 1 + EPSILON / 8 == 1 == 1 - EPSILON / 8:
        raise NotCertifiedError(
            "no verdict can be proved, because the processor is not set to round to nearest",
            "save the answer and judge it in another process",
        )
