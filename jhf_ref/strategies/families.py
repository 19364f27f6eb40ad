"""The families of partly labeled graphs, at any size, from a seeded or a shrinkable `Random`.

Each W has a unit diagonal, and its definiteness follows from how it is built. Three facts do the
work: a Gram matrix is PSD; so is a diagonally dominant matrix; and convex mixtures, entrywise
products and direct sums of PSD matrices are PSD.
"""

from collections.abc import Callable
from fractions import Fraction
from itertools import combinations, product
from random import Random
from typing import TypeAlias

import numpy as np
from scipy.linalg import block_diag

from jhf_ref.validation import Array

_ONE = Fraction(1)
_SHARES = [Fraction(k, 8) for k in (4, 2, 6, 1, 3, 5, 7)]
_LABELS = [Fraction(k, 2) for k in (2, -2, 0, 4, 1, -1, -3, 6, -5)]
_Drawn: TypeAlias = tuple[Array, list[int]]  # W, and the vertices to label


def identity(n: int) -> Array:
    return np.asarray(np.eye(n, dtype=int).astype(object) * _ONE)


def _same_group(groups: list[int]) -> Array:
    """The Gram matrix of the vertices' group indicators."""
    return np.where(np.equal.outer(groups, groups), np.array(_ONE), np.array(Fraction(0)))


def _groups(random: Random, n: int, count: int) -> list[int]:
    return [random.randint(0, count - 1) for _ in range(n)]


def generic(random: Random, n: int) -> Array:
    """Positive definite with no zero: the kernel 2^−d on a grid, mixed with the identity."""
    W = np.full((n, n), _ONE)
    for _ in range(2):
        coordinates = np.array(_groups(random, n, 4))
        distances = np.abs(np.subtract.outer(coordinates, coordinates)).astype(object)
        W = W / 2**distances
    share = random.choice(_SHARES)
    cluster_share = 1 - random.choice(_SHARES)
    W = (1 - cluster_share) * W + cluster_share * _same_group(_groups(random, n, 2))
    return np.asarray((1 - share) * identity(n) + share * W)


def rank_deficient(random: Random, n: int) -> Array:
    """Singular, and mostly without equal rows: a mixture of two groupings, of rank below n.

    The indicators of either grouping sum to the vector of ones, so a and b groups span at most
    a + b − 1 dimensions.
    """
    first_count = n // 2
    first = _groups(random, n, first_count)
    second = _groups(random, n, n - first_count)
    share = random.choice(_SHARES)
    return np.asarray(share * _same_group(first) + (1 - share) * _same_group(second))


def with_duplicate(random: Random, n: int) -> Array:
    """A generic graph in which one vertex appears twice."""
    copies = [*range(n - 1), random.randint(0, n - 2)]
    return generic(random, n - 1)[np.ix_(copies, copies)]


def sparse_tree(random: Random, n: int) -> Array:
    """A tree, its weights scaled by powers of two to make it diagonally dominant."""
    edges = [(child, child - random.randint(1, child)) for child in range(1, n)]
    neighbors = np.bincount(np.ravel(edges), minlength=n)
    W = identity(n)
    for i, j in edges:
        most_neighbors = int(max(neighbors[i], neighbors[j]))
        W[i, j] = W[j, i] = random.choice(_SHARES) / 2 ** (most_neighbors - 1).bit_length()
    return W


def two_components(random: Random, n: int, first_size: int) -> Array:
    parts = generic(random, first_size), generic(random, n - first_size)
    return np.asarray(block_diag(*parts) * _ONE)


def weakly_joined(random: Random, n: int) -> Array:
    """Two clusters, with every edge between them at most 2⁻¹⁰."""
    link = Fraction(1, 2 ** random.randint(10, 20))
    first_size = random.randint(1, n - 1)
    clusters = _same_group([0] * first_size + [1] * (n - first_size))
    return np.asarray(generic(random, n) * (link + (1 - link) * clusters))


def indefinite(random: Random, n: int) -> Array:
    """Any weights around one path a, b whose principal minor 1 − a² − b² is negative."""
    W = identity(n)
    for i, j in combinations(range(n), 2):
        W[i, j] = W[j, i] = Fraction(random.randint(0, 4), 4)
    W[0, 1] = W[1, 0] = Fraction(0)
    for end in (0, 1):
        W[end, 2] = W[2, end] = 1 - Fraction(random.randint(0, 2), 8)
    return W


def links(random: Random, n: int) -> Array:
    """A connected graph with no loops, in floats. Its weights are equal, or span up to 2²⁰."""
    shape = random.choice(["star", "tree", "sparse", "bipartite", "dense"])
    if shape == "dense":
        edges = list(combinations(range(n), 2))
    elif shape in ("star", "bipartite"):
        hubs = 1 if shape == "star" else random.randint(1, n - 1)
        edges = list(product(range(hubs), range(hubs, n)))
    else:
        children = [*range(1, n)] * (1 if shape == "tree" else 2)
        edges = [(child, child - random.randint(1, child)) for child in children]
    eighths, octaves = random.choice([(0, 0), (7, 0), (3, 2), (3, 6), (3, 20)])
    A = np.zeros((n, n))
    for i, j in edges:
        A[i, j] = A[j, i] = (1 - random.randint(0, eighths) / 8) / 2 ** random.randint(0, octaves)
    return A


