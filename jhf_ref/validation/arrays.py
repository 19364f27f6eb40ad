"""Arrays of real numbers from whatever users pass, converted only as far as is asked."""

import math
import numbers
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from jhf_ref.errors import InvalidInputError
from jhf_ref.validation.sizes import refuse_past

Array: TypeAlias = NDArray[Any]

_INFINITY: object = math.inf
_MAX_EXPONENT = 100_000  # Writing out 1e999999999 as a fraction would take minutes and gigabytes.


def real_array(values: object, name: str) -> Array:
    """`values` as an array of real numbers, not yet rounded, with NaN for None and masked."""
    values = unmasked(values)
    try:
        array = np.asarray(values)
    except ValueError:
        raise InvalidInputError(f"the rows of {name} differ in length") from None
    # To put a long integer in one array with floats, NumPy rounds it.
    is_mixed = array.dtype.kind == "f" and not hasattr(values, "dtype")
    if array.dtype.kind in "biuf" and not (is_mixed and (abs(array) >= 2**53).any()):
        return array
    array = np.array(values, dtype=object)
    for index, value in np.ndenumerate(array):
        if value is None or (isinstance(value, Decimal) and value.is_nan()):
            array[index] = np.nan
        elif isinstance(value, numbers.Number) and _INFINITY == value:  # sympy's is not `Real`
            array[index] = math.inf
        elif not isinstance(value, numbers.Real | Decimal | np.bool_):
            raise InvalidInputError(f"{entry_name(name, index)} is {value!r}, not a real number")
    return array


def finite_array(
    array: Array, name: str, *, rational: bool = False, rows: Array | None = None
) -> Array:
    """The result of `real_array` in the working type, if all of it is finite.

    If it is only some `rows` of the user's array, a message names an entry by those.
    """
    is_longer = not np.can_cast(array.dtype, np.float64)
    if rational or is_longer:
        not_finite = (array != array) | (array == math.inf) | (array == -math.inf)
        refuse_where(np.asarray(not_finite), array, name, "is not finite", rows)
    if rational:
        return np.array([as_fraction(x) for x in array.flat], dtype=object).reshape(array.shape)
    if is_longer:
        refuse_beyond_float64(array, name, rows)
    array = array.astype(np.float64, copy=False)
    if array.size and not (math.isfinite(array.min()) and math.isfinite(array.max())):
        refuse_where(~np.isfinite(array), array, name, "is not finite", rows)
    return array


def shaped_array(
    values: Any, name: str, shape: tuple[int, ...], *, rational: bool = False
) -> Array:
    """Finite numbers in exactly this shape."""
    array = real_array(values, name)
    if array.shape != shape:
        raise InvalidInputError(f"{name} must have shape {shape}, not {array.shape}")
    return finite_array(array, name, rational=rational)


def as_fraction(value: Any) -> Fraction:
    """The exact value of a finite number; a float stands for its binary value."""
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, Decimal) and value:
        _refuse_exponent(value.adjusted())
    if isinstance(value, np.floating | Decimal):
        return Fraction(*value.as_integer_ratio())
    if hasattr(value, "_mpf_"):  # mpmath's and sympy's floats, which are longer than a float64
        sign, mantissa, exponent, bits = value._mpf_
        # log₁₀2 = 0.30103, in whole numbers because the exponent may be past any float
        _refuse_exponent(int(exponent + bits) * 30103 // 100_000)
        return Fraction((-1) ** sign * int(mantissa) * Fraction(2) ** int(exponent))
    return Fraction(float(value))


def unmasked(values: Any) -> Any:
    """`values` with NaN for each masked entry."""
    masked = _with_mask(values)
    if not np.ma.isMaskedArray(masked):
        return values
    return np.where(np.ma.getmaskarray(masked), np.nan, masked.data.astype(object))


def refuse_masked(values: Any, name: str) -> None:
    """Refuse an array, or a list of rows, of which any entry is masked."""
    masked = _with_mask(values)
    if np.ma.isMaskedArray(masked) and np.ma.is_masked(masked):
        entry = entry_name(name, tuple(np.argwhere(masked.mask)[0]))
        raise InvalidInputError(f"{entry} is masked", "fill it in", "drop its row")


def refuse_beyond_float64(array: Array, name: str, rows: Array | None = None) -> None:
    """A longer type can hold a weight that rounds to infinity, or to 0 and so to no edge at all."""
    for index, value in np.ndenumerate(array):
        if not _is_in_range(value):
            cause = f"{entry_name(name, index, rows)} is beyond the range of float64"
            raise InvalidInputError(cause, "jhf.reference takes it")


def refuse_where(
    faulty: Array, array: Array, name: str, fault: str, rows: Array | None = None
) -> None:
    if faulty.any():
        index = np.unravel_index(faulty.argmax(), array.shape)
        raise InvalidInputError(f"{entry_name(name, index, rows)} = {array[index]} {fault}")


def entry_name(name: str, index: tuple[Any, ...], rows: Array | None = None) -> str:
    if rows is not None:
        index = (rows[index[0]], *index[1:])
    return f"{name}[{', '.join(map(str, index))}]" if index else name


def _is_in_range(value: Any) -> bool:
    if value in (0, math.inf) or value != value:
        return True
    try:
        return 0 < abs(float(value)) < math.inf
    except OverflowError:
        return False


def _with_mask(values: Any) -> Any:
    """A list of masked rows as one masked array, since `np.asarray` would drop their masks."""
    if isinstance(values, list | tuple) and any(map(np.ma.isMaskedArray, values)):
        with suppress(ValueError):  # Rows of different lengths are refused later.
            return np.ma.stack([np.ma.asarray(row, dtype=object) for row in values])
    return values


def _refuse_exponent(exponent: int) -> None:
    refuse_past(abs(exponent), _MAX_EXPONENT, "as a number's decimal exponent", "rescale the input")
