"""Turn what users pass into checked arrays, or name the entry at fault.

Every function returns float64 unless `rational` is set, and then `Fraction`s in an object array.
"""

import itertools
import math
import numbers
from collections.abc import Callable, Iterator
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from jhf_ref.alignment import as_matrix
from jhf_ref.errors import InvalidInputError, TooLargeError

Array: TypeAlias = NDArray[Any]
Weights: TypeAlias = Any  # a dense array or a `scipy.sparse.csr_array`

LAST_DIGITS = 1e-14  # A column whose relative deviation is no more than this is constant.

_ROUND_OFF_SPREAD = 2.0**-20  # about eight units in the last place of a float32 1
_ROUND_OFF_BITS = 18  # A measurement has more: even float32 holds 24.
_INFINITY: object = math.inf
_MAX_EXPONENT = 100_000  # Writing out 1e999999999 as a fraction would take minutes and gigabytes.
_TILE = 256  # Comparing W with Wᵀ in squares of this size keeps the transposed reads in cache.


def refuse_past(size: int, limit: int, what: str, instead: str) -> None:
    """Refuse a `size` above `limit`, and say what to use `instead`."""
    if size > limit:
        raise TooLargeError(f"{size:,} {what} is past the limit of {limit:,}", instead)


def refuse_many_responses(n: int, k: int, what: str, limit: int = 20_000_000) -> None:
    """Up to 20 responses are limited by the graph alone. Past that, so is n × k."""
    if k > 20:
        refuse_past(n * k, limit, f"values ({k:,} {what} on {n:,} vertices)", f"use fewer {what}")


def vertex_count(W: Any) -> int:
    """The number of rows of W, read without converting or copying it."""
    try:
        return int(W.shape[0]) if hasattr(W, "shape") else len(W)
    except (TypeError, IndexError):
        raise InvalidInputError(f"W must be a square matrix, not {type(W).__name__}") from None


def checked_directed_weights(W: Any, *, rational: bool = False) -> tuple[Weights, bool]:
    """`checked_weights`, but no asymmetry is averaged or refused; and whether there is any."""
    weights = checked_weights(W, rational=rational, symmetric=False)
    return weights, not is_symmetric(weights)


def is_symmetric(W: Weights) -> bool:
    """Whether W equals its transpose exactly."""
    if sparse.issparse(W):
        return not (W != W.T).nnz
    return all(np.array_equal(W[rows, columns], W[columns, rows].T) for rows, columns in _tiles(W))


def asymmetry(W: Weights) -> float:
    """Σᵢ maxⱼ |Wᵢⱼ − Wⱼᵢ| / min(Wᵢⱼ, Wⱼᵢ), for a checked float64 W; infinite for a one-way edge."""
    with np.errstate(all="ignore"):
        if sparse.issparse(W):
            mirror = W.T.tocsr()
            if not np.array_equal(W.indices, mirror.indices) or (W.indptr != mirror.indptr).any():
                return math.inf
            gaps = abs(W.data - mirror.data) / np.minimum(W.data, mirror.data)
            return float(np.maximum.reduceat(gaps, W.indptr[:-1]).sum())
        worst = np.zeros(len(W))
        for rows, columns in _tiles(W):
            here = W[rows, columns]
            mirror = W[columns, rows].T
            gaps = np.where(here == mirror, 0.0, abs(here - mirror) / np.minimum(here, mirror))
            worst[rows] = np.maximum(worst[rows], gaps.max(axis=1))
            worst[columns] = np.maximum(worst[columns], gaps.max(axis=0))
        return float(worst.sum())


def round_off_columns(X: Array) -> Array:
    """The mask of the columns that vary past their last digits, but only by round-off.

    What cancellation leaves, as in (a + 0.1) − a, is both tiny and short: a few bits times a power
    of two. A feature in tiny units has a full mantissa, and one with a large offset is not tiny.
    """
    peaks = np.abs(X).max(axis=0)
    with np.errstate(over="ignore"):
        spreads = np.ptp(X, axis=0)
    found = (spreads > 0) & (spreads <= _ROUND_OFF_SPREAD * min(1.0, peaks.max()))
    for j in np.flatnonzero(found):
        column = X[:, j]
        exponent = math.frexp(spreads[j])[1]
        steps = np.ldexp(column - column.min(), _ROUND_OFF_BITS - exponent)
        is_short = (steps == np.rint(steps)).all()
        found[j] = is_short and (column / peaks[j]).std() > LAST_DIGITS
    return np.asarray(found)


