"""The careful route to the joint fit: eliminate on K = ΔS as if it were a graph's Laplacian.

K has zero row sums, so H is fixed by its entries off the diagonal and by each row's leak to the
labels and the penalty. Weak links survive in that form. Some of the weights −K_ij are negative,
so the error is measured, by solving again with the weights disturbed.
"""

import math
from dataclasses import replace

import numpy as np

from jhf_ref.float64.harmonic.clamped import averaging_error
from jhf_ref.float64.joint.delta_s import delta_s
from jhf_ref.float64.limits import EPSILON, SMALLEST_NORMAL
from jhf_ref.float64.linalg.arrays import largest
from jhf_ref.float64.linalg.gth import Elimination, eliminate
from jhf_ref.float64.system import ILL_CONDITIONED, Solution, System, Verdict
from jhf_ref.validation import Array

_TRIALS = 3
_WITNESSES = 4


def solve_by_signed_gth(system: System, penalty: Array) -> Verdict:
    """Decide the inertia of H from H ± τ(Δ_UU + γI), where τ covers round-off, and solve."""
    everyone, U = np.arange(system.n), system.unlabeled
    weights = -delta_s(system.graph, everyone, from_laplacian=True).symmetric()[U]
    W, tau = system.graph.block(U, everyone), (system.n + 64) * EPSILON
    negative = _negative_pivots(system, weights + tau * W, penalty * (1 + tau))
    below = _solve(system, weights - tau * W, penalty * (1 - tau))
    indefinite = bool(negative)
    if below is None or negative != below[0]:
        return Verdict(indefinite, None)
    random = np.random.default_rng(0)
    reach = 32 * EPSILON * (W + np.abs(weights) + SMALLEST_NORMAL * (weights != 0))
    trials = [
        _solve(system, weights + reach * random.uniform(-1, 1, W.shape), penalty, random)
        for _ in range(_TRIALS)
    ]
    solution = _measured(system, _solve(system, weights, penalty), below, trials)
    return Verdict(indefinite, solution and replace(solution, saddle=indefinite))


def _solve(
    system: System, weights: Array, penalty: Array, shake: np.random.Generator | None = None
) -> tuple[int, Array] | None:
    """The number of negative pivots and Y, from the U rows of −K; None if elimination fails.

    With `shake` the factor is disturbed too, as round-off in the substitutions disturbs it. No
    change of weights shows that error where Y is nearly constant.
    """
    if (factor := _factor(system, weights, penalty)) is None:
        return None
    if shake:
        factor.R[...] *= shake.uniform(1 - 8 * EPSILON, 1 + 8 * EPSILON, factor.R.shape)
    return factor.negative_pivots, system.Y(factor.solve(weights[:, system.labeled] @ system.Y_L))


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
    if (factor := _factor(system, weights, penalty)) is None:
        return None
    if not factor.negative_pivots:
        return 0
    suspects = np.flatnonzero(factor.signs < 0)[:_WITNESSES]
    vectors = factor.backward(1.0 * (np.arange(len(penalty))[:, None] == suspects)).T
    borne_out = any(_energy(system, weights, penalty, x / largest(x)) < 0 for x in vectors)
    return factor.negative_pivots if borne_out else None


def _energy(system: System, weights: Array, penalty: Array, x: Array) -> float:
    """xᵀHx. An edge within U stands in two rows of `weights`."""
    steps = x[:, None] - system.on_U(x)
    terms = (weights * steps * steps).sum(axis=0)
    return float(terms[system.labeled].sum() + terms[system.unlabeled].sum() / 2 + penalty * x @ x)


def _measured(
    system: System,
    central: tuple[int, Array] | None,
    below: tuple[int, Array],
    trials: list[tuple[int, Array] | None],
) -> Solution | None:
    """The central solution, with an error estimate from its distance to the others."""
    runs = [run[1] for run in (central, below, *trials) if run and run[0] == below[0]]
    if len(runs) < 2 + _TRIALS or largest(np.array(runs)) == math.inf:
        return None
    Y, smooth = runs[0], system.graph.smooth
    moves = [4 * (runs[1] - Y), *(4 * math.sqrt(system.n) * (run - Y) for run in runs[2:])]
    rounding = 2 * averaging_error(system)
    Y_error = largest(np.hstack(moves)) + rounding * largest(Y)
    error = largest(smooth(np.hstack(moves))) + rounding * max(1.0, largest(smooth(np.abs(Y))))
    return Solution(Y, smooth(Y), Y_error, error, ILL_CONDITIONED)
