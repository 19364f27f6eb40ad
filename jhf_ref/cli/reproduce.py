"""`jhf reproduce`: rerun the paper's experiments."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

_Name = Literal["figure-1", "figure-2", "figure-3", "figure-4", "figure-5", "figure-6"]
_FULL = 50
_QUICK = 2
_ALL_CORES = -1
_INTERRUPTED = 130  # a shell's status after Ctrl-C


def reproduce(
    name: Annotated[_Name, typer.Argument(metavar="NAME", help="The figure.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", file_okay=False, help="The folder to write into.")
    ] = Path("results"),
    quick: Annotated[
        bool, typer.Option("--quick", help=f"Run only the first {_QUICK} of {_FULL} repeats.")
    ] = False,
    seed: Annotated[int, typer.Option(min=0, help="Seeds the splits and the noise.")] = 0,
    data: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SET",
            help="Limit figure 5 or 6 to ionosphere or thyroid, or figure 6 to breast-cancer or "
            "solubility. May be repeated.",
        ),
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, show_default="all cores", help="Local processes.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster instead.")
    ] = None,
    cache: Annotated[bool, typer.Option(help="Keep finished repeats, and reuse them.")] = True,
) -> None:
    """Rerun one of the paper's figures, and write it as PNG and CSV.

    figure-1  the three graphs on the labeled vertices
    figure-2  two moons, and case 38
    figure-3  the moons over γ, and under noise
    figure-4  the protein graph
    figure-5  ionosphere and thyroid, transductive
    figure-6  four tables, out of sample

    Figures 4 and 6 download a file once, or read it from the folder JHF_DATA.
    """
    from jhf_ref.console.display import progress

    try:
        from jhf_ref.experiments import figures

        design = figures.Design(_QUICK if quick else _FULL, seed, tuple(data or ()))
        output.mkdir(parents=True, exist_ok=True)  # a bad folder should fail before the long run
        with progress() as advance:
            runner = figures.Runner(jobs or _ALL_CORES, scheduler, cache, partial(advance, name))
            tables = figures.compute(name, design, runner)
        for path in figures.save(name, tables, design, output):
            typer.echo(path)
    except KeyboardInterrupt:
        kept = ": the same command resumes from the finished repeats" if cache else ""
        typer.echo(f"interrupted{kept}", err=True)
        raise typer.Exit(_INTERRUPTED) from None
