"""Graphs from all of a claim's domain: any symmetric, nonnegative W with positive degrees.

The families of `jhf_ref.strategies` have the paper's unit diagonal and weights up to 1. A proof
needs neither, so a trial must not rely on them. Each variant here takes a family's W and gives
up one or both. The weights stay dyadic and short, so that floats hold them exactly.
"""

from collections.abc import Callable
from fractions import Fraction
from random import Random
from typing import TypeAlias

import numpy as np

from jhf_ref.strategies.families import links
from jhf_ref.validation import Array

Variant: TypeAlias = Callable[[Random, Array], Array]

_FACTORS = [Fraction(k, 4) for k in (1, 2, 3, 4, 4, 6, 8, 16)]
_OCTAVES = 0, 0, 0, 0, 1, -1, 3, -3, 10, -10, 20, -20


def normalized(random: Random, W: Array) -> Array:
    return W


def rescaled(random: Random, W: Array) -> Array:
    """cFWF for a positive diagonal F. It keeps W's zeros, rank and definiteness."""
    factors = np.array(random.choices(_FACTORS, k=len(W)))
    return np.asarray(_scale(random) * W * np.outer(factors, factors))


def without_loops(random: Random, W: Array) -> Array:
    """A vertex that had only its loop gets a neighbor, since its degree must be positive."""
    W = W.copy()
    np.fill_diagonal(W, Fraction(0))
    for i in np.flatnonzero(~(W != 0).any(axis=1)):
        W[i, i - 1] = W[i - 1, i] = Fraction(1)
    return np.asarray(_scale(random) * W)


def plain(random: Random, W: Array) -> Array:
    """A graph of W's size with no loops. Most are bipartite, where S has the eigenvalue −1."""
    return np.asarray(_scale(random) * np.frompyfunc(Fraction, 1, 1)(links(random, len(W))))


def with_any_loops(random: Random, W: Array) -> Array:
    """Some vertices have no loop, and the others a light or a heavy one."""
    W = without_loops(random, W)
    loops = random.choices([0, 0, 0, *_FACTORS], k=len(W))
    np.fill_diagonal(W, W.max() * np.array(loops))
    return W


def _scale(random: Random) -> Fraction:
    return Fraction(2) ** random.choice(_OCTAVES)


# They take turns. Most claims assume W ⪰ 0, which only the first two keep. Their number is prime
# to that of the families, so that each variant meets each family.
VARIANTS: tuple[Variant, ...] = (
    *(normalized, rescaled, without_loops, normalized, rescaled, plain),
    *(normalized, rescaled, with_any_loops, normalized, without_loops),
)
