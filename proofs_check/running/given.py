"""Claims on particular graphs: a user's own, a replayed failure, real data, and witnesses."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache
from numbers import Integral
from random import Random
from typing import Any, Self

import numpy as np
from scipy import sparse

from jhf_ref import float64
from jhf_ref.errors import InvalidInputError
from jhf_ref.experiments import datasets
from jhf_ref.problem import Problem
from jhf_ref.validation import Array, checked_weights, refuse_past, vertex_count
from proofs_check.algebra.library import Library
from proofs_check.claims import CLAIMS
from proofs_check.claims.witnesses import BREAKERS
from proofs_check.language.case import MAX_EXACT_VERTICES, ExactCase
from proofs_check.language.claim import Claim, Hypothesis
from proofs_check.results import Check, ClaimResult, Kind
from proofs_check.running.proving import check_proof
from proofs_check.trials.judges import InconclusiveError, RefutedError, complaint
from proofs_check.trials.sampling import subject
from proofs_check.trials.subjects import LargeSubject, SmallSubject, Subject

MAX_VERTICES = 2000
_GAMMAS = Fraction(1, 8), Fraction(2)
_REAL_GAMMA = Fraction(1, 32)  # near the 0.04 that the paper reports for the thyroid data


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
        subjects = [SmallSubject(ExactCase.of(W, y, gamma)) for gamma in (0, *_GAMMAS)]
        return cls(W, lambda _: subjects, ["exact", "float64"])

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
            relevant = _relevant(claim, subjects)
            missed = min((list(_missed(each, claim)) for each in relevant), key=len)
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
        if proof is None:
            return result
        return replace(result, checks=[proof, *checks]).without_hidden_checks()


def check_on(claim: Claim, kind: Kind, subjects: Sequence[Subject]) -> Check | None:
    """The worst outcome over one graph's values of γ, unless none meets the hypotheses."""
    found = []
    sizes = [each.problem.n for each in subjects[:1]]
    for each in _relevant(claim, subjects):
        where = f"at γ = {each.gamma}, " if claim.depends_on_gamma else ""
        try:
            # One certain miss outweighs any doubt about the other hypotheses, which `meets` raises.
            if not any(_missed(each, claim)) and all(map(each.meets, claim.assuming)):
                each.trial(claim.conclusion, kind)
                found.append(Check(kind, "passed", 1, sizes=sizes))
        except InconclusiveError as error:
            found.append(
                Check(kind, "undecided", 0, f"{where}{error}", sizes=sizes, is_hidden=True)
            )
        except Exception as error:
            return Check(kind, "failed", detail=where + complaint(error), sizes=sizes)
    return min(found, key=lambda check: check.passed, default=None)


def _missed(subject: Subject, claim: Claim) -> Iterator[Hypothesis]:
    """The hypotheses that it is known to miss."""
    for hypothesis in claim.assuming:
        with suppress(InconclusiveError):
            if not subject.meets(hypothesis):
                yield hypothesis


def _relevant(claim: Claim, subjects: Sequence[Subject]) -> Sequence[Subject]:
    return subjects if claim.depends_on_gamma else subjects[:1]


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


def check_real_data(claim: Claim) -> Check:
    """The worst problem found, or else a pass that names the data sets which qualified."""
    try:
        data_sets = real_subjects()
    except Exception as error:
        return Check("float64", "failed", detail=complaint(error))
    sizes = {}
    hidden = None
    for name, subjects in data_sets.items():
        check = check_on(claim, "float64", subjects)
        if check is None:
            if claim.is_numbered:
                return Check("float64", "undecided", detail=f"the {name} data miss a hypothesis")
        elif check.passed:
            sizes[name] = check.largest
        else:
            problem = replace(check, detail=f"on the {name} data, {check.detail}")
            if not problem.is_hidden:
                return problem
            hidden = hidden or problem  # The next data set may still fail.
    return hidden or Check("float64", "passed", real_data=sizes)


@cache
def real_subjects() -> dict[str, list[LargeSubject]]:
    """Two of the paper's data sets at full size, each at γ = 0 and at one γ > 0."""
    moons = datasets.two_moons()
    thyroid = datasets.thyroid()
    every_eleventh = np.arange(0, len(thyroid.y), 11)
    return {
        "two moons": _on_points(moons.X, moons.bandwidth, moons.y, moons.labeled),
        "thyroid": _on_points(thyroid.standardized(), 0.5, thyroid.y, every_eleventh),
    }


def _on_points(X: Array, bandwidth: float, labels: Array, labeled: Array) -> list[LargeSubject]:
    W = float64.kernel_graph(X, bandwidth)
    by_definition = np.exp(-np.linalg.norm(X[:, None] - X, axis=2) / bandwidth)
    if not np.allclose(W, by_definition, rtol=1e-12, atol=0):
        raise RefutedError("the float64 path's kernel_graph is not exp(−d/λ)")
    y = np.full(len(labels), np.nan)
    y[labeled] = labels[labeled]
    return LargeSubject.at_gammas(Problem.of(W, y), [_REAL_GAMMA])


def check_witnesses(claim: Claim) -> Check:
    """Each example must hold, and an erratum's counterexample must refute what is printed."""
    try:
        for example in claim.examples:
            if subject(example.case).refutes(example.formula):
                raise RefutedError(f"this is false on {example.case}: {example.text}")
        erratum = claim.erratum
        if erratum and not subject(erratum.counterexample).refutes(erratum.formula):
            raise RefutedError(f"{erratum.counterexample} does not refute the printed form")
    except Exception as error:
        return Check("exact", "failed", detail=complaint(error))
    return Check("exact", "passed", len(claim.cases), sizes=[case.n for case in claim.cases])


def needed_hypotheses(claim: Claim) -> list[tuple[Hypothesis, ExactCase]]:
    """Each hypothesis without which one of the standard witnesses breaks the claim."""
    found: dict[Hypothesis, ExactCase] = {}
    for case in BREAKERS:
        missed = list(_missed(subject(case), claim))
        if len(missed) == 1 and missed[0] not in found and _breaks(case, claim):
            found[missed[0]] = case
    return [(hypothesis, found[hypothesis]) for hypothesis in claim.assuming if hypothesis in found]


def _breaks(case: ExactCase, claim: Claim) -> bool:
    try:
        return subject(case).refutes(claim.conclusion)
    except ZeroDivisionError:  # Outside its hypotheses, a predicate may divide by a missing weight.
        return True
