"""Check that mypy, pyright and an editor see the public API of the installed package.

Run it with a Python that has the wheel, scikit-learn, mypy, pyright and Jedi.
"""

import inspect
import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import jedi

MODULES = [
    "jhf_ref",
    "jhf_ref.estimators",
    "jhf_ref.exact",
    "jhf_ref.oracle",
    "jhf_ref.reference",
    "jhf_ref.strategies",
    "proofs_check",
]
IMPORTS = "".join(f"import {module}\n" for module in MODULES)
PYRIGHT = {"reportUnnecessaryTypeIgnoreComment": "error", "reportPrivateImportUsage": "error"}


def exports() -> Iterator[tuple[str, object]]:
    for module in map(import_module, MODULES):
        for name in module.__all__:
            yield f"{module.__name__}.{name}", getattr(module, name)


def uses_of_every_name() -> Iterator[str]:
    """Statements to check. As in usage.py, one with `type: ignore` must be an error."""
    for name, value in exports():
        yield f"print({name})"
        yield f"take_none({name})  # type: ignore"  # `Any` would pass.
        if inspect.isfunction(value):
            yield f"{name}(no_such_argument=0)  # type: ignore"  # `Callable[..., T]` would pass.
        if hasattr(value, "get_params"):
            for parameter, default in value().get_params().items():
                yield f"{name}({parameter}={default!r})"


def checkers_agree(folder: Path) -> bool:
    shutil.copy(Path(__file__).with_name("usage.py"), folder)
    program = [IMPORTS, "def take_none(value: None) -> None: ...", *uses_of_every_name()]
    (folder / "every_name.py").write_text("\n".join(program), encoding="utf-8")
    (folder / "pyrightconfig.json").write_text(json.dumps(PYRIGHT), encoding="utf-8")
    commands = [["mypy", "--strict", "."], ["pyright", "--pythonpath", sys.executable]]
    runs = [subprocess.run([sys.executable, "-m", *command], cwd=folder) for command in commands]
    return all(run.returncode == 0 for run in runs)


def an_editor_shows(name: str, function: object, folder: Path) -> bool:
    """Whether Jedi, which reads the source, shows the function's own arguments and docstring."""
    script = jedi.Script(
        f"{IMPORTS}{name}(",
        project=jedi.Project(folder),
        environment=jedi.InterpreterEnvironment(),
    )
    parameters = inspect.signature(function).parameters.values()
    named = {each.name for each in parameters if each.kind is not each.VAR_KEYWORD}
    summary = inspect.getdoc(function).splitlines()[0]
    return any(
        named <= {each.name for each in signature.params} and summary in signature.docstring()
        for signature in script.get_signatures()
    )


def main() -> int:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)  # Far from the checkout, the tools find only the installed package.
        is_typed = checkers_agree(folder)
        hidden = [
            name
            for name, value in exports()
            if inspect.isfunction(value) and not an_editor_shows(name, value, folder)
        ]
    for name in hidden:
        print(f"an editor does not show the signature and docstring of {name}")
    return 0 if is_typed and not hidden else 1


if __name__ == "__main__":
    sys.exit(main())
