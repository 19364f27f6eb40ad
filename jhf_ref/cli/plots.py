"""The commands' pictures: a fit beside its cross-validation, and where an answer is wrong."""

import io
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter

from jhf_ref.console.wording import printable
from jhf_ref.files.table import LabeledTable
from jhf_ref.selection.graphs import GivenGraph
from jhf_ref.selection.model import Model
from jhf_ref.validation import Array

if TYPE_CHECKING:  # `jhf solve` has no use for the certifier that this would load.
    from jhf_ref.verification.report import Verification


def picture(path: Path, draw: Callable[..., None], *shown: Any) -> bytes:
    """The file that `draw` makes of two panels, in the format that `path` ends in."""
    # A user's names are text, not formulas; a glyph that the font lacks is drawn as a box.
    style = mpl.rc_context({"text.parse_math": False, "text.usetex": False})
    with style, warnings.catch_warnings(action="ignore", category=UserWarning):
        figure = Figure(figsize=(12, 5), layout="constrained")
        draw(*figure.subplots(1, 2), *shown)
        content = io.BytesIO()
        figure.savefig(content, format=path.suffix[1:].lower(), dpi=120)
    return content.getvalue()


def draw_fit(axes: Axes, surface: Axes, model: Model, table: LabeledTable) -> None:
    _draw_surface(surface, model, "error rate" if table.classes else "mean squared error")
    points, (across, up) = _layout(model, table)
    values = model.completed()
    classes = table.classes
    palette = mpl.colormaps["tab10" if len(classes) <= 10 else "tab20"]
    colors = palette(values.astype(int) % palette.N) if classes else values
    dots = axes.scatter(points[:, 0], points[:, 1], c=colors, s=14)
    if not classes:
        axes.figure.colorbar(dots, ax=axes, label="prediction")
    names = list(classes[: palette.N])
    keys = []
    for i in range(len(names)):
        keys += axes.plot([], "o", c=palette(i))
    labeled = points[~np.isnan(table.y)]
    keys += axes.plot(*labeled.T, "ko", markerfacecolor="none")
    names.append("labeled")
    unreachable = points[model.fit.unreachable]
    if len(unreachable):
        keys += axes.plot(*unreachable.T, "kx", markersize=3)
        names.append("unreachable")
    # Without the space, Matplotlib 3.9 would leave out a name that starts with an underscore.
    axes.legend(keys, [f" {printable(name)}" for name in names], fontsize="small")
    axes.set(title=str(model.estimator), xlabel=printable(across), ylabel=printable(up))


def _layout(model: Model, table: LabeledTable) -> tuple[Array, list[str]]:
    """Two coordinates for each row, and their names."""
    names = table.feature_names
    scores = model.scores().reshape(len(table.ids), -1).max(axis=1)
    scores = np.where(np.isnan(scores), 0 if table.classes else model.completed(), scores)
    if isinstance(model.graph, GivenGraph):
        ranks = scores.argsort(kind="stable").argsort() + 1
        return np.column_stack([ranks, scores]), ["rows in order of score", "score"]
    if len(names) <= 2:
        return np.column_stack([table.X, scores])[:, :2], [*names, "score"][:2]
    centered = model.graph.points - model.graph.points.mean(axis=0)
    components = centered @ np.linalg.svd(centered, full_matrices=False).Vh[:2].T
    return components, ["first principal component", "second principal component"]


def _draw_surface(axes: Axes, model: Model, measure: str) -> None:
    search = model.search
    parameter = model.estimator.method.parameter
    if np.isnan(search.error).all():
        axes.text(0.5, 0.5, "no cross-validation", ha="center")
        axes.set_axis_off()
        return
    image = axes.imshow(search.error, origin="lower", aspect="auto", cmap="viridis_r")
    axes.figure.colorbar(image, ax=axes, label=measure)
    axes.plot(*model.chosen[::-1], "r*", markersize=16)
    for axis, name, values in (
        (axes.xaxis, parameter.symbol if parameter else "", search.grid.values),
        (axes.yaxis, model.graph.parameter or "", search.grid.settings),
    ):
        shown = [f"{value:.3g}" for value in values if name]
        axis.set_ticks(range(len(shown)), shown)
        axis.set_label_text(name)
    axes.set_title("Cross-validation (star: chosen; blank: no fit)")


def draw_errors(by_vertex: Axes, by_value: Axes, report: "Verification", answer: Array) -> None:
    """The error by vertex, which shows a bug in the indices, and by value, which shows a bias."""
    true = report.f.reshape(len(report.f), -1)
    given = np.asarray(answer, dtype=float).reshape(true.shape)
    errors = np.abs(given - true).max(axis=1)
    by_vertex.figure.suptitle(str(report).splitlines()[0], wrap=True)
    dots: dict[str, Any] = {
        "marker": ".",
        "linestyle": "",
        "markersize": 6 if len(true) < 1000 else 1,
    }

    floor = np.spacing(np.abs(np.nan_to_num(true)).max() or 1.0)  # 0 has no logarithm.
    by_vertex.semilogy(np.maximum(errors, floor), rasterized=True, **dots)
    by_vertex.yaxis.set(major_formatter=LogFormatter(), minor_formatter=LogFormatter())  # no TeX
    by_vertex.axhline(max(report.allowed, floor), color="black", linewidth=1, label="allowed")
    missing = np.flatnonzero(~np.isfinite(errors) & ~np.isnan(true[:, 0]))
    if missing.size:
        at_top = by_vertex.get_xaxis_transform()
        heights = np.full(missing.size, 0.98)
        by_vertex.plot(missing, heights, "rx", transform=at_top, label="not finite")
    by_vertex.set(xlabel="vertex", ylabel="absolute error")
    by_vertex.legend(loc="lower right")

    by_value.plot(true, given - true, rasterized=True, **dots)
    by_value.axhline(0, color="black", linewidth=1)
    by_value.set(xlabel="true fit", ylabel="answer − true fit")
