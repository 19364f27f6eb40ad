"""Compute, store and draw the paper's six figures. docs/experiments.md describes their tables.

Each function that takes a figure's `name` raises `InvalidInputError` if it is not one of `NAMES`.
"""

import io
import json
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from jhf_ref import __version__
from jhf_ref.errors import InvalidInputError, needs_extra
from jhf_ref.files.writing import write_whole

with needs_extra("experiments"):
    import pandas as pd
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    from jhf_ref.experiments import _comparison, _moons, _proteins, _small_graph
    from jhf_ref.experiments._replicates import ClusterError, Design, Runner, Tables
    from jhf_ref.experiments.display import STYLE, difference, summarize

__all__ = [
    "NAMES",
    "ClusterError",
    "Design",
    "Runner",
    "compute",
    "difference",
    "draw",
    "load",
    "save",
    "summarize",
]

_EXPERIMENTS = {  # what computes each figure's tables, and what draws them
    "figure-1": (_small_graph.figure_1, _small_graph.draw_1),
    "figure-2": (_moons.figure_2, _moons.draw_2),
    "figure-3": (_moons.figure_3, _moons.draw_3),
    "figure-4": (_proteins.figure_4, _proteins.draw_4),
    "figure-5": (_comparison.figure_5, _comparison.draw_5),
    "figure-6": (_comparison.figure_6, _comparison.draw_6),
}
NAMES = tuple(_EXPERIMENTS)
_COMMITTED = Path(__file__).parent / "results"
_FORMAT = 1


def compute(name: str, design: Design | None = None, runner: Runner | None = None) -> Tables:
    """Run a figure's experiment.

    Parameters
    ----------
    name : str
        One of `NAMES`.
    design : Design, optional
        By default the full protocol.
    runner : Runner, optional
        By default all local cores, with finished repeats kept.

    Returns
    -------
    dict of DataFrame
        Tidy tables, by name.

    Raises
    ------
    InvalidInputError
        If `design.data` does not apply to the figure.
    DataUnavailableError, ClusterError
        If a data set or the cluster cannot be had.

    Examples
    --------
    >>> list(compute("figure-1"))
    ['matrices']
    """
    _check_name(name)
    if design and design.data and name not in ("figure-5", "figure-6"):
        raise InvalidInputError(f"{name} has no choice of data sets; figure-5 and figure-6 do")
    experiment, _ = _EXPERIMENTS[name]
    return experiment(design or Design(), runner or Runner())


def load(name: str, folder: str | Path | None = None) -> Tables:
    """Read a stored run.

    Parameters
    ----------
    name : str
        One of `NAMES`.
    folder : path, optional
        Where `save` wrote it. By default, the full run that comes with the package.

    Raises
    ------
    InvalidInputError
        If the run is in a later format.

    Examples
    --------
    >>> load("figure-2")["points"].shape[0]
    206
    """
    _check_name(name)
    folder = _COMMITTED if folder is None else Path(folder)
    manifest = json.loads((folder / f"{name}.json").read_text(encoding="utf-8"))
    if manifest.get("format") != _FORMAT:
        raise InvalidInputError(f"{name}.json is not in format {_FORMAT}: upgrade jhf-ref")
    return {
        table: pd.read_csv(folder / f"{name}-{table}.csv", dtype={"fraction": str})
        for table in manifest["tables"]
    }


def draw(name: str, tables: Tables | None = None) -> Figure:
    """Draw a figure from its tables.

    Parameters
    ----------
    name : str
        One of `NAMES`.
    tables : dict of DataFrame, optional
        From `compute` or `load`. By default, those that come with the package.

    Examples
    --------
    >>> type(draw("figure-1")).__name__
    'Figure'
    """
    _check_name(name)
    _, drawing = _EXPERIMENTS[name]
    with rc_context(STYLE):
        return drawing(load(name) if tables is None else tables)


def save(name: str, tables: Tables, design: Design, folder: str | Path) -> list[Path]:
    """Write a figure's image, tables and manifest: all of them, or none.

    Parameters
    ----------
    name : str
        One of `NAMES`.
    tables : dict of DataFrame
    design : Design
        The one that gave `tables`, for the manifest.
    folder : path
        It is made if need be.

    Returns
    -------
    list of Path
        NAME.png, each NAME-TABLE.csv, and NAME.json.

    Raises
    ------
    OSError
        If a file cannot be written.

    Examples
    --------
    >>> [path.name for path in save("figure-1", load("figure-1"), Design(), "results")]
    ['figure-1.png', 'figure-1-matrices.csv', 'figure-1.json']
    """
    image = io.BytesIO()
    draw(name, tables).savefig(image, format="png", metadata={"Software": None})
    files: dict[Path, bytes | str] = {Path(folder, f"{name}.png"): image.getvalue()}
    for table, frame in tables.items():
        text = frame.to_csv(index=False, float_format="%.6g", lineterminator="\n")
        files[Path(folder, f"{name}-{table}.csv")] = text
    versions = {"jhf-ref": __version__, "numpy": version("numpy"), "scipy": version("scipy")}
    manifest = {"format": _FORMAT, "tables": list(tables), **asdict(design), "versions": versions}
    files[Path(folder, f"{name}.json")] = json.dumps(manifest, indent=2) + "\n"
    Path(folder).mkdir(parents=True, exist_ok=True)
    write_whole(files)
    return list(files)


def _check_name(name: str) -> None:
    if name not in NAMES:
        raise InvalidInputError(f"there is no figure {name!r}: use {', '.join(NAMES)}")
