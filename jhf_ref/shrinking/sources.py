"""The source code by which a script gets the caller's solver."""

import ast
import inspect
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

_UNKNOWN = "solver = ...  # Put here the function (W, y) -> f that was tested."


def source_of(solver: Callable[..., Any]) -> str:
    """Code that defines `solver`. A function is written out, with the names that it reads."""
    local = {"__main__"}
    if (module := inspect.getmodule(solver)) and not _is_installed(module):
        local.add(module.__name__)
    try:
        return "\n".join(_definition("solver", solver, set(), local, is_written_out=True))
    except (OSError, ValueError, SyntaxError):
        return _UNKNOWN


def _is_installed(module: ModuleType) -> bool:
    folders = Path(getattr(module, "__file__", None) or "").parts
    return "site-packages" in folders or "dist-packages" in folders


def _definition(
    name: str, value: Any, defined: set[str], local: set[str], *, is_written_out: bool = False
) -> Iterator[str]:
    """Lines that bind `name` to the value; or `ValueError`, if no short ones can.

    The `local` modules are not there where the script is run, so nothing is imported from them.
    """
    defined.add(name)
    if inspect.ismodule(value):
        package, _, own = value.__name__.rpartition(".")
        yield _renamed(f"from {package} import {own}" if package else f"import {own}", own, name)
    elif not (is_written_out and inspect.isfunction(value)) and (module := _home(value, local)):
        yield _renamed(f"from {module} import {value.__name__}", value.__name__, name)
    elif inspect.isfunction(value):
        node = _node_of(value)
        for other, read in _names_read(value, node).items():
            if other not in defined:
                yield from _definition(other, read, defined, local)
        if isinstance(node, ast.FunctionDef):
            node.name = name
            yield f"\n{ast.unparse(node)}"
        else:
            yield f"{name} = {ast.unparse(node)}"
    else:
        ast.literal_eval(repr(value))
        yield f"{name} = {value!r}"


def _renamed(statement: str, own: str, name: str) -> str:
    return statement if own == name else f"{statement} as {name}"


def _home(value: Any, local: set[str]) -> str | None:
    """The shortest module from which another program can import the value."""
    parts = str(getattr(value, "__module__", "__main__")).split(".")
    for length in range(1, len(parts) + 1):
        module = ".".join(parts[:length])
        found = getattr(sys.modules.get(module), getattr(value, "__name__", ""), None)
        if module not in local and found is value is not None:
            return module
    return None


def _node_of(function: FunctionType) -> ast.FunctionDef | ast.Lambda:
    """Its syntax tree, without the annotations, which may name what the script lacks."""
    lines, _ = inspect.findsource(function)
    first = function.__code__.co_firstlineno
    kind = ast.Lambda if function.__name__ == "<lambda>" else ast.FunctionDef
    tree = ast.parse("".join(lines))
    (node,) = (each for each in ast.walk(tree) if isinstance(each, kind) and each.lineno == first)
    assert isinstance(node, ast.FunctionDef | ast.Lambda)
    for each in ast.walk(node):
        if isinstance(each, ast.arg):
            each.annotation = None
        elif isinstance(each, ast.FunctionDef):
            each.returns = None
    return node


def _names_read(function: FunctionType, node: ast.AST) -> dict[str, Any]:
    """The values that a function takes from outside itself."""
    outside = function.__globals__ | dict(inspect.getclosurevars(function).nonlocals)
    names = [each for each in ast.walk(node) if isinstance(each, ast.Name)]
    own = {each.id for each in names if isinstance(each.ctx, ast.Store)}
    own |= {each.arg for each in ast.walk(node) if isinstance(each, ast.arg)}
    read = outside.keys() - own
    return {each.id: outside[each.id] for each in names if each.id in read}
