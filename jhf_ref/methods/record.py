"""What an estimator is, and what an engine must offer to compute one."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

if TYPE_CHECKING:
    from jhf_ref.paper import Paper

V = TypeVar("V")


class Engine(Protocol[V]):
    """The linear maps from which every estimator is built, on one labeled graph.

    A value V has a row for each vertex. It holds floats with an error estimate, floats with a
    proved radius, or Arb's balls, for example. A solver and a certifier share no arithmetic.
    """

    @property
    def labels(self) -> V:
        """Y_L on L, and 0 on U."""

    def extend(self, x: V, resistance: Any = 0, leak: Any = 0) -> V:
        """For A = Δ + leak·I, the f with (Af)_U = 0 and f_L + resistance·(Af)_L = x_L.

        By default that is the harmonic extension of x_L. Neither number may be negative.
        """

    def smooth(self, x: V) -> V:
        """Sx."""

    def average(self, x: V) -> V:
        """At each vertex that has a labeled neighbor, the weighted average of x over those."""

    def diffuse(self, x: V, alpha: Any) -> V:
        """The f with f = αD^-½·W·D^-½·f + (1 − α)x. For a directed W, D has its column sums."""

    def joint(self, gamma: Any) -> tuple[V, V]:
        """The f and Y that minimize objective (24)."""


@dataclass(frozen=True)
class Parameter:
    """A number that tunes an estimator, with the `grid` on which cross-validation tries it."""

    name: str
    symbol: str
    meaning: str
    range: str
    admits: Callable[[Any], bool]
    default: float | None
    grid: tuple[float, ...]
    # The fit stays the same if W is multiplied by c, and this by c**dimension. None if none does.
    dimension: int | None = 0


@dataclass(frozen=True)
class Method:
    """An estimator. The functions, flags and checks of the whole package derive from these.

    `formula` and `recipe` each give the fit f and the completed response y, from the parameter's
    value. The gate holds every engine's result of the recipe against the formula.
    """

    name: str
    function: str  # its name in `jhf`, `jhf.exact` and `jhf.reference`, and to the oracle
    about: str  # the head of that function's docstring
    example: tuple[str, str]  # arguments, and the fit that they give to four decimals
    formula: Callable[["Paper[Any]", Any], tuple[Any, Any]] | None  # None if it is not rational
    recipe: Callable[[Engine[Any], Any], tuple[Any, Any]]
    parameter: Parameter | None = None
    is_joint: bool = False  # It minimizes (24), with its parameter as γ, and so needs H definite.
    is_harmonic: bool = False  # (Δf)_U = 0, and f_L depends on the semi-supervised graph alone.
    keeps_labels: bool = False  # f_L = Y_L, so it says nothing unless some vertex is unlabeled.
    is_local: bool = False  # It reads only each vertex's labeled neighbors.
    takes_directed: bool = False  # W may be asymmetric: W_ij is j's weight in i's score.
    sums_columns: bool = False  # A directed W is normalized by its columns, not by its rows.
    decays: Callable[[Any], bool] = lambda _: False  # Far from all labels the fit falls to 0.


@dataclass(frozen=True)
class Estimator:
    """A method at one value of its parameter, with what is accepted if H is not definite."""

    method: Method
    value: Any = None
    singular: str = "raise"
    allow_saddle: bool = False

    @property
    def penalty(self) -> Any:
        """The γ of objective (24), which is 0 for a method that does not minimize it."""
        return self.value if self.method.is_joint else 0

    @property
    def inverts_H(self) -> bool:
        return self.method.is_joint and self.value < math.inf

    @property
    def decays(self) -> bool:
        """Whether the fit is 0 where no label reaches. If not, it is undetermined there."""
        return self.method.decays(self.value)

    @property
    def keywords(self) -> dict[str, Any]:
        """The parameter, as a function takes it."""
        return {self.method.parameter.name: self.value} if self.method.parameter else {}

    def run(self, engine: Engine[V]) -> tuple[V, V]:
        return self.method.recipe(engine, self.value)

    def fit(self, library: ModuleType, W: Any, y: Any, **options: Any) -> Any:
        """The fit by `jhf`, `jhf.exact` or `jhf.reference`."""
        return getattr(library, self.method.function)(W, y, **self.keywords, **options)

    def __str__(self) -> str:
        parameter = self.method.parameter
        at = f" at {parameter.symbol} = {float(self.value):g}" if parameter else ""
        return f"the {self.method.name} fit{at}"


def twice(f: V) -> tuple[V, V]:
    """A fit that is its own completed response, so that a new case gets the average of f."""
    return f, f
