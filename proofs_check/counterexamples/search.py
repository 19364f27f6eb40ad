"""Known witnesses, blind draws, and descents on the margins of a claim's decisions.

A *goal* is a turn that the search has seldom or never seen the claim take: a conclusion false, or
a rare hypothesis true. A descent keeps each random step that comes no farther from its goal. What
it finds is shrunk to few vertices and short numbers.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache, lru_cache
from random import Random
from typing import TypeAlias

import numpy as np

from proofs_check.claims import CLAIMS, witnesses
from proofs_check.claims.vocabulary import gamma_is_positive, gamma_is_zero, unit_scale
from proofs_check.counterexamples.candidates import Candidate, drawn, extreme, moved
from proofs_check.counterexamples.screen import TIE, Decisions, screen_model, screened
from proofs_check.language.case import MAX_EXACT_VERTICES, ExactCase
from proofs_check.language.claim import Claim
from proofs_check.results import Check
from proofs_check.trials.models import EPSILON
from proofs_check.trials.sampling import subject
from proofs_check.trials.subjects import SmallSubject

_Turns: TypeAlias = dict[Hashable, float]  # the distance from each goal
_Nearest: TypeAlias = dict[Hashable, tuple[float, Candidate]]

_SMALL_SIZES = 2, 3, 3, 3, 4, 4, 4, 5, 5, 6, 6, 7, 8, 9, 10, 12
_MOST_IN_DOUBT = 24  # vertices; a larger graph goes to rationals only if the screen refutes on it
_READABLE = 12  # vertices
_EXACT_SHARE = 16  # One small draw in so many goes to rationals anyway, for what rounding hides.
# Work is counted in screenings of a small graph, so that a seed fixes the whole search.
_WORK_PER_STAGE, _MOST_WORK_PER_ROUND = 100, 1500
_OFTEN = 20  # A turn that was seen so many times is no goal.
_TIGHT = 1e-8  # A descent that ends this near has found a bound that is attained, not a crossing.
_FEWEST_VERTICES = 3  # On two, every block is a scalar, which shows little of why a claim fails.
_BITS = 1, 2, 3, 4, 6, 8, 12, 16, 24


class _FoundError(Exception):
    """Ends the search from any depth. Its argument is the failed check."""


class CounterexampleSearch:
    """It can be resumed, and each round is a balanced search by itself."""

    def __init__(self, claim: Claim, seed: int, most_vertices: int) -> None:
        self._claim, self._seed, self._most = claim, seed, most_vertices
        self._random = Random(f"{seed} descents")
        self._rounds, self._draws, self._work = 0, 0, 0.0
        self._sizes: list[int] = []  # of the graphs that met the hypotheses
        self._seen: Counter[Hashable] = Counter()
        # For each goal, the nearest graph of this round, and of all descents that may yet cross.
        self._fresh: _Nearest = {}
        self._best: _Nearest = {}
        self._paths: dict[Hashable, list[Candidate]] = {}  # graphs by their path through the claim

    def run(self, rounds: float) -> Check:
        """Go on until so many rounds are done in all. Less than one is a round in miniature."""
        self._stage_work = min(rounds, 1) * _WORK_PER_STAGE
        self._most_work = self._work + rounds * _MOST_WORK_PER_ROUND
        try:
            for witness in [] if self._rounds else _witnesses():
                if witness.n <= self._most:
                    self._try(witness, exactly=True)
                    self._work = 0  # Every search meets them all.
            while self._rounds < rounds and self._work < self._most_work:
                self._round()
        except _FoundError as found:
            failure: Check = found.args[0]
            return self._smaller(failure) if failure.largest > _READABLE else failure
        return Check("search", "passed", len(self._sizes), sizes=tuple(self._sizes))

    def _smaller(self, failure: Check) -> Check:
        """A large graph can hang by every vertex, though a smaller one of another shape fails."""
        again = CounterexampleSearch(self._claim, self._seed, failure.largest // 2).run(5)
        return failure if again.passed else again

    def _round(self) -> None:
        self._rounds += 1
        for _ in self._stage(1 if self._rounds == 1 else 3):
            self._draws += 1
            candidate = _small_draw(self._seed, self._draws, self._most)
            self._try(candidate, is_blind=True, exactly=self._draws % _EXACT_SHARE == 0)
        least = max(_SMALL_SIZES)
        for _ in self._stage() if self._most > least else []:
            n = least * (self._most / least) ** min(1, 1.1 * self._random.random() ** 2)
            self._try(drawn(self._random, round(min(n, least + self._stage_work**2 / 40))))
        if self._rounds > 1:  # Only a long search can afford a graph at the limit.
            self._try(extreme(self._random, self._most, self._rounds - 2))
        if self._paths:
            self._vary(min(self._paths, key=self._seen.__getitem__))
        for starts in (self._fresh, self._fresh, self._best):
            if goals := [goal for goal in starts if self._seen[goal] < _OFTEN]:
                goal = self._random.choice(goals)
                self._descend(goal, *starts.pop(goal))
        self._fresh.clear()

    def _stage(self, length: int = 1) -> Iterator[None]:
        end = min(self._work + length * self._stage_work, self._most_work)
        while self._work < end:
            yield

    def _step(self, candidate: Candidate) -> Candidate:
        step = moved(self._random, candidate, self._most)
        return self._step(step) if self._random.random() < 0.3 else step

    def _vary(self, path: Hashable) -> None:
        """Neighbors of the graphs that take a path too rare for blind draws."""
        for _ in self._stage() if len(self._paths[path]) < self._draws / 4 else []:
            few = self._random.choices(self._paths[path], k=self._random.choice([1, 10]))
            self._try(self._step(self._step(max(few, key=lambda each: len(set(each.W.flat))))))

    def _descend(self, goal: Hashable, distance: float, candidate: Candidate) -> None:
        """It goes on for as long as each stage changes the odds of the distance by a twentieth."""
        # γ alone can bring a relative margin toward 0 without ever crossing, so half leave it be.
        before, keeps_gamma = 0.0, self._random.random() < 0.5
        while distance > _TIGHT and abs(_odds(distance) - before) > before / 20:
            before = _odds(distance)
            for _ in self._stage(1 + candidate.n // _MOST_IN_DOUBT):
                step = self._step(candidate)
                step = replace(step, gamma=candidate.gamma) if keeps_gamma else step
                reached = self._try(step).get(goal, TIE)
                # A larger graph must gain something, or the graphs would drift to the limit.
                gain = abs(_odds(reached) / _odds(distance) - 1) if reached < distance else 0
                if 0 < reached <= distance and gain >= (step.n / candidate.n - 1) / 100:
                    distance, candidate = reached, step
            if self._seen[goal] >= _OFTEN:
                return
        if distance > _TIGHT:
            _keep_nearer(self._best, goal, distance, candidate)

    def _try(self, candidate: Candidate, is_blind: bool = False, exactly: bool = False) -> _Turns:
        """The graph's distance from each goal on its path, unless it refutes the claim."""
        claim, n = self._claim, candidate.n
        if candidate.gamma and (gamma_is_zero in claim.assuming or not claim.depends_on_gamma):
            candidate = _changed(candidate, gamma=0)
        elif not candidate.gamma and gamma_is_positive in claim.assuming:
            candidate = _changed(candidate, gamma=2.0**-10)
        self._work += 1 + (n / 24) ** 2
        model = _shared_model if n <= _READABLE else screen_model
        outcome, decisions = screened(claim, model(candidate))
        is_suspect = exactly or outcome in ("fails", "unsure")
        if outcome == "fails" or (is_suspect and n <= _MOST_IN_DOUBT):
            self._work += min(1 + (n / 4) ** 3, _MOST_WORK_PER_ROUND)
            met = self._confirm(candidate.exact, is_shared=exactly)
            if outcome == "fails" and not met:  # W may be PSD only to round-off.
                inside = np.maximum(candidate.W * (1 - 2.0**-20), np.eye(n))
                self._confirm(replace(candidate, W=inside).exact, is_shared=False)
        else:
            met = outcome == "holds"
        self._sizes += [n] * met
        if outcome == "fails":  # The screen was misled, and would mislead a descent.
            return {}
        turns, path = _turns(decisions)
        self._seen[path] += 1
        # Steps lead to the plainest graphs on a path, so the blind draws are the ones to keep.
        if outcome == "holds" and (is_blind or len(self._paths.get(path, [])) < 5):
            self._paths.setdefault(path, []).append(candidate)
        self._seen.update(turn for turn, distance in turns.items() if not distance)
        for goal, distance in turns.items():
            if _TIGHT < distance < TIE and self._seen[goal] < _OFTEN:
                _keep_nearer(self._fresh, goal, distance, candidate)
        return turns

    def _confirm(self, case: ExactCase, is_shared: bool) -> bool:
        """Whether the case meets the hypotheses, unless it refutes the claim."""
        if case.n > _MOST_IN_DOUBT:
            case = shrunk(case, self._fails)
        exact = subject(case) if is_shared else SmallSubject(case)
        if failure := exact.failure(self._claim):
            if case.n <= _MOST_IN_DOUBT:
                case = shrunk(case, self._fails)
                failure = SmallSubject(case).failure(self._claim) or failure
            raise _FoundError(replace(failure, kind="search"))
        return exact.qualifies(self._claim)

    def _fails(self, case: ExactCase) -> bool:
        if case.n > _MOST_IN_DOUBT:
            return screened(self._claim, screen_model(Candidate.of(case)))[0] == "fails"
        return SmallSubject(case).failure(self._claim) is not None


