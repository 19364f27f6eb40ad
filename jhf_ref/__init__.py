"""Culp and Ryan's joint harmonic functions: semi-supervised learning on graphs.

The functions here run in float64. `exact` and `reference` offer the same estimators in rational
arithmetic and with certified digits.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from jhf_ref.errors import (
    AccuracyWarning,
    InvalidInputError,
    JhfError,
    JhfWarning,
    NoMinimizerError,
    NotCertifiedError,
    NotUniqueError,
    TooLargeError,
    UnreachableWarning,
)
from jhf_ref.options import ESTIMATORS

__all__ = [
    "AccuracyWarning",
    "InvalidInputError",
    "JhfError",
    "JhfWarning",
    "NoMinimizerError",
    "NotCertifiedError",
    "NotUniqueError",
    "TooLargeError",
    "UnreachableWarning",
    "cross_validate",
    "exact",
    "joint_harmonic_path",
    "kernel_graph",
    "lazy_graph",
    "neighbor_graph",
    "quantities",
    "reference",
    "verify",
]
__all__ += ESTIMATORS.values()

if TYPE_CHECKING:
    from jhf_ref import exact, reference
    from jhf_ref.float64 import (
        cross_validate,
        joint_harmonic_path,
        kernel_graph,
        lazy_graph,
        neighbor_graph,
        quantities,
    )
    from jhf_ref.float64.estimators import *  # noqa: F403
    from jhf_ref.verification import verify
else:
    # Names load on first use, so that the commands start without NumPy, SciPy or sympy.
    def __getattr__(name: str) -> object:
        if name in ("exact", "reference"):
            return import_module(f"jhf_ref.{name}")
        if name in __all__:
            home = "verification" if name == "verify" else "float64"
            return getattr(import_module(f"jhf_ref.{home}"), name)
        raise AttributeError(f"module 'jhf_ref' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
