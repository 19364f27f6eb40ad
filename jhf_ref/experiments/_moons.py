"""Figures 2 and 3: the two moons."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from contourpy import contour_generator
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.spatial.distance import cdist

import jhf_ref as jhf
from jhf_ref.experiments._methods import error_rate, hide
from jhf_ref.experiments._replicates import Design, Rows, Runner, Tables, generator, table
from jhf_ref.experiments.datasets import TwoMoons, two_moons
from jhf_ref.experiments.display import BLUE, GRAY, ORANGE, RED, canvas, mean_label, plot_mean

CASE = 38
GAMMAS = (0.0, 1e-6, 1e-4, 1e-3, 1e-2, 1e-1, 1.0, np.inf)
NOISE = (0.0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0, 1.5)
_MESH = 70
_CLASSES = {-1: {"marker": "o", "color": BLUE}, 1: {"marker": "s", "color": ORANGE}}
_EXTREMES: dict[float, dict[str, Any]] = {
    0: {"color": "black", "linewidth": 2, "label": "γ = 0 (harmonic)"},
    np.inf: {"color": GRAY, "linewidth": 2, "linestyle": "--", "label": "γ = ∞ (supervised)"},
}


def figure_2(design: Design, runner: Runner) -> Tables:
    """The two extreme boundaries, and (21) for case 38: f = Σ_U weight · supervised estimate."""
    moons = two_moons()
    W = jhf.kernel_graph(moons.X, moons.bandwidth)
    y = hide(moons.y, moons.labeled)
    U = moons.cases
    q = jhf.quantities(W, y)
    f = jhf.joint_harmonic(W, y).f
    cases = pd.DataFrame({"case": np.arange(1, len(U) + 1), "f": f[U]}, index=U)
    cases["supervised"] = q.S_tilde_UL @ f[moons.labeled]
    cases["weight"] = q.P[CASE - 1]
    cases["rank"] = cases["weight"].rank(ascending=False, method="first")
    tables = _plane(moons, (0.0, np.inf))
    return tables | {"points": tables["points"].join(cases)}


def figure_3(design: Design, runner: Runner) -> Tables:
    """The boundary for each γ, and the unlabeled error for each repeat, noise level and γ."""
    tasks = [partial(_noisy_errors, design.seed, repeat) for repeat in range(design.repeats)]
    return _plane(two_moons(), GAMMAS) | {"errors": table(runner.run(tasks))}


def _plane(moons: TwoMoons, gammas: Iterable[float]) -> Tables:
    """The points, and the curves on which Remark 5's prediction is 0, as vertices of polylines."""
    points = pd.DataFrame({"x1": moons.X[:, 0], "x2": moons.X[:, 1], "y": moons.y.astype(int)})
    points["labeled"] = points.index.isin(moons.labeled)
    W = jhf.kernel_graph(moons.X, moons.bandwidth)
    y = hide(moons.y, moons.labeled)
    x1, x2 = np.linspace(moons.X.min(axis=0) - 0.5, moons.X.max(axis=0) + 0.5, _MESH).T
    mesh = np.stack(np.meshgrid(x1, x2), axis=-1).reshape(-1, 2)
    similarities = np.exp(-cdist(mesh, moons.X) / moons.bandwidth)
    rows = []
    for gamma in gammas:
        Y = jhf.joint_harmonic(W, y, gamma).y
        # The log odds have the prediction's sign, but are nearly linear where that jumps.
        odds = np.log(similarities @ Y.clip(min=0)) - np.log(similarities @ (-Y).clip(min=0))
        for piece, line in enumerate(contour_generator(x1, x2, odds.reshape(_MESH, -1)).lines(0.0)):
            rows += [(gamma, piece, *vertex) for vertex in np.round(np.asarray(line), 3)]
    boundaries = pd.DataFrame(rows, columns=["gamma", "piece", "x1", "x2"])
    return {"points": points, "boundaries": boundaries}


