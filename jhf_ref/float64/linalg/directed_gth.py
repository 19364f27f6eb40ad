"""GTH elimination of a dense directed graph, in which nothing is subtracted.

Eliminating a vertex replaces each link to it by its own links, scaled to sum to 1. Loops are
dropped, so a pivot is always a sum of weights. A symmetric graph takes half the work, in `gth`.

References
----------
C. A. O'Cinneide, "Entrywise perturbation theory and error analysis for Markov chains" (1993), for
the accuracy of such an elimination.
"""

import math
from typing import NamedTuple

import numpy as np

from jhf_ref.float64.linalg.arrays import largest
from jhf_ref.validation import Array


class Absorbed(NamedTuple):
    """The solution, and how far underflow may have moved it."""

    X: Array
    underflow: float


def solve_directed(weights: Array, boundary: Array) -> Absorbed:
    """Solve with the matrix that has −`weights` off its diagonal. `weights` is overwritten.

    The first column of `boundary` has its row sums, and the others are the right-hand sides.

    A product that underflows loses a subnormal unit, of a weight or of a probability, and a row
    meets at most n² products. A walk pays that loss at each of its steps, so one more right-hand
    side counts the steps.
    """
    n = len(weights)
    np.fill_diagonal(weights, 0)
    loss_per_step = 1 + weights.sum(axis=1) + boundary[:, 0]
    averages = _absorbed(np.column_stack([weights, boundary, loss_per_step]), n + 1)
    return Absorbed(averages[:, 1:-1], largest(averages[:, -1]) * math.ulp(0.0) * n**2)


def _absorbed(A: Array, weights: int) -> Array:
    """The k rows of A as averages of the columns past the first k, by halves.

    The first `weights` columns are weights, and the rest right-hand sides.
    """
    k = len(A)
    if k == 1:
        return np.asarray(A[:, 1:] / A[0, 1:weights].sum())  # The loop is left out.
    half = k // 2
    top = _absorbed(A[:half], weights)
    bottom = _absorbed(A[half:, half:] + A[half:, :half] @ top, weights - half)
    return np.vstack([top[:, k - half :] + top[:, : k - half] @ bottom, bottom])
