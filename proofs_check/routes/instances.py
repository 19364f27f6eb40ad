"""Large problems whose true fits are known: exactly from a small graph, or by a proved bound."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from jhf_ref import exact
from jhf_ref.certify import enclose, provable_problem
from jhf_ref.errors import JhfError
from jhf_ref.methods import Estimator
from jhf_ref.oracle.large.graphs import Stream, lifted
from jhf_ref.validation import Array, Weights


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
        self.name, self.W, self.y = f"{name} of {len(y):,} vertices", W, y
        self.folds, self.scale = _folds(y, folds), float(np.nanmax(np.abs(y)))

    def truth(self, estimator: Estimator, fold: int | None = None, **options: Any) -> TrueFit:
        """The true fit, without the labels of `fold`; or the refusal that is due."""
        y = _hidden(self.y, self.folds, fold)
        problem, scale = provable_problem(self.W, y, directed=True), np.nanmax(np.abs(y))
        try:
            found = enclose(problem, estimator, np.full(problem.Y_L.shape[1], 1e-13 * scale))
        except JhfError as refusal:  # It is float64's own, and so no evidence.
            raise UnknownTruthError(f"a problem that has a fit was refused: {refusal}") from None
        if not (radius := found.radius.max()) <= 1e-11 * scale:
            raise UnknownTruthError(f"the true fit is known only to within {radius:.1e}")
        return TrueFit(problem.shaped_like_y(found.f), radius)


class Lift(Instance):
    """A small graph with each vertex copied m times, and each weight spread over an m × m block.

    Every block's rows and columns sum to the old weight, so the small graph's exact answer,
    repeated, solves the large one. Labeled vertices with only a loop make up the number n. The
    vertices are shuffled, so that confusing two of them shows.

    With `mixing`, every block is the same positive definite circulant, which keeps W PSD or not.
    Without, it is the lift of the oracle's large tier.
    """

    def __init__(
        self,
        name: str,
        small: tuple[Array, Array],
        n: int,
        random: np.random.Generator,
        *,
        dense: bool,
        mixing: bool = False,
        copies: int | None = None,
    ) -> None:
        self._W, self._y = small
        size = len(self._W)
        m = copies or n // size
        spare = n - m * size
        if mixing:  # The small graph's weights are short, so these products are exact.
            step = sparse.eye_array(m, k=1) + sparse.eye_array(m, k=1 - m)
            W = sparse.kron(self._W, sparse.eye_array(m) * 3 / 4 + (step + step.T) / 8, "csr")
        else:
            W, places = lifted(sparse.csr_array(self._W), m, Stream(int(random.integers(2**31))))
            W = W[np.ix_(places.ravel(), places.ravel())]
        order = random.permutation(n)
        W = sparse.block_diag([W, sparse.diags_array(np.ones(spare))], format="csr")
        W = W[np.ix_(order, order)]
        # Position `size` stands for the spare vertices.
        self._origin = np.minimum(np.arange(n) // m, size)[order]
        self._spare = np.nanmax(self._y, axis=0, keepdims=True)
        super().__init__(
            name, W.toarray() if dense else W, np.r_[self._y, self._spare][self._origin]
        )
        self.name, self._small_folds = f"{name} lifted to {n:,} vertices", _folds(self._y, 2)
        self.folds = [np.flatnonzero(np.isin(self._origin, F)) for F in self._small_folds]

    def truth(self, estimator: Estimator, fold: int | None = None, **options: Any) -> TrueFit:
        fit = estimator.fit(exact, self._W, _hidden(self._y, self._small_folds, fold), **options)
        f = np.concatenate([np.array(fit.f, dtype=float), self._spare])
        return TrueFit(f[self._origin], saddle=fit.saddle)


def _folds(y: Array, count: int) -> list[Array]:
    labeled = np.flatnonzero(~np.isnan(y.reshape(len(y), -1)[:, 0]))
    return [labeled[start::count] for start in range(count)]


def _hidden(y: Array, folds: list[Array], fold: int | None) -> Array:
    y = y.copy()
    y[[] if fold is None else folds[fold]] = np.nan
    return y
