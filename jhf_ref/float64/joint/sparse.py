"""The joint fit on a large sparse graph, by a factor or conjugate gradients; MINRES at a saddle."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from jhf_ref.float64 import limits
from jhf_ref.float64.equations import JointEquations
from jhf_ref.float64.iteration import Solver, sampled_inverse_norm
from jhf_ref.float64.linalg.krylov import (
    NegativeCurvatureError,
    Operator,
    conjugate_gradients,
    least_ritz_value,
    minres,
)
from jhf_ref.float64.rounding import sum_error
from jhf_ref.float64.scaled_graph import ScaledGraph
from jhf_ref.float64.system import Definiteness, Route, Solution, SolverOptions, System, Verdict
from jhf_ref.validation import Array

_NOT_CONVERGED = (
    "the iteration on the sparse graph did not converge far enough, as happens at a small γ when "
    "the graph is weakly joined, far from its labels or nearly singular"
)
_PROMISED = 1e-10
_MAX_BOUNDED_NORM = 100  # Past this a bound costs more digits than a probe costs time.
_LIGHT_LOOPS = -0.999  # a dominance that a loop of 1/2000 of the degree gives
_STEPS_ON_W = 200
_LANCZOS_STEPS = 300
_EXACT_STEPS = 30  # An exact factor has only its own round-off to make up for.
# One probe of W serves every fold and every γ.
_INVERSE_NORM_OF_W: WeakKeyDictionary[ScaledGraph, float] = WeakKeyDictionary()


def solve_by_iteration(system: System, penalty: Array, options: SolverOptions) -> Verdict:
    """The fit, with how far H is known to be definite; or the verdict that it is not."""
    H = JointEquations.of(system, penalty)
    graph = system.graph
    steps = limits.step_limit(graph.n, graph.W.nnz)
    goal = max(_PROMISED, options.tolerance)
    established = dominance_bound(H) > H.operator.noise

    def solved(solver: Solver, rough_norm: float) -> Solution:
        Y, f, error = solver.extend(system.Y(0.0), rough_norm, goal)
        is_sure = established or (solver.name == "sparse_lu" and error < math.inf)
        route = Route(f"joint/{solver.name}")
        saddle = solver.name == "minres"
        how: Definiteness = "established" if is_sure else "estimated"
        found = Solution(route, f, error, _NOT_CONVERGED, Y, error, saddle, how, solver.solve)
        # A refined f is Y less its smoothing, which cancels unless the loop keeps a share of Y.
        has_loops = graph.dominance > _LIGHT_LOOPS
        return (
            replace(found, least_resolved=solver.least_resolved(rough_norm)) if has_loops else found
        )

    def minimized(solver: Solver) -> Solution:
        rough_norm = known_rough_norm(H)
        if rough_norm == math.inf and solver.inverse_norm < math.inf:
            rough_norm = sampled_inverse_norm(H.operator, H.free, solver.solve)
        return solved(solver, rough_norm)

    try:
        # Where W is nearly singular the iteration crawls, and an exact factor may be quicker.
        found = minimized(Solver.chosen(H, system.Y_L.shape[1], H.can_be_factored))
        is_factored = found.route == Route.SPARSE_LU
        enough = limits.good_enough(graph.n) if is_factored else limits.WARN_PAST
        if found.error > max(goal, enough) and H.can_be_factored():
            with suppress(np.linalg.LinAlgError):
                solve = partial(conjugate_gradients, H.operator, max_steps=min(steps, _EXACT_STEPS))
                solve = partial(solve, precondition=H.exact_inverse)
                exact = minimized(Solver.measured(H, "sparse_lu", solve))
                found = exact if exact.error <= found.error else found
        return Verdict(False, found)
    except NegativeCurvatureError:
        if not options.saddle:
            return Verdict(True, None)
        solver = Solver.measured(H, "minres", partial(minres, H.operator, max_steps=steps))
        return Verdict(True, solved(solver, sampled_inverse_norm(H.operator, H.free, solver.solve)))


def dominance_bound(H: JointEquations) -> float:
    """A number that is positive only if H is definite, from the diagonal dominance of W.

    W ⪰ μD gives H ⪰ μΔ_UU + γI, and Δ is at most twice its diagonal. So this bounds H below
    on rough vectors, in the operator's units.
    """
    mu = H.graph.dominance
    diagonal = H.graph.Delta_diagonal[:, None]
    held = (H.penalty + 2 * min(mu, 0) * diagonal) / H.operator.scale
    return max(mu, float(held[H.free.any(axis=1)].min()))


def known_rough_norm(H: JointEquations) -> float:
    """An estimate of ‖W⁻¹D‖∞, or infinity if W is not seen to be definite.

    H⁻¹ is about Δ⁻¹ + W⁻¹, and on rough vectors, which oscillate, the second term rules. A finite
    value is evidence that H is definite, as it is whenever W is.
    """
    bound = dominance_bound(H)
    if bound * _MAX_BOUNDED_NORM >= 1:
        return 1 / bound
    graph = H.graph
    if graph not in _INVERSE_NORM_OF_W:
        W = Operator(graph.times, graph.degrees[:, None], sum_error(graph.longest_row))
        solve = partial(conjugate_gradients, W, precondition=W.jacobi, max_steps=_STEPS_ON_W)
        try:
            _INVERSE_NORM_OF_W[graph] = sampled_inverse_norm(W, np.ones((graph.n, 1)), solve)
        except NegativeCurvatureError:
            _INVERSE_NORM_OF_W[graph] = math.inf
    return _INVERSE_NORM_OF_W[graph]


def threshold_by_lanczos(system: System) -> tuple[float, float]:
    """Bounds on −λ_min(K_UU), in the graph's units: a Ritz value, and one from W ⪰ μD.

    The eigenvalues of S are at least μ, so K ⪰ μ(1 − μ)D; and K ⪰ μΔ.
    """
    K = JointEquations.of(system, np.zeros(len(system.unlabeled)))
    graph = system.graph
    unit = graph.Delta_diagonal.max()
    mu = graph.dominance
    U = system.unlabeled
    start = np.random.default_rng(0).standard_normal(K.free.shape) * K.free
    ritz = least_ritz_value(lambda V: K.operator.apply(V) / unit, start, _LANCZOS_STEPS)
    safe = -mu * min((1 - mu) * graph.degrees[U].max(), 2 * graph.Delta_diagonal[U].max())
    # Each step of the recurrence can move a Ritz value by the round-off of one product.
    return unit * (-ritz - _LANCZOS_STEPS * K.operator.noise), safe * (1 + K.operator.noise)
