"""What the user asked of `jhf solve`. This module stays light: `jhf --help` imports it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from jhf_ref.errors import InvalidInputError
from jhf_ref.options import Kernel, Method

Task: TypeAlias = Literal["classification", "regression"]
DecimalMark: TypeAlias = Literal["point", "comma"]


@dataclass(frozen=True, kw_only=True)
class Options:
    """The command's arguments, by their own names; None where one was not given."""

    table: Path
    label: str
    id_column: str | None
    ignore: list[str] | None
    unlabeled: list[str] | None
    task: Task | None
    one_hot: bool
    encoding: str
    decimal: DecimalMark | None
    sheet: str | None
    kernel: Kernel | None
    bandwidth: list[float] | None
    neighbors: int | None
    dense: bool
    standardize: bool
    edges: Path | None
    weight: str | None
    no_weight: bool
    loops: list[float] | None
    diagonal: float | None
    keep_diagonal: bool
    method: Method
    gamma: list[float] | None
    folds: int
    digits: int | None
    output: Path | None
    keep_columns: bool
    all_scores: bool
    plot: Path | None
    explain: str | None

    def __post_init__(self) -> None:
        """Refuse options that contradict one another or would have no effect."""
        from_features = self.kernel or self.bandwidth or self.neighbors or self.dense
        diagonals = [bool(self.loops), self.diagonal is not None, self.keep_diagonal]
        conflicts = {
            "--edges gives the graph: drop --kernel, --bandwidth, --neighbors, --dense, --one-hot "
            "and --no-standardize": self.edges
            and (from_features or self.one_hot or not self.standardize),
            "give --weight or --no-weight, not both": self.weight and self.no_weight,
            "--[no-]weight, --loops, --diagonal and --keep-diagonal need --edges": not self.edges
            and (self.weight or self.no_weight or any(diagonals)),
            "give --neighbors or --dense, not both": self.neighbors and self.dense,
            "give only one of --loops, --diagonal and --keep-diagonal": sum(diagonals) > 1,
            f"the {self.method} method has no --gamma": self.gamma and self.method != "joint",
            "--folds must be at least 2, or 0 for no cross-validation": self.folds == 1,
            "--plot must name a .png, .svg or .pdf file": self.plot
            and self.plot.suffix.lower() not in (".png", ".svg", ".pdf"),
            "--output is CSV, so its name cannot end in .xlsx or .xls": self.output
            and self.output.suffix.lower() in (".xlsx", ".xls"),
            "--explain needs a harmonic method: joint or clamped": self.explain is not None
            and self.method == "supervised",
        }
        for message, arises in conflicts.items():
            if arises:
                raise InvalidInputError(message)
