"""The three sources of a graph. Each gives W, the center of its grid, and a new case's weights."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from jhf_ref.errors import InvalidInputError
from jhf_ref.float64 import Fit, kernel_graph
from jhf_ref.float64.graphs.neighbors import NeighborSearch
from jhf_ref.options import Kernel, kernel_power
from jhf_ref.validation import Array, Weights, refuse_past

MAX_DENSE_ROWS = 10_000
_DEFAULT_NEIGHBORS = 10
_ENTRIES_AT_ONCE = 4_000_000
_FARTHEST = 1e8  # times the data's extent


@dataclass(frozen=True, eq=False)
class Scaling:
    """Takes each column to mean 0 and variance 1, and a constant one to 0."""

    mean: Array
    deviation: Array

    @classmethod
    def of(cls, X: Array) -> "Scaling":
        peak = np.abs(X).max(axis=0, initial=np.finfo(float).tiny)  # So that no square overflows.
        mean, deviation = (X / peak).mean(axis=0), (X / peak).std(axis=0)
        return cls(mean * peak, np.where(deviation > 1e-14, deviation * peak, np.inf))

    def __call__(self, X: Array) -> Array:
        return np.asarray((X - self.mean) / self.deviation)


class DenseKernel:
    """The paper's graph, which joins every two rows."""

    def __init__(self, X: Array, kernel: Kernel, standardize: bool) -> None:
        self.kernel, self._power = kernel, kernel_power(kernel)
        self._scaling = Scaling.of(X) if standardize else None
        self.points = self._scaling(X) if self._scaling else X.copy()

    @property
    def typical_bandwidth(self) -> float:
        """Narrower than the spacing, or the many far rows would outweigh the few near ones."""
        return float(self._spacing**self._power * self._power / 4)

    def weights(self, bandwidth: float) -> Weights:
        return kernel_graph(self.points, bandwidth, self.kernel)

    def extend(self, fit: Fit, bandwidth: float, X: Array) -> Array:
        """Remark 5's scores for new rows."""
        return self._extend(fit, bandwidth, self._placed(X))

    def extend_to_unreachable(self, fit: Fit, bandwidth: float) -> Array:
        """Remark 5's scores for the rows that no label reaches, taken as new ones."""
        return self._kernel_average(fit, bandwidth, self.points[fit.unreachable])

    def _extend(self, fit: Fit, bandwidth: float, points: Array) -> Array:
        return self._kernel_average(fit, bandwidth, points)

    def _kernel_average(self, fit: Fit, bandwidth: float, points: Array) -> Array:
        """A common factor cancels, so the nearest row gets weight 1 and no sum underflows."""
        known, scores = _known(fit), np.empty((len(points), fit.y.shape[1]))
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
        center, limit = self.points.mean(axis=0), _FARTHEST * np.ptp(self.points, axis=0).max()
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
        self.neighbors, self._search = neighbors, NeighborSearch(self.points, neighbors)

    @property
    def typical_bandwidth(self) -> float:
        return float(self._spacing**self._power)

    def weights(self, bandwidth: float) -> Weights:
        return self._search.graph(bandwidth, self.kernel)

    def _extend(self, fit: Fit, bandwidth: float, points: Array) -> Array:
        A = self._search.factor(bandwidth, self.kernel)
        scores = _average(fit, self._search.factor(bandwidth, self.kernel, new=points) @ A.T)
        stranded = np.isnan(scores[:, 0])
        scores[stranded] = self._kernel_average(fit, bandwidth, points[stranded])
        return scores


@dataclass(frozen=True, eq=False)
class GivenGraph:
    """A precomputed W. It has no bandwidth, and says nothing of a vertex that no label reaches."""

    W: Weights

    def weights(self, bandwidth: float) -> Weights:
        return self.W

    def extend(self, fit: Fit, bandwidth: float, X: Weights) -> Array:
        return _average(fit, X)

    def extend_to_unreachable(self, fit: Fit, bandwidth: float) -> Array:
        return np.full_like(fit.f[fit.unreachable], np.nan)


Graph: TypeAlias = DenseKernel | GivenGraph


def graph_on_features(
    X: Array, kernel: Kernel, standardize: bool, neighbors: Any, method: str
) -> DenseKernel:
    """With "auto", only the supervised method is dense: it needs a label beside every row."""
    if len(X) < 2:
        raise InvalidInputError("a graph needs at least 2 rows, and there is 1 sample")
    if neighbors == "auto":
        neighbors = None if method == "supervised" else min(_DEFAULT_NEIGHBORS, len(X) // 2)
    if neighbors is not None:
        return NeighborKernel(X, kernel, standardize, neighbors)
    refuse_past(len(X), MAX_DENSE_ROWS, "rows in a dense graph", "give a number of neighbors")
    return DenseKernel(X, kernel, standardize)


def _known(fit: Fit) -> Array:
    """The vertices whose response says something: γ > 0 gives the unreachable ones a bare 0."""
    determined = ~np.isnan(fit.y[:, 0])
    return np.asarray(determined & (~fit.unreachable | np.isnan(fit.f[:, 0])))


def _average(fit: Fit, similarities: Weights) -> Array:
    """`fit.predict` over the known vertices."""
    return np.asarray(fit.predict(similarities @ sparse.diags_array(_known(fit) * 1.0)))
