"""A linear semi-supervised SVM, by the continuation method of Chapelle, Chi and Zien (2006).

In display (32) take the hinge loss, J_1 = ‖w‖²/2, γ = 0 and Y_U in {−1, 1}. The best Y_i is then
the sign of f_i, which leaves the loss `(1 − |f_i|)₊` on U. The method uses a smooth bump for that::

    ‖w‖²/2 + c_1 Σ_L (1 − y_i f_i)₊ + c_2 Σ_U exp(−5 f_i²),    f_i = w·(x_i − x̄) + b.

The intercept b is the mean label, so that f is as balanced over all points as the labels are.
The objective is not convex. Averaged over Gaussian noise on w that is wide enough, it is; the
minimizer is followed from there while the noise shrinks. The end is a local minimizer, often the
global one.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg.lapack import dposv
from scipy.special import ndtr

from jhf_ref.errors import InvalidInputError
from jhf_ref.validation import Array, finite_array, real_array

__all__ = ["Hyperplanes", "s3vm"]

_SHARPNESS = 5.0
_STAGES = 11
_FINE_BLUR = 0.1  # the most that the stages leave of the noise's standard deviation in f
_TOLERANCE = 1e-8  # on the decrease that a step predicts, relative to the objective
_MAX_STEPS = 1000
_SUFFICIENT_DECREASE = 1e-4
_SHORTEST_STEP = 2.0**-60  # as a share of Newton's
_LEAST_EXPONENT = -200  # keeps negligible terms out of the slow subnormal range


@dataclass(frozen=True, eq=False)
class Hyperplanes:
    """One f(x) = w·x + b for each of k problems.

    Attributes
    ----------
    w : ndarray of shape (k, p)
    b : ndarray of shape (k,)

    Examples
    --------
    >>> Hyperplanes(np.array([[2.0]]), np.array([1.0]))([[0], [3]])
    array([[1., 7.]])
    """

    w: Array
    b: Array

    def __call__(self, X: ArrayLike) -> Array:
        """f at the rows of X, with shape (k, len(X))."""
        return np.asarray(self.w @ np.asarray(X).T + self.b[:, None])


def s3vm(
    X: ArrayLike, y: ArrayLike, labeled_cost: ArrayLike, unlabeled_cost: ArrayLike
) -> Hyperplanes:
    """Fit k problems at once on the same points.

    Parameters
    ----------
    X : array_like of shape (n, p)
    y : array_like of shape (n,) or (k, n)
        ±1, and NaN where unlabeled.
    labeled_cost, unlabeled_cost : float or array_like of shape (k,)
        c_1 and c_2.

    Raises
    ------
    InvalidInputError
        If the shapes disagree, a cost is negative, or a problem has no label.

    Examples
    --------
    >>> planes = s3vm([[-2], [-1], [1], [2]], [-1, None, None, 1], 1, 1)
    >>> np.sign(planes([[-0.5], [0.5]]))
    array([[-1.,  1.]])
    """
    points, labels, c_1, c_2 = _checked(X, y, labeled_cost, unlabeled_cost)
    center = points.mean(axis=0)
    b = np.nanmean(labels, axis=1)
    unlabeled = np.isnan(labels)
    hinge_cost = np.where(unlabeled, 0.0, c_1)
    bump_cost = np.where(unlabeled, c_2, 0.0)
    sharp = Blurred(points - center, np.nan_to_num(labels), b, hinge_cost, bump_cost, sigma=0 * b)
    w = np.zeros((len(b), len(center)))
    for sigma in sharp.schedule():
        w = _newton(replace(sharp, sigma=sigma), w)
    return Hyperplanes(w, b - w @ center)


@dataclass(frozen=True, eq=False)
class Blurred:
    """The k objectives, each averaged over w + σ·N(0, I). Rows are problems, columns points."""

    X: Array
    y: Array
    b: Array
    hinge_cost: Array
    bump_cost: Array
    sigma: Array

    def __getitem__(self, problems: Array) -> Self:
        rows = ("y", "b", "hinge_cost", "bump_cost", "sigma")
        return replace(self, **{name: getattr(self, name)[problems] for name in rows})

    def schedule(self) -> Array:
        """Values of σ, of shape (stages, k), that fall from a convex objective to a sharp one."""
        fine = _FINE_BLUR / self._lengths.max()
        stages = np.geomspace(np.maximum(self.convex_from(), fine), fine, _STAGES)
        # That suffices for the bumps. One more stage sharpens the hinge's corner.
        return np.vstack([stages, stages[-1] / 10])

    def convex_from(self) -> Array:
        """A σ at which ‖w‖²/2 outweighs the bumps' negative curvature.

        With s the sharpness, a blurred bump's second derivative exceeds −1/(√(2s) σ³ ‖x‖³).
        """
        curvature = np.linalg.eigvalsh(self._gram(self.bump_cost / self._lengths**3))[:, -1]
        return np.asarray(np.cbrt(curvature / np.sqrt(2 * _SHARPNESS)))

    def value(self, w: Array) -> Array:
        """The objectives at the rows of w."""
        loss, _, _ = self._losses(w)
        return np.asarray((w * w).sum(axis=1) / 2 + loss.sum(axis=1))

    def derivatives(self, w: Array) -> tuple[Array, Array]:
        """The gradients, of shape (k, p), and Hessians, of shape (k, p, p)."""
        _, slope, curvature = self._losses(w)
        return w + slope @ self.X, np.eye(w.shape[1]) + self._gram(curvature)

    def _losses(self, w: Array) -> tuple[Array, Array, Array]:
        """Each point's weighted loss, with its first two derivatives in f."""
        f = w @ self.X.T + self.b[:, None]
        blur = self.sigma[:, None] * self._lengths
        loss, slope, curvature = _bump(f, blur, self.bump_cost)
        L = self.y != 0
        loss[L], slope[L], curvature[L] = self.hinge_cost[L] * _hinge(f[L], self.y[L], blur[L])
        return loss, slope, curvature

    def _gram(self, weights: Array) -> Array:
        """Σ_i weight_i x_i x_iᵀ for each problem."""
        return np.array([(self.X.T * row) @ self.X for row in weights])

    @cached_property
    def _lengths(self) -> Array:
        # A point at the center has a constant loss, so any positive length will do for it.
        lengths = np.sqrt(np.einsum("ij,ij->i", self.X, self.X))
        return np.where(lengths > 0, lengths, lengths.max() or 1.0)


