"""The paper's formulas in rational arithmetic: no rounding, and no doubt about a refusal.

Inputs may be integers, fractions, sympy rationals or floats, which stand for their binary
values. Results are NumPy object arrays of sympy rationals, with None where nothing determines them.
"""

from dataclasses import dataclass
from typing import Any, Literal, SupportsFloat

import numpy as np
import sympy

from jhf_ref.arithmetic.rational import RationalMatrix
from jhf_ref.certify.digits import formulas
from jhf_ref.certify.inputs import has_direction
from jhf_ref.certify.quantities import Quantities as BaseQuantities
from jhf_ref.fit import BaseFit, warn_unreachable
from jhf_ref.methods import Estimator, estimator_of
from jhf_ref.paper import predict
from jhf_ref.paper.names import NamedQuantities
from jhf_ref.problem import Problem
from jhf_ref.validation import Array, as_fraction, checked_similarities, refuse_past, vertex_count

__all__ = ["Fit", "Quantities", "quantities"]


@dataclass(frozen=True, eq=False)
class Fit(BaseFit):
    """An exact fit, with the attributes of `BaseFit`.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> fit = jhf.exact.joint_harmonic([[1, 0.5], [0.5, 1]], [1, None], gamma=1)
    >>> fit.y, fit.predict([1, 1])
    (array([1, 1/7], dtype=object), 4/7)
    """

    blank = None
    zero = sympy.Integer(0)

    def _checked(self, similarities: Any, n: int) -> Any:
        return checked_similarities(similarities, n, rational=True)

    def _averages(self, weights: Array, Y: Array) -> Array:
        averages = np.full((len(weights), Y.shape[1]), None, dtype=object)
        supported = (weights != 0).any(axis=1)
        new = (("N", int(supported.sum())),)
        known = (("V", len(Y)),)
        responses = (("Y", Y.shape[1]),)
        w = RationalMatrix.of(weights[supported], new, known)
        values = RationalMatrix.of(np.frompyfunc(as_fraction, 1, 1)(Y), known, responses)
        averages[supported] = formulas.as_sympy(predict(w, w.row_sums(), values).entries)
        return averages


class Quantities(BaseQuantities, NamedQuantities[Array]):
    """Each attribute is one formula of the paper, as an array of sympy rationals.

    An axis over all vertices is in the caller's order, and one over L or U in increasing order.
    A formula that inverts a singular matrix raises `NotUniqueError`. docs/api.md lists them.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> jhf.exact.quantities([[1, 1], [1, 3]], [1, None]).Delta[0]
    array([1, -1], dtype=object)
    """


def quantities(W: Any, y: Any, gamma: SupportsFloat = 0) -> Quantities:
    """The paper's matrices and vectors on this graph, in rational arithmetic.

    Parameters
    ----------
    W, y, gamma
        As in `jhf_ref.quantities`, and taken exactly.

    Returns
    -------
    Quantities
        Each attribute, such as `M_LL`, `P` or `Gamma_LL`, is computed when it is read.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> jhf.exact.quantities([[1, 1], [1, 3]], [1, None]).S[1]
    array([1/4, 3/4], dtype=object)
    """
    return Quantities(_problem(W, y), gamma)


def _problem(W: Any, y: Any, *, directed: bool = False) -> Problem:
    refuse_past(vertex_count(W), formulas.MAX_RATIONAL_VERTICES, "vertices", "use jhf.reference")
    return Problem.of(W, y, rational=True, directed=directed and has_direction(W))


def _fit(estimator: Estimator, W: Any, y: Any) -> Fit:
    problem = _problem(W, y, directed=estimator.method.takes_directed)
    f, Y, saddle = formulas.exactly(problem, estimator)
    residuals = problem.Y_L - f[problem.reachable_part.labeled]
    fit = Fit.assembled(problem, estimator, f, Y, residuals, saddle=saddle)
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
    singular : {"raise", "limit"}
        With "limit", a singular H gets the limit of the fit from larger γ.
    allow_saddle : bool
        Accept a saddle point of (24).

    Returns
    -------
    Fit
        Its `f` is shaped like `y`. It holds sympy rationals, and None where it is undetermined.

    Raises
    ------
    InvalidInputError, TooLargeError
        If an argument is outside the model or past a size limit. The message names it.
    NotUniqueError, NoMinimizerError
        If H is singular, or has a negative eigenvalue, which no PSD W gives it.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> fit = jhf.exact.joint_harmonic([[1, 0.5], [0.5, 1]], [1, None], gamma=1)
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
    return _fit(estimator, W, y)


