"""Why answers are wrong. A diagnosis is a hint, and never changes a verdict."""

from typing import NamedTuple


class Cause(NamedTuple):
    """A known bug that reproduces a wrong answer.

    Attributes
    ----------
    name : str
        Such as "stopped-early". Two bugs at once are named "first + second".
    explanation : str
        What such a program does, and how to mend it.
    """

    name: str
    explanation: str
