"""Write a verdict's certificate, for `trusted/check_certificate.py` to check.

Nothing here is trusted. It reads the equations from the checker, proposes witnesses, and keeps the
first that the checker accepts.
"""

from jhf_ref.certificates.question import Judged, Question
from jhf_ref.certificates.witnesses import certificate_of

__all__ = ["Judged", "Question", "certificate_of"]
