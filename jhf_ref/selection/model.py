"""Choose a setting and fit it: what the estimators and `jhf solve` have in common."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from jhf_ref import float64
from jhf_ref.errors import JhfWarning, NoMinimizerError, NotPsdWarning, NotUniqueError, silenced
from jhf_ref.methods import Estimator, Method
from jhf_ref.selection.graphs import Graph, LazyGraph
from jhf_ref.selection.grid import Cell, Grid, Scores
from jhf_ref.selection.responses import Classes, Response, dealt
from jhf_ref.selection.search import Progress, held_out_fits, score_grid
from jhf_ref.validation import Array, Weights

_REFITTED_ROWS = 1_000_000  # Leave-one-out costs a fit for each label.
_LEAST_GROUPS = 10


@dataclass(frozen=True, eq=False)
class Model:
    """A fit to `response.coded`, at the cell `chosen` of the grid."""

    graph: Graph
    response: Response
    estimator: Estimator
    search: Scores
    chosen: Cell
    fit: float64.Fit

    @property
    def setting(self) -> float:
        """The value of the graph's parameter, or NaN if it has none."""
        return float(self.search.grid.settings[self.chosen.setting])

    @cached_property
    @silenced(JhfWarning)  # `learn` has warned.
    def W(self) -> Weights:
        return self.graph.weights(self.setting)

    @property
    def parameters(self) -> dict[str, float]:
        """What was chosen, by name."""
        own = {self.graph.parameter: self.setting} if self.graph.parameter else {}
        return own | self.estimator.keywords

    @property
    def error_estimate(self) -> float:
        """Of `scores`, which with two classes are the difference of two columns of the fit."""
        return self.fit.error_estimate * (2 if self.fit.f.shape[1] == 2 else 1)

    def scores(self) -> Array:
        """The fit at each row, with NaN where no label reaches."""
        return self.response.scores(np.where(self.fit.unreachable[:, None], np.nan, self.fit.f))

    def completed(self) -> Array:
        """The response's `y` with its gaps filled in."""
        f = self.fit.f.copy()
        y = self.response.y
        f[self.fit.unreachable] = self.graph.extend_to_unreachable(self.fit, self.setting)
        return np.where(np.isnan(y), self.response.predictions(f), y)

    def extend(self, X: Any) -> Array:
        """Remark 5 for new cases, in the columns of the fit."""
        return self.graph.extend(self.fit, self.setting, X)

    @property
    def groups(self) -> list[Array]:
        """What `leave_one_out` hides at once: each label, or past a size, labels dealt in order."""
        labeled = self.response.labeled
        y = self.response.y
        count = max(_REFITTED_ROWS // len(y), _LEAST_GROUPS)
        return dealt(labeled[np.argsort(y[labeled], kind="stable")], count)

    @cached_property
    @silenced(JhfWarning)
    def leave_one_out(self) -> Array:
        """The fit at each label while its group is hidden; NaN if that has no usable value."""
        response = self.response
        groups = self.groups
        f = np.full_like(response.coded, np.nan)
        if len(groups) > 1:
            values = self.search.grid.values[[self.chosen.value]]
            Y = response.coded if isinstance(response, Classes) else response.held_out_columns
            (held_out,), usable, _ = held_out_fits(self.W, Y, self.estimator.method, values, groups)
            is_reached = (abs(held_out) > 0).any(axis=1, keepdims=True)
            found = response.held_out_fit(held_out, groups)
            f[np.concatenate(groups)] = np.where(is_reached & usable, found, np.nan)
        return f[response.labeled]

    def contradicted(self) -> Array:
        """The positions, among the labels, of those that the others contradict, worst first."""
        excess = self.response.excess(self.leave_one_out)
        return np.argsort(-excess, kind="stable")[: np.count_nonzero(excess > 0)]


def learn(
    graph: Graph,
    response: Response,
    method: Method,
    setting: Any,
    value: Any,
    folds: int | None,
    progress: Progress,
) -> Model:
    """Fit the best cell of `Grid.of`, or without any scores the most typical that has a fit."""
    grid = Grid.of(graph, method, setting, value)
    hidden = response.folds(folds) if folds else []
    search = score_grid(graph, response, method, grid, hidden, progress)
    refusals = []
    # On a plain graph no γ is typical enough to keep against a clear difference, label by label.
    for cell in search.ranking(response.standard_errors_tied, paired=isinstance(graph, LazyGraph)):
        estimator = Estimator(method, float(grid.values[cell.value]) if method.parameter else None)
        try:
            with silenced(NotPsdWarning):  # `graph_on_weights` has a surer test.
                fit = estimator.fit(
                    float64, graph.weights(grid.settings[cell.setting]), response.coded
                )
        except (NoMinimizerError, NotUniqueError) as refusal:
            refusals.append(refusal.with_traceback(None))
        else:
            return Model(graph, response, estimator, search, cell, fit)
    # The solver's own remedies are arguments that only its callers can give.
    remedy = "give a larger gamma, or none" if method.is_joint else "give a larger bandwidth"
    raise type(refusals[0])(refusals[0].cause, remedy)
