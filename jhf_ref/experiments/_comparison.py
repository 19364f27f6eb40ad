"""Figures 5 and 6: the methods compared on four tables."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.linalg import eigvalsh

import jhf_ref as jhf
from jhf_ref.errors import InvalidInputError
from jhf_ref.experiments import datasets, display
from jhf_ref.experiments._methods import GAMMAS, Methods, best, error_rate
from jhf_ref.experiments._proteins import spectral_radius_S_UU
from jhf_ref.experiments._replicates import Design, Rows, Runner, Tables, generator, table
from jhf_ref.experiments.datasets import Table
from jhf_ref.experiments.display import canvas, mean_label, plot_mean
from jhf_ref.validation import Array

SIZES = (10, 20, 30, 40, 50)
EXAMPLE_SIZE = 20
BANDWIDTHS = 2.0 ** np.arange(3, -6.5, -0.5)
CUTOFFS = {"ionosphere": 0.3, "thyroid": 0.2}  # the paper's clamped fit is singular below these
_SEEN = 0.25
_LOOKS = {  # color, marker and dashes, and the legend's label
    "joint": (display.BLUE, "o-", "joint"),
    "joint-cutoff": (display.SKY, "o--", "joint, λ cut off"),
    "clamped": (display.RED, "s-", "clamped, every λ"),
    "clamped-cutoff": (display.ORANGE, "s--", "clamped, λ cut off"),
    "nadaraya-watson": (display.GREEN, "^-", "Nadaraya-Watson"),
    "s3vm": ("black", "x:", "linear S³VM"),
    "one_minus_rho_S_UU": (display.PURPLE, "D-", r"$1 - \rho(S_{UU})$"),
    "smallest_eigenvalue": (display.GRAY, "v-", r"least eigenvalue of $(\Delta S)_{UU}$"),
}


def figure_5(design: Design, runner: Runner) -> Tables:
    """The unlabeled error of each split, and one split at every bandwidth."""
    examples = _tasks(_example, list(CUTOFFS), design, repeats=1)
    splits = _tasks(_transductive, list(CUTOFFS), design, design.repeats)
    results = runner.run(examples + splits)
    return {"example": table(results[: len(examples)]), "errors": table(results[len(examples) :])}


def figure_6(design: Design, runner: Runner) -> Tables:
    """Each split's error on the three quarters of the rows that no method has seen."""
    offered = [*CUTOFFS, "breast-cancer", "solubility"]
    splits = _tasks(_out_of_sample, offered, design, design.repeats)
    return {"errors": table(runner.run(splits))}


def _tasks(
    protocol: Callable[..., Rows], offered: list[str], design: Design, repeats: int
) -> list[partial[Rows]]:
    for name in design.data:
        if name not in offered:
            choices = ", ".join(offered)
            raise InvalidInputError(f"this figure has no data set {name!r}: use {choices}")
    names = [name for name in offered if name in (design.data or offered)]
    data = {name: getattr(datasets, name.replace("-", "_"))() for name in names}
    return [partial(protocol, n, data[n], design.seed, i) for n in names for i in range(repeats)]


def _transductive(name: str, data: Table, seed: int, repeat: int) -> Rows:
    methods, y = _shuffled(data, seed, repeat)
    rows = []
    for size in SIZES:
        fits = {
            "joint": methods.joint(size),
            "joint-cutoff": methods.joint(size, CUTOFFS[name]),
            "clamped": methods.clamped(size),
            "clamped-cutoff": methods.clamped(size, CUTOFFS[name]),
            "nadaraya-watson": methods.nadaraya_watson(size),
            "s3vm": methods.s3vm(size),
        }
        for method, fit in fits.items():
            rows.append(_row(name, repeat, size, method, fit.f[size:], y[size:]) | fit.settings)
    return rows


def _out_of_sample(name: str, data: Table, seed: int, repeat: int) -> Rows:
    order = generator(seed, repeat).permutation(len(data.y))
    seen, unseen = np.split(order, [round(_SEEN * len(order))])
    X = data.standardized(using=seen)
    methods = Methods(X[seen], data.y[seen[: max(SIZES)]], SIZES, BANDWIDTHS[::2])
    rows = []
    for size in SIZES:
        fits = {
            "joint": methods.joint(size),
            "nadaraya-watson": methods.nadaraya_watson(size),
            "s3vm": methods.s3vm(size),
        }
        for method, fit in fits.items():
            predicted = fit.predict(X[unseen])
            rows.append(_row(name, repeat, size, method, predicted, data.y[unseen]) | fit.settings)
    return rows


def _shuffled(data: Table, seed: int, repeat: int) -> tuple[Methods, Array]:
    order = generator(seed, repeat).permutation(len(data.y))
    y = data.y[order]
    return Methods(data.standardized()[order], y[: max(SIZES)], SIZES, BANDWIDTHS), y


