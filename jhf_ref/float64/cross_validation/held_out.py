"""Each estimator's fits at the labels that a fold hides, and which route gives them.

A fold is an array F of positions among the labels, and its `Solution` has a row for each.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from jhf_ref.errors import JhfError, NoMinimizerError, NotUniqueError
from jhf_ref.float64 import limits
from jhf_ref.float64.cross_validation.bordered import BorderedFolds
from jhf_ref.float64.cross_validation.together import iterate_on_folds
from jhf_ref.float64.engine import solve
from jhf_ref.float64.harmonic import reduced_to_labels
from jhf_ref.float64.joint.cholesky import delta_s
from jhf_ref.float64.joint.gamma_path import cheapest_first
from jhf_ref.float64.system import Route, Solution, SolverOptions, System
from jhf_ref.methods import JOINT, Estimator
from jhf_ref.validation import Array

# For each γ, the fit of each fold that shared work has given.
_Shared = dict[float, list[Solution | None]]


def refitted(
    system: System, folds: list[Array], estimators: list[Estimator], options: SolverOptions
) -> list[list[Solution]]:
    """One fit for each fold and each value of a method's parameter.

    For a harmonic method on a dense graph U is eliminated once, which leaves each fold the
    semi-supervised graph.
    """
    error = None
    if estimators[0].method.is_harmonic:
        system = _dense_if_cheaper(system, len(folds) * len(estimators), len(system.labeled))
        if not system.graph.is_sparse:
            system, error = reduced_to_labels(system)
    settings = list(product(estimators, folds))
    fits = system.each_fit(lambda each: _alone(system, *each, options), settings)
    if error is not None:
        fits = [replace(x, route=Route.FOLDS_REDUCED, error=x.error + error) for x in fits]
    return [fits[i * len(folds) : (i + 1) * len(folds)] for i in range(len(estimators))]


def joint(
    system: System, folds: list[Array], grid: list[float], options: SolverOptions
) -> Iterator[tuple[float, list[Solution] | JhfError]]:
    """Each distinct γ, with its folds' fits or the refusal that marks it.

    The folds share their work where that is accurate and shows every class. Any other is a fit of
    its own.
    """
    finite = {gamma for gamma in grid if gamma < math.inf}
    tolerance = max(options.tolerance, limits.good_enough(system.n))
    system = _dense_if_cheaper(system, len(folds) * len(finite))
    shared: _Shared = {gamma: [None] * len(folds) for gamma in grid}
    if finite and system.unlabeled.size and folds[0].size:
        share = _share_an_iteration if system.graph.is_sparse else _share_factors
        shared |= share(system, folds, finite, tolerance)

    # In decreasing order: below a γ that has no minimizer, none has one.
    settings = list(product(sorted(shared, reverse=True), range(len(folds))))
    unbounded: dict[int, NoMinimizerError] = {}

    def outcome(place: int) -> Solution | JhfError:
        first = min(unbounded.copy(), default=place)
        if first < place:
            return unbounded[first]
        gamma, fold = settings[place]
        estimator = Estimator(JOINT, gamma)
        try:
            return shared[gamma][fold] or _alone(system, estimator, folds[fold], options)
        except NoMinimizerError as refusal:
            return unbounded.setdefault(place, refusal)
        except NotUniqueError as refusal:
            return refusal

    outcomes = system.each_fit(outcome, range(len(settings)))
    first = min(unbounded, default=len(settings))
    for start in range(0, len(settings), len(folds)):
        own = outcomes[start : start + len(folds)]
        fits = [each for each in own if isinstance(each, Solution)]
        refusals = [each for each in own if isinstance(each, JhfError)]
        if first < start + len(folds):
            refusals = [unbounded[first]]
        yield settings[start][0], refusals[0] if refusals else fits


def _share_an_iteration(
    system: System, folds: list[Array], gammas: set[float], tolerance: float
) -> _Shared:
    shared: _Shared = {gamma: [None] * len(folds) for gamma in gammas}
    batch = min(len(folds), limits.FOLD_ENTRIES // (system.n * system.Y_L.shape[1]))
    if batch < 2:
        return shared
    for start in range(0, len(folds), batch):
        span = slice(start, start + batch)
        for gamma, found in iterate_on_folds(system, folds[span], gammas, tolerance).items():
            shared[gamma][span] = found
    return shared


@np.errstate(all="ignore")
def _share_factors(
    system: System, folds: list[Array], gammas: set[float], tolerance: float
) -> _Shared:
    shared: _Shared = {gamma: [None] * len(folds) for gamma in gammas}
    K = delta_s(system.graph, np.arange(system.n))
    for shifts in cheapest_first(K.block(system.unlabeled), len(gammas)):
        unsure = [gamma for gamma in gammas if not all(shared[gamma])]
        if not unsure:
            break
        bordered = BorderedFolds(system, K, shifts, folds, tolerance)
        for gamma in unsure:
            shared[gamma] = bordered.solve(gamma, shared[gamma])
    return shared


def _dense_if_cheaper(system: System, solves: int, order: int = 0) -> System:
    """One decomposition serves all folds and values, and leaves each a system of this `order`."""
    if not system.graph.is_sparse or system.n > limits.RESCUED_SPARSE_VERTICES:
        return system
    entries_read = solves * (system.Y_L.shape[1] + 1) * system.graph.W.nnz
    dense_cost = system.n**3 + solves * order**3
    return system.dense() if entries_read * limits.ITERATION_COST > dense_cost else system


def _alone(system: System, estimator: Estimator, F: Array, options: SolverOptions) -> Solution:
    """One fold's fit, from a solve of its own."""
    return solve(estimator, system.hiding(F), options).at(system.labeled[F])
