"""What a case expects: the right answer in a form that never varies, and how near to come.

The answers are from `jhf_ref.exact` or `jhf_ref.reference`. docs/oracle.md argues the tolerances.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Context, Decimal
from fractions import Fraction
from functools import partial
from itertools import combinations_with_replacement
from types import SimpleNamespace
from typing import Any

import numpy as np
from mpmath import MPContext

from jhf_ref import exact, reference
from jhf_ref.arithmetic.numeric import Numeric
from jhf_ref.arithmetic.rational import RationalMatrix, definiteness
from jhf_ref.certify import enclose
from jhf_ref.errors import InvalidInputError, JhfError
from jhf_ref.kernels import Kernel, kernel_power
from jhf_ref.methods.record import twice
from jhf_ref.oracle.vectors.cases import Expected
from jhf_ref.oracle.vectors.operations import FITS, Input, Operation, Rows
from jhf_ref.paper import Paper, numeric_graph
from jhf_ref.problem import Problem
from jhf_ref.validation import Array, as_fraction

_Arrays = dict[str, Array]

MOST_EXACT_VERTICES = 16
_DIGITS = 90
_GRID = Fraction(1, 10**70)
_FORTY_DIGITS = Context(prec=40)
_CERTIFIED = {x: partial(getattr(reference, x), digits=_DIGITS) for x in (*FITS, "quantities")}
EPSILON = Fraction(1, 2**52)
_NORMWISE_FACTOR = 32
_MOST_SMALL_VERTICES = 64
_GROWTH_ON_LARGE_GRAPHS = 4
_ENTRYWISE_FACTOR = 1024
_PERTURBATIONS = 3


def right_answers(op: Operation, given: Input) -> tuple[_Arrays, list[str]]:
    """The outputs, as `Fraction`s with None where undetermined, and the codes of right refusals."""
    try:
        right = outputs(op, given)
    except InvalidInputError as refusal:
        return {}, [refusal.code]
    except JhfError as refusal:
        return _at_singularity(op, given, refusal.code)
    if given.W and _problem(given).directed:
        return right, [InvalidInputError.code]  # No program has to take a directed graph.
    return right, []


def _problem(given: Input, *, rational: bool = False) -> Problem:
    """The problem in an input that its operation has accepted, so W may be directed."""
    return Problem.of(given.W, given.responses(), rational=rational, directed=True)


def outputs(op: Operation, given: Input) -> _Arrays:
    if given.X or given.size <= MOST_EXACT_VERTICES:
        library = SimpleNamespace(kernel_graph=_kernel) if given.X else exact
        return {name: _each(as_fraction, x) for name, x in op.evaluate(library, given).items()}
    found = op.evaluate(SimpleNamespace(**_CERTIFIED), given)
    return {name: _each(_on_grid, getattr(x, "value", x)) for name, x in found.items()}


def lags(op: Operation, given: Input) -> Expected | None:
    """By what share of the total score each class trails the best; None if that is in doubt."""
    try:
        problem = Problem.of(given.W, given.responses())
        true = enclose(problem, op.estimator(given), np.full(problem.Y_L.shape[1], 1e-15))
    except JhfError:
        return None
    totals = np.abs(true.f.sum(axis=1, keepdims=True))
    if not (true.radius < 1e-10 * totals).all() or true.f.shape[1] < 2:
        return None
    shares = (true.f.max(axis=1, keepdims=True) - true.f) / totals
    return Expected(tolerance=1e-6, float32_tolerance=1e-4, values=shares.round(7).tolist())


def stored(values: Array, tolerance: float, given: Input, tier: str) -> Expected:
    # In float32 a larger graph gets 4εb, where 128εb would pass nearly any answer.
    is_tighter = tier == "core" and given.size > _MOST_SMALL_VERTICES
    return Expected(
        tolerance=tolerance,
        float32_tolerance=2.0**24 * tolerance if is_tighter else None,
        values=_each(float, values).tolist(),
        digits=_each(_digits, values).tolist(),
    )


def _rational_paper(given: Input) -> Paper[RationalMatrix]:
    """The formulas on the components that have a label."""
    problem = _problem(given, rational=True).reachable_part
    return Paper(numeric_graph(RationalMatrix, problem, Fraction(given.gamma or 0)))


def _at_singularity(op: Operation, given: Input, code: str) -> tuple[_Arrays, list[str]]:
    """Add the answers that are as right as the refusal that `exact` chose."""
    g = _rational_paper(given)
    if not (op.method and op.method.needs_psd) or g.H.is_invertible():
        return {}, [code]
    # Only a PSD W rules out that round-off tips a zero eigenvalue into a real negative one.
    codes = ["not_unique"] if definiteness(g.W) >= 0 else ["not_unique", "no_minimizer"]
    moves_f = g.S.block("LU", "U") @ g.H.null_space()
    if given.similarities or definiteness(g.H) < 0 or not moves_f.is_zero.all():
        return {}, codes
    limit = op.estimator(given).fit(exact, given.W, given.responses(), singular="limit")
    return {"f": _each(as_fraction, limit.f)}, codes


def _on_grid(value: Any) -> Fraction:
    """The nearest point of a grid far coarser than the radius and far finer than what is stored.

    The last digits of a fit depend on the processor. On the grid, a true zero is zero and a short
    decimal is itself, whichever side they were approached from.
    """
    snapped = round(as_fraction(value) / _GRID) * _GRID
    if 0 < abs(snapped) < _GRID * 10**45:
        raise ArithmeticError(f"{value} is too small to have 40 digits on the grid")
    return snapped


def _kernel(X: Rows, bandwidth: float, kernel: Kernel) -> Array:
    """A kernel's value is not rational, so it comes from exact distances and mpmath."""
    if bandwidth <= 0:
        raise InvalidInputError("the bandwidth must be positive")
    context = MPContext()
    context.dps = _DIGITS

    def weight(squared: Fraction) -> Fraction:
        distance = context.mpf(squared.numerator) / squared.denominator
        distance = distance if kernel_power(kernel) == 2 else context.sqrt(distance)
        return as_fraction(context.exp(-distance / bandwidth))

    points = _each(Fraction, np.array(X))
    return _each(weight, ((points[:, None] - points) ** 2).sum(axis=2))


