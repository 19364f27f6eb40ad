"""The least eigenvalue of a large symmetric matrix, from above."""

import numpy as np
from scipy.linalg import eigvalsh_tridiagonal

from jhf_ref.float64.linalg.conjugate_gradients import Map
from jhf_ref.float64.rounding import EPSILON
from jhf_ref.validation import Array


def least_ritz_value(apply: Map, start: Array, steps: int) -> float:
    """The least Rayleigh quotient over `steps` Krylov vectors, by Lanczos's recurrence.

    The matrix should have a norm near 1, and `start` shape (n, 1). Lost orthogonality only repeats
    Ritz values. ARPACK gives no value at all where eigenvalues crowd, as on a long path.
    """
    diagonal, beside = [], [0.0]
    previous, current = np.zeros_like(start), start / np.sqrt((start * start).sum())
    for _ in range(steps):
        following = apply(current) - beside[-1] * previous
        diagonal.append((following * current).sum())
        following -= diagonal[-1] * current
        beside.append(np.sqrt((following * following).sum()))
        if not beside[-1] > np.sqrt(EPSILON):
            break
        previous, current = current, following / beside[-1]
    return float(eigvalsh_tridiagonal(diagonal, beside[1:-1], select="i", select_range=(0, 0))[0])
