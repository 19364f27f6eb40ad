"""A proved verdict on an answer that came from anywhere."""

from jhf_ref.verification.report import Verification
from jhf_ref.verification.verdict import verify

__all__ = ["Verification", "verify"]
