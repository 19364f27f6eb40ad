"""Known slips, each as the answers that a program which makes it would give.

The formulas here are plain float64: they only have to resemble somebody's mistake.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from jhf_ref.oracle.vectors.cases import Case
from jhf_ref.oracle.vectors.inputs import Array

ESTIMATORS = ("joint_harmonic", "clamped_harmonic", "nadaraya_watson")
_LARGEST_JITTER = 2e-3


@dataclass(frozen=True)
class Estimator:
    """One of the three estimators on one graph, in pieces that a slip can replace."""

    op: str
    W: Array
    L: Array
    y: Array
    gamma: float  # added to the diagonal of whatever is inverted

    @classmethod
    def of(cls, case: Case) -> "Estimator":
        given = case.input.arrays()
        return cls(case.op, given["W"], given["labeled"], given["y"], given.get("gamma", 0.0))

    def but(self, **changes: Any) -> "Estimator":
        return replace(self, **changes)

    @cached_property
    def U(self) -> Array:
        return np.setdiff1d(np.arange(len(self.W)), self.L)

    @cached_property
    def degrees(self) -> Array:
        return np.asarray(self.W.sum(axis=1))

    @cached_property
    def Delta(self) -> Array:
        return np.asarray(np.diag(self.degrees) - self.W)

    @cached_property
    def S(self) -> Array:
        return np.asarray(self.W / self.degrees[:, None])

    def completed(self, K: Array, gamma: float) -> Array:
        """The Y that makes YᵀKY + γ|Y_U|² stationary."""
        L, U, Y = self.L, self.U, np.zeros(len(self.W))
        Y[L] = self.y
        Y[U] = np.linalg.solve(K[np.ix_(U, U)] + gamma * np.eye(len(U)), -K[np.ix_(U, L)] @ self.y)
        return Y

    def fit(self, Delta: Array | None = None, S: Array | None = None) -> Array:
        Delta, S = self.Delta if Delta is None else Delta, self.S if S is None else S
        if self.op == "joint_harmonic":
            return S @ self.completed(Delta @ S, self.gamma)
        if self.op == "clamped_harmonic":
            return self.completed(Delta, self.gamma)
        return np.asarray(self.W[:, self.L] @ self.y / self.W[:, self.L].sum(axis=1))

    def apparent_gamma(self, f: Array) -> float:
        """The γ under which `f` would be right, from (Δf)_U = −γY_U; NaN if any γ might be."""
        if len(self.U) < 2 or self.op == "nadaraya_watson":
            return np.nan
        if not np.isfinite(self.S).all():  # LAPACK's least squares would complain on stdout
            return np.nan
        Y_U = f[self.U]
        if self.op == "joint_harmonic":
            Y_U = np.linalg.lstsq(self.S[:, self.U], f - self.S[:, self.L] @ self.y)[0]
        return float(-(self.Delta @ f)[self.U] @ Y_U / (Y_U @ Y_U))


# From an estimator and the wrong f, to the fits that the slip's variants would give.
Imitation: TypeAlias = Callable[[Estimator, Array], Iterator[Array]]


@dataclass(frozen=True)
class Slip:
    name: str
    explanation: str
    ops: tuple[str, ...]
    imitate: Imitation


SLIPS: list[Slip] = []


def _slip(name: str, *ops: str) -> Callable[[Imitation], Imitation]:
    """Register a slip. Its docstring is what the user reads."""

    def register(imitate: Imitation) -> Imitation:
        SLIPS.append(Slip(name, imitate.__doc__ or name, ops or ESTIMATORS, imitate))
        return imitate

    return register


@_slip("centered-labels")
def _centered(e: Estimator, f: Array) -> Iterator[Array]:
    """The labels are centered before the fit. The paper shrinks Y_U to 0, not to their mean."""
    centered = e.but(y=e.y - e.y.mean()).fit()
    yield from (centered + e.y.mean(), centered)


@_slip("dropped-diagonal")
def _dropped_diagonal(e: Estimator, f: Array) -> Iterator[Array]:
    """The diagonal of W is dropped. Loops cancel in Δ, but they count in D and S."""
    yield e.but(W=e.W - np.diag(e.W.diagonal())).fit()


@_slip("forced-diagonal")
def _forced_diagonal(e: Estimator, f: Array) -> Iterator[Array]:
    """The diagonal of W is set to 1, or 1 is added to it. W is to be used as given."""
    yield e.but(W=e.W + np.diag(1 - e.W.diagonal())).fit()
    yield e.but(W=e.W + np.eye(len(e.W))).fit()


@_slip("normalized-laplacian", *ESTIMATORS[:2])
def _normalized(e: Estimator, f: Array) -> Iterator[Array]:
    """A normalized Laplacian is used. The paper's is Δ = D − W, and its smoother S = D⁻¹W."""
    scale = np.sqrt(np.outer(e.degrees, e.degrees))
    yield from (e.fit(e.Delta / scale), e.fit(e.Delta / scale, e.W / scale))
    yield from (e.fit(e.Delta / e.degrees[:, None]), e.fit(S=e.W / scale))


