"""Each estimator's fits at the labels that a fold hides, and which route gives them.

A fold is an array F of positions among the labels, and its `Solution` has a row for each.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.linalg import lapack

from jhf_ref.errors import JhfError, NoMinimizerError, NotUniqueError
from jhf_ref.float64 import limits
from jhf_ref.float64.engine import solve
from jhf_ref.float64.equations import JointEquations
from jhf_ref.float64.harmonic import reduced_to_labels
from jhf_ref.float64.iteration import ROUGH, inverse_norm
from jhf_ref.float64.joint.cholesky import PROBES, DeltaS, delta_s, probes
from jhf_ref.float64.joint.gamma_path import Shifts, cheapest_first
from jhf_ref.float64.joint.sparse import known_rough_norm
from jhf_ref.float64.linalg.arrays import largest, product
from jhf_ref.float64.linalg.krylov import NegativeCurvatureError, conjugate_gradients
from jhf_ref.float64.rounding import NEUMANN_LIMIT, SAMPLING_MARGIN, factorization_error
from jhf_ref.float64.system import Route, Solution, SolverOptions, System
from jhf_ref.float64.tails import doubt
from jhf_ref.float64.tails import steps as tails
from jhf_ref.methods import JOINT, Estimator
from jhf_ref.validation import Array


def refitted(
    system: System, folds: list[Array], estimators: list[Estimator], options: SolverOptions
) -> Iterator[list[Solution]]:
    """One fit for each fold and each value of a method's parameter.

    For a harmonic method on a dense graph U is eliminated once, which leaves each fold the
    semi-supervised graph.
    """
    error = None
    if estimators[0].method.is_harmonic:
        system = _dense_if_cheaper(system, len(folds) * len(estimators), len(system.labeled))
        if not system.graph.is_sparse:
            system, error = reduced_to_labels(system)
    for estimator in estimators:
        fits = [_alone(system, F, estimator, options) for F in folds]
        if error is not None:
            fits = [replace(x, route=Route.FOLDS_REDUCED, error=x.error + error) for x in fits]
        yield fits


def joint(
    system: System, folds: list[Array], grid: list[float], options: SolverOptions
) -> Iterator[tuple[float, list[Solution] | JhfError]]:
    """Each distinct γ, with its folds' fits or the refusal that marks it.

    The folds share their work where that is accurate and shows every class. Any other is a fit of
    its own.
    """
    finite = {gamma for gamma in grid if gamma < math.inf}
    shared: dict[float, list[Solution | None]] = {gamma: [None] * len(folds) for gamma in grid}
    tolerance = max(options.tolerance, limits.good_enough(system.n))
    system = _dense_if_cheaper(system, len(folds) * len(finite))
    can_share = finite and system.unlabeled.size and folds[0].size
    if can_share and system.graph.is_sparse:
        batch = max(1, limits.FOLD_ENTRIES // (system.n * system.Y_L.shape[1]))
        for start in range(0, len(folds), batch):
            span = slice(start, start + batch)
            for gamma, found in iterate_on_folds(system, folds[span], finite, tolerance).items():
                shared[gamma][span] = found
    elif can_share:
        K = delta_s(system.graph, np.arange(system.n))
        for shifts in cheapest_first(K.block(system.unlabeled), len(finite)):
            if unsure := [gamma for gamma in finite if not all(shared[gamma])]:
                with np.errstate(all="ignore"):
                    bordered = BorderedFolds(system, K, shifts, folds, tolerance)
                    for gamma in unsure:
                        pairs = zip(shared[gamma], bordered.solve(gamma), strict=True)
                        shared[gamma] = [old or new for old, new in pairs]

    unbounded: JhfError | None = None
    # In decreasing order: below a γ that has no minimizer, none has one.
    for gamma in sorted(shared, reverse=True):
        singular = None
        fits: list[Solution] = []
        for F, known in zip(folds, shared[gamma], strict=True):
            if unbounded:
                break
            try:
                fits.append(known or _alone(system, F, Estimator(JOINT, gamma), options))
            except NoMinimizerError as refusal:
                unbounded = refusal
            except NotUniqueError as refusal:
                singular = singular or refusal  # A later fold may yet have no minimizer.
        yield gamma, unbounded or singular or fits


def _dense_if_cheaper(system: System, solves: int, order: int = 0) -> System:
    """One decomposition serves all folds and values, and leaves each a system of this `order`."""
    if not system.graph.is_sparse or system.n > limits.RESCUED_SPARSE_VERTICES:
        return system
    entries_read = solves * (system.Y_L.shape[1] + 1) * system.graph.W.nnz
    dense_cost = system.n**3 + solves * order**3
    return system.dense() if entries_read * limits.ITERATION_COST > dense_cost else system


def _alone(system: System, F: Array, estimator: Estimator, options: SolverOptions) -> Solution:
    """One fold's fit, from a solve of its own."""
    return _at(solve(estimator, system.hiding(F), options), system.labeled[F])


def _at(whole: Solution, rows: Array) -> Solution:
    return Solution(
        whole.route,
        whole.f[rows],
        whole.error,
        whole.cause,
        wide=whole.wide and whole.wide[rows],
        has_classes=whole.has_classes,
    )


