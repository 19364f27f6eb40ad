"""The nearest points of each point, at a cost that ties and hubs do not raise."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from jhf_ref.float64.rounding import sum_error
from jhf_ref.validation import Array, Weights

_TREE_DIMENSIONS = 15  # Past this a tree visits nearly every point, and slowly.
_PAIRS_AT_ONCE = 2_000_000
# A point is a hub if more than this many choose it, and more than eight times the average.
_LEAST_HUB = 64
_HUB_OVER_AVERAGE = 8


class Nearest(NamedTuple):
    """For each point that was asked about, the nearest ones in increasing distance."""

    distances: Array
    indices: Array


class PointIndex:
    """Finds the `count` nearest of `points`. A tree cannot part equal ones, so it holds few."""

    def __init__(self, points: Array, count: int) -> None:
        self._count = count
        self._kept = np.flatnonzero(_earlier_copies(points) < count)
        self._tree = KDTree(points[self._kept])

    def nearest(self, points: Array) -> Nearest:
        distances, places = nearest_points(self._tree, points, self._count)
        # A point that is infinitely far from all has the place past the last.
        return Nearest(distances, self._kept.take(places, mode="clip"))


def _earlier_copies(points: Array) -> Array:
    """For each point, how many equal ones come before it; fewer if a rare collision parts them."""
    direction = np.random.default_rng(0).uniform(1, 2, points.shape[1])
    keys = (points * direction).sum(axis=1)
    order = np.argsort(keys, kind="stable")
    tied = np.flatnonzero(np.diff(keys[order]) == 0)
    is_new = np.ones(len(points), dtype=bool)
    is_new[tied + 1] = (points[order[tied + 1]] != points[order[tied]]).any(axis=1)
    copies = np.empty(len(points), dtype=np.intp)
    copies[order] = _places_in_runs(is_new)
    return copies


def _places_in_runs(is_first: Array) -> Array:
    """Each item's place in its run, given the mask of the items that start one."""
    places = np.arange(len(is_first))
    return np.asarray(places - np.maximum.accumulate(np.where(is_first, places, 0)))


@dataclass(frozen=True, eq=False)
class Columns:
    """The column of A in which each choice of a neighbor stands, with a row for each chooser.

    AAᵀ joins all c choosers of a point, by c² weights. So those of a hub are dealt into groups of
    the average size, each with a column of its own. One member of each group also stands in an
    earlier group, which keeps them all connected: those are the `bridges`, as places in `own.flat`.
    """

    own: Array
    bridges: Array
    bridged_columns: Array
    width: int

    @classmethod
    def of(cls, nearest: Array) -> "Columns":
        n, size = nearest.shape
        chosen = nearest.ravel()
        is_hub = np.bincount(chosen, minlength=n) > max(_LEAST_HUB, _HUB_OVER_AVERAGE * size)
        choices = np.flatnonzero(is_hub[chosen])
        keys = np.random.default_rng(0).random(len(choices))
        keys[choices // size == chosen[choices]] = -1  # The hub leads its first group.
        choices = choices[np.lexsort((keys, chosen[choices]))]
        places = _places_in_runs(np.diff(chosen[choices], prepend=-1) != 0)

        # A hub's first group keeps its column, so that a new point that chooses it joins that one.
        opens_group = (places % size == 0) & (places > 0)
        columns = np.where(places < size, chosen[choices], n - 1 + np.cumsum(opens_group))
        own = chosen.astype(np.int32)
        own[choices] = columns
        leaders = np.flatnonzero(opens_group)
        parent_groups = (places[leaders] // size - 1) // size
        parents = leaders - places[leaders] + parent_groups * size
        return cls(own.reshape(n, size), choices[leaders], columns[parents], n + len(leaders))

    def matrix(self, weights: Array) -> Weights:
        """A, from the weight of each choice. A bridge splits its weight and keeps its length."""
        if not self.bridges.size:
            return self.matrix_of_new(weights, self.own)
        weights = weights.copy()
        weights.flat[self.bridges] /= np.sqrt(2)
        A = self.matrix_of_new(weights, self.own)
        places = (self.bridges // self.own.shape[1], self.bridged_columns)
        return A + sparse.csr_array((weights.flat[self.bridges], places), A.shape)

    def matrix_of_new(self, weights: Array, nearest: Array) -> Weights:
        """The rows of A for points that choose `nearest`."""
        starts = np.arange(0, nearest.size + 1, nearest.shape[1], dtype=np.int32)
        columns = nearest.ravel().astype(np.int32)
        return sparse.csr_array((weights.ravel(), columns, starts), (len(nearest), self.width))


@np.errstate(all="ignore")
def nearest_points(tree: KDTree, points: Array, count: int) -> tuple[Array, Array]:
    """What `tree.query` gives for the `count` nearest; in many dimensions by matrix products."""
    if tree.m <= _TREE_DIMENSIONS or count >= tree.n:
        return tree.query(points, count, workers=-1)  # type: ignore[no-any-return]
    center = tree.data.mean(axis=0)
    known = tree.data - center
    new = points - center
    squares = (known * known).sum(axis=1)
    distances = np.empty((len(new), count))
    nearest = np.empty((len(new), count), dtype=np.intp)
    step = max(1, _PAIRS_AT_ONCE // tree.n)
    for start in range(0, len(new), step):
        rows = slice(start, start + step)
        # ‖y‖² − 2x·y ranks the points y by their distance from x. It cancels, so it only picks the
        # nearest ones, whose distances are then measured directly.
        ranks = (-2 * new[rows]) @ known.T
        ranks += squares
        picked = np.argpartition(ranks, count, axis=1)[:, : count + 1]
        ranks = np.take_along_axis(ranks, picked, axis=1)
        picked = picked[:, :count]
        found = np.linalg.norm(tree.data[picked] - points[rows, None], axis=2)
        order = np.argsort(found, axis=1, kind="stable")
        distances[rows] = np.take_along_axis(found, order, axis=1)
        nearest[rows] = np.take_along_axis(picked, order, axis=1)
        # Where round-off or a tie leaves the set in doubt, the tree decides.
        doubt = 4 * sum_error(tree.m) * ((new[rows] ** 2).sum(axis=1) + squares.max())
        is_clear = ranks[:, count] - ranks[:, :count].max(axis=1) > doubt
        unclear = start + np.flatnonzero(~is_clear)
        if unclear.size:
            distances[unclear], nearest[unclear] = tree.query(points[unclear], count, workers=-1)
    return distances, nearest