@_slip("columns-normalized", "joint_harmonic")
def _by_columns(e: Estimator, f: Array) -> Iterator[Array]:
    """S's columns sum to 1, as `W / degrees` makes them. Its rows should: S = D⁻¹W."""
    yield e.fit(S=e.S.T)


@_slip("sign-of-y-u", *ESTIMATORS[:2])
def _dropped_minus(e: Estimator, f: Array) -> Iterator[Array]:
    """The solution on U has the wrong sign. Its formula begins with a minus."""
    is_joint = e.op == "joint_harmonic"
    Y = e.completed(e.Delta @ e.S if is_joint else e.Delta, e.gamma)
    Y[e.U] *= -1
    yield e.S @ Y if is_joint else Y


@_slip("y-returned-for-f", "joint_harmonic")
def _response_for_fit(e: Estimator, f: Array) -> Iterator[Array]:
    """The completed response Y is returned for f. The fit is f = SY."""
    yield e.completed(e.Delta @ e.S, e.gamma)


@_slip("clamped-boundary", "joint_harmonic", "nadaraya_watson")
def _clamped(e: Estimator, f: Array) -> Iterator[Array]:
    """The boundary is clamped: f equals the labels on L. This estimator smooths them too."""
    overwritten = e.fit()
    overwritten[e.L] = e.y
    yield from (overwritten, e.completed(e.Delta, 0), e.completed(e.Delta, e.gamma))


@_slip("labeled-first")
def _labeled_first(e: Estimator, f: Array) -> Iterator[Array]:
    """Labeled-first order is assumed, in W or in f. Both are in the caller's vertex order."""
    yield e.but(L=np.arange(len(e.L))).fit()
    yield from (e.fit()[np.concatenate([L, e.U])] for L in (e.L, np.sort(e.L)))


@_slip("labels-out-of-order")
def _sorted_labels(e: Estimator, f: Array) -> Iterator[Array]:
    """y is dealt out in vertex order. It follows `labeled`, which need not be sorted."""
    yield e.but(L=np.sort(e.L)).fit()


@_slip("gamma-ignored", "joint_harmonic")
def _ignored_gamma(e: Estimator, f: Array) -> Iterator[Array]:
    """γ has no effect: it is ignored, or added to the labeled block, which is never inverted."""
    yield e.but(gamma=0).fit()


@_slip("gamma-on-wrong-block", "joint_harmonic")
def _misplaced_gamma(e: Estimator, f: Array) -> Iterator[Array]:
    """γ is added to the wrong block. It belongs on the diagonal of (ΔS)_UU alone."""
    everywhere = np.eye(len(e.W))
    on_U = np.diag(np.isin(np.arange(len(e.W)), e.U) * 1.0)
    for G in (e.gamma * on_U, e.gamma * everywhere):
        smoother = np.linalg.solve(np.diag(e.degrees) + G, e.W)  # a penalty on f, not on Y
        yield smoother @ e.completed(e.W - e.W @ smoother, 0)
        for K in ((e.Delta + G) @ e.S, e.Delta @ (e.S + G)):
            yield e.S @ e.completed(K, 0)
    for G in (np.ones_like(e.W), np.outer(on_U.diagonal(), on_U.diagonal())):
        yield e.S @ e.completed(e.Delta @ e.S + e.gamma * G, 0)


@_slip("jitter", *ESTIMATORS[:2])
def _jitter(e: Estimator, f: Array) -> Iterator[Array]:
    """A small jitter is added to the diagonal. Solve the system as it is, or refuse it."""
    gamma = e.apparent_gamma(f)
    if 0 < gamma - e.gamma <= _LARGEST_JITTER:
        yield e.but(gamma=gamma).fit()


@_slip("gamma-scaled", "joint_harmonic")
def _scaled_gamma(e: Estimator, f: Array) -> Iterator[Array]:
    """γ is scaled or otherwise transformed. The matrix to invert is (ΔS)_UU + γI."""
    if e.gamma > 0:
        yield e.but(gamma=e.apparent_gamma(f)).fit()
