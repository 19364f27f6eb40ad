"""The joint fit by GTH elimination on K = ΔS, as if that were a graph's Laplacian.

K has zero row sums, so H is fixed by its entries off the diagonal and by each row's leak to the
labels and the penalty. Weak links survive in that form. Some of the weights −K_ij are negative,
so the error is measured, by solving again with the weights disturbed.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from jhf_ref.float64.joint.cholesky import delta_s
from jhf_ref.float64.linalg.arrays import largest
from jhf_ref.float64.linalg.gth import Elimination, eliminate
from jhf_ref.float64.rounding import EPSILON, PERTURBATION, SAMPLING_MARGIN, SMALLEST_NORMAL
from jhf_ref.float64.system import ILL_CONDITIONED, Route, Solution, System, Verdict
from jhf_ref.validation import Array

_TRIALS = 3
_WITNESSES = 4


class _Solved(NamedTuple):
    Y: Array
    negative_pivots: int
    underflow: float


def solve_by_signed_gth(system: System, penalty: Array) -> Verdict:
    """Decide the inertia of H from H ± τ(Δ_UU + γI), where τ covers round-off, and solve."""
    everyone = np.arange(system.n)
    U = system.unlabeled
    weights = -delta_s(system.graph, everyone, from_laplacian=True).symmetric()[U]
    # Forming an entry of K sums n terms. The rest of τ keeps the trials below within these ends.
    W = system.graph.block(U, everyone)
    tau = system.n * EPSILON + 2 * PERTURBATION
    negative = _negative_pivots(system, weights + tau * W, penalty * (1 + tau))
    indefinite = bool(negative)

    random = np.random.default_rng(0)
    reach = PERTURBATION * (W + np.abs(weights) + np.where(weights != 0, SMALLEST_NORMAL, 0.0))

    def solutions() -> Iterator[_Solved | None]:
        """At the lower end, for H itself, and for H disturbed at random."""
        yield _solve(system, weights - tau * W, penalty * (1 - tau))
        yield _solve(system, weights, penalty)
        for _ in range(_TRIALS):
            moved = weights + reach * random.uniform(-1, 1, W.shape)
            yield _solve(system, moved, penalty, random)

    runs: list[_Solved] = []
    for found in solutions():
        if found is None or found.negative_pivots != negative or largest(found.Y) == math.inf:
            return Verdict(indefinite, None)
        runs.append(found)

    # Random errors of n terms add up to √n times one, and errors of one sign to n times.
    below, Y, *trials = (run.Y for run in runs)
    random_moves = [math.sqrt(system.n) * (trial - Y) for trial in trials]
    moves = SAMPLING_MARGIN * np.hstack([below - Y, *random_moves])
    smooth = system.graph.smooth
    rounding = 2 * system.averaging_error  # of K_UL·Y_L, and of SY
    Y_error = largest(moves) + rounding * largest(Y)
    error = largest(smooth(moves)) + rounding * max(1.0, largest(smooth(np.abs(Y))))
    solution = Solution(Route.SIGNED_GTH, smooth(Y), error, ILL_CONDITIONED, Y, Y_error, indefinite)
    return Verdict(indefinite, replace(solution, underflow=max(run.underflow for run in runs)))


def _solve(
    system: System, weights: Array, penalty: Array, random: np.random.Generator | None = None
) -> _Solved | None:
    """From the U rows of −K; None if elimination fails.

    With `random` the factor is disturbed too, as round-off in the substitutions disturbs it. No
    change of weights shows that error where Y is nearly constant.
    """
    factor = _factor(system, weights, penalty)
    if factor is None:
        return None
    if random:
        # An entry of R stands four times in the solve with RᵀR: twice in the pivot, twice beside.
        factor.R[...] *= random.uniform(1 - PERTURBATION / 4, 1 + PERTURBATION / 4, factor.R.shape)
    Y = system.Y(factor.solve(weights[:, system.labeled] @ system.Y_L))
    return _Solved(Y, factor.negative_pivots, factor.underflow(system.graph.degrees.max()))


def _factor(system: System, weights: Array, penalty: Array) -> Elimination | None:
    leak = weights[:, system.labeled].sum(axis=1) + penalty
    try:
        return eliminate(weights.take(system.unlabeled, axis=1), leak)
    except np.linalg.LinAlgError:
        return None


def _negative_pivots(system: System, weights: Array, penalty: Array) -> int | None:
    """Their number, or None if elimination fails or none is borne out.

    Without pivoting, round-off can grow past τ and turn a pivot negative. So one counts as evidence
    only if the energy of its vector, summed afresh over the edges, is negative too.
    """
    factor = _factor(system, weights, penalty)
    if factor is None:
        return None
    if not factor.negative_pivots:
        return 0
    suspects = np.flatnonzero(factor.signs < 0)[:_WITNESSES]
    unit_vectors = np.equal.outer(np.arange(len(penalty)), suspects).astype(float)
    vectors = factor.backward(unit_vectors).T
    borne_out = any(_energy(system, weights, penalty, x / largest(x)) < 0 for x in vectors)
    return factor.negative_pivots if borne_out else None


def _energy(system: System, weights: Array, penalty: Array, x: Array) -> float:
    """xᵀHx. An edge within U stands in two rows of `weights`."""
    steps = x[:, None] - system.on_U(x)
    terms = (weights * steps * steps).sum(axis=0)
    return float(terms[system.labeled].sum() + terms[system.unlabeled].sum() / 2 + penalty * x @ x)
