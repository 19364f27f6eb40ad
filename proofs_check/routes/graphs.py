"""Large problems whose true fits are known: exactly from a small graph, or by a proved bound.

None is built by the float64 path.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, Decimal, localcontext
from functools import wraps
from itertools import accumulate
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from jhf_ref import exact
from jhf_ref.certify import Certifier, provable_problem
from jhf_ref.errors import JhfError
from jhf_ref.methods import Estimator
from jhf_ref.oracle.large.graphs import Stream, lifted, planar, shuffled
from jhf_ref.validation import Array, Weights

_TIE = 1e-6  # of the total score

Random = np.random.Generator
Family: TypeAlias = Callable[[Random, int], Weights]


def labels(random: Random, n: int, count: int, responses: int = 1) -> Array:
    """`count` labels at random vertices; several responses differ in scale."""
    y = np.full((n, responses), np.nan)
    scales = 3.0 * 0.01 ** np.arange(responses)
    y[random.choice(n, count, replace=False)] = random.uniform(-1, 1, (count, responses)) * scales
    return y[:, 0] if responses == 1 else y


def seeded(family: Callable[..., Weights], loops: float = 1.0, **shape: int) -> Family:
    """A family of the oracle's large tier, shuffled, and with its loops multiplied by `loops`."""

    @wraps(family)
    def build(random: Random, n: int) -> Weights:
        stream = Stream(int(random.integers(2**31)))
        W = shuffled(family(n, stream, **shape), stream)
        return W + sparse.diags_array((loops - 1) * W.diagonal())

    return build


plane = seeded(planar)


def outliers(random: Random, n: int) -> Weights:
    """A planar graph in which the weights of a few vertices are up to 1e60 times smaller."""
    is_outlier = np.arange(n) % 200 == 0
    factors = np.where(is_outlier, 2.0 ** -random.integers(200, size=n), 1.0)
    return sparse.diags_array(factors, format="csr") @ plane(random, n) * factors


def nearly_singular(random: Random, n: int) -> Weights:
    """A path whose loops barely outweigh its edges, so that H is far from any Laplacian."""
    return sparse.diags_array([0.49995, 1.0, 0.49995], offsets=[-1, 0, 1], shape=(n, n)).tocsr()


def expander(random: Random, n: int, spread: float = 0) -> Weights:
    """A path and three random edges at each vertex, as on data in many dimensions.

    Each weight is multiplied by a log-normal number, whose logarithm has that `spread`.
    """
    ends = np.repeat(np.arange(n), 3), random.integers(n, size=3 * n)
    edges = sparse.coo_array((random.random(3 * n), ends), (n, n)) + sparse.eye_array(n, k=1)
    if spread:
        edges.data *= random.lognormal(0, spread, edges.nnz)
    A = sparse.csr_array(edges + edges.T - 2 * sparse.diags_array(edges.diagonal()))
    return A + sparse.diags_array(2 * A.sum(axis=1))


def directed(build: Family) -> Family:
    """The same graphs, with the two directions of each edge up to a fifth apart."""

    def directed_graph(random: Random, n: int) -> Weights:
        W = build(random, n)
        W.data *= random.uniform(0.9, 1.1, W.nnz)
        return W

    return directed_graph


def chained(random: Random, n: int) -> Weights:
    """A directed expander, and a chain of a tenth of the vertices that leads into it."""
    core = n - n // 10
    tails = np.append(np.repeat(np.arange(core), 5), np.arange(core, n))
    heads = np.append(random.integers(core, size=5 * core), np.arange(core, n) - 1)
    return sparse.csr_array((random.uniform(0.5, 1, len(tails)), (tails, heads)), (n, n))


def tangle(random: Random, n: int, span: int) -> Weights:
    """A long graph that fills its factor: each vertex has random edges within `span` of it."""
    tails = np.repeat(np.arange(n - span), 3)
    heads = tails + random.integers(1, span + 1, len(tails))
    edges = sparse.coo_array((random.random(len(tails)), (tails, heads)), (n, n))
    edges += sparse.eye_array(n, k=1)
    A = sparse.csr_array(edges + edges.T)
    return A + sparse.diags_array(2 * A.sum(axis=1))


