"""The making of vectors: `python -m jhf_ref.oracle.generate [--check]`."""

from jhf_ref import methods

# The groups of operations that the scenes name
ESTIMATORS = tuple(m.function for m in (methods.JOINT, methods.CLAMPED, methods.SUPERVISED))
JOINT, CLAMPED, AVERAGE = ESTIMATORS
SOLVES = (JOINT, CLAMPED)  # for graphs where some vertex has no labeled neighbor
HARMONIC_MATRICES = ("Delta_star_LL", "M_LL", "P")
