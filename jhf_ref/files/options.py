"""The options that say how a file is read, declared once for every command."""

from dataclasses import dataclass, fields
from functools import partial
from typing import Annotated, Literal, TypeAlias

import typer

from jhf_ref.errors import InvalidInputError

DecimalMark: TypeAlias = Literal["point", "comma"]
Combination: TypeAlias = Literal["sum", "mean", "max"]
_Repeats: TypeAlias = Literal["once", "sum"]
_Task: TypeAlias = Literal["classification", "regression"]

_option = partial(typer.Option, rich_help_panel="Reading files")
_column = partial(_option, metavar="COLUMN")


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """Each settles a doubt, and the refusal of a file in doubt names the one that it needs."""

    encoding: Annotated[str, _option(help="Such as cp1252 or utf-16.")] = "utf-8"
    decimal: Annotated[DecimalMark | None, _option(help="Where 1,234 is in doubt.")] = None
    header: Annotated[bool | None, _option(help="If an edge list's first row is no edge.")] = None
    values_header: Annotated[bool | None, _option(help="If labels start with a header.")] = None
    hash_ids: Annotated[bool | None, _option(help="If a row such as #a,b is no comment.")] = None
    ends: Annotated[
        str | None, _option(help="An edge list's two columns, by name or from 1.", metavar="A,B")
    ] = None
    weight: Annotated[str | None, _column(help="An edge list's weights.")] = None
    no_weight: Annotated[bool, _option("--no-weight", help="Every edge weighs 1.")] = False
    repeats: Annotated[_Repeats | None, _option(help="How a repeated edge counts.")] = None
    directed: Annotated[
        bool,
        _option("--directed", help="Each edge goes one way; for the clamped method and spreading."),
    ] = False
    symmetrize: Annotated[
        Combination | None, _option(help="Combine each edge with its reverse.")
    ] = None
    two_mode: Annotated[
        bool | None, _option(help="If the two ends' ids name different vertices.")
    ] = None
    id_column: Annotated[str | None, _column("--id", help="The rows' names; by default id.")] = None
    ignore: Annotated[
        list[str] | None, _column(help="Of a table, labels or an answer: unused. Repeatable.")
    ] = None
    unlabeled: Annotated[
        list[str] | None, _option(help="A label that means none, such as -1. Repeatable.")
    ] = None

    def refuse_conflicts(self) -> None:
        if self.weight and self.no_weight:
            raise InvalidInputError("give --weight or --no-weight, not both")
        if self.directed and self.symmetrize:
            raise InvalidInputError("give --directed or --symmetrize, not both")

    def as_arguments(self) -> list[str]:
        """What would give another command these options."""
        arguments = []
        for field in fields(FileOptions):
            flag = field.name.removesuffix("_column").replace("_", "-")
            value = getattr(self, field.name)
            if value == field.default:
                continue
            if isinstance(value, bool):
                arguments.append(f"--{flag}" if value else f"--no-{flag}")
            else:
                values = value if isinstance(value, list) else [value]
                arguments += [f"--{flag}={each}" for each in values]
        return arguments


DEFAULTS = FileOptions()


@dataclass(frozen=True, kw_only=True)
class TableOptions(FileOptions):
    """The roles of a table's columns."""

    label: Annotated[str, _column(help="The column to fill in.")]
    classes: Annotated[
        list[str] | None, _option("--class", help="A class that looks like a gap, such as NA.")
    ] = None
    task: Annotated[_Task | None, _option(help="By default told from the labels.")] = None
    one_hot: Annotated[bool, _option("--one-hot", help="Use text columns, as indicators.")] = False
    sheet: Annotated[str | None, _option(help="The worksheet that holds the table.")] = None
