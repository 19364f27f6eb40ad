"""Section 7's cross-validation over bandwidth and γ: the grid, its scores, and the choice."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from jhf_ref.errors import InvalidInputError, JhfWarning, silenced
from jhf_ref.estimators.learning.graphs import GivenGraph, Graph
from jhf_ref.estimators.learning.responses import Response
from jhf_ref.float64.cross_validation.scores import validated
from jhf_ref.float64.joint.routes import Options
from jhf_ref.options import Method
from jhf_ref.validation import Array, Weights, real_array

_BANDWIDTHS = 2.0 ** np.arange(-3, 3)  # times the graph's typical bandwidth
_GAMMAS = np.array([1e-4, 1e-3, 0.01, 0.03, 0.1, 0.3, 1, 3, 10])  # times the largest weight
_TYPICAL_GAMMA = 1.0
_USABLE_ERROR = 1e-3
_ROUGHLY = Options(tolerance=1e-6)  # More digits would cost one solve for each fold and small γ.


@dataclass(frozen=True, eq=False)
class Grid:
    """An axis that does not apply holds one NaN. `distance` is from the typical setting."""

    bandwidths: Array
    gammas: Array
    distance: Array

    @classmethod
    def of(cls, graph: Graph, method: Method, bandwidth: Any, gamma: Any) -> "Grid":
        """The values given, or where there are None, values taken from the graph's own scale."""
        bandwidths, from_typical = _bandwidth_axis(graph, bandwidth)
        gammas, from_typical_gamma = _gamma_axis(graph, gamma) if method == "joint" else _no_axis()
        return cls(bandwidths, gammas, np.add.outer(from_typical, from_typical_gamma))


@dataclass(frozen=True, eq=False)
class Scores:
    """Arrays of shape (bandwidths, gammas), with NaN where nothing could be scored."""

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

    def as_table(self) -> dict[str, Array]:
        bandwidths, gammas = np.meshgrid(self.grid.bandwidths, self.grid.gammas, indexing="ij")
        return {
            "bandwidth": bandwidths.ravel(),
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
    for b, bandwidth in enumerate(grid.bandwidths if folds else []):
        progress(b + 1, len(grid.bandwidths))
        # The final fit warns for itself, and the settings that lose are of no concern.
        with silenced(JhfWarning):
            W = graph.weights(bandwidth)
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


def _bandwidth_axis(graph: Graph, given: Any) -> tuple[Array, Array]:
    if isinstance(graph, GivenGraph):
        return _no_axis()
    typical = graph.typical_bandwidth
    bandwidths = typical * _BANDWIDTHS if given is None else _values(given, "bandwidth")
    if not (np.isfinite(bandwidths) & (bandwidths > 0)).all():
        raise InvalidInputError(f"bandwidth must be positive and finite, not {given!r}")
    return bandwidths, np.abs(np.log2(bandwidths / typical))


def _gamma_axis(graph: Graph, given: Any) -> tuple[Array, Array]:
    unit = float(graph.W.max()) if isinstance(graph, GivenGraph) else 1.0
    gammas = unit * _GAMMAS if given is None else _values(given, "gamma")
    if given is None and isinstance(graph, GivenGraph):
        # ΔS has no eigenvalue below −2·max(D), so this γ has a minimizer even if W is not PSD.
        safe = 3 * float(graph.W.sum(axis=1).max())
        gammas = np.append(gammas, safe) if safe > gammas[-1] else gammas
    with np.errstate(divide="ignore"):
        return gammas, np.abs(np.log10(gammas / (unit * _TYPICAL_GAMMA)))


def _no_axis() -> tuple[Array, Array]:
    return np.array([np.nan]), np.zeros(1)


def _values(given: Any, name: str) -> Array:
    values = np.atleast_1d(real_array(given, name)).astype(float)
    if values.ndim != 1 or not values.size or not (values >= 0).all():
        raise InvalidInputError(f"{name} must be one or more nonnegative numbers, not {given!r}")
    return np.unique(values)
