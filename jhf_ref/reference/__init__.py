"""The paper's estimators to any number of digits, each result with a proved bound on its error.

Inputs are taken exactly: a float stands for its binary value, and a rational is never rounded.
Results are NumPy object arrays of mpmath numbers, with NaN where nothing determines them.
docs/reference.md derives the bound.
"""

from jhf_ref.reference import _estimators
from jhf_ref.reference._estimators import *  # noqa: F403
from jhf_ref.reference._fit import Fit
from jhf_ref.reference._quantities import Enclosure, Quantities, quantities

__all__ = [
    "Enclosure",
    "Fit",
    "Quantities",
    "quantities",
]
__all__ += _estimators.__all__
