"""Write each method's public functions as source: `python -m jhf_ref.methods.functions`.

Type checkers and editors do not run code, so they need a real `def` for each function. This writes
them from the records, at the end of three modules, and the parameters' names in `declared`. A test
fails while one is out of date.
"""

import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from jhf_ref.methods import METHODS, PARAMETERS, Method

_PACKAGE = Path(__file__).parents[1]
_MARKER = "# The rest is written by `python -m jhf_ref.methods.functions`. Do not edit it.\n"
_WIDTH = 100
_INDENT = "    "


@dataclass(frozen=True)
class Argument:
    """`annotation` and `default` are source. `kind` and `meaning` go in the docstring."""

    name: str
    annotation: str
    kind: str
    meaning: str
    default: str | None = None

    def declaration(self) -> str:
        required = f"{self.name}: {self.annotation}"
        return required if self.default is None else f"{required} = {self.default}"


_W = Argument(
    "W", "Any", "array_like, sparse matrix or NetworkX graph", "The n × n nonnegative weights."
)
_Y = Argument(
    "y", "Any", "array_like of shape (n,) or (n, k)", "The labels; NaN or None if unlabeled."
)
_DIGITS = Argument(
    name="digits",
    annotation="int",
    kind="int",
    meaning="The `radius` is at most 10**-digits, and that times the largest label if this is "
    "below 1.",
    default="50",
)
_SINGULAR = Argument(
    name="singular",
    annotation='Literal["raise", "limit"]',
    kind='{"raise", "limit"}',
    meaning='With "limit", a singular H gets the limit of the fit from larger γ.',
    default='"raise"',
)
_ALLOW_SADDLE = Argument("allow_saddle", "bool", "bool", "Accept a saddle point of (24).", "False")


@dataclass(frozen=True)
class Library:
    """The functions in one arithmetic. Its module defines `Fit` and `_fit(estimator, W, y)`."""

    name: str  # as users type it
    path: Path
    values: str  # what a fit's `f` holds
    is_rational: bool = False  # It takes input exactly, and has only the methods with a formula.
    extra: tuple[Argument, ...] = ()  # further arguments of `_fit`

    @property
    def methods(self) -> list[Method]:
        return [method for method in METHODS.values() if method.formula or not self.is_rational]

    def fresh_source(self) -> str:
        """The module as it is up to the marker, and then the functions of today's records."""
        head, _ = self.path.read_text(encoding="utf-8").split(_MARKER)
        names = sorted(f'"{method.function}"' for method in self.methods)
        exports = _bracketed("__all__ += [", names, "]", indent="")
        functions = [_function(method, self) for method in self.methods]
        return head + _MARKER + "\n\n\n".join([exports, *functions]) + "\n"


LIBRARIES = (
    Library("jhf", _PACKAGE / "float64/functions.py", "It is NaN where it is undetermined."),
    Library(
        "jhf.exact",
        _PACKAGE / "exact.py",
        "It holds sympy rationals, and None where it is undetermined.",
        is_rational=True,
    ),
    Library(
        "jhf.reference",
        _PACKAGE / "reference.py",
        "It holds mpmath numbers. If the digits cannot be proved, `NotCertifiedError` is raised.",
        is_rational=True,
        extra=(_DIGITS,),
    ),
)


def _function(method: Method, library: Library) -> str:
    parameter = _parameter_of(method)
    positional = [_W, _Y, *parameter, *library.extra]
    keyword_only = [_SINGULAR, _ALLOW_SADDLE] if method.is_joint else []

    declarations = [argument.declaration() for argument in positional]
    if keyword_only:
        declarations += ["*", *(argument.declaration() for argument in keyword_only)]
    signature = _bracketed(f"def {method.function}(", declarations, ") -> Fit:", indent="")

    docstring = _docstring(method, library, [*positional, *keyword_only])

    settings = [f'"{method.name}"']
    settings += [f"{argument.name}={argument.name}" for argument in (*parameter, *keyword_only)]
    if library.is_rational:
        settings.append("rational=True")
    estimator = _bracketed("estimator = estimator_of(", settings, ")", indent=_INDENT)

    data = [argument.name for argument in (_W, _Y, *library.extra)]
    fit = _bracketed("return _fit(", ["estimator", *data], ")", indent=_INDENT)
    return "\n".join([signature, docstring, estimator, fit])