def ladder(random: Random, n: int, width: int, decades: float = 0) -> Weights:
    """A strip of a grid with lazy loops, whose weights are spread over so many powers of ten."""
    steps = sorted({1, width})
    weights = [10 ** random.uniform(-decades, 0, n - step) for step in steps]
    edges = sparse.diags_array(weights, offsets=steps, format="csr")
    A = sparse.csr_array(edges + edges.T)
    return A + sparse.diags_array(2 * A.sum(axis=1))


def star(n: int, weight: float) -> Weights:
    """Vertex 0 tied to all others by one weight, with unit loops."""
    ends = np.zeros(n - 1, int), np.arange(1, n)
    edges = sparse.coo_array((np.full(n - 1, weight), ends), (n, n))
    return (edges + edges.T + sparse.eye_array(n)).tocsr()


def kernel(random: Random, n: int, bandwidth: float) -> Array:
    """The exponential kernel on normal points in three dimensions."""
    X = random.normal(size=(n, 3))
    return np.asarray(np.exp(-np.linalg.norm(X[:, None] - X, axis=2) / bandwidth))


def small(random: Random, kind: str, responses: int) -> "Instance":
    """A graph of a few vertices, to be lifted. The first four vertices are labeled."""
    # The weights are fixed, since a draw could put γ next to the threshold of its graph.
    W = np.triu(np.random.default_rng(0).integers(100, 1024, (9, 9)) / 1024, 1)
    W += W.T
    y = np.r_[random.uniform(-3, 3, (4, responses)), np.full((5, responses), np.nan)].squeeze()
    if kind == "weakly joined":  # The last three hang by threads.
        W[:6, 6:] *= 1e-40
        W[6:, :6] *= 1e-40
    if kind != "not PSD":
        W += np.diag(2 * W.sum(axis=1))
    if kind == "not dominant":
        W = (W - np.diag(W.diagonal())) @ (W - np.diag(W.diagonal())) + np.eye(9)
    if kind in ("duplicates", "near duplicates", "dependent"):
        # The last row is the one before, or the mean of two. Whole numbers keep that exact.
        W = np.round(16 * W)
        mix = np.eye(9)
        mix[8] = np.eye(9)[7] if kind != "dependent" else (np.eye(9)[6] + np.eye(9)[7]) / 2
        W = mix @ W @ mix.T
    if kind == "near duplicates":
        W[8, 8] += 2.0**-20
    return Instance(f"a graph ({kind})", W, y)


class UnknownTruthError(Exception):
    """The fit that float64 proposed could not be refined into a proof."""


@dataclass(frozen=True)
class TrueFit:
    """The true fit is within `radius` of `f`. A radius of 0 leaves only the rounding of `f`."""

    f: Array
    radius: float = 0.0
    saddle: bool = False


class Instance:
    """Any graph that the certifier can bound, with folds that `truth` can hide."""

    def __init__(self, name: str, W: Weights, y: Array, folds: int = 2) -> None:
        self.name = name
        self.W = W
        self.y = y
        labeled = np.flatnonzero(~np.isnan(y.reshape(len(y), -1)[:, 0]))
        self.folds = [labeled[start::folds] for start in range(folds)]
        self.scale = float(np.nanmax(np.abs(y)))

    def hiding(self, fold: int | None) -> Array:
        y = self.y.copy()
        y[[] if fold is None else self.folds[fold]] = np.nan
        return y

    def truth(self, estimator: Estimator, fold: int | None = None, **options: Any) -> TrueFit:
        """The true fit, without the labels of `fold`; or the refusal that is due."""
        y = self.hiding(fold)
        problem = provable_problem(self.W, y, directed=True)
        scale = np.nanmax(np.abs(y))
        try:
            found = Certifier(problem, estimator).enclose(1e-13 * scale).f
        except JhfError as refusal:  # It is float64's own, and so no evidence.
            raise UnknownTruthError(f"a problem that has a fit was refused: {refusal}") from None
        radius = found.radius.max()
        if not radius <= 1e-11 * scale:
            raise UnknownTruthError(f"the true fit is known only to within {radius:.1e}")
        return TrueFit(problem.shaped_like_y(found.middle), radius)


