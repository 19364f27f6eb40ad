"""Section 7's cross-validation over the graph and the method's parameter."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from jhf_ref.errors import JhfWarning, silenced
from jhf_ref.float64.cross_validation.scores import validated
from jhf_ref.float64.system import SolverOptions
from jhf_ref.methods import Method
from jhf_ref.selection.compass import CompassSearch
from jhf_ref.selection.graphs import Graph, LazyGraph, NeighborKernel
from jhf_ref.selection.grid import Cell, Grid, Scores
from jhf_ref.selection.responses import Classes, Response
from jhf_ref.selection.rough import RoughFits
from jhf_ref.validation import Array, Weights

Progress: TypeAlias = Callable[[str], None]

_WHOLE_GRID_ROWS = 500  # Up to here one decomposition for each graph scores every γ in no time.
_USABLE_ERROR = 1e-3
_ROUGHLY = SolverOptions(tolerance=1e-6)  # More would cost a solve for each fold and small γ.


@silenced(JhfWarning)  # The final fit warns for itself.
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
    hidden = sum(len(fold) for fold in folds)
    losses = np.full((*shape, max(hidden, 1)), np.nan)
    scores = Scores(grid, folds, losses, no_minimizer=np.zeros(shape, dtype=bool))
    if not folds:
        return scores
    scorer = _Scorer(graph, response, method, scores)
    is_long = method.parameter and grid.is_default and len(response.y) > _WHOLE_GRID_ROWS
    if is_long and isinstance(graph, NeighborKernel | LazyGraph):
        CompassSearch(scores, scorer.score_cell, progress).run()
        return scores
    for setting in range(len(grid.settings)):
        progress(f"cross-validating: graph {setting + 1} of {len(grid.settings)}")
        scorer.score_in_full(setting, slice(None))
    return scores


class HeldOut(NamedTuple):
    """For each value of the parameter: the fits in the folds' order, and what may rule them out."""

    fits: Array
    is_usable: Array
    no_minimizer: Array


def held_out_fits(
    W: Weights, Y: Array, method: Method, values: Array, folds: list[Array]
) -> HeldOut:
    result = validated(W, Y, np.nan_to_num(values, posinf=np.inf), folds, method, _ROUGHLY)
    fits = result.predictions[:, np.searchsorted(result.labeled, np.concatenate(folds))]
    return HeldOut(fits, result.error_estimate <= _USABLE_ERROR, result.no_minimizer)


class _Scorer:
    """Fills in `scores`. It keeps the last setting's graph, which the next cell often shares."""

    def __init__(self, graph: Graph, response: Response, method: Method, scores: Scores) -> None:
        self._response = response
        self._method = method
        self._scores = scores
        settings = scores.grid.settings

        @lru_cache(maxsize=1)
        def weights(setting: int) -> Weights:
            return graph.weights(settings[setting])

        @lru_cache(maxsize=1)
        def rough_fits(setting: int) -> RoughFits:
            assert isinstance(graph, NeighborKernel | LazyGraph)
            W, diagonal = graph.products(settings[setting])
            return RoughFits(W, diagonal, response.held_out_columns, scores.folds)

        self._weights = weights
        self._rough_fits = rough_fits

    def score_in_full(self, setting: int, cells: slice) -> None:
        scores = self._scores
        W = self._weights(setting)
        Y = self._response.held_out_columns
        found = held_out_fits(W, Y, self._method, scores.grid.values[cells], scores.folds)
        losses = self._losses(found.fits)
        scores.losses[setting, cells] = np.where(found.is_usable[:, None], losses, np.nan)
        scores.no_minimizer[setting, cells] = found.no_minimizer

    def score_cell(self, cell: Cell) -> None:
        """By a rough fit where that will do. A joint cell that is too slow for one has no score."""
        if self._method.is_joint:
            rough = self._rough_fits(cell.setting).at(self._scores.grid.values[cell.value])
            if rough is None:
                return
            if rough.has_signs or not isinstance(self._response, Classes):
                self._scores.losses[cell] = self._losses(rough.f)
                return
        self.score_in_full(cell.setting, slice(cell.value, cell.value + 1))

    def _losses(self, held_out: Array) -> Array:
        folds = self._scores.folds
        f = self._response.held_out_fit(held_out, folds)
        return self._response.losses(f, np.concatenate(folds))
