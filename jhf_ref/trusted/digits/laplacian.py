"""Products with the Laplacian of a symmetric W, enclosed in balls at the working precision."""

import numpy as np
from flint import arb, arb_mat, ctx

from jhf_ref.arithmetic.balls import balls, to_array
from jhf_ref.trusted.digits.numbers import first_place, plus_or_minus, power_of_two, to_matrix
from jhf_ref.trusted.whole_numbers import WholeLaplacian, has_few_slices
from jhf_ref.validation import Array

_STRIPS = 16
_LEAST_HEIGHT = 32
_FEW_VERTICES = 200  # On fewer, Arb's own product is quicker.


class ByArb:
    """Δ and the column of `degrees`. A ball takes 48 bytes, so only half of W is kept."""

    def __init__(self, W: Array) -> None:
        height = max(_LEAST_HEIGHT, len(W) // _STRIPS)
        self._strips = {
            start: to_matrix(np.triu(W[start : start + height, start:], 1))
            for start in range(0, len(W), height)
        }
        self._diagonal = self._edges_times(np.full((len(W), 1), arb(1)))
        self.degrees = self._diagonal + balls(W.diagonal())[:, None]

    def __matmul__(self, x: Array) -> Array:
        return np.asarray(self._diagonal * x - self._edges_times(x))

    def _edges_times(self, x: Array) -> Array:
        product = np.full(x.shape, arb(0))
        for start, strip in self._strips.items():
            rows = slice(start, start + strip.nrows())
            product[rows] += to_array(strip * arb_mat(x[start:].tolist()))
            product[start:] += to_array(arb_mat(x[rows].T.tolist()) * strip).T
        return product


class ByWholeNumbers:
    """The same for a W of floats, from the exact product with x rounded to a grid."""

    def __init__(self, W: Array) -> None:
        self._whole = WholeLaplacian(W)
        self._unit = power_of_two(self._whole.exponent)
        self.degrees = self._whole.degrees * self._unit

    def __matmul__(self, x: Array) -> Array:
        if not all(each.is_finite() for each in x.flat):
            return np.full(x.shape, arb.nan())
        return np.hstack([self._times_column(column) for column in np.hsplit(x, x.shape[1])])

    def _times_column(self, x: Array) -> Array:
        place = first_place(max(each.abs_upper() for each in x.flat)) - ctx.prec
        grid = power_of_two(place)
        whole = np.array([[_multiples(each, place)] for each in x.flat], dtype=object)
        blur = max(each.abs_upper() for each in (x - whole * grid).flat)
        # Row i of |Δ| sums to 2Δᵢᵢ.
        from_blur = self._whole.diagonal * plus_or_minus(2 * blur * self._unit)
        return np.asarray((self._whole @ whole) * (grid * self._unit) + from_blur)


def laplacian_of(W: Array) -> ByArb | ByWholeNumbers:
    """Whichever is quicker."""
    if W.dtype == np.float64 and len(W) >= _FEW_VERTICES and has_few_slices(W):
        return ByWholeNumbers(W)
    return ByArb(W)


def _multiples(x: arb, place: int) -> int:
    """The midpoint over 2^place, rounded down."""
    mantissa, exponent = x.mid().man_exp()
    shift = int(exponent) - place
    return int(mantissa) << shift if shift >= 0 else int(mantissa) >> -shift