def refuse_masked(values: Any, name: str) -> None:
    """Refuse an array, or a list of rows, of which any entry is masked."""
    masked = _with_mask(values)
    if np.ma.isMaskedArray(masked) and np.ma.is_masked(masked):
        entry = _entry(name, tuple(np.argwhere(masked.mask)[0]))
        raise InvalidInputError(f"{entry} is masked", "fill it in", "drop its row")


def unmasked(values: Any) -> Any:
    """`values` with NaN for each masked entry."""
    masked = _with_mask(values)
    if not np.ma.isMaskedArray(masked):
        return values
    return np.where(np.ma.getmaskarray(masked), np.nan, masked.data.astype(object))


def _with_mask(values: Any) -> Any:
    """A list of masked rows as one masked array, since `np.asarray` would drop their masks."""
    if isinstance(values, list | tuple) and any(map(np.ma.isMaskedArray, values)):
        with suppress(ValueError):  # Rows of different lengths are refused later.
            return np.ma.stack([np.ma.asarray(row, dtype=object) for row in values])
    return values


def _tiles(W: Array) -> Iterator[tuple[slice, slice]]:
    """The rows and columns of the squares that cover W's upper triangle."""
    spans = [slice(start, start + _TILE) for start in range(0, len(W), _TILE)]
    return itertools.combinations_with_replacement(spans, 2)


def checked_weights(W: Any, *, rational: bool = False, symmetric: bool = True) -> Weights:
    """W made exactly symmetric, with a unit loop on each vertex of degree zero.

    The caller's array is never written to, and is not copied when it is already in order.
    """
    W = as_matrix(W)
    if rational or not sparse.issparse(W):
        W = real_array(W.toarray() if sparse.issparse(W) else W, "W")
    if W.ndim != 2 or not 0 < W.shape[0] == W.shape[1]:
        raise InvalidInputError(f"W must be a square matrix, not one of shape {W.shape}")
    if sparse.issparse(W):
        return _checked_sparse(W, symmetric)
    return _checked_dense(W, symmetric, rational)


