"""The joint estimator: which route solves a system, and when it is refused."""

import math
from dataclasses import dataclass, replace

import numpy as np

from jhf_ref.errors import NoMinimizerError, NotUniqueError
from jhf_ref.float64 import limits
from jhf_ref.float64.harmonic.clamped import averaging_error
from jhf_ref.float64.joint import sparse as iterative
from jhf_ref.float64.joint import twins
from jhf_ref.float64.joint.cholesky import lowest_eigenvalue, solve_by_cholesky
from jhf_ref.float64.joint.pseudoinverse import solve_by_pseudoinverse
from jhf_ref.float64.joint.signed_gth import solve_by_signed_gth
from jhf_ref.float64.system import Solution, System, Verdict
from jhf_ref.validation import Array


@dataclass(frozen=True)
class Options:
    """What the caller accepts in place of an accurate, unique minimizer."""

    limit: bool = False
    saddle: bool = False
    tolerance: float = 0.0  # A held-out fit this accurate is not solved again on its own.


def solve_joint(system: System, gamma: float, options: Options) -> Solution:
    """Proposition 12, or the refusal that applies."""
    if gamma == math.inf or not system.unlabeled.size:
        Y = system.Y(0.0)
        return Solution(Y, system.graph.smooth(Y), 0.0, averaging_error(system))
    # The routes judge their own results, overflow included.
    with np.errstate(all="ignore"):
        verdict = _decide(system, gamma, options)
    if verdict.indefinite and not options.saddle:
        raise _no_minimizer(system, gamma)
    if verdict.solution is None:
        raise _not_unique(gamma)
    return verdict.solution


def _decide(system: System, gamma: float, options: Options) -> Verdict:
    first = twins.first_twins(system)
    if (first == np.arange(system.n)).all():
        verdict = _best_route(system, np.full(len(system.unlabeled), gamma), options)
    else:
        verdict = _with_twins_merged(system, gamma, first, options)
    singular = verdict.solution is None and (options.saddle or not verdict.indefinite)
    if singular and gamma == 0 and options.limit:
        solution = solve_by_pseudoinverse(system.dense())
        return Verdict(solution.saddle, solution)
    return verdict


def _with_twins_merged(system: System, gamma: float, first: Array, options: Options) -> Verdict:
    merged, place, factors = twins.merged(system, first)
    verdict = _best_route(merged, gamma * factors, options)
    if gamma == 0 and not options.limit and (options.saddle or not verdict.indefinite):
        raise _twins_error(system, first)
    if found := verdict.solution:
        return Verdict(verdict.indefinite, replace(found, Y=found.Y[place], f=found.f[place]))
    return verdict


def _best_route(system: System, gammas: Array, options: Options) -> Verdict:
    """Try the routes from the fastest on, for a penalty of `gammas` on the unlabeled vertices."""
    penalty = system.graph.scaled(gammas)
    if system.graph.is_sparse:
        fast = iterative.by_iteration(system, penalty, options.saddle)
    else:
        fast = solve_by_cholesky(system, penalty)
    if (fast.indefinite and not options.saddle) or (fast.solution and fast.solution.is_accurate):
        return fast
    if system.graph.is_sparse:
        too_large = system.n > limits.RESCUED_SPARSE_VERTICES
        return fast if too_large else _best_route(system.dense(), gammas, options)
    careful = solve_by_signed_gth(system, penalty)
    if fast.solution and not (careful.solution and careful.solution.error < fast.solution.error):
        return fast
    return careful


def _not_unique(gamma: float) -> NotUniqueError:
    remedy = "a larger γ" if gamma else 'γ > 0, singular="limit"'
    return NotUniqueError(
        f"(ΔS)_UU + γI is singular to round-off at γ = {gamma:g}: rows of W are dependent or "
        f"nearly so, or γ is at the threshold of a graph that is not PSD; use {remedy} or "
        "jhf.reference"
    )


def _twins_error(system: System, first: Array) -> NotUniqueError:
    twin = np.flatnonzero(first != np.arange(len(first)))[0]
    i, j = sorted(system.vertices[[first[twin], twin]])
    return NotUniqueError(
        f"(ΔS)_UU is singular: the unlabeled vertices {i} and {j} have duplicate rows in W; "
        'use γ > 0 or singular="limit"'
    )


def _no_minimizer(system: System, gamma: float) -> NoMinimizerError:
    lowest = iterative.lowest_eigenvalue if system.graph.is_sparse else lowest_eigenvalue
    threshold = max(-lowest(system) / system.graph.scale, gamma)
    return NoMinimizerError(
        f"the objective has no minimizer at γ = {gamma:g}, because W is not PSD: γ must exceed "
        f"{threshold:.6g}; allow_saddle=True returns the paper's formula, which is a saddle point"
    )
