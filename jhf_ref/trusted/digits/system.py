"""Ĥ = T⁻¹BᵀHBT⁻¹ in float64, with a bound on the rounding: step 2 of docs/reference.md.

H is (ΔS)_UU + γI for the joint fit, and Δ_UU for the clamped one. As in every bound that counts in
ε, the spare factor of 2 pays for the rounding of the bound itself.
"""

import math
import sys
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from jhf_ref.problem import Problem
from jhf_ref.trusted import require
from jhf_ref.trusted.digits.basis import Basis
from jhf_ref.trusted.rounding import EPSILON
from jhf_ref.validation import Array

# The largest input is scaled to about 2⁹⁰⁰: no sum overflows, and weak weights stay normal.
_TOP_EXPONENT = 900
_UNDERFLOW = 2.0**-400  # in the 2-norm: under 2⁻⁴⁸⁰ for forming Ĥ, and the rest for step 3
_TOO_WIDE = "the weights and γ span more than the range of float64"


class ScaledProblem:
    """The joint problem at `gamma`, or the clamped one if that is None.

    `W` and `penalty` are its weights and γ times 4^`half_shift`, each a normal float or 0.
    """

    def __init__(self, problem: Problem, gamma: Fraction | None) -> None:
        require(not problem.directed)
        self.problem = problem
        self.gamma = gamma
        # Duplicates matter only to the joint fit.
        self.originals = np.arange(problem.n) if gamma is None else problem.originals
        penalty = gamma or Fraction(0)
        largest = max(Fraction(problem.W.max()), penalty)
        self.half_shift = (_TOP_EXPONENT - exponent_of(largest)) // 2
        self.W = scaled(problem.W, 2 * self.half_shift)
        self.penalty = float(penalty * Fraction(4) ** self.half_shift)
        require(penalty == 0 or self.penalty > sys.float_info.min, _TOO_WIDE)
        require(((problem.W == 0) | (self.W > sys.float_info.min)).all(), _TOO_WIDE)


@dataclass(frozen=True, eq=False)
class ScaledSystem:
    """‖`matrix` − Ĥ‖₂ ≤ `delta`, with B from `basis` and T = diag(2^`exponents`).

    H is that of `problem` at `gamma`, which is None for the clamped fit.
    """

    matrix: Array
    delta: float
    basis: Basis
    exponents: Array
    problem: Problem
    gamma: Fraction | None


def system_of(given: ScaledProblem, sets: list[Array]) -> ScaledSystem:
    """Ĥ is N, less EEᵀ for the joint fit, since ΔS = Δ − ΔD⁻¹Δ."""
    problem = given.problem
    basis = Basis(sets, problem.unlabeled, given.originals)
    N, E = _laplacian_in(basis, given.W, given.penalty)
    exponents = (np.frexp(N.diagonal())[1] + 1) // 2
    t = np.ldexp(1.0, exponents)
    N /= t[:, None]
    N /= t
    rounding = (5 * problem.n + 5) * EPSILON  # A term of N − EEᵀ has the factor ⟨5n + 5⟩.
    delta = rounding * nu(N) + _UNDERFLOW
    if given.gamma is not None:
        E /= t[:, None]
        E /= np.sqrt(given.W.sum(axis=1))
        N -= E @ E.T
        delta += rounding * nu(E) ** 2
    return ScaledSystem(N, delta, basis, exponents - given.half_shift, problem, given.gamma)


def nu(A: Array) -> np.float64:
    """ν(A) = √(‖A‖₁‖A‖∞), which bounds the 2-norms of A and |A|."""
    sizes = np.abs(A)
    return np.float64(np.sqrt(sizes.sum(axis=0).max()) * np.sqrt(sizes.sum(axis=1).max()))


def exponent_of(value: Fraction) -> int:
    """log₂ of a positive number, to within 1."""
    return value.numerator.bit_length() - value.denominator.bit_length()


def scaled(W: Array, exponent: int) -> Array:
    """W·2^exponent in float64, each entry rounded at most once."""
    if W.dtype != object:
        return np.asarray(np.ldexp(W, exponent))
    factor = Fraction(2) ** exponent
    entries = (math.ldexp(x, exponent) if isinstance(x, float) else x * factor for x in W.flat)
    return np.fromiter(map(float, entries), dtype=float, count=W.size).reshape(W.shape)


def _laplacian_in(basis: Basis, W: Array, gamma: float) -> tuple[Array, Array]:
    """Cᵀ(Δ + γ·diag(ρ))C and CᵀΔ. Each entry is a sum of terms of one sign, so none cancels."""
    m = len(basis.sets)
    n = len(W)
    penalties = gamma * basis.rho.astype(float)
    form = np.empty((m, m))
    C_T_Delta = np.empty((m, n))
    for b, members in enumerate(basis.sets):
        edges = W[members]
        outside = np.ones(n)
        outside[members] = 0
        row = -edges.sum(axis=0)
        row[members] = edges @ outside
        C_T_Delta[b] = row
        row[members] += penalties[members]
        # Only an earlier set is sure to lie wholly inside or wholly outside this one.
        sums = (basis.C_T @ row)[: b + 1]
        form[b, : b + 1] = sums
        form[: b + 1, b] = sums
    return form, C_T_Delta
