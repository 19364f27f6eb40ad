"""A validated graph with its labels: all that the implementations share."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra

from jhf_ref import validation
from jhf_ref.alignment import in_order, in_vertex_order, vertex_names
from jhf_ref.validation import Array, Weights, checked_labels, checked_weights, shaped_array

_ROWS_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class Problem:
    """W in the caller's vertex order, the increasing indices of L, and Y_L as (|L|, k)."""

    W: Weights
    labeled: Array
    Y_L: Array
    single_response: bool
    names: list[Any] | None = None  # of the vertices, if the caller's W has any
    directed: bool = False  # W is not exactly symmetric.
    averaging: float = 0.0  # the share of the labels by which making W symmetric may move a fit
    keeps_sinks: bool = False  # A vertex with no edge out may have an empty row.

    @classmethod
    def of(
        cls,
        W: Any,
        y: Any,
        *,
        rational: bool = False,
        directed: bool = False,
        keeps_sinks: bool = False,
    ) -> "Problem":
        """Validate a user's input, as float64 or, if `rational`, as dense `Fraction`s.

        With `directed`, an asymmetric W is taken as it is, however slight the asymmetry. A loop
        on a sink changes no harmonic fit, but a method that sums columns `keeps_sinks` as they are.
        """
        if directed:
            weights, directed = validation.checked_directed_weights(
                W, rational=rational, keeps_sinks=keeps_sinks
            )
        else:
            weights = checked_weights(W, rational=rational)
        labeled, Y_L = checked_labels(in_vertex_order(y, W), weights.shape[0], rational=rational)
        columns = Y_L.reshape(len(labeled), -1)
        is_single = Y_L.ndim == 1
        names = vertex_names(W)
        return cls(weights, labeled, columns, is_single, names, directed, keeps_sinks=keeps_sinks)

    def with_labels(self, Y_L: Array) -> "Problem":
        """Other values at the same labeled vertices. What is known of the graph is kept."""
        other = copy(self)
        vars(other).update(Y_L=Y_L, single_response=False)
        vars(other).pop("_without_unreachable", None)
        return other

    @property
    def n(self) -> int:
        return int(self.W.shape[0])

    @cached_property
    def is_labeled(self) -> Array:
        mask = np.zeros(self.n, dtype=bool)
        mask[self.labeled] = True
        return mask

    @cached_property
    def unlabeled(self) -> Array:
        return np.flatnonzero(~self.is_labeled)

    @property
    def y(self) -> Array:
        """The labels at all vertices, always as (n, k), with NaN where there is none."""
        y = np.full((self.n, self.Y_L.shape[1]), np.nan, dtype=self.Y_L.dtype)
        y[self.labeled] = self.Y_L
        return y

    @property
    def dense(self) -> "Problem":
        """The same problem with W as a dense array."""
        return replace(self, W=self.W.toarray()) if sparse.issparse(self.W) else self

    @cached_property
    def component(self) -> Array:
        """For each vertex, a number that it shares with its component, ignoring direction."""
        if sparse.issparse(self.W):
            # The strong components of a symmetric W are the same, and need no transpose.
            connection = "weak" if self.directed else "strong"
            return np.asarray(connected_components(self.W, connection=connection)[1])
        links = (self.W != 0) | (self.W != 0).T if self.directed else self.W
        component = np.arange(self.n)
        unseen = np.ones(self.n, dtype=bool)
        while unseen.any():
            root = unseen.argmax()
            component[_search(links, np.array([root]), unseen)] = root
        return component

    @cached_property
    def unreachable(self) -> Array:
        """The mask of vertices from which no path leads to a label."""
        if not self.directed:
            return ~np.isin(self.component, self.component[self.labeled])
        if sparse.issparse(self.W):
            backward = (self.W != 0).T.tocsr()
            return np.asarray(np.isinf(dijkstra(backward, indices=self.labeled, min_only=True)))
        unseen = np.ones(self.n, dtype=bool)
        _search(self.W.T, self.labeled, unseen)
        return unseen

    @property
    def reachable_part(self) -> "Problem":
        """The problem on the components that have a label, in the same relative order."""
        # Caching `self` would make a cycle, which keeps W alive until the next collection.
        return self._without_unreachable if self.unreachable.any() else self

    @cached_property
    def _without_unreachable(self) -> "Problem":
        kept = np.flatnonzero(~self.unreachable)
        labeled = np.searchsorted(kept, self.labeled)
        W = self.W[np.ix_(kept, kept)]
        if self.directed and not self.keeps_sinks:  # A labeled vertex may have lost all its edges.
            W = checked_weights(W, rational=W.dtype == object, symmetric=False)
        return replace(self, W=W, labeled=labeled, names=None, averaging=0.0)

    @cached_property
    def originals(self) -> Array:
        """For each vertex, the first one with the same row of W, which may be itself."""
        return first_copies(self.W, range(self.n))

    @property
    def duplicates(self) -> tuple[int, int] | None:
        """The earliest two unlabeled vertices with equal rows, of those that a label reaches."""
        earliest: dict[int, int] = {}
        for vertex in self.unlabeled[~self.unreachable[self.unlabeled]]:
            other = earliest.setdefault(self.originals[vertex], vertex)
            if other != vertex:
                return other, vertex
        return None

    def checked_loss(self, loss: Any, eta: Any) -> tuple[Array, Any]:
        """The symmetric part of a quadratic loss on L, which is all that counts, and η > 0."""
        rational = self.Y_L.dtype == object
        count = len(self.labeled)
        form = shaped_array(loss, "loss", (count, count), rational=rational)
        return (form + form.T) / 2, validation.checked_positive(eta, "eta", rational=rational)

    def checked_like_y(self, values: Any, name: str) -> Array:
        """A value at every vertex, given in the shape of the caller's y, as (n, k)."""
        shape = self.shaped_like_y(self.y).shape
        rational = self.Y_L.dtype == object
        values = in_order(values, self.names)
        return shaped_array(values, name, shape, rational=rational).reshape(self.n, -1)

    def shaped_like_y(self, values: Array) -> Array:
        """Drop the response axis of `values`, shape (·, k), if the caller's y had none."""
        return values[:, 0] if self.single_response else values


