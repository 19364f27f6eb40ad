"""A user's input, within the limits of each proof, and held without any rounding."""

import numbers
from fractions import Fraction
from typing import Any

import numpy as np
from scipy import sparse

from jhf_ref.alignment import as_matrix, in_vertex_order, vertex_names
from jhf_ref.errors import InvalidInputError
from jhf_ref.float64.limits import dense_if_small, is_harmless, refuse_if_too_large
from jhf_ref.problem import Problem
from jhf_ref.validation import (
    Array,
    checked_directed_weights,
    checked_labels,
    checked_similarities,
    checked_weights,
    real_array,
    refuse_past,
    vertex_count,
    without_negative_round_off,
)

MAX_DIGITS = 10_000
MAX_DENSE_VERTICES = 10_000


def provable_problem(
    W: Any, y: Any, *, directed: bool = False, keeps_sinks: bool = False
) -> Problem:
    """The input in float64. With `directed`, W is exactly as given.

    A proof takes more memory than a fit, so the limit on a dense W is lower.
    """
    refuse_if_too_large(W, MAX_DENSE_VERTICES)
    return dense_if_small(Problem.of(W, y, directed=directed, keeps_sinks=keeps_sinks))


def checked_digits(digits: object) -> int:
    if isinstance(digits, bool) or not isinstance(digits, numbers.Integral) or int(digits) < 1:
        raise InvalidInputError(f"digits must be a positive integer, not {digits!r}")
    refuse_past(int(digits), MAX_DIGITS, "digits", "jhf.exact gives them all")
    return int(digits)


def unrounded_problem(
    W: Any, y: Any, limit: int = MAX_DENSE_VERTICES, *, directed: bool = False
) -> Problem:
    """The problem with `Fraction`s for labels and a dense W, in float64 only if that is exact."""
    refuse_past(vertex_count(W), limit, "vertices", "use the float64 function of the same name")
    given = _dense(as_matrix(W), "W")
    directed = directed and has_direction(given)
    if directed:
        weights = checked_weights(given, rational=not _fits_float64(given), symmetric=False)
    else:
        weights = _unrounded_weights(given)
    if np.may_share_memory(weights, given):  # `quantities` reads W later, after any edit.
        weights = weights.copy()
    labeled, Y_L = checked_labels(in_vertex_order(y, W), len(weights), rational=True)
    columns = Y_L.reshape(len(labeled), -1)
    return Problem(weights, labeled, columns, Y_L.ndim == 1, vertex_names(W), directed)


def has_direction(W: Any) -> bool:
    """Whether the clamped fit takes W as directed. It does so in float64 by the same rule.

    A kernel is seldom symmetric to its last bit, and the proofs reach further once it is.
    """
    given = _dense(as_matrix(W), "W")
    is_float = _fits_float64(given)
    weights, is_asymmetric = checked_directed_weights(given, rational=not is_float)
    return is_asymmetric and not (is_float and is_harmless(weights))


def unrounded_similarities(similarities: Any, n: int) -> Any:
    given = _dense(similarities, "similarities")
    return checked_similarities(given, n, rational=not _fits_float64(given))


def _dense(values: Any, name: str) -> Array:
    return real_array(values.toarray() if sparse.issparse(values) else values, name)


def _unrounded_weights(given: Array) -> Array:
    if not _fits_float64(given):
        return np.asarray(checked_weights(given, rational=True))
    weights: Array = checked_weights(given)
    given = without_negative_round_off(given, is_graph=True)
    if weights is given or np.array_equal(given, given.T):
        return weights
    # Validation averaged the unequal pairs in float64, which rounds; redo them exactly.
    weights = weights.astype(object)
    rows, columns = np.nonzero(np.triu(given != given.T))
    pairs = zip(given[rows, columns].tolist(), given[columns, rows].tolist(), strict=True)
    means = [(Fraction(here) + Fraction(mirror)) / 2 for here, mirror in pairs]
    weights[rows, columns] = means
    weights[columns, rows] = means
    touched = np.union1d(rows, columns)  # none is isolated, even if its mean underflowed
    weights[touched, touched] = given[touched, touched]
    return weights


def _fits_float64(array: Array) -> bool:
    if array.dtype.kind in "iu":
        return int(array.max(initial=0)) <= 2**53
    return bool(np.can_cast(array.dtype, np.float64))
