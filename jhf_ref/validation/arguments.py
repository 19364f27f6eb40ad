"""The labels and the parameters of a fit."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from jhf_ref.errors import InvalidInputError
from jhf_ref.validation.arrays import Array, finite_array, real_array
from jhf_ref.validation.sizes import refuse_many_responses


def checked_labels(y: object, n: int, *, rational: bool = False) -> tuple[Array, Array]:
    """The labeled vertices, and their responses shaped as `y` is: (|L|,) or (|L|, k)."""
    array = real_array(y, "y")
    if array.ndim not in (1, 2) or len(array) != n or not array.size:
        raise InvalidInputError(f"y must have shape ({n},) or ({n}, k), not {array.shape}")
    refuse_many_responses(n, array.size // n, "responses")
    missing = (array != array).reshape(n, -1)
    unlabeled = missing[:, 0]
    if not (missing == unlabeled[:, None]).all():
        partial = (missing != unlabeled[:, None]).any(axis=1).argmax()
        raise InvalidInputError(f"y[{partial}] is partly missing; give all responses or none")
    if unlabeled.all():
        raise InvalidInputError("y has no label: every entry is NaN or None")
    labeled = np.flatnonzero(~unlabeled)
    return labeled, finite_array(array[labeled], "y", rational=rational, rows=labeled)


def checked_number(
    value: object, name: str, range: str, admits: Callable[[Any], bool], *, rational: bool = False
) -> Any:
    """One number in a range. Infinity is `math.inf` in either working type."""
    refusal = f"{name} must be one number in {range}"
    array = real_array(value, name)
    if array.ndim or array != array or array == -math.inf:
        raise InvalidInputError(f"{refusal}, not {value!r}")
    number = math.inf if array == math.inf else finite_array(array, name, rational=rational).item()
    if not admits(number):
        raise InvalidInputError(f"{refusal}, not {value!r}")
    return number


def checked_positive(value: object, name: str, *, rational: bool = False) -> Any:
    return checked_number(value, name, "(0, inf)", lambda x: 0 < x < math.inf, rational=rational)


def checked_gamma(gamma: object, *, rational: bool = False) -> Any:
    return checked_number(gamma, "gamma", "[0, inf]", lambda x: x >= 0, rational=rational)


def checked_finite_gamma(gamma: object, *, rational: bool = False) -> Any:
    """γ for `quantities`, whose formulas have no value at infinity."""
    checked = checked_gamma(gamma, rational=rational)
    if checked == math.inf:
        raise InvalidInputError("gamma must be finite here; `f_infinity` is the limit of the fit")
    return checked


def check_singular_option(singular: object) -> None:
    if singular not in ("raise", "limit"):
        raise InvalidInputError(f'singular must be "raise" or "limit", not {singular!r}')
