"""The marks that an iteration leaves on an answer when it diverges or is stopped early.

A small residual is not one of them: slightly wrong weights leave one too. The thresholds are
heuristic, and a wrong guess changes no verdict.
"""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from jhf_ref.diagnosis.model import ProgramModel, distance
from jhf_ref.methods import CLAMPED, SPREADING, Estimator, Method
from jhf_ref.problem import Problem
from jhf_ref.validation import Array

_FEWEST_UNKNOWNS = 3
_FEWEST_FOR_A_LIKENESS = 30  # In fewer dimensions two vectors can be alike by chance.
_FEWEST_VOTERS = 6  # Fewer classes could match an iterate by chance.
_MOST_STEPS = 2000
_MOST_PRODUCTS = 2e9  # of two numbers, in one imitation of label propagation
_BLOWN_UP = 1e3  # times the labels' scale
_JACOBI_LIMIT = 2  # on eᵀAe / eᵀdiag(A)e
_BLOWN_UP_LIMIT = 0.1  # the same for an answer that has blown up, as other fixed steps make it
_ORTHOGONAL = 1e-3  # |x·r| over the size of its terms
_NEARLY_ORTHOGONAL = 0.1
_LEAST_ERROR_OVER_STEP = 3
_MOST_TURNED = 0.3  # the share of a slow mode that two steps of the walk may turn aside
_LEAST_UNLIKE_A_RIDGE = 0.05  # the share of a step that no ridge may explain
_TIE = 1e-9  # as a share of the largest score
_VOTE_COST = 16  # A step of `is_unconverged_vote` is charged this many products for each weight.


def has_diverged(model: ProgramModel, got: Array, right: Array, slack: float) -> bool:
    """Whether `got` keeps Y_L = y, and has a large error e in the modes that an iteration excites.

    With A the matrix on U, Jacobi's method amplifies a mode only if eᵀAe > 2eᵀdiag(A)e. A nearly
    singular solve blows up too, but in a mode where eᵀAe is tiny.
    """
    size = distance(got, right)
    scale = max(distance(model.y, 0), distance(right, 0))
    if size <= scale:
        return False
    homogeneous = model.but(y=0 * model.y)
    error = (got - right) / size
    e = homogeneous.response_behind(error)
    if distance(model.smoother(e), error) > slack / size:
        return False
    W = model.W
    d = model.degrees
    diagonal = d - W.diagonal() if model.method.is_harmonic else W.diagonal() - W**2 @ (1 / d)
    quotient = e @ model.gradient(e) / (e @ ((diagonal + model.gamma) * e))
    limit = _BLOWN_UP_LIMIT if size > _BLOWN_UP * scale else _JACOBI_LIMIT
    return bool(quotient > limit)


def is_unconverged(model: ProgramModel, got: Array, right: Array, slack: float) -> bool:
    """Whether `got` is an iterate of conjugate gradients, or of sweeps of averaging."""
    U = model.U
    if model.method.is_harmonic and _is_propagated(model, got, right, slack):
        return True
    if U.sum() < _FEWEST_UNKNOWNS:
        return False
    Y = model.response_behind(got)
    if not Y[U].any() or distance(model.smoother(Y), got) > slack:  # An iterate has Y_L = y.
        return False
    x = U * Y
    error = Y - model.response_behind(right)
    b = -(U * model.gradient(model.with_labels()))
    residual = U * model.gradient(Y)

    # Conjugate gradients from zero keep x ⊥ r, whatever the preconditioner. For another x,
    # x·r = b·e + e·r has the size of its terms.
    size_of_terms = max(float(np.linalg.norm(b * error)), 10 * error @ residual)
    overlap = abs(x @ residual) / size_of_terms
    if overlap < _ORTHOGONAL:
        return True
    if U.sum() < _FEWEST_FOR_A_LIKENESS:
        return False

    # Sweeps leave the residual in the slowest modes of the walk on U. It is then far smaller
    # than the error, and two more steps of the walk keep its direction.
    loops = model.W.diagonal()
    strength = np.maximum(model.degrees - loops, np.finfo(float).tiny)
    step = residual / strength
    walked = step
    for _ in range(2):
        walked = U * (model.W @ walked - loops * walked) / strength
    is_step_small = distance(got, right) > _LEAST_ERROR_OVER_STEP * distance(step, 0)
    if is_step_small and _unexplained(step, walked) < _MOST_TURNED:
        # A ridge or a shift leaves as smooth a residual, made of the answer and the degrees.
        ridges = [part * size / strength for part in (x, U * got, U) for size in (1, model.degrees)]
        return _unexplained(step, *ridges) > _LEAST_UNLIKE_A_RIDGE

    # Over many steps round-off wears down x ⊥ r, but another run still passes close to x.
    if not overlap < _NEARLY_ORTHOGONAL:
        return False
    gaps = [np.inf]
    cg(
        LinearOperator(model.W.shape, lambda v: U * model.gradient(v), dtype=float),
        b,
        rtol=0,
        atol=np.linalg.norm(residual) / 4,
        maxiter=_MOST_STEPS,
        callback=lambda iterate: gaps.append(float(np.linalg.norm(iterate - x))),
    )
    return bool(min(gaps) < np.linalg.norm(error) / 2)


