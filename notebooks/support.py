"""Typing in small graphs, and showing matrices and pictures. The mathematics is in `jhf_ref`."""

import io
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import matplotlib
import numpy as np
import PIL.Image
import sympy
from IPython.display import Image, Math, display
from ipywidgets import FloatLogSlider, interactive
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from jhf_ref.experiments.display import BLUE, GRAY, GREEN, ORANGE, RED, STYLE, canvas
from jhf_ref.validation import Array
from proofs_check.algebra.graph import GRAPH
from proofs_check.algebra.letters import Expression
from proofs_check.claims import CLAIMS
from proofs_check.reports.notation import Notation

__all__ = [
    "BLUE",
    "GRAY",
    "GREEN",
    "ORANGE",
    "RED",
    "canvas",
    "draw_path",
    "eigenvalues",
    "fractions",
    "graph",
    "picture",
    "same",
    "show",
    "slider",
]

matplotlib.rcParams.update(STYLE)
matplotlib.rcParams["axes.prop_cycle"] = cycler(color=[RED, GREEN, BLUE])


def graph(vertices: str, **edges: Any) -> Array:
    """An exact W with unit loops: `graph("abu", ab="1/2", bu="1/3")` is a path."""
    W = np.array(sympy.eye(len(vertices)))
    for ends, weight in edges.items():
        i, j = map(vertices.index, ends)
        W[i, j] = W[j, i] = sympy.Rational(weight)
    return W


def fractions(text: str) -> Array:
    """A number "1/2", a vector "1/2 0" or a matrix "1/2 0; 0 1", exactly."""
    rows = [[sympy.Rational(entry) for entry in row.split()] for row in text.split(";")]
    return np.array(rows, dtype=object).squeeze()[()]


def same(left: Any, right: Any) -> bool:
    """Whether two exact values are equal. `right` may be written as for `fractions`."""
    return np.array_equal(left, fractions(right) if isinstance(right, str) else right)


def eigenvalues(matrix: Array) -> list[Any]:
    """The distinct eigenvalues of an exact matrix whose spectrum is real, in increasing order."""
    return sorted(set(sympy.Matrix(matrix).charpoly().real_roots()))


def show(values: Mapping[str, Any]) -> None:
    """Typeset exact numbers, vectors, matrices or letters in a line, after their LaTeX names."""
    line = r",\qquad ".join(f"{name} = {_latex(value)}" for name, value in values.items())
    display(Math(line))  # type: ignore[no-untyped-call]


def _latex(value: Any) -> str:
    if isinstance(value, Expression):
        return Notation(CLAIMS["lemma-17"], GRAPH)(value).text
    if np.ndim(value) == 1:
        return str(sympy.latex(tuple(value)))
    if np.ndim(value) == 2:
        return str(sympy.latex(sympy.Matrix(value), mat_delim="(", fold_short_frac=True))
    return str(sympy.latex(value))


def draw_path(ax: Axes, W: Array, vertices: str, y: Sequence[Any], order: str) -> None:
    """Draw a graph whose edges join only neighbors in `order`. Loops are left out."""
    indices = [vertices.index(vertex) for vertex in order]
    for x, (i, j) in enumerate(pairwise(indices)):
        if W[i, j]:
            ax.plot([x, x + 1], [0, 0], color="black", linewidth=6 * float(W[i, j]), zorder=1)
            ax.text(x + 0.5, 0.2, str(W[i, j]), ha="center")
    for x, i in enumerate(indices):
        fill, caption = "white", "?"
        if y[i] is not None:
            fill, caption = ORANGE if y[i] > 0 else BLUE, f"{y[i]:+}".replace("-", "−")
        ax.scatter(x, 0, s=520, color=fill, edgecolor="black", zorder=2)
        ink = "white" if fill == BLUE else "black"
        ax.text(x, 0, vertices[i], ha="center", va="center", color=ink, fontsize=12)
        ax.text(x, -0.85, caption, ha="center")
    ax.set(xlim=(-0.4, len(order) - 0.6), ylim=(-1, 0.7))
    ax.set_axis_off()


def picture(figure: Figure, description: str) -> None:
    """Show a figure, with its description as the alternative text. A palette keeps it small."""
    full, small = io.BytesIO(), io.BytesIO()
    figure.savefig(full, format="png", dpi=90)
    image = PIL.Image.open(full).convert("RGB")
    image.quantize(256, PIL.Image.Quantize.MAXCOVERAGE).save(small, "png", optimize=True)
    display(Image(small.getvalue(), alt=description))  # type: ignore[no-untyped-call]


def slider(draw: Callable[..., object], **ranges: tuple[float, float]) -> None:
    """Redraw `draw(ax, ...)` as a logarithmic slider for each argument moves."""

    def redraw(**values: float) -> None:
        figure = canvas(5, 3.6)
        draw(figure.subplots(), **values)
        picture(figure, "The picture at the sliders' setting.")

    sliders = {
        name: FloatLogSlider(low, min=np.log10(low), max=np.log10(high), continuous_update=False)
        for name, (low, high) in ranges.items()
    }
    display(interactive(redraw, **sliders))
