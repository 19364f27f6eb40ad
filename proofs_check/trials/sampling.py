"""The seeded graphs that all claims share, and a claim tried on enough of them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from itertools import count, cycle
from random import Random

import numpy as np

from jhf_ref.problem import Problem
from jhf_ref.strategies import FAMILIES, families
from jhf_ref.validation import Array
from proofs_check.language.case import MAX_EXACT_VERTICES, ExactCase
from proofs_check.language.claim import Claim
from proofs_check.results import Check, Kind, Status
from proofs_check.trials import domain
from proofs_check.trials.judges import Branch, Evaluation, InconclusiveError, complaint
from proofs_check.trials.subjects import LargeSubject, SmallSubject, Subject

GAMMAS = [Fraction(2) ** k for k in (0, -1, -3, 2, -6, -10, 10, 20)]
SMALL_VERTICES = 7  # Most graphs are this small, and so quick.
# The default limits
_EXACT_VERTICES = 12
_FLOAT64_VERTICES = 64
_MOST_VERTICES = {"exact": MAX_EXACT_VERTICES, "high-precision": SMALL_VERTICES}
LEAST_GRAPHS = 100
_HIGH_PRECISION_GRAPHS = 11  # mpmath is slow, and this is about one from each family

# Claims share each graph's models, which is most of what makes the gate quick.
subject = lru_cache(maxsize=4096)(SmallSubject)


@lru_cache(maxsize=64)
def large_subject(case: ExactCase) -> LargeSubject:
    """Drawn weights are dyadic, so the floats are the case itself."""
    if case.gamma:
        at_zero = large_subject(case.at_gamma(0))
        return LargeSubject(at_zero.problem, case.gamma, at_zero, case)
    problem = Problem.of(np.array(case.W, dtype=float), case.y)
    return LargeSubject(problem, case.gamma, None, case)


def qualifying(claim: Claim, case: ExactCase) -> list[Subject]:
    """The graph at γ = 0 and at its own γ, wherever it is known to meet the claim's hypotheses."""
    at_zero = case.at_gamma(0)
    cases = [at_zero, case] if claim.depends_on_gamma and case.gamma else [at_zero]
    subjects = map(subject if case.n <= MAX_EXACT_VERTICES else large_subject, cases)
    return [each for each in subjects if each.qualifies(claim)]


def pool(seed: int, max_vertices: int | None = None) -> Iterator[ExactCase]:
    """Endless graphs, the families taking turns. The few large ones come first, for every claim."""
    most_exactly = min(max_vertices or _EXACT_VERTICES, MAX_EXACT_VERTICES)
    yield from _large_cases(seed, most_exactly, max_vertices or _FLOAT64_VERTICES)
    yield from (_small_case(seed, index, most_exactly) for index in count())


@lru_cache(maxsize=4)
def _large_cases(seed: int, most_exactly: int, most_in_float64: int) -> list[ExactCase]:
    random = Random(seed)
    drawn = _between(random, SMALL_VERTICES, most_exactly)
    drawn += _between(random, MAX_EXACT_VERTICES, most_in_float64)
    return [_case(random, W, y) for W, y in drawn]


def _between(random: Random, below: int, most: int) -> list[tuple[Array, Array]]:
    """A graph of each family, a few that lack loops, and the extreme graphs at the limit."""
    if most <= below:
        return []
    sizes = np.geomspace(below + 1, most, len(FAMILIES)).round().astype(int).tolist()
    shuffled = random.sample(FAMILIES, len(FAMILIES))
    turns = list(zip(shuffled, sizes, cycle([domain.rescaled, domain.normalized])))
    for variant in (domain.without_loops, domain.plain, domain.with_any_loops):
        turns.append((random.choice(FAMILIES), random.choice(sizes), variant))
    drawn = [_drawn(random, family, n, variant) for family, n, variant in turns]
    return drawn + families.extremes(random, most)


