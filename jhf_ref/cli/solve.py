"""`jhf solve`: fill in the missing labels of a table."""

from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer

from jhf_ref.cli.solving.options import DecimalMark, Options, Task
from jhf_ref.errors import JhfError, MissingExtraError, needs_extra
from jhf_ref.files.command import fail
from jhf_ref.options import ESTIMATORS, Kernel, checked_method

__all__ = ["solve"]

_TABLE, _FEATURES, _GIVEN = "Reading the table", "A graph from the features", "A given graph"
_FIT, _RESULTS = "The fit", "Results"
_NO_FIT = ("not_unique", "no_minimizer", "not_certified")


def _option(panel: str, text: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel=panel, **settings)


def solve(
    table: Annotated[Path, typer.Argument(help="A CSV, TSV or xlsx file with a header row.")],
    label: Annotated[str, _option(_TABLE, "The column to fill in.", metavar="COLUMN")],
    id_column: Annotated[
        str | None,
        _option(
            _TABLE, "The rows' names. By default a column called id.", "--id", metavar="COLUMN"
        ),
    ] = None,
    ignore: Annotated[
        list[str] | None, _option(_TABLE, "Not a feature. Repeatable.", metavar="COLUMN")
    ] = None,
    unlabeled: Annotated[
        list[str] | None, _option(_TABLE, "A label that means none, such as -1. Repeatable.")
    ] = None,
    task: Annotated[Task | None, _option(_TABLE, "By default told from the labels.")] = None,
    one_hot: Annotated[
        bool, _option(_TABLE, "Use text and true/false columns, as indicators.", "--one-hot")
    ] = False,
    encoding: Annotated[str, _option(_TABLE, "Such as cp1252 or utf-16.")] = "utf-8",
    decimal: Annotated[DecimalMark | None, _option(_TABLE, "Where 1,234 is in doubt.")] = None,
    sheet: Annotated[str | None, _option(_TABLE, "The worksheet that holds the table.")] = None,
    kernel: Annotated[Kernel | None, _option(_FEATURES, "By default exponential.")] = None,
    bandwidth: Annotated[
        list[float] | None, _option(_FEATURES, "λ, or if repeated, a grid. By default chosen.")
    ] = None,
    neighbors: Annotated[
        int | None, _option(_FEATURES, "By default 10.", "--neighbors", "--n-neighbors", min=1)
    ] = None,
    dense: Annotated[
        bool, _option(_FEATURES, "Join all rows, as the paper does.", "--dense")
    ] = False,
    standardize: Annotated[bool, _option(_FEATURES, "Scale each column to variance 1.")] = True,
    edges: Annotated[
        Path | None, _option(_GIVEN, "An edge list, or a .npy, .npz or .mtx matrix.")
    ] = None,
    weight: Annotated[
        str | None, _option(_GIVEN, "The edge list's weights.", metavar="COLUMN")
    ] = None,
    no_weight: Annotated[bool, _option(_GIVEN, "Every edge weighs 1.", "--no-weight")] = False,
    loops: Annotated[
        list[float] | None,
        _option(
            _GIVEN, "Loops of this many times the degree. By default chosen if W is not PSD.", min=1
        ),
    ] = None,
    diagonal: Annotated[
        float | None, _option(_GIVEN, "Each vertex's weight on itself.", min=0)
    ] = None,
    keep_diagonal: Annotated[
        bool, _option(_GIVEN, "Leave the diagonal as in the file.", "--keep-diagonal")
    ] = False,
    method: Annotated[str, _option(_FIT, "The estimator.", metavar="|".join(ESTIMATORS))] = "joint",
    gamma: Annotated[
        list[float] | None, _option(_FIT, "γ, or if repeated, a grid. By default chosen.")
    ] = None,
    folds: Annotated[
        int, _option(_FIT, "For cross-validation; 0 for none.", "--folds", "--cv", min=0)
    ] = 5,
    digits: Annotated[int | None, _option(_FIT, "Certify this many decimals.", min=1)] = None,
    output: Annotated[
        Path | None, _option(_RESULTS, "The CSV file; by default stdout.", "--output", "-o")
    ] = None,
    keep_columns: Annotated[
        bool, _option(_RESULTS, "Write the table's own columns too.", "--keep-columns")
    ] = False,
    all_scores: Annotated[
        bool, _option(_RESULTS, "Write every class's score.", "--all-scores")
    ] = False,
    plot: Annotated[
        Path | None, _option(_RESULTS, "Draw the fit and its search: .png, .svg or .pdf.")
    ] = None,
    explain: Annotated[
        str | None, _option(_RESULTS, "List the cases that carry this id's score.", metavar="ROW")
    ] = None,
) -> None:
    """Fill in the missing labels of a table. Exit 0: done; 1: no fit exists; 2: bad input."""
    arguments = dict(locals())
    try:
        arguments["method"] = checked_method(method)
        options = Options(**arguments)
        if plot:
            with needs_extra("tables"):
                import_module("matplotlib")
        from jhf_ref.cli.solving.run import run

        run(options, _say)
    except MemoryError:
        fail("the memory ran out; give fewer --neighbors, or a smaller table or graph")
    except (JhfError, MissingExtraError) as refusal:
        fail(refusal, 1 if getattr(refusal, "code", "") in _NO_FIT else 2)


def _say(line: str) -> None:
    typer.echo(line, err=True)
