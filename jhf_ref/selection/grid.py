"""The settings that a search may try, and their cross-validated losses."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from jhf_ref.errors import InvalidInputError
from jhf_ref.methods import Method, estimator_of
from jhf_ref.selection.graphs import NO_AXIS, Axis, Graph
from jhf_ref.validation import Array, real_array


class Cell(NamedTuple):
    """A place in a `Grid`: the index of the graph's setting, and that of the method's value."""

    setting: int
    value: int

    def moved(self, settings: int = 0, values: int = 0) -> "Cell":
        return Cell(self.setting + settings, self.value + values)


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
        distance = np.add.outer(_distances(across, np.log2), _distances(down, np.log10))
        is_default = setting is None and value is None
        return cls(across.values, down.values, distance, is_default)

    def __contains__(self, cell: Cell) -> bool:
        return 0 <= cell.setting < len(self.settings) and 0 <= cell.value < len(self.values)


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
        return [Cell(*divmod(int(place), len(self.grid.values))) for place in order]


def _distances(axis: Axis, logarithm: np.ufunc) -> Array:
    """From the typical value; 0 on an axis that is only a NaN."""
    with np.errstate(divide="ignore"):
        steps = logarithm(axis.values / axis.typical)
    return np.asarray(np.nan_to_num(np.abs(steps), posinf=np.inf))


def _parameter_axis(graph: Graph, method: Method, given: Any) -> Axis:
    own = method.parameter
    if not own:
        return NO_AXIS
    if method.is_joint:  # Which γ have a minimizer depends on the graph.
        return _axis(graph.gammas, given, own.name)
    values = np.array(own.grid) * graph.unit ** (own.dimension or 0)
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