@lru_cache(maxsize=2**17)
def _small_case(seed: int, index: int, most_vertices: int) -> ExactCase:
    random = Random(f"{seed} {index}")
    n = min(random.choice([3, 4, 4, 5, 5, 6, SMALL_VERTICES]), most_vertices)
    family = FAMILIES[index % len(FAMILIES)]
    variant = domain.VARIANTS[index % len(domain.VARIANTS)]
    return _case(random, *_drawn(random, family, n, variant))


def _drawn(random: Random, family: str, n: int, variant: domain.Variant) -> tuple[Array, Array]:
    W, y = families.drawn(random, family, n)
    return variant(random, W), y


def _case(random: Random, W: Array, y: Array) -> ExactCase:
    return ExactCase(tuple(map(tuple, W)), tuple(y), random.choice(GAMMAS))


def failure_on(case: ExactCase, claim: Claim, kind: Kind) -> Check | None:
    """The failed check, if this graph gives one at γ = 0 or at its own γ."""
    return next(filter(None, (each.failure(claim, kind) for each in qualifying(claim, case))), None)


@dataclass
class _Tally:
    kind: Kind
    wanted: int
    graphs: list[ExactCase] = field(default_factory=list)
    plain: int = 0  # those that are not discriminating
    taken: set[Branch] = field(default_factory=set)
    required: set[Branch] = field(default_factory=set)
    failure: Check | None = None

    @property
    def is_done(self) -> bool:
        enough = len(self.graphs) >= self.wanted and self.required <= self.taken
        return enough or self.failure is not None

    def can_use(self, case: ExactCase, evaluation: Evaluation) -> bool:
        if self.failure:
            return False
        if self.graphs[-1:] == [case] or not evaluation.taken <= self.taken:
            return True
        # At most half may have a scalar block or equal labels.
        has_room = case.is_discriminating or 2 * (self.plain + 1) <= self.wanted
        return len(self.graphs) < self.wanted and has_room

    def record(self, case: ExactCase, evaluation: Evaluation) -> None:
        self.taken |= evaluation.taken
        self.required |= evaluation.required
        if self.graphs[-1:] != [case]:
            self.graphs.append(case)
            if not case.is_discriminating:
                self.plain += 1

    def check(self) -> Check:
        count = len(self.graphs)
        least = self.wanted if self.kind == "high-precision" else max(self.wanted, LEAST_GRAPHS)
        detail = ""
        if count < least:
            detail = f"{count} graphs qualified, of {least} needed"
        elif not self.required <= self.taken:
            detail = "a condition was never true, or never false"
        status: Status = "undecided" if detail else "passed"
        sizes = tuple(case.n for case in self.graphs)
        return self.failure or Check(self.kind, status, count, detail, sizes=sizes)


def sample(claim: Claim, cases: Iterable[ExactCase], examples: int) -> list[Check]:
    """One check in each of the claim's arithmetics, on as many of `cases` as it takes."""
    tallies = [
        _Tally(kind, _HIGH_PRECISION_GRAPHS if kind == "high-precision" else examples)
        for kind in claim.arithmetics
    ]
    for case in cases:
        if all(tally.is_done for tally in tallies):
            break
        able = [each for each in tallies if case.n <= _MOST_VERTICES.get(each.kind, case.n)]
        if able:
            _try_all_kinds(claim, case, able)
        if tallies[0].failure:  # Rounded checks follow the exact one, and have nothing to add.
            return [tallies[0].failure]
    exact, *rounded = (tally.check() for tally in tallies)
    if exact.passed:  # The graphs were there, so if too few counted, rounding hid the others.
        rounded = [replace(each, is_hidden=each.status == "undecided") for each in rounded]
    return [exact, *rounded]


def _try_all_kinds(claim: Claim, case: ExactCase, tallies: list[_Tally]) -> None:
    for each in qualifying(claim, case):
        evaluation = None
        for tally in tallies:
            if evaluation and not tally.can_use(case, evaluation):
                continue
            try:
                evaluation = each.trial(claim.conclusion, tally.kind, evaluation)
            except InconclusiveError:
                continue
            except Exception as error:
                tally.failure = Check(
                    tally.kind, "failed", None, complaint(error), each.case_for(claim)
                )
                if not evaluation:
                    return
            if tally.can_use(case, evaluation):
                tally.record(case, evaluation)
