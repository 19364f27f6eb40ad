"""Blind draws of the graphs on which conjectures fail. Not all are PSD.

Each table below gives the ways to draw one thing, and how often each is taken.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import product
from random import Random
from typing import TypeVar

import numpy as np
from scipy.linalg import block_diag, circulant
from scipy.spatial.distance import cdist

from jhf_ref.strategies.families import links, near_singular
from jhf_ref.validation import Array
from proofs_check.counterexamples.candidate import Candidate, as_shape, with_unit_diagonal

_T = TypeVar("_T")

SMALL_VERTICES = 12
_GAPS = [2.0**-k for k in (1, 2, 3, 4, 6, 8, 11, 14, 24)]  # from the edge of the PSD cone


def pick(random: Random, frequencies: Mapping[_T, float]) -> _T:
    return random.choices(list(frequencies), list(frequencies.values()))[0]


def generator(random: Random) -> np.random.Generator:
    return np.random.default_rng(random.getrandbits(64))


def normalized(random: Random, n: int) -> Candidate:
    """A graph with the paper's unit diagonal and weights in [0, 1]."""
    # What fails only on a large graph mostly fails on an extreme one, and few can be afforded.
    is_extreme = n > SMALL_VERTICES and random.random() < 0.5
    shape = _any_extreme(random, n) if is_extreme else _shape(random, n)
    return Candidate.normalized(shape, labels(random, n), gamma(random))


def coarse(random: Random, n: int) -> Candidate:
    """Small fractions throughout, which make ties, zeros and singular matrices."""
    shape = _coarse_shape(random, n)
    integers = generator(random).integers(-3, 4, size=n)
    y = np.where(np.isnan(labels(random, n)), np.nan, integers)
    return Candidate.normalized(shape, y, random.randint(0, 4) / random.randint(1, 12))


def extreme(random: Random, n: int, turn: int) -> Candidate:
    """Patterns and strengths take turns, where too few are affordable to trust to chance."""
    return Candidate.normalized(_extreme(random, n, turn), labels(random, n), gamma(random))


# Shapes


def _shape(random: Random, n: int) -> Array:
    if n == 1:
        return np.ones((1, 1))
    return as_shape(pick(random, _SHAPES)(random, n))


def _gram_matrix(random: Random, n: int) -> Array:
    """Of a few nonnegative features, so that many eigenvalues are small."""
    features = generator(random).random((n, random.randint(1, n)))
    features = features ** random.choice([1, 4, 16]) + 2.0**-60
    return (1 - random.choice(_GAPS)) * with_unit_diagonal(features @ features.T)


def _kernel(random: Random, n: int) -> Array:
    points = generator(random).normal(size=(n, random.randint(1, 3)))
    points *= 2 ** random.uniform(-4, 2)
    exponents = np.minimum(cdist(points, points) ** random.randint(1, 2), 60)
    return np.asarray((1 - random.choice(_GAPS)) * np.exp(-exponents))


def _coarse_shape(random: Random, n: int) -> Array:
    numbers = generator(random)
    steps = random.choice([1, 2, 3, 4, 6])
    weights = numbers.integers(steps + 1, size=(n, n)) / steps * random.choice([1, 1, 1 / 2])
    is_edge = numbers.random((n, n)) < random.choice([1, 3 / n])
    return as_shape(np.where(is_edge, weights, 0))


def _clusters(random: Random, n: int) -> Array:
    """Of equal or nearly equal points."""
    centers = _shape(random, random.randint(1, min(n - 1, 6)))
    numbers = generator(random)
    shares = numbers.dirichlet(np.ones(len(centers)))
    copies = np.sort(numbers.choice(len(centers), n, p=shares))
    return centers[np.ix_(copies, copies)] * random.choice([1, 1 - random.choice(_GAPS)])


def _two_parts(random: Random, n: int) -> Array:
    """Apart, or weakly joined."""
    first = random.randint(1, n - 1)
    gap = random.choice(_GAPS)
    link = random.choice([0, 0, gap, gap**2])
    parts = block_diag(_shape(random, first), _shape(random, n - first))
    return np.asarray(parts * (1 - link) + link)


def _faint(random: Random, n: int) -> Array:
    return np.asarray(_shape(random, n) * random.choice(_GAPS) ** random.choice([1, 4]))


def _equal_components(random: Random, n: int) -> Array:
    component = _shape(random, random.randint(1, min(n - 1, 4)))
    return np.kron(np.eye(n), component)[:n, :n]


def _nearly_singular(random: Random, n: int) -> Array:
    return near_singular(links(random, n), random.choice(_GAPS))


def _any_extreme(random: Random, n: int) -> Array:
    return _extreme(random, n, random.randrange(len(_EXTREMES)))


_SHAPES: dict[Callable[[Random, int], Array], int] = {
    _gram_matrix: 1,
    _kernel: 1,
    _coarse_shape: 1,
    links: 2,
    _any_extreme: 2,
    _clusters: 1,
    _two_parts: 2,
    _faint: 1,
    _equal_components: 1,
    _nearly_singular: 5,
}


# Extreme shapes: a pattern of edges, all at one strength


def _clique(random: Random, n: int) -> Array:
    return np.ones((n, n))


