"""A user's function as it is when a claim is made of it.

Python looks a variable up when a function runs, and the gate runs a claim long after it was made.
So each function is called once, on symbols, and `recording` keeps the formula that it builds. That
formula is what is proved, tried and printed, and the function is never called again.

A function that reads entries needs numbers, and has to run on each graph. So does one that asks
for a type, which it would find to differ on symbols. `watching` gives either a copy of its own
variables, and refuses it if anything else that it can reach has changed.

Neither helps if a variable had already moved on when the claim was made. `closures` refuses that.
"""

from collections.abc import Callable
from typing import Any

from proofs_check.language.binding import closures, reach
from proofs_check.language.binding.recording import Recorded, record
from proofs_check.language.binding.watching import Watched
from proofs_check.language.statements import Statement
from proofs_check.language.symbols import Symbols

__all__ = ["Recorded", "Watched", "bound"]


def bound(formula: Callable[[Any], Statement], symbols: Symbols) -> Callable[[Any], Statement]:
    """The formula, with a meaning that no later change to the user's program can alter."""
    if reach.is_ours(formula):
        return formula
    functions = reach.Reach(formula).functions
    for function in functions:
        closures.refuse_late_binding(function)
    if any(reach.asks_for_types(function.__code__) for function in functions):
        return Watched(formula)
    return record(formula, symbols) or Watched(formula)
