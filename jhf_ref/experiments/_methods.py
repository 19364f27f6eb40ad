"""The classifiers' error, and their tuning by five-fold cross-validation on the labels alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.spatial.distance import cdist

import jhf_ref as jhf
from jhf_ref.experiments.s3vm import s3vm
from jhf_ref.float64 import Fit
from jhf_ref.float64.linalg.arrays import padded
from jhf_ref.selection.responses import dealt
from jhf_ref.validation import Array

GAMMAS = 10.0 ** np.arange(2, -5, -1)
_COSTS = (0.01, 0.1, 1.0, 10.0)
FOLDS = 5


def error_rate(f: Array, y: Array, *, undecided: float | Array = 0.5) -> Array:
    """The share of wrong signs along the last axis. An f of 0 or NaN counts as `undecided`."""
    is_tied = np.nan_to_num(f) == 0
    losses = np.where(is_tied, undecided, np.sign(f) != y)
    return np.asarray(losses.mean(axis=-1))


def best(held_out: Array, y: Array) -> tuple[int, ...]:
    """The grid index whose held-out predictions, along the last axis, have the fewest errors.

    With ten labels most settings tie. Then the squared error decides, rounded so that round-off
    does not, and last the order of the grid.
    """
    squared = ((np.nan_to_num(held_out).clip(-1, 1) - y) ** 2).mean(axis=-1).round(9)
    first = np.lexsort((squared.ravel(), error_rate(held_out, y).ravel()))[0]
    return tuple(int(i) for i in np.unravel_index(first, squared.shape))


class Tuned(NamedTuple):
    """The chosen `settings`, the fit `f` at the points seen, and its extension to new points."""

    settings: dict[str, float]
    f: Array
    predict: Callable[[Array], Array]


@dataclass(frozen=True, eq=False)
class Methods:
    """Points X, of which the first `size` are labeled, for each of `sizes`.

    `y` holds the labels of the first max(sizes) points. Ties in cross-validation go to the
    earlier of `bandwidths`. A method's `narrowest` bars the bandwidths below it.
    """

    X: Array
    y: Array
    sizes: Sequence[int]
    bandwidths: Array

    def joint(self, size: int, narrowest: float = 0.0) -> Tuned:
        return self._tuned(jhf.joint_harmonic, self.held_out_joint[size], narrowest)

    def clamped(self, size: int, narrowest: float = 0.0) -> Tuned:
        return self._tuned(jhf.clamped_harmonic, self._held_out_clamped[size], narrowest)

    def nadaraya_watson(self, size: int) -> Tuned:
        held_out = [_held_out(W[:size, :size], self.y[:size], "supervised") for W in self.graphs]
        return self._tuned(jhf.nadaraya_watson, np.array(held_out), narrowest=0.0)

    def s3vm(self, size: int) -> Tuned:
        """An unlabeled point costs as much as a labeled one, or |L|/n of that."""
        grid = np.array([(c, c * share) for c in _COSTS for share in (size / len(self.X), 1)])
        (i,) = best(self._held_out_s3vm(size, grid), self.y[:size])
        plane = s3vm(self.X, self.labels(size), *grid[i])
        settings = {"labeled_cost": grid[i, 0], "unlabeled_cost": grid[i, 1]}
        return Tuned(settings, plane(self.X)[0], lambda X: plane(X)[0])

    def labels(self, size: int) -> Array:
        """One entry for each point, NaN after the first `size`."""
        return np.concatenate([self.y[:size], np.full(len(self.X) - size, np.nan)])

    @cached_property
    def graphs(self) -> list[Array]:
        """`jhf.kernel_graph` at each bandwidth, from one matrix of distances."""
        distances = cdist(self.X, self.X)
        return [np.exp(-distances / bandwidth) for bandwidth in self.bandwidths]

    @cached_property
    def held_out_joint(self) -> dict[int, Array]:
        """For each size, the held-out f[bandwidth, γ, i]."""
        y = self.labels(max(self.sizes))
        each = [held_out_joint(W, y, self.sizes, GAMMAS) for W in self.graphs]
        return {size: np.array([f[size] for f in each]) for size in self.sizes}

    @cached_property
    def _held_out_clamped(self) -> dict[int, Array]:
        return {
            size: np.array([_held_out(W, self.labels(size), "clamped") for W in self.graphs])
            for size in self.sizes
        }

    def _held_out_s3vm(self, size: int, grid: Array) -> Array:
        training = [hide(self.labels(size), np.setdiff1d(range(size), F)) for F in folds(size)]
        planes = s3vm(self.X, np.tile(training, (len(grid), 1)), *grid.repeat(FOLDS, axis=0).T)
        f = planes(self.X[:size]).reshape(len(grid), FOLDS, size)
        i = np.arange(size)
        return f[:, i % FOLDS, i]

    def _tuned(self, estimator: Callable[..., Fit], held_out: Array, narrowest: float) -> Tuned:
        """The fit at the best setting of the held-out f[bandwidth, i] or f[bandwidth, γ, i]."""
        size = held_out.shape[-1]
        allowed = np.flatnonzero(self.bandwidths >= narrowest)
        i, *g = best(held_out[allowed], self.y[:size])
        bandwidth = self.bandwidths[allowed[i]]
        options = {"gamma": GAMMAS[g[0]]} if g else {}
        fit = estimator(self.graphs[allowed[i]], self.labels(size), **options)
        settings = {"bandwidth": bandwidth, **options}
        return Tuned(settings, fit.f, lambda X: fit.predict(np.exp(-cdist(X, self.X) / bandwidth)))


def _held_out(W: Array, y: Array, method: str) -> Array:
    return np.asarray(jhf.cross_validate(W, y, folds=FOLDS, method=method).predictions[0])


def hide(y: Array, labeled: Array | slice) -> Array:
    """y with NaN outside `labeled`."""
    return padded(y[labeled], np.arange(len(y))[labeled], len(y), np.nan)


def folds(size: int) -> list[Array]:
    """The first `size` vertices, dealt out in order."""
    return dealt(np.arange(size), FOLDS)


def held_out_joint(W: Array, y: Array, sizes: Sequence[int], gammas: Array) -> dict[int, Array]:
    """For each size, the held-out f[γ, i] when the first `size` vertices are labeled.

    `jhf.cross_validate` serves one labeled set. Here the vertices that no set labels are eliminated
    once for each γ, and every fold of every set is then a system in the few that remain. W must be
    PSD and each γ positive.
    """
    pool = max(sizes)
    K = jhf.quantities(W, hide(y, slice(pool))).DeltaS
    extension = np.array([_extension(K, pool, gamma) for gamma in gammas])
    H = K[:pool] @ extension + gammas[:, None, None] * np.eye(pool)
    smoother = (W[:pool] / W[:pool].sum(axis=1, keepdims=True)) @ extension
    return {size: _folds_held_out(H, smoother, y[:size]) for size in sizes}


def _extension(K: Array, pool: int, gamma: float) -> Array:
    """Proposition 12's map from the response on the first `pool` vertices to all of Y."""
    # Cholesky keeps the signs of the tiny entries that a narrow kernel gives. An
    # eigendecomposition would serve every γ at once, but bury them in round-off.
    H = K[pool:, pool:].copy()
    H[np.diag_indices_from(H)] += gamma
    factor = cho_factor(H.T, lower=True, overwrite_a=True, check_finite=False)
    return np.vstack([np.eye(pool), -cho_solve(factor, K[pool:, :pool], check_finite=False)])


def _folds_held_out(H: Array, smoother: Array, y: Array) -> Array:
    f = np.empty((len(H), len(y)))
    for fold in folds(len(y)):
        L = np.setdiff1d(np.arange(len(y)), fold)
        U = np.setdiff1d(np.arange(H.shape[1]), L)
        Y_U = -np.linalg.solve(H[:, U][:, :, U], H[:, U][:, :, L] @ y[L, None])
        from_L = smoother[:, fold][:, :, L] @ y[L]
        from_U = smoother[:, fold][:, :, U] @ Y_U
        f[:, fold] = from_L + from_U[..., 0]
    return f
