"""The graphs that the search tries for one claim: its whole domain, less what is plainly outside.

A hypothesis such as γ = 0 or `no_loops` would be met by few blind draws, so it is built in.
"""

from dataclasses import replace
from functools import cache, lru_cache
from random import Random

import numpy as np

from proofs_check.claims import CLAIMS, witnesses
from proofs_check.claims.vocabulary import gamma_is_positive, gamma_is_zero, no_loops, unit_scale
from proofs_check.counterexamples import draws, moves
from proofs_check.counterexamples.candidate import Candidate
from proofs_check.language.case import ExactCase
from proofs_check.language.claim import Claim

_SMALL_SIZES = 2, 3, 3, 3, 4, 4, 4, 5, 5, 6, 6, 7, 8, 9, 10, draws.SMALL_VERTICES
# The shares of the draws, and of the steps, that change the loops, the factors or the scale.
_REWEIGHTED_DRAWS = 0.35
_REWEIGHTING_STEPS = 0.12
_SYMBOL_STEPS = 0.3  # the share that changes the value of a symbol, if the claim has one


class Domain:
    def __init__(self, claim: Claim, most_vertices: int) -> None:
        self.most_vertices = most_vertices
        self._is_normalized = unit_scale in claim.assuming
        self._has_no_loops = no_loops in claim.assuming
        self._is_gamma_zero = gamma_is_zero in claim.assuming or not claim.depends_on_gamma
        self._is_gamma_positive = gamma_is_positive in claim.assuming
        # The screen need not ask what is built in. Rationals ask it of each graph that they get.
        unsettled = [each for each in claim.assuming if each not in (unit_scale, no_loops)]
        self.claim = replace(claim, assuming=unsettled)

    def witnesses(self) -> list[Candidate]:
        return [each for each in _witnesses() if each.n <= self.most_vertices]

    def small_draw(self, seed: int, index: int) -> Candidate:
        return _small_draw(seed, index, self.most_vertices)

    def step(self, random: Random, old: Candidate, may_reweight: bool) -> Candidate:
        if old.values and random.random() < _SYMBOL_STEPS:
            return moves.with_another_value(random, old, self.claim.symbols)
        if may_reweight and not self._is_normalized and random.random() < _REWEIGHTING_STEPS:
            return moves.reweighted(random, old)
        return moves.moved(random, old, self.most_vertices)

    def nearest(self, candidate: Candidate) -> Candidate:
        """The graph, changed as little as it takes to meet the hypotheses that are built in."""
        candidate = self._with_hypotheses(candidate)
        if self.claim.symbols:
            return replace(candidate, values=candidate.point().values(self.claim.symbols))
        return candidate

    def _with_hypotheses(self, candidate: Candidate) -> Candidate:
        if self._has_no_loops:
            candidate = draws.without_loops(candidate)
        if self._is_normalized and not candidate.is_normalized:
            ones = np.ones(candidate.n)
            candidate = replace(candidate, loops=ones, factors=ones, scale=1.0)
        if self._is_gamma_zero and candidate.gamma:
            return _at_gamma(candidate, 0)
        if self._is_gamma_positive and not candidate.gamma:
            return _at_gamma(candidate, 2.0**-10)
        return candidate


def drawn(random: Random, n: int) -> Candidate:
    if n <= draws.SMALL_VERTICES and random.random() < 0.2:
        candidate = draws.coarse(random, n)
    else:
        candidate = draws.normalized(random, n)
        for _ in range(random.choice([0, 0, 0, 1, 3])):
            candidate = moves.moved(random, candidate, n)
    if random.random() < _REWEIGHTED_DRAWS:
        candidate = draws.reweighted(random, candidate)
    return candidate.on(random.sample(range(candidate.n), candidate.n))


@cache
def _witnesses() -> list[Candidate]:
    """Every case that the gate's claims name."""
    known = [case for case in vars(witnesses).values() if isinstance(case, ExactCase)]
    known += witnesses.BREAKERS
    known += [case for claim in CLAIMS.values() for case in claim.cases]
    return list(map(Candidate.of, dict.fromkeys(known)))


# All claims begin with the same draws. These caches let them share the matrices too.
@lru_cache(maxsize=1024)
def _small_draw(seed: int, index: int, most_vertices: int) -> Candidate:
    random = Random(f"{seed} {index}")
    return drawn(random, min(random.choice(_SMALL_SIZES), most_vertices))


@lru_cache(maxsize=1024)
def _at_gamma(candidate: Candidate, gamma: float) -> Candidate:
    return replace(candidate, gamma=gamma)
