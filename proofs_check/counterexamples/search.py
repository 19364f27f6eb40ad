"""Known witnesses, blind draws, and descents on the margins of a claim's decisions.

A *goal* is a turn that the search has seldom or never seen the claim take: a conclusion false, or
a rare hypothesis true. A descent keeps each random step that comes no farther from its goal. What
it finds is shrunk to few vertices and short numbers.
"""

import math
import time
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import lru_cache
from random import Random
from typing import TypeAlias

from proofs_check.counterexamples import draws
from proofs_check.counterexamples.candidate import Candidate, as_shape
from proofs_check.counterexamples.domain import Domain, drawn
from proofs_check.counterexamples.entries import TIE, Decisions
from proofs_check.counterexamples.screen import Outcome, screen_model, screened
from proofs_check.counterexamples.shrinking import shrunk
from proofs_check.language.case import ExactCase
from proofs_check.language.claim import Claim
from proofs_check.results import Check
from proofs_check.trials.float_balls import EPSILON
from proofs_check.trials.sampling import subject
from proofs_check.trials.subjects import SmallSubject

_Turns: TypeAlias = dict[Hashable, float]  # the distance from each goal
_Nearest: TypeAlias = dict[Hashable, tuple[float, Candidate]]

_MOST_IN_DOUBT = 24  # vertices; a larger graph goes to rationals only if the screen refutes on it
_READABLE = 12  # vertices
_EXACT_SHARE = 16  # One small draw in so many goes to rationals anyway, for what rounding hides.
# Work is counted in screenings of a small graph, so that a seed fixes the whole search.
_WORK_PER_STAGE = 100
_MOST_WORK_PER_ROUND = 1500
_OFTEN = 20  # A turn that was seen so many times is no goal.
_TIGHT = 1e-8  # A descent that ends this near has found a bound that is attained, not a crossing.
_LEAST_PROGRESS = 0.05
_FEW_ON_A_PATH = 5
_ROUNDS_FOR_A_SMALLER_GRAPH = 5

# All claims begin with the same draws, and share their matrices.
_shared_model = lru_cache(maxsize=2048)(screen_model)


class _FoundError(Exception):
    """Ends the search from any depth."""

    def __init__(self, failure: Check) -> None:
        self.failure = failure


