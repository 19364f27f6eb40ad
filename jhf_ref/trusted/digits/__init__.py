"""Proved bounds in Arb's arithmetic, to any number of digits. See docs/reference.md.

W is dense, and every number of a problem is taken exactly. Every vertex has a path to a label. Any
working precision is sound, since a lower one only widens the balls.
"""

from typing import NamedTuple

from jhf_ref.validation import Array


class Certified(NamedTuple):
    """f and Y, each of shape (n, k), in the problem's own vertex order: balls, or exact numbers."""

    f: Array
    Y: Array
    saddle: bool = False
