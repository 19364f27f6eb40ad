"""Section 7's cross-validation over the graph and γ: the grid, its scores, and the choice."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from jhf_ref.errors import InvalidInputError, JhfWarning, silenced
from jhf_ref.float64.cross_validation.scores import validated
from jhf_ref.float64.system import Options
from jhf_ref.options import Method
from jhf_ref.selection.graphs import NO_AXIS, Axis, Graph
from jhf_ref.selection.responses import Response
from jhf_ref.validation import Array, Weights, real_array

_USABLE_ERROR = 1e-3
_ROUGHLY = Options(tolerance=1e-6)  # More digits would cost one solve for each fold and small γ.


@dataclass(frozen=True, eq=False)
class Grid:
    """Values of the graph's parameter and of γ; an axis that does not apply holds one NaN.

    `distance` is from the typical pair, in factors of 2 for the first and of 10 for the second.
    """

    settings: Array
    gammas: Array
    distance: Array

    @classmethod
    def of(cls, graph: Graph, method: Method, setting: Any, gamma: Any) -> "Grid":
        """The values given, or where there are None, values taken from the graph's own scale."""
        across = _axis(graph.settings, setting, graph.parameter) if graph.parameter else NO_AXIS
        down = _axis(graph.gammas, gamma, "gamma") if method == "joint" else NO_AXIS
        if graph.parameter and not (np.isfinite(across.values) & (across.values > 0)).all():
            cause = f"{graph.parameter} must be positive and finite, not {setting!r}"
            raise InvalidInputError(cause)
        with np.errstate(divide="ignore"):
            steps = np.log2(across.values / across.typical), np.log10(down.values / down.typical)
        distance = np.add.outer(*(np.nan_to_num(abs(step), posinf=np.inf) for step in steps))
        return cls(across.values, down.values, distance)


@dataclass(frozen=True, eq=False)
class Scores:
    """Arrays of shape (settings, gammas), with NaN where nothing could be scored."""

    grid: Grid
    folds: list[Array]
    error: Array
    standard_error: Array
    no_minimizer: Array

    def ranking(self, standard_errors_tied: float) -> list[tuple[int, int]]:
        """Every setting, best first. Of those tied with the least error, the most typical wins."""
        error = np.nan_to_num(self.error, nan=np.inf).ravel()
        best = error.argmin()
        margin = standard_errors_tied * np.nan_to_num(self.standard_error.flat[best])
        order = np.lexsort((self.grid.distance.ravel(), np.maximum(error, error[best] + margin)))
        return [divmod(int(cell), len(self.grid.gammas)) for cell in order]

    def as_table(self, parameter: str | None) -> dict[str, Array]:
        settings, gammas = np.meshgrid(self.grid.settings, self.grid.gammas, indexing="ij")
        return {
            "bandwidth": np.full(settings.size, np.nan),
            parameter or "bandwidth": settings.ravel(),
            "gamma": gammas.ravel(),
            "error": self.error.ravel(),
            "standard_error": self.standard_error.ravel(),
        }


def score_grid(
    graph: Graph,
    response: Response,
    method: Method,
    grid: Grid,
    folds: list[Array],
    progress: Callable[[int, int], None],
) -> Scores:
    """Hide each fold's labels, keep its rows in the graph, and score the hidden labels."""
    error, standard_error = np.full((2, *grid.distance.shape), np.nan)
    no_minimizer = np.zeros(grid.distance.shape, dtype=bool)
    for b, setting in enumerate(grid.settings if folds else []):
        progress(b + 1, len(grid.settings))
        # The final fit warns for itself, and the settings that lose are of no concern.
        with silenced(JhfWarning):
            W = graph.weights(setting)
            losses, no_minimizer[b] = _losses(W, response, method, grid.gammas, folds)
        error[b] = losses.mean(axis=1)
        standard_error[b] = losses.std(axis=1) / np.sqrt(losses.shape[1])
    return Scores(grid, folds, error, standard_error, no_minimizer)


def _losses(
    W: Weights, response: Response, method: Method, gammas: Array, folds: list[Array]
) -> tuple[Array, Array]:
    """The loss of each hidden label at each γ, and the mask of γ with no minimizer."""
    grid = gammas if method == "joint" else [0.0]
    result = validated(W, response.held_out_columns, grid, folds, method, _ROUGHLY)
    losses = response.losses(result.predictions, folds)
    usable = result.error_estimate <= _USABLE_ERROR
    return np.where(usable[:, None], losses, np.nan), result.no_minimizer


def _axis(default: Axis, given: Any, name: str) -> Axis:
    if given is None:
        return default
    values = np.atleast_1d(real_array(given, name)).astype(float)
    if values.ndim != 1 or not values.size or not (values >= 0).all():
        raise InvalidInputError(f"{name} must be one or more nonnegative numbers, not {given!r}")
    return Axis(np.unique(values), default.typical)
