"""All of the user's program that a function can reach: variables, helpers, classes and objects."""

import dis
import io
import pickle
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import jhf_ref
import proofs_check

_OUR_FOLDERS = [Path(str(package.__file__)).parent for package in (jhf_ref, proofs_check)]
_LIBRARY_FOLDERS: list[Path | str] = [
    *_OUR_FOLDERS,
    sysconfig.get_path("stdlib"),
    site.getusersitepackages(),
    *site.getsitepackages(),
]
_ATTRIBUTES = "LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM"
_TYPE_TESTS = {"isinstance", "type", "__class__", "hasattr", "isscalar"}


def is_ours(formula: object) -> bool:
    """Whether it is one of the gate's own functions, whose variables never change."""
    if not isinstance(formula, FunctionType):
        return False
    return any(map(Path(formula.__code__.co_filename).is_relative_to, _OUR_FOLDERS))


def _is_installed(module_name: str | None) -> bool:
    """Whether a module is a library's, and so is taken to stay as it is."""
    if module_name in sys.builtin_module_names:
        return True
    file = getattr(sys.modules.get(module_name or ""), "__file__", None)
    if file is None or module_name == "__main__":
        return False
    return any(map(Path(file).is_relative_to, _LIBRARY_FOLDERS))


def _is_users_module(value: object) -> bool:
    return isinstance(value, ModuleType) and not _is_installed(value.__name__)


def nested_code(code: CodeType) -> list[CodeType]:
    """The functions and comprehensions that are written directly inside `code`."""
    return [constant for constant in code.co_consts if isinstance(constant, CodeType)]


def names_in(code: CodeType, *operations: str) -> set[str]:
    """The names that these operations take, in `code` and in all that is nested in it."""
    own = {each.argval for each in dis.get_instructions(code) if each.opname in operations}
    return own.union(*(names_in(inner, *operations) for inner in nested_code(code)))


def asks_for_types(code: CodeType) -> bool:
    """Whether it could tell a symbol from a number by a test that the symbol cannot see."""
    is_matched = bool(names_in(code, "MATCH_CLASS"))
    return is_matched or bool(_TYPE_TESTS & names_in(code, "LOAD_GLOBAL", *_ATTRIBUTES))


def variables(function: FunctionType) -> dict[str, Any]:
    """The values that a function reads from outside itself. One with no value yet is left out."""
    code = function.__code__
    found = {}
    for name in sorted(names_in(code, "LOAD_GLOBAL", "LOAD_NAME")):
        if name in function.__globals__:
            found[name] = function.__globals__[name]
    for name in sorted(names_in(code, "IMPORT_NAME")):
        if name in sys.modules:
            found[name] = sys.modules[name]
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):
            found[name] = cell.cell_contents
    last_first = reversed(code.co_varnames[: code.co_argcount])
    found.update(zip(last_first, reversed(function.__defaults__ or ()), strict=False))
    found.update(function.__kwdefaults__ or {})
    found.update(vars(function))
    attributes = names_in(code, *_ATTRIBUTES)
    return dict(_through_modules(found, attributes))


def _through_modules(values: dict[str, Any], attributes: set[str]) -> Iterator[tuple[str, Any]]:
    """A module of the user's stands for those of its attributes that the code names."""
    for name, value in values.items():
        if _is_users_module(value):
            named = sorted(attributes & vars(value).keys())
            for attribute in named:
                inner = {f"{name}.{attribute}": vars(value)[attribute]}
                yield from _through_modules(inner, attributes - {attribute})
        else:
            yield name, value


def _members(kind: type) -> dict[str, Any]:
    """What the user wrote in a class, without what Python adds."""
    members: dict[str, Any] = {f"{kind.__name__}.__bases__": kind.__bases__}
    for name, value in vars(kind).items():
        is_added = name.startswith(("__", "_abc_")) and not isinstance(value, FunctionType)
        if not is_added:
            members[f"{kind.__name__}.{name}"] = value
    return members


class Reach(pickle.Pickler):
    """A walk from one callable. `pickle` knows how to look into any object; nothing is loaded.

    Attributes
    ----------
    functions : list of functions
        The user's functions that it met.
    values : list of (str, object, bytes or None)
        Each variable's name, its value, and an image of that value, unless it has none.
    """

    def __init__(self, formula: object) -> None:
        self._image = io.BytesIO()
        super().__init__(self._image)
        self.functions: list[FunctionType] = []
        self.values: list[tuple[str, object, bytes | None]] = []
        # A claim's own module is the user's, even if it is installed.
        self._home = formula.__module__ if isinstance(formula, FunctionType) else None
        self._met: dict[int, object] = {}
        self._pending: list[dict[str, Any]] = [{"an argument or attribute of it": formula}]
        while self._pending:
            for name, value in self._pending.pop(0).items():
                self.values.append((name, value, self._image_of(value)))

    def _image_of(self, value: object) -> bytes | None:
        self._image.seek(0)
        self._image.truncate()
        self.clear_memo()
        try:
            self.dump(value)
        except Exception:  # An object may raise anything to say that it cannot be copied.
            return None
        return self._image.getvalue()

    def persistent_id(self, value: Any) -> int | None:
        """`pickle` would write only the name of code, so its contents are walked separately."""
        if id(value) not in self._met:
            contents = self._contents(value)
            if contents is None:
                return None
            self._met[id(value)] = value
            self._pending.append(contents)
        return id(value)

    def _is_users_function(self, value: object) -> bool:
        if not isinstance(value, FunctionType):
            return False
        module_name = value.__globals__.get("__name__")  # A decorator overwrites `__module__`.
        return module_name == self._home or not _is_installed(module_name)

    def _contents(self, value: Any) -> dict[str, Any] | None:
        """What a piece of code reads. None for data, which `pickle` looks into by itself."""
        if self._is_users_function(value):
            self.functions.append(value)
            return variables(value)
        if isinstance(value, type):
            return {} if _is_installed(value.__module__) else _members(value)
        if isinstance(value, ModuleType):
            return None if _is_users_module(value) else {}
        if isinstance(value, property):
            return {"a property": value.fget}
        if isinstance(value, cached_property):
            return {"a property": value.func}
        if isinstance(value, staticmethod | classmethod):
            return {"a method": value.__func__}
        if callable(value) and "__wrapped__" in getattr(value, "__dict__", ()):
            return {"a decorated function": value.__wrapped__}
        return {} if isinstance(value, FunctionType) else None
