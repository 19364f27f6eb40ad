"""The paper's formulas in rational arithmetic: no rounding, and no doubt about a refusal.

Inputs may be integers, fractions, sympy rationals or floats, which stand for their binary
values. Results are NumPy object arrays of sympy rationals, with None where nothing determines them.
"""

from jhf_ref.exact import _estimators
from jhf_ref.exact._estimators import *  # noqa: F403
from jhf_ref.exact._quantities import Quantities, quantities

__all__ = [
    "Quantities",
    "quantities",
]
__all__ += _estimators.__all__
