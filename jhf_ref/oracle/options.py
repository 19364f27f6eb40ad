"""The options of `jhf oracle`, each declared once. `jhf --help` imports this, so it is light."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias, get_args

from typer import Argument, Option

from jhf_ref.errors import HarnessError
from jhf_ref.files.options import FileOptions

Feature: TypeAlias = Literal["responses", "directed"]
FEATURES: tuple[Feature, ...] = get_args(Feature)
Precision: TypeAlias = Literal["float64", "float32"]
SINGLE_ROUND_OFF = 4 * 2.0**-23  # what float32 is allowed, for a condition number of 1
_Words: TypeAlias = list[str] | None
_File: TypeAlias = Path | None
_Numbers: TypeAlias = list[float] | None


def _repeatable(flag: str, metavar: str, meaning: str) -> Any:
    return Option(flag, metavar=metavar, help=f"{meaning} Repeatable.")


_OP = _repeatable("--op", "NAME", "Only this operation; it must be declared.")
_FEATURE = _repeatable("--feature", "NAME", "responses or directed; it must be declared.")
_COMMAND = Argument(metavar="-- COMMAND", help="The program to grade. No shell is involved.")


@dataclass(frozen=True, kw_only=True)
class Selection(FileOptions):
    """The options that choose cases."""

    tiers: Annotated[
        _Words, _repeatable("--tier", "TIER", "core (the default), hard, refusal, real or large.")
    ] = None
    ops: Annotated[_Words, _OP] = None
    features: Annotated[_Words, _FEATURE] = None
    patterns: Annotated[_Words, _repeatable("--case", "ID", "Only this id; * matches any.")] = None
    vectors: Annotated[
        list[Path] | None, _repeatable("--vectors", "FILE", "Cases such as those that fuzz saved.")
    ] = None
    graph: Annotated[_File, Option(help="Your own W: .npz, .npy, .mtx or an edge list.")] = None
    labels: Annotated[_File, Option(help="Its y: .npy or text, with gaps where unlabeled.")] = None
    gammas: Annotated[_Numbers, _repeatable("--gamma", "X", "γ for --graph; 0 by default.")] = None
    etas: Annotated[_Numbers, _repeatable("--eta", "X", "η for --graph; 1 by default.")] = None
    alphas: Annotated[_Numbers, _repeatable("--alpha", "X", "α for --graph; 0.8 by default.")] = (
        None
    )
    scores_only: Annotated[
        bool, Option("--scores-only", help="Leave out the cases on the signs of tiny scores.")
    ] = False


@dataclass(frozen=True, kw_only=True)
class GradingOptions:
    """What a program is held to."""

    precision: Annotated[Precision, Option(help="The round-off to allow the program.")] = "float64"
    tolerance: Annotated[
        float, Option(metavar="X", help="Also accept an error of X times the labels' scale.")
    ] = 0.0
    timeout: Annotated[
        float, Option(help="Seconds for each reply, per 25,000 weights; three times that to start.")
    ] = 10

    def __post_init__(self) -> None:
        if not self.timeout > 0:
            raise HarnessError("--timeout must be a positive number of seconds")


@dataclass(frozen=True, kw_only=True)
class CheckOptions(GradingOptions, Selection):
    command: Annotated[_Words, _COMMAND] = None
    results: Annotated[_File, Option(help="Grade saved replies, not a program.")] = None
    known_failures: Annotated[_File, Option(help="A TOML file of ids and reasons.")] = None
    write_known_failures: Annotated[_File, Option(help="Record here how each case fails.")] = None
    save: Annotated[_File, Option(help="Write the graded cases here as vectors.")] = None
    shrink: Annotated[_File, Option(help="Write a shrunk failure here as a Python script.")] = None
    shrink_seconds: Annotated[float, Option(min=0, help="The time limit of --shrink.")] = 120
    json: Annotated[_File, Option(help="Write the report here as JSON.")] = None
    junit: Annotated[_File, Option(help="Write the report here as JUnit XML.")] = None
    verbose: Annotated[bool, Option("--verbose", help="Show every failure, not ten.")] = False


@dataclass(frozen=True, kw_only=True)
class FuzzOptions(GradingOptions):
    command: Annotated[list[str], _COMMAND]
    ops: Annotated[_Words, _OP] = None
    examples: Annotated[int, Option(min=1, help="Graphs to draw for each operation.")] = 50
    max_vertices: Annotated[
        int | None, Option(min=9, max=10**6, help="Also draw sparse graphs, up to this size.")
    ] = None
    seed: Annotated[int | None, Option(help="Repeat an earlier run.")] = None
    save: Annotated[Path, Option(help="The folder for a failing vector.")] = Path()