def _noisy_errors(seed: int, repeat: int) -> Rows:
    moons = two_moons()
    y = hide(moons.y, moons.labeled)
    U = moons.cases
    noise = generator(seed, repeat).standard_normal(moons.X.shape)
    rows = []
    for sigma in NOISE:
        W = jhf.kernel_graph(moons.standardized() + sigma * noise, moons.bandwidth)
        for gamma in GAMMAS:
            error = float(error_rate(jhf.joint_harmonic(W, y, gamma).f[U], moons.y[U]))
            rows.append({"repeat": repeat, "sigma": sigma, "gamma": gamma, "error": error})
    return rows


def draw_2(tables: Tables) -> Figure:
    """Both boundaries and case 38's top ten; beside them, their weights."""
    figure = canvas(10, 5)
    points = tables["points"]
    plane, bars = figure.subplots(1, 2, width_ratios=[3, 2])
    case = points[points["case"] == CASE]
    top = points.nsmallest(10, "rank")
    _moons(plane, tables, _EXTREMES)
    plane.scatter("x1", "x2", 70, "none", data=top, edgecolor="black", label="top ten")
    plane.scatter("x1", "x2", 220, RED, data=case, marker="*", zorder=4, label=f"case {CASE}")
    plane.set_title(f"Case {CASE} follows its moon: f = {case['f'].item():.2f}".replace("-", "−"))
    figure.legend(*plane.get_legend_handles_labels(), loc="outside lower center", ncols=6)
    _weights(bars, pd.concat([top, case]))
    bars.set_title(f"Ten cases carry {top['weight'].sum():.0%} of its weight")
    return figure


def draw_3(tables: Tables) -> Figure:
    """The boundary for each γ, and the error under noise."""
    figure = canvas(11, 4.8)
    errors = tables["errors"]
    plane, noise = figure.subplots(1, 2)
    gammas = errors["gamma"].unique()
    colors = colormaps["viridis"](np.linspace(0, 1.05, len(gammas)))
    styles = {
        gamma: _EXTREMES.get(gamma, {"color": color, "linewidth": 1.3, "label": f"γ = {gamma:g}"})
        for gamma, color in zip(gammas, colors, strict=True)
    }
    _moons(plane, tables, {gamma: style | {"label": None} for gamma, style in styles.items()})
    plane.set_title("Boundaries without noise")
    plane.legend(loc="lower right", ncols=2)
    for (gamma, style), marker in zip(styles.items(), "ov^<>DPs", strict=False):
        plot_mean(noise, errors[errors["gamma"] == gamma], "sigma", marker=marker, **style)
    noise.set(xlabel="noise σ, on axes of unit variance", ylabel="unlabeled error")
    noise.set_title(mean_label("Error", errors))
    noise.legend(loc="upper left")
    return figure


def _moons(ax: Axes, tables: Tables, styles: dict[float, dict[str, Any]]) -> None:
    for y, points in tables["points"].groupby("y"):
        marks: dict[str, Any] = _CLASSES[y]
        ax.scatter("x1", "x2", 12, data=points, alpha=0.7, linewidth=0, label="_", **marks)
        labeled = points[points["labeled"]]
        label = f"labeled {y:+}".replace("-", "−")
        ax.scatter("x1", "x2", 90, data=labeled, edgecolor="black", zorder=3, label=label, **marks)
    for (gamma, piece), line in tables["boundaries"].groupby(["gamma", "piece"]):
        (curve,) = ax.plot(line["x1"], line["x2"], **styles[gamma])
        if piece:
            curve.set_label("_")
    ax.set(xlabel="$x_1$", ylabel="$x_2$")


def _weights(ax: Axes, cases: pd.DataFrame) -> None:
    for y, hatch in (-1, ""), (1, "//"):
        voting = np.flatnonzero(np.sign(cases["supervised"]) == y)
        label = f"supervised estimate near {y:+}".replace("-", "−")
        color = _CLASSES[y]["color"]
        bars = ax.barh(voting, cases["weight"].iloc[voting], color=color, hatch=hatch, label=label)
        ax.bar_label(bars, fmt="%#.2g", padding=3)
    ax.set_yticks(range(len(cases)), cases["case"].astype(int))
    ax.set(xlabel=f"weight $P_{{{CASE},j}}$", ylabel="case $j$", ylim=(len(cases) + 1, -0.7))
    ax.margins(x=0.12)
    ax.legend(loc="lower right")
