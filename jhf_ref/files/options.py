"""The options that say how a file is read, declared once for every command."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import partial, wraps
from typing import Annotated, Any, Literal, TypeAlias

import typer

DecimalMark: TypeAlias = Literal["point", "comma"]
_Task: TypeAlias = Literal["classification", "regression"]

_option = partial(typer.Option, rich_help_panel="Reading files")
_column = partial(_option, metavar="COLUMN")


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """Each settles a doubt, and the refusal of a file in doubt names the one that it needs."""

    encoding: Annotated[str, _option(help="Such as cp1252 or utf-16.")] = "utf-8"
    decimal: Annotated[DecimalMark | None, _option(help="Where 1,234 is in doubt.")] = None
    header: Annotated[bool | None, _option(help="If an edge list's first row is no edge.")] = None
    values_header: Annotated[bool | None, _option(help="If labels' first 0 is a header.")] = None
    ends: Annotated[str | None, _option(help="An edge list's two columns.", metavar="A,B")] = None
    weight: Annotated[str | None, _column(help="An edge list's weights.")] = None
    no_weight: Annotated[bool, _option("--no-weight", help="Every edge weighs 1.")] = False

    def as_arguments(self) -> list[str]:
        """What would give another command these options."""
        switches = {True: "--{}", False: "--no-{}"}
        return [
            switches.get(value, "--{}={}").format(field.name.replace("_", "-"), value)
            for field in fields(FileOptions)
            if (value := getattr(self, field.name)) != field.default
        ]


DEFAULTS = FileOptions()


@dataclass(frozen=True, kw_only=True)
class TableOptions(FileOptions):
    """The roles of a table's columns."""

    label: Annotated[str, _column(help="The column to fill in.")]
    id_column: Annotated[str | None, _column("--id", help="The rows' names; by default id.")] = None
    ignore: Annotated[list[str] | None, _column(help="Not a feature. Repeatable.")] = None
    unlabeled: Annotated[
        list[str] | None, _option(help="A label that means none, such as -1. Repeatable.")
    ] = None
    classes: Annotated[
        list[str] | None, _option("--class", help="A class that looks like a gap, such as NA.")
    ] = None
    task: Annotated[_Task | None, _option(help="By default told from the labels.")] = None
    one_hot: Annotated[bool, _option("--one-hot", help="Use text columns, as indicators.")] = False
    sheet: Annotated[str | None, _option(help="The worksheet that holds the table.")] = None


def with_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of a command's parameter `options`, a dataclass, in its place."""
    parameters = dict(inspect.signature(command).parameters)
    group = parameters.pop("options").annotation
    own = inspect.signature(group).parameters

    @wraps(command)
    def run(**arguments: Any) -> None:
        options = group(**{name: arguments.pop(name) for name in own})
        command(**arguments, options=options)

    shown = [*parameters.values(), *own.values()]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in shown}
    run.__signature__ = inspect.Signature(shown)  # type: ignore[attr-defined]
    return run
