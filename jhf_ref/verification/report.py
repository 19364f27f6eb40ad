"""What `verify` returns, as an object, as text and as JSON."""

import json
import math
import os
import sys
from dataclasses import dataclass, field
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from pathlib import Path
from typing import Any, NamedTuple

from jhf_ref import __version__
from jhf_ref.certificates import Question, certificate_of
from jhf_ref.diagnosis import Cause
from jhf_ref.errors import NotCertifiedError
from jhf_ref.files.writing import write_whole
from jhf_ref.trusted.verdict import Verdict
from jhf_ref.validation import Array

FORMAT = 1
WORST = 5
_HASH_DIGITS = 16  # that the summary shows
ROUGH = 1e-3  # A true fit that is known no better than this share of its scale is not shown.


class Miss(NamedTuple):
    """One score or class of the answer beside the true one. Both indices count from 0."""

    vertex: int
    response: int
    given: Any
    true: Any


class ResponseError(NamedTuple):
    """Proved bounds on one response's largest absolute error, and what is allowed."""

    error_lower: float
    error_upper: float
    allowed: float


@dataclass(frozen=True, eq=False, repr=False)
class Verification:
    """The verdict on an answer. It is true only if that is "right", and prints as a summary.

    Attributes
    ----------
    verdict : {"right", "wrong", "undecided"}
        Whether the answer is proved right, proved wrong, or neither.
    scores_verdict : {"right", "wrong", "undecided"} or None
        The verdict on the scores alone. None from `verify_classes`.
    reason : {"scores", "classes"} or None
        What is wrong: a score is past the tolerance, or else a class changes.
    responses : tuple of (error_lower, error_upper, allowed)
        For each response, proved bounds on its largest absolute error, and the limit on that.
        Where components have different limits, it is the one that decides the verdict.
    error_lower, error_upper, allowed : float
        The largest of each over the responses.
    graded, entries : int
        How many entries of the answer were graded, and how many it has.
    changed_classes, undecided_classes : int or None
        At how many vertices the answer is proved to give another class than the true fit, ties
        aside, and at how many that could not be decided. None if the labels are not classes.
    lost_below : float or None
        If the reason is "classes", about the largest true score at which one is lost.
    chance_of_error : float
        The most that the probability of a false bound can be. It is 0 unless a randomized test of
        definiteness was needed, and then below 1e-30.
    obstacles : tuple of str
        What stopped the proofs, if the bounds are wide.
    directed : bool
        Whether W was asymmetric, and so taken as a directed graph.
    f : ndarray
        The true fit, to within the gap between the bounds; NaN if undetermined or unproved.
    classes : tuple or None
        From `verify_classes`, the class of each column of `f`.
    worst : tuple of (vertex, response, given, true)
        The entries of a wrong answer that are furthest off, at most five.
    cause : (name, explanation) or None
        A known bug that gives this answer. It is not proved.
    method : str
        The estimator that the answer was held against.
    parameters : dict
        Its parameter by name, if it has one.
    tolerance : float
        The tolerance that was applied, after any allowance for float32.
    input_hash : str
        The SHA-256 of W, the labels and the answer, which a certificate's checker prints too.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> report = jhf.verify([[1, 1], [1, 1]], [2, None], [2, 2], method="clamped")
    >>> bool(report), report.allowed, report.graded
    (True, 2e-06, 2)
    """

    verdict: Verdict
    scores_verdict: Verdict | None
    reason: str | None
    responses: tuple[ResponseError, ...]
    graded: int
    entries: int
    changed_classes: int | None
    undecided_classes: int | None
    lost_below: float | None
    chance_of_error: float
    obstacles: tuple[str, ...]
    directed: bool
    f: Array = field(repr=False)
    input_hash: str
    _question: Question = field(repr=False)
    worst: tuple[Miss, ...] = ()
    cause: Cause | None = None
    classes: tuple[Any, ...] | None = None

    @property
    def method(self) -> str:
        return self._question.estimator.method.name

    @property
    def parameters(self) -> dict[str, float]:
        return self._question.estimator.keywords

    @property
    def tolerance(self) -> float:
        return self._question.tolerance

    @property
    def error_lower(self) -> float:
        return max(each.error_lower for each in self.responses)

    @property
    def error_upper(self) -> float:
        return max(each.error_upper for each in self.responses)

    @property
    def allowed(self) -> float:
        return max(each.allowed for each in self.responses)

    def assert_right(self) -> None:
        """Raise an `AssertionError` with the summary, unless the verdict is "right"."""
        __tracebackhide__ = True  # pytest then shows the caller's line, not this one
        if not self:
            raise AssertionError(str(self))

    def certificate(self) -> str:
        """The problem, the answer, the verdict and a witness of it, as JSON.

        The checker, `jhf_ref/trusted/check_certificate.py`, has accepted it.

        Raises
        ------
        NotCertifiedError
            If there is none, with the reason.

        Examples
        --------
        >>> import json, jhf_ref as jhf
        >>> report = jhf.verify([[1, 1], [1, 1]], [2, None], [2, 3], method="clamped")
        >>> certificate = json.loads(report.certificate())
        >>> certificate["verdict"], certificate["answer"]
        ('wrong', [2.0, 3.0])
        """
        if self._question.input_hash() != self.input_hash:  # The report holds the caller's own W.
            raise NotCertifiedError("there is no certificate: W has changed since the verdict")
        suspect = self.worst[0][:2] if self.worst else None
        return certificate_of(self._question, self.verdict, suspect)

    def save_certificate(self, path: str | os.PathLike[str]) -> None:
        """Write the `certificate` to a file. If there is none, no file is written."""
        write_whole({Path(path): self.certificate()})

    def __bool__(self) -> bool:
        return self.verdict == "right"

    def __repr__(self) -> str:
        return f"<{str(self).splitlines()[0]}>"

    def __str__(self) -> str:
        lines = [f"{self.verdict}: {self._finding()}", *self._counts()]
        if self.lost_below is not None:
            size = _rounded(self.lost_below, ROUND_CEILING)
            lines.append(f"the classes are lost where the true scores are below {size}")
        if self.scores_verdict == "right" and not self:
            lines.append("scores_only=True, or --scores-only, judges the scores alone")
        if self.directed:
            lines.append("W is directed: W[i, j] is the weight of j in the score of i")
        if self.chance_of_error:
            chance = f"its chance of error is {self.chance_of_error:.0e}"
            lines.append(f"definiteness was shown by a random test; {chance}")
        lines += [f"no closer bound: {obstacle}" for obstacle in self.obstacles]
        lines.append(self._terms())
        if self.worst:
            lines.append("furthest off, counting from 0:")
        lines += [f"  {self._missed(miss)}" for miss in self.worst]
        if self.verdict == "wrong":
            explanation = self.cause.explanation if self.cause else "no known bug or convention"
            lines.append(f"likely cause: {explanation}")
        return "\n".join(lines)

    def _terms(self) -> str:
        terms = {"method": self.method, **self.parameters, "tolerance": self.tolerance}
        terms["input sha256"] = self.input_hash[:_HASH_DIGITS]
        return ", ".join(f"{name} {value}" for name, value in terms.items())

    def _counts(self) -> list[str]:
        graded = f"graded: {self.graded:,} of {self.entries:,} entries"
        if self.graded < self.entries:
            graded += " (no label determines the others)"
        if self.changed_classes is None:
            return [graded, "no classes were judged, since the labels do not code any"]
        return [
            graded,
            f"predicted classes that change: {self.changed_classes:,}",
            f"classes that could not be decided: {self.undecided_classes:,}",
        ]

    def _finding(self) -> str:
        if self.classes is not None:
            return self._finding_on_classes()
        scores = self._finding_on_scores()
        if self.scores_verdict == "right":
            scores = scores if self else f"the scores pass: {scores}"
        if self.reason == "classes":
            changes = f"the answer changes {self.changed_classes:,} predicted classes"
            return f"{changes}, although {scores}"
        if self.scores_verdict == "right" and not self:
            return f"{self.undecided_classes:,} classes could not be decided, although {scores}"
        return scores

    def _finding_on_classes(self) -> str:
        of_all = f"of {self.graded:,} predicted classes"
        if self.verdict == "wrong":
            return f"{self.changed_classes:,} {of_all} are proved wrong"
        if self.verdict == "undecided":
            return f"{self.undecided_classes:,} {of_all} could not be decided"
        return "every predicted class has the largest score, or ties with it"

    def _finding_on_scores(self) -> str:
        """For the response that decides the verdict, with bounds that are rounded outward."""

        def excess(j: int) -> float:
            response = self.responses[j]
            error = response.error_lower if self.reason == "scores" else response.error_upper
            return error / (response.allowed or math.ulp(0.0))

        j = max(range(len(self.responses)), key=excess)
        lower, upper, allowed = self.responses[j]
        where = f" of response {j}" if len(self.responses) > 1 else ""
        between = f"between {_rounded(lower, ROUND_FLOOR)} and {_rounded(upper, ROUND_CEILING)}"
        found = f"the largest error{where} is {between}"
        if lower == math.inf:
            found = "the answer is not finite where the labels determine it"
        elif upper == math.inf and not lower:
            found = "no bound could be proved on this graph"
        return f"{found} (allowed: {allowed:.3g})"

    def _missed(self, miss: Miss) -> str:
        vertex, response, given, true = miss
        if self.classes is not None:
            return f"vertex {vertex} is given {given!r}, and should be {true!r}"
        where = f"{vertex}, {response}" if self.f.ndim == 2 else vertex
        digits = 6 if self.reason == "classes" else 12  # A tiny score is known to fewer.
        due = (
            "which the labels rule out" if math.isnan(true) else f"and should be {true:.{digits}g}"
        )
        return f"f[{where}] is {given:.{digits}g}, {due}"


def _rounded(value: float, direction: str) -> str:
    return f"{float(Context(3, direction).create_decimal(value)):g}"


def as_json(report: Verification) -> str:
    """Format 1, with NaN as null.

    Infinity is the largest float: some parsers refuse more, and null would compare as small.
    """
    saved = {key: _plain(getattr(report, key)) for key in _SAVED}
    # Format 1 has the key `assumes`, though no verdict rests on an assumption.
    document = {"format": FORMAT, "version": __version__, **saved, "assumes": []}
    return json.dumps(document, indent=2, ensure_ascii=False, default=str) + "\n"


def _plain(value: Any) -> Any:
    if isinstance(value, float):
        return None if math.isnan(value) else max(-_LARGEST, min(value, _LARGEST))
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    return [_plain(each) for each in value] if isinstance(value, tuple) else value


_LARGEST = sys.float_info.max
_SAVED = (
    *("verdict", "scores_verdict", "reason", "error_lower", "error_upper", "allowed", "responses"),
    *("graded", "entries", "changed_classes", "undecided_classes", "lost_below"),
    *("chance_of_error", "obstacles", "directed", "classes", "worst", "cause"),
    *("method", "parameters", "tolerance", "input_hash"),
)
