"""The right answers, from `jhf_ref.exact` or `jhf_ref.reference`, in a form that never varies."""

from collections.abc import Callable
from decimal import Context, Decimal
from fractions import Fraction
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
from mpmath import MPContext

from jhf_ref import exact, reference
from jhf_ref.arithmetic.rational import RationalMatrix, definiteness
from jhf_ref.certify import enclose
from jhf_ref.errors import InvalidInputError, JhfError
from jhf_ref.kernels import Kernel, kernel_power
from jhf_ref.oracle.vectors.cases import Expected
from jhf_ref.oracle.vectors.inputs import Input, Rows
from jhf_ref.oracle.vectors.operations import FITS, Operation
from jhf_ref.paper import Paper, numeric_graph
from jhf_ref.problem import Problem
from jhf_ref.validation import Array, as_fraction

_Arrays = dict[str, Array]

MOST_EXACT_VERTICES = 16
_DIGITS = 90
_GRID = Fraction(1, 10**70)
_FORTY_DIGITS = Context(prec=40)
_CERTIFIED = {x: partial(getattr(reference, x), digits=_DIGITS) for x in (*FITS, "quantities")}


def right_answers(op: Operation, given: Input) -> tuple[_Arrays, list[str]]:
    """The outputs, as `Fraction`s with None where undetermined, and the codes of right refusals."""
    try:
        return outputs(op, given), []
    except InvalidInputError as refusal:
        return {}, [refusal.code]
    except JhfError as refusal:
        return _at_singularity(op, given, refusal.code)


def outputs(op: Operation, given: Input) -> _Arrays:
    if given.X or given.size <= MOST_EXACT_VERTICES:
        library = SimpleNamespace(kernel_graph=_kernel) if given.X else exact
        return {name: _each(as_fraction, x) for name, x in op.evaluate(library, given).items()}
    found = op.evaluate(SimpleNamespace(**_CERTIFIED), given)
    return {name: _each(_on_grid, getattr(x, "value", x)) for name, x in found.items()}


def lags(op: Operation, given: Input) -> Expected | None:
    """By what share of the total score each class trails the best; None if that is in doubt."""
    problem = Problem.of(given.W, given.responses())
    try:
        true = enclose(problem, op.estimator(given), np.full(problem.Y_L.shape[1], 1e-15))
    except JhfError:
        return None
    totals = np.abs(true.f.sum(axis=1, keepdims=True))
    if not (true.radius < 1e-10 * totals).all() or true.f.shape[1] < 2:
        return None
    shares = (true.f.max(axis=1, keepdims=True) - true.f) / totals
    return Expected(tolerance=1e-6, float32_tolerance=1e-4, values=shares.round(7).tolist())


def stored(values: Array, tolerance: float, single: float | None) -> Expected:
    return Expected(
        tolerance=tolerance,
        float32_tolerance=single,
        values=_each(float, values).tolist(),
        digits=_each(_digits, values).tolist(),
    )


def rational_paper(given: Input) -> Paper[RationalMatrix]:
    """The formulas on the components that have a label."""
    problem = Problem.of(given.W, given.responses(), rational=True).reachable_part
    return Paper(numeric_graph(RationalMatrix, problem, Fraction(given.gamma or 0)))


def _at_singularity(op: Operation, given: Input, code: str) -> tuple[_Arrays, list[str]]:
    """Add the answers that are as right as the refusal that `exact` chose."""
    g = rational_paper(given)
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
