"""The certifier: every result here is exact, or comes with a proved radius.

`enclose` chooses the proof. What must be trusted is `bounds` for a radius in float64, and `digits`
for one in Arb; neither imports the float64 path, which only proposes.
"""

from jhf_ref.certify.inputs import provable_problem
from jhf_ref.certify.proofs import EnclosedFit, enclose, enclose_finely
