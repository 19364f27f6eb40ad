"""The paper's estimators to any number of digits, each result with a proved bound on its error.

Inputs are taken exactly: a float stands for its binary value, and a rational is never rounded.
Results are NumPy object arrays of mpmath numbers, with NaN where nothing determines them.
docs/reference.md derives the bound.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import mpmath
import numpy as np

from jhf_ref.arithmetic.balls import balls, precision
from jhf_ref.certify import enclose, inputs
from jhf_ref.certify.digits import formulas
from jhf_ref.certify.digits.numbers import Goal, exact_ball, midpoints, weighted_averages
from jhf_ref.certify.quantities import Enclosure, Quantities
from jhf_ref.errors import NotCertifiedError
from jhf_ref.fit import BaseFit, warn_unreachable
from jhf_ref.methods import Estimator
from jhf_ref.methods.functions import argument, functions_of
from jhf_ref.validation import Array

_RACE = "another thread lowered Arb's precision meanwhile"


@dataclass(frozen=True, eq=False)
class Fit(BaseFit):
    """A certified fit. It adds this to `BaseFit`.

    Attributes
    ----------
    radius : mpmath.mpf
        A proved bound on the error of each entry of `f`, `y` and `residuals`, and of `predict`.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> fit = jhf.reference.joint_harmonic([[1, 0.5], [0.5, 1]], [1, None], gamma=1)
    >>> fit.radius < 1e-50
    True
    """

    blank, zero = mpmath.nan, mpmath.mp.zero

    radius: Any
    _goal: Goal = field(repr=False)

    def _checked(self, similarities: Any, n: int) -> Any:
        return inputs.unrounded_similarities(similarities, n)

    def _averages(self, weights: Array, Y: Array) -> Array:
        # An average is no worse than its terms, and `radius` has an allowance for its rounding.
        with precision(self._goal.bits + max(0, *map(mpmath.mag, Y.flat)) + 128):
            averages = weighted_averages(weights, np.frompyfunc(exact_ball, 1, 1)(Y))
        if not all(x.rad() <= self._goal.allowance for x in averages.flat):
            raise NotCertifiedError(_RACE)
        return np.where((weights != 0).any(axis=1)[:, None], midpoints(averages), self.blank)


def quantities(W: Any, y: Any, gamma: Any = 0, digits: int = 50) -> Quantities:
    """The paper's matrices and vectors on this graph, with certified digits.

    Parameters
    ----------
    W, y, gamma
        As in `jhf_ref.quantities`, and taken exactly.
    digits : int
        A quantity's `radius` is at most 10**-digits, and that times its size if this is below 1.

    Returns
    -------
    Quantities
        Each attribute, such as `M_LL`, is computed when it is read, and has `value` and `radius`.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> jhf.reference.quantities([[1, 1], [1, 3]], [1, None]).S.value[1].astype(float)
    array([0.25, 0.75])
    """
    digits = inputs.checked_digits(digits)
    return Quantities(inputs.unrounded_problem(W, y, formulas.MAX_VERTICES), gamma, digits)


def _fit(estimator: Estimator, W: Any, y: Any, digits: object) -> Fit:
    digits = inputs.checked_digits(digits)
    problem = inputs.unrounded_problem(W, y, directed=estimator.method.takes_directed)
    scales = abs(problem.Y_L).max(axis=0)
    goal = Goal.of(digits, min(scales[scales > 0], default=Fraction(1)))
    f, Y, saddle = enclose(problem, estimator, Goal(goal.bits + 1))
    with precision(max(goal.starting_bits(problem.Y_L), goal.starting_bits(midpoints(f)))):
        residuals = balls(problem.Y_L) - f[problem.reachable_part.labeled]
    if not goal.is_met_by(f, Y, residuals):
        raise NotCertifiedError(_RACE)
    values, radius = map(midpoints, (f, Y, residuals)), goal.radius(f, Y, residuals)
    fit = Fit.assembled(problem, estimator, *values, saddle=saddle, radius=radius, _goal=goal)
    warn_unreachable(fit.unreachable)
    return fit


_DIGITS = (
    "The `radius` is at most 10**-digits, and that times the largest label if this is below 1."
)
_VALUES = "It holds mpmath numbers. If the digits cannot be proved, `NotCertifiedError` is raised."
_FUNCTIONS = functions_of(
    _fit, __name__, _VALUES, argument("digits", "int", _DIGITS, 50), rational=True
)
globals().update(_FUNCTIONS)
__all__ = ["Enclosure", "Fit", "Quantities", "quantities"]
__all__ += _FUNCTIONS

if TYPE_CHECKING:

    def __getattr__(name: str) -> Callable[..., Fit]: ...
