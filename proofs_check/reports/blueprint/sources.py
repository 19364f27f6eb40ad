"""Where in a clone a claim is stated, proved and derived. Paths are from the clone's top."""

import ast
import inspect
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import proofs_check
from proofs_check.coq.references import Declaration

_PACKAGE = Path(proofs_check.__file__).parent
_HOLDS = re.compile(r"^([\w-]+): (?:holds|erratum)", re.MULTILINE)


@dataclass(frozen=True)
class Source:
    path: str
    line: int

    def __str__(self) -> str:
        return f"{self.path}#L{self.line}"


@dataclass(frozen=True)
class Notebook:
    path: str
    number: int
    checks: frozenset[str]  # the claims that its stored outputs show to hold


def _in_clone(file: Path) -> str:
    return file.relative_to(_PACKAGE.parent).as_posix()


@cache
def statements() -> dict[str, Source]:
    """By id, where each of the gate's claims is made."""
    found = {}
    for file in sorted((_PACKAGE / "claims").glob("*.py")):
        for function in ast.parse(file.read_text(encoding="utf-8")).body:
            if not (isinstance(function, ast.FunctionDef) and function.decorator_list):
                continue
            match function.decorator_list[-1]:
                case ast.Call(args=[ast.Constant(str() as id), *_], lineno=line):
                    found[id] = Source(_in_clone(file), line)
    return found


def of_function(function: Callable[..., object]) -> Source:
    function = inspect.unwrap(function)
    _, line = inspect.getsourcelines(function)
    return Source(_in_clone(Path(inspect.getfile(function))), line)


def of_declaration(declaration: Declaration) -> Source | None:
    """None if its file is generated, and so is not in a clone."""
    file = _PACKAGE / "coq" / "theories" / declaration.file
    return Source(_in_clone(file), declaration.line) if file.exists() else None


def notebooks(docs: Path) -> list[Notebook]:
    """Those beside the folder, in order."""
    found = []
    for file in sorted((docs.resolve().parent / "notebooks").glob("[0-9][0-9]-*.ipynb")):
        cells = json.loads(file.read_text(encoding="utf-8"))["cells"]
        shown = [
            "".join(output.get("text") or output.get("data", {}).get("text/plain", []))
            for cell in cells
            for output in cell.get("outputs", [])
        ]
        checks = frozenset(_HOLDS.findall("\n".join(shown)))
        found.append(Notebook(f"notebooks/{file.name}", int(file.name[:2]), checks))
    return found
