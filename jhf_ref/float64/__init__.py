"""The float64 production path. It shares input validation with the paper's formulas, and no more.

docs/numerics.md describes the algorithms and their error estimates.
"""

from jhf_ref.float64 import functions
from jhf_ref.float64.cross_validation.scores import CrossValidation, cross_validate
from jhf_ref.float64.estimators import Fit, joint_harmonic_path
from jhf_ref.float64.functions import *  # noqa: F403
from jhf_ref.float64.graphs import kernel_graph, lazy_graph, neighbor_graph
from jhf_ref.float64.matrices.named import Quantities, quantities

__all__ = [
    "CrossValidation",
    "Fit",
    "Quantities",
    "cross_validate",
    "joint_harmonic_path",
    "kernel_graph",
    "lazy_graph",
    "neighbor_graph",
    "quantities",
]
__all__ += functions.__all__
