"""What the manual shows keeps working. The files in public_surface/ pin it, a line for each name.

To print today's surface: python -m tests.test_public_surface
"""

import dataclasses
import inspect
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
import typer

import jhf_ref as jhf
from jhf_ref.cli.main import app as jhf_command
from jhf_ref.methods import METHODS, SOFT
from jhf_ref.methods.functions import DECLARED, LIBRARIES, declarations
from jhf_ref.paper import QUANTITY_NAMES
from jhf_ref.paper.names import NamedQuantities
from proofs_check import api
from proofs_check.claims import CLAIMS
from proofs_check.cli import app as gate_command

MODULES = [
    *(f"jhf_ref{name}" for name in ("", ".exact", ".reference", ".strategies", ".estimators")),
    *(f"jhf_ref.experiments.{name}" for name in ("datasets", "figures", "s3vm")),
    *("jhf_ref.oracle", "proofs_check"),
]
CONSTRUCTED = ("jhf_ref.estimators", "jhf_ref.experiments.figures.Design")
EDGE = [[1, 0.5, 0.5], [0.5, 1, 0.5], [0.5, 0.5, 1]], [1, -1, None]


def arguments(name, function):
    """A line for each argument, so that a new optional one only adds a line."""
    yield name
    for place, p in enumerate(inspect.signature(function).parameters.values()):
        where = "keyword" if p.kind is p.KEYWORD_ONLY else f"argument {place}"
        yield f"{name} {where}: {p.replace(annotation=p.empty)}"


def exported(name, thing):
    is_called_by_users = not inspect.isclass(thing) or name.startswith(CONSTRUCTED)
    if inspect.isclass(thing) and hasattr(thing, "code"):
        yield f"{name} code: {thing.code}"
    yield from arguments(name, thing) if callable(thing) and is_called_by_users else [name]


def attributes(name, instance):
    fields = dataclasses.fields(instance) if dataclasses.is_dataclass(instance) else []
    names = {*dir(instance), *(field.name for field in fields)}
    return (f"{name}.{each}" for each in sorted(names) if not each.startswith("_"))


def flags(name, command):
    yield from (f"{name} {flag}" for p in command.params for flag in [*p.opts, *p.secondary_opts])
    for subname, subcommand in getattr(command, "commands", {}).items():
        yield from flags(f"{name} {subname}", subcommand)


def surface():
    for module in map(import_module, MODULES):
        for name in module.__all__:
            yield from exported(f"{module.__name__}.{name}", getattr(module, name))
    for library in (jhf, jhf.exact, jhf.reference):
        yield from attributes(f"{library.__name__} fit", library.joint_harmonic(*EDGE))
        offered = set(dir(library.quantities(*EDGE))) & set(dir(jhf.exact.quantities(*EDGE)))
        yield from (f"{library.__name__} quantities.{name}" for name in sorted(offered))
    yield from attributes("cross_validate", jhf.cross_validate(*EDGE))
    yield from attributes("check", api.GateReport([]))
    yield from flags("jhf", typer.main.get_command(jhf_command))
    yield from flags("proofs-check", typer.main.get_command(gate_command))
    yield from (f"claim {id}" for id in CLAIMS)


def test_nothing_that_was_promised_has_disappeared():
    files = Path(__file__).with_name("public_surface").glob("*.txt")
    pinned = {line for file in files for line in file.read_text(encoding="utf-8").splitlines()}
    assert pinned - set(surface()) == set()


def test_the_commands_start_without_the_numerical_libraries():
    script = "import sys, jhf_ref.cli.main, proofs_check.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"numpy", "scipy", "sympy", "hypothesis", "pydantic"}.isdisjoint(loaded)


@pytest.mark.parametrize("library", LIBRARIES, ids=lambda library: library.name)
def test_the_typed_functions_are_those_of_the_records(library):
    remedy = "run python -m jhf_ref.methods.functions"
    assert library.path.read_text(encoding="utf-8") == library.fresh_source(), remedy


def test_the_declared_parameters_are_those_of_the_records():
    assert DECLARED.read_text(encoding="utf-8") == declarations()


def test_a_new_record_gets_a_function(monkeypatch):
    monkeypatch.setitem(METHODS, "new", dataclasses.replace(SOFT, name="new", function="new_fit"))
    module = {"__name__": "jhf_ref.exact"}
    (exact,) = (library for library in LIBRARIES if library.name == "jhf.exact")
    exec(exact.fresh_source(), module)
    assert "new_fit" in module["__all__"]
    fit = module["new_fit"]([[0, 1, 0], [1, 0, 1], [0, 1, 0]], [3, None, 0], eta=2)
    assert (2 * fit.f).tolist() == [4, 3, 2]


def test_the_declared_quantities_are_those_of_the_paper():
    assert set(NamedQuantities.__annotations__) == set(QUANTITY_NAMES)


def test_the_citation_has_the_packages_version():
    citation = (Path(__file__).parents[1] / "CITATION.cff").read_text(encoding="utf-8")
    assert f"version: {jhf.__version__}" in citation.splitlines()


if __name__ == "__main__":
    print(*surface(), sep="\n")
