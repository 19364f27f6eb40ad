"""Culp and Ryan's joint harmonic functions: semi-supervised learning on graphs.

The functions here run in float64. `exact` and `reference` offer the same estimators in rational
arithmetic and with certified digits.
"""

from typing import TYPE_CHECKING, Any

import lazy_loader

from jhf_ref.methods import METHODS

__version__ = "0.2.0"

# Names load on first use, so that the commands start without NumPy, SciPy or sympy.
__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submodules=["exact", "reference"],
    submod_attrs={
        "errors": [
            *("JhfError", "InvalidInputError", "NoMinimizerError", "NotCertifiedError"),
            *("NotUniqueError", "TooLargeError", "JhfWarning", "AccuracyWarning"),
            *("NotPsdWarning", "UnreachableWarning"),
        ],
        "float64": [
            *(method.function for method in METHODS.values()),
            *("joint_harmonic_path", "cross_validate", "quantities"),
            *("kernel_graph", "lazy_graph", "neighbor_graph"),
        ],
        "verification": ["verify", "verify_classes"],
    },
)

if TYPE_CHECKING:
    from jhf_ref.errors import *  # noqa: F403
    from jhf_ref.float64 import *  # noqa: F403
    from jhf_ref.verification import *  # noqa: F403

    def __getattr__(name: str) -> Any: ...
