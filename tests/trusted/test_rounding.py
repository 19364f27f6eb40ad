import ctypes
import ctypes.util
import platform
from fractions import Fraction
from types import SimpleNamespace

import pytest

from jhf_ref.errors import NotCertifiedError
from jhf_ref.trusted import rounding
from jhf_ref.trusted.rounding import down, sum_error, up
from tests.trusted.exact import LEAST, U

MOST_TERMS = 2**31
# C's FE_DOWNWARD and FE_UPWARD, in either order
DIRECTED_MODES = {"x86_64": (0x400, 0x800), "aarch64": (0x400000, 0x800000)}


def test_the_units_are_those_of_float64():
    assert (rounding.EPSILON, rounding.SUBNORMAL) == (2 * U, LEAST)


@pytest.mark.parametrize("value", [0.0, LEAST, 1e-300, 1.0, 1e300])
def test_up_covers_the_longest_sum(value):
    most = Fraction(value) / (1 - MOST_TERMS * U) + MOST_TERMS * Fraction(LEAST)
    assert most <= up(value) <= 1.001 * value + 1e-300


@pytest.mark.parametrize("value", [-1e300, -1.0, -LEAST, 0.0, 1.0])
def test_down_covers_a_few_roundings_and_underflows(value):
    least = Fraction(value) - 8 * U * abs(Fraction(value)) - 8 * Fraction(LEAST)
    assert value - 0.001 * abs(value) - 1e-300 <= down(value) <= least


@pytest.mark.parametrize("terms", [1, 10, 10**6])
def test_sum_error_counts_two_sums_and_eight_more_roundings(terms):
    assert sum_error(terms) >= (2 * terms + 8) * U


def test_a_processor_that_flushes_is_refused(monkeypatch):
    """Half of the least subnormal is lost, as half of the least normal is when flushed."""
    rounding.check_processor()
    monkeypatch.setattr(rounding, "sys", SimpleNamespace(float_info=SimpleNamespace(min=LEAST)))
    with pytest.raises(NotCertifiedError, match="flush"):
        rounding.check_processor()


@pytest.mark.parametrize("mode", DIRECTED_MODES.get(platform.machine(), ()))
def test_a_processor_that_rounds_up_or_down_is_refused(mode):
    libm = ctypes.CDLL(ctypes.util.find_library("m"))
    libm.fesetround(mode)
    try:
        with pytest.raises(NotCertifiedError, match="nearest"):
            rounding.check_processor()
    finally:
        libm.fesetround(0)
