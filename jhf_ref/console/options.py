"""A dataclass of options as the flags of a command."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any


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
