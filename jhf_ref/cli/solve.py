"""`jhf solve`: fill in the missing labels of a table. The work is in `solving`."""

from collections.abc import Iterator
from dataclasses import dataclass, make_dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from jhf_ref.console.command import fail
from jhf_ref.console.options import with_options
from jhf_ref.errors import InvalidInputError, NoMinimizerError, NotCertifiedError, NotUniqueError
from jhf_ref.files.options import TableOptions
from jhf_ref.kernels import Kernel
from jhf_ref.methods import METHODS, Method, method_named

_features = partial(typer.Option, rich_help_panel="A graph from the features")
_given = partial(typer.Option, rich_help_panel="A given graph")
_fit = partial(typer.Option, rich_help_panel="The fit")
_results = partial(typer.Option, rich_help_panel="Results")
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

    @property
    def folds_to_run(self) -> int:
        """Cross-validation takes no directed graph, and has nothing to choose on one."""
        return 0 if self.directed else self.folds

    def __post_init__(self) -> None:
        """Refuse options that contradict one another or would have no effect."""
        for conflict in chain(self._graph_conflicts(), self._fit_conflicts()):
            raise InvalidInputError(conflict)

    def _graph_conflicts(self) -> Iterator[str]:
        for_features = self.kernel or self.bandwidth or self.neighbors or self.dense
        if self.edges and (for_features or self.one_hot or not self.standardize):
            yield (
                "--edges gives the graph: drop --kernel, --bandwidth, --neighbors, --dense, "
                "--one-hot and --no-standardize"
            )
        diagonals = [bool(self.loops), self.diagonal is not None, self.keep_diagonal]
        if not self.edges and (self.ends or self.weight or self.no_weight or any(diagonals)):
            yield "--ends, --[no-]weight, --loops and --[keep-]diagonal need --edges"
        if not self.edges and (self.repeats or self.directed or self.symmetrize or self.two_mode):
            yield "--repeats, --directed, --symmetrize and --two-mode need --edges"
        if self.neighbors and self.dense:
            yield "give --neighbors or --dense, not both"
        if diagonals.count(True) > 1:
            yield "give only one of --loops, --diagonal and --keep-diagonal"
        if self.directed and (self.loops or self.explain is not None):
            yield "--loops and --explain take no directed graph"

    def _fit_conflicts(self) -> Iterator[str]:
        method = self.method
        own = method.parameter.name if method.parameter else None
        strays = sorted(p.replace("_", "-") for p in _FLAGS if getattr(self, p) and p != own)
        if strays:
            yield f"the {method.name} method has no --{' or --'.join(strays)}"
        if self.directed and not method.takes_directed:
            yield (
                f"the {method.name} method takes no directed graph; give --method clamped or "
                "spreading, or --symmetrize in place of --directed"
            )
        if self.folds == 1:
            yield "--folds must be at least 2, or 0 for no cross-validation"
        if self.plot and self.plot.suffix.lower() not in (".png", ".svg", ".pdf"):
            yield "--plot must name a .png, .svg or .pdf file"
        if self.output and self.output.suffix.lower() in (".xlsx", ".xls"):
            yield "--output is CSV, so its name cannot end in .xlsx or .xls"
        if self.digits and not method.formula:
            yield (
                f"--digits needs a rational formula, and the {method.name} method has none; its "
                "float64 scores come with an error estimate"
            )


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
