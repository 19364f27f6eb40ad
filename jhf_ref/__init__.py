"""Culp and Ryan's joint harmonic functions: semi-supervised learning on graphs.

The functions here run in float64. `exact` and `reference` offer the same estimators in rational
arithmetic and with certified digits.
"""

from typing import TYPE_CHECKING

__version__ = "0.2.0"

# Names load on first use, so that the commands start without NumPy, SciPy or sympy. Type checkers
# read the first branch, and must not see the second, whose `__getattr__` would admit any name.
if TYPE_CHECKING:
    from jhf_ref import exact as exact
    from jhf_ref import reference as reference
    from jhf_ref.errors import AccuracyWarning as AccuracyWarning
    from jhf_ref.errors import InvalidInputError as InvalidInputError
    from jhf_ref.errors import JhfError as JhfError
    from jhf_ref.errors import JhfWarning as JhfWarning
    from jhf_ref.errors import NoMinimizerError as NoMinimizerError
    from jhf_ref.errors import NotCertifiedError as NotCertifiedError
    from jhf_ref.errors import NotPsdWarning as NotPsdWarning
    from jhf_ref.errors import NotUniqueError as NotUniqueError
    from jhf_ref.errors import TooLargeError as TooLargeError
    from jhf_ref.errors import UnreachableWarning as UnreachableWarning
    from jhf_ref.float64 import cross_validate as cross_validate
    from jhf_ref.float64 import joint_harmonic_path as joint_harmonic_path
    from jhf_ref.float64 import kernel_graph as kernel_graph
    from jhf_ref.float64 import lazy_graph as lazy_graph
    from jhf_ref.float64 import neighbor_graph as neighbor_graph
    from jhf_ref.float64 import quantities as quantities
    from jhf_ref.float64.functions import *  # noqa: F403
    from jhf_ref.shrinking import shrink as shrink
    from jhf_ref.verification import verify as verify
    from jhf_ref.verification import verify_classes as verify_classes
else:
    import lazy_loader

    from jhf_ref.methods import METHODS

    __getattr__, __dir__, __all__ = lazy_loader.attach(
        __name__,
        submodules=["exact", "reference"],
        submod_attrs={
            "errors": [
                "AccuracyWarning",
                "InvalidInputError",
                "JhfError",
                "JhfWarning",
                "NoMinimizerError",
                "NotCertifiedError",
                "NotPsdWarning",
                "NotUniqueError",
                "TooLargeError",
                "UnreachableWarning",
            ],
            "float64": [
                "cross_validate",
                "joint_harmonic_path",
                "kernel_graph",
                "lazy_graph",
                "neighbor_graph",
                "quantities",
            ],
            "float64.functions": [method.function for method in METHODS.values()],
            "shrinking": ["shrink"],
            "verification": ["verify", "verify_classes"],
        },
    )
