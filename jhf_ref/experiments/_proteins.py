"""Figure 4: the protein graph, which is neither connected nor PSD."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.linalg import eigvalsh

import jhf_ref as jhf
from jhf_ref.experiments._methods import error_rate, hide
from jhf_ref.experiments._replicates import Design, Rows, Runner, Tables, generator, table
from jhf_ref.experiments.datasets import Proteins, proteins
from jhf_ref.experiments.display import BLUE, GRAY, ORANGE, RED, canvas, mean_label, plot_mean
from jhf_ref.validation import Array

LABELS = 100
GAMMAS = tuple(np.logspace(-4, 1, 41))
SHARES = tuple(tenths / 10 for tenths in range(1, 10))
GAMMA = 0.2  # (ΔS + γI) is definite on the whole graph, so on every U
_ERRORS: dict[str, dict[str, Any]] = {
    "error": {"color": BLUE, "marker": "o", "label": "ties go to “not nuclear”"},
    "error_ties_nuclear": {"color": RED, "marker": "^", "label": "ties go to “nuclear”"},
    "error_never_nuclear": {"color": GRAY, "linestyle": "--", "label": "always “not nuclear”"},
}


def figure_4(design: Design, runner: Runner) -> Tables:
    """One split over γ, and many splits at one γ. Neither table holds data on single proteins."""
    data = proteins()
    sizes = [LABELS, *(round(share * len(data.y)) for share in SHARES)]
    split = partial(_split, data, design.seed)
    splits = [partial(split, i, size, (GAMMA,)) for i in range(design.repeats) for size in sizes]
    path, *errors = runner.run([partial(split, 0, LABELS, GAMMAS), *splits])
    return {"path": table([path]), "errors": table(errors)}


def _split(data: Proteins, seed: int, repeat: int, size: int, gammas: tuple[float, ...]) -> Rows:
    """A row for each γ. Where no label reaches f is 0, so a row has the error for both classes."""
    y = hide(data.y, generator(seed, repeat).permutation(len(data.y))[:size])
    W = data.W.toarray()
    U = np.flatnonzero(np.isnan(y))
    spectrum = eigvalsh(jhf.quantities(W, y).DeltaS[np.ix_(U, U)])
    nuclear = data.y[U] > 0
    split = {"repeat": repeat, "labels": size, "rho_S_UU": spectral_radius_S_UU(W, U)}

    def row(gamma: float) -> dict[str, float]:
        fit = jhf.joint_harmonic(W, y, gamma, allow_saddle=True)
        return split | {
            "gamma": gamma,
            "smallest_eigenvalue": spectrum[0] + gamma,
            "smallest_modulus": abs(spectrum + gamma).min(),
            "saddle": bool(fit.saddle),
            "unreachable": float(fit.unreachable[U].mean()),
            "error": float(error_rate(fit.f[U], data.y[U], undecided=nuclear)),
            "error_ties_nuclear": float(error_rate(fit.f[U], data.y[U], undecided=~nuclear)),
            "error_never_nuclear": float(nuclear.mean()),
        }

    return list(map(row, gammas))


def spectral_radius_S_UU(W: Array, U: Array) -> float:
    """ρ(S_UU), from the symmetric matrix that is similar to S_UU."""
    root = np.sqrt(W[U].sum(axis=1))
    return float(eigvalsh(W[np.ix_(U, U)] / np.outer(root, root))[-1])


def draw_4(tables: Tables) -> Figure:
    """Uniqueness above and error below: over γ on the left, over |L| on the right."""
    figure = canvas(10, 7)
    path = tables["path"]
    splits = tables["errors"][tables["errors"]["labels"] != LABELS]
    (spectrum, uniqueness), (by_gamma, by_size) = figure.subplots(2, 2, sharex="col")
    _spectrum(spectrum, path)
    _uniqueness(uniqueness, splits)
    for column, style in _ERRORS.items():
        by_gamma.plot(path["gamma"], path[column], **style)
        plot_mean(by_size, splits, "labels", column, **style)
    by_size.scatter(splits["labels"], splits["error"], 6, BLUE, alpha=0.25, linewidth=0)
    _shade_saddles(by_gamma, path)
    by_gamma.set(xlabel="γ", ylabel="unlabeled error", title="Error of that split")
    by_size.set(xlabel="labeled proteins, of 1237", ylabel="unlabeled error")
    by_size.set_title(mean_label("Error", splits))
    figure.legend(*by_size.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def _spectrum(ax: Axes, path: pd.DataFrame) -> None:
    gammas = path["gamma"]
    ax.plot(gammas, path["smallest_modulus"], color=GRAY, lw=4, label="least modulus (the paper's)")
    ax.plot(gammas, path["smallest_eigenvalue"], color=BLUE, marker="o", label="least eigenvalue")
    ax.axhline(0, color="black", linewidth=0.5)
    _shade_saddles(ax, path)
    ax.set_yscale("symlog", linthresh=1e-4, linscale=0.6)
    ax.set(xscale="log", ylabel=r"eigenvalue of $(\Delta S)_{UU} + \gamma I$")
    ax.set_title(f"One split with {LABELS} labels")
    ax.legend(loc="lower left", bbox_to_anchor=(0.03, 0.16), labelspacing=0.2, handlelength=1.2)


def _shade_saddles(ax: Axes, path: pd.DataFrame) -> None:
    threshold = (path["gamma"] - path["smallest_eigenvalue"]).iloc[0]
    label = f"saddle point: γ < {threshold:.3f}"
    ax.axvspan(path["gamma"].min(), threshold, color=ORANGE, alpha=0.2, linewidth=0, label=label)


def _uniqueness(ax: Axes, splits: pd.DataFrame) -> None:
    least = splits["smallest_eigenvalue"]
    labels = splits["labels"]
    gamma = splits["gamma"].iloc[0]
    ax.scatter(labels, least, 14, BLUE, label=rf"least eigenvalue, $\gamma$ = {gamma:g}")
    ax.scatter(labels, least - gamma, 14, RED, marker="v", label=r"least eigenvalue, $\gamma$ = 0")
    ax.scatter(labels, 1 - splits["rho_S_UU"], 90, "black", marker="_", label=r"$1 - \rho(S_{UU})$")
    ax.set(ylabel="positive if there is one minimizer", ylim=(-0.14, 0.34))
    ax.set_title(rf"Every split; below, the error at $\gamma$ = {gamma:g}")
    ax.legend(loc="upper left")