class CounterexampleSearch:
    """It can be resumed, and each round is a balanced search by itself."""

    def __init__(self, claim: Claim, seed: int, most_vertices: int) -> None:
        self._claim = claim
        self._seed = seed
        self._domain = Domain(claim, most_vertices)
        self._random = Random(f"{seed} descents")
        self._rounds = 0
        self._draws = 0
        self._work = 0.0
        self._sizes: list[int] = []  # of the graphs that met the hypotheses
        self._seen: Counter[Hashable] = Counter()
        # For each goal, the nearest graph of this round, and of all descents that may yet cross.
        self._fresh: _Nearest = {}
        self._best: _Nearest = {}
        self._paths: dict[Hashable, list[Candidate]] = {}  # graphs by their path through the claim

    def run(self, rounds: float, seconds: float = math.inf) -> Check:
        """Go on until so many rounds are done in all, or so much processor time has passed.

        Less than one round is a round in miniature.
        """
        self._deadline = time.thread_time() + seconds
        self._stage_work = min(rounds, 1) * _WORK_PER_STAGE
        self._most_work = self._work + rounds * _MOST_WORK_PER_ROUND
        try:
            if not self._rounds:
                self._try_witnesses()
            while self._rounds < rounds and self._has_room(self._most_work):
                self._round()
        except _FoundError as found:
            return self._smaller(found.failure)
        return Check("search", "passed", len(self._sizes), sizes=tuple(self._sizes))

    def _smaller(self, failure: Check) -> Check:
        """A large graph may need all its vertices, though a smaller one of another shape fails."""
        if failure.largest <= _READABLE:
            return failure
        search = CounterexampleSearch(self._claim, self._seed, failure.largest // 2)
        again = search.run(_ROUNDS_FOR_A_SMALLER_GRAPH)
        return failure if again.passed else again

    def _try_witnesses(self) -> None:
        for witness in self._domain.witnesses():
            self._try(witness, exactly=True)
        self._work = 0  # Every search meets them all, however short it is.

    def _round(self) -> None:
        self._rounds += 1
        self._draw_small_graphs()
        self._draw_large_graphs()
        if self._paths:
            self._vary(min(self._paths, key=self._seen.__getitem__))
        for starts in (self._fresh, self._fresh, self._best):
            goals = [goal for goal in starts if self._seen[goal] < _OFTEN]
            if goals:
                goal = self._random.choice(goals)
                distance, candidate = starts.pop(goal)
                self._descend(goal, distance, candidate)
        self._fresh.clear()

    def _draw_small_graphs(self) -> None:
        for _ in self._stages(1 if self._rounds == 1 else 4):
            self._draws += 1
            candidate = self._domain.small_draw(self._seed, self._draws)
            self._try(candidate, is_blind=True, exactly=self._draws % _EXACT_SHARE == 0)

    def _draw_large_graphs(self) -> None:
        least = draws.SMALL_VERTICES
        most = self._domain.most_vertices
        affordable = least + self._stage_work**2 / 40
        if most > least:
            for _ in self._stages(1):
                exponent = min(1, 1.1 * self._random.random() ** 2)  # Most are near the least.
                n = min(least * (most / least) ** exponent, affordable)
                self._try(drawn(self._random, round(n)))
        if self._rounds > 1:  # Only a long search can afford a graph at the limit.
            self._try(draws.extreme(self._random, most, turn=self._rounds - 2))

    def _stages(self, count: int) -> Iterator[None]:
        """Yields until the work of so many stages is done."""
        end = min(self._work + count * self._stage_work, self._most_work)
        while self._has_room(end):
            yield

    def _has_room(self, most_work: float) -> bool:
        return self._work < most_work and time.thread_time() < self._deadline

    def _step(self, candidate: Candidate, may_reweight: bool = True) -> Candidate:
        step = self._domain.step(self._random, candidate, may_reweight)
        return self._step(step, may_reweight) if self._random.random() < 0.3 else step

    def _vary(self, path: Hashable) -> None:
        """Neighbors of the graphs that take a path too rare for blind draws."""
        if len(self._paths[path]) >= self._draws / 4:
            return
        for _ in self._stages(1):
            few = self._random.choices(self._paths[path], k=self._random.choice([1, 10]))
            most_varied = max(few, key=lambda each: len(set(each.shape.flat)))
            self._try(self._step(self._step(most_varied)))

    def _descend(self, goal: Hashable, distance: float, candidate: Candidate) -> None:
        """Step toward the goal. Stop when a stage changes d/(1 − d) by less than 5%."""
        # γ alone can bring a relative margin toward 0 without ever crossing, so half leave it be.
        # So can the loops, the factors and the scale.
        keeps_gamma = self._random.random() < 0.5
        may_reweight = self._random.random() < 0.5
        before = 0.0
        while distance > _TIGHT and abs(_odds(distance) - before) > _LEAST_PROGRESS * before:
            before = _odds(distance)
            for _ in self._stages(1 + candidate.n // _MOST_IN_DOUBT):
                step = self._step(candidate, may_reweight)
                if keeps_gamma:
                    step = replace(step, gamma=candidate.gamma)
                reached = self._try(step).get(goal, TIE)
                if _is_worth_taking(distance, reached, growth=step.n / candidate.n - 1):
                    distance = reached
                    candidate = step
            if self._seen[goal] >= _OFTEN:
                return
        if distance > _TIGHT:
            _keep_nearer(self._best, goal, distance, candidate)

    def _try(self, candidate: Candidate, is_blind: bool = False, exactly: bool = False) -> _Turns:
        """The graph's distance from each goal on its path, unless it refutes the claim."""
        candidate = self._domain.nearest(candidate)
        self._work += 1 + (candidate.n / _MOST_IN_DOUBT) ** 2
        model = _shared_model if candidate.n <= _READABLE else screen_model
        outcome, decisions = screened(self._domain.claim, model(candidate))
        if self._qualifies(candidate, outcome, exactly):
            self._sizes.append(candidate.n)
        if outcome is Outcome.FAILS:  # The screen was misled, and would mislead a descent.
            return {}
        turns, path = _turns(decisions)
        self._seen[path] += 1
        # Steps lead to the plainest graphs on a path, so the blind draws are the ones to keep.
        is_wanted = is_blind or len(self._paths.get(path, [])) < _FEW_ON_A_PATH
        if outcome is Outcome.HOLDS and is_wanted:
            self._paths.setdefault(path, []).append(candidate)
        self._seen.update(turn for turn, distance in turns.items() if not distance)
        for goal, distance in turns.items():
            if _TIGHT < distance < TIE and self._seen[goal] < _OFTEN:
                _keep_nearer(self._fresh, goal, distance, candidate)
        return turns

    def _qualifies(self, candidate: Candidate, outcome: Outcome, exactly: bool) -> bool:
        """Whether it meets the hypotheses. Rationals decide wherever the screen has a suspicion."""
        is_in_doubt = (exactly or outcome is Outcome.UNSURE) and candidate.n <= _MOST_IN_DOUBT
        if not (is_in_doubt or outcome is Outcome.FAILS):
            return outcome is Outcome.HOLDS
        self._work += min(1 + (candidate.n / 4) ** 3, _MOST_WORK_PER_ROUND)
        is_met = self._confirm(candidate.exact, is_shared=exactly)
        if outcome is Outcome.FAILS and not is_met:  # W may be PSD only to round-off.
            inside = as_shape(candidate.shape * (1 - 2.0**-20))
            self._confirm(replace(candidate, shape=inside).exact, is_shared=False)
        return is_met

    def _confirm(self, case: ExactCase, is_shared: bool) -> bool:
        """Whether the case meets the hypotheses, unless it refutes the claim."""
        if case.n > _MOST_IN_DOUBT:
            case = shrunk(case, self._fails)
        exact = subject(case) if is_shared else SmallSubject(case)
        failure = exact.failure(self._claim)
        if failure is None:
            return exact.qualifies(self._claim)
        if case.n <= _MOST_IN_DOUBT:
            case = shrunk(case, self._fails)
            failure = SmallSubject(case).failure(self._claim) or failure
        raise _FoundError(replace(failure, kind="search"))

    def _fails(self, case: ExactCase) -> bool:
        if case.n <= _MOST_IN_DOUBT:
            return SmallSubject(case).failure(self._claim) is not None
        outcome, _ = screened(self._domain.claim, screen_model(Candidate.of(case)))
        return outcome is Outcome.FAILS


def _turns(decisions: Decisions) -> tuple[_Turns, Hashable]:
    """The distance from each turn, and the path: all that the claim decided on this graph.

    A turn is that some, or all, of the decisions at one place come out true, or false, after the
    same path up to that place.
    """
    turns: _Turns = {}
    path = 0
    for place, made in decisions.items():
        truths = frozenset(truth for truth, _ in made)
        for wanted in (True, False):
            others = [distance for truth, distance in made if truth != wanted]
            if wanted in truths:
                turns[path, place, "some", wanted] = 0
                turns[path, place, "all", wanted] = max(others, default=0)
            else:
                turns[path, place, "some", wanted] = min(others)
        path = hash((path, place, truths))
    return turns, path


def _is_worth_taking(distance: float, reached: float, growth: float) -> bool:
    """A larger graph must gain something, or the graphs would drift to the limit."""
    if not 0 < reached <= distance:
        return False
    gain = abs(_odds(reached) / _odds(distance) - 1)
    return gain >= growth / 100


def _odds(distance: float) -> float:
    """d/(1 − d). A bound that is far off leaves d near 1, where this still shows progress."""
    return distance / (abs(1 - distance) + EPSILON)


def _keep_nearer(kept: _Nearest, goal: Hashable, distance: float, new: Candidate) -> None:
    if goal not in kept or distance < kept[goal][0]:
        kept[goal] = distance, new
