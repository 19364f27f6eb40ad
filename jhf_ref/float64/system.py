"""What every solver is given, and what it returns."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order

from jhf_ref.float64 import limits
from jhf_ref.float64.linalg.arrays import padded
from jhf_ref.float64.linalg.wide import Wide
from jhf_ref.float64.rounding import EPSILON, SMALLEST_NORMAL, average_error
from jhf_ref.float64.scaled_graph import ScaledGraph
from jhf_ref.problem import Problem
from jhf_ref.threads import in_parallel
from jhf_ref.validation import Array, Weights, check_singular_option

Definiteness: TypeAlias = Literal["established", "estimated"]
_Setting = TypeVar("_Setting")
_Fit = TypeVar("_Fit")

ILL_CONDITIONED = (
    "(ΔS)_UU + γI is nearly singular, as happens at a small γ with a wide kernel, near duplicates "
    "or a graph that is not PSD, and a larger γ would help"
)
# Down to this size an elimination keeps the digits of an entry. Below it products may underflow.
NEAR_UNDERFLOW = 2.0**-900


class Route(StrEnum):
    """Every way in which a fit is computed. The gate must reach each one."""

    AVERAGE = "joint/average"
    CHOLESKY = "joint/cholesky"
    REFINED = "joint/refined"
    PRECONDITIONED = "joint/preconditioned"
    LU = "joint/lu"
    SIGNED_GTH = "joint/signed_gth"
    PSEUDOINVERSE = "joint/pseudoinverse"
    JACOBI = "joint/jacobi"
    FOREST = "joint/forest"
    APPROXIMATE = "joint/approximate_cholesky"
    SPARSE_LU = "joint/sparse_lu"
    MINRES = "joint/minres"
    PATH_CHOLESKY = "path/cholesky"
    PATH_TRIDIAGONAL = "path/tridiagonal"
    PATH_REFINED = "path/refined"
    GTH = "clamped/gth"
    SPARSE_GTH = "clamped/sparse_gth"
    CLAMPED_JACOBI = "clamped/jacobi"
    CLAMPED_FOREST = "clamped/forest"
    CLAMPED_APPROXIMATE = "clamped/approximate_cholesky"
    CLAMPED_LU = "clamped/sparse_lu"
    SUPERVISED_DENSE = "supervised/dense"
    SUPERVISED_SPARSE = "supervised/sparse"
    DIRECTED_GTH = "directed/gth"
    DIRECTED_SPARSE_GTH = "directed/sparse_gth"
    DIRECTED_BICGSTAB = "directed/bicgstab"
    DIRECTED_PARTIAL_LU = "directed/partial_lu"
    DIRECTED_LU = "directed/lu"
    SPREADING_CHOLESKY = "spreading/cholesky"
    SPREADING_LU = "spreading/sparse_lu"
    SPREADING_CG = "spreading/cg"
    FOLDS_CHOLESKY = "folds/cholesky"
    FOLDS_TRIDIAGONAL = "folds/tridiagonal"
    FOLDS_REFINED = "folds/refined"
    FOLDS_ITERATION = "folds/jacobi"
    FOLDS_REDUCED = "folds/reduced"

    @property
    def keeps_small_entries(self) -> bool:
        """Whether it only eliminates and averages, so that round-off falls with the entries."""
        algorithm = self.partition("/")[2]
        return algorithm in ("average", "cholesky", "gth", "signed_gth", "sparse_gth")

    @property
    def takes_any_range(self) -> bool:
        """Whether its estimate holds however far apart the weights are."""
        family = self.partition("/")[0]
        return self is Route.AVERAGE or family in ("clamped", "supervised", "spreading")


@dataclass(frozen=True)
class SolverOptions:
    """What the caller accepts in place of an accurate, unique minimizer."""

    limit: bool = False
    saddle: bool = False
    tolerance: float = 0.0  # A fit this accurate is not improved on.

    @classmethod
    def of(cls, singular: str, allow_saddle: bool = False) -> "SolverOptions":
        check_singular_option(singular)
        return cls(singular == "limit", allow_saddle)


def unit_of(size: Any) -> Array:
    """The power of two that brings `size` into [1, 2)."""
    return np.asarray(np.ldexp(1.0, np.frexp(size)[1] - 1))


def exponents_of(units: Array) -> Array:
    """Of powers of two, as one column if all columns are equal."""
    exponents = np.frexp(units)[1] - 1
    return exponents[:, :1] if (exponents == exponents[:, :1]).all() else exponents


def label_ranges(problem: Problem) -> tuple[Array, Array]:
    """The least and the largest label of each component and response, or 0 if it has none."""
    own = problem.component[problem.labeled]
    order = np.argsort(own)
    components, starts = np.unique(own[order], return_index=True)
    columns = problem.Y_L[order].T.copy()
    count = problem.component.max() + 1
    least = np.minimum.reduceat(columns, starts, axis=1).T
    most = np.maximum.reduceat(columns, starts, axis=1).T
    return padded(least, components, count), padded(most, components, count)


def _label_units(problem: Problem) -> Array:
    """The unit of each response: (1, k) if one serves all components, and otherwise (n, k).

    So a large label in one component costs another no digits.
    """
    least, most = label_ranges(problem)
    sizes = np.maximum(-least, most)
    common = unit_of(sizes.max(axis=0, keepdims=True))
    units = np.where(sizes > 0, unit_of(sizes), common)
    return common if (units == common).all() else units[problem.component]


@dataclass(frozen=True, eq=False)
class System:
    """A graph with labels, each divided by its entry of `units`, which are powers of two.

    `units` has one row, or one for each vertex. `vertices` has the caller's index of each vertex,
    for messages and for the way back. `read` are the only vertices whose fit is wanted, if not all.
    """

    graph: ScaledGraph
    labeled: Array
    Y_L: Array
    units: Array
    vertices: Array
    directed: bool = False
    weight_unit: float = 1.0  # what a weight of 1 in the caller's W has become in `graph.W`
    read: Array | None = None

    @classmethod
    def of(cls, problem: Problem) -> "System":
        """The components of `problem` that have a label."""
        if sparse.issparse(problem.W) and not problem.directed:
            part, vertices = _breadth_first(problem)
        else:
            part = problem.reachable_part
            vertices = np.flatnonzero(~problem.unreachable)
        units = _label_units(problem)
        return cls._on(part, vertices, units if len(units) == 1 else units[vertices])

    @classmethod
    def on(cls, problem: Problem, vertices: Array) -> "System":
        """All of `problem`, whose vertices the caller knows as `vertices`."""
        return cls._on(problem, vertices, _label_units(problem))

    @classmethod
    def _on(cls, problem: Problem, vertices: Array, units: Array) -> "System":
        graph = ScaledGraph(problem.W, symmetric=not problem.directed)
        Y_L = problem.Y_L / _rows_of(units, problem.labeled)
        return cls(graph, problem.labeled, Y_L, units, vertices, problem.directed)

    def units_at(self, rows: Array) -> Array:
        return _rows_of(self.units, rows)

    @property
    def n(self) -> int:
        return self.graph.n

    @cached_property
    def unlabeled(self) -> Array:
        return np.delete(np.arange(self.n), self.labeled)

    @cached_property
    def is_labeled(self) -> Array:
        return padded(np.ones(len(self.labeled)), self.labeled, self.n) > 0

    def each_fit(self, fit: Callable[[_Setting], _Fit], settings: Sequence[_Setting]) -> list[_Fit]:
        """Fits on this graph, side by side if it is sparse. A dense fit has BLAS's threads."""
        if not self.graph.is_sparse:
            return [fit(setting) for setting in settings]
        held = limits.HELD_PER_WEIGHT * self.graph.W.nnz
        held += limits.HELD_PER_SCORE * self.n * self.Y_L.shape[1]
        return in_parallel(fit, settings, held)

    def dense(self) -> "System":
        graph = self.graph
        return replace(self, graph=ScaledGraph(graph.W.toarray())) if graph.is_sparse else self

    def hiding(self, positions: Array) -> "System":
        """The same graph, to predict the labels at the given positions among them."""
        labeled = np.delete(self.labeled, positions)
        Y_L = np.delete(self.Y_L, positions, axis=0)
        return replace(self, labeled=labeled, Y_L=Y_L, read=self.labeled[positions])

    def Y(self, Y_U: Array | float) -> Array:
        """The training response, in vertex order."""
        Y = padded(self.Y_L, self.labeled, self.n)
        Y[self.unlabeled] = Y_U
        return Y

    def on_U(self, values: Array) -> Array:
        """`values` on the unlabeled vertices and zero on the others."""
        return padded(values, self.unlabeled, self.n)

    @property
    def averaging_error(self) -> float:
        """The round-off in SY. An underflow in the least degree counts like one more rounding."""
        with np.errstate(divide="ignore"):
            underflow = math.ulp(0.0) / self.graph.degrees.min()
        return float(average_error(self.graph.longest_row) * (1 + underflow / EPSILON))

    @property
    def least_resolved(self) -> float:
        """The size down to which a score times its row's weights does not underflow."""
        sums = self.graph.Delta_diagonal
        return NEAR_UNDERFLOW / float(sums.min(where=sums > 0, initial=1))

    @cached_property
    def right_side(self) -> Array:
        """−(ΔS)_UL·Y_L, the right-hand side of Proposition 12, from ΔS = W(I − S)."""
        Y = self.Y(0.0)
        return np.asarray(self.graph.times(self.graph.smooth(Y) - Y)[self.unlabeled])