def _is_propagated(model: ProgramModel, got: Array, right: Array, slack: float) -> bool:
    """Whether `got` is an iterate of label propagation, f_U ← (Sf)_U from f_U = 0.

    A classifier divides each vertex's scores by their sum, which is the same iterate for labels
    of 1. It may do that once at the end or, as scikit-learn does, after every step.
    """
    if distance(got[model.L], model.y) > slack:
        return False
    # The columns are the scores and their sums: first left as they are, then divided at each step.
    start = np.column_stack([model.with_labels(), ~model.U] * 2)
    F = start
    error = distance(got, right)
    for _ in range(_affordable_steps(start.shape[1] * model.W.size)):
        F = np.where(model.U[:, None], model.W @ F / model.degrees[:, None], start)
        sums = np.where(F[:, 1::2] > 0, F[:, 1::2], 1)
        F[:, 2:] /= sums[:, 1:]
        undivided = F[:, 0]
        divided_at_the_end = undivided / sums[:, 0]
        divided_at_each_step = F[:, 2]
        iterates = [undivided, divided_at_the_end, divided_at_each_step]
        if min(distance(f, got) for f in iterates) <= slack:
            return True
        if max(distance(f, right) for f in iterates) < error / 2:  # All are now past the answer.
            break
    return False


def _affordable_steps(products_per_step: int) -> int:
    return min(_MOST_STEPS, int(_MOST_PRODUCTS / products_per_step))


def _unexplained(vector: Array, *basis: Array) -> float:
    """The share of `vector` that lies outside the span of `basis`."""
    A = np.nan_to_num(np.column_stack(basis))
    rest = vector - A @ np.linalg.lstsq(A, vector)[0]
    return float(np.linalg.norm(rest) / np.linalg.norm(vector))


def _propagation(problem: Problem, _: None) -> Iterator[list[Array]]:
    """F_U ← (SF)_U."""
    W = problem.W
    degrees = W.sum(axis=1)[:, None]
    Y = np.nan_to_num(problem.y)
    F = Y
    while True:
        yield [F]
        F = np.where(problem.is_labeled[:, None], Y, W @ F / degrees)


def _spreading(problem: Problem, alpha: float) -> Iterator[list[Array]]:
    """F ← αNF + (1 − α)Y, which scikit-learn starts from Y and NetworkX from 0."""
    W = problem.W
    Y = np.nan_to_num(problem.y)
    root = np.sqrt(problem.W.sum(axis=1))[:, None]
    runs = [Y, (1 - alpha) * Y]
    while True:
        yield runs
        runs = [alpha * (W @ (F / root)) / root + (1 - alpha) * Y for F in runs]


_USUAL_ITERATIONS: dict[Method, Any] = {CLAMPED: _propagation, SPREADING: _spreading}


def is_unconverged_vote(problem: Problem, estimator: Estimator, picked: Array) -> bool:
    """Whether the classes `picked` have the largest scores at some step of the usual iteration."""
    iteration = _USUAL_ITERATIONS.get(estimator.method)
    if not iteration or len(problem.unlabeled) < _FEWEST_VOTERS:
        return False
    steps = _affordable_steps(_VOTE_COST * problem.W.size * problem.Y_L.shape[1])
    for F in chain.from_iterable(islice(iteration(problem, estimator.value), steps)):
        best = F.max(axis=1, keepdims=True)
        agrees = (picked & (F >= best * (1 - _TIE))).any(axis=1).all()
        # The vertices that no step has reached all get one class, as they do from `argmax`.
        unreached = best[:, 0] == 0
        if agrees and picked[unreached].all(axis=0).any():
            return True
    return False