def checked_labels(y: object, n: int, *, rational: bool = False) -> tuple[Array, Array]:
    """The labeled vertices, and their responses shaped as `y` is: (|L|,) or (|L|, k)."""
    array = real_array(y, "y")
    if array.ndim not in (1, 2) or len(array) != n or not array.size:
        raise InvalidInputError(f"y must have shape ({n},) or ({n}, k), not {array.shape}")
    refuse_many_responses(n, array.size // n, "responses")
    missing = array != array
    unlabeled = missing.reshape(n, -1).all(axis=1)
    partial = np.flatnonzero(missing.reshape(n, -1).any(axis=1) & ~unlabeled)
    if partial.size:
        raise InvalidInputError(f"y[{partial[0]}] is partly missing; give all responses or none")
    if unlabeled.all():
        raise InvalidInputError("y has no label: every entry is NaN or None")
    array = finite_array(np.where(missing, 0, array), "y", rational=rational)
    return np.flatnonzero(~unlabeled), array[~unlabeled]


def checked_number(
    value: object, name: str, range: str, admits: Callable[[Any], bool], *, rational: bool = False
) -> Any:
    """One number in a range. Infinity is `math.inf` in either working type."""
    array = real_array(value, name)
    if not (array.ndim or array != array or array == -math.inf):
        is_finite = array != math.inf
        number = finite_array(array, name, rational=rational).item() if is_finite else math.inf
        if admits(number):
            return number
    raise InvalidInputError(f"{name} must be one number in {range}, not {value!r}")


def checked_positive(value: object, name: str, *, rational: bool = False) -> Any:
    return checked_number(value, name, "(0, inf)", lambda x: 0 < x < math.inf, rational=rational)


def checked_gamma(gamma: object, *, rational: bool = False) -> Any:
    return checked_number(gamma, "gamma", "[0, inf]", lambda x: x >= 0, rational=rational)


def checked_finite_gamma(gamma: object, *, rational: bool = False) -> Any:
    """γ for `quantities`, whose formulas have no value at infinity."""
    checked = checked_gamma(gamma, rational=rational)
    if checked == math.inf:
        raise InvalidInputError("gamma must be finite here; `f_infinity` is the limit of the fit")
    return checked


def checked_similarities(similarities: Any, n: int, *, rational: bool = False) -> Weights:
    """Remark 5's weights for one new case, shape (n,), or for m of them, (m, n)."""
    name, is_sparse = "similarities", sparse.issparse(similarities)
    given: Any = as_matrix(similarities) if is_sparse else real_array(similarities, name)
    if given.ndim not in (1, 2) or given.shape[-1] != n:
        raise InvalidInputError(f"{name} must have shape ({n},) or (m, {n}), not {given.shape}")
    if is_sparse and given.ndim == 2 and not rational:
        return _nonnegative_sparse(given, name)
    given = real_array(given.toarray(), name) if is_sparse else given
    return _nonnegative(finite_array(given, name, rational=rational), name)


def check_singular_option(singular: object) -> None:
    if singular not in ("raise", "limit"):
        raise InvalidInputError(f'singular must be "raise" or "limit", not {singular!r}')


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
            raise InvalidInputError(f"{_entry(name, index)} is {value!r}, not a real number")
    return array


def finite_array(array: Array, name: str, *, rational: bool = False) -> Array:
    """The result of `real_array` in the working type, if all of it is finite."""
    is_longer = not np.can_cast(array.dtype, np.float64)
    if rational or is_longer:
        not_finite = (array != array) | (array == math.inf) | (array == -math.inf)
        _refuse_where(np.asarray(not_finite), array, name, "is not finite")
    if rational:
        return np.array([as_fraction(x) for x in array.flat], dtype=object).reshape(array.shape)
    if is_longer:
        refuse_beyond_float64(array, name)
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


def _checked_dense(given: Array, symmetric: bool, rational: bool) -> Array:
    W = checked = _nonnegative(finite_array(given, "W", rational=rational), "W")
    for rows, columns in _tiles(W) if symmetric else ():
        here, mirror = W[rows, columns], W[columns, rows].T
        if not np.array_equal(here, mirror):
            i, j = np.nonzero(here != mirror)
            _refuse_asymmetry(W, i + rows.start, j + columns.start, given.dtype)
            checked = W.copy() if checked is W else checked
            checked[rows, columns] = np.minimum(here, mirror) + abs(here - mirror) / 2
            checked[columns, rows] = checked[rows, columns].T
    if isolated := [i for i in np.flatnonzero(W.diagonal() == 0) if not W[i].any()]:
        checked = checked.copy()
        checked[isolated, isolated] = Fraction(1)
    return checked


def _checked_sparse(W: Any, symmetric: bool) -> Weights:
    dtype, W = W.dtype, _nonnegative_sparse(W, "W")
    mirror = W.T.tocsr() if symmetric else W
    rows, columns = (W != mirror).nonzero()
    if rows.size:
        _refuse_asymmetry(W, rows, columns, dtype)
        W = W.minimum(mirror) + abs(W - mirror) / 2
    isolated = np.diff(W.indptr) == 0
    return (W + sparse.diags_array(isolated * 1.0)).tocsr() if isolated.any() else W


def _refuse_asymmetry(W: Weights, rows: Array, columns: Array, dtype: np.dtype[Any]) -> None:
    """Refuse unless each of the given pairs differs by its own round-off alone.

    A strong edge elsewhere excuses nothing: a vertex whose edges are all weak is fitted by them.
    """
    here, mirror = W[rows, columns], W[columns, rows]
    smaller = np.minimum(here, mirror)
    allowed, subnormal = smaller / 2**26, 2.0**-1074
    if dtype == np.float32:
        # A kernel's weight exp(−t) has t times the relative error of t.
        t = -np.log(np.maximum(smaller.astype(float), subnormal))
        allowed, subnormal = smaller / 2**17 * np.maximum(1, t / 16), 2.0**-149
    faulty = (smaller == 0) | (abs(here - mirror) > np.maximum(allowed, subnormal))
    if faulty.any():
        at = faulty.argmax()
        i, j = rows[at], columns[at]
        raise InvalidInputError(
            f"W is not symmetric: W[{i}, {j}] = {here[at]} but W[{j}, {i}] = {mirror[at]}",
            "if the graph is undirected, give (W + Wᵀ)/2",
        )


def _nonnegative(array: Array, name: str) -> Array:
    if array.size and array.min() < 0:
        _refuse_where(array < 0, array, name, "is negative")
    return array


def _nonnegative_sparse(given: Any, name: str) -> Weights:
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


def refuse_beyond_float64(array: Array, name: str) -> None:
    """A longer type can hold a weight that rounds to infinity, or to 0 and so to no edge at all."""
    for index, value in np.ndenumerate(array):
        try:
            fits = value in (0, math.inf) or value != value or 0 < abs(float(value)) < math.inf
        except OverflowError:
            fits = False
        if not fits:
            raise InvalidInputError(
                f"{_entry(name, index)} is beyond the range of float64; jhf.reference takes it"
            )


def _refuse_where(faulty: Array, array: Array, name: str, fault: str) -> None:
    if faulty.any():
        index = np.unravel_index(faulty.argmax(), array.shape)
        raise InvalidInputError(f"{_entry(name, index)} = {array[index]} {fault}")


def _entry(name: str, index: tuple[Any, ...]) -> str:
    return f"{name}[{', '.join(map(str, index))}]" if index else name
