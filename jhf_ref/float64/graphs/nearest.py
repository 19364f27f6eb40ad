"""The nearest points, exactly: by a k-d tree, or in many dimensions by matrix products."""

import numpy as np
from scipy.spatial import KDTree

from jhf_ref.float64.rounding import sum_error
from jhf_ref.validation import Array

_TREE_DIMENSIONS = 15  # Past this a tree visits nearly every point, and slowly.
_PAIRS_AT_ONCE = 2_000_000


@np.errstate(all="ignore")
def nearest_points(tree: KDTree, points: Array, count: int) -> tuple[Array, Array]:
    """The distances and indices of the `count` nearest, as `tree.query` gives them."""
    if tree.m <= _TREE_DIMENSIONS or count >= tree.n:
        return tree.query(points, count, workers=-1)  # type: ignore[no-any-return]
    center = tree.data.mean(axis=0)
    known, new = tree.data - center, points - center
    squares = (known * known).sum(axis=1)
    distances, nearest = np.empty((len(new), count)), np.empty((len(new), count), dtype=np.intp)
    step = max(1, _PAIRS_AT_ONCE // tree.n)
    for rows in (slice(start, start + step) for start in range(0, len(new), step)):
        # ‖x − y‖² less ‖x‖² ranks the points y, but cancels. So it only picks the set.
        ranks = (-2 * new[rows]) @ known.T
        ranks += squares
        picked = np.argpartition(ranks, count, axis=1)[:, : count + 1]
        ranks, picked = np.take_along_axis(ranks, picked, axis=1), picked[:, :count]
        found = np.linalg.norm(tree.data[picked] - points[rows, None], axis=2)
        order = np.argsort(found, axis=1, kind="stable")
        distances[rows] = np.take_along_axis(found, order, axis=1)
        nearest[rows] = np.take_along_axis(picked, order, axis=1)
        # Where round-off or a tie leaves the set in doubt, the tree decides.
        doubt = 4 * sum_error(tree.m) * ((new[rows] ** 2).sum(axis=1) + squares.max())
        is_clear = ranks[:, count] - ranks[:, :count].max(axis=1) > doubt
        if (unclear := rows.start + np.flatnonzero(~is_clear)).size:
            distances[unclear], nearest[unclear] = tree.query(points[unclear], count, workers=-1)
    return distances, nearest
