"""Problems near the one that was asked: on another graph, other labels or another parameter.

A parameter is read off the answer, by least squares in the equations that it must then satisfy.
That only proposes a problem. It counts as a cause if its fit reproduces the answer.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from jhf_ref.diagnosis import Finding
from jhf_ref.diagnosis.rescalings import Target, misread
from jhf_ref.errors import JhfError, JhfWarning, silenced
from jhf_ref.float64 import functions
from jhf_ref.methods import CLAMPED, SOFT, SPREADING, Estimator
from jhf_ref.problem import Problem
from jhf_ref.validation import Array, Weights

_MOST_UNEXPLAINED = 0.1  # the share of its left side that an equation with fitted terms may miss

EXPLANATIONS = {
    "dropped-diagonal": "The diagonal of W is dropped. Loops cancel in Δ, but they count in D.",
    "forced-diagonal": "The diagonal of W is set to 1, or 1 is added to it. W is to be used as "
    "given.",
    "ignored-weights": "Every edge is given the weight 1.",
    "transposed-graph": "Wᵀ is used for W. W_ij is the weight of j in the score of i.",
    "symmetrized-graph": "The directed W is made symmetric.",
    "minus-one-unlabeled": "A label of −1 is taken for none, as scikit-learn takes it.",
    "zero-unlabeled": "A label of 0 is taken for none.",
    "degree-weighted-labels": "Each label is multiplied by a power of its vertex's degree. With "
    "the opposite factor on the scores, that is spreading by a random walk, or PageRank.",
    "leak": "Each vertex also has an edge to a label of 0, as a Tikhonov term or damping gives it.",
    "eta-changed": "Another η is used. It weighs fᵀΔf against ‖y − f_L‖².",
    "alpha-changed": "Another α is used. It is the share that a vertex takes from its neighbors.",
}


@dataclass(frozen=True, eq=False)
class Posed:
    """An estimator on W and y, which is NaN on U; and how that differs from what was asked."""

    W: Weights
    y: Array
    estimator: Estimator
    finding: Finding = Finding()  # noqa: RUF009, since it is a tuple
    unknowns: int = 0

    @classmethod
    def of(cls, problem: Problem, estimator: Estimator) -> "Posed":
        return cls(problem.W, problem.y, estimator)

    def but(self, name: str, *details: str, **changes: Any) -> "Posed":
        return replace(self, finding=self.finding.then(Finding.of(name, *details)), **changes)

    @property
    def degrees(self) -> Array:
        """As a column."""
        return np.asarray(self.W.sum(axis=1))[:, None]

    @property
    def is_labeled(self) -> Array:
        return np.asarray(~np.isnan(self.y[:, 0]))

    def laplacian(self, F: Array) -> Array:
        return np.asarray(self.degrees * F - self.W @ F)

    def normalized(self) -> Weights:
        """The matrix of spreading."""
        sums = self.W.sum(axis=0)
        scale = sparse.diags_array(np.where(sums > 0, sums, 1) ** -0.5, format="csr")
        return scale @ self.W @ scale

    @silenced(JhfWarning)
    def fit(self) -> Array | None:
        """In float64; None if it is refused. Like most programs, it returns a saddle point."""
        options = {"allow_saddle": True} if self.estimator.method.is_joint else {}
        with suppress(JhfError):
            return np.asarray(self.estimator.fit(functions, self.W, self.y, **options).f)
        return None


def _without_loops(W: Weights) -> list[Weights]:
    return [W - sparse.diags_array(W.diagonal())] if W.diagonal().any() else []


def _with_unit_loops(W: Weights) -> list[Weights]:
    loops = W.diagonal()
    graphs = [W + sparse.eye_array(len(loops))]
    if loops.any() and (loops != 1).any():
        graphs.append(W + sparse.diags_array(1 - loops))
    return graphs


def _unweighted(W: Weights) -> list[Weights]:
    ones = (W != 0).astype(float)
    return [ones] if _differ(ones, W) else []


def _transposed(W: Weights) -> list[Weights]:
    return [W.T.tocsr() if sparse.issparse(W) else W.T] if _differ(W.T, W) else []


def _symmetrized(W: Weights) -> list[Weights]:
    if not _differ(W.T, W):
        return []
    return [(W + W.T) / 2, W.maximum(W.T) if sparse.issparse(W) else np.maximum(W, W.T)]


def _differ(first: Weights, second: Weights) -> bool:
    return bool((first != second).sum())


# Each gives the graphs other than W that a program may use for it.
GRAPHS: dict[str, Callable[[Weights], list[Weights]]] = {
    "dropped-diagonal": _without_loops,
    "forced-diagonal": _with_unit_loops,
    "ignored-weights": _unweighted,
    "transposed-graph": _transposed,
    "symmetrized-graph": _symmetrized,
}


def on_other_graphs(asked: Posed, names: Iterable[str] = GRAPHS) -> Iterator[Posed]:
    reads_loops = asked.estimator.method not in (CLAMPED, SOFT)
    for name in names:
        if reads_loops or not name.endswith("diagonal"):
            yield from (asked.but(name, W=W) for W in GRAPHS[name](asked.W))


def on_other_labels(asked: Posed) -> Iterator[Posed]:
    y = asked.y
    if asked.estimator.method is SPREADING:
        for power in (-0.5, 0.5):
            yield asked.but("degree-weighted-labels", y=y * asked.degrees**power)
    for name, value in (("minus-one-unlabeled", -1), ("zero-unlabeled", 0)):
        is_marked = (y == value).all(axis=1, keepdims=True)
        if is_marked.any():
            yield asked.but(name, y=np.where(is_marked, np.nan, y))
    if y.shape[1] > 1:
        for Y_L in misread(y[asked.is_labeled]):
            mixed = y.copy()
            mixed[asked.is_labeled] = Y_L
            yield asked.but("column-major", y=mixed)


def at_other_values(asked: Posed) -> Iterator[Posed]:
    """Those on the parameter's grid, for an answer that has only classes to read a value off."""
    parameter = asked.estimator.method.parameter
    if asked.estimator.method in (SOFT, SPREADING) and parameter:
        yield from (_at(asked, value) for value in parameter.grid if value != asked.estimator.value)


