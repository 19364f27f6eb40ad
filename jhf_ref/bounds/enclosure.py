"""Which proof encloses a fit: its residual, the reference on a small graph, or an assumption."""

import logging
import math
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from jhf_ref import reference
from jhf_ref.bounds.balls import EPSILON, Ball, up
from jhf_ref.bounds.residual import ResidualProof
from jhf_ref.errors import (
    InvalidInputError,
    NoMinimizerError,
    NotCertifiedError,
    NotUniqueError,
    UnreachableWarning,
    silenced,
)
from jhf_ref.float64.limits import checked_problem
from jhf_ref.float64.proposal import Proposal
from jhf_ref.options import Method, checked_method, estimator
from jhf_ref.problem import Problem
from jhf_ref.validation import (
    Array,
    Weights,
    checked_gamma,
    is_stored_sparse,
    refuse_past,
    vertex_count,
)

MAX_DENSE_VERTICES = 10_000
MAX_SPARSE_VERTICES = 10_000_000
MAX_SPARSE_ENTRIES = 100_000_000
MAX_REFERENCE_VERTICES = 2_000
_WORTH_ASSUMING = 1_000  # A proved bound is kept unless it is this many times too wide.
_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Enclosure:
    """The true fit is within `radius` of `f` at every vertex, if all of `assumes` is true.

    `f` is shaped like y, and NaN where nothing determines it. `radius` may be infinite.
    """

    f: Array
    radius: float
    assumes: tuple[str, ...] = ()


def enclose(
    W: Any, y: Any, gamma: float = 0, *, method: Method = "joint", accuracy: float = 1e-11
) -> Enclosure:
    """The true fit, to `accuracy` times the largest label if that can be proved.

    The arguments and the refusals are those of the estimators.
    """
    method, gamma = checked_method(method), checked_gamma(gamma)
    return enclose_problem(provable_problem(W, y), gamma, method, accuracy)


def provable_problem(W: Any, y: Any) -> Problem:
    """The validated input. A proof takes more memory than a fit, so its limits are lower."""
    n, instead = vertex_count(W), "verify each component on its own"
    if is_stored_sparse(W):
        refuse_past(n, MAX_SPARSE_VERTICES, "vertices", instead)
        refuse_past(getattr(W, "nnz", 0), MAX_SPARSE_ENTRIES, "stored weights", instead)
    else:
        refuse_past(n, MAX_DENSE_VERTICES, "vertices in a dense W", "pass a sparse matrix")
    return checked_problem(W, y)


@np.errstate(all="ignore")
def enclose_problem(problem: Problem, gamma: float, method: Method, accuracy: float) -> Enclosure:
    """`enclose`, for input that has been checked."""
    if method not in ("joint", "clamped", "supervised"):
        raise InvalidInputError(f"no bound is known for the {method} method")
    # Dividing by a power of two brings each response's largest label into [1, 2).
    units = np.ldexp(1.0, np.frexp(np.abs(problem.Y_L).max(axis=0))[1] - 1)
    part = replace(problem.reachable_part, Y_L=problem.Y_L / units)

    def restored(f: Ball, *assumes: str) -> Enclosure:
        elsewhere = 0.0 if method == "joint" and gamma > 0 else np.nan
        whole = np.full((problem.n, len(units)), elsewhere)
        sizes = units * part.Y_L.any(axis=0)  # Labels of zero have the fit zero, exactly.
        whole[~problem.unreachable], radius = f.high * sizes, float(np.max(f.spread * sizes))
        # Either product may have underflowed.
        radius += 2 * math.ulp(0.0) * bool(part.Y_L.any())
        is_finite = np.isfinite(f.spread).all() and not np.isinf(whole).any()
        return Enclosure(problem.shaped_like_y(whole), radius if is_finite else math.inf, assumes)

    if method == "supervised":
        return restored(_averages(part.W[:, part.labeled], part.Y_L))
    if method == "clamped" and not part.unlabeled.size:
        return restored(Ball(part.y))
    if method == "joint" and (gamma == math.inf or not part.unlabeled.size):
        return restored(_averages(part.W, np.nan_to_num(part.y)))

    enough = accuracy * float(np.abs(problem.Y_L).max())
    penalty = gamma if method == "joint" else None
    try:
        _log.info("solving")
        proof = ResidualProof(part, penalty, Proposal(problem, penalty))
    except (NoMinimizerError, NotUniqueError):
        # These refusals are float64's own. On a small graph the reference can prove or lift them.
        if found := _by_reference(problem, gamma, method):
            return found
        raise
    best = replace(restored(Ball(np.nan_to_num(proof.f.high))), radius=math.inf)
    for bound in proof.proved_bounds():
        best = min(best, restored(proof.refined(bound, accuracy / 4)), key=lambda e: e.radius)
        if best.radius <= enough:
            return best
    if found := _by_reference(problem, gamma, method):
        return found
    if best.radius <= _WORTH_ASSUMING * max(enough, EPSILON * float(units.max())):
        return best
    for bound, assumption in proof.assumed_bounds():
        found = restored(proof.refined(bound, accuracy / 4), assumption)
        if (best := min(best, found, key=lambda e: e.radius)).radius <= enough:
            break
    return best


def _averages(weights: Weights, Y: Array) -> Ball:
    """Each row's average of Y, whose entries are below 2; NaN for a row with no weight."""
    weights = sparse.csr_array(weights, copy=True)
    lengths = np.diff(weights.indptr)
    # With its largest weight near 1, a row neither overflows nor loses more than TINY.
    exponents = np.frexp(weights.max(axis=1).toarray())[1]
    weights.data = np.ldexp(weights.data, -np.repeat(exponents, lengths))
    averages = (weights @ Y) / weights.sum(axis=1)[:, None]
    return Ball(averages, 0.0, up(2 * (lengths[:, None] + 2) * EPSILON))


def _by_reference(problem: Problem, gamma: float, method: Method) -> Enclosure | None:
    """Ball arithmetic at any precision, which copes with weak links and near singularity."""
    if problem.n > MAX_REFERENCE_VERTICES:
        return None
    _log.info("solving again with jhf.reference")
    with suppress(NotCertifiedError), silenced(UnreachableWarning):
        fit = estimator(reference, method, gamma)(problem.W, problem.y, digits=20)
        f = fit.f.astype(float)
        rounding = 2 * EPSILON * np.nanmax(np.abs(f)) + 2 * math.ulp(0.0)
        radius = float(2 * float(fit.radius) + rounding)
        if not problem.Y_L.any():  # Labels of zero have the fit zero, exactly.
            f, radius = 0 * f, 0.0
        return Enclosure(problem.shaped_like_y(f), radius)
    return None
