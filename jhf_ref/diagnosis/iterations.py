"""The usual iterations, and the marks that others leave when they diverge or are stopped early.

A small residual is no such mark: slightly wrong weights leave one too. The thresholds are
heuristic, and a wrong guess changes no verdict.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg, splu

from jhf_ref.diagnosis import Finding
from jhf_ref.diagnosis.model import ProgramModel, distance
from jhf_ref.diagnosis.nearby import Posed, on_other_graphs
from jhf_ref.diagnosis.rescalings import Target
from jhf_ref.float64.linalg.krylov import Map
from jhf_ref.methods import CLAMPED, SOFT, SPREADING
from jhf_ref.validation import Array, Weights

_FEWEST_UNKNOWNS = 3
_FEWEST_FOR_A_LIKENESS = 30  # In fewer dimensions two vectors can be alike by chance.
_FEWEST_FOR_ORTHOGONALITY = 6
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
_STEP_COST = 16  # A run is charged so many products for each one, and its square for each score.
_FEWEST_STEPS = 60  # of a run, which is past the defaults of libraries
_SETTLED = 1e-9
_MOST_STEP_PRODUCTS = 3 * 10**7
_DENSE_SPEEDUP = 8  # of a product with many columns
_MOST_SWEPT_WEIGHTS = 10**6
_ITERATED = (CLAMPED, SOFT, SPREADING)
_TINY = np.finfo(float).tiny

EXPLANATIONS = {
    "not-normalized": "W is used in place of D^-½·W·D^-½.",
    "stopped-early": "An iteration is stopped before it has converged. Tighten its tolerance, "
    "or allow it more steps. Rescaling the scores to sum to 1 does not make up for them.",
    "diverged": "An iteration diverges. Jacobi's method and fixed steps need not converge on "
    "these equations; conjugate gradients and Gauss-Seidel do.",
}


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

    overlap = _overlap(x, error, residual, b)
    if overlap < _ORTHOGONAL:
        return True
    if U.sum() < _FEWEST_FOR_A_LIKENESS:
        return False

    # Sweeps leave the residual in the slowest modes of the walk on U. It is then far smaller
    # than the error, and two more steps of the walk keep its direction.
    loops = model.W.diagonal()
    strength = np.maximum(model.degrees - loops, _TINY)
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


class Run(NamedTuple):
    """The iterates of one way to run an estimator's usual iteration, and how it departs from it."""

    finding: Finding
    iterates: Iterator[Array]


def usual_runs(asked: Posed) -> Iterator[Run]:
    """Stationary iterations, from the starts and with the steps that libraries and people use."""
    method = asked.estimator.method
    columns = asked.y.shape[1] / (1 if sparse.issparse(asked.W) else _DENSE_SPEEDUP)
    if method not in _ITERATED or asked.W.size * max(1, columns) > _MOST_STEP_PRODUCTS:
        return
    Y = np.nan_to_num(asked.y)
    A, b = _system(asked)
    if method is CLAMPED:  # label propagation
        for guess in (0, 0.5, np.nanmean(asked.y, axis=0)):
            yield Run(Finding(), _iterates(A, b, np.where(asked.is_labeled[:, None], Y, guess)))
    if method is SPREADING:
        yield from _runs_of_spreading(asked)
    diagonal = A.diagonal()[:, None]
    if not (diagonal > 0).all():
        return
    start = Y if method is CLAMPED else 0 * Y
    if (diagonal != 1).any():
        yield Run(Finding(), _iterates(A, b, start, lambda R: R / diagonal))  # Jacobi
    if A.size > _MOST_SWEPT_WEIGHTS:
        return
    try:
        lower = splu(sparse.tril(A, format="csc"), "NATURAL", diag_pivot_thresh=0)
    except RuntimeError:  # A pivot is out of range.
        return
    yield Run(Finding(), _iterates(A, b, start, lower.solve))  # Gauss-Seidel


def _runs_of_spreading(asked: Posed) -> Iterator[Run]:
    """scikit-learn starts from Y and drops loops, NetworkX from 0, and PyTorch Geometric clips."""
    Y = np.nan_to_num(asked.y)
    for posed in (asked, *on_other_graphs(asked, ["dropped-diagonal"])):
        A, b = _system(posed)
        yield from (Run(posed.finding, _iterates(A, b, start)) for start in (Y, 0 * Y))
    clipped = Finding.of("clipped", "Each step is clipped to [0, 1].")
    for posed in (asked, *on_other_graphs(asked, ["ignored-weights"])):
        yield Run(posed.finding.then(clipped), _iterates(*_system(posed), Y, clips=True))
    A = sparse.eye_array(len(Y)) - asked.estimator.value * asked.W
    yield Run(Finding.of("not-normalized").then(clipped), _iterates(A, b, Y, clips=True))


def _system(asked: Posed) -> tuple[Weights, Array]:
    """The A and b with Af = b."""
    value = asked.estimator.value
    Y = np.nan_to_num(asked.y)
    identity = sparse.eye_array(len(Y), format="csr")
    degrees = asked.degrees[:, 0]
    if asked.estimator.method is SPREADING:
        return identity - value * asked.normalized(), (1 - value) * Y
    if asked.estimator.method is SOFT:
        return sparse.diags_array(asked.is_labeled + value * degrees) - value * asked.W, Y
    return identity - sparse.diags_array(~asked.is_labeled / degrees.clip(_TINY)) @ asked.W, Y


def _iterates(
    A: Weights, b: Array, F: Array, inverse: Map = np.asarray, *, clips: bool = False
) -> Iterator[Array]:
    """F ← F + inverse(b − AF), until no row changes in its leading digits or the work is spent."""
    steps = _affordable_steps(_STEP_COST * (A.size * F.shape[1] + _STEP_COST * F.size))
    for _ in range(max(steps, _FEWEST_STEPS)):
        before = F
        F = F + inverse(b - A @ F)
        if clips:
            F = F.clip(0, 1)
        yield F
        if not (abs(F - before) > _SETTLED * abs(F).max(axis=1, keepdims=True)).any():
            return


def is_conjugate_iterate(asked: Posed, target: Target) -> bool:
    """Whether the worst response is an iterate of conjugate gradients from zero."""
    if asked.estimator.method not in _ITERATED or len(asked.y) < _FEWEST_FOR_ORTHOGONALITY:
        return False
    A, B = _system(asked)
    worst = target.errors.argmax()
    x = np.nan_to_num(target.got[:, worst])
    error = x - np.nan_to_num(target.true[:, worst])
    b = B[:, worst]
    residual = A @ error
    if asked.estimator.method is CLAMPED:  # The symmetric system is Δ_UU·f_U = W_UL·y.
        if distance(error[asked.is_labeled], 0) > target.slack[worst]:
            return False
        x = x - b
        b = ~asked.is_labeled * (asked.W @ b)
        residual *= asked.degrees[:, 0]
    return bool(x.any()) and _overlap(x, error, residual, b) < _ORTHOGONAL


def _overlap(x: Array, error: Array, residual: Array, b: Array) -> float:
    """|x·r| over the size of its terms.

    Conjugate gradients from zero keep x ⊥ r, whatever the preconditioner. For another x,
    x·r = b·e + e·r has the size of its terms.
    """
    size_of_terms = max(np.linalg.norm(b * error), 10 * error @ residual)
    return float(abs(x @ residual) / size_of_terms)
