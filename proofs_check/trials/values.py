"""The values of a claim's symbols on one graph: those that a case gives, and else seeded draws.

A value is a number, or an array over the graph's own vertices, so that it follows them when a
counterexample is shrunk. A subset is a mask of 0 and 1.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from random import Random
from typing import Any

import numpy as np

from jhf_ref.problem import Problem
from jhf_ref.validation import Array
from proofs_check.language.symbols import Real, Rest, Subset, Symbol, Symbols, Vector, Vertex


@dataclass(frozen=True, eq=False)
class Point:
    """A graph and its γ. All arithmetics share one, so that they see the same values."""

    problem: Problem
    gamma: Fraction
    given: Mapping[str, Any] = field(default_factory=dict)
    turn: int = 0  # Each gives other draws.
    _found: dict[Any, dict[str, Any]] = field(default_factory=dict, init=False)

    def values(self, symbols: Symbols) -> dict[str, Any]:
        key = tuple(symbols.items())
        if key not in self._found:
            values: dict[str, Any] = {}
            for name, symbol in symbols.items():
                if not isinstance(symbol, Rest):
                    values[name] = self._value(name, symbol, values)
            self._found[key] = values
        return self._found[key]

    def mask(self, part: str) -> Array:
        """The vertices of "L", "U" or "LU"."""
        is_labeled = np.isin(np.arange(self.problem.n), self.problem.labeled)
        return np.where(is_labeled, "L" in part, "U" in part)

    @cached_property
    def _W(self) -> Array:
        return np.asarray(self.problem.dense.W, dtype=float)

    def _value(self, name: str, symbol: Symbol, earlier: dict[str, Any]) -> Any:
        if name in self.given and self._fits(np.asarray(self.given[name]), symbol):
            given = self.given[name]
            return Fraction(given) if isinstance(symbol, Real) else self._masked(given, symbol)
        labels = self.problem.Y_L.astype(float).tolist()
        random = Random(f"{name} {self.turn} {float(self.gamma)} {labels} {self._W[0].tolist()}")
        if isinstance(symbol, Real):
            return _real(random, symbol, earlier | {"gamma": self.gamma})
        if isinstance(symbol, Vector):
            return self._masked(_vector(random, self.problem.n), symbol)
        if isinstance(symbol, Subset):
            members = np.flatnonzero(self.mask(symbol.part)).tolist()
            size = 1 if isinstance(symbol, Vertex) else random.randint(1, len(members))
            return np.isin(np.arange(self.problem.n), random.sample(members, size)).astype(int)
        return _weights(random, self._W)

    def _masked(self, value: Any, symbol: Symbol) -> Array:
        if isinstance(symbol, Vector | Subset):
            return np.where(self.mask(symbol.part), value, 0)
        return np.asarray(value)

    def _fits(self, value: Array, symbol: Symbol) -> bool:
        """A number's range is a hypothesis, and is not asked here."""
        n = self.problem.n
        if isinstance(symbol, Real):
            return value.shape == ()
        if isinstance(symbol, Vector):
            return value.shape == (n,)
        if isinstance(symbol, Subset):
            size = int(np.count_nonzero(self._masked(value, symbol))) if value.shape == (n,) else 0
            return size == 1 if isinstance(symbol, Vertex) else size >= 1
        return value.shape == (n, n) and bool((value == value.T).all() and (value >= 0).all())


def _real(random: Random, symbol: Real, named: Mapping[str, Any]) -> Fraction:
    """A sharp constant shows at an end of the range, so the ends and their neighbors are common."""
    lower, upper = (named.get(str(bound), bound) for bound in (symbol.lower, symbol.upper))
    closed_ends = [end for end, bound in ((lower, symbol.at_least), (upper, symbol.at_most))
                   if bound is not None]  # fmt: skip
    if closed_ends and random.random() < 0.2:
        return Fraction(random.choice(closed_ends))
    # Some claims fail only at a coincidence, which is mostly at a simple fraction.
    simple = Fraction(random.randint(-12, 12), random.randint(1, 12))
    is_inside = (lower is None or lower < simple) and (upper is None or simple < upper)
    if is_inside and random.random() < 0.5:
        return simple
    if lower is not None and upper is not None:
        near = Fraction(1, 2 ** random.randint(1, 24))
        share = random.choice([near, 1 - near, *[Fraction(random.randint(1, 63), 64)] * 2])
        return Fraction(lower) + share * (Fraction(upper) - Fraction(lower))
    octaves = random.choice([0, 0, 2, 6, 24])
    distance = Fraction(random.randint(1, 16), 4) * Fraction(2) ** random.randint(-octaves, octaves)
    if lower is None and upper is None:
        return random.choice([-1, -1, 0, 1, 1, 1]) * distance
    end = Fraction(upper if lower is None else lower)
    distance *= random.choice([1, abs(end) or 1])
    return end - distance if lower is None else end + distance


def _vector(random: Random, n: int) -> Array:
    """Zero, constant and nonnegative vectors are common, since premises ask for them."""
    entries = random.choice([[0], [1], [0, 1], range(5), *[range(-4, 5)] * 6])
    scale = 2.0 ** random.choice([0, 0, 0, 0, -1, -3, -10, 10])
    return np.asarray(scale * np.array(random.choices(entries, k=n)))


def _weights(random: Random, W: Array) -> Array:
    """On W's scale or near it: a few edges, many, a PSD matrix, loops, or W itself thinned."""
    numbers = np.random.default_rng(random.getrandbits(64))
    n = len(W)
    density = random.choice([0, 1 / n, 2 / n, 0.5, 1, 1])
    upper = np.triu(numbers.integers(1, 5, (n, n)) * (numbers.random((n, n)) < density)) / 4
    edges = upper + np.triu(upper, 1).T
    scale = 2.0 ** (np.frexp(W.max())[1] + random.choice([-1, -1, -1, 0, -3, 2, -10, 10]))
    shapes = [edges, edges, edges, upper @ upper.T, np.diag(edges.sum(axis=1))]
    return np.asarray(random.choice([*(scale * shape for shape in shapes), W * (edges > 0)]))
