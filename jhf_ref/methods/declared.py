"""The names of the methods' parameters in the public API, for type checkers."""

# The rest is written by `python -m jhf_ref.methods.functions`. Do not edit it.
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, SupportsFloat, TypedDict

if TYPE_CHECKING:
    from jhf_ref.validation import Array


class Keywords(TypedDict, total=False):
    """Those of a verdict, which takes γ by position too."""

    eta: SupportsFloat
    alpha: SupportsFloat


class Grids(TypedDict, total=False):
    """Those of `cross_validate`, which takes its grid of γ by position too."""

    etas: Any
    alphas: Any


class GridAttributes:
    """Those of its result."""

    gammas: "Array"
    best_gamma: float
    etas: "Array"
    best_eta: float
    alphas: "Array"
    best_alpha: float


@dataclass(kw_only=True, eq=False, repr=False)
class Settings:
    """Those of a scikit-learn estimator."""

    gamma: float | Sequence[float] | None = None
    eta: float | Sequence[float] | None = None
    alpha: float | Sequence[float] | None = None


class FittedSettings:
    """Those of one that has been fitted."""

    gamma_: float | None
    eta_: float | None
    alpha_: float | None
