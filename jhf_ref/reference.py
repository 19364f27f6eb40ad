"""The paper's estimators to any number of digits, each result with a proved bound on its error.

Inputs are taken exactly: a float stands for its binary value, and a rational is never rounded.
Results are NumPy object arrays of mpmath numbers, with NaN where nothing determines them.
docs/reference.md derives the bound.
"""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal, SupportsFloat

import mpmath
import numpy as np

from jhf_ref.arithmetic.balls import balls, precision
from jhf_ref.certify import inputs
from jhf_ref.certify.digits import formulas
from jhf_ref.certify.digits.numbers import Goal, exact_ball, midpoints
from jhf_ref.certify.quantities import Enclosure
from jhf_ref.certify.quantities import Quantities as BaseQuantities
from jhf_ref.certify.to_digits import to_digits
from jhf_ref.errors import NotCertifiedError
from jhf_ref.fit import BaseFit, warn_unreachable
from jhf_ref.methods import Estimator, estimator_of
from jhf_ref.paper.names import NamedQuantities
from jhf_ref.trusted.digits.steps import weighted_averages
from jhf_ref.validation import Array

__all__ = ["Enclosure", "Fit", "Quantities", "quantities"]

_GUARD_BITS = 128  # Rounding an average then uses a negligible part of its allowance.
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

    blank = mpmath.nan
    zero = mpmath.mp.zero

    radius: Any
    _goal: Goal = field(repr=False)

    def _checked(self, similarities: Any, n: int) -> Any:
        return inputs.unrounded_similarities(similarities, n)

    def _averages(self, weights: Array, Y: Array) -> Array:
        # An average is no worse than its terms, and `radius` has an allowance for its rounding.
        integer_bits = max(0, *map(mpmath.mag, Y.flat))
        with precision(self._goal.bits + integer_bits + _GUARD_BITS):
            averages = weighted_averages(weights, np.frompyfunc(exact_ball, 1, 1)(Y))
        if not all(x.rad() <= self._goal.allowance for x in averages.flat):
            raise NotCertifiedError(_RACE)
        return np.where((weights != 0).any(axis=1)[:, None], midpoints(averages), self.blank)


class Quantities(BaseQuantities, NamedQuantities[Enclosure]):
    """Each attribute is an `Enclosure` of the same one of `jhf_ref.exact.Quantities`.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> jhf.reference.quantities([[1, 1], [1, 2]], [1, None]).S.radius < 1e-50
    True
    """


def quantities(W: Any, y: Any, gamma: SupportsFloat = 0, digits: int = 50) -> Quantities:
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
    f, Y, saddle = to_digits(problem, estimator, Goal(goal.bits + 1))
    with precision(max(goal.starting_bits(problem.Y_L), goal.starting_bits(midpoints(f)))):
        residuals = balls(problem.Y_L) - f[problem.reachable_part.labeled]
    if not goal.is_met_by(f, Y, residuals):
        raise NotCertifiedError(_RACE)
    values = map(midpoints, (f, Y, residuals))
    radius = goal.radius(f, Y, residuals)
    fit = Fit.assembled(problem, estimator, *values, saddle=saddle, radius=radius, _goal=goal)
    warn_unreachable(fit.unreachable)
    return fit


# The rest is written by `python -m jhf_ref.methods.functions`. Do not edit it.
__all__ += [
    "clamped_harmonic",
    "joint_harmonic",
    "nadaraya_watson",
    "semi_supervised_harmonic",
    "soft_harmonic",
]


def joint_harmonic(
    W: Any,
    y: Any,
    gamma: SupportsFloat = 0,
    digits: int = 50,
    *,
    singular: Literal["raise", "limit"] = "raise",
    allow_saddle: bool = False,
) -> Fit:
    """The joint harmonic fit of Proposition 12.

    It minimizes objective (24) over both the fit f and the unlabeled part of the response Y::

        (Y − f)ᵀ W (Y − f) + fᵀ Δ f + γ Y_Uᵀ Y_U

    Here Y equals the labels on the labeled vertices L, U is the rest, D is the diagonal matrix of
    W's row sums, and Δ = D − W. With S = D⁻¹W and H = (ΔS)_UU + γI, the minimizer is f = SY, where
    H·Y_U = −(ΔS)_UL·Y_L. W should be positive semidefinite (PSD), which `kernel_graph`,
    `neighbor_graph` and `lazy_graph` ensure.

    Parameters
    ----------
    W : array_like, sparse matrix or NetworkX graph
        The n × n nonnegative weights.
    y : array_like of shape (n,) or (n, k)
        The labels; NaN or None if unlabeled.
    gamma : float in [0, inf]
        The penalty γ. At 0 the fit is harmonic on U, and at infinity it is supervised.
    digits : int
        The `radius` is at most 10**-digits, and that times the largest label if this is below 1.
    singular : {"raise", "limit"}
        With "limit", a singular H gets the limit of the fit from larger γ.
    allow_saddle : bool
        Accept a saddle point of (24).

    Returns
    -------
    Fit
        Its `f` is shaped like `y`. It holds mpmath numbers. If the digits cannot be proved,
        `NotCertifiedError` is raised.

    Raises
    ------
    InvalidInputError, TooLargeError
        If an argument is outside the model or past a size limit. The message names it.
    NotUniqueError, NoMinimizerError
        If H is singular, or has a negative eigenvalue, which no PSD W gives it.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> fit = jhf.reference.joint_harmonic([[1, 0.5], [0.5, 1]], [1, None], gamma=1)
    >>> (fit.f.astype(float).round(4) + 0).tolist()
    [0.7143, 0.4286]
    """
    estimator = estimator_of(
        "joint",
        gamma=gamma,
        singular=singular,
        allow_saddle=allow_saddle,
        rational=True,
    )
    return _fit(estimator, W, y, digits)