def _search(W: Array, queue: Array, unseen: Array) -> Array:
    """The `unseen` vertices to which a path leads from the `queue`. They are marked as seen.

    Given a dense matrix, SciPy's search drops weights below 1e-8, and copies the rest.
    """
    unseen[queue] = False
    reached = [queue]
    while queue.size and unseen.any():
        found = np.flatnonzero((W[queue[:_ROWS_AT_ONCE]] != 0).any(axis=0) & unseen)
        unseen[found] = False
        reached.append(found)
        queue = np.concatenate([queue[_ROWS_AT_ONCE:], found])
    return np.concatenate(reached)


def first_copies(W: Weights, among: Iterable[int]) -> Array:
    """For each vertex in `among`, the first of them with the same row; for any other, itself.

    The difference of two such vertices is a null vector of ΔS.
    """

    def row(i: int) -> Hashable:
        if sparse.issparse(W):
            span = slice(W.indptr[i], W.indptr[i + 1])
            return W.indices[span].tobytes(), W.data[span].tobytes()
        # Adding 0.0 turns −0.0, whose bytes differ, into 0.0.
        return tuple(W[i]) if W.dtype == object else bytes((W[i] + 0.0).tobytes())

    first = np.arange(W.shape[0])
    seen = defaultdict[int, list[int]](list)
    for i in among:
        own = row(i)
        candidates = seen[hash(own)]  # Keeping the rows themselves would copy W.
        first[i] = next((j for j in candidates if row(j) == own), i)
        candidates.append(i)
    return first
