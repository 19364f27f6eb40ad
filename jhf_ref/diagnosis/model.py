"""What a program computes: one of the estimators, in pieces that a slip can replace.

The formulas here are plain float64: they only have to resemble somebody's mistake. On a small
graph a model is solved. On a large one a given answer is put into its equations, which takes a
few products with W.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.sparse.linalg import LinearOperator, cg, splu

from jhf_ref.methods import CLAMPED, JOINT, SUPERVISED, Estimator, Method
from jhf_ref.validation import Array, Weights

_MODELED = (JOINT, CLAMPED, SUPERVISED)
MOST_SOLVED_VERTICES = 800
_MOST_STEPS = 100
_MOST_BANDED_FLOPS = 2e10
_FAINT_GAMMA = 1e-6  # of the mean degree; dividing by less would magnify the program's round-off

Operator: TypeAlias = Callable[["ProgramModel", Array], Array]


@dataclass(frozen=True, eq=False)
class ProgramModel:
    """Y_L = y, (ΔSY + γ·penalty(Y))_U = 0 and f = SY. For the clamped method S is I.

    The defaults are the paper's. The operators take a vector, or a matrix by its columns.
    """

    method: Method
    W: Weights
    L: Array
    y: Array
    gamma: float
    laplacian_powers: tuple[float, float] = (0, 0)  # p and q in D⁻ᵖ(D − W)D⁻ᑫ
    smoother_powers: tuple[float, float] = (1, 0)  # p and q in (D + ridge)⁻ᵖWD⁻ᑫ
    ridge: Array | float = 0.0
    product: Operator | None = None  # ΔSY
    penalty: Operator | None = None  # Y itself
    sign: int = 1  # of Y_U, once it is solved for
    returns: Literal["f", "Y", "f, with y on L"] = "f"
    offset: float = 0.0
    order: Array | None = None

    @classmethod
    def of(cls, estimator: Estimator, W: Weights, L: Array, y: Array) -> "ProgramModel | None":
        """None for an estimator that has no model, and so no slips."""
        is_modeled = estimator.method in _MODELED and estimator.penalty < np.inf
        return cls(estimator.method, W, L, y, estimator.penalty) if is_modeled else None

    def but(self, **changes: Any) -> "ProgramModel":
        return replace(self, **changes)

    def on(self, kept: Array) -> "ProgramModel":
        """On the vertices of a mask, which has all of L."""
        return self.but(W=self.W[kept][:, kept], L=np.cumsum(kept)[self.L] - 1)

    @property
    def n(self) -> int:
        return int(self.W.shape[0])

    @property
    def is_small(self) -> bool:
        return self.n <= MOST_SOLVED_VERTICES

    @cached_property
    def U(self) -> Array:
        """The mask of the unlabeled vertices."""
        mask = np.ones(self.n, dtype=bool)
        mask[self.L] = False
        return mask

    @cached_property
    def degrees(self) -> Array:
        return np.asarray(self.W.sum(axis=1))

    def with_labels(self, Y: Array | float = 0.0) -> Array:
        """A copy of Y that is y on L."""
        Y = np.zeros(self.n) + Y
        Y[self.L] = self.y
        return Y

    def laplacian(self, F: Array) -> Array:
        p, q = self.laplacian_powers
        d = self.degrees
        F = _divided(F, d, q)
        return _divided((F.T * d).T - self.W @ F, d, p)

    def smoother(self, Y: Array) -> Array:
        if self.method.is_harmonic:
            return Y
        p, q = self.smoother_powers
        d = self.degrees
        return _divided(self.W @ _divided(Y, d, q), d + self.ridge, p)

    def gradient(self, Y: Array) -> Array:
        """The left side of the equations, which is zero on U at their solution."""
        product = self.product(self, Y) if self.product else self.laplacian(self.smoother(Y))
        return product + self._penalized(Y)

    def answer(self) -> Array:
        """What the program returns, by a dense solve of the formulas as they are printed."""
        if self.method.is_local:
            on_L = np.where(self.U, 0.0, 1.0)
            return self._returned(self.W @ self.with_labels() / (self.W @ on_L))
        identity = np.eye(self.n)
        U = self.U
        Y = self.with_labels()
        if self.product:
            K = self.gradient(identity)
        else:  # Δ is formed first, so that its digits cancel as they do in a program.
            K = self.laplacian(identity) @ self.smoother(identity) + self._penalized(identity)
        Y[U] = np.linalg.solve(K[np.ix_(U, U)], -K[np.ix_(U, self.L)] @ self.y)
        return self._answer_from(Y)

    def residual(self, answer: Array, of_interest: float = np.inf) -> float:
        """How far `answer` is from satisfying the equations, in the units of the labels.

        No system is solved for an answer that is already known to miss by `of_interest`.
        """
        if self.method.is_local:
            return distance(self.answer(), answer)
        f = self.fit_behind(answer)
        if self.method.is_harmonic:
            Y = self.with_labels(f)
        elif self.returns == "Y":
            Y = self.with_labels(self.sign * self._unreturned(answer))
        elif self.product:
            Y = self.response_behind(f)
        elif not self.penalty and abs(self.gamma) > _FAINT_GAMMA * self.degrees.mean():
            Y = self.with_labels(-self.laplacian(f) / self.gamma)
        else:
            rough = self._largest_on_U(self.laplacian(f) + self.gamma * f)  # with f in place of Y
            if rough > of_interest:
                return rough
            Y = self.response_behind(f)
        misfit = distance(self._answer_from(Y), answer)
        return max(misfit, self._largest_on_U(self.gradient(Y)))

    def _largest_on_U(self, left_side: Array) -> float:
        """The largest violation of an equation, over the size of that equation's row."""
        row_sizes = self.degrees ** (1 - sum(self.laplacian_powers)) + abs(self.gamma)
        return distance(self.U * left_side / row_sizes, 0)

    def fit_behind(self, answer: Array) -> Array:
        """SY, if the program returned `answer`."""
        f = self._unreturned(answer)
        if self.returns == "Y":
            f = self.smoother(f)
        if self.sign < 0:
            f = 2 * self.smoother(self.with_labels()) - f  # S(Y_L + Y_U), from S(Y_L − Y_U)
        return f

    def response_behind(self, f: Array) -> Array:
        """A Y that is y on L and has SY = f, as nearly as a modest effort can find one."""
        if self.method.is_harmonic:
            return self.with_labels(f)
        U = self.U
        Y = self.with_labels()
        rest = f - self.smoother(Y)
        if self.is_small:
            S_U = self.smoother(np.eye(self.n))[:, U]
            # LAPACK's least squares would complain of a NaN on stdout.
            Y[U] = np.linalg.lstsq(np.nan_to_num(S_U), np.nan_to_num(rest))[0]
            return Y
        p, q = self.smoother_powers
        d = self.degrees
        Z = _solved_on(U, self.W, _divided(rest, d + self.ridge, -p))
        return self.with_labels(_divided(Z, d, -q))

    def apparent_gamma(self, answer: Array) -> float:
        """The γ under which `answer` would be right; NaN if any γ might be.

        (Δf)_U = −γY_U, so S takes the U part of Δf to −γ(f − SY_L).
        """
        if self.U.sum() < 2 or self.method.is_local:
            return np.nan
        f = self.fit_behind(answer)
        rest = f - self.smoother(self.with_labels())
        return float(-self.smoother(self.U * self.laplacian(f)) @ rest / (rest @ rest))

    def _penalized(self, Y: Array) -> Array:
        return self.gamma * (self.penalty(self, Y) if self.penalty else Y)

    def _answer_from(self, Y: Array) -> Array:
        Y = self.with_labels(self.sign * Y)
        return self._returned(Y if self.returns == "Y" else self.smoother(Y))

    def _returned(self, f: Array) -> Array:
        """What the program's last steps make of f. `_unreturned` undoes them where it can."""
        if self.returns == "f, with y on L":
            f = self.with_labels(f)
        f = f + self.offset
        return f if self.order is None else f[self.order]

    def _unreturned(self, answer: Array) -> Array:
        if self.order is not None:
            answer = answer[np.argsort(self.order)]
        return answer - self.offset


