"""Arrays of long whole numbers, as a few arrays of short ones, and exact sparse products with them.

An array of shape (limbs, n, k) stands for Σ array[a]·2^(a·bits). It is *carried* if no limb is past
2^(bits − 1) in size. Then a small number has few limbs, whatever its sign.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from jhf_ref.trusted import require, rows
from jhf_ref.validation import Array, Weights

LARGEST = 2.0**62  # of a number that is given as a float


class Slices(NamedTuple):
    """A matrix whose row i is Σ parts[a]·2^(a·bits), times 2^exponent[i]."""

    parts: list[Weights]
    exponent: Array


@dataclass(frozen=True)
class Limbs:
    """The arithmetic for limbs of so many `bits`."""

    bits: int

    @classmethod
    def for_rows_of(cls, terms: int) -> "Limbs":
        """With room in 64 bits for three products and a shifted number.

        A factor has at most 5 limbs, so a limb of that sum has under 16·terms terms below
        2^(2·bits − 1).
        """
        return cls((59 - int(terms).bit_length()) // 2)

    def of(self, values: Array) -> Array:
        """Floats that are whole numbers, carried."""
        require((np.abs(values) < LARGEST).all())
        return self.total([values.astype(np.int64)[None]])

    def slices(self, A: Weights) -> Slices:
        """Of a nonnegative CSR matrix. Their entries are below 2^bits."""
        exponent = rows.top_exponents(A)
        rest = A.data.copy()
        parts: list[Weights] = []
        while rest.any():
            exponent = exponent - self.bits
            places = rows.for_each_entry(A, exponent)
            digits = np.floor(np.ldexp(rest, -places))
            rest -= np.ldexp(digits, places)  # Cutting off leading bits is exact.
            part = rows.with_entries(A, digits.astype(np.int64)).copy()
            part.eliminate_zeros()
            parts.insert(0, part)
        return Slices(parts, exponent[:, None])

    def product(self, parts: list[Weights], x: Array) -> Array:
        """For a carried x. The result is not."""
        product = np.zeros((len(parts) + len(x) - 1, *x.shape[1:]), dtype=np.int64)
        for a, part in enumerate(parts):
            for b, limb in enumerate(x):
                product[a + b] += part @ limb
        return product

    def shifted(self, x: Array, shift: int) -> Array:
        """A carried x times 2^shift. The result is not carried."""
        whole, rest = divmod(shift, self.bits)
        return np.concatenate([np.zeros((whole, *x.shape[1:]), dtype=np.int64), x << rest])

    def total(self, terms: list[Array]) -> Array:
        """Their sum, carried. It has at least one limb."""
        limbs: list[Array] = []
        carry = np.zeros(terms[0].shape[1:], dtype=np.int64)
        while len(limbs) < max(map(len, terms)) or carry.any():
            limb = sum((term[len(limbs)] for term in terms if len(term) > len(limbs)), carry)
            carry = (limb + (1 << (self.bits - 1))) >> self.bits
            limbs.append(limb - (carry << self.bits))
        while len(limbs) > 1 and not limbs[-1].any():
            limbs.pop()
        return np.array(limbs)

    def floats(self, x: Array, exponent: Array | int = 0) -> Array:
        """A carried x times 2^exponent, to within 2ε of itself and an underflow for each limb.

        The limbs below a number's first sum to about half of that one at most, and come first.
        """
        terms = (np.ldexp(limb, exponent + a * self.bits) for a, limb in enumerate(x))
        return np.asarray(sum(terms))
