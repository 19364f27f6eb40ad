"""The sets of vertices that are proposed as coordinates, from single-linkage clustering."""

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from jhf_ref.trusted.digits.system import ScaledProblem
from jhf_ref.validation import Array

_BITS_OF_RANGE = 1100  # beyond the binary exponent of any float
# Overstating each tie to the labels leaves a well-joined graph with single vertices as its sets.
_BONUS_BITS = 10


def by_single_linkage(given: ScaledProblem) -> list[Array]:
    """Merge clusters along the strongest edges, and keep one side of each merge as a set."""
    originals = given.originals
    leaves = np.unique(originals[given.problem.unlabeled])
    clusters: list[Array | None] = [None]  # None is the cluster of the labels.
    clusters += [np.flatnonzero(originals == leaf) for leaf in leaves]
    merges = linkage(_distances(given, leaves), "single")[:, :2].astype(int)
    sets = []
    for first, second in merges:
        sides = [side for side in (clusters[first], clusters[second]) if side is not None]
        sets.append(min(sides, key=len))  # The smaller side keeps C sparse.
        clusters.append(np.concatenate(sides) if len(sides) == 2 else None)
    return sets


def _distances(given: ScaledProblem, leaves: Array) -> Array:
    """SciPy's condensed distances among the labels in no set, as one point, and then the leaves."""
    is_fixed = ~np.isin(given.originals, leaves)
    to_labels = ((given.W @ is_fixed)[leaves] + given.penalty) * 2**_BONUS_BITS
    between = squareform(given.W[np.ix_(leaves, leaves)], checks=False)
    weights = np.concatenate([to_labels, between])
    exponents = np.where(weights, np.frexp(weights)[1], -_BITS_OF_RANGE)
    return np.asarray(_BITS_OF_RANGE - exponents)
