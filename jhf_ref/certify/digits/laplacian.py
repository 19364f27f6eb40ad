"""Products with the true Laplacian, enclosed in balls."""

from collections.abc import Callable

import numpy as np
from flint import arb, arb_mat, ctx
from scipy.linalg import blas

from jhf_ref.arithmetic.balls import balls, to_array
from jhf_ref.certify.digits.numbers import power_of_two, to_matrix
from jhf_ref.validation import Array

_STRIPS = 16
_LEAST_HEIGHT = 32
_LIMB_BITS = 16
_MAX_SLICES = 5  # Five take the memory of a matrix of balls.
_LEAST_SLICED = 200  # vertices; on fewer, Arb's own product is quicker


class BallLaplacian:
    """Δ and D at the working precision."""

    def __init__(self, W: Array) -> None:
        self._neighbor_sums = _by_whole_numbers(W) or _by_balls(W)
        self._diagonal = self._neighbor_sums(np.full((len(W), 1), arb(1)))
        self.degrees = self._diagonal + balls(W.diagonal())[:, None]

    def __matmul__(self, values: Array) -> Array:
        return np.asarray(self._diagonal * values - self._neighbor_sums(values))


def _by_balls(W: Array) -> Callable[[Array], Array]:
    """The product with W less its loops. A ball takes 48 bytes, so only half of W is kept."""
    height = max(_LEAST_HEIGHT, len(W) // _STRIPS)
    strips = {
        start: to_matrix(np.triu(W[start : start + height, start:], 1))
        for start in range(0, len(W), height)
    }

    def product(values: Array) -> Array:
        sums = np.full(values.shape, arb(0))
        for start, strip in strips.items():
            rows = slice(start, start + strip.nrows())
            sums[rows] += to_array(strip * arb_mat(values[start:].tolist()))
            sums[start:] += to_array(arb_mat(values[rows].T.tolist()) * strip).T
        return sums

    return product


def _by_whole_numbers(W: Array) -> Callable[[Array], Array] | None:
    """The same product by BLAS, if W is a few slices of whole numbers times powers of two.

    A slice's entries are below 2**bits and a vector's limbs below 2¹⁶, so a sum of n products is a
    whole number below 2⁵³, which float64 holds exactly.
    """
    n, bits = len(W), 53 - _LIMB_BITS - len(W).bit_length()
    if W.dtype != np.float64 or n < _LEAST_SLICED:
        return None
    rest = W.copy()
    np.fill_diagonal(rest, 0)
    top = int(np.frexp(rest.max())[1])
    count = -((int(np.frexp(rest.min(where=rest > 0, initial=rest.max()))[1]) - 53 - top) // bits)
    if count > _MAX_SLICES:
        return None
    slices = []
    np.ldexp(rest, -top, out=rest)
    while rest.any():
        rest *= 2.0**bits
        slices.append(np.floor(rest))
        rest -= slices[-1]

    def exact(whole: Array) -> Array:
        """The product with a vector of Python integers that are not negative."""
        width = max(whole).bit_length() // _LIMB_BITS + 1
        raw = b"".join(x.to_bytes(2 * width, "little") for x in whole)
        limbs = np.frombuffer(raw, "<u2").reshape(n, width).astype(float)
        places = np.array([1 << (_LIMB_BITS * j) for j in range(width)], dtype=object)
        total = np.zeros(n, dtype=object)
        for each in slices:  # Each is symmetric, so its transpose spares BLAS a copy.
            sums = blas.dgemm(1.0, each.T, limbs).astype(np.int64).astype(object)
            total = (total << bits) + sums @ places
        return total

    row_sums, unit = exact(np.full(n, 1, dtype=object)), power_of_two(top - bits * len(slices))

    def product(values: Array) -> Array:
        sums = np.full(values.shape, arb.nan())
        if not all(x.is_finite() for x in values.flat):
            return sums
        for k, column in enumerate(values.T):
            # Each ball is within `blur` of a whole multiple of `grid`.
            mantissa, exponent = max(x.abs_upper() for x in column).man_exp()
            grid = power_of_two(int(exponent) + int(mantissa).bit_length() - ctx.prec)
            nearest = ((x.mid() / grid).mid().floor().unique_fmpz() for x in column)
            whole = np.array([*map(int, nearest)], dtype=object)
            blur = max((x - grid * m).abs_upper() for x, m in zip(column, whole, strict=True))
            least = min(whole)
            middle = exact(whole - least) + least * row_sums
            sums[:, k] = middle * (grid * unit) + row_sums * (blur * arb(0, 1) * unit)
        return sums

    return product