def clamped_harmonic(W: Any, y: Any) -> Fit:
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

    Returns
    -------
    Fit
        Its `f` is shaped like `y`. It holds sympy rationals, and None where it is undetermined.

    Raises
    ------
    InvalidInputError, TooLargeError
        If an argument is outside the model or past a size limit. The message names it.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> fit = jhf.exact.clamped_harmonic([[0, 1, 0], [1, 0, 3], [0, 3, 0]], [1, None, -1])
    >>> (fit.f.astype(float).round(4) + 0).tolist()
    [1.0, -0.5, -1.0]
    """
    estimator = estimator_of("clamped", rational=True)
    return _fit(estimator, W, y)


def nadaraya_watson(W: Any, y: Any) -> Fit:
    """The Nadaraya-Watson fit (6): at each vertex, the weighted average of its labeled neighbors.

    A labeled vertex with a loop is its own neighbor. A vertex with no labeled neighbor is
    unreachable.

    Parameters
    ----------
    W : array_like, sparse matrix or NetworkX graph
        The n × n nonnegative weights.
    y : array_like of shape (n,) or (n, k)
        The labels; NaN or None if unlabeled.

    Returns
    -------
    Fit
        Its `f` is shaped like `y`. It holds sympy rationals, and None where it is undetermined.

    Raises
    ------
    InvalidInputError, TooLargeError
        If an argument is outside the model or past a size limit. The message names it.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> fit = jhf.exact.nadaraya_watson([[1, 1, 0], [1, 1, 3], [0, 3, 1]], [1, None, -1])
    >>> (fit.f.astype(float).round(4) + 0).tolist()
    [1.0, -0.5, -1.0]
    """
    estimator = estimator_of("supervised", rational=True)
    return _fit(estimator, W, y)


def semi_supervised_harmonic(W: Any, y: Any) -> Fit:
    """The harmonic fit (17), whose boundary is the labels smoothed on the semi-supervised graph.

    That boundary is f_L = M_LL·Y_L, the average of the clamped fit around each labeled vertex.

    Parameters
    ----------
    W : array_like, sparse matrix or NetworkX graph
        The n × n nonnegative weights.
    y : array_like of shape (n,) or (n, k)
        The labels; NaN or None if unlabeled.

    Returns
    -------
    Fit
        Its `f` is shaped like `y`. It holds sympy rationals, and None where it is undetermined.

    Raises
    ------
    InvalidInputError, TooLargeError
        If an argument is outside the model or past a size limit. The message names it.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> fit = jhf.exact.semi_supervised_harmonic([[1, 1, 0], [1, 0, 1], [0, 1, 1]], [1, None, -1])
    >>> (fit.f.astype(float).round(4) + 0).tolist()
    [0.5, 0.0, -0.5]
    """
    estimator = estimator_of("semi_supervised", rational=True)
    return _fit(estimator, W, y)


def soft_harmonic(W: Any, y: Any, eta: SupportsFloat = 1) -> Fit:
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

    Returns
    -------
    Fit
        Its `f` is shaped like `y`. It holds sympy rationals, and None where it is undetermined.

    Raises
    ------
    InvalidInputError, TooLargeError
        If an argument is outside the model or past a size limit. The message names it.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> fit = jhf.exact.soft_harmonic([[0, 1, 0], [1, 0, 1], [0, 1, 0]], [3, None, 0], eta=2)
    >>> (fit.f.astype(float).round(4) + 0).tolist()
    [2.0, 1.5, 1.0]
    """
    estimator = estimator_of("soft", eta=eta, rational=True)
    return _fit(estimator, W, y)
