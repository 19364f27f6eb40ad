"""Grade an implementation against golden vectors.

In a pytest file::

    @oracle.parametrize_with_cases("joint_harmonic")
    def test_my_solver(check):
        check(my_solver)

Programs in other languages are graded by `jhf oracle check`; docs/oracle.md describes both.
"""

from typing import TYPE_CHECKING

import lazy_loader

from jhf_ref.errors import HarnessError as HarnessError

# The rest loads on first use, so that `jhf --help` reads `options` without NumPy.
_NAMES = ["Case", "cases", "check", "parametrize_with_cases"]
__getattr__, __dir__, _ = lazy_loader.attach(__name__, submod_attrs={"runs.in_process": _NAMES})
__all__ = ["HarnessError", *_NAMES]

if TYPE_CHECKING:
    from jhf_ref.oracle.runs.in_process import *  # noqa: F403
