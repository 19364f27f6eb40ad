"""Section 7's cross-validation over the graph and the method's parameter."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from jhf_ref.errors import InvalidInputError, JhfWarning, silenced
from jhf_ref.float64.cross_validation.scores import validated
from jhf_ref.float64.system import SolverOptions
from jhf_ref.methods import Method, estimator_of
from jhf_ref.selection.graphs import NO_AXIS, Axis, Graph, LazyGraph, NeighborKernel
from jhf_ref.selection.responses import Classes, Response
from jhf_ref.selection.rough import RoughFits
from jhf_ref.validation import Array, Weights, real_array

Cell: TypeAlias = tuple[int, int]
Progress: TypeAlias = Callable[[str], None]

_WHOLE_GRID_ROWS = 500  # Up to here one decomposition for each graph scores every γ in no time.
_TRIED_LAST = 2  # the smallest values of a default grid, since a small γ takes the most steps
_WORTH_A_STEP = 0.1  # standard errors
_USABLE_ERROR = 1e-3
_ROUGHLY = SolverOptions(tolerance=1e-6)  # More would cost a solve for each fold and small γ.


@dataclass(frozen=True, eq=False)
class Grid:
    """`settings` of the graph's parameter and `values` of the method's; one NaN if there is none.

    `distance` is from the typical pair, in factors of 2 for the first and of 10 for the second.
    """

    settings: Array
    values: Array
    distance: Array
    is_default: bool

    @classmethod
    def of(cls, graph: Graph, method: Method, setting: Any, value: Any) -> "Grid":
        """The values given, or where there are None, values taken from the graph's own scale."""
        across = _axis(graph.settings, setting, graph.parameter) if graph.parameter else NO_AXIS
        down = _parameter_axis(graph, method, value)
        if graph.parameter and not (np.isfinite(across.values) & (across.values > 0)).all():
            cause = f"{graph.parameter} must be positive and finite, not {setting!r}"
            raise InvalidInputError(cause)
        with np.errstate(divide="ignore"):
            steps = np.log2(across.values / across.typical), np.log10(down.values / down.typical)
        distance = np.add.outer(*(np.nan_to_num(abs(step), posinf=np.inf) for step in steps))
        return cls(across.values, down.values, distance, setting is None and value is None)


@dataclass(frozen=True, eq=False)
class Scores:
    """`losses` has shape (settings, values, hidden labels), with NaN where nothing was scored."""

    grid: Grid
    folds: list[Array]
    losses: Array
    no_minimizer: Array

    @property
    def error(self) -> Array:
        return np.asarray(self.losses.mean(axis=2))

    @property
    def standard_error(self) -> Array:
        return np.asarray(self.losses.std(axis=2) / np.sqrt(self.losses.shape[2]))

    def ranking(self, standard_errors_tied: float = 0, *, paired: bool = False) -> list[Cell]:
        """Every setting, best first. Of those tied with the least error, the most typical wins.

        The standard error is that of the least, or if `paired`, of each one's difference from it.
        """
        losses = self.losses.reshape(self.grid.distance.size, -1)
        error = np.nan_to_num(losses.mean(axis=1), nan=np.inf)
        best = error.argmin()
        spread = (losses - losses[best] if paired else losses[[best]]).std(axis=1)
        margin = standard_errors_tied * np.nan_to_num(spread) / np.sqrt(losses.shape[1])
        ranks = np.where(error <= error[best] + margin, error[best], error)
        order = np.lexsort((self.grid.distance.ravel(), ranks))
        return [divmod(int(cell), len(self.grid.values)) for cell in order]


