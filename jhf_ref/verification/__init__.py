"""A proved verdict on an answer that came from anywhere."""

from jhf_ref.verification.report import Verification
from jhf_ref.verification.verdicts import verify, verify_classes

__all__ = ["Verification", "verify", "verify_classes"]