def _turns(decisions: Decisions) -> tuple[_Turns, Hashable]:
    """How far each place was from each way to go, given the places before it; and the path."""
    turns: _Turns = {}
    path = 0
    for place, made in decisions.items():
        truths = frozenset(truth for truth, _ in made)
        for wanted in (True, False):
            others = [distance for truth, distance in made if truth != wanted]
            turns[path, place, "some", wanted] = 0 if wanted in truths else min(others)
            if wanted in truths:
                turns[path, place, "all", wanted] = max(others, default=0)
        path = hash((path, place, truths))
    return turns, path


def _odds(distance: float) -> float:
    """A bound that is far off leaves the distance near 1, where this still shows progress."""
    return distance / (abs(1 - distance) + EPSILON)


def _keep_nearer(kept: _Nearest, goal: Hashable, distance: float, new: Candidate) -> None:
    if goal not in kept or distance < kept[goal][0]:
        kept[goal] = distance, new


@cache
def _witnesses() -> Iterable[Candidate]:
    """Every case that the gate's claims name, if it is a graph of the paper's kind."""
    known = [case for case in vars(witnesses).values() if isinstance(case, ExactCase)]
    known += [*witnesses.BREAKERS, *(case for claim in CLAIMS.values() for case in claim.cases)]
    return [Candidate.of(case) for case in dict.fromkeys(known) if subject(case).meets(unit_scale)]