def _star(random: Random, n: int) -> Array:
    return _joined_sides(n, 1)


def _path(random: Random, n: int) -> Array:
    return np.eye(n, k=1)


def _two_sides(random: Random, n: int) -> Array:
    return _joined_sides(n, random.randint(1, n - 1))


def _joined_sides(n: int, first: int) -> Array:
    A = np.zeros((n, n))
    A[:first, first:] = 1
    return A


def _regular(random: Random, n: int) -> Array:
    chords = random.choices(random.choice([[0], [0, 1], range(5)]), k=n - 2)
    ring = circulant([0, 1, *chords])
    return np.asarray((ring + ring.T) / 8)


# Each takes the strength at which the shape is singular, and a small gap.
_STRENGTHS: list[Callable[[float, float], float]] = [
    lambda singular, gap: singular * (1 - 2.0**-14),
    lambda singular, gap: 1,
    lambda singular, gap: singular / 2,
    lambda singular, gap: 1 / 2,
    lambda singular, gap: gap,
    lambda singular, gap: singular * (1 - gap),
    lambda singular, gap: singular,
    lambda singular, gap: singular * (1 - gap),
    lambda singular, gap: 1,
]
_EXTREMES = list(product(_STRENGTHS, [_clique, _star, _path, _two_sides, _regular]))


def _extreme(random: Random, n: int, turn: int) -> Array:
    strength, pattern = _EXTREMES[turn % len(_EXTREMES)]
    A = as_shape(pattern(random, n)) - np.eye(n)
    A /= A.max()
    singular = -1 / np.linalg.eigvalsh(A)[0]
    return as_shape(A * strength(singular, random.choice(_GAPS)))


# Ways out of the paper's normalization


def reweighted(random: Random, candidate: Candidate) -> Candidate:
    """The same shape, with other loops, other factors or another scale."""
    for _ in range(random.choice([1, 1, 2, 3])):
        candidate = pick(random, _REWEIGHTINGS)(random, candidate)
    return candidate


def without_loops(candidate: Candidate) -> Candidate:
    return replace(candidate, loops=np.zeros(candidate.n))


def _no_loops(random: Random, old: Candidate) -> Candidate:
    return without_loops(old)


def _equal_loops(random: Random, old: Candidate) -> Candidate:
    return replace(old, loops=np.full(old.n, _magnitude(random)))


def _any_loops(random: Random, old: Candidate) -> Candidate:
    choices = [0, 1, _magnitude(random), _magnitude(random)]
    return replace(old, loops=generator(random).choice(choices, old.n))


def _any_factors(random: Random, old: Candidate) -> Candidate:
    choices = [1, _magnitude(random), _magnitude(random)]
    return replace(old, factors=generator(random).choice(choices, old.n))


def _any_scale(random: Random, old: Candidate) -> Candidate:
    return replace(old, scale=random.choice([_magnitude(random), 2.0 ** random.randint(-70, 70)]))


def _magnitude(random: Random) -> float:
    simple = random.randint(1, 4) / random.randint(1, 4)
    return random.choice([simple, 2.0 ** random.randint(-4, 4), 2.0 ** random.randint(-20, 20)])


_REWEIGHTINGS = {_no_loops: 2, _equal_loops: 1, _any_loops: 2, _any_factors: 3, _any_scale: 2}


# Labels and γ


def labels(random: Random, n: int) -> Array:
    count = random.choice([1, min(2, n - 1), n - 1, n // 2, *random.choices(range(1, n), k=3)])
    # A hub, a side or a component comes first or last in W.
    labeled = random.choice([range(count), range(n - count, n), random.sample(range(n), count)])
    values = pick(random, _VALUES)(random, count)
    scaled = values * 2.0 ** random.randint(-40, 40)
    shifted = values + 2.0 ** random.randint(-2, 20)
    y = np.full(n, np.nan)
    y[list(labeled)] = random.choices([values, scaled, shifted], weights=[6, 1, 1])[0]
    return y


def _normal(random: Random, count: int) -> Array:
    return generator(random).normal(size=count)


def _uniform(random: Random, count: int) -> Array:
    return generator(random).random(count)


def _classes(random: Random, count: int) -> Array:
    classes = random.choice([[-1, 1], [-1, 0, 1], [0, 1], [1], [-1], [-2, -1, 1, 2, 3]])
    return np.asarray(generator(random).choice(classes, count))


def _classes_of_any_size(random: Random, count: int) -> Array:
    return np.asarray(_classes(random, count) * 2 ** generator(random).uniform(-12, 4, count))


def _one_against_the_rest(random: Random, count: int) -> Array:
    rest = np.full(count - 1, random.choice([0, -1, 1 - count]))
    return np.append(rest, 1)


_VALUES = {_normal: 1, _uniform: 1, _classes: 4, _classes_of_any_size: 1, _one_against_the_rest: 1}


def gamma(random: Random) -> float:
    simple = random.randint(1, 4) / random.randint(1, 12)
    usual = 2 ** random.uniform(-12, 8)
    wide = 2.0 ** random.randint(-24, 24)
    widest = 2.0 ** random.randint(-70, 70)
    return random.choice([0, 0, simple, usual, usual, wide, widest])
