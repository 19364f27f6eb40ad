"""The trials: each route, on both sides of each size at which the float64 path changes its way.

The sizes are read from `limits`, so a threshold that moves takes its trials along.
"""

import itertools
import math
from collections.abc import Iterator
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
from scipy import sparse

from jhf_ref.float64 import limits
from jhf_ref.float64.system import Route
from jhf_ref.methods import METHODS
from jhf_ref.oracle.large import graphs as large
from jhf_ref.validation import Array
from proofs_check.results import Routes
from proofs_check.routes import graphs
from proofs_check.routes.graphs import Decaying, Instance, Lift, Trap
from proofs_check.routes.judging import Builder, Trial, tally

_SADDLE: dict[str, Any] = {"allow_saddle": True}
_LIMIT: dict[str, Any] = {"singular": "limit"}


def check_routes(seed: int) -> Routes:
    start = perf_counter()
    return Routes(tally(trials(seed)), seed, perf_counter() - start)


def trials(seed: int) -> Iterator[Trial]:
    """The cheapest come first. An instance is built when its trial runs."""
    random = np.random.default_rng(seed)

    def lift(kind: str, n: int, k: int = 1, dense: bool = False, copies: int = 0) -> Builder:
        mixing = kind not in ("ordinary", "weakly joined")
        return lambda: Lift(graphs.small(random, kind, k), n, random, dense, mixing, copies)

    def enclosed(
        build: Any, n: int, *shape: Any, count: int = 10, k: int = 1, folds: int = 2
    ) -> Builder:
        name = f"a {build.__name__}"
        y = partial(graphs.labels, random, n, count, k)
        return lambda: Instance(name, build(random, n, *shape), y(), folds)

    def path(n: int, links: Any = 0.25, *, dense: bool = False) -> Builder:
        """A path on which a large γ makes the scores fall to 1e-30, with either sign."""
        W = np.eye(40) + np.diag(links * np.ones(39), 1) + np.diag(links * np.ones(39), -1)
        y = np.r_[1, np.full(38, np.nan), -1.5]
        return lambda: Lift(Instance("a path", W, y), n, random, dense, mixing=False)

    def star(n: int, weight: float, y: Array) -> Builder:
        return lambda: Instance("a star of equal weights", graphs.star(n, weight), y)

    def islands(n: int, *, dense: bool, label: float = np.nan) -> Builder:
        def build() -> Instance:
            W = sparse.block_diag([graphs.plane(random, 50), graphs.plane(random, n - 50)], "csr")
            y = np.r_[label, np.full(49, np.nan), graphs.labels(random, n - 50, 20)]
            return Instance("a graph with an island", W.toarray() if dense else W, y)

        return build

    def all_three(instance: Builder, gamma: float, joint: Route, clamped: Route) -> Iterator[Trial]:
        yield Trial(joint, instance, (gamma,))
        yield Trial(clamped, instance, method="clamped")
        supervised = Route.SUPERVISED_DENSE if clamped == Route.GTH else Route.SUPERVISED_SPARSE
        yield Trial(supervised, instance, method="supervised")

    cross = partial(Trial, cross_validated=True)
    few = tuple(np.logspace(-2, 1, limits.TRIDIAGONAL_FROM - 1))
    many = tuple(np.logspace(-2, 1, limits.TRIDIAGONAL_FROM))

    # Dense graphs are eliminated in leaves, copied in blocks and read in strips.
    for n in (*_around(limits.GTH_LEAF + 4), *_around(limits.BLOCK_ROWS + 4)):
        narrow = enclosed(graphs.kernel, n, 0.1, count=4)
        yield from all_three(narrow, 0.0, Route.CHOLESKY, Route.GTH)
    for n in (*_around(limits.STRIP_ROWS), 2 * limits.STRIP_ROWS + 1):
        for bandwidth, gamma in ((0.15, 0.0), (2.0, 0.1)):  # K comes from Δ, or from W.
            instance = enclosed(graphs.kernel, n, bandwidth, count=n // 8, k=2)
            yield from all_three(instance, gamma, Route.CHOLESKY, Route.GTH)
        yield Trial(Route.AVERAGE, instance, (math.inf,))
        weak = lift("weakly joined", n, dense=True)
        yield from all_three(weak, 1e-40, Route.SIGNED_GTH, Route.GTH)
        for options in ({}, _SADDLE):
            yield Trial(Route.LU, lift("not PSD", n, dense=True), (0.01,), options=options)
        for gamma, options in ((0.0, {}), (0.0, _LIMIT), (0.3, {})):
            singular = lift("duplicates", n, dense=True)
            yield Trial(Route.CHOLESKY, singular, (gamma,), options=options)

    n = limits.STRIP_ROWS + 1
    yield Trial(Route.CHOLESKY, path(n, dense=True), (10.0,))
    yield Trial(Route.PATH_CHOLESKY, path(n, dense=True), tuple(10 * np.array(many)))
    yield Trial(Route.SIGNED_GTH, lift("weakly joined", n, dense=True), (0.0, 1e-41, 1.0))
    yield Trial(Route.CHOLESKY, islands(n, dense=True), (0.0, 0.5))
    # The fold that hides the island's only label leaves nothing to predict it from.
    stranded = islands(n, dense=True, label=1.0)
    yield cross(Route.FOLDS_CHOLESKY, stranded, (0.0, 0.5))
    yield cross(Route.FOLDS_REDUCED, stranded, (1.0,), method="clamped")
    kernel = enclosed(graphs.kernel, n, 0.5, count=40, k=2)
    yield Trial(Route.PATH_CHOLESKY, kernel, few)
    yield Trial(Route.PATH_TRIDIAGONAL, kernel, many)
    yield cross(Route.FOLDS_CHOLESKY, kernel, few)
    yield cross(Route.FOLDS_TRIDIAGONAL, kernel, many)
    yield cross(Route.FOLDS_REDUCED, kernel, method="clamped")
    yield cross(Route.SUPERVISED_DENSE, kernel, method="supervised")
    yield cross(Route.SIGNED_GTH, lift("weakly joined", n, dense=True), (0.0, math.inf))
    yield cross(Route.FOLDS_CHOLESKY, lift("not PSD", n, dense=True), (0.001, 100.0))
    yield Trial(Route.PSEUDOINVERSE, lift("dependent", n, dense=True))
    yield Trial(Route.PSEUDOINVERSE, lift("dependent", n, dense=True), options=_LIMIT)

    # A small sparse graph is made dense, and a larger one is iterated on.
    for n in _around(limits.SMALL_SPARSE_VERTICES):
        plane = enclosed(graphs.plane, n, count=n // 20, k=2)
        yield from all_three(plane, 0.1, Route.JACOBI, Route.CLAMPED_JACOBI)
        yield Trial(Route.AVERAGE, plane, (math.inf,))
        yield Trial(Route.APPROXIMATE, enclosed(graphs.seeded(large.planar, 0.65), n))
        yield Trial(Route.JACOBI, lift("duplicates", n), (0.3,))
        yield Trial(Route.JACOBI, lift("not PSD", n), (0.01,))
    n = 2_001
    yield Trial(Route.JACOBI, path(n), (10.0,))
    yield Trial(Route.JACOBI, islands(n, dense=False), (0.0, 0.5))
    yield Trial(Route.MINRES, lift("not PSD", n), (0.01,), options=_SADDLE)
    yield Trial(Route.SPARSE_GTH, lift("weakly joined", n), method="clamped")
    yield Trial(Route.SIGNED_GTH, lift("weakly joined", limits.SMALL_SPARSE_VERTICES + 1))
    plane = enclosed(graphs.plane, n, count=100, k=2, folds=3)
    yield cross(Route.FOLDS_ITERATION, plane, (0.01, 0.3, 3.0))
    yield cross(Route.CLAMPED_JACOBI, plane, method="clamped")
    yield cross(Route.SUPERVISED_SPARSE, plane, method="supervised")
    yield cross(Route.FOLDS_ITERATION, lift("not dominant", n), (0.0, 1.0))
    yield cross(Route.FOLDS_TRIDIAGONAL, enclosed(graphs.plane, 400, count=40, folds=20), many)
    for family in (large.planar, large.hubs):  # The weights span six orders of magnitude.
        uneven = enclosed(graphs.seeded(family, doublings=20), 7_000, k=2)
        yield Trial(Route.SPARSE_LU, uneven, (0.0, 0.1))
        yield Trial(Route.CLAMPED_LU, uneven, method="clamped")
    yield Trial(Route.CLAMPED_LU, enclosed(graphs.outliers, n), method="clamped")
    yield Trial(Route.SPARSE_LU, enclosed(graphs.nearly_singular, n, count=2))

    # Every method's recipe, against its printed formula where it has one.
    for method, dense in itertools.product(METHODS.values(), (True, False)):
        values = method.parameter.grid[-3:] if method.parameter else (0.0,)
        instance = lift("ordinary", 400, 2, dense=dense)
        if not method.formula:
            instance = enclosed(graphs.kernel, 60, 0.5) if dense else enclosed(graphs.plane, 2_500)
        yield Trial(Route.GTH, instance, values[:1], method.name)
        yield cross(Route.GTH, instance, values, method.name)
    for build, n, count in (
        (graphs.plane, 100, 4),
        (graphs.expander, 2_000, 100),
        (graphs.seeded(large.path), 2_000, 2),
    ):
        one_way = enclosed(graphs.directed(build), n, count=count, k=2)
        yield Trial(Route.DIRECTED_LU, one_way, method="clamped")
        yield Trial(Route.DIRECTED_LU, one_way, (0.9,), "spreading")

    # Past the size of a dense rescue, an iteration stands alone.
    for n in _around(limits.RESCUED_SPARSE_VERTICES):
        yield Trial(Route.JACOBI, enclosed(graphs.expander, n))
    n = 16_385
    plane = enclosed(graphs.plane, n, count=4)
    yield from all_three(plane, 0.0, Route.APPROXIMATE, Route.CLAMPED_LU)
    yield Trial(Route.SPARSE_LU, enclosed(graphs.plane, n - 1, count=4, k=2), (1e-4,))
    yield Trial(Route.JACOBI, enclosed(graphs.plane, n, count=n // 20), (0.3,))
    yield Trial(Route.JACOBI, lift("not dominant", n))
    yield Trial(Route.SPARSE_GTH, path(n, 10 ** -random.uniform(1, 30, 39)), method="clamped")
    responses = limits.FOLD_ENTRIES // n // 2 + 1  # so many that each fold is a batch of its own
    yield cross(Route.FOLDS_ITERATION, lift("ordinary", n, responses), (1.0,))

    n = 30_001
    ones = np.r_[1, np.nan, np.ones(n - 2)]
    two = np.r_[np.nan, 1, -0.7, np.full(n - 3, np.nan)]
    yield Trial(Route.JACOBI, star(n, 1e-16, ones))
    yield Trial(Route.CLAMPED_JACOBI, star(n, 1e-16, ones), method="clamped")
    yield from all_three(star(n, 1e-5, two), 0.0, Route.JACOBI, Route.CLAMPED_JACOBI)

    for n in _around(limits.RANKED_VERTICES):
        instance = lift("dependent", n, copies=5)  # With few, U is small and quick to factor.
        unranked = n > limits.RANKED_VERTICES
        yield Trial(Route.PSEUDOINVERSE, instance, options=_LIMIT, may_warn=unranked)
    for n in _around(limits.RESCUED_SPARSE_VERTICES):
        yield Trial(Route.CHOLESKY, lift("near duplicates", n, copies=5), may_warn=True)
    # So narrow a kernel spoils the solve that the folds share, and its estimate must show that.
    yield cross(Route.FOLDS_CHOLESKY, enclosed(graphs.kernel, 68, 0.05, count=6))
    yield from _decaying_trials(random)
    yield from _refined_trials(random)
    yield from _factoring_trials(random)


def _decaying_trials(random: np.random.Generator) -> Iterator[Trial]:
    """Scores that fall far below the error of a solver, and below the range of float64."""

    def strip(
        n: int, width: int, decades: float = 0, *, dense: bool = False, zeros: bool = False
    ) -> Builder:
        def build() -> Instance:
            W = graphs.ladder(random, n, width, decades)
            y = np.full(n, np.nan)
            if zeros:  # Labels of 0 along one side drain a harmonic fit as γ does.
                y[::width] = 0
            y[[1, n // 8 + 1, n - n // 8 + 1, n - 1]] = 1, 1, -0.5, -0.5
            return Decaying("a decaying strip", W.toarray() if dense else W, y)

        return build

    cross = partial(Trial, cross_validated=True)
    yield Trial(Route.CHOLESKY, strip(400, 1, dense=True), (1e6,))
    yield Trial(Route.PATH_CHOLESKY, strip(200, 1, dense=True), tuple(np.logspace(0, 10, 11)))
    yield cross(Route.FOLDS_CHOLESKY, strip(200, 1, dense=True), (1.0, 1e30))
    yield Trial(Route.SPREADING_CHOLESKY, strip(400, 1, dense=True), (0.01,), "spreading")
    yield Trial(Route.SPARSE_LU, strip(400, 1, 6), (1e-3,))
    yield Trial(Route.JACOBI, strip(2_000, 1), (10.0,))
    yield cross(Route.FOLDS_ITERATION, strip(2_000, 2, 1), (1.0, 100.0))
    yield Trial(Route.SPREADING_LU, strip(2_000, 3, 2), (0.2,), "spreading")
    yield cross(Route.SPREADING_LU, strip(2_000, 1), (0.01, 0.5), "spreading")
    for method in ("clamped", "soft", "semi_supervised"):
        yield Trial(Route.CLAMPED_LU, strip(4_000, 2, zeros=True), (1.0,), method)
    yield Trial(Route.JACOBI, strip(12_800, 160), (1.0,))
    yield Trial(Route.SPREADING_LU, strip(12_800, 160, 2), (0.2,), "spreading")
    for n in _around(limits.RESCUED_SPARSE_VERTICES):
        yield Trial(Route.DIRECTED_SPARSE_GTH, partial(Trap, n, 0.51), method="clamped")
    yield Trial(Route.DIRECTED_SPARSE_GTH, partial(Trap, 200, 0.9999), method="clamped")
    yield Trial(Route.DIRECTED_SPARSE_GTH, partial(Trap, 20_000, 0.9), method="clamped")


def _refined_trials(random: np.random.Generator) -> Iterator[Trial]:
    """Dense kernels on which a factor alone is not accurate enough."""

    def kernel(n: int, bandwidth: float, count: int, k: int = 1) -> Builder:
        y = partial(graphs.labels, random, n, count, k)
        return lambda: Instance("a kernel", graphs.kernel(random, n, bandwidth), y())

    for n in _around(limits.STRIP_ROWS):
        wide = kernel(n, 100.0, 8, k=2)
        yield Trial(Route.REFINED, wide)
        for count in _around(limits.TRIDIAGONAL_FROM - 1):
            grid = tuple(np.logspace(-8, -4, count))
            yield Trial(Route.PATH_REFINED, wide, grid)
            yield Trial(Route.FOLDS_REFINED, wide, grid, cross_validated=True)
    for unlabeled in _around(limits.PRECONDITIONED_FROM - 1):
        yield Trial(Route.PRECONDITIONED, kernel(unlabeled + 10, 1.0, 10))
    yield Trial(
        Route.PRECONDITIONED, kernel(limits.PRECONDITIONED_FROM + 50, 0.3, 50, k=2), (0.01,)
    )


def _factoring_trials(random: np.random.Generator) -> Iterator[Trial]:
    """Graphs on both sides of the choice of an exact factor, and responses in several blocks."""

    def responses() -> Instance:
        n = limits.COLUMN_BLOCK_ENTRIES // 8
        y = np.full((n, 17), np.nan)
        y[:: n // 100] = random.uniform(-1, 1, y[:: n // 100].shape)
        return Instance("a ladder with many responses", graphs.ladder(random, n, 2, 1), y)

    def tangle(kind: type[Instance], decades: float = 0, outliers: float = 0) -> Builder:
        def build() -> Instance:
            n = 12_000
            spans = np.where(np.arange(n) % 200 == 100, max(decades, outliers), decades)
            sizes = sparse.diags_array(10 ** random.uniform(-spans, 0), format="csr")
            W = sizes @ graphs.tangle(random, n, 600) @ sizes
            y = np.r_[1, np.full(n - 2, np.nan), -0.5]
            return kind("a tangle", (W + W.T) / 2, y)

        return build

    def long_path() -> Instance:
        """Its walks are so long that the residual needs twice the working precision."""
        y = np.r_[1, np.full(19_998, np.nan), -0.5]
        return Instance("a long path", graphs.ladder(random, len(y), 1, 2), y)

    def chained() -> Instance:
        y = np.append(graphs.labels(random, 9_000, 100), np.full(1_000, np.nan))
        return Instance("an expander with a chain", graphs.chained(random, len(y)), y)

    def uneven_expander() -> Instance:
        n = 8_000
        y = graphs.labels(random, n, 100, limits.FEW_COLUMNS + 1)
        return Instance("an expander with uneven weights", graphs.expander(random, n, 2.5), y)

    yield Trial(Route.FOREST, uneven_expander, (0.0, 0.1))
    yield Trial(Route.CLAMPED_FOREST, uneven_expander, method="clamped")
    yield Trial(Route.CLAMPED_LU, responses, method="clamped")
    yield Trial(Route.CLAMPED_LU, long_path, method="clamped")
    yield Trial(Route.SPARSE_LU, responses, (1e-4,))
    yield Trial(Route.SPREADING_LU, responses, (0.99,), "spreading")
    yield Trial(Route.DIRECTED_PARTIAL_LU, chained, method="clamped")
    # A tangle is iterated on, and so are the windows of its tails.
    yield Trial(Route.CLAMPED_APPROXIMATE, tangle(Instance, 3), method="clamped")
    yield Trial(Route.CLAMPED_APPROXIMATE, tangle(Instance, outliers=60), method="clamped")
    yield Trial(Route.APPROXIMATE, tangle(Instance, 1), (0.0, 1e-4))
    yield Trial(Route.JACOBI, tangle(Decaying), (10.0,))
    yield Trial(Route.SPREADING_CG, tangle(Decaying), (0.05,), "spreading")


def _around(threshold: int) -> tuple[int, int]:
    return threshold, threshold + 1