# All claims begin with the same draws, and share their matrices.
_shared_model = lru_cache(maxsize=2048)(screen_model)
_changed = lru_cache(maxsize=1024)(replace)


@lru_cache(maxsize=1024)
def _small_draw(seed: int, index: int, most_vertices: int) -> Candidate:
    random = Random(f"{seed} {index}")
    return drawn(random, min(random.choice(_SMALL_SIZES), most_vertices))


def shrunk(case: ExactCase, fails: Callable[[ExactCase], object]) -> ExactCase:
    """Drop runs of vertices, then round all numbers, then each, for as long as the case fails."""
    run = case.n // 2
    while run > case.n // 32:  # A graph that stays large is unreadable anyway, and slow to try.
        before = case.n
        for start in reversed(range(0, case.n, run)):
            part = case.without(range(start, start + run))
            is_proper = _FEWEST_VERTICES <= part.n < case.n and 0 < part.y.count(None) < part.n
            if is_proper and fails(part):
                case = part
        if case.n == before:
            run //= 2
    roundings = (_replaced(case, {x: _rounded(x, bits) for x in _numbers(case)}) for bits in _BITS)
    case = next(filter(fails, roundings), case)
    for x in sorted(_numbers(case)) if case.n <= MAX_EXACT_VERTICES else []:
        tries = dict.fromkeys([Fraction(0), Fraction(1), *(_rounded(x, bits) for bits in _BITS)])
        simpler = (_replaced(case, {x: new}) for new in tries if len(str(new)) < len(str(x)))
        case = next(filter(fails, simpler), case)
    return case


def _numbers(case: ExactCase) -> set[Fraction]:
    return {x for row in (*case.W, case.y, [case.gamma]) for x in row if x is not None} - {0, 1}


def _replaced(case: ExactCase, new: dict[Fraction, Fraction]) -> ExactCase:
    W = tuple(tuple(new.get(x, x) for x in row) for row in case.W)
    y = tuple(None if x is None else new.get(x, x) for x in case.y)
    return ExactCase(W, y, new.get(case.gamma, case.gamma))


def _rounded(x: Fraction, bits: int) -> Fraction:
    """Toward zero, which moves a weight away from the edge of the PSD cone more often than not."""
    unit = Fraction(2) ** (x.numerator.bit_length() - x.denominator.bit_length() + 1 - bits)
    return int(x / unit) * unit
