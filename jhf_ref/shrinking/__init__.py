"""Reduce a solver's failure to a small graph on which it is still proved wrong."""

from jhf_ref.shrinking.reproducer import Reproducer
from jhf_ref.shrinking.search import shrink

__all__ = ["Reproducer", "shrink"]
