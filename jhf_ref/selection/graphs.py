"""The sources of a graph. Each gives W at a setting of its parameter, and a new case's scores."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from jhf_ref.errors import InvalidInputError, JhfWarning, NotPsdWarning, warn
from jhf_ref.float64 import Fit, kernel_graph, lazy_graph
from jhf_ref.float64.estimators import NOT_PSD_EFFECT, negative_eigenvalue
from jhf_ref.float64.graphs import NeighborSearch
from jhf_ref.float64.scaled_graph import ScaledGraph
from jhf_ref.kernels import Kernel, kernel_power
from jhf_ref.methods import Method
from jhf_ref.validation import LAST_DIGITS, Array, Weights, refuse_past, round_off_columns

MAX_DENSE_ROWS = 10_000
_DEFAULT_NEIGHBORS = 10
_ENTRIES_AT_ONCE = 4_000_000
_FARTHEST = 1e8  # times the data's extent
_MAX_NEIGHBOR_PRODUCTS = 10**10  # Joining each row's neighbors in pairs takes rows × neighbors².
_BANDWIDTHS = 2.0 ** np.arange(-3, 3)  # times the typical one
_GAMMAS = np.array([1e-4, 1e-3, 0.01, 0.03, 0.1, 0.3, 1, 3, 10])  # times a typical weight


class Axis(NamedTuple):
    """The values to try by default, in increasing order, and the one that wins a tie."""

    values: Array
    typical: float


NO_AXIS = Axis(np.array([np.nan]), np.nan)


@dataclass(frozen=True, eq=False)
class Scaling:
    """Takes each column to mean 0 and variance 1, and one of mere round-off to 0."""

    mean: Array
    deviation: Array

    @classmethod
    def of(cls, X: Array) -> "Scaling":
        peak = np.abs(X).max(axis=0, initial=np.finfo(float).tiny)  # So that no square overflows.
        mean = (X / peak).mean(axis=0)
        deviation = (X / peak).std(axis=0)
        is_constant = (deviation <= LAST_DIGITS) | round_off_columns(X)
        return cls(mean * peak, np.where(is_constant, np.inf, deviation * peak))

    def __call__(self, X: Array) -> Array:
        return np.asarray((X - self.mean) / self.deviation)


class DenseKernel:
    """The paper's graph, which joins every two rows."""

    parameter: ClassVar[str | None] = "bandwidth"
    gammas = Axis(_GAMMAS, 1.0)
    unit = 1.0

    def __init__(self, X: Array, kernel: Kernel, standardize: bool) -> None:
        self.kernel = kernel
        self._power = kernel_power(kernel)
        self._scaling = Scaling.of(X) if standardize else None
        self.points = self._scaling(X) if self._scaling else X.copy()

    @property
    def settings(self) -> Axis:
        return Axis(self.typical_bandwidth * _BANDWIDTHS, self.typical_bandwidth)

    @property
    def typical_bandwidth(self) -> float:
        """Narrower than the spacing, or the many far rows would outweigh the few near ones."""
        return float(self._spacing**self._power * self._power / 4)

    def weights(self, bandwidth: float) -> Weights:
        return kernel_graph(self.points, bandwidth, self.kernel)

    def extend(self, fit: Fit, bandwidth: float, X: Array) -> Array:
        """Remark 5's scores for new rows."""
        return self._kernel_average(fit, bandwidth, self._placed(X))

    def extend_to_unreachable(self, fit: Fit, bandwidth: float) -> Array:
        """Remark 5's scores for the rows that no label reaches, taken as new ones."""
        return self._kernel_average(fit, bandwidth, self.points[fit.unreachable])

    def _kernel_average(self, fit: Fit, bandwidth: float, points: Array) -> Array:
        """A common factor cancels, so the nearest row gets weight 1 and no sum underflows."""
        known = _known(fit)
        scores = np.empty((len(points), fit.y.shape[1]))
        step = max(_ENTRIES_AT_ONCE // len(known), 1)
        for rows in (slice(start, start + step) for start in range(0, len(points), step)):
            exponents = np.where(known, cdist(points[rows], self.points) ** self._power, np.inf)
            with np.errstate(over="ignore"):
                weights = np.exp((exponents.min(axis=1, keepdims=True) - exponents) / bandwidth)
            scores[rows] = fit.predict(weights)
        return scores

    def _placed(self, X: Array) -> Array:
        """New rows in the graph's units, none so far out that its distances would round alike."""
        points = self._scaling(X) if self._scaling else X
        center = self.points.mean(axis=0)
        limit = _FARTHEST * np.ptp(self.points, axis=0).max()
        reach = np.abs(points - center).max(axis=1, keepdims=True)
        nearer = center + (points - center) / np.maximum(reach, np.finfo(float).tiny) * limit
        return np.where(reach > limit, nearer, points)

    @cached_property
    def _spacing(self) -> float:
        """The median distance to the fifth nearest distinct row; in a tiny table, a nearer one."""
        distinct = np.unique(self.points, axis=0)
        rank = int(np.clip(len(distinct) // 4, 1, 5))
        sample = distinct[:: len(distinct) // 2000 + 1]
        spacing = float(np.median(KDTree(distinct).query(sample, [rank + 1])[0]))
        return spacing if 0 < spacing < np.inf else 1.0


class NeighborKernel(DenseKernel):
    """The graph of `neighbor_graph`."""

    def __init__(self, X: Array, kernel: Kernel, standardize: bool, neighbors: int) -> None:
        super().__init__(X, kernel, standardize)
        self.neighbors = neighbors
        self._search = NeighborSearch(self.points, neighbors)

    @property
    def typical_bandwidth(self) -> float:
        return float(self._spacing**self._power)

    def weights(self, bandwidth: float) -> Weights:
        return self._search.graph(bandwidth, self.kernel)

    def products(self, bandwidth: float) -> tuple[Weights, Array]:
        """W = (I + AAᵀ)/2 as an operator, which has a fraction of W's entries, and its diagonal."""
        A = self._search.factor(bandwidth, self.kernel)
        n = len(self.points)
        halved_transpose = (A.T / 2).tocsr()

        def times(V: Array) -> Array:
            return np.asarray(A @ (halved_transpose @ V) + V / 2)

        return LinearOperator((n, n), times, matmat=times, dtype=float), np.ones(n)

    def extend(self, fit: Fit, bandwidth: float, X: Array) -> Array:
        A = self._search.factor(bandwidth, self.kernel)
        points = self._placed(X)
        scores = _average(fit, self._search.factor(bandwidth, self.kernel, new=points) @ A.T)
        stranded = np.isnan(scores[:, 0])
        scores[stranded] = self._kernel_average(fit, bandwidth, points[stranded])
        return scores


@dataclass(frozen=True, eq=False)
class GivenGraph:
    """A precomputed W. It has no bandwidth, and says nothing of a vertex that no label reaches."""

    W: Weights
    parameter: ClassVar[str | None] = None
    settings: ClassVar[Axis] = NO_AXIS

    @property
    def unit(self) -> float:
        """The median degree, without loops and isolated vertices."""
        degrees = ScaledGraph(self.W, scale=1.0).Delta_diagonal
        degrees = degrees[degrees > 0]
        return float(np.median(degrees)) if degrees.size else 1.0

    @property
    def gammas(self) -> Axis:
        peak = float(self.W.max())
        # ΔS has no eigenvalue below −2·max(D), so this γ has a minimizer even if W is not PSD.
        safe = 3 * float(self.W.sum(axis=1).max())
        values = peak * _GAMMAS
        return Axis(np.append(values, safe) if safe > values[-1] else values, peak)

    def weights(self, setting: float) -> Weights:
        return self.W

    def extend(self, fit: Fit, setting: float, X: Weights) -> Array:
        return _average(fit, X)

    def extend_to_unreachable(self, fit: Fit, setting: float) -> Array:
        return np.full_like(fit.f[fit.unreachable], np.nan)


class LazyGraph(GivenGraph):
    """The edges of a precomputed W, with the loops of `lazy_graph` in place of its diagonal."""

    parameter = "loops"
    settings = Axis(np.array([2.0, 4.0, 16.0]), 4.0)

    @property
    def gammas(self) -> Axis:
        return Axis(self.unit * _GAMMAS, 0.1 * self.unit)

    def weights(self, setting: float) -> Weights:
        return lazy_graph(self.W, loops=setting)

    def products(self, setting: float) -> tuple[Weights, Array]:
        W = self.weights(setting)
        return W, W.diagonal()


Graph: TypeAlias = DenseKernel | GivenGraph


def graph_on_features(
    X: Array, kernel: Kernel, standardize: bool, neighbors: Any, method: Method
) -> DenseKernel:
    """With "auto", only a local method is dense: it needs a label beside every row."""
    if len(X) < 2:
        raise InvalidInputError("a graph needs at least 2 rows, and there is 1 sample")
    if neighbors == "auto":
        neighbors = None if method.is_local else min(_DEFAULT_NEIGHBORS, len(X) // 2)
    if neighbors is not None:
        if isinstance(neighbors, int | np.integer) and neighbors < len(X):
            most = math.isqrt(_MAX_NEIGHBOR_PRODUCTS // len(X))
            refuse_past(int(neighbors), most, f"neighbors in {len(X):,} rows", "ask for fewer")
        return NeighborKernel(X, kernel, standardize, neighbors)
    refuse_past(len(X), MAX_DENSE_ROWS, "rows in a dense graph", "give a number of neighbors")
    return DenseKernel(X, kernel, standardize)


def graph_on_weights(W: Weights, loops: Any, method: Method) -> GivenGraph:
    """With "auto", loops are added only where W would spoil a joint fit."""
    if _looks_like_distances(W):
        cause = "W looks like distances: its largest weights join vertices that are least alike"
        warn(JhfWarning(cause, "pass similarities, such as exp(-distance / bandwidth)"))
    if loops is not None and not isinstance(loops, str):
        return LazyGraph(W)
    eigenvalue = negative_eigenvalue(W) if method.is_joint else None
    if eigenvalue:
        if loops == "auto":
            return LazyGraph(W)
        cause = f"W is not PSD (it has an eigenvalue near {eigenvalue:.3g}), so {NOT_PSD_EFFECT}"
        warn(NotPsdWarning(cause, "set loops to 4", "use the clamped method"))
    return GivenGraph(W)


def _looks_like_distances(W: Weights) -> bool:
    """Similarity is transitive, so a full graph's centered edges B seldom have tr(B³) < 0."""
    step = W.shape[0] // 200 + 1
    B = sparse.csr_array(W[::step, ::step]).toarray()
    is_edge = ~np.eye(len(B), dtype=bool)
    if len(B) < 8 or not np.quantile(B[is_edge], 0.4) > 0.01 * B[is_edge].max():
        return False
    B = np.where(is_edge, B, 0) / B[is_edge].max()
    B = np.where(is_edge, B - B[is_edge].mean(), 0)
    B = B - B.mean(axis=0) - B.mean(axis=1, keepdims=True)
    return bool(np.trace(B @ B @ B) < -(0.1 + 2 / len(B)) * np.linalg.norm(B) ** 3 - 1e-9)


def _known(fit: Fit) -> Array:
    """The vertices whose response says something: γ > 0 gives the unreachable ones a bare 0."""
    determined = ~np.isnan(fit.y[:, 0])
    return np.asarray(determined & (~fit.unreachable | np.isnan(fit.f[:, 0])))


def _average(fit: Fit, similarities: Weights) -> Array:
    """`fit.predict` over the known vertices."""
    return np.asarray(fit.predict(similarities @ sparse.diags_array(_known(fit) * 1.0)))