def clamped_harmonic(W: Any, y: Any, digits: int = 50) -> Fit:
    """The clamped harmonic fit, or label propagation: f equals the labels on L, and Δf = 0 on U.

    Each unlabeled vertex gets the weighted average of its neighbors. W need not be PSD, and its
    diagonal has no effect. W may be directed, with W_ij the weight of j in i's average; the
    vertices from which no path leads to a label are then left out of all averages.

    Parameters
    ----------
    W : array_like, sparse matrix or NetworkX graph
        The n × n nonnegative weights.
    y : array_like of shape (n,) or (n, k)
        The labels; NaN or None if unlabeled.
    digits : int
        The `radius` is at most 10**-digits, and that times the largest label if this is below 1.

    Returns
    -------
    Fit
        Its `f` is shaped like `y`. It holds mpmath numbers. If the digits cannot be proved,
        `NotCertifiedError` is raised.

    Raises
    ------
    InvalidInputError, TooLargeError
        If an argument is outside the model or past a size limit. The message names it.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> fit = jhf.reference.clamped_harmonic([[0, 1, 0], [1, 0, 3], [0, 3, 0]], [1, None, -1])
    >>> (fit.f.astype(float).round(4) + 0).tolist()
    [1.0, -0.5, -1.0]
    """
    estimator = estimator_of("clamped", rational=True)
    return _fit(estimator, W, y, digits)


def nadaraya_watson(W: Any, y: Any, digits: int = 50) -> Fit:
    """The Nadaraya-Watson fit (6): at each vertex, the weighted average of its labeled neighbors.

    A labeled vertex with a loop is its own neighbor. A vertex with no labeled neighbor is
    unreachable.

    Parameters
    ----------
    W : array_like, sparse matrix or NetworkX graph
        The n × n nonnegative weights.
    y : array_like of shape (n,) or (n, k)
        The labels; NaN or None if unlabeled.
    digits : int
        The `radius` is at most 10**-digits, and that times the largest label if this is below 1.

    Returns
    -------
    Fit
        Its `f` is shaped like `y`. It holds mpmath numbers. If the digits cannot be proved,
        `NotCertifiedError` is raised.

    Raises
    ------
    InvalidInputError, TooLargeError
        If an argument is outside the model or past a size limit. The message names it.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> fit = jhf.reference.nadaraya_watson([[1, 1, 0], [1, 1, 3], [0, 3, 1]], [1, None, -1])
    >>> (fit.f.astype(float).round(4) + 0).tolist()
    [1.0, -0.5, -1.0]
    """
    estimator = estimator_of("supervised", rational=True)
    return _fit(estimator, W, y, digits)


def semi_supervised_harmonic(W: Any, y: Any, digits: int = 50) -> Fit:
    """The harmonic fit (17), whose boundary is the labels smoothed on the semi-supervised graph.

    That boundary is f_L = M_LL·Y_L, the average of the clamped fit around each labeled vertex.

    Parameters
    ----------
    W : array_like, sparse matrix or NetworkX graph
        The n × n nonnegative weights.
    y : array_like of shape (n,) or (n, k)
        The labels; NaN or None if unlabeled.
    digits : int
        The `radius` is at most 10**-digits, and that times the largest label if this is below 1.

    Returns
    -------
    Fit
        Its `f` is shaped like `y`. It holds mpmath numbers. If the digits cannot be proved,
        `NotCertifiedError` is raised.

    Raises
    ------
    InvalidInputError, TooLargeError
        If an argument is outside the model or past a size limit. The message names it.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> fit = jhf.reference.semi_supervised_harmonic(
    ...     [[1, 1, 0], [1, 0, 1], [0, 1, 1]], [1, None, -1]
    ... )
    >>> (fit.f.astype(float).round(4) + 0).tolist()
    [0.5, 0.0, -0.5]
    """
    estimator = estimator_of("semi_supervised", rational=True)
    return _fit(estimator, W, y, digits)


def soft_harmonic(W: Any, y: Any, eta: SupportsFloat = 1, digits: int = 50) -> Fit:
    """The harmonic fit (18) with a soft boundary: the minimizer of ‖Y_L − f_L‖² + η·fᵀΔf.

    Its boundary is f_L = (I + ηΔ*_LL)⁻¹Y_L, so a label that the others contradict leaves a
    residual.

    Parameters
    ----------
    W : array_like, sparse matrix or NetworkX graph
        The n × n nonnegative weights.
    y : array_like of shape (n,) or (n, k)
        The labels; NaN or None if unlabeled.
    eta : float in [1e-300, 1e300]
        The weight η of smoothness. As it falls to 0 the fit becomes the clamped one.
    digits : int
        The `radius` is at most 10**-digits, and that times the largest label if this is below 1.

    Returns
    -------
    Fit
        Its `f` is shaped like `y`. It holds mpmath numbers. If the digits cannot be proved,
        `NotCertifiedError` is raised.

    Raises
    ------
    InvalidInputError, TooLargeError
        If an argument is outside the model or past a size limit. The message names it.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> fit = jhf.reference.soft_harmonic([[0, 1, 0], [1, 0, 1], [0, 1, 0]], [3, None, 0], eta=2)
    >>> (fit.f.astype(float).round(4) + 0).tolist()
    [2.0, 1.5, 1.0]
    """
    estimator = estimator_of("soft", eta=eta, rational=True)
    return _fit(estimator, W, y, digits)
