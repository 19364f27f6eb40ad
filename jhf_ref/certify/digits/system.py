"""The linear system in float64, scaled, with a proved bound on all the rounding that formed it.

The true matrix is Ĥ = T⁻¹BᵀHBT⁻¹, where H is (ΔS)_UU + γI for the joint estimator and Δ_UU for the
clamped one. docs/reference.md derives each constant here.

A cluster that hangs on by a weight of 1e-300 gives H an eigenvalue of that size, which no scaling T
of single vertices removes. With the cluster's indicator as a column of the basis B, scaling does.
"""

import math
from collections import Counter
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from jhf_ref.arithmetic.balls import balls
from jhf_ref.problem import Problem
from jhf_ref.trusted import UnprovedError
from jhf_ref.validation import Array

_BITS_OF_RANGE = 1100  # beyond the binary exponent of any float
# Overstating each tie to the labels leaves a well-joined graph with single vertices as its sets.
_BONUS_BITS = 10
EPSILON = 2.0**-52
UNDERFLOW = 2.0**-400
_TINY = 2.0**-1022
# The largest input is scaled to about 2**900: no sum overflows, and weak weights stay normal.
_TOP_EXPONENT = 900


@dataclass(frozen=True, eq=False)
class Basis:
    """The matrix C whose columns are the indicators of `sets`, and B = diag(stretch)·C on U.

    Each set is inside or apart from every later one, and holds all duplicates of its members, even
    labeled ones. `stretch` moves the share of those onto the unlabeled ones, which ΔS cannot see:
    ΔS·B = ΔS·C. B's columns span the vectors on U that are equal on duplicates. The proof needs no
    more; how the sets are chosen only decides if it succeeds.
    """

    sets: list[Array]
    U: Array
    stretch: Array  # for each vertex, the number of its copies over that of the unlabeled ones

    @classmethod
    def by_single_linkage(cls, W: Array, gamma: float, U: Array, originals: Array) -> "Basis":
        """Merge clusters along the strongest edges, and keep one side of each merge as a set."""
        leaves = np.unique(originals[U])
        distances = _distances(W, gamma, leaves, is_fixed=~np.isin(originals, leaves))
        clusters: list[Array | None] = [None]
        clusters += [np.flatnonzero(originals == leaf) for leaf in leaves]
        sets = []
        for pair in linkage(distances, "single")[:, :2].astype(int):
            # None is the cluster of the labels. Keeping the smaller side keeps C sparse.
            sides = [side for index in pair if (side := clusters[index]) is not None]
            sets.append(min(sides, key=len))
            clusters.append(np.concatenate(sides) if len(sides) == 2 else None)
        everyone, unlabeled = Counter(originals), Counter(originals[U])
        stretch = [Fraction(everyone[first], unlabeled[first] or 1) for first in originals]
        return cls(sets, U, np.array(stretch))

    @cached_property
    def indicators(self) -> Any:
        """Cᵀ as a sparse matrix, with a column for every vertex."""
        starts, members = np.cumsum([0, *map(len, self.sets)]), np.concatenate(self.sets)
        shape = len(self.sets), len(self.stretch)
        return sparse.csr_array((np.ones(len(members)), members, starts), shape)

    def sums(self, values: Array) -> Array:
        """Bᵀ·values, for balls with a row for each unlabeled vertex."""
        return _product(self._on_U.T.tocsr(), self._stretched(values))

    def combination(self, coordinates: Array) -> Array:
        """B·coordinates, for balls."""
        return self._stretched(_product(self._on_U, coordinates))

    @cached_property
    def _on_U(self) -> Any:
        return self.indicators.T.tocsr()[self.U]

    def _stretched(self, values: Array) -> Array:
        rows = np.flatnonzero(self.stretch[self.U] != 1)
        stretched = values.copy()
        stretched[rows] *= balls(self.stretch[self.U[rows], None])
        return stretched


def _distances(W: Array, gamma: float, leaves: Array, is_fixed: Array) -> Array:
    """SciPy's condensed distances among the labels in no set, as one point, and then the leaves."""
    to_labels = ((W @ is_fixed)[leaves] + gamma) * 2**_BONUS_BITS
    weights = np.concatenate([to_labels, squareform(W[np.ix_(leaves, leaves)], checks=False)])
    return np.asarray(_BITS_OF_RANGE - np.where(weights, np.frexp(weights)[1], -_BITS_OF_RANGE))


