"""Exact products with Δ, in Python's integers. Every float is a whole number times a power of 2."""

import numpy as np
from scipy import sparse
from scipy.linalg import blas

from jhf_ref.trusted import rows
from jhf_ref.validation import Array, Weights

MAX_SLICES = 5  # Five take the memory of a matrix of long integers.
_MANTISSA_BITS = 53
_LIMB_BYTES = 2
_LIMB_BITS = 8 * _LIMB_BYTES
_ROWS_AT_ONCE = 1 << 14


class WholeLaplacian:
    """Δ, its `diagonal` and the `degrees`, each as whole multiples of 2^`exponent`."""

    def __init__(self, W: Weights) -> None:
        self._edges = _Slices(W) if _is_worth_slicing(W) else _Entries(W)
        loops = W.diagonal()[:, None]
        self.exponent = min(self._edges.exponent, _last_place(loops))
        self.diagonal = self._edges_times(np.full(loops.shape, 1, dtype=object))
        self.degrees = self.diagonal + _as_whole_numbers(loops, self.exponent)

    def __matmul__(self, x: Array) -> Array:
        """For an (n, k) array of Python's integers."""
        return np.asarray(self.diagonal * x - self._edges_times(x))

    def _edges_times(self, x: Array) -> Array:
        return np.asarray(self._edges.times(x) << (self._edges.exponent - self.exponent))


class _Entries:
    """W less its loops, as one integer for each edge, in units of 2^`exponent`."""

    def __init__(self, W: Weights) -> None:
        self._edges = rows.without_loops(W)
        self.exponent = _last_place(self._edges.data)
        self._weights = _as_whole_numbers(self._edges.data[:, None], self.exponent)

    def times(self, x: Array) -> Array:
        product = np.zeros(x.shape, dtype=object)
        indptr = self._edges.indptr
        with_edges = np.flatnonzero(rows.lengths(self._edges))
        for first in range(0, len(with_edges), _ROWS_AT_ONCE):
            strip = with_edges[first : first + _ROWS_AT_ONCE]
            entries = slice(indptr[strip[0]], indptr[strip[-1] + 1])
            terms = self._weights[entries] * x[self._edges.indices[entries]]
            product[strip] = np.add.reduceat(terms, indptr[strip] - entries.start)
        return product


class _Slices:
    """The same for a dense W, as a few matrices of short whole numbers, which BLAS multiplies.

    A slice's entries are below 2^bits, and a vector is cut into limbs below 2¹⁶. So every partial
    sum of n products is a whole number below 2⁵³, which float64 holds exactly.
    """

    def __init__(self, W: Array) -> None:
        self._bits = _slice_bits(len(W))
        rest = W.copy()
        np.fill_diagonal(rest, 0)
        self.exponent = _first_place(rest)
        np.ldexp(rest, -self.exponent, out=rest)
        self._slices = []
        while rest.any():
            rest *= 2.0**self._bits
            self.exponent -= self._bits
            self._slices.append(np.floor(rest))
            rest -= self._slices[-1]

    def times(self, x: Array) -> Array:
        limbs = _limbs(x)
        width = limbs.shape[-1]
        places = np.array([1 << (_LIMB_BITS * j) for j in range(width)], dtype=object)
        columns = limbs.reshape(len(x), -1)
        product = np.zeros(x.shape, dtype=object)
        for each in self._slices:
            # The transpose is in Fortran's order, which spares BLAS a copy.
            sums = blas.dgemm(1.0, each.T, columns, trans_a=True).reshape(limbs.shape)
            product = (product << self._bits) + sums.astype(np.int64).astype(object) @ places
        return product


def has_few_slices(W: Array) -> bool:
    """Whether the bits of a dense W's edges span at most `MAX_SLICES` slices."""
    edges = W[~np.eye(len(W), dtype=bool)]
    return _first_place(edges) - _last_place(edges) <= MAX_SLICES * _slice_bits(len(W))


def _is_worth_slicing(W: Weights) -> bool:
    """A row costs BLAS about as much as 32 + n/64 products of long integers."""
    if sparse.issparse(W):
        return False
    n = len(W)
    return bool(np.count_nonzero(W) > n * (32 + n / 64)) and has_few_slices(W)


def _slice_bits(n: int) -> int:
    return _MANTISSA_BITS - _LIMB_BITS - n.bit_length()


def _limbs(x: Array) -> Array:
    """The digits of each integer in base 2¹⁶, with its sign, along a new last axis."""
    sizes = np.abs(x)
    width = sizes.max().bit_length() // _LIMB_BITS + 1
    raw = b"".join(size.to_bytes(_LIMB_BYTES * width, "little") for size in sizes.flat)
    digits = np.frombuffer(raw, f"<u{_LIMB_BYTES}").reshape(*x.shape, width)
    return np.asarray(digits * np.where(x < 0, -1.0, 1.0)[..., None])


def _first_place(values: Array) -> int:
    """An e such that these nonnegative floats are below 2^e."""
    return int(np.frexp(values.max(initial=0))[1])


def _last_place(values: Array) -> int:
    """An e such that these nonnegative floats are whole multiples of 2^e."""
    least = values.min(where=values > 0, initial=values.max(initial=0))
    return int(np.frexp(least)[1]) - _MANTISSA_BITS


def _as_whole_numbers(values: Array, exponent: int) -> Array:
    """Nonnegative floats over 2^exponent, which is at most their `_last_place`."""
    mantissas, exponents = np.frexp(values)
    digits = np.ldexp(mantissas, _MANTISSA_BITS).astype(np.int64).astype(object)
    shifts = np.where(values > 0, exponents - _MANTISSA_BITS - exponent, 0)
    return np.asarray(digits << shifts.astype(object))