def _newton(objectives: Blurred, start: Array) -> Array:
    """Descend from each row of `start` by Newton's method, until the function stops falling.

    SciPy's minimizers take one problem at a time, and their overhead would dominate the
    cross-validation, which solves about 700,000 of them.
    """
    w = start.copy()
    value = objectives.value(start)
    active = np.arange(len(start))
    for _ in range(_MAX_STEPS):
        gradient, hessian = objectives[active].derivatives(w[active])
        step = np.array([_direction(g, H) for g, H in zip(gradient, hessian, strict=True)])
        slope = (gradient * step).sum(axis=1)
        moving = -slope > _TOLERANCE * (1 + value[active])
        active = active[moving]
        step = step[moving]
        slope = slope[moving]
        if not active.size:
            return w
        # Shorten each step until it meets Armijo's condition.
        before = value[active]
        length = np.ones(len(active))
        pending = np.arange(len(active))
        while pending.size:
            rows = active[pending]
            value[rows] = objectives[rows].value(w[rows] + (length[:, None] * step)[pending])
            needed = before + _SUFFICIENT_DECREASE * length * slope
            pending = np.flatnonzero((value[active] > needed) & (length > _SHORTEST_STEP))
            length[pending] /= 4
        w[active] += length[:, None] * step
    raise ArithmeticError(f"Newton's method did not converge in {_MAX_STEPS} steps")


def _direction(gradient: Array, hessian: Array) -> Array:
    """Newton's step, with the Hessian shifted until it is definite so that the step descends."""
    step: Array
    _, step, indefinite = dposv(hessian, -gradient)
    shift = 0.25
    while indefinite:
        _, step, indefinite = dposv(hessian + shift * np.eye(len(hessian)), -gradient)
        shift *= 4
    return step


def _hinge(f: Array, y: Array, blur: Array) -> Array:
    """The mean of (1 − y(f + blur·Z))₊ over a standard normal Z, and its derivatives."""
    z = (1 - y * f) / blur
    density = np.exp(-z * z / 2) / np.sqrt(2 * np.pi)
    below = ndtr(z)
    return np.array([blur * (density + z * below), -y * below, density / blur])


def _bump(f: Array, blur: Array, cost: Array) -> tuple[Array, Array, Array]:
    """The mean of cost·exp(−s(f + blur·Z)²) over a standard normal Z, and its derivatives."""
    precision = 1 / (0.5 / _SHARPNESS + blur * blur)
    z = precision * f
    height = np.exp(np.maximum(-0.5 * z * f, _LEAST_EXPONENT))
    loss = cost * np.sqrt(precision * (0.5 / _SHARPNESS)) * height
    return loss, -z * loss, (z * z - precision) * loss


def _checked(X: ArrayLike, y: ArrayLike, *costs: ArrayLike) -> tuple[Array, ...]:
    points = finite_array(real_array(X, "X"), "X")
    labels = np.atleast_2d(real_array(y, "y").astype(float))
    columns = [finite_array(real_array(cost, "cost"), "cost").reshape(-1, 1) for cost in costs]
    if points.ndim != 2 or not points.size or labels.shape[1:] != points.shape[:1]:
        raise InvalidInputError(f"X of shape {points.shape} does not fit y of shape {np.shape(y)}")
    if not np.isin(labels[~np.isnan(labels)], (-1, 1)).all() or np.isnan(labels).all(1).any():
        raise InvalidInputError("y must hold -1, +1 or NaN, and at least one label in each row")
    if any((cost < 0).any() for cost in columns):
        raise InvalidInputError("a cost is negative")
    counts = {len(labels), *map(len, columns)} - {1}  # A single row serves every problem.
    if len(counts) > 1:
        raise InvalidInputError("y and the costs differ in their number of problems")
    return points, *np.broadcast_arrays(labels, *columns)