class Decaying(Instance):
    """One response whose scores fall far below round-off, and are read by their signs."""

    def signs(self, estimator: Estimator, fold: int | None = None) -> Array:
        """The true signs, with NaN at a tie."""
        problem = provable_problem(self.W, self.hiding(fold), directed=True)
        sides = np.maximum(problem.Y_L * [-1, 1], 0)
        for found in Certifier(problem, estimator).ever_closer(sides, ~problem.unreachable):
            lead = found.f.middle @ [-1, 1]
            tie = _TIE * np.abs(found.f.middle.sum(axis=1))
            if (found.f.radius.sum(axis=1) <= tie / 2).all():
                return np.where(np.abs(lead) > 2 * tie, np.sign(lead), np.nan)
        raise UnknownTruthError("the true signs could not be proved")


class Trap(Instance):
    """A directed path, labeled 0 and 1, on which a step goes inward with the chance `drift`."""

    def __init__(self, n: int, drift: float) -> None:
        forward = np.where(np.arange(n - 1) < n // 2, drift, 1 - drift)
        W = sparse.diags_array([forward[::-1], forward], offsets=[-1, 1], format="csr")
        super().__init__("a directed trap", W, np.r_[0, np.full(n - 2, np.nan), 1])

    def truth(self, estimator: Estimator, fold: int | None = None, **options: Any) -> TrueFit:
        """The clamped fit, each of whose rises is the one before times back over forward."""
        with localcontext(prec=50, Emin=MIN_EMIN, Emax=MAX_EMAX):
            pairs = zip(self.W.diagonal(-1)[:-1], self.W.diagonal(1)[1:], strict=True)
            ratios = (Decimal(back) / Decimal(forward) for back, forward in pairs)
            rises = accumulate(ratios, operator.mul, initial=Decimal(1))
            heights = list(accumulate(rises, initial=Decimal(0)))
            return TrueFit(np.array([float(height / heights[-1]) for height in heights]), 1e-40)


class Lift(Instance):
    """A small graph with each vertex copied m times, and each weight spread over an m × m block.

    Every block's rows and columns sum to the old weight, so the small graph's exact answer,
    repeated, solves the large one. Labeled vertices with only a loop make up the number n. The
    vertices are shuffled, so that confusing two of them shows.

    With `mixing`, every block is the same positive definite circulant, which keeps W PSD or not.
    Without, it is the lift of the oracle's large tier.
    """

    def __init__(
        self, small: Instance, n: int, random: Random, dense: bool, mixing: bool, copies: int = 0
    ) -> None:
        size = len(small.y)
        m = copies or n // size
        if mixing:  # The small graph's weights are short, so these products are exact.
            step = sparse.eye_array(m, k=1) + sparse.eye_array(m, k=1 - m)
            W = sparse.kron(small.W, sparse.eye_array(m) * 3 / 4 + (step + step.T) / 8, "csr")
        else:
            W, places = lifted(sparse.csr_array(small.W), m, Stream(int(random.integers(2**31))))
            W = W[np.ix_(places.ravel(), places.ravel())]
        order = random.permutation(n)
        W = sparse.block_diag([W, sparse.diags_array(np.ones(n - m * size))], format="csr")
        W = W[np.ix_(order, order)]
        # Position `size` stands for the spare vertices.
        self._small = small
        self._origin = np.minimum(np.arange(n) // m, size)[order]
        self._spare_label = np.nanmax(small.y, axis=0, keepdims=True)
        y = self._repeated(small.y, self._spare_label)
        super().__init__(small.name, W.toarray() if dense else W, y)
        self.folds = [np.flatnonzero(np.isin(self._origin, fold)) for fold in small.folds]

    def _repeated(self, values: Array, spare: Array) -> Array:
        return np.concatenate([values, spare]).astype(float)[self._origin]

    def truth(self, estimator: Estimator, fold: int | None = None, **options: Any) -> TrueFit:
        fit = estimator.fit(exact, self._small.W, self._small.hiding(fold), **options)
        spare = estimator.fit(exact, [[1]], self._spare_label, **options)
        return TrueFit(self._repeated(fit.f, spare.f), saddle=fit.saddle)