def _each(convert: Callable[[Any], Any], values: Array) -> Array:
    """`convert` applied to the entries that are determined, and None for the rest."""
    converted = [None if x is None or x != x else convert(x) for x in values.flat]
    return np.array(converted, dtype=object).reshape(values.shape)


def _digits(value: Fraction) -> str:
    rounded = _FORTY_DIGITS.divide(Decimal(value.numerator), Decimal(value.denominator))
    return f"{rounded:.39e}" if value else "0"


def round_off(operation: Operation, given: Input) -> Fraction:
    """A first-order bound on a backward-stable solver's error, in the max-norm and units of nε."""
    g = _formulas(given)
    if operation.method:
        bound = operation.estimator(given).run(_RoundOff(g))[0]
    elif operation.name == "Gamma_LL_gamma":  # Its second inverse amplifies the first one's error.
        first = _amplification(g.Delta.UU @ g.S.UU + g.G, _norm(g.D) + _norm(g.G))
        second = _amplification(g.W_star_LL_gamma + g.Delta_star_LL_gamma, _norm(g.D))
        bound = first * second * max(1, _norm(g.Gamma_LL_gamma))
    else:  # The others come from a solve with Δ_UU, and all but Δ*_LL are stochastic.
        entries = _norm(g.D) if operation.name == "Delta_star_LL" else 1
        bound = _amplification(g.Delta.UU, _norm(g.D)) * entries
    # The nudge keeps a float that is a power of two from falling on either side by chance.
    return as_fraction(bound * (1 + 2**-20) if isinstance(bound, float) else bound)


@dataclass(frozen=True)
class _RoundOff:
    """An engine that gives each step of a recipe that bound, from the worst solve so far."""

    g: Paper[Any]

    @property
    def labels(self) -> Any:
        return _norm(self.g.Y_L)

    def clamp(self, x: Any) -> Any:
        return max(x, _amplification(self.g.Delta.UU, _norm(self.g.D)) * self.labels)

    def tether(self, x: Any, resistance: Any) -> Any:
        g, eta = self.g, Fraction(resistance)
        on_L = g.I.L.above(0 * g.I.U)
        return max(x, _amplification(eta * g.Delta + on_L, _norm(eta * g.D + on_L)) * self.labels)

    def smooth(self, x: Any) -> Any:
        return x

    average = smooth

    def diffuse(self, x: Any, alpha: Any) -> Any:
        raise NotImplementedError("its result is not rational, so no scores of it are stored")

    def joint(self, gamma: Any) -> tuple[Any, Any]:
        g = self.g
        return twice(_amplification(g.H, _norm(g.D) + _norm(g.G)) * _norm(g.Y(g.Y_hat_U)))


def normwise(given: Input, round_off: Fraction) -> float:
    # Errors add up like n only at worst, and with hundreds of vertices that would hide real bugs.
    growth = given.size if given.size <= _MOST_SMALL_VERTICES else _GROWTH_ON_LARGE_GRAPHS
    return _power_of_two_above(_NORMWISE_FACTOR * growth * EPSILON * round_off)


def entrywise(op: Operation, given: Input, right: dict[str, Array], scale: Fraction) -> float:
    """From how far the answer moves when each weight changes in its last bit."""
    generator = random.Random(0)
    moves = [EPSILON * scale]
    for _ in range(_PERTURBATIONS if given.W else 0):
        moved = outputs(op, given.model_copy(update={"W": _perturbed(given, generator)}))
        moves += [size(moved[name] - x) for name, x in right.items() if None not in x]
    return _power_of_two_above(_ENTRYWISE_FACTOR * given.size * max(moves))


def size(values: Array) -> Fraction:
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
        problem = _problem(given).reachable_part
        return Paper(numeric_graph(_FloatMatrix, problem, given.gamma or 0))
    g = _rational_paper(given)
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
        W[i][j] = W[j][i] = W[i][j] * (1 + EPSILON if generator.random() < 0.5 else 1 - EPSILON)
    return W


def _power_of_two_above(value: Fraction) -> float:
    power = Fraction(2) ** (value.numerator.bit_length() - value.denominator.bit_length())
    return float(power if power >= value else 2 * power) if value else 0.0
