"""Every argument on which a verdict rests. docs/bounds.md derives them, in the same symbols.

Nothing here solves the problem at hand or calls a solver. A bound is a function from a problem and
a proposal to an enclosure of the true fit, and a bad proposal only makes the enclosure wide.
"""


class UnprovedError(Exception):
    """One proof does not apply or did not succeed. The message says why, for the report."""
