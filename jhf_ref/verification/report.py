"""What `verify` returns, as an object, as text and as JSON."""

import json
from dataclasses import dataclass, field
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from typing import Literal, NamedTuple

from jhf_ref.validation import Array

FORMAT = 1


class Miss(NamedTuple):
    """One entry of the answer beside the true one. Both indices count from 0."""

    vertex: int
    response: int
    given: float
    true: float


@dataclass(frozen=True, eq=False)
class Verification:
    """The verdict on an answer. It is true only if that is "right", and prints as a summary.

    Attributes
    ----------
    verdict : {"right", "wrong", "undecided"}
        Whether the error is proved to be at most `allowed`, proved to be more, or neither.
    error_lower, error_upper : float
        Proved bounds on the largest absolute error; 0 and infinity if nothing could be proved.
    assumes : tuple of str
        What the bounds rest on and was not proved.
    allowed : float
        The tolerance times the largest absolute label.
    f : ndarray
        The true fit, to within the gap between the bounds; NaN if undetermined or unproved.
    worst : tuple of (vertex, response, given, true)
        The entries of a wrong answer that are furthest off, at most five.
    changed_classes : int or None
        At how many vertices the answer predicts another class than the true fit does. It is None
        if the labels are not classes, or nothing could be proved.
    cause : (str, str) or None
        The name of a known slip that gives a wrong answer, and its explanation. It is not proved.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> report = jhf.verify([[1, 1], [1, 1]], [2, None], [2, 2], method="clamped")
    >>> bool(report), report.allowed
    (True, 2e-06)
    """

    verdict: Literal["right", "wrong", "undecided"]
    error_lower: float
    error_upper: float
    assumes: tuple[str, ...]
    allowed: float
    f: Array = field(repr=False)
    worst: tuple[Miss, ...] = ()
    changed_classes: int | None = None
    cause: tuple[str, str] | None = None

    def __bool__(self) -> bool:
        return self.verdict == "right"

    def __str__(self) -> str:
        # Rounded outward, so that they are bounds as printed.
        low = float(Context(3, ROUND_FLOOR).create_decimal(self.error_lower))
        high = float(Context(3, ROUND_CEILING).create_decimal(self.error_upper))
        if self.error_lower == float("inf"):
            found = "the answer is not finite where the labels determine it"
        elif self.error_upper == float("inf") and not self.error_lower:
            found = "no bound could be proved on this graph; see docs/verify.md for why"
        else:
            found = f"the largest error is between {low:g} and {high:g}"
        lines = [f"{self.verdict}: {found} (allowed: {self.allowed:.3g})"]
        lines += [f"assuming that {assumption}" for assumption in self.assumes]
        if self.changed_classes:
            lines.append(f"predicted classes that change: {self.changed_classes:,}")
        if self.worst:
            lines.append("furthest off, counting from 0:")
        for vertex, response, given, true in self.worst:
            where = f"{vertex}, {response}" if self.f.ndim == 2 else vertex
            lines.append(f"  f[{where}] is {given:.10g}, and should be {true:.10g}")
        if self.verdict == "wrong":
            lines.append(f"likely cause: {self.cause[1] if self.cause else 'no known slip'}")
        return "\n".join(lines)


def as_json(report: Verification) -> str:
    """Format 1. An infinite bound is 1e999, since a null would compare as less than a tolerance."""
    document = {
        "format": FORMAT,
        "verdict": report.verdict,
        "error_lower": report.error_lower,
        "error_upper": report.error_upper,
        "assumes": report.assumes,
        "allowed": report.allowed,
        "changed_classes": report.changed_classes,
        "cause": report.cause and {"name": report.cause[0], "explanation": report.cause[1]},
        "worst": [
            {key: value if value == value else None for key, value in miss._asdict().items()}
            for miss in report.worst
        ],
    }
    return json.dumps(document, indent=2, ensure_ascii=False).replace("Infinity", "1e999") + "\n"
