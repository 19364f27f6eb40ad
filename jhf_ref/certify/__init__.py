"""The certifier: every result here is exact, or comes with a proved radius.

The proofs are in `jhf_ref.trusted`. This package only chooses among them, and gets them their
proposals from the float64 path and from LAPACK.
"""

from jhf_ref.certify.inputs import provable_problem
from jhf_ref.certify.proofs import Certifier, Proved