def at_fitted_values(asked: Posed, target: Target) -> Iterator[Posed]:
    """The equations hold for any multiple of a fit, so a value is found beside a scale too."""
    method = asked.estimator.method
    f = np.nan_to_num(target.got) / target.sizes
    Y = np.nan_to_num(asked.y) / target.sizes
    L = asked.is_labeled
    if method is SPREADING:  # f = αNf + cY
        for alpha in _first_coefficient(f, asked.normalized() @ f, Y):
            yield _at(asked, alpha)
    if method is SOFT:  # On L, f + ηΔf = cy.
        slope = -asked.laplacian(f)[L]
        for eta in [*_first_coefficient((f - Y)[L], slope), *_first_coefficient(f[L], slope, Y[L])]:
            yield _at(asked, eta)
    if method.is_harmonic:  # On U, Δf + τmf = 0 up to a shift of f, where m is 1 or the degree.
        U = ~L & ~np.isnan(target.got[:, 0])
        slope = (-asked.laplacian(f) / asked.degrees)[U]
        for words, m in (("", np.ones((len(f), 1))), (" times the degree", asked.degrees)):
            share = (m / asked.degrees)[U]
            for tau in _first_coefficient(_less(slope, share), _less(share * f[U], share)):
                yield _leaking(asked, tau * m, f"Its weight is {tau:.6g}{words}.")


def _at(asked: Posed, value: float) -> Posed:
    parameter = asked.estimator.method.parameter
    assert parameter
    detail = at_value(parameter.symbol, value, asked.estimator.value)
    estimator = replace(asked.estimator, value=value)
    return asked.but(f"{parameter.name}-changed", detail, estimator=estimator, unknowns=1)


def at_value(symbol: str, value: float, asked: float) -> str:
    return f"The answer is right for {symbol} = {value:.6g}, where {asked:.6g} was asked for."


def _leaking(asked: Posed, leak: Array, detail: str) -> Posed:
    """Beside a mirror image with opposite labels, where an edge of half the weight is a leak."""
    across = sparse.diags_array(leak[:, 0] / 2)
    W = sparse.block_array([[sparse.csr_array(asked.W), across], [across, asked.W]], format="csr")
    return asked.but("leak", detail, W=W, y=np.vstack([asked.y, -asked.y]), unknowns=1)


def _less(F: Array, column: Array) -> Array:
    """Each column of F, less its projection on `column`."""
    return np.asarray(F - column * (F * column).sum(axis=0) / (column**2).sum())


def _first_coefficient(left: Array, *terms: Array) -> list[float]:
    """That of the first term, if the terms explain `left`; or else nothing."""
    A = np.column_stack([term.ravel() for term in terms])
    b = left.ravel()
    units = np.abs(A).max(axis=0, initial=0)
    if not (np.isfinite(A).all() and np.isfinite(b).all() and units.all()):
        return []
    x = np.linalg.lstsq(A / units, b)[0] / units
    is_explained = np.linalg.norm(b - A @ x) <= _MOST_UNEXPLAINED * np.linalg.norm(b)
    return [float(x[0])] if is_explained else []
