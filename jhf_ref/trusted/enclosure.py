"""What a proof ends in."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from jhf_ref.trusted.rounding import SUBNORMAL
from jhf_ref.trusted.tables import reducible, row_sizes
from jhf_ref.validation import Array


@dataclass(frozen=True, eq=False)
class Enclosure:
    """Each entry of the truth, over 2^exponent, is within `radius` of `middle`.

    Those two have shape (n, k), and `exponent` is 0 or a column of whole numbers. `middle` is NaN
    where nothing determines the truth. No array is written to once it is held here.
    """

    middle: Array
    radius: Array
    exponent: Any = 0

    @classmethod
    def exactly(cls, values: Array) -> "Enclosure":
        """Finite floats, each row on the scale of its largest. Scaling may round off the others."""
        exponent = np.frexp(row_sizes(values))[1]
        middle = np.ldexp(values, -exponent)
        is_rounded = np.ldexp(middle, exponent) != values
        radius = np.where(reducible(is_rounded).any(axis=1, keepdims=True), SUBNORMAL, 0.0)
        return cls.of(middle, radius, exponent.astype(np.int64))

    @classmethod
    def of(cls, middle: Array, radius: Array | float, exponent: Any = 0) -> "Enclosure":
        """With a `radius` that may be the same along a row or a column, and is then held once."""
        return cls(middle, np.broadcast_to(radius, middle.shape), exponent)

    @cached_property
    def sizes(self) -> Array:
        """The column of each row's largest absolute middle."""
        return row_sizes(self.middle)

    @cached_property
    def radii(self) -> Array:
        """The column of each row's largest radius."""
        return row_sizes(self.radius)

    @property
    def is_zero(self) -> Array:
        """The mask of the rows that are exactly 0."""
        return np.asarray((self.sizes == 0) & (self.radii == 0))[:, 0]

    def check_common_scale(self) -> None:
        """For a rule that compares `middle` with numbers that have no exponent."""
        if np.any(self.exponent):
            raise ValueError("the rows of this enclosure have scales of their own")

    def __getitem__(self, rows: Any) -> "Enclosure":
        exponent = np.broadcast_to(self.exponent, (len(self.middle), 1))
        return Enclosure(self.middle[rows], self.radius[rows], exponent[rows])