def _parameter_of(method: Method) -> list[Argument]:
    """The method's own parameter, if it has one. It may be any real number, such as a fraction."""
    own = method.parameter
    if own is None:
        return []
    default = None if own.default is None else repr(own.default)
    return [Argument(own.name, "SupportsFloat", f"float in {own.range}", own.meaning, default)]


def _docstring(method: Method, library: Library, arguments: list[Argument]) -> str:
    parameters = [_entry(f"{each.name} : {each.kind}", each.meaning) for each in arguments]
    returns = [_entry("Fit", f"Its `f` is shaped like `y`. {library.values}")]
    bad_input = "If an argument is outside the model or past a size limit. The message names it."
    raises = [_entry("InvalidInputError, TooLargeError", bad_input)]
    if method.is_joint:
        not_definite = "If H is singular, or has a negative eigenvalue, which no PSD W gives it."
        raises.append(_entry("NotUniqueError, NoMinimizerError", not_definite))

    parts = [
        *map(_paragraph, method.about.strip().split("\n\n")),
        _section("Parameters", parameters),
        _section("Returns", returns),
        _section("Raises", raises),
        _section("Examples", _example(method, library)),
    ]
    return textwrap.indent('"""' + "\n\n".join(parts) + '\n"""', _INDENT)


def _example(method: Method, library: Library) -> list[str]:
    arguments, fit = method.example
    opening = f">>> fit = {library.name}.{method.function}("
    call = [f"{opening}{arguments})"]
    if len(_INDENT + call[0]) > _WIDTH:
        call = [opening, f"... {_INDENT}{arguments}", "... )"]
    rounded = ">>> (fit.f.astype(float).round(4) + 0).tolist()"  # Adding 0 turns −0.0 into 0.0.
    return [">>> import jhf_ref as jhf", *call, rounded, fit]


def _section(title: str, entries: list[str]) -> str:
    return "\n".join([title, "-" * len(title), *entries])


def _entry(term: str, meaning: str) -> str:
    return f"{term}\n{_filled(meaning, _INDENT)}"


def _paragraph(text: str) -> str:
    is_display = text.startswith(" ")
    return text if is_display else _filled(text)


def _filled(text: str, indent: str = "") -> str:
    """Lines that fit in a function's docstring."""
    width = _WIDTH - len(_INDENT + indent)
    return textwrap.indent(textwrap.fill(text, width, break_on_hyphens=False), indent)


def _bracketed(opening: str, items: list[str], closing: str, indent: str) -> str:
    """On one line if that fits, or else a line for each item. `ruff format` changes neither."""
    line = f"{indent}{opening}{', '.join(items)}{closing}"
    if len(line) <= _WIDTH:
        return line
    lines = [opening, *(f"{_INDENT}{item}," for item in items), closing]
    return textwrap.indent("\n".join(lines), indent)


DECLARED = _PACKAGE / "methods/declared.py"
_DECLARATIONS = '''"""The names of the methods' parameters in the public API, for type checkers."""

{marker}from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, SupportsFloat, TypedDict

if TYPE_CHECKING:
    from jhf_ref.validation import Array


class Keywords(TypedDict, total=False):
    """Those of a verdict, which takes γ by position too."""

{keywords}


class Grids(TypedDict, total=False):
    """Those of `cross_validate`, which takes its grid of γ by position too."""

{grids}


class GridAttributes:
    """Those of its result."""

{attributes}


@dataclass(kw_only=True, eq=False, repr=False)
class Settings:
    """Those of a scikit-learn estimator."""

{settings}


class FittedSettings:
    """Those of one that has been fitted."""

{fitted}
'''


def declarations() -> str:
    """The source of `declared`, for today's records."""

    def lines(template: str, names: Iterable[str] = PARAMETERS) -> str:
        return textwrap.indent("\n".join(template.format(name) for name in names), _INDENT)

    others = [name for name in PARAMETERS if name != "gamma"]
    return _DECLARATIONS.format(
        marker=_MARKER,
        keywords=lines("{}: SupportsFloat", others),
        grids=lines("{}s: Any", others),
        attributes=lines('{0}s: "Array"\nbest_{0}: float'),
        settings=lines("{}: float | Sequence[float] | None = None"),
        fitted=lines("{}_: float | None"),
    )


def main() -> None:
    DECLARED.write_text(declarations(), encoding="utf-8", newline="\n")
    for library in LIBRARIES:
        library.path.write_text(library.fresh_source(), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
