"""The right answers to an input, from `jhf_ref.exact` or `jhf_ref.reference`.

They are given in a form that is the same on every machine, so that the vectors are reproducible.
"""

import itertools
from collections.abc import Callable
from decimal import Context, Decimal
from fractions import Fraction
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
from mpmath import MPContext

from jhf_ref import exact, reference
from jhf_ref.arithmetic.rational import NOT_PSD, RationalMatrix, definiteness
from jhf_ref.certify import Certifier
from jhf_ref.errors import InvalidInputError, JhfError
from jhf_ref.kernels import Kernel
from jhf_ref.methods import JOINT, SPREADING
from jhf_ref.oracle.generate import spreading
from jhf_ref.oracle.vectors.cases import Expected
from jhf_ref.oracle.vectors.operations import FITS, OPERATIONS, Input, Operation, Rows
from jhf_ref.paper import Paper, numeric_graph
from jhf_ref.reference import Enclosure
from jhf_ref.validation import Array, as_fraction

_Arrays = dict[str, Array]

MOST_EXACT_VERTICES = 16
_DIGITS = 90
_PLACES = 70
_SPREADING_PLACES = 400  # Its scores fall at each hop.
_SPARE_PLACES = _DIGITS - _PLACES
_FEWEST_DIGITS = 45  # the 40 that are stored, and five to round them by
_FORTY_DIGITS = Context(prec=40)
_RATIONAL = [name for name, method in FITS.items() if method.formula]
_CERTIFIED = {x: partial(getattr(reference, x), digits=_DIGITS) for x in (*_RATIONAL, "quantities")}

# For classes. The doubt and the ties are shares of the total score.
_SOUGHT_RADIUS = 1e-15
_MOST_DOUBT = 1e-10
_LAG_DECIMALS = 7
_TIE = 1e-6
_FLOAT32_TIE = 1e-4


def right_answers(op: Operation, given: Input) -> tuple[_Arrays, list[str]]:
    """The outputs, as `Fraction`s with None where undetermined, and the codes of right refusals."""
    try:
        right = outputs(op, given)
    except InvalidInputError as refusal:
        return {}, [refusal.code]
    except JhfError as refusal:
        return _at_singularity(op, given, refusal.code)
    return right, []


def outputs(op: Operation, given: Input) -> _Arrays:
    """The outputs as fractions: exact on a small graph, and certified on a large one."""
    if given.gammas is not None:
        fits = [outputs(OPERATIONS[JOINT.function], each)["f"] for each in given.each_fit()]
        return {"f": _each(as_fraction, given.gathered(fits))}
    if op.method is SPREADING:
        estimator = op.estimator(given)
        f = spreading.fit(
            given.problem_for(estimator), estimator.value, _SPREADING_PLACES + _SPARE_PLACES
        )
        return {"f": _each(partial(_on_grid, places=_SPREADING_PLACES), f)}
    if given.X or given.size <= MOST_EXACT_VERTICES:
        library = SimpleNamespace(kernel_graph=_kernel) if given.X else exact
        return {name: _each(as_fraction, x) for name, x in op.evaluate(library, given).items()}
    found = op.evaluate(SimpleNamespace(**_CERTIFIED), given)
    if given.has_columns:
        found.pop("y_u", None)  # The small cases grade it, and here it would double the file.
    arrays = {name: x.value if isinstance(x, Enclosure) else x for name, x in found.items()}
    return {name: _each(_on_grid, x) for name, x in arrays.items()}