def _product(pattern: Any, values: Array) -> Array:
    """A 0-1 CSR matrix with no empty row, times an object array."""
    return np.asarray(np.add.reduceat(values[pattern.indices], pattern.indptr[:-1]))


@dataclass(frozen=True, eq=False)
class ScaledSystem:
    """‖matrix − Ĥ‖₂ ≤ error, with B = basis and T = diag(2**exponents)."""

    matrix: Array
    error: float
    basis: Basis
    exponents: Array


def clamped_system(problem: Problem) -> ScaledSystem:
    return _laplacian_system(problem, Fraction(0), np.arange(problem.n))[0]


def joint_system(problem: Problem, gamma: Fraction) -> ScaledSystem:
    """From ΔS = Δ − ΔD⁻¹Δ."""
    system, E, degrees = _laplacian_system(problem, gamma, problem.originals)
    E /= np.sqrt(degrees)
    N = system.matrix
    N -= E @ E.T
    return replace(system, error=system.error + _rounding(problem.n) * norm_bound(E) ** 2)


def _laplacian_system(
    problem: Problem, gamma: Fraction, originals: Array
) -> tuple[ScaledSystem, Array, Array]:
    """The system of Δ_UU + γI; and T⁻¹CᵀΔ and the degrees, for the same multiple of W."""
    half_shift = (_TOP_EXPONENT - exponent_of(max(Fraction(problem.W.max()), gamma))) // 2
    W, penalty = scaled(problem.W, 2 * half_shift), float(gamma * Fraction(4) ** half_shift)
    if (gamma and penalty <= _TINY) or ((W <= _TINY) & (problem.W != 0)).any():
        raise UnprovedError("the weights and γ span more than the range of float64")
    basis = Basis.by_single_linkage(W, penalty, problem.unlabeled, originals)
    N, rows = _laplacian_in(basis, W, penalty)
    exponents = (np.frexp(N.diagonal())[1] + 1) // 2
    t = np.ldexp(1.0, exponents)
    N /= t[:, None]
    N /= t
    rows /= t[:, None]
    error = _rounding(problem.n) * norm_bound(N) + UNDERFLOW
    return ScaledSystem(N, error, basis, exponents - half_shift), rows, W.sum(axis=1)


def _rounding(n: int) -> float:
    return (5 * n + 5) * EPSILON


def norm_bound(A: Array) -> float:
    """√(‖A‖₁‖A‖∞), which bounds the 2-norms of A and |A|. Callers allow for its own rounding."""
    magnitudes = np.abs(A)
    return math.sqrt(magnitudes.sum(axis=0).max()) * math.sqrt(magnitudes.sum(axis=1).max())


def exponent_of(value: Fraction) -> int:
    """log₂ of a positive number, to within 1."""
    return value.numerator.bit_length() - value.denominator.bit_length()


def scaled(W: Array, exponent: int) -> Array:
    """W · 2**exponent in float64, each entry rounded at most once."""
    if W.dtype != object:
        return np.asarray(np.ldexp(W, exponent))
    factor = Fraction(2) ** exponent
    entries = (math.ldexp(x, exponent) if isinstance(x, float) else x * factor for x in W.flat)
    return np.fromiter(map(float, entries), dtype=float, count=W.size).reshape(W.shape)


def _laplacian_in(basis: Basis, W: Array, gamma: float) -> tuple[Array, Array]:
    """CᵀΔC + γBᵀB and CᵀΔ. Each entry is a sum of terms of one sign, so none loses digits."""
    m, n, penalties = len(basis.sets), len(W), gamma * basis.stretch.astype(float)
    form, rows = np.empty((m, m)), np.empty((m, n))
    for index, members in enumerate(basis.sets):
        edges, outside = W[members], np.ones(n)
        outside[members] = 0
        rows[index] = -edges.sum(axis=0)
        rows[index, members] = edges @ outside
        # Only an earlier set is sure to lie wholly inside or wholly outside this one.
        sums = basis.indicators @ (rows[index] + penalties * (1 - outside))
        form[index, : index + 1] = form[: index + 1, index] = sums[: index + 1]
    return form, rows
