"""The PSD graphs that the library builds: from points, dense or sparse, and from a plain graph."""

import math
import numbers
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from jhf_ref import validation
from jhf_ref.alignment import with_names_of
from jhf_ref.errors import AccuracyWarning, InvalidInputError, warn
from jhf_ref.float64.limits import MAX_DENSE_VERTICES, MAX_LINKS, MAX_POINTS, refuse_if_too_large
from jhf_ref.float64.linalg.arrays import largest
from jhf_ref.float64.neighbors import Columns, PointIndex
from jhf_ref.float64.rounding import SMALLEST_NORMAL
from jhf_ref.kernels import Kernel, kernel_power
from jhf_ref.validation import Array, Weights, checked_number, checked_positive, refuse_past

_TOP_EXPONENT = 400  # of the scaled points, whose squares then neither overflow nor underflow
_LEAST_UNIT_EXPONENT = -1000  # The unit itself must be a normal number.


def kernel_graph(X: Any, bandwidth: float, kernel: Kernel = "exponential") -> Array:
    """The dense graph of a kernel on points, which is positive semidefinite.

    Parameters
    ----------
    X : array_like of shape (n, p)
        The points.
    bandwidth : float
        The positive λ below.
    kernel : {"exponential", "gaussian"}
        The weight at a Euclidean distance d is exp(−d/λ), or exp(−d²/λ).

    Returns
    -------
    ndarray of shape (n, n)

    Raises
    ------
    InvalidInputError, TooLargeError
        If X is not a finite table, or has too many rows for a dense graph.

    Warns
    -----
    AccuracyWarning
        If weights underflow.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> jhf.kernel_graph([[0], [2]], bandwidth=2).round(3)
    array([[1.   , 0.368],
           [0.368, 1.   ]])
    """
    power = kernel_power(kernel)
    bandwidth = checked_positive(bandwidth, "bandwidth")
    points, unit = _checked_points(X, MAX_DENSE_VERTICES, "use neighbor_graph")
    W = _exponents(cdist(points, points), unit, bandwidth, power)
    np.exp(np.negative(W, out=W), out=W)
    _warn_underflow(np.count_nonzero(W < SMALLEST_NORMAL) // 2)
    return W


def _exponents(distances: Array, unit: float, bandwidth: float, power: int) -> Array:
    """d/λ or d²/λ, written over `distances`, which are in multiples of `unit`."""
    with np.errstate(over="ignore"):
        distances *= unit
        distances **= power
        distances /= checked_positive(bandwidth, "bandwidth")
    return distances


def _checked_points(X: Any, limit: int, instead: str) -> tuple[Array, float]:
    """X over a power of two, so that squared distances stay in range, and that power."""
    if sparse.issparse(X):
        raise InvalidInputError("X must be dense; pass X.toarray()")
    points = validation.real_array(X, "X")
    if points.ndim != 2 or not points.size:
        raise InvalidInputError(f"X must have shape (points, features), not {points.shape}")
    refuse_past(len(points), limit, "points", instead)
    points = validation.finite_array(points, "X")
    exponent = math.frexp(largest(points))[1]
    unit = 2.0 ** max(exponent - _TOP_EXPONENT, _LEAST_UNIT_EXPONENT)
    return points / unit, unit


def _warn_underflow(count: Any) -> None:
    if count:
        cause = f"{count:,} of the kernel's weights underflow (they are below 2.2e-308), so those"
        warn(AccuracyWarning(f"{cause} edges are lost or inexact", "a larger bandwidth keeps them"))


def neighbor_graph(
    X: Any, neighbors: int, bandwidth: float | None = None, kernel: Kernel = "exponential"
) -> Weights:
    """A sparse nearest-neighbor graph that is positive definite, as a plain one is not.

    Row i of A holds the kernel's weights on point i and its nearest points, scaled to unit length,
    and W = (I + AAᵀ)/2. It has a unit diagonal and no eigenvalue below 1/2, so the joint fit is
    unique at every γ. Where very many points choose the same neighbor, as among equal rows, they
    are joined in small connected groups and not in all pairs, so that W stays sparse.

    Parameters
    ----------
    X, kernel
        As in `kernel_graph`.
    neighbors : int
        How many of the nearest points each row of A holds, from 1 to n − 1.
    bandwidth : float, optional
        By default each point takes the one that gives its farthest neighbor the weight 1/e.

    Returns
    -------
    csr_array of shape (n, n)

    Raises
    ------
    InvalidInputError, TooLargeError
        If X is not a finite table, or the graph would be past a limit of size.

    Warns
    -----
    AccuracyWarning
        If weights underflow.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> jhf.neighbor_graph([[0], [1], [5], [6]], neighbors=1).toarray()[0].round(2)
    array([1.  , 0.32, 0.  , 0.  ])
    """
    return NeighborSearch(X, neighbors).graph(bandwidth, kernel)


class NeighborSearch:
    """One search, from which graphs at many bandwidths can be built."""

    _index: PointIndex
    _distances: Array
    _columns: Columns

    def __init__(self, X: Any, neighbors: int) -> None:
        points, self._unit = _checked_points(X, MAX_POINTS, "use fewer points")
        n = len(points)
        if not isinstance(neighbors, numbers.Integral) or not 1 <= neighbors < n:
            raise InvalidInputError(
                f"neighbors must be a whole number, at least 1 and less than the {n} points, "
                f"not {neighbors!r}"
            )
        refuse_past(n * neighbors, MAX_LINKS, "links to neighbors", "ask for fewer")
        self._index = PointIndex(points, int(neighbors) + 1)
        self._distances, nearest = self._index.nearest(points)
        # Among many duplicates the search may pass over the point itself.
        missed = np.flatnonzero((nearest != np.arange(n)[:, None]).all(axis=1))
        nearest[missed, 0] = missed
        self._columns = Columns.of(nearest)

    def graph(self, bandwidth: float | None = None, kernel: Kernel = "exponential") -> Weights:
        """W, as in `neighbor_graph`."""
        A = self.factor(bandwidth, kernel)
        upper = sparse.triu(A @ A.T, 1, format="csr") / 2
        if self._may_underflow(A):
            pattern = self._columns.matrix(np.ones(self._distances.shape))
            intended = ((pattern @ pattern.T).nnz - A.shape[0]) // 2
            _warn_underflow(intended - np.count_nonzero(upper.data >= SMALLEST_NORMAL))
        return (upper + upper.T + sparse.eye_array(A.shape[0])).tocsr()

    def factor(
        self, bandwidth: float | None = None, kernel: Kernel = "exponential", new: Any = None
    ) -> Weights:
        """A, or the rows that the points `new` would have in it."""
        if new is None:
            return self._columns.matrix(self._weights(self._distances, bandwidth, kernel))
        points, unit = _checked_points(new, MAX_POINTS, "use fewer points")
        distances, nearest = self._index.nearest(points * (unit / self._unit))
        if not np.isfinite(distances).all():
            raise InvalidInputError("a new point is too far from X for float64 to measure")
        return self._columns.matrix_of_new(self._weights(distances, bandwidth, kernel), nearest)

    def _weights(self, distances: Array, bandwidth: float | None, kernel: Kernel) -> Array:
        """The kernel's, with each row scaled to unit length."""
        power = kernel_power(kernel)
        if bandwidth is None:
            exponents = (distances / np.maximum(distances[:, -1:], SMALLEST_NORMAL)) ** power
        else:
            exponents = _exponents(distances.copy(), self._unit, bandwidth, power)
        # Measured from the nearest point, a far-off point's weights do not all underflow.
        weights = np.exp(exponents[:, :1] - exponents)
        return np.asarray(weights / np.linalg.norm(weights, axis=1, keepdims=True))

    def _may_underflow(self, A: Weights) -> bool:
        """Whether some weight of W can be below the normal range, or one of A is lost already."""
        entries = self._distances.size + self._columns.bridges.size
        return bool(A.nnz < entries or A.data.min() ** 2 / 2 < SMALLEST_NORMAL)


def lazy_graph(A: Any, loops: float = 4.0) -> Any:
    """A graph's edges, with a loop at each vertex of `loops` times its degree.

    An adjacency matrix is seldom PSD, and the joint fit on it alternates in sign with distance.
    W = A + cD is PSD for c ≥ 1, and positive definite for c > 1. Its smoother is the lazy random
    walk, which stays put with probability c/(c + 1). The clamped fit does not depend on c.

    Parameters
    ----------
    A : array_like, sparse matrix or NetworkX graph, of shape (n, n)
        Symmetric nonnegative weights. The diagonal is ignored.
    loops : float
        The factor c, at least 1.

    Returns
    -------
    ndarray or csr_array of shape (n, n)
        Sparse if `A` is. A vertex with no edge gets a loop of 1. If `A` names its vertices other
        than 0, 1, ... in order, the result is a NetworkX graph or a DataFrame with those names.

    Raises
    ------
    InvalidInputError
        If `A` is not a graph, or `loops` is below 1.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> jhf.lazy_graph([[0, 1, 0], [1, 0, 1], [0, 1, 0]], loops=2)
    array([[2., 1., 0.],
           [1., 4., 1.],
           [0., 1., 2.]])
    """
    factor = checked_number(loops, "loops", "[1, inf)", lambda x: 1 <= x < math.inf)
    refuse_if_too_large(A)
    W = validation.checked_weights(A)
    diagonal = sparse.diags_array if sparse.issparse(W) else np.diag
    edges = W - diagonal(W.diagonal())
    with np.errstate(over="ignore"):
        weights = factor * edges.sum(axis=1)
    if not np.isfinite(weights).all():
        raise InvalidInputError("the loops are beyond the range of float64", "scale A down")
    return with_names_of(A, edges + diagonal(np.where(weights > 0, weights, 1.0)))