def lags(op: Operation, given: Input) -> Expected | None:
    """By what share of the total score each class trails the best; None if that is in doubt."""
    try:
        problem = given.problem_for(op.estimator(given))
        certifier = Certifier(problem, op.estimator(given))
        first = certifier.enclose(_SOUGHT_RADIUS)
    except JhfError:
        return None
    if problem.Y_L.shape[1] < 2 or problem.unreachable.any():
        return None
    closer = [] if first.obstacles else certifier.ever_closer(problem.Y_L, ~problem.unreachable)
    for found in itertools.chain([first], closer):
        scores = found.f.middle
        totals = np.abs(scores.sum(axis=1, keepdims=True))
        if (found.f.radius < _MOST_DOUBT * totals).all():
            break
        if found.f.is_zero.any() or np.isnan(scores).any():
            return None  # No label enters some vertex's scores.
    else:
        return None
    shares = (scores.max(axis=1, keepdims=True) - scores) / totals
    values = shares.round(_LAG_DECIMALS).tolist()
    return Expected(tolerance=_TIE, float32_tolerance=_FLOAT32_TIE, values=values)


def stored(values: Array, tolerances: list[float], float32_tolerance: float | None) -> Expected:
    """With a tolerance for each response."""
    tolerance = max(tolerances)
    return Expected(
        tolerance=tolerance,
        float32_tolerance=float32_tolerance,
        scales=[each / tolerance for each in tolerances] if min(tolerances) < tolerance else None,
        values=_each(float, values).tolist(),
        digits=_each(_digits, values).tolist(),
    )


def rational_paper(given: Input) -> Paper[RationalMatrix]:
    """The formulas on the components that have a label."""
    problem = given.problem(rational=True).reachable_part
    return Paper(numeric_graph(RationalMatrix, problem, Fraction(given.gamma or 0)))


def _at_singularity(op: Operation, given: Input, code: str) -> tuple[_Arrays, list[str]]:
    """Every right answer to an input that `exact` refused with `code`.

    If H is singular, round-off may lead a sound program to the other refusal, and f may be unique
    although Y_U is not.
    """
    g = rational_paper(given)
    if not (op.method and "gamma" in op.inputs) or g.H.is_invertible():
        return {}, [code]
    codes = ["not_unique"]
    # Only a PSD W rules out that round-off tips a zero eigenvalue into a real negative one.
    if definiteness(g.W) == NOT_PSD:
        codes.append("no_minimizer")
    is_f_unique = (g.S.block("LU", "U") @ g.H.null_space()).is_zero.all()
    if given.similarities or definiteness(g.H) == NOT_PSD or not is_f_unique:
        return {}, codes
    limit = op.estimator(given).fit(exact, given.W, given.responses(), singular="limit")
    return {"f": _each(as_fraction, limit.f)}, codes


def _on_grid(value: Any, places: int = _PLACES) -> Fraction:
    """The nearest point of a grid far coarser than the radius and far finer than what is stored.

    The last digits of a fit depend on the processor. On the grid, a true zero is zero and a short
    decimal is itself, whichever side they were approached from.
    """
    steps = round(as_fraction(value) * 10**places)
    if 0 < abs(steps) < 10**_FEWEST_DIGITS:
        raise ArithmeticError("an entry is too small to have 40 digits on the grid")
    return Fraction(steps, 10**places)


def _kernel(X: Rows, bandwidth: float, kernel: Kernel) -> Array:
    """A kernel's value is not rational, so it comes from exact distances and mpmath."""
    if bandwidth <= 0:
        raise InvalidInputError("the bandwidth must be positive")
    context = MPContext()
    context.dps = _DIGITS

    def weight(squared: Fraction) -> Fraction:
        power = context.mpf(squared.numerator) / squared.denominator
        if kernel != "gaussian":
            power = context.sqrt(power)
        return as_fraction(context.exp(-power / bandwidth))

    points = _each(Fraction, np.array(X))
    return _each(weight, ((points[:, None] - points) ** 2).sum(axis=2))


def _each(convert: Callable[[Any], Any], values: Array) -> Array:
    """`convert` applied to the entries that are determined, and None for the rest."""
    converted = [None if x is None or x != x else convert(x) for x in values.flat]
    return np.array(converted, dtype=object).reshape(values.shape)


def _digits(value: Fraction) -> str:
    rounded = _FORTY_DIGITS.divide(Decimal(value.numerator), Decimal(value.denominator))
    return f"{rounded:.39e}" if value else "0"
