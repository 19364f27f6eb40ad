"""Every argument on which a verdict rests. docs/bounds.md derives them, in the same symbols.

Nothing here solves the problem at hand or calls a solver. A bound is a function from a problem and
a proposal to an enclosure of the true fit. A proposal is a float64 array of the stated shape, and
whatever it holds, a bad one only makes the enclosure wide or raises `UnprovedError`.
"""


class UnprovedError(Exception):
    """One proof does not apply or did not succeed. The message says why, for the report."""


def require(hypothesis: object, *why: str) -> None:
    """Give up unless the hypothesis holds. Each is stated so that a NaN fails it."""
    if not hypothesis:
        raise UnprovedError(*why)