@dataclass(frozen=True, eq=False)
class Solution:
    """A fit f as (n, k), its estimated error in the max-norm, and why that may be large.

    A joint route adds the response Y with its error. An iterative one offers its solver as
    `correct`, for a right-hand side and a tolerance. Once their tails are resolved, f and Y are
    also held as `wide` and `wide_Y`; `has_classes` is false if that was needed, and failed. The
    solver vouches for the digits of each entry above `least_resolved`, or else its route tells.
    An elimination adds how far `underflow` may have moved any entry.
    """

    route: Route
    f: Array
    error: float
    cause: str = ""
    Y: Any = None
    Y_error: float = 0.0
    saddle: bool = False
    definiteness: Definiteness = "established"
    correct: Callable[[Array, float], Array] | None = None
    wide: Wide | None = None
    wide_Y: Wide | None = None
    has_classes: bool = True
    least_resolved: float | None = None
    underflow: float = 0.0

    def scores(self) -> Wide:
        return self.wide or Wide.of(self.f)

    def response(self) -> "Solution":
        """Y, as a solution of its own."""
        return replace(self, f=self.Y, error=self.Y_error, wide=self.wide_Y)

    def at(self, rows: Array) -> "Solution":
        """The fit at some vertices alone."""
        wide = self.wide and self.wide[rows]
        return replace(self, f=self.f[rows], wide=wide, Y=None, wide_Y=None, correct=None)

    def in_units(self, units: Array) -> Array:
        """f in the caller's units. Scores that would underflow keep their signs and their order."""
        with np.errstate(over="ignore"):
            f: Array = self.f * units
        if self.wide or (units.min() < 1 and ((np.abs(f) < SMALLEST_NORMAL) & (self.f != 0)).any()):
            return self.wide_in_units(units).narrowed(least_score(units))
        return f

    def wide_in_units(self, units: Array) -> Wide:
        return self.scores().shifted(exponents_of(units))


