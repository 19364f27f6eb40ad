"""The ways to make a labeled graph smaller or plainer, each on any part of it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra, reverse_cuthill_mckee

from jhf_ref.float64.rounding import sum_error
from jhf_ref.validation import Array, Weights

_MOST_DECOMPOSED = 500  # vertices


@dataclass(frozen=True, eq=False)
class Example:
    """A sparse W, and y as (n, k) with NaN where unlabeled. `vertices` are the caller's numbers."""

    W: Weights
    y: Array
    vertices: Array
    directed: bool

    @property
    def n(self) -> int:
        return len(self.y)

    @property
    def is_labeled(self) -> Array:
        return np.asarray(~np.isnan(self.y[:, 0]))

    @cached_property
    def edges(self) -> Weights:
        """The entries of W, each undirected edge once."""
        return sparse.coo_array(self.W) if self.directed else sparse.triu(self.W, format="coo")

    @cached_property
    def order(self) -> Array:
        """The vertices, breadth first, so that a run of them lies together."""
        return np.asarray(reverse_cuthill_mckee(self.W, symmetric_mode=not self.directed))

    @property
    def is_stranded(self) -> Array:
        """The mask of the vertices that have no edge, or no label in their component."""
        component = connected_components(self.W, directed=False)[1]
        has_edge = self.W.sum(axis=0) + self.W.sum(axis=1) > 0
        return np.asarray(~has_edge | ~np.isin(component, component[self.is_labeled]))

    @cached_property
    def is_psd(self) -> bool:
        """Whether W is small, and positive semidefinite to round-off."""
        if self.n > _MOST_DECOMPOSED:
            return False
        eigenvalues = np.linalg.eigvalsh(self.W.toarray())
        return bool(eigenvalues[0] >= -sum_error(self.n) * eigenvalues[-1])

    @property
    def complexity(self) -> tuple[float, ...]:
        """A move is tried only if it lowers this, so the search ends."""
        labels = self.y[self.is_labeled]
        return self.n, labels.size, self.W.nnz, _length(self.W.data), _length(labels)

    def on(self, kept: Array) -> Self:
        """The subgraph on the vertices of a mask."""
        return replace(self, W=self.W[kept][:, kept], y=self.y[kept], vertices=self.vertices[kept])

    def with_weights(self, weights: Array) -> Self:
        """Another weight for each of the `edges`. One of 0 drops its edge."""
        W = sparse.csr_array((weights, (self.edges.row, self.edges.col)), self.W.shape)
        if not self.directed:
            W = sparse.csr_array(W + sparse.triu(W, 1).T)
        W.eliminate_zeros()
        return replace(self, W=W)


def _length(values: Array) -> float:
    """About how many bits it takes to write these numbers as fractions; none for 0 and ±1."""
    mantissas, exponents = np.frexp(np.abs(values[values != 0]))
    whole = np.ldexp(mantissas, 53).astype(np.int64)
    digits = 52 - np.log2(whole & -whole)
    return float((digits + np.abs(exponents - 1)).sum())


class Move(NamedTuple):
    """`parts` lists what the move can change in an example, and `apply` changes some of those."""

    parts: Callable[[Example], Array]
    apply: Callable[[Example, Array], Example]


def _drop_vertices(example: Example, vertices: Array) -> Example:
    return example.on(~np.isin(np.arange(example.n), vertices))


def _merge_vertices(example: Example, vertices: Array) -> Example:
    """Each joins the nearest other vertex. Unlike dropping, this keeps far labels connected."""
    is_kept = ~np.isin(np.arange(example.n), vertices)
    kept = np.flatnonzero(is_kept)
    options = {"unweighted": True, "min_only": True, "return_predecessors": True}
    nearest = dijkstra(example.W, directed=False, indices=kept, **options)[2]
    joining = np.flatnonzero(nearest >= 0)
    P = sparse.csr_array((np.ones(len(joining)), (joining, nearest[joining])), example.W.shape)
    W = sparse.csr_array(P.T @ example.W @ P)
    if not example.W.diagonal().any():  # A solver for graphs with no loops should meet none.
        W = sparse.csr_array(W - sparse.diags_array(W.diagonal()))
    merged = replace(example, W=W).on(is_kept)
    return merged.with_weights(merged.edges.data)  # The two sums of a pair may round differently.


def _drop_responses(example: Example, responses: Array) -> Example:
    return replace(example, y=np.delete(example.y, responses, axis=1))


def _change_weights(change: Callable[[Array], Array], example: Example, edges: Array) -> Example:
    weights = example.edges.data.copy()
    weights[edges] = change(weights[edges])
    return example.with_weights(weights)


def _change_labels(change: Callable[[Array], Array], example: Example, vertices: Array) -> Example:
    y = example.y.copy()
    y[vertices] = change(y[vertices])
    return replace(example, y=y)


def _rounded(values: Array, bits: int) -> Array:
    """To so many significant bits."""
    mantissas, exponents = np.frexp(values)
    return np.asarray(np.ldexp(np.rint(np.ldexp(mantissas, bits)), exponents - bits))


def _nearer_one(values: Array) -> Array:
    """With half the exponent."""
    mantissas, exponents = np.frexp(values)
    return np.asarray(np.ldexp(2 * mantissas, ((exponents - 1) / 2).astype(int)))


def _unlabeled(example: Example) -> Array:
    return np.asarray(example.order[~example.is_labeled[example.order]])


def _labeled(example: Example) -> Array:
    return np.flatnonzero(example.is_labeled)


def _edges(example: Example) -> Array:
    return np.arange(example.edges.nnz)


_PLAINER: list[Callable[[Array], Array]] = [np.sign, _nearer_one]
_PLAINER += [partial(_rounded, bits=bits) for bits in (1, 4, 12)]

SMALLER = (
    Move(lambda example: np.arange(example.y.shape[1]), _drop_responses),
    Move(lambda example: example.order, _drop_vertices),
    Move(_unlabeled, _merge_vertices),
)
PLAINER_GRAPH = (
    Move(_edges, partial(_change_weights, np.zeros_like)),
    *(Move(_edges, partial(_change_weights, change)) for change in _PLAINER),
    Move(_labeled, partial(_change_labels, lambda labels: labels * np.nan)),
)
PLAINER_LABELS = tuple(Move(_labeled, partial(_change_labels, change)) for change in _PLAINER)
