"""Each estimator's fits at the labels that a fold hides."""

import math
from collections.abc import Iterator

import numpy as np

from jhf_ref.errors import JhfError, NoMinimizerError, NotUniqueError
from jhf_ref.float64.cross_validation.bordered import BorderedFolds, HeldOut
from jhf_ref.float64.harmonic.clamped import reduced_to_labels, solve_clamped, solve_supervised
from jhf_ref.float64.joint.delta_s import delta_s
from jhf_ref.float64.joint.routes import Options, solve_joint
from jhf_ref.float64.joint.shifts import cheapest_first
from jhf_ref.float64.system import Solution, System
from jhf_ref.validation import Array


def supervised(system: System, folds: list[Array]) -> list[HeldOut]:
    return [_at(solve_supervised(system.hiding(F)), system.labeled[F]) for F in folds]


def clamped(system: System, folds: list[Array]) -> list[HeldOut]:
    """U is eliminated once, which leaves each fold a problem on the semi-supervised graph."""
    system, error = (system, 0.0) if system.graph.is_sparse else reduced_to_labels(system)
    return [_at(solve_clamped(system.hiding(F)), system.labeled[F], error) for F in folds]


def joint(
    system: System, folds: list[Array], grid: list[float], options: Options
) -> Iterator[tuple[float, list[HeldOut] | JhfError]]:
    """Each distinct γ, with its folds' fits or the refusal that marks it."""
    finite = {gamma for gamma in grid if gamma < math.inf}
    shared = _from_one_decomposition(system, folds, finite, options.tolerance)
    unbounded = None
    # In decreasing order: below a γ that has no minimizer, none has one.
    for gamma in sorted(set(grid), reverse=True):
        known = shared.get(gamma, [None] * len(folds))
        try:
            yield gamma, unbounded or _completed(system, folds, gamma, options, known)
        except NoMinimizerError as refusal:
            yield gamma, (unbounded := refusal)
        except NotUniqueError as refusal:
            yield gamma, refusal


def _from_one_decomposition(
    system: System, folds: list[Array], gammas: set[float], tolerance: float
) -> dict[float, list[HeldOut | None]]:
    found: dict[float, list[HeldOut | None]] = {gamma: [None] * len(folds) for gamma in gammas}
    if system.graph.is_sparse or not (gammas and system.unlabeled.size and folds[0].size):
        return found
    K = delta_s(system.graph, np.arange(system.n))
    for shifts in cheapest_first(K.block(system.unlabeled), len(gammas)):
        if unsure := [gamma for gamma in gammas if not all(found[gamma])]:
            with np.errstate(all="ignore"):
                bordered = BorderedFolds(system, K, shifts, folds, tolerance)
                for gamma in unsure:
                    pairs = zip(found[gamma], bordered.solve(gamma), strict=True)
                    found[gamma] = [old or new for old, new in pairs]
    return found


def _completed(
    system: System, folds: list[Array], gamma: float, options: Options, known: list[HeldOut | None]
) -> list[HeldOut]:
    """The `known` fits, and one solve for each fold that has none."""
    refusals, fits = [], []
    for F, fit in zip(folds, known, strict=True):
        try:
            fits.append(
                fit or _at(solve_joint(system.hiding(F), gamma, options), system.labeled[F])
            )
        except NotUniqueError as refusal:
            refusals.append(refusal)  # A later fold may yet have no minimizer, which says more.
    if refusals:
        raise refusals[0]
    return fits


def _at(solution: Solution, vertices: Array, earlier_error: float = 0.0) -> HeldOut:
    return HeldOut(solution.f[vertices], solution.error + earlier_error, solution.cause)