def _row(name: str, repeat: int, size: int, method: str, f: Array, y: Array) -> dict[str, object]:
    score = {"error": float(error_rate(f, y)), "undecided": float(np.mean(np.nan_to_num(f) == 0))}
    return {"data": name, "repeat": repeat, "labels": size, "method": method, **score}


def _example(name: str, data: Table, seed: int, repeat: int) -> Rows:
    """One split with 20 labels at each bandwidth, with γ cross-validated there."""
    methods, truth = _shuffled(data, seed, repeat)
    y = methods.labels(EXAMPLE_SIZE)
    U = np.arange(EXAMPLE_SIZE, len(truth))
    rows = []
    for i, W in enumerate(methods.graphs):
        (g,) = best(methods.held_out_joint[EXAMPLE_SIZE][i], y[:EXAMPLE_SIZE])
        fits = {
            "joint": jhf.joint_harmonic(W, y, GAMMAS[g]),
            "clamped": jhf.clamped_harmonic(W, y),
            "nadaraya-watson": jhf.nadaraya_watson(W, y),
        }
        errors = {method: float(error_rate(fit.f[U], truth[U])) for method, fit in fits.items()}
        setting = {"data": name, "bandwidth": BANDWIDTHS[i], "gamma": GAMMAS[g]}
        rows.append(setting | _uniqueness(W, U) | errors)
    return rows


def _uniqueness(W: Array, U: Array) -> dict[str, float]:
    """The paper's measures, from its formulas as printed: below about 1e-16 they are round-off."""
    D = W.sum(axis=1)
    UU = np.ix_(U, U)
    S = W / D[:, None]
    return {
        "one_minus_rho_S_UU": 1 - spectral_radius_S_UU(W, U),
        "rcond": float(1 / np.linalg.cond(np.eye(len(U)) - S[UU], 1)),
        "smallest_eigenvalue": float(eigvalsh(((np.diag(D) - W) @ S)[UU])[0]),
    }


def draw_5(tables: Tables) -> Figure:
    """A column for each data set: one split's uniqueness and error over λ, then all splits."""
    names = tables["errors"]["data"].unique()
    figure = canvas(max(5 * len(names), 7), 10)
    columns = figure.subplots(3, len(names), squeeze=False, height_ratios=[2, 2, 3]).T
    for name, (top, middle, bottom) in zip(names, columns, strict=True):
        example = tables["example"][tables["example"]["data"] == name].set_index("bandwidth")
        measures = example[["one_minus_rho_S_UU", "smallest_eigenvalue"]]
        _over_bandwidths(top, measures.clip(lower=np.finfo(float).eps), CUTOFFS[name])
        top.set(yscale="log", ylim=(2e-17, 1e8), yticks=10.0 ** np.arange(-16, 1, 4))
        top.set(ylabel="in float64, floored at ε")
        top.set_title(f"{name.capitalize()}: one split with {EXAMPLE_SIZE} labels")
        top.legend(loc="upper right")
        _over_bandwidths(middle, example[["joint", "clamped", "nadaraya-watson"]], CUTOFFS[name])
        middle.set(ylabel="unlabeled error", title="Error of that split")
        errors = tables["errors"][tables["errors"]["data"] == name]
        _errors(bottom, errors, "unlabeled error")
        bottom.set_title(mean_label("Error", errors))
    figure.legend(*bottom.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def draw_6(tables: Tables) -> Figure:
    """A panel for each data set."""
    groups = tables["errors"].groupby("data", sort=False)
    rows = (len(groups) + 1) // 2
    figure = canvas(9, 0.6 + 3.2 * rows)
    for i, (name, errors) in enumerate(groups, start=1):
        ax = figure.add_subplot(rows, min(len(groups), 2), i)
        _errors(ax, errors, "error on unseen rows")
        ax.set_title(name.replace("-", " ").capitalize())
    figure.suptitle(mean_label("Out-of-sample error", tables["errors"]))
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def _errors(ax: Axes, errors: pd.DataFrame, ylabel: str) -> None:
    for method, rows in errors.groupby("method", sort=False):
        color, marks, label = _LOOKS[method]
        plot_mean(ax, rows, "labels", fmt=marks, color=color, label=label)
    ax.set(xlabel="labels $|L|$", ylabel=ylabel, xticks=SIZES)


def _over_bandwidths(ax: Axes, curves: pd.DataFrame, cutoff: float) -> None:
    for column in curves:
        color, marks, label = _LOOKS[column]
        ax.plot(curves.index, curves[column], marks, color=color, label=label)
    label = f"cut off in the paper: λ < {cutoff}"
    ax.axvspan(curves.index.min(), cutoff, facecolor="0.92", edgecolor="0.6", label=label)
    ax.set(xscale="log", xlabel="bandwidth λ")