def distance(first: Array, second: Array | float) -> float:
    """max |first − second|, where `second` is not NaN. A NaN in `first` makes it infinite."""
    with np.errstate(over="ignore", invalid="ignore"):
        worst = float(abs(first - second).max(initial=0, where=~np.isnan(second)))
    return np.inf if np.isnan(worst) else worst


def _divided(X: Array, divisors: Array, power: float) -> Array:
    """Each row of X over a power of its divisor."""
    return np.asarray((X.T / divisors**power).T if power else X)


def _solved_on(U: Array, W: Weights, b: Array) -> Array:
    """The x that is 0 off U and has (Wx)_U = b_U. If that is costly, only a rough guess at it."""
    x = np.zeros(len(b))
    loops = W.diagonal()
    if loops[U].all():  # Heavy loops make W_UU well conditioned.
        W_UU = LinearOperator(W.shape, lambda v: U * (W @ v), dtype=float)
        jacobi = sparse.diags_array(U / np.where(U, loops, 1))
        x, unconverged = cg(W_UU, U * b, rtol=1e-14, maxiter=_MOST_STEPS, M=jacobi)
        if not unconverged:
            return np.asarray(x)
    if sparse.issparse(W) and U.any():
        block = W[U][:, U]
        place = np.argsort(reverse_cuthill_mckee(block, symmetric_mode=True))
        rows, columns = block.nonzero()
        bandwidth = float(abs(place[rows] - place[columns]).max(initial=0))
        if len(b) * bandwidth**2 <= _MOST_BANDED_FLOPS:
            try:
                x[U] = splu(block.tocsc()).solve(b[U])
            except RuntimeError as singular:
                raise np.linalg.LinAlgError from singular
    return np.asarray(x)
