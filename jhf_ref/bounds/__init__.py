"""Proved bounds on the true fit of a graph of any size. docs/verify.md gives the argument.

The float64 path only proposes here. If it is wrong, the bound is wide or there is none.
"""

from jhf_ref.bounds.enclosure import Enclosure, enclose, enclose_problem, provable_problem

__all__ = ["Enclosure", "enclose", "enclose_problem", "provable_problem"]
