"""Why answers are wrong. A diagnosis is a hint, and never changes a verdict.

An answer is held against what a program would give that makes one of the `slips`, that solves a
`nearby` problem, that `rescalings` describe the last step of, or that ends its `iterations` early.
"""

from typing import NamedTuple


class Cause(NamedTuple):
    """A bug or a convention that reproduces a wrong answer.

    Attributes
    ----------
    name : str
        Such as "stopped-early". Several at once are named "first + second".
    explanation : str
        What such a program does, with any value that was fitted, and how to mend it.
    """

    name: str
    explanation: str


class Finding(NamedTuple):
    """The names of causes that hold together, and a sentence on each value that was fitted."""

    names: tuple[str, ...] = ()
    details: tuple[str, ...] = ()

    @classmethod
    def of(cls, name: str, *details: str) -> "Finding":
        return cls((name,), details)

    def then(self, later: "Finding") -> "Finding":
        return Finding(tuple(dict.fromkeys(self.names + later.names)), self.details + later.details)
