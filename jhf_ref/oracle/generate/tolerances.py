"""How near to the right answer a program must come. docs/oracle-reference.md has the reasons."""

import random
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from jhf_ref.arithmetic.numeric import Numeric
from jhf_ref.methods.record import twice
from jhf_ref.oracle.generate import spreading
from jhf_ref.oracle.generate.truth import MOST_EXACT_VERTICES, outputs, rational_paper
from jhf_ref.oracle.vectors.operations import Input, Operation
from jhf_ref.paper import Paper, numeric_graph
from jhf_ref.problem import Problem
from jhf_ref.validation import Array, as_fraction

_EPSILON = Fraction(1, 2**52)
_NORMWISE_FACTOR = 32
_MOST_SMALL_VERTICES = 64
_GROWTH_ON_LARGE_GRAPHS = 4
_FLOAT32_ON_LARGE_GRAPHS = 2.0**24  # turns 128εb in float64 into 4εb in float32
_ENTRYWISE_FACTOR = 1024
_PERTURBATIONS = 3
_NUDGE = 1 + 2**-20  # keeps a float that is a power of two from falling on either side by chance


def round_off(operation: Operation, given: Input) -> Fraction:
    """A first-order bound on a backward-stable solver's error, in the max-norm and units of nε."""
    if given.gammas is not None:
        return max(round_off(operation, each) for each in given.each_fit())
    g = _formulas(given)
    if operation.method:
        bound = operation.estimator(given).run(
            _RoundOff(g, given.problem_for(operation.estimator(given)))
        )[0]
    elif operation.name == "Gamma_LL_gamma":  # Its second inverse amplifies the first one's error.
        first = _amplification(g.Delta.UU @ g.S.UU + g.G, _norm(g.D) + _norm(g.G))
        second = _amplification(g.W_star_LL_gamma + g.Delta_star_LL_gamma, _norm(g.D))
        bound = first * second * max(1, _norm(g.Gamma_LL_gamma))
    else:  # The others come from a solve with Δ_UU, and all but Δ*_LL are stochastic.
        entries = _norm(g.D) if operation.name == "Delta_star_LL" else 1
        bound = _amplification(g.Delta.UU, _norm(g.D)) * entries
    if isinstance(bound, float):
        bound *= _NUDGE
    return as_fraction(bound)


@dataclass(frozen=True)
class _RoundOff:
    """An engine whose value is the bound of `round_off` for the worst solve so far."""

    g: Paper[Any]
    problem: Problem

    @property
    def labels(self) -> Any:
        return _norm(self.g.Y_L)

    def extend(self, x: Any, resistance: Any = 0, leak: Any = 0) -> Any:
        g = self.g
        leaks = Fraction(leak) * g.I
        A = (g.Delta + leaks).UU
        data = g.D + leaks
        if resistance:
            eta = Fraction(resistance)
            on_L = g.I.L.above(0 * g.I.U)
            A = eta * (g.Delta + leaks) + on_L
            data = eta * data + on_L
        return max(x, _amplification(A, _norm(data)) * self.labels)

    def smooth(self, x: Any) -> Any:
        return x

    average = smooth

    def diffuse(self, x: Any, alpha: Any) -> Any:
        """(1 − α)A⁻¹ may make f larger than the labels, at a hub."""
        A = np.eye(self.problem.n) - alpha * spreading.normalized(self.problem.W)
        inverse = np.linalg.inv(A)
        f = (1 - alpha) * inverse @ np.abs(np.nan_to_num(self.problem.y))
        sizes = np.abs(A) @ f + float(x)
        return float((inverse @ sizes).max())

    def joint(self, gamma: Any) -> tuple[Any, Any]:
        g = self.g
        return twice(_amplification(g.H, _norm(g.D) + _norm(g.G)) * _norm(g.Y(g.Y_hat_U)))


def normwise(given: Input, round_off: Fraction) -> float:
    """A tolerance from the bound on a backward-stable solver's error."""
    # Errors add up like n only at worst, and with hundreds of vertices that would hide real bugs.
    growth = given.size if given.size <= _MOST_SMALL_VERTICES else _GROWTH_ON_LARGE_GRAPHS
    return _power_of_two_above(_NORMWISE_FACTOR * growth * _EPSILON * round_off)


def in_float32(given: Input, tolerance: float, tier: str) -> float | None:
    """The tolerance for float32, or None if it is just the one for float64 with a larger ε."""
    if tier == "core" and given.size > _MOST_SMALL_VERTICES:
        return _FLOAT32_ON_LARGE_GRAPHS * tolerance  # 128εb would pass nearly any answer.
    return None


def entrywise(op: Operation, given: Input, right: dict[str, Array], scale: Fraction) -> float:
    """A tolerance from how far the answer moves when each weight changes in its last bit."""
    generator = random.Random(0)
    moves = [_EPSILON * scale]
    if given.W:
        for _ in range(_PERTURBATIONS):
            moved = outputs(op, given.but(W=_perturbed(given, generator)))
            moves += [size(moved[name] - x) for name, x in right.items() if None not in x]
    return _power_of_two_above(_ENTRYWISE_FACTOR * given.size * max(moves))


def size(values: Array) -> Fraction:
    """The largest absolute entry that is determined."""
    return max((abs(x) for x in values.flat if x is not None), default=Fraction(0))


class _FloatMatrix(Numeric):
    """For large graphs. A condition number is rounded to a power of two, so floats will do."""

    @staticmethod
    def _converted(values: Array) -> Array:
        return values.astype(float)

    @staticmethod
    def _solution(A: Array, B: Array) -> Array:
        return np.linalg.solve(A, B)


def _formulas(given: Input) -> Paper[Any]:
    if given.size > MOST_EXACT_VERTICES:
        problem = given.problem().reachable_part
        return Paper(numeric_graph(_FloatMatrix, problem, given.gamma or 0))
    g = rational_paper(given)
    if given.gamma is None or g.H.is_invertible():
        return g
    null = g.H.null_space()  # f is unique all the same, so only the rest of H counts
    return Paper(replace(g.graph, G=g.G + null @ null.T))


def _norm(A: Numeric) -> Any:
    """The largest absolute row sum, in A's own type of number."""
    return max(abs(A.entries).sum(axis=1), default=0)


def _amplification(A: Numeric, size_of_data: Any) -> Any:
    # A is formed by cancellation, so its error is relative to the data, not to A itself.
    return max(1, _norm(A.inverse()) * size_of_data)


def _perturbed(given: Input, generator: random.Random) -> list[list[Fraction]]:
    W = [[Fraction(weight) for weight in row] for row in given.W or []]
    for i, j in combinations_with_replacement(range(len(W)), 2):
        change = _EPSILON if generator.random() < 0.5 else -_EPSILON
        W[i][j] *= 1 + change
        if i != j:
            W[j][i] *= 1 + change
    return W


def _power_of_two_above(value: Fraction) -> float:
    if not value:
        return 0.0
    power = Fraction(2) ** (value.numerator.bit_length() - value.denominator.bit_length())
    return float(power if power >= value else 2 * power)
