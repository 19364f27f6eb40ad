"""The `jhf` command's entry point."""

from typing import Annotated

import typer

from jhf_ref import __version__
from jhf_ref.cli import oracle, reproduce, solve, verify
from jhf_ref.console.command import App

app = App(
    help="Joint harmonic functions: label data, verify answers, grade programs, rerun the paper.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command("solve")(solve.solve)
app.command("verify")(verify.verify)
app.add_typer(oracle.app, name="oracle")
app.command("reproduce")(reproduce.reproduce)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"jhf-ref {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass
