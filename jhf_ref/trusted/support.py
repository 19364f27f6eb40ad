"""The vertices at which a fit is exactly 0, because no label other than 0 enters its equations."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from jhf_ref.methods import Estimator
from jhf_ref.problem import Problem
from jhf_ref.trusted.enclosure import Enclosure
from jhf_ref.validation import Array, Weights


def with_exact_zeros(problem: Problem, estimator: Estimator, f: Enclosure) -> Enclosure:
    """From an enclosure on all vertices. The fit must be unique, as a finite radius shows."""
    reached = ~problem.unreachable
    is_zero = reached[:, None] & (f.sizes <= f.radii) & np.isfinite(f.radii)
    if not is_zero.any():
        return f
    is_zero[reached, 0] &= ~support(problem.reachable_part, estimator)
    return Enclosure(np.where(is_zero, 0.0, f.middle), np.where(is_zero, 0.0, f.radius), f.exponent)


def support(part: Problem, estimator: Estimator) -> Array:
    """The mask of the vertices at which the fit may be other than 0."""
    return estimator.run(_SupportEngine(part, sparse.csr_array(part.W != 0)))[0]


@dataclass(frozen=True, eq=False)
class _SupportEngine:
    """A value is the mask of the rows that may be other than 0. `reads` is where W is."""

    part: Problem
    reads: Weights

    @property
    def labels(self) -> Array:
        is_source = np.zeros(self.part.n, dtype=bool)
        is_source[self.part.labeled] = self.part.Y_L.any(axis=1)
        return is_source

    def extend(self, x: Array, resistance: float = 0, leak: float = 0) -> Array:
        on_L = self.part.is_labeled
        reads = self.reads if resistance else self.reads * ~on_L[:, None]
        return _reaching(reads, x & on_L)

    def smooth(self, x: Array) -> Array:
        return np.asarray(self.reads @ x)

    def average(self, x: Array) -> Array:
        return self.smooth(x & self.part.is_labeled)

    def diffuse(self, x: Array, alpha: float) -> Array:
        return _reaching(self.reads, x) if alpha else x

    def joint(self, gamma: float) -> tuple[Array, Array]:
        """fᵢ reads Y at its neighbors, and an unlabeled Yᵢ reads f at i and at its neighbors."""
        if gamma == math.inf:
            return self.smooth(self.labels), self.labels
        n = self.part.n
        Y_reads = (self.reads + sparse.eye_array(n, dtype=bool)) * ~self.part.is_labeled[:, None]
        both = sparse.block_array([[None, self.reads], [Y_reads, None]])
        reached = _reaching(both, np.append(np.zeros(n, dtype=bool), self.labels))
        return reached[:n], reached[n:]


def _reaching(reads: Weights, sources: Array) -> Array:
    """The mask of the unknowns that read one of the `sources`, in any number of steps."""
    if not sources.any():
        return sources
    backward = sparse.csr_array(reads.T)
    backward.eliminate_zeros()
    return np.asarray(dijkstra(backward, indices=np.flatnonzero(sources), min_only=True) < math.inf)
