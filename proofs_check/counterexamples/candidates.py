"""Graphs on which conjectures fail, drawn blindly or a step away from another.

Each has the paper's unit diagonal and weights in [0, 1]. Not all are PSD.
"""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from random import Random

import numpy as np
from scipy.linalg import block_diag, circulant
from scipy.spatial.distance import cdist

from jhf_ref.strategies.families import links, near_singular
from jhf_ref.validation import Array
from proofs_check.language.case import ExactCase

_GAPS = [2.0**-k for k in (1, 2, 3, 4, 6, 8, 11, 14, 24)]  # from the edge of the PSD cone


@dataclass(frozen=True, eq=False)
class Candidate:
    W: Array
    y: Array  # NaN on U
    gamma: float

    @classmethod
    def of(cls, case: ExactCase) -> "Candidate":
        return cls(np.array(case.W, dtype=float), np.array(case.y, dtype=float), float(case.gamma))

    @property
    def n(self) -> int:
        return len(self.y)

    @cached_property
    def exact(self) -> ExactCase:
        rational = {x: _rational(x) for x in np.unique(self.W)}
        W = tuple(tuple(map(rational.__getitem__, row)) for row in self.W)
        y = tuple(None if np.isnan(label) else _rational(label) for label in self.y)
        return ExactCase(W, y, _rational(self.gamma))


def _rational(x: float) -> Fraction:
    """A float next to 1/3 stands for 1/3, since some claims fail only at a coincidence."""
    simple = Fraction(x).limit_denominator(1000)
    return simple if math.isclose(simple, x, rel_tol=1e-15) else Fraction(x)


def drawn(random: Random, n: int) -> Candidate:
    if n <= 12 and random.random() < 0.2:
        return _coarse(random, n)
    # What fails only on a large graph mostly fails on an extreme one, and few can be afforded.
    W = _extreme(random, n) if n > 12 and random.random() < 0.5 else _weights(random, n)
    candidate = Candidate(W, _labels(random, n), _gamma(random))
    for _ in range(random.choice([0, 0, 0, 1, 3])):
        candidate = moved(random, candidate, n)
    return _on(candidate, random.sample(range(candidate.n), candidate.n))


def _coarse(random: Random, n: int) -> Candidate:
    """Small fractions throughout, which make ties, zeros and singular matrices."""
    numbers, steps = _generator(random), random.choice([1, 2, 3, 4, 6])
    W = numbers.integers(steps + 1, size=(n, n)) / steps * random.choice([1, 1, 1 / 2])
    W *= numbers.random((n, n)) < random.choice([1, 3 / n])
    y = 0 * _labels(random, n) + numbers.integers(-3, 4, size=n)
    return Candidate(_graph(W), y, random.randint(0, 4) / random.randint(1, 12))


def _weights(random: Random, n: int) -> Array:
    if n == 1:
        return np.ones((1, 1))
    W: Array
    numbers, gap = _generator(random), random.choice(_GAPS)
    match random.randrange(17):
        case 0:  # The Gram matrix of a few nonnegative features: many eigenvalues are small.
            F = numbers.random((n, random.randint(1, n))) ** random.choice([1, 4, 16]) + 2.0**-60
            W = (1 - gap) * _unit_diagonal(F @ F.T)
        case 1:
            X = numbers.normal(size=(n, random.randint(1, 3))) * 2 ** random.uniform(-4, 2)
            W = (1 - gap) * np.exp(-np.minimum(cdist(X, X) ** random.randint(1, 2), 60))
        case 2:
            W = _coarse(random, n).W
        case 3 | 4:
            W = links(random, n)
        case 5 | 10:
            W = _extreme(random, n)
        case 6:  # Clusters of equal or nearly equal points
            W = _weights(random, random.randint(1, min(n - 1, 6)))
            copies = np.sort(numbers.choice(len(W), n, p=numbers.dirichlet(np.ones(len(W)))))
            W = W[np.ix_(copies, copies)] * random.choice([1, 1 - gap])
        case 7 | 8:  # Components, apart or weakly joined
            first, link = random.randint(1, n - 1), random.choice([0, 0, gap, gap**2])
            W = block_diag(_weights(random, first), _weights(random, n - first)) * (1 - link) + link
        case 9:
            W = _weights(random, n) * gap ** random.choice([1, 4])
        case 11:  # Many equal components
            W = np.kron(np.eye(n), _weights(random, random.randint(1, min(n - 1, 4))))[:n, :n]
        case _:
            W = near_singular(links(random, n), gap)
    return _graph(W)


