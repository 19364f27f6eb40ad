"""Claims on a graph that is given: a user's own, or a replayed failure."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from numbers import Integral
from random import Random
from typing import Any, Self

import numpy as np
from scipy import sparse

from jhf_ref.errors import InvalidInputError
from jhf_ref.problem import Problem
from jhf_ref.validation import Array, checked_weights, refuse_past, vertex_count
from proofs_check.algebra.library import Library
from proofs_check.claims import CLAIMS
from proofs_check.language.case import MAX_EXACT_VERTICES, ExactCase
from proofs_check.language.claim import Claim
from proofs_check.results import ClaimResult, Kind
from proofs_check.running.examples import check_witnesses
from proofs_check.running.outcomes import check_on, missed_hypotheses, relevant
from proofs_check.running.proving import check_proof, is_open
from proofs_check.trials.subjects import LargeSubject, SmallSubject, Subject

MAX_VERTICES = 2000
_GAMMAS = Fraction(1, 8), Fraction(2)
_DRAWS = 24  # of a claim's symbols, at each γ on a small graph


class GivenGraphGate:
    """One graph at a few values of γ."""

    def __init__(
        self, W: Any, subjects: Callable[[Claim], Sequence[Subject]], kinds: Sequence[Kind]
    ) -> None:
        self._subjects = subjects
        self._kinds = kinds
        self._library = Library(CLAIMS.values())
        self._failure = cache(lambda h: h.failure + h.evidence(np.array(W, dtype=float)))

    @classmethod
    def of_case(cls, case: ExactCase) -> Self:
        subjects = [SmallSubject(case)]
        return cls(case.W, lambda _: subjects, ["exact", "high-precision", "float64"])

    @classmethod
    def of_weights(cls, W: Any, labeled: Sequence[int], seed: int) -> Self:
        refuse_past(vertex_count(W), MAX_VERTICES, "vertices", "check a subgraph")
        is_small = vertex_count(W) <= MAX_EXACT_VERTICES
        W = checked_weights(W.toarray() if sparse.issparse(W) else W, rational=is_small)
        y = _seeded_labels(len(W), labeled, seed)
        if not is_small:
            return cls(W, _large_subjects(W, y), ["float64"])
        # Fifty digits add nothing to rationals, and an ill-conditioned graph could exhaust them.
        cases = [ExactCase.of(W, y, gamma) for gamma in (0, *_GAMMAS)]
        subjects = [SmallSubject(case, turn) for turn in range(_DRAWS) for case in cases]
        once = subjects[: len(cases)]
        return cls(W, lambda claim: subjects if claim.symbols else once, ["exact", "float64"])

    def check(self, claim: Claim, arguments: Sequence[str] = ()) -> ClaimResult:
        kinds = [kind for kind in claim.arithmetics if kind in self._kinds]
        if claim.formula is None:
            return ClaimResult(claim, [], inapplicable=["the claim is about particular graphs"])
        if not kinds:
            reason = f"the claim needs exact arithmetic, so at most {MAX_EXACT_VERTICES} vertices"
            return ClaimResult(claim, [], inapplicable=[reason])
        subjects = self._subjects(claim)
        tried = (check_on(claim, kind, subjects) for kind in kinds)
        checks = [check for check in tried if check]
        if not checks:  # The reasons are those at the γ that comes closest.
            at_each = [list(missed_hypotheses(each, claim)) for each in relevant(claim, subjects)]
            missed = min(at_each, key=len)
            return ClaimResult(claim, [], inapplicable=list(map(self._failure, missed)))
        witnessed = check_witnesses(claim)
        if not witnessed.passed:
            return ClaimResult(claim, [witnessed], arguments=arguments)
        result = ClaimResult(claim, checks, arguments=arguments)
        if checks[0].kind == "exact":
            return result.without_hidden_checks()
        if not checks[0].is_hidden:
            return result
        # Rounding hides the answer on this graph, but a proof covers every graph.
        proof = check_proof(claim, self._library)
        if proof is None or is_open(proof, claim):
            return result
        return replace(result, checks=[proof, *checks]).without_hidden_checks()


def _large_subjects(W: Array, y: Array) -> Callable[[Claim], Sequence[Subject]]:
    """None of the gate's claims depends on the scale of W. A user's may, so it gets W as given."""

    @cache
    def subjects(is_rescaled: bool) -> Sequence[Subject]:
        return LargeSubject.at_gammas(Problem.of(_near_one(W) if is_rescaled else W, y), _GAMMAS)

    return lambda claim: subjects(claim.id in CLAIMS)


def _near_one(W: Array) -> Array:
    """W scaled exactly to the size that the limits on round-off expect."""
    exponent = math.frexp(W.max())[1] - 1
    scaled = np.ldexp(W, -exponent)
    return scaled if (np.ldexp(scaled, exponent) == W).all() else W


def _seeded_labels(n: int, labeled: Sequence[int], seed: int) -> Any:
    for vertex in labeled:
        if isinstance(vertex, bool) or not isinstance(vertex, Integral) or not 0 <= vertex < n:
            raise InvalidInputError(f"the vertices are 0 to {n - 1}, so {vertex} cannot be labeled")
    if len(set(labeled)) != len(labeled):
        raise InvalidInputError("a vertex is labeled twice")
    if len(labeled) in (0, n):
        raise InvalidInputError("the claims need a labeled vertex and an unlabeled one")
    random = Random(seed)
    y = np.full(n, np.nan)
    y[sorted(labeled)] = [(-1) ** k * random.randint(1, 8) / 4 for k in range(len(labeled))]
    return y
