"""The making of vectors: `python -m jhf_ref.oracle.generate [--check]`."""

from jhf_ref import methods

# The groups of operations that the scenes name
JOINT = methods.JOINT.function
CLAMPED = methods.CLAMPED.function
AVERAGE = methods.SUPERVISED.function
ESTIMATORS = (JOINT, CLAMPED, AVERAGE)
SOLVES = (JOINT, CLAMPED)  # for graphs where some vertex has no labeled neighbor
HARMONIC_MATRICES = ("Delta_star_LL", "M_LL", "P")
