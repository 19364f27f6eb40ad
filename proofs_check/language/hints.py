"""Help for the prover. A hint is only tried, so a wrong one cannot make a false claim proved."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from jhf_ref.errors import InvalidInputError
from proofs_check.language.statements import documented


class _Functions:
    def __post_init__(self) -> None:
        if not all(map(callable, vars(self).values())):
            name = type(self).__name__
            raise InvalidInputError(f"{name} takes functions of the graph, such as lambda g: g.S")


@documented(
    "PSD(g.D - 4 * g.DeltaS)",
    "factor : function of the graph\n    It returns T, which has the columns of the goal.",
    ", using=[Square(lambda g: g.I - 2 * g.S)]",
)
@dataclass(frozen=True)
class Square(_Functions):
    """Try TᵀPT in a sum of squares. The prover chooses P among the matrices known to be PSD."""

    factor: Callable[[Any], Any]


@documented(
    "Invertible(g.D @ g.D)",
    "matrix, inverse : functions of the graph",
    ",\n...     using=[Inverse(lambda g: g.D @ g.D, lambda g: g.D.inverse() @ g.D.inverse())]",
)
@dataclass(frozen=True)
class Inverse(_Functions):
    """Show that a matrix is invertible by multiplying it with this inverse."""

    matrix: Callable[[Any], Any]
    inverse: Callable[[Any], Any]
