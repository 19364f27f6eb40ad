"""Nonnegative linear maps of a graph, applied to vectors whose rows each have a scale of their own.

A map has the entries leftᵢ·wᵢⱼ·rightⱼ. All three factors are held as a mantissa and an exponent,
so an entry is accurate however small it is, until it is put on the scale of its row of the image.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from jhf_ref.problem import Problem
from jhf_ref.trusted import require, rows
from jhf_ref.trusted.enclosure import Enclosure
from jhf_ref.trusted.rounding import EPSILON, TINY, sum_error, up
from jhf_ref.validation import Array, Weights

_MAX_EXPONENT = 2**50  # in size, so that no sum of exponents wraps around
_NO_TERM = -(2**60)  # below every such sum
_FAR = 4096  # A longer shift takes every mantissa out of range too. Short ones are quicker.
_DENSE = 4  # With one entry in so many, BLAS multiplies sooner.


class Factors(NamedTuple):
    """The numbers mantissa·2^exponent, each with a mantissa between 2⁻³² and 2³², or 0."""

    mantissa: Array
    exponent: Array

    @classmethod
    def of(cls, values: Array) -> "Factors":
        mantissa, exponent = np.frexp(values)
        return cls(mantissa, exponent.astype(np.int64))

    @classmethod
    def row_sums(cls, W: Weights) -> "Factors":
        """An underflow is 2⁻¹⁰⁷⁴ of the largest term, and so counts as no rounding at all."""
        exponent = rows.top_exponents(W).astype(np.int64)
        return cls(rows.shifted(W, -exponent).sum(axis=1), exponent)

    def times(self, other: "Factors") -> "Factors":
        return Factors(self.mantissa * other.mantissa, self.exponent + other.exponent)

    def plus(self, other: "Factors") -> "Factors":
        """For nonnegative numbers. An underflow counts as no rounding, as in `row_sums`."""
        mantissas = np.array([self.mantissa, other.mantissa])
        exponents = np.where(mantissas > 0, [self.exponent, other.exponent], -_MAX_EXPONENT)
        top = exponents.max(axis=0)
        return Factors(np.ldexp(mantissas, exponents - top).sum(axis=0), top)

    def reciprocal(self) -> "Factors":
        """With 0 for 0, which belongs to a row that has no entries."""
        is_zero = self.mantissa == 0
        divisors = np.where(is_zero, 1, self.mantissa)
        return Factors(np.where(is_zero, 0, 1 / divisors), -self.exponent)

    def root(self) -> "Factors":
        return Factors(np.sqrt(np.ldexp(self.mantissa, self.exponent % 2)), self.exponent // 2)


@dataclass(frozen=True, eq=False)
class Map:
    """The entries of `mantissas` times 2^`exponents`, each with a relative `error`."""

    mantissas: Weights
    exponents: Array
    error: float

    @classmethod
    def of(cls, left: Factors, W: Weights, right: Factors, terms: int) -> "Map":
        """The two factors of an entry have the rounding of one sum of `terms` between them."""
        weights = Factors.of(W.data)
        by_row = Factors(*(rows.for_each_entry(W, part) for part in left))
        by_column = Factors(right.mantissa[W.indices], right.exponent[W.indices])
        entries = by_row.times(weights).times(by_column)
        return cls(rows.with_entries(W, entries.mantissa), entries.exponent, sum_error(terms))

    @classmethod
    def diagonal(cls, entries: Factors, terms: int) -> "Map":
        n = len(entries.mantissa)
        return cls.of(entries, sparse.eye_array(n, format="csr"), Factors.of(np.ones(n)), terms)

    @classmethod
    def averaging(cls, weights: Weights) -> "Map":
        """Each row over its sum."""
        W = sparse.csr_array(weights)
        ones = Factors.of(np.ones(W.shape[1]))
        return cls.of(Factors.row_sums(W).reciprocal(), W, ones, rows.lengths(W).max())

    @classmethod
    def labeled_averaging(cls, problem: Problem) -> "Map":
        """The step `average`: over each vertex's labeled neighbors."""
        on_L = sparse.diags_array(problem.is_labeled.astype(float), format="csr")
        return cls.averaging(sparse.csr_array(problem.W) @ on_L)

    def weighted(self, factors: Array, error: float) -> "Map":
        """With each entry times a factor near 1, which has that relative `error`."""
        mantissas = rows.with_entries(self.mantissas, self.mantissas.data * factors)
        return Map(mantissas, self.exponents, self.error + error)

    def __call__(self, x: Enclosure, exponent: Array | None = None) -> Enclosure:
        """The image of x, with the given column of exponents or else those of its largest terms.

        All entries of a row get one radius.
        """
        _check_exponents(x.exponent)
        A = self.mantissas
        is_term = (A.data != 0) & ~x.is_zero[A.indices]
        source_exponents = np.broadcast_to(x.exponent, (A.shape[1], 1))[A.indices, 0]
        term_exponents = np.where(is_term, self.exponents + source_exponents, _NO_TERM)
        top = np.full(A.shape[0], _NO_TERM)
        np.maximum.at(top, rows.for_each_entry(A, np.arange(A.shape[0])), term_exponents)
        has_terms = top[:, None] > _NO_TERM
        if exponent is None:
            exponent = np.where(has_terms, top[:, None], 0)
        _check_exponents(exponent)
        shifts = term_exponents - rows.for_each_entry(A, exponent[:, 0])
        P = rows.with_entries(A, np.ldexp(A.data, shifts.clip(-_FAR, _FAR).astype(np.int32)))
        if P.nnz > P.shape[0] * P.shape[1] / _DENSE:
            P = P.toarray()

        sizes = up(x.sizes + x.radii)
        rounding = self.error + sum_error(rows.lengths(A))[:, None]
        from_rounding = rounding * (P @ sizes)
        from_underflow = TINY * sizes.max()  # of P's entries
        radius = up(P @ x.radii + from_rounding + from_underflow)
        return Enclosure.of(P @ x.middle, np.where(has_terms, radius, 0.0), exponent)


@dataclass(frozen=True, eq=False)
class TwoStepMap:
    """The sum of a `direct` map and of the `second` after the `first`."""

    direct: Map
    first: Map
    second: Map

    def __call__(self, x: Enclosure, exponent: Array) -> Enclosure:
        near = self.direct(x, exponent)
        far = self.second(self.first(x), exponent)
        from_adding = EPSILON * (near.sizes + far.sizes)
        radius = up(near.radii + far.radii + from_adding)
        radius[near.is_zero & far.is_zero] = 0
        return Enclosure.of(near.middle + far.middle, radius, exponent)


def _check_exponents(exponent: Array) -> None:
    require(np.min(exponent) > -_MAX_EXPONENT and np.max(exponent) < _MAX_EXPONENT)
