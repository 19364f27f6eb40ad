"""The making of vectors: `python -m jhf_ref.oracle.generate [--check]`."""

from jhf_ref import methods
from jhf_ref.oracle.vectors.operations import OPERATIONS

# The groups of operations that the scenes name
JOINT = methods.JOINT.function
CLAMPED = methods.CLAMPED.function
AVERAGE = methods.SUPERVISED.function
SPREADING = methods.SPREADING.function
PATH = "joint_harmonic_path"
HELD_OUT = "joint_harmonic_held_out"
SOFT_PREDICTIONS = [name for name in OPERATIONS if name.endswith("_predict")]
ESTIMATORS = (JOINT, CLAMPED, AVERAGE)
SOLVES = (JOINT, CLAMPED)  # for graphs where some vertex has no labeled neighbor
HARMONIC_MATRICES = ("Delta_star_LL", "M_LL", "P")