def score_grid(
    graph: Graph,
    response: Response,
    method: Method,
    grid: Grid,
    folds: list[Array],
    progress: Progress,
) -> Scores:
    """Hide each fold's labels, keep its rows in the graph, and score the hidden labels."""
    shape = grid.distance.shape
    losses = np.full((*shape, sum(map(len, folds)) or 1), np.nan)
    scores = Scores(grid, folds, losses, np.zeros(shape, dtype=bool))
    if not folds:
        return scores
    hidden = np.concatenate(folds)
    weights = lru_cache(maxsize=1)(graph.weights)

    def score_in_full(b: int, cells: slice) -> None:
        W = weights(grid.settings[b])
        Y = response.held_out_columns
        held_out, usable, no_minimizer = held_out_fits(W, Y, method, grid.values[cells], folds)
        found = response.losses(response.held_out_fit(held_out, folds), hidden)
        losses[b, cells] = np.where(usable[:, None], found, np.nan)
        scores.no_minimizer[b, cells] = no_minimizer

    @lru_cache(maxsize=1)
    def rough_fits(b: int) -> RoughFits:
        assert isinstance(graph, NeighborKernel | LazyGraph)
        return RoughFits(*graph.products(grid.settings[b]), response.held_out_columns, folds)

    def score_cell(b: int, g: int) -> None:
        if method.needs_psd:
            rough = rough_fits(b).at(grid.values[g])
            if rough is None:
                return
            if rough.has_signs or not isinstance(response, Classes):
                losses[b, g] = response.losses(response.held_out_fit(rough.f, folds), hidden)
                return
        score_in_full(b, slice(g, g + 1))

    is_long = method.parameter and grid.is_default and len(response.y) > _WHOLE_GRID_ROWS
    with silenced(JhfWarning):  # The final fit warns for itself.
        if is_long and isinstance(graph, NeighborKernel | LazyGraph):
            _compass_search(scores, score_cell, progress)
        else:
            for b in range(len(grid.settings)):
                progress(f"cross-validating: graph {b + 1} of {len(grid.settings)}")
                score_in_full(b, slice(None))
    return scores


def held_out_fits(
    W: Weights, Y: Array, method: Method, values: Array, folds: list[Array]
) -> tuple[Array, Array, Array]:
    """At each value: the fits in the folds' order, if they are usable, if there is no minimizer."""
    result = validated(W, Y, np.nan_to_num(values, posinf=np.inf), folds, method, _ROUGHLY)
    fits = result.predictions[:, np.searchsorted(result.labeled, np.concatenate(folds))]
    return fits, result.error_estimate <= _USABLE_ERROR, result.no_minimizer


def _compass_search(
    scores: Scores, score_cell: Callable[[int, int], None], progress: Progress
) -> None:
    """Score the cells around the best so far, at strides of 2 and then 1, while the error falls.

    References
    ----------
    Kolda, Lewis and Torczon, "Optimization by Direct Search" (2003), as cited by pagmo's solver.
    """
    grid = scores.grid
    tried = set[Cell]()

    def score(cells: list[Cell]) -> bool:
        """Score the new ones, and say whether that lowered the least error enough to go on."""
        before = scores.ranking()[0]
        for b, g in cells:
            if (b, g) not in tried and 0 <= b < len(grid.settings) and 0 <= g < len(grid.values):
                tried.add((b, g))
                progress(f"cross-validating: setting {len(tried)} of at most {grid.distance.size}")
                score_cell(b, g)
        gain = scores.error[before] - scores.error[scores.ranking()[0]]
        return bool(gain > _WORTH_A_STEP * scores.standard_error[before])

    b, g = scores.ranking()[0]
    score([(b, g)])
    if scores.error[b, g] == 0:  # Nothing can beat the most typical setting.
        return
    # An error rate can be level over a range of values and fall beyond it, so try the whole range.
    score([(b, other) for other in range(len(grid.values) - 1, _TRIED_LAST - 1, -2)])
    for stride in (2, 1):
        is_falling = True
        while is_falling:
            b, g = scores.ranking()[0]
            around = [(b, g + stride), (b, g - stride), (b + stride, g), (b - stride, g)]
            is_falling = score([cell for cell in around if cell[1] >= _TRIED_LAST])
    # The best γ falls with the bandwidth, so search diagonally.
    b, g = scores.ranking()[0]
    while 0 < g <= _TRIED_LAST and score([(b, g - 1), (b - 1, g - 1)]):
        b, g = scores.ranking()[0]


def _parameter_axis(graph: Graph, method: Method, given: Any) -> Axis:
    own = method.parameter
    if not own:
        return NO_AXIS
    if method.needs_psd:  # Which γ have a minimizer depends on the graph.
        return _axis(graph.gammas, given, own.name)
    values = np.array(own.grid) * graph.unit**own.dimension
    axis = _axis(Axis(values, values[len(values) // 2]), given, own.name)
    for value in axis.values:
        estimator_of(method, **{own.name: value})
    return axis


def _axis(default: Axis, given: Any, name: str) -> Axis:
    if given is None:
        return default
    values = np.atleast_1d(real_array(given, name)).astype(float)
    if values.ndim != 1 or not values.size or not (values >= 0).all():
        raise InvalidInputError(f"{name} must be one or more nonnegative numbers, not {given!r}")
    return Axis(np.unique(values), default.typical)
