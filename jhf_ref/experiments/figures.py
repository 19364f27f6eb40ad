"""Compute, store and draw the paper's six figures. docs/experiments.md describes their tables."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from jhf_ref.errors import InvalidInputError, needs_extra
from jhf_ref.files.writing import write_whole

with needs_extra("experiments"):
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    from jhf_ref.experiments import _storage, plots
    from jhf_ref.experiments._replicates import ClusterError, Runner
    from jhf_ref.experiments._summary import difference, summarize
    from jhf_ref.experiments.protocols import comparison, moons, proteins, small_graph
    from jhf_ref.experiments.protocols.design import Design, Tables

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


class _Experiment(NamedTuple):
    compute: Callable[[Design, Runner], Tables]
    draw: Callable[[Tables], Figure]
    has_choice_of_data: bool = False


_EXPERIMENTS = {
    "figure-1": _Experiment(small_graph.figure_1, plots.figure_1),
    "figure-2": _Experiment(moons.figure_2, plots.figure_2),
    "figure-3": _Experiment(moons.figure_3, plots.figure_3),
    "figure-4": _Experiment(proteins.figure_4, plots.figure_4),
    "figure-5": _Experiment(comparison.figure_5, plots.figure_5, has_choice_of_data=True),
    "figure-6": _Experiment(comparison.figure_6, plots.figure_6, has_choice_of_data=True),
}
NAMES = tuple(_EXPERIMENTS)
_COMMITTED = Path(__file__).parent / "results"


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
        If there is no such figure, or `design.data` does not apply to it.
    DataUnavailableError, ClusterError
        If a data set or the cluster cannot be had.

    Examples
    --------
    >>> list(compute("figure-1"))
    ['matrices']
    """
    experiment, design = _experiment(name), design or Design()
    if design.data and not experiment.has_choice_of_data:
        raise InvalidInputError(f"{name} has no choice of data sets; figure-5 and figure-6 do")
    return experiment.compute(design, runner or Runner())


def load(name: str, folder: str | Path | None = None) -> Tables:
    """Read a stored run.

    Parameters
    ----------
    name : str
        One of `NAMES`.
    folder : path, optional
        Where `save` wrote it. By default, the full run that comes with the package.

    Returns
    -------
    dict of DataFrame

    Raises
    ------
    InvalidInputError
        If there is no such figure, or the run is in a later format.

    Examples
    --------
    >>> load("figure-2")["points"].shape[0]
    206
    """
    _experiment(name)
    return _storage.read(_COMMITTED if folder is None else Path(folder), name)


def draw(name: str, tables: Tables | None = None) -> Figure:
    """Draw a figure from its tables.

    Parameters
    ----------
    name : str
        One of `NAMES`.
    tables : dict of DataFrame, optional
        From `compute` or `load`. By default, those that come with the package.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> type(draw("figure-1")).__name__
    'Figure'
    """
    with rc_context(plots.STYLE):
        return _experiment(name).draw(load(name) if tables is None else tables)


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
    InvalidInputError
        If there is no such figure.
    OSError
        If a file cannot be written.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     [path.name for path in save("figure-1", load("figure-1"), Design(), folder)]
    ['figure-1.png', 'figure-1-matrices.csv', 'figure-1.json']
    """
    _experiment(name)
    Path(folder).mkdir(parents=True, exist_ok=True)
    draw(name, tables).savefig(image := io.BytesIO(), format="png", metadata={"Software": None})
    files: dict[Path, bytes | str] = {Path(folder, f"{name}.png"): image.getvalue()}
    files.update(_storage.as_files(Path(folder), name, tables, design))
    write_whole(files)
    return list(files)


def _experiment(name: str) -> _Experiment:
    if name not in _EXPERIMENTS:
        raise InvalidInputError(f"there is no figure {name!r}: use {', '.join(NAMES)}")
    return _EXPERIMENTS[name]
