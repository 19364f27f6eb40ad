"""Which route the joint estimator takes and why, and when it refuses.

| W | first | if that is not accurate |
|---|---|---|
| dense | `cholesky`, with `refinement` | `signed_gth`, which keeps weak links, slowly |
| dense and large | `preconditioned`, which forms no matrix | as a smaller one |
| sparse | `sparse`, which forms no matrix | as a dense graph, if it is small enough |

Before either, unlabeled vertices with equal rows of W are merged. A singular H goes to the
`pseudoinverse` if the limit is wanted.
"""

import math
from dataclasses import replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Context

import numpy as np

from jhf_ref.errors import NoMinimizerError, NotUniqueError, Remedy
from jhf_ref.float64 import limits
from jhf_ref.float64.joint.cholesky import solve_by_cholesky, threshold_by_eigenvalue
from jhf_ref.float64.joint.preconditioned import solve_by_preconditioning
from jhf_ref.float64.joint.pseudoinverse import solve_by_pseudoinverse
from jhf_ref.float64.joint.signed_gth import solve_by_signed_gth
from jhf_ref.float64.joint.sparse import solve_by_iteration, threshold_by_lanczos
from jhf_ref.float64.linalg.arrays import largest
from jhf_ref.float64.scaled_graph import ScaledGraph
from jhf_ref.float64.system import Route, Solution, SolverOptions, System, Verdict
from jhf_ref.problem import first_copies
from jhf_ref.validation import Array

_DOWN = Context(6, ROUND_FLOOR)
_UP = Context(6, ROUND_CEILING)


def solve_joint(system: System, gamma: float, options: SolverOptions) -> Solution:
    """Proposition 12, or the refusal that applies."""
    if gamma == math.inf or not system.unlabeled.size:
        Y = system.Y(0.0)
        return Solution(Route.AVERAGE, system.graph.smooth(Y), system.averaging_error, Y=Y)

    # A vertex's edge to its duplicate weighs as much as its loop, which rules out most vertices.
    graph = system.graph
    U = system.unlabeled
    first = first_copies(graph.W, U[graph.strongest[U] >= graph.loops[U]])
    copies = np.flatnonzero(first != np.arange(system.n))
    merged, place, factors = _merged(system, first)
    with np.errstate(all="ignore"):  # The routes judge their own results, overflow included.
        indefinite, found = _first_accurate_route(merged, gamma * factors, options)
        if indefinite and not options.saddle:
            raise _no_minimizer(system, gamma)
        if gamma == 0 and copies.size and not options.limit:
            i, j = sorted(system.vertices[[first[copies[0]], copies[0]]])
            raise NotUniqueError(
                f"(ΔS)_UU is singular: the unlabeled vertices {i} and {j} have duplicate rows in W",
                Remedy.LARGER_GAMMA,
                Remedy.LIMIT,
            )
        if found and copies.size:
            return replace(found, Y=found.Y[place], f=found.f[place], correct=None)
        if found is None and gamma == 0 and options.limit:
            found = solve_by_pseudoinverse(system.dense())
            if found.saddle and not options.saddle:
                raise _no_minimizer(system, gamma)
    if found is None:
        raise NotUniqueError(
            f"(ΔS)_UU + γI is singular to round-off at γ = {gamma:g}: rows of W are dependent or "
            "nearly so, or γ is at the threshold of a graph that is not PSD",
            Remedy.LARGER_GAMMA,
            *([] if gamma else [Remedy.LIMIT]),
            Remedy.REFERENCE,
        )
    return found


def _first_accurate_route(system: System, gammas: Array, options: SolverOptions) -> Verdict:
    """Try the routes from the fastest on, for a penalty of `gammas` on the unlabeled vertices."""
    enough = max(limits.good_enough(system.n), options.tolerance)

    def settles(verdict: Verdict) -> bool:
        if verdict.indefinite and not options.saddle:
            return True
        return verdict.solution is not None and verdict.solution.error <= enough

    penalty = system.graph.scaled(gammas)
    if system.graph.is_sparse:
        iterated = solve_by_iteration(system, penalty, options)
        if settles(iterated) or system.n > limits.RESCUED_SPARSE_VERTICES:
            return iterated
        system = system.dense()
    if quick := solve_by_preconditioning(system, penalty, enough):
        return Verdict(False, quick)
    factored = solve_by_cholesky(system, penalty, enough)
    if settles(factored):
        return factored
    if factored.solution:  # Its factor would hold memory that the elimination needs.
        factored = Verdict(factored.indefinite, replace(factored.solution, correct=None))
    eliminated = solve_by_signed_gth(system, penalty)
    if factored.solution is None or eliminated.solution is None:
        return factored if factored.solution else eliminated
    if factored.solution.error <= eliminated.solution.error:
        return factored
    if factored.indefinite and eliminated.indefinite:
        return Verdict(True, _better_saddle(factored.solution, eliminated.solution))
    return eliminated


def _better_saddle(factored: Solution, eliminated: Solution) -> Solution:
    """LAPACK's, if the elimination's error bar holds it, with the estimate that follows.

    On a graph with light loops a pivot that is a sum of signed weights cancels. Then LAPACK has
    more digits, although its own estimate is the cruder.
    """
    apart = largest(factored.f - eliminated.f)
    Y_apart = largest(factored.Y - eliminated.Y)
    if not (apart <= eliminated.error and Y_apart <= eliminated.Y_error):
        return eliminated
    error = min(factored.error, eliminated.error + apart)
    Y_error = min(factored.Y_error, eliminated.Y_error + Y_apart)
    return replace(factored, error=error, Y_error=Y_error)


def _no_minimizer(system: System, gamma: float) -> NoMinimizerError:
    threshold = threshold_by_lanczos if system.graph.is_sparse else threshold_by_eigenvalue
    low, high = np.maximum(np.array(threshold(system)) / system.graph.scale, gamma).tolist()
    needed = f"{low:.6g}"
    if needed != f"{high:.6g}":
        lower = float(_DOWN.create_decimal(low))
        upper = float(_UP.create_decimal(high))
        needed = f"a threshold of at least {lower:.6g}, and any γ above {upper:.6g} is safe"
    return NoMinimizerError(
        f"the objective has no minimizer at γ = {gamma:g}, because W is not PSD: γ must exceed "
        f"{needed}",
        Remedy.LARGER_GAMMA,
        Remedy.SADDLE,
    )


def _merged(system: System, first: Array) -> tuple[System, Array, Array]:
    """The system with duplicates made one vertex, each vertex's place in it, and the factors for γ.

    Duplicates get equal responses at every γ > 0, so merging them changes no fit.
    """
    if (first == np.arange(system.n)).all():
        return system, first, np.ones(len(system.unlabeled))
    kept, place, sizes = np.unique(first, return_inverse=True, return_counts=True)
    shrink = min(1.0, system.graph.scale)
    W = system.graph.W[np.ix_(kept, kept)] * (shrink * sizes[:, None]) * sizes
    graph = ScaledGraph(W.tocsr().sorted_indices() if system.graph.is_sparse else W)
    smaller = replace(
        system,
        graph=graph,
        labeled=place[system.labeled],
        units=system.units_at(kept),
        vertices=system.vertices[kept],
        read=None if system.read is None else place[system.read],
    )
    return smaller, place, shrink * sizes[smaller.unlabeled]
