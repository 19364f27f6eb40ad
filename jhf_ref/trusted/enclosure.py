"""What a proof ends in."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from jhf_ref.validation import Array


@dataclass(frozen=True, eq=False)
class Enclosure:
    """Each entry of the truth, over 2^exponent, is within `radius` of `middle`.

    Those two have shape (n, k), and `exponent` is 0 or a column of whole numbers. `middle` is NaN
    where nothing determines the truth.
    """

    middle: Array
    radius: Array
    exponent: Any = 0

    @classmethod
    def exactly(cls, values: Array) -> "Enclosure":
        """Finite floats, each row on the scale of its largest. Scaling may round off the others."""
        exponent = np.frexp(np.abs(values).max(axis=1, keepdims=True))[1].astype(np.int64)
        middle = np.ldexp(values, -exponent)
        is_rounded = np.ldexp(middle, exponent) != values
        return cls(middle, np.where(is_rounded, np.spacing(np.abs(middle)), 0.0), exponent)

    @property
    def is_zero(self) -> Array:
        """The mask of the rows that are exactly 0."""
        return np.asarray(~(self.middle.any(axis=1) | self.radius.any(axis=1)))

    def check_common_scale(self) -> None:
        """For a rule that compares `middle` with numbers that have no exponent."""
        if np.any(self.exponent):
            raise ValueError("the rows of this enclosure have scales of their own")

    def __getitem__(self, rows: Any) -> "Enclosure":
        exponent = np.broadcast_to(self.exponent, (len(self.middle), 1))
        return Enclosure(self.middle[rows], self.radius[rows], exponent[rows])
