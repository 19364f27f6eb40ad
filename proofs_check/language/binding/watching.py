"""A function that reads entries, and so must run on each graph."""

import ast
import builtins
import linecache
import reprlib
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from jhf_ref.errors import InvalidInputError
from proofs_check.language.binding import reach
from proofs_check.language.statements import Statement


class Watched:
    """It keeps its own variables as they were, and can tell whether all else is as it was."""

    def __init__(self, formula: Callable[[Any], Statement]) -> None:
        for function in reach.Reach(formula).functions:
            _refuse_undefined(function)
        self._formula = _detached(formula) if isinstance(formula, FunctionType) else formula
        self._before = reach.Reach(self._formula)
        for name, _, image in self._before.values:
            if image is None:
                cause = f"the claim reads {name}, whose state cannot be kept"
                raise InvalidInputError(cause, "give it numbers, lists or arrays")
        self._text = _source(formula) + _settings(self._before)

    def __call__(self, g: Any) -> Statement:
        return self._formula(g)

    def __str__(self) -> str:
        return self._text

    def changed(self) -> str | None:
        """The name of something that it reads, and that has changed since it was made."""
        now = reach.Reach(self._formula)
        # A variable that was added or deleted shifts those after it, or leaves a length unequal.
        for (name, _, before), (_, _, after) in zip(self._before.values, now.values, strict=False):
            if before != after:
                return name
        return None if len(self._before.values) == len(now.values) else "a variable"


def _refuse_undefined(function: FunctionType) -> None:
    code = function.__code__
    needed = reach.names_in(code, "LOAD_GLOBAL").union(code.co_freevars)
    missing = needed.difference(function.__globals__, vars(builtins))
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        if cell == CellType():
            missing.add(name)
        else:
            missing.discard(name)
    if missing:
        cause = f"the claim reads {min(missing)}, which has no value when the claim is made"
        raise InvalidInputError(cause, "define it above the claim")


def _detached(function: FunctionType) -> FunctionType:
    """A copy that no later assignment to a variable reaches."""
    cells = tuple(CellType(cell.cell_contents) for cell in function.__closure__ or ())
    scope = dict(function.__globals__)
    copy = FunctionType(function.__code__, scope, None, function.__defaults__, cells)
    copy.__kwdefaults__ = dict(function.__kwdefaults__ or {})
    return copy


def _source(formula: object) -> str:
    """Its body on one line, or its name if Python has not kept the source."""
    if isinstance(formula, partial):
        arguments = [*map(_short, formula.args)]
        arguments += [f"{name} = {_short(value)}" for name, value in formula.keywords.items()]
        return f"{_source(formula.func)}, given {', '.join(arguments)}"
    if not isinstance(formula, FunctionType):
        return _short(formula)
    match _definition(formula.__code__):
        case ast.Lambda(body=body):
            return ast.unparse(body)
        case ast.FunctionDef(body=body) as definition:
            lines = body[1:] if ast.get_docstring(definition) else body
            text = "; ".join(" ".join(ast.unparse(line).split()) for line in lines)
            return text.removeprefix("return ")
    return f"{formula.__name__}(g)"


def _definition(code: CodeType) -> ast.AST | None:
    """The function's place in its file's syntax tree."""
    try:
        tree = ast.parse("".join(linecache.getlines(code.co_filename)))
    except SyntaxError:
        return None
    # One line may hold several lambdas, but they do not end at the same column.
    ends = {(line, column) for _, line, _, column in code.co_positions()}
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
            first = node.decorator_list[0] if node.decorator_list else node
            if first.lineno == code.co_firstlineno:
                return node
        if isinstance(node, ast.Lambda) and node.lineno == code.co_firstlineno:
            body = (part for part in ast.walk(node.body) if isinstance(part, ast.expr))
            if any((part.end_lineno, part.end_col_offset) in ends for part in body):
                return node
    return None


def _settings(reached: reach.Reach) -> str:
    """The data that it and its helpers read."""
    settings = dict.fromkeys(
        f"{name} = {_short(value)}"
        for name, value, _ in reached.values
        if name.replace(".", "").isidentifier()
        and "__" not in name
        and not (callable(value) or isinstance(value, ModuleType | property))
    )
    return f", with {', '.join(settings)}" if settings else ""


def _short(value: object) -> str:
    return str(value) if isinstance(value, Fraction) else " ".join(reprlib.repr(value).split())
