"""The joint fits of all folds of a sparse graph, as the columns of one iteration."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from jhf_ref.float64 import limits
from jhf_ref.float64.equations import JointEquations
from jhf_ref.float64.iteration import ROUGH, diagonal_steps, inverse_norm
from jhf_ref.float64.joint.sparse import known_rough_norm
from jhf_ref.float64.linalg.krylov import NegativeCurvatureError, conjugate_gradients
from jhf_ref.float64.rounding import SAMPLING_MARGIN
from jhf_ref.float64.system import Route, Solution, System
from jhf_ref.float64.tails import steps as tails
from jhf_ref.validation import Array


@np.errstate(all="ignore")
def iterate_on_folds(
    system: System, folds: list[Array], gammas: set[float], tolerance: float
) -> dict[float, list[Solution]]:
    """The held-out fits at as many γ as this can reach, from the largest down.

    It takes a third to a half of the time of a solve for each fold. Each solution starts the next.
    It ends where W does not show H to be definite, or a factor for each fold is quicker.
    """
    graph = system.graph
    k = system.Y_L.shape[1]
    hiding = [system.hiding(F) for F in folds]
    free = np.column_stack([~each.is_labeled for each in hiding])
    Y = np.hstack([each.Y(0.0) for each in hiding])
    probes = np.zeros(free.shape)
    found: dict[float, list[Solution]] = {}
    trial_steps = min(limits.BLOCK_TRIAL_STEPS, diagonal_steps(JointEquations.of(system), k))
    for gamma in sorted(gammas, reverse=True):
        H = JointEquations(graph, free, np.full((graph.n, 1), graph.scaled(gamma)))
        A = H.operator  # with a column for each fold
        A_k = replace(H, free=np.repeat(free, k, axis=1)).operator  # and for each response
        rough_norm = known_rough_norm(H)
        if rough_norm == math.inf:
            break
        iterate = partial(conjugate_gradients, precondition=A.jacobi)
        try:
            ones = A.scale * free
            probes += iterate(A, ones - A.apply(probes), ROUGH / 2, max_steps=int(trial_steps))
            gain = SAMPLING_MARGIN * (inverse_norm(A, probes, ones) + rough_norm) + 1
            if not 2 * gain * A.noise < tolerance:
                break
            steps = limits.step_limit(graph.n, graph.W.nnz)
            Y += iterate(A_k, -A_k.apply(Y), tolerance / gain / 2, max_steps=steps)
        except NegativeCurvatureError:
            break
        error = gain * A_k.residual(Y, 0 * Y)
        if not error <= tolerance:
            break
        f = graph.smooth(Y)
        found[gamma] = []
        for number, fold in enumerate(hiding):
            own = slice(number * k, (number + 1) * k)
            whole = Solution(Route.FOLDS_ITERATION, f[:, own], error, Y=Y[:, own], Y_error=error)
            found[gamma].append(tails.joint(fold, gamma, whole).at(system.labeled[folds[number]]))
    return found
