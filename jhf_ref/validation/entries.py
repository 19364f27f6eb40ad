"""Numbers and arrays of them: of a real type, finite, and where need be nonnegative."""

import math
import numbers
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from jhf_ref.errors import InvalidInputError
from jhf_ref.validation.limits import refuse_past

Array: TypeAlias = NDArray[Any]
Weights: TypeAlias = Any  # a dense array or a `scipy.sparse.csr_array`

_INFINITY: object = math.inf
# Writing out 1e999999999 as a fraction would take minutes and gigabytes.
_MAX_EXPONENT = 100_000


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
        _refuse_exponent(int(exponent + bits) * 30103 // 100_000)
        return Fraction((-1) ** sign * int(mantissa) * Fraction(2) ** int(exponent))
    return Fraction(float(value))


def real_array(values: object, name: str) -> Array:
    """`values` as an array of real numbers, not yet rounded, with NaN for None and masked."""
    if np.ma.isMaskedArray(values):
        values = np.where(np.ma.getmaskarray(values), np.nan, values.data.astype(object))
    try:
        array = np.asarray(values)
    except ValueError:
        raise InvalidInputError(f"the rows of {name} differ in length") from None
    if array.dtype.kind in "biuf" and (hasattr(values, "dtype") or not _may_be_rounded(array)):
        return array
    array = np.array(values, dtype=object)
    for index, value in np.ndenumerate(array):
        if value is None or (isinstance(value, Decimal) and value.is_nan()):
            array[index] = np.nan
        elif isinstance(value, numbers.Number) and _INFINITY == value:  # sympy's is not `Real`
            array[index] = math.inf
        elif not isinstance(value, numbers.Real | Decimal | np.bool_):
            raise InvalidInputError(f"{_entry(name, index)} is {value!r}, not a real number")
    return array


def finite_array(array: Array, name: str, *, rational: bool = False) -> Array:
    """The result of `real_array` in the working type, if all of it is finite."""
    if rational:
        _refuse_where(_not_finite(array), array, name, "is not finite")
        return np.array([as_fraction(x) for x in array.flat], dtype=object).reshape(array.shape)
    if not np.can_cast(array.dtype, np.float64):
        _refuse_beyond_float64(array, name)
    array = array.astype(np.float64, copy=False)
    if array.size and not (math.isfinite(array.min()) and math.isfinite(array.max())):
        _refuse_where(~np.isfinite(array), array, name, "is not finite")
    return array


def shaped_array(
    values: Any, name: str, shape: tuple[int, ...], *, rational: bool = False
) -> Array:
    """Finite numbers in exactly this shape."""
    array = real_array(values, name)
    if array.shape != shape:
        raise InvalidInputError(f"{name} must have shape {shape}, not {array.shape}")
    return finite_array(array, name, rational=rational)


def nonnegative(array: Array, name: str) -> Array:
    if array.size and array.min() < 0:
        _refuse_where(array < 0, array, name, "is negative")
    return array


def nonnegative_sparse(given: Any, name: str) -> Weights:
    """A float64 matrix in canonical form, with no stored zero; a copy only if need be."""
    if given.dtype.kind not in "biuf":
        raise InvalidInputError(f"{name} must hold real numbers, not {given.dtype}")
    A = sparse.csr_array(given, dtype=np.float64)
    if not (A.has_canonical_format and A.data.all()):
        A = A.copy()
        A.sum_duplicates()
        A.eliminate_zeros()
    for faulty, fault in ((~np.isfinite(A.data), "is not finite"), (A.data < 0, "is negative")):
        if faulty.any():
            at, entries = faulty.argmax(), A.tocoo()
            entry = _entry(name, (entries.row[at], entries.col[at]))
            raise InvalidInputError(f"{entry} = {A.data[at]} {fault}")
    return A


def _refuse_exponent(exponent: int) -> None:
    refuse_past(abs(exponent), _MAX_EXPONENT, "as a number's decimal exponent", "rescale the input")


def _not_finite(array: Array) -> Array:
    return np.asarray((array != array) | (array == math.inf) | (array == -math.inf))


def _refuse_beyond_float64(array: Array, name: str) -> None:
    """A longer type can hold a weight that rounds to infinity, or to 0 and so to no edge at all."""
    _refuse_where(_not_finite(array), array, name, "is not finite")
    for index, value in np.ndenumerate(array):
        try:
            fits = not value or 0 < abs(float(value)) < math.inf
        except OverflowError:
            fits = False
        if not fits:
            raise InvalidInputError(
                f"{_entry(name, index)} is beyond the range of float64; jhf.reference takes it"
            )


def _may_be_rounded(array: Array) -> bool:
    """Whether NumPy may have rounded a long integer to put it in one array with floats."""
    return array.dtype.kind == "f" and bool((np.abs(array) >= 2**53).any())


def _refuse_where(faulty: Array, array: Array, name: str, fault: str) -> None:
    if faulty.any():
        index = np.unravel_index(faulty.argmax(), array.shape)
        raise InvalidInputError(f"{_entry(name, index)} = {array[index]} {fault}")


def _entry(name: str, index: tuple[Any, ...]) -> str:
    return f"{name}[{', '.join(map(str, index))}]" if index else name
