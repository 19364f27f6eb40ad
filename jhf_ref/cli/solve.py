"""`jhf solve`: fill in the missing labels of a table. The work is in `solving`."""

from dataclasses import dataclass, make_dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from jhf_ref.errors import InvalidInputError, NoMinimizerError, NotCertifiedError, NotUniqueError
from jhf_ref.files.command import fail
from jhf_ref.files.options import TableOptions, with_options
from jhf_ref.kernels import Kernel
from jhf_ref.methods import METHODS, Method, method_named

_features, _given, _fit, _results = (
    partial(typer.Option, rich_help_panel=panel)
    for panel in ("A graph from the features", "A given graph", "The fit", "Results")
)
_GRID = "or if repeated, a grid. By default chosen."
_FLAGS = {
    p.name: Annotated[list[float] | None, _fit(help=f"The {m.name} fit's {p.symbol}, {_GRID}")]
    for m in METHODS.values()
    if (p := m.parameter)
}
_Parameters = make_dataclass(
    "_Parameters", [(*flag, None) for flag in _FLAGS.items()], frozen=True, kw_only=True
)


@dataclass(frozen=True, kw_only=True)
class Options(_Parameters, TableOptions):  # type: ignore[misc,valid-type]
    """Each field is an option of the command; None where it was not given."""

    kernel: Annotated[Kernel | None, _features(help="By default exponential.")] = None
    bandwidth: Annotated[list[float] | None, _features(help=f"λ, {_GRID}")] = None
    neighbors: Annotated[int | None, _features(help="By default 10.", min=1)] = None
    dense: Annotated[bool, _features("--dense", help="Join all rows, as the paper does.")] = False
    standardize: Annotated[bool, _features(help="Scale each column to variance 1.")] = True
    edges: Annotated[Path | None, _given(help="An edge list or a matrix.")] = None
    loops: Annotated[
        list[float] | None,
        _given(help="Loops of this many times the degree; chosen if W is not PSD.", min=1),
    ] = None
    diagonal: Annotated[float | None, _given(help="Each vertex's weight on itself.", min=0)] = None
    keep_diagonal: Annotated[bool, _given("--keep-diagonal", help="Use the file's.")] = False
    method_name: Annotated[str, _fit("--method", help=f"One of {', '.join(METHODS)}.")] = "joint"
    folds: Annotated[int, _fit(help="For cross-validation; 0 for none.", min=0)] = 5
    digits: Annotated[int | None, _fit(help="Certify this many decimals.", min=1)] = None
    output: Annotated[Path | None, _results("--output", "-o", help="By default stdout.")] = None
    keep_columns: Annotated[bool, _results("--keep-columns", help="Write the table's too.")] = False
    all_scores: Annotated[bool, _results("--all-scores", help="Write each class's score.")] = False
    escape: Annotated[bool, _results(help="Put ' before text that looks like a formula.")] = True
    plot: Annotated[Path | None, _results(help="Draw the fit: .png, .svg or .pdf.")] = None
    explain: Annotated[
        str | None, _results(help="List the cases that carry this id's score.", metavar="ROW")
    ] = None

    @property
    def method(self) -> Method:
        return method_named(self.method_name)

    def __post_init__(self) -> None:
        """Refuse options that contradict one another or would have no effect."""
        from_features = self.kernel or self.bandwidth or self.neighbors or self.dense
        diagonals = [bool(self.loops), self.diagonal is not None, self.keep_diagonal]
        method, own = self.method, self.method.parameter and self.method.parameter.name
        strays = sorted(p.replace("_", "-") for p in _FLAGS if getattr(self, p) and p != own)
        conflicts = {
            "--edges gives the graph: drop --kernel, --bandwidth, --neighbors, --dense, --one-hot "
            "and --no-standardize": self.edges
            and (from_features or self.one_hot or not self.standardize),
            "--ends, --[no-]weight, --loops and --[keep-]diagonal need --edges": not self.edges
            and (self.ends or self.weight or self.no_weight or any(diagonals)),
            "give --neighbors or --dense, not both": self.neighbors and self.dense,
            "give only one of --loops, --diagonal and --keep-diagonal": sum(diagonals) > 1,
            f"the {method.name} method has no --{' or --'.join(strays)}": strays,
            "--folds must be at least 2, or 0 for no cross-validation": self.folds == 1,
            "--plot must name a .png, .svg or .pdf file": self.plot
            and self.plot.suffix.lower() not in (".png", ".svg", ".pdf"),
            "--output is CSV, so its name cannot end in .xlsx or .xls": self.output
            and self.output.suffix.lower() in (".xlsx", ".xls"),
            f"--digits needs a rational formula, and the {method.name} method has none; its "
            "float64 scores come with an error estimate": self.digits and not method.formula,
        }
        for message, arises in conflicts.items():
            if arises:
                raise InvalidInputError(message)


@with_options
def solve(
    table: Annotated[Path, typer.Argument(help="A CSV, TSV or xlsx file with a header row.")],
    *,
    options: Options,
) -> None:
    """Fill in the missing labels of a table. Exit 0: done; 1: no fit exists; 2: bad input."""
    from jhf_ref.cli.solving.run import run

    try:
        run(table, options)
    except NotUniqueError as refusal:
        fail(f"{refusal} (vertex 0 is the table's first row)", 1)
    except (NoMinimizerError, NotCertifiedError) as refusal:
        fail(refusal, 1)