def _extreme(random: Random, n: int, turn: int | None = None) -> Array:
    """A clique, a star, a path, two sides or a regular graph, at one of a few strengths."""
    ring = circulant([0, 1, *random.choices(random.choice([[0], [0, 1], range(5)]), k=n - 2)])
    star, side = np.arange(n) < 1, np.arange(n) < random.randint(1, n - 1)
    shapes = np.ones((n, n)), np.outer(star, ~star), np.eye(n, k=1), np.outer(side, ~side)
    strength, shape = divmod(random.randrange(45) if turn is None else turn, 5)
    A = _graph([*shapes, (ring + ring.T) / 8][shape]) - np.eye(n)
    A /= A.max()
    edge, gap = -1 / np.linalg.eigvalsh(A)[0], random.choice(_GAPS)
    near = edge * (1 - gap)
    strengths = edge * (1 - 2.0**-14), 1, edge / 2, 1 / 2, gap, near, edge, near, 1
    return _graph(A * strengths[strength % 9])


def extreme(random: Random, n: int, turn: int) -> Candidate:
    """Shapes and strengths take turns, where too few are affordable to trust to chance."""
    return Candidate(_extreme(random, n, turn), _labels(random, n), _gamma(random))


def _labels(random: Random, n: int) -> Array:
    count = random.choice([1, min(2, n - 1), n - 1, n // 2, *random.choices(range(1, n), k=3)])
    # A hub, a side or a component comes first or last in W.
    labeled = random.choice([range(count), range(n - count, n), random.sample(range(n), count)])
    y = np.full(n, np.nan)
    y[list(labeled)] = _values(random, count)
    return y


def _values(random: Random, count: int) -> Array:
    numbers = _generator(random)
    few = random.choice([[-1, 1], [-1, 0, 1], [0, 1], [1], [-1], [-2, -1, 1, 2, 3]])
    match random.randrange(8):
        case 0:
            labels = numbers.normal(size=count)
        case 1:
            labels = numbers.random(count)
        case 2:
            labels = numbers.choice(few, count) * 2 ** numbers.uniform(-12, 4, count)
        case 3:
            labels = np.r_[1, np.full(count - 1, random.choice([0, -1, 1 - count]))][::-1]
        case _:
            labels = numbers.choice(few, count)
    scale, offset = 2.0 ** random.randint(-40, 40), 2.0 ** random.randint(-2, 20)
    return np.asarray(random.choice([labels] * 6 + [labels * scale, labels + offset]), dtype=float)


def _gamma(random: Random) -> float:
    simple = random.randint(1, 4) / random.randint(1, 12)
    usual, wide = 2 ** random.uniform(-12, 8), 2.0 ** random.randint(-24, 24)
    return random.choice([0, 0, simple, usual, usual, wide, 2.0 ** random.randint(-70, 70)])


def moved(random: Random, old: Candidate, most_vertices: int) -> Candidate:
    """A step of any size in the weights, the labels, γ or the vertices. A PSD W mostly stays so."""
    W, y, gamma, n = old.W.copy(), old.y.copy(), old.gamma, old.n
    (i, j), step = random.sample(range(n), 2), random.gauss() * 2 ** random.uniform(-7, 2)
    labeled = ~np.isnan(y)
    match random.randrange(19):
        case 0 | 1:
            gamma = gamma * 4**step if gamma and random.random() < 0.9 else _gamma(random)
            return replace(old, gamma=min(gamma, 2.0**100))
        case 2 | 3:
            k, size = random.choice(np.flatnonzero(labeled).tolist()), np.nanmax(abs(y)) or 1
            value = random.choice([y[k] + step * size] * 3 + [0, size, -size, -y[k]])
            y[random.choice([k, k, y == y[k]])] = value
            return replace(old, y=random.choice([y] * 6 + [y * 4**step, y + step * size]))
        case 4:
            y[i] = np.nan if labeled[i] else random.choice([0, *y[labeled], *-y[labeled]])
            return _unless_trivial(replace(old, y=y), old)
        case 13:
            return replace(old, y=_labels(random, n))
        case 5:
            return _unless_trivial(_on(old, [k for k in range(n) if k != i]), old)
        case 6 | 14:  # Copies of a vertex, joined to it and to each other or not
            count = min(random.choice([1, 1, 2, random.randint(1, n), 3 * n]), most_vertices - n)
            grown = _on(old, [*range(n), *[i] * count])
            W, y, copies = grown.W, grown.y, [i, *range(n, grown.n)]
            W[np.ix_(copies, copies)] = random.choice([0, 0, 1, random.random(), W[i, j]])
        case 15:  # Each vertex becomes a cluster of equal points.
            factor = min(random.choice([2, 2, 5]), most_vertices // n)
            return _on(old, sorted([*range(n)] * factor))
        case 7:
            W[i, j] = W[j, i] = random.choice([0, 0, 1, random.choice(W[i]), random.random()])
        case 8:
            W[i, j] = W[j, i] = W[i, j] + step / 4
        case 9:  # Equal weights move together, which keeps a symmetry.
            W[W == random.choice(W[i])] *= 2**step
        case 10:
            first, second = random.choices([labeled, ~labeled, np.arange(n) == i], k=2)
            block = np.outer(first, second)
            W[block | block.T] *= random.choice([0, 2**step, 2**step])
        case 11:
            noise = _generator(random).normal(size=(n, n))
            W *= 2 ** (step * noise / 4)
        case 12 if (A := W - np.eye(n)).max() > 2.0**-60:
            W = near_singular(A, 2 ** random.uniform(-24, 0))
        case _:  # One Gram factor leans toward another. This congruence keeps the rank.
            W[i] += np.tanh(step) / 2 * W[j]
            W[:, i] += np.tanh(step) / 2 * W[:, j]
            W = _unit_diagonal(W)
    W = _graph(W)
    least = np.linalg.eigvalsh(W)[0]
    if least < 2.0**-40 and np.linalg.eigvalsh(old.W)[0] > -(2.0**-40) and random.random() < 0.9:
        W = _graph(W / (1 - least + 2.0**-30))
    return Candidate(W, y, gamma)


def _graph(W: Array) -> Array:
    """The graph of W's upper triangle. A weight below 2⁻¹⁰⁰ would only slow the rationals."""
    upper = np.triu(np.minimum(W, 1) * (W > 2.0**-100), 1)
    return np.asarray(upper + upper.T + np.eye(len(W)))


def _unit_diagonal(W: Array) -> Array:
    return np.asarray(W / np.sqrt(np.outer(W.diagonal(), W.diagonal())))


def _on(candidate: Candidate, vertices: list[int]) -> Candidate:
    return replace(candidate, W=candidate.W[np.ix_(vertices, vertices)], y=candidate.y[vertices])


def _unless_trivial(new: Candidate, old: Candidate) -> Candidate:
    return new if 0 < np.isnan(new.y).sum() < new.n else old


def _generator(random: Random) -> np.random.Generator:
    return np.random.default_rng(random.getrandbits(64))
