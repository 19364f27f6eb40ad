"""The public function of each estimator in float64."""

from typing import Any, Literal, SupportsFloat

from jhf_ref.float64.estimators import Fit, _fit
from jhf_ref.methods import estimator_of

__all__ = []

# The rest is written by `python -m jhf_ref.methods.functions`. Do not edit it.
__all__ += [
    "clamped_harmonic",
    "joint_harmonic",
    "label_spreading",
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
        Its `f` is shaped like `y`. It is NaN where it is undetermined.

    Raises
    ------
    InvalidInputError, TooLargeError
        If an argument is outside the model or past a size limit. The message names it.
    NotUniqueError, NoMinimizerError
        If H is singular, or has a negative eigenvalue, which no PSD W gives it.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> fit = jhf.joint_harmonic([[1, 0.5], [0.5, 1]], [1, None], gamma=1)
    >>> (fit.f.astype(float).round(4) + 0).tolist()
    [0.7143, 0.4286]
    """
    estimator = estimator_of("joint", gamma=gamma, singular=singular, allow_saddle=allow_saddle)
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
        Its `f` is shaped like `y`. It is NaN where it is undetermined.

    Raises
    ------
    InvalidInputError, TooLargeError
        If an argument is outside the model or past a size limit. The message names it.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> fit = jhf.clamped_harmonic([[0, 1, 0], [1, 0, 3], [0, 3, 0]], [1, None, -1])
    >>> (fit.f.astype(float).round(4) + 0).tolist()
    [1.0, -0.5, -1.0]
    """
    estimator = estimator_of("clamped")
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
        Its `f` is shaped like `y`. It is NaN where it is undetermined.

    Raises
    ------
    InvalidInputError, TooLargeError
        If an argument is outside the model or past a size limit. The message names it.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> fit = jhf.nadaraya_watson([[1, 1, 0], [1, 1, 3], [0, 3, 1]], [1, None, -1])
    >>> (fit.f.astype(float).round(4) + 0).tolist()
    [1.0, -0.5, -1.0]
    """
    estimator = estimator_of("supervised")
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
        Its `f` is shaped like `y`. It is NaN where it is undetermined.

    Raises
    ------
    InvalidInputError, TooLargeError
        If an argument is outside the model or past a size limit. The message names it.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> fit = jhf.semi_supervised_harmonic([[1, 1, 0], [1, 0, 1], [0, 1, 1]], [1, None, -1])
    >>> (fit.f.astype(float).round(4) + 0).tolist()
    [0.5, 0.0, -0.5]
    """
    estimator = estimator_of("semi_supervised")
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
        Its `f` is shaped like `y`. It is NaN where it is undetermined.

    Raises
    ------
    InvalidInputError, TooLargeError
        If an argument is outside the model or past a size limit. The message names it.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> fit = jhf.soft_harmonic([[0, 1, 0], [1, 0, 1], [0, 1, 0]], [3, None, 0], eta=2)
    >>> (fit.f.astype(float).round(4) + 0).tolist()
    [2.0, 1.5, 1.0]
    """
    estimator = estimator_of("soft", eta=eta)
    return _fit(estimator, W, y)


def label_spreading(W: Any, y: Any, alpha: SupportsFloat) -> Fit:
    """Label spreading: the f with f = αD^-½·W·D^-½·f + (1 − α)Y, where Y is 0 on U.

    It is not from Culp and Ryan's paper, but from Zhou, Bousquet, Lal, Weston and Schölkopf,
    "Learning with local and global consistency", NIPS 16 (2004). W is used as given, as in
    NetworkX. scikit-learn first drops the loops, and in the end divides each row of f by its sum.

    W may be directed, with W_ij the weight of j in the score of i. D then has W's column sums, and
    1 for an empty column, as in scikit-learn's `LabelSpreading(kernel="knn")`.

    Parameters
    ----------
    W : array_like, sparse matrix or NetworkX graph
        The n × n nonnegative weights.
    y : array_like of shape (n,) or (n, k)
        The labels; NaN or None if unlabeled.
    alpha : float in [0, 1)
        The share α of its score that a vertex takes from its neighbors.

    Returns
    -------
    Fit
        Its `f` is shaped like `y`. It is NaN where it is undetermined.

    Raises
    ------
    InvalidInputError, TooLargeError
        If an argument is outside the model or past a size limit. The message names it.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> fit = jhf.label_spreading([[0, 1], [1, 0]], [3, None], alpha=0.5)
    >>> (fit.f.astype(float).round(4) + 0).tolist()
    [2.0, 1.0]
    """
    estimator = estimator_of("spreading", alpha=alpha)
    return _fit(estimator, W, y)