class BorderedFolds:
    """The joint fits of all folds of a dense graph, from solves with the whole problem's H alone.

    Hiding the labels F borders H with their rows of K, and eliminating U leaves a system of order
    |F|. U is in the coordinates of `shifts`.
    """

    def __init__(
        self, system: System, K: DeltaS, shifts: Shifts, folds: list[Array], tolerance: float
    ) -> None:
        self.system, self.shifts, self.folds = system, shifts, folds
        self.tolerance = tolerance
        L, U, graph = system.labeled, system.unlabeled, system.graph
        K_L, S_L = K.columns(L), graph.block(L, np.arange(system.n)) / graph.degrees[L, None]
        self.K_LL, self.S_LL, self.row_scale_L = K_L[L], S_L[:, L], K.row_scale[L]
        turned = np.asfortranarray(shifts.into(np.hstack([K_L[U], S_L[:, U].T])))
        self.K_UL, self.S_LU = turned[:, : len(L)], turned[:, len(L) :].T
        self.probes_L, self.probes_U = np.vsplit(probes(system.n), [len(L)])
        self.kept = [system.hiding(F).Y(0.0)[L] for F in folds]
        self.right_sides = [-product(self.K_UL, Y_L) for Y_L in self.kept]

    def solve(self, gamma: float) -> list[Solution | None]:
        """The fit of each fold, or None where it is not surely an accurate minimizer."""
        penalty = float(self.system.graph.scaled(gamma))
        if (solve := self.shifts.solver(penalty)) is None:
            return [None] * len(self.folds)
        probes_U = self.probes_U * (self.shifts.row_scale + penalty)[:, None]
        coupling, responses = solve(self.K_UL), solve(probes_U)
        solved = np.hsplit(solve(np.hstack(self.right_sides)), len(self.folds))
        return [
            self._fold(F, Y_L, penalty, coupling[:, F], np.hstack([responses, Y_U]))
            for F, Y_L, Y_U in zip(self.folds, self.kept, solved, strict=True)
        ]

    def _fold(self, F: Array, Y_L: Array, gamma: float, X: Array, x_U: Array) -> Solution | None:
        """Given X = H⁻¹K_UF, and H⁻¹ times the U rows of the probes and of the right-hand side."""
        K_FU, K_FL = self.K_UL[:, F].T, self.K_LL[F]
        probes_F = self.probes_L[F] * (self.row_scale_L[F, None] + gamma)
        sides = np.hstack([probes_F, -product(K_FL, Y_L)]) - product(K_FU, x_U)
        complement = K_FL[:, F] + gamma * np.eye(len(F)) - product(K_FU, X)
        _, x_F, failed = lapack.dposv(complement, sides)
        if failed:
            return None
        x_U = x_U - product(X, x_F)
        smoothed = product(self.S_LL[np.ix_(F, F)], x_F) + product(self.S_LU[F], x_U)
        f = smoothed[:, PROBES:] + product(self.S_LL[F], Y_L)
        error = self._error(x_F, x_U, smoothed)
        found = Solution(Route(f"folds/{self.shifts.name}"), f, error)
        has_classes = doubt.keeps_held_out_classes(self.system, found, self.system.labeled[F])
        return found if has_classes and error <= self.tolerance else None

    def _error(self, x_F: Array, x_U: Array, smoothed: Array) -> float:
        """As in `solve_and_estimate`, with the root mean square of Y_U, which Q preserves."""
        noise = factorization_error(self.system.n)
        if not noise * max(largest(x_F[:, :PROBES]), largest(x_U[:, :PROBES])) < NEUMANN_LIMIT:
            return math.inf
        Y_U = largest(np.linalg.norm(x_U[:, PROBES:], axis=0)) / math.sqrt(len(x_U))
        size = max(largest(self.system.Y_L), largest(x_F[:, PROBES:]), Y_U)
        # Round-off enters twice: in the solves with H, and in the complement.
        return 2 * size * (noise * largest(smoothed[:, :PROBES]) + self.system.averaging_error)


@np.errstate(all="ignore")
def iterate_on_folds(
    system: System, folds: list[Array], gammas: set[float], tolerance: float
) -> dict[float, list[Solution]]:
    """The joint fits of all folds of a sparse graph, as the columns of one iteration.

    That costs a fraction of as many solves. Going down in γ, each solution starts the next. The
    sweep ends where W does not show H to be definite, or the diagonal preconditions it badly.
    """
    graph, k = system.graph, system.Y_L.shape[1]
    free = np.column_stack([system.hiding(F).on_U(np.ones(1)) > 0 for F in folds])
    Y, probes = np.hstack([system.hiding(F).Y(0.0) for F in folds]), np.zeros(free.shape)
    found: dict[float, list[Solution]] = {}
    for gamma in sorted(gammas, reverse=True):
        H = JointEquations(graph, free, np.full((graph.n, 1), graph.scaled(gamma)))
        A, A_k = H.operator, replace(H, free=np.repeat(free, k, axis=1)).operator
        if (rough_norm := known_rough_norm(H)) == math.inf:
            break
        iterate = partial(conjugate_gradients, precondition=A.jacobi)
        try:
            ones = A.scale * free
            steps = limits.BLOCK_TRIAL_STEPS
            probes += iterate(A, ones - A.apply(probes), ROUGH / 2, max_steps=steps)
            gain = SAMPLING_MARGIN * (inverse_norm(A, probes, ones) + rough_norm) + 1
            if not 2 * gain * A.noise < tolerance:
                break
            steps = limits.step_limit(graph.n, graph.W.nnz)
            Y += iterate(A_k, -A_k.apply(Y), tolerance / gain / 2, max_steps=steps)
        except NegativeCurvatureError:
            break
        if not (error := gain * A_k.residual(Y, 0 * Y)) <= tolerance:
            break
        f = graph.smooth(Y)
        found[gamma] = []
        for number, F in enumerate(folds):
            own = slice(number * k, (number + 1) * k)
            whole = Solution(Route.FOLDS_ITERATION, f[:, own], error, Y=Y[:, own], Y_error=error)
            found[gamma].append(_at(tails.joint(system.hiding(F), gamma, whole), system.labeled[F]))
    return found