def near_singular(A: Array, gap: float) -> Array:
    """I + tA, whose least eigenvalue 1 + tλ_min(A) is `gap`, or at most 2⁻¹⁸ more.

    t is rounded down to 20 bits. No entry exceeds 1, since λ_min(A) ≤ −max A for a zero diagonal.
    """
    # A little less, or LAPACK's last bits would decide the rounding when λ_min is a short number.
    mantissa, exponent = np.frexp((1 - 1e-9) * (gap - 1) / np.linalg.eigvalsh(A)[0])
    return np.asarray(np.eye(len(A)) + np.ldexp(np.floor(mantissa * 2**20), exponent - 20) * A)


def edge_of_cone(random: Random, n: int) -> Array:
    """Positive definite, and within 2⁻¹ to 2⁻¹⁴ of not being so: where conjectures tend to fail."""
    W = near_singular(links(random, n), 2.0 ** -random.randint(1, 14))
    return np.asarray(np.frompyfunc(Fraction, 1, 1)(W))


def _some(random: Random, n: int) -> list[int]:
    """Some of n vertices but not all, with two on each side where n allows.

    A block of one vertex is a scalar, and scalars hide dropped transposes and swapped factors.
    """
    margin = 2 if n >= 4 else 1
    count = random.randint(margin, n - margin)
    return random.sample(range(n), count)


def _labeled_anywhere(draw: Callable[[Random, int], Array]) -> Callable[[Random, int], _Drawn]:
    return lambda random, n: (draw(random, n), _some(random, n))


def _disconnected(random: Random, n: int) -> _Drawn:
    first_size = random.randint(1, n - 1)
    others = [vertex for vertex in range(n) if vertex not in (0, first_size)]
    labeled = [0, first_size, *others[: random.randint(0, max(0, n - 4))]]
    return two_components(random, n, first_size), labeled


def _unlabeled_component(random: Random, n: int) -> _Drawn:
    reached = n - random.randint(1, min(2, n - 2))
    return two_components(random, n, reached), _some(random, reached)


def _sheltered_label(random: Random, n: int) -> _Drawn:
    # The last vertex of a tree is a leaf: label it and its one neighbor.
    W = sparse_tree(random, n)
    return W, [int(vertex) for vertex in np.flatnonzero(W[-1])]


_FAMILIES: dict[str, Callable[[Random, int], _Drawn]] = {
    "generic": _labeled_anywhere(generic),
    "sparse": _labeled_anywhere(sparse_tree),
    "rank-deficient": _labeled_anywhere(rank_deficient),
    "duplicate-points": _labeled_anywhere(with_duplicate),
    "weakly-joined": _labeled_anywhere(weakly_joined),
    "disconnected": _disconnected,
    "unlabeled-component": _unlabeled_component,
    "label-without-unlabeled-neighbor": _sheltered_label,
    "one-label": lambda random, n: (generic(random, n), [0]),
    "one-unlabeled": lambda random, n: (generic(random, n), list(range(n - 1))),
    "edge-of-cone": _labeled_anywhere(edge_of_cone),
    "non-psd": _labeled_anywhere(indefinite),
}
FAMILIES = tuple(_FAMILIES)
PSD_FAMILIES = tuple(family for family in FAMILIES if family != "non-psd")


def drawn(random: Random, family: str, n: int) -> tuple[Array, Array]:
    """W and y in fractions, on n ≥ 3 vertices."""
    return _labeled_and_shuffled(random, *_FAMILIES[family](random, n))


def extremes(random: Random, n: int) -> list[tuple[Array, Array]]:
    """The PSD graphs that chance does not reach: the heaviest, the longest, and a star."""
    clique = (identity(n) + 63) / 64  # Every degree is close to n.
    # The other two are diagonally dominant, and the path is nearer singular the longer it is.
    path = identity(n) + (np.eye(n, k=1, dtype=int) + np.eye(n, k=-1, dtype=int)) * _ONE / 2
    star = identity(n)
    star[0, 1:] = star[1:, 0] = Fraction(1, 2 ** (n - 1).bit_length())
    return [_labeled_and_shuffled(random, W, _some(random, n)) for W in (clique, path, star)]


def _labeled_and_shuffled(random: Random, W: Array, labeled: list[int]) -> tuple[Array, Array]:
    y = np.full(len(W), None, dtype=object)
    # Alternating signs make even the simplest draw one whose labels differ.
    y[labeled] = [(-1) ** count * random.choice(_LABELS) for count in range(len(labeled))]
    order = random.sample(range(len(W)), len(W))
    return W[np.ix_(order, order)], y[order]
