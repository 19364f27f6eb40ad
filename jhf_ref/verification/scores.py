"""Enclose the true fit closely enough to decide an answer's scores."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from jhf_ref.certify import Certifier, Proved
from jhf_ref.certify.cuts import error_by_clusters
from jhf_ref.trusted import verdict
from jhf_ref.trusted.classes import Range
from jhf_ref.trusted.rounding import EPSILON
from jhf_ref.trusted.tables import reducible
from jhf_ref.trusted.tolerance import allowed_errors, scales
from jhf_ref.trusted.verdict import Verdict
from jhf_ref.validation import Array
from jhf_ref.verification.inputs import GivenScores
from jhf_ref.verification.report import ROUGH, ResponseError

AIM = 1e-10  # of a response's scale, unless the tolerance calls for more


@dataclass(frozen=True, eq=False)
class Scores:
    """Bounds on each entry's error, and from cuts on each response's, beside what is `allowed`."""

    true: Proved
    graded: Array
    errors: Range
    by_cuts: Array
    allowed: Array
    scale: Array

    @cached_property
    def verdict(self) -> Verdict:
        if (self.by_cuts > self.allowed.max(axis=0)).any():
            return "wrong"
        return verdict.verdict_on(self.errors, self.allowed)

    def responses(self) -> tuple[ResponseError, ...]:
        """Where components allow different errors, each has the limit that decides its verdict."""
        limits = self.allowed.max(axis=0)
        for side in (self.errors.high, self.errors.low) if len(self.allowed) > 1 else ():
            missed = np.where(side > self.allowed, self.allowed, np.inf).min(axis=0)
            limits = np.where(missed < np.inf, missed, limits)
        lower = np.maximum(reducible(self.errors.low).max(axis=0), self.by_cuts)
        upper = reducible(self.errors.high).max(axis=0)
        return tuple(map(ResponseError, lower.tolist(), upper.tolist(), limits.tolist()))

    def misses(self) -> Array:
        """How many times its tolerance each entry is proved to be off, or 0 if it is not."""
        return np.where(self.errors.low > self.allowed, self.errors.low / self.allowed, 0.0)

    def shown(self) -> Array:
        """The true fit, with NaN where it is known too roughly to show."""
        is_known = self.true.f.radius <= np.maximum(self.allowed, ROUGH * self.scale)
        return np.where(is_known, self.true.f.middle, np.nan)


def judge_scores(certifier: Certifier, given: GivenScores, tolerance: float) -> Scores:
    allowed = allowed_errors(given.problem, tolerance)
    scale = scales(given.problem)
    aim = np.minimum(AIM * scale, allowed / 16)
    found = _held_against(certifier.enclose(aim, allowed / 8), certifier, given, allowed)
    if found.verdict != "undecided" or found.true.obstacles:
        return found
    if (found.true.f.radius <= 2 * aim + EPSILON * scale).all():
        return found
    # Only an answer near the limit needs the dearer proofs.
    return _held_against(certifier.enclose(aim), certifier, given, allowed)


def _held_against(true: Proved, certifier: Certifier, given: GivenScores, allowed: Array) -> Scores:
    problem = given.problem
    graded = verdict.graded_entries(problem, given.answer, true.f)
    errors = verdict.errors(given.answer, given.rounding, true.f, graded)
    by_cuts = np.zeros(graded.shape[1])
    is_harmonic = certifier.estimator.method.is_harmonic
    if true.obstacles and is_harmonic and (errors.low <= allowed).all():
        reached = ~problem.unreachable
        lower = error_by_clusters(problem.reachable_part, given.answer[reached])
        by_cuts = verdict.error_before_rounding(lower, given.rounding[reached])
    return Scores(true, graded, errors, by_cuts, allowed, scales(problem))
