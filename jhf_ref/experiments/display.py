"""How results are shown: means with standard errors, and the look that the figures share.

Series differ in marker or dashes as well as in color.
"""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's palette, whose colors stay apart under the common color blindnesses.
BLUE = "#0072B2"
SKY = "#56B4E9"
GREEN = "#009E73"
GRAY = "#777777"
ORANGE = "#E69F00"
RED = "#D55E00"
PURPLE = "#CC79A7"

STYLE: dict[Any, Any] = {
    "font.size": 10,
    "axes.titlesize": 11,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.fontsize": 9,
    "legend.frameon": False,
    "lines.markersize": 4.5,
}


def summarize(rows: pd.DataFrame, by: Sequence[str], value: str = "error") -> pd.DataFrame:
    """The `mean` of a column in each group, and its standard error `se`.

    Only repeats are independent: rows of one repeat share their points and their first labels. So
    each repeat is averaged first, and the standard error is taken across repeats.

    Parameters
    ----------
    rows : DataFrame
        With the columns `by`, `value` and "repeat".
    by : sequence of str
        The columns that make a group.
    value : str
        The column to average.

    Returns
    -------
    DataFrame
        One row for each group.

    Examples
    --------
    >>> rows = pd.DataFrame({"data": "a", "repeat": [0, 1], "error": [0.1, 0.3]})
    >>> summarize(rows, ["data"])
      data  mean   se
    0    a   0.2  0.1
    """
    per_repeat = rows.groupby([*by, "repeat"], sort=False)[value].mean()
    return per_repeat.groupby(list(by), sort=False).agg(mean="mean", se="sem").reset_index()


def difference(
    rows: pd.DataFrame, first: str, second: str, by: Sequence[str] = ("data",)
) -> pd.DataFrame:
    """The error of one method less another's, paired split by split and summarized.

    Parameters
    ----------
    rows : DataFrame
        The table "errors" of Figure 5 or 6.
    first, second : str
        Values of its column "method". A negative mean favors `first`.
    by : sequence of str
        "data", "labels" or both.

    Returns
    -------
    DataFrame
        As from `summarize`.

    Examples
    --------
    >>> from jhf_ref.experiments.figures import load
    >>> difference(load("figure-5")["errors"], "joint", "clamped")["mean"].round(3).tolist()
    [-0.028, -0.034]
    """
    errors = rows.pivot(index=["data", "labels", "repeat"], columns="method", values="error")
    return summarize((errors[first] - errors[second]).rename("error").reset_index(), by)


def canvas(width: float, height: float) -> Figure:
    """A figure that needs no display, and that pyplot does not keep alive."""
    return Figure(figsize=(width, height), dpi=100, layout="constrained")


def plot_mean(ax: Axes, rows: pd.DataFrame, x: str, value: str = "error", **style: Any) -> None:
    """The mean of `value` over repeats against `x`, with bars of one standard error."""
    means = summarize(rows, [x], value)
    ax.errorbar(means[x], means["mean"], means["se"], capsize=2, elinewidth=0.8, **style)


def mean_label(what: str, rows: pd.DataFrame) -> str:
    return f"{what}, mean ± s.e. of {rows['repeat'].nunique()} repeats"
