"""Held-out joint fits to two digits, which is enough to compare two settings."""

from typing import NamedTuple

import numpy as np

from jhf_ref.float64.linalg.krylov import Operator, conjugate_gradients
from jhf_ref.float64.rounding import EPSILON
from jhf_ref.float64.system import NEAR_UNDERFLOW
from jhf_ref.validation import Array, Weights

_TOLERANCE = 0.01
_MAX_STEPS = 400
# An iterate that has been this many times its final size leaves round-off that may rule it.
_MOST_OVERSHOOT = 2.0**30


class RoughFit(NamedTuple):
    """f at each fold's vertices in turn, and whether even its tiny scores have their signs."""

    f: Array
    has_signs: bool


class RoughFits:
    """The fits of all folds at once, on a graph that is built to be PSD.

    They take far less than `cross_validate`: W is anything that multiplies arrays, and since
    H ⪰ γI, a residual alone says when to stop. `Y` has shape (n, k), with NaN where unlabeled.
    Each fold is an array of labeled vertices.
    """

    def __init__(self, W: Weights, diagonal: Array, Y: Array, folds: list[Array]) -> None:
        n, k = Y.shape
        self._W = W
        # NumPy broadcasts a column over a few others slowly, so these have the full width.
        self._degrees = np.tile(W @ np.ones((n, 1)), k * len(folds))
        self._Delta_diagonal = np.maximum(self._degrees - diagonal[:, None], 0)
        fold_of_each = np.repeat(range(len(folds)), [len(fold) for fold in folds])
        self._hidden = (np.concatenate(folds), fold_of_each)
        given = np.repeat(Y[:, None], len(folds), axis=1)
        given[self._hidden] = np.nan
        self._shape = given.shape
        self._free = np.isnan(given).reshape(n, -1).astype(float)
        self._labels = np.nan_to_num(given).reshape(n, -1)
        self._last_gamma = np.inf
        self._last_Y = self._labels

    def at(self, gamma: float) -> RoughFit | None:
        """None if the iteration is too slow at this γ."""
        # The fit at a smaller γ is no start: its round-off would drown the tiny scores.
        start = self._last_Y if gamma < self._last_gamma else self._labels
        peak = abs(self._at_hidden(start)).max(axis=1)
        has_signs = False

        def apply(V: Array) -> Array:
            WV = self._W @ V
            return np.asarray((WV - self._W @ (WV / self._degrees) + gamma * V) * self._free)

        def is_settled(X: Array, step: Array) -> bool:
            """Far from all other labels a score is tiny, and a classifier still reads its sign."""
            nonlocal has_signs
            size = abs(self._at_hidden(start) + self._at_hidden(X)).max(axis=1)
            np.maximum(peak, size, out=peak)
            if (abs(self._at_hidden(step)).max(axis=1) > _TOLERANCE * size).any():
                return False
            if not size.all() and np.count_nonzero(X) != np.count_nonzero(X - step):
                return False  # The labels' influence is still spreading.
            has_underflowed = not size.all() and (abs(X[X != 0]) < NEAR_UNDERFLOW).any()
            has_signs = not has_underflowed and bool((peak <= _MOST_OVERSHOOT * size).all())
            return True

        H = Operator(apply, self._Delta_diagonal + gamma, float(np.sqrt(EPSILON)))
        tolerance = _TOLERANCE * gamma / H.scale.max()
        with np.errstate(all="ignore"):
            Y = start + conjugate_gradients(
                H, -apply(start), tolerance, is_settled, precondition=H.jacobi, max_steps=_MAX_STEPS
            )
        if not abs(apply(Y)).max() <= 2 * _TOLERANCE * gamma:
            return None
        self._last_gamma = gamma
        self._last_Y = Y if has_signs else self._labels
        return RoughFit(self._at_hidden(self._W @ Y / self._degrees), has_signs)

    def _at_hidden(self, V: Array) -> Array:
        return np.asarray(V.reshape(self._shape)[self._hidden])
