"""Grade an implementation against golden vectors.

In a pytest file::

    @oracle.parametrize_with_cases("joint_harmonic")
    def test_my_solver(check):
        check(my_solver)

Programs in other languages are graded by `jhf oracle check`; docs/oracle.md describes both.
"""

from typing import TYPE_CHECKING

from jhf_ref.errors import HarnessError

__all__ = ["Case", "HarnessError", "cases", "check", "parametrize_with_cases"]

# The rest loads on first use, so that `jhf --help` reads `options` without NumPy. Type checkers
# must not see the `__getattr__` that loads it, which would admit any name.
if TYPE_CHECKING:
    from jhf_ref.oracle.runs.in_process import cases, check
    from jhf_ref.oracle.runs.in_pytest import parametrize_with_cases
    from jhf_ref.oracle.vectors.cases import Case
else:
    import lazy_loader

    __getattr__, __dir__, _ = lazy_loader.attach(
        __name__,
        submod_attrs={
            "runs.in_process": ["cases", "check"],
            "runs.in_pytest": ["parametrize_with_cases"],
            "vectors.cases": ["Case"],
        },
    )