class Verdict(NamedTuple):
    """Whether H surely has a negative eigenvalue, and the fit unless H may be singular."""

    indefinite: bool
    solution: Solution | None


def least_score(units: Array) -> float:
    """The size to which scores are raised from below: the least normal one, if that is no error."""
    return min(SMALLEST_NORMAL, float(units.min()) * EPSILON**2)


def _rows_of(units: Array, rows: Array) -> Array:
    return units if len(units) == 1 else units[rows]


def _breadth_first(problem: Problem) -> tuple[Problem, Array]:
    """The reachable part, renumbered, and each vertex's old index. The labels keep their order.

    Neighbors then lie close together in memory. In the caller's order a product with a large W may
    miss the cache at every entry.
    """
    firsts = np.unique(problem.component[problem.labeled], return_index=True)[1]
    order = _search(problem.W, problem.labeled[firsts])
    place = np.empty(problem.n, dtype=problem.W.indices.dtype)
    place[order] = np.arange(len(order))
    rows = problem.W[order]
    # W is symmetric, so its rows can be read as columns; converting those sorts the indices.
    W = sparse.csc_array((rows.data, place.take(rows.indices), rows.indptr), (len(order),) * 2)
    return Problem(W.tocsr(), place[problem.labeled], problem.Y_L, problem.single_response), order


def _search(W: Weights, roots: Array) -> Array:
    """The vertices that `roots` reach. SciPy starts from one vertex, so one is added above them."""
    n = W.shape[0]
    columns = np.concatenate([W.indices, roots], dtype=np.int32)
    starts = np.concatenate([W.indptr, [len(columns)]], dtype=np.int32)
    rooted = sparse.csr_array((np.broadcast_to(1.0, len(columns)), columns, starts), (n + 1, n + 1))
    return np.asarray(breadth_first_order(rooted, n, return_predecessors=False)[1:])
