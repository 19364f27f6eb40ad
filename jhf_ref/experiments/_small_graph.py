"""Figure 1: the three graphs on L, for an example small enough to check by hand."""

from fractions import Fraction

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import jhf_ref as jhf
from jhf_ref.experiments._replicates import Design, Runner, Tables
from jhf_ref.experiments.display import BLUE, GRAY, canvas

_PANELS = {  # for each graph and matrix, its name in `quantities` and its title
    ("supervised", "adjacency"): (None, "Supervised: $W_{LL}$"),
    ("supervised", "laplacian"): ("Delta_tilde_LL", r"Laplacian $\tilde\Delta_{LL}$"),
    ("supervised", "smoother"): ("S_tilde_LL", r"Smoother $\tilde S_{LL}$"),
    ("offset", "adjacency"): ("W_LUL", "Offset: $W_{LUL}$"),
    ("offset", "laplacian"): ("Delta_LUL", r"Laplacian $\Delta_{LUL}$"),
    ("offset", "smoother"): ("S_LUL", "Smoother $S_{LUL}$"),
    ("semi-supervised", "adjacency"): ("W_semi_LL", "Semi-supervised: $W_{LL} + W_{LUL}$"),
    ("semi-supervised", "laplacian"): ("Delta_star_LL", r"Laplacian $\Delta^*_{LL}$"),
    ("semi-supervised", "smoother"): ("M_LL", "Smoother $M_{LL}$"),
}


def figure_1(design: Design, runner: Runner) -> Tables:
    """Each matrix's entries on the path a–b–u–v–c, with u and v unlabeled."""
    a, b, c, u, v = range(5)
    W = np.eye(5, dtype=object)
    for i, j in (a, b), (b, u), (u, v), (v, c):
        W[i, j] = Fraction(1, 2)
        W[j, i] = Fraction(1, 2)
    exact = jhf.exact.quantities(W, [1, 1, -1, None, None])
    matrices = {("full", "adjacency"): W}
    for panel, (name, _) in _PANELS.items():
        matrices[panel] = getattr(exact, name) if name else W[:3, :3]
    rows = [
        (graph, matrix, "abcuv"[i], "abcuv"[j], str(entry), float(entry))
        for (graph, matrix), entries in matrices.items()
        for (i, j), entry in np.ndenumerate(entries)
    ]
    columns = ["graph", "matrix", "row", "column", "fraction", "value"]
    return {"matrices": pd.DataFrame(rows, columns=columns)}


def draw_1(tables: Tables) -> Figure:
    """The whole graph; under it each graph on L, with its Laplacian and its smoother."""
    matrices = dict(list(tables["matrices"].groupby(["graph", "matrix"])))
    figure = canvas(9, 7.5)
    grid = figure.add_gridspec(4, 3, height_ratios=[1, 1, 1.7, 1.7])
    title = "The graph $W$: a, b and c are labeled, u and v are not"
    _graph(figure.add_subplot(grid[0, :]), matrices["full", "adjacency"], "abuvc", title)
    for i, (panel, (_, title)) in enumerate(_PANELS.items()):
        column, row = divmod(i, 3)
        ax = figure.add_subplot(grid[1 + row, column])
        _, matrix = panel
        if matrix == "adjacency":
            _graph(ax, matrices[panel], "abc", title)
        else:
            _matrix(ax, matrices[panel], title)
    return figure


def _graph(ax: Axes, entries: pd.DataFrame, path: str, title: str) -> None:
    """A path, with each edge's weight above it and each loop's weight under its vertex."""
    for edge in entries.query("value > 0 and row <= column").itertuples():
        i = path.index(edge.row)
        j = path.index(edge.column)
        if i == j:
            ax.text(i, -0.75, f"loop {edge.fraction}", ha="center", color=GRAY)
        else:
            ax.plot([i, j], [0, 0], color="black", linewidth=6 * edge.value, zorder=1)
            ax.text((i + j) / 2, 0.2, edge.fraction, ha="center")
    for i, vertex in enumerate(path):
        is_labeled = vertex in "abc"
        fill = BLUE if is_labeled else "white"
        ink = "white" if is_labeled else "black"
        ax.scatter(i, 0, s=450, color=fill, edgecolor="black", zorder=2)
        ax.text(i, 0, vertex, ha="center", va="center", color=ink, fontsize=12)
    ax.set(title=title, xlim=(-0.5, len(path) - 0.5), ylim=(-1, 0.7))
    ax.set_axis_off()


def _matrix(ax: Axes, entries: pd.DataFrame, title: str) -> None:
    values = entries.pivot(index="row", columns="column", values="value")
    fractions = entries.pivot(index="row", columns="column", values="fraction")
    ax.imshow(values, cmap="PuOr_r", vmin=-2, vmax=2, aspect=0.75)
    for (i, j), fraction in np.ndenumerate(fractions.to_numpy()):
        ax.text(j, i, fraction.replace("-", "−"), ha="center", va="center")
    ax.set_xticks(range(len(values)), values.columns)
    ax.set_yticks(range(len(values)), values.index)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    ax.set_title(title)
