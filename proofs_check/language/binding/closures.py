"""Refuse a function whose variables move on before it is used.

    And(*(lambda: PSD(c * g.D - g.DeltaS) for c in (a, b)))

All of these lambdas share one c, so this says the same thing twice, and the value a is lost before
the gate sees any of them. Only the flow of control shows that. It is read from the compiled code,
since a claim typed at a prompt has no source.
"""

import dis
import inspect
import linecache
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from types import CodeType, FunctionType

from jhf_ref.errors import InvalidInputError
from proofs_check.language.binding.reach import names_in, nested_code

_COMPREHENSIONS = "<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>"
_JUMPS_ALWAYS = "JUMP_FORWARD", "JUMP_BACKWARD", "JUMP_BACKWARD_NO_INTERRUPT"
_LEAVES = "RETURN_VALUE", "RETURN_CONST", "RAISE_VARARGS", "RERAISE"
_COLLECTS = "LIST_APPEND", "SET_ADD", "MAP_ADD", "YIELD_VALUE"


class _Flow:
    """The flow of control in one scope. An instruction is known by its offset."""

    def __init__(self, scope: CodeType) -> None:
        self._instructions = list(dis.get_instructions(scope))
        self._successors: dict[int, list[int]] = {each.offset: [] for each in self._instructions}
        for each, following in pairwise(self._instructions):
            if each.opname not in _JUMPS_ALWAYS + _LEAVES:
                self._successors[each.offset].append(following.offset)
        for each in self._instructions:
            if each.opcode in dis.hasjrel:
                self._successors[each.offset].append(each.argval)

    def after(self, start: int, stop: int | None = None) -> set[int]:
        """All that can run after `start` and before `stop`."""
        reached: set[int] = set()
        pending = list(self._successors[start])
        while pending:
            offset = pending.pop()
            if offset != stop and offset not in reached:
                reached.add(offset)
                pending += self._successors[offset]
        return reached

    def containing(self, offset: int) -> int:
        return max(each for each in self._successors if each <= offset)

    def definitions(self, inner: CodeType) -> list[dis.Instruction]:
        return [each for each in self._instructions if each.argval is inner]

    def assignments(self, name: str, *operations: str) -> set[int]:
        stores = (each for each in self._instructions if each.opname in operations)
        return {each.offset for each in stores if each.argval == name}

    def is_collected(self, definition: dis.Instruction) -> bool:
        """Whether the expression's value becomes an item of a comprehension."""
        return any(
            each.positions == definition.positions and following.opname in _COLLECTS
            for each, following in pairwise(self._instructions)
        )


def refuse_late_binding(function: FunctionType) -> None:
    code = function.__code__
    for inner, name in (*_left_behind(code), *_overtaken(code)):
        raise InvalidInputError(
            f"the function on line {inner.co_firstlineno} of {inner.co_filename} reads {name}, "
            "which changes after the function is defined, so it would see only the last value",
            f"pass the value as a default argument, as in lambda {name}={name}: ...",
        )


def _left_behind(code: CodeType) -> Iterator[tuple[CodeType, str]]:
    """The variables of a loop that defined `code`, unless that same pass is still running."""
    running: dict[CodeType, int] = {}
    frame = inspect.currentframe()
    while frame:
        running.setdefault(frame.f_code, frame.f_lasti)
        frame = frame.f_back
    for scope, inner in pairwise(_nesting(code, list(running))):
        flow = _Flow(scope)
        now = flow.containing(running[scope]) if scope in running else None
        stores = {name: flow.assignments(name, "STORE_DEREF") for name in inner.co_freevars}
        for name in sorted(names_in(code, "LOAD_GLOBAL")):
            stores[name] = flow.assignments(name, "STORE_NAME", "STORE_GLOBAL")
        for definition in flow.definitions(inner):
            since = flow.after(definition.offset, stop=now)
            for name, offsets in stores.items():
                if any(definition.offset in flow.after(store) for store in offsets & since):
                    yield code, name


def _nesting(code: CodeType, running: list[CodeType]) -> list[CodeType]:
    """The scopes around `code`, outermost first, and then `code`."""
    in_file = [scope for scope in running if scope.co_filename == code.co_filename]
    paths = [path for scope in in_file for path in _paths(scope, code) if len(path) > 1]
    if not paths:  # A module or a notebook's cell that has run to its end is kept only as source.
        source = "".join(linecache.getlines(code.co_filename))
        with suppress(SyntaxError):
            paths += _paths(compile(source, code.co_filename, "exec", dont_inherit=True), code)
    return max(paths, key=len, default=[code])


def _paths(scope: CodeType, code: CodeType) -> Iterator[list[CodeType]]:
    if _place(scope) == _place(code):
        yield [scope]
    for inner in nested_code(scope):
        for path in _paths(inner, code):
            yield [scope, *path]


def _place(code: CodeType) -> tuple[object, ...]:
    """What tells a function from its neighbors, and is the same however it was compiled."""
    return code.co_name, code.co_firstlineno, code.co_names, code.co_freevars, code.co_varnames


def _overtaken(scope: CodeType) -> Iterator[tuple[CodeType, str]]:
    """The variables of `scope` that get another value after a function inside it has one."""
    flow = _Flow(scope)
    arguments = inspect.getargs(scope)
    parameters = {*arguments.args, arguments.varargs, arguments.varkw}
    for inner in nested_code(scope):
        yield from _overtaken(inner)
        for definition in flow.definitions(inner):
            later = flow.after(definition.offset)
            for name in _read_later(inner, flow.is_collected(definition)):
                stores = flow.assignments(name, "STORE_DEREF")
                is_assigned = any(definition.offset in flow.after(store) for store in stores)
                if stores & later and (is_assigned or name in parameters):
                    yield inner, name


def _read_later(code: CodeType, is_collected: bool = False) -> list[str]:
    """The outer variables that `code` reads when called. A comprehension is run at once."""
    is_kept_generator = code.co_name == "<genexpr>" and is_collected
    if code.co_name not in _COMPREHENSIONS or is_kept_generator:
        return list(code.co_freevars)
    inside = {name for inner in nested_code(code) for name in _read_later(inner)}
    return [name for name in code.co_freevars if name in inside]
