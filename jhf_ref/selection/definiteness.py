"""Whether a given W fails the paper's hypothesis that it is PSD."""

import numpy as np
from scipy.linalg import eigvalsh_tridiagonal

from jhf_ref.validation import Weights

NOT_PSD_EFFECT = (
    "the joint scores can alternate in sign with the distance from a label, whatever γ is"
)
_ROUND_OFF = 1e-7  # of the largest degree; a PSD kernel that was stored as float32 stays within it
_STEPS = 100


def negative_eigenvalue(W: Weights) -> float | None:
    """A Ritz value below 0 by more than round-off, which shows that W is not PSD.

    Lanczos's iteration is run for a fixed number of steps: ARPACK gives no value at all until it
    has converged, and a witness need not converge.
    """
    degrees = W.sum(axis=1)
    if (2 * W.diagonal() >= degrees).all():  # Gershgorin
        return None
    size = float(degrees.max())
    v = np.random.default_rng(0).standard_normal(len(degrees))
    v, previous = v / np.linalg.norm(v), np.zeros_like(v)
    alphas: list[float] = []
    betas = [0.0]
    while len(alphas) < _STEPS and (not alphas or betas[-1] > _ROUND_OFF):
        w = W @ v / size - betas[-1] * previous
        alphas.append(w @ v)
        w -= alphas[-1] * v
        betas.append(float(np.linalg.norm(w)))
        v, previous = w / (betas[-1] or 1.0), v
    lowest = eigvalsh_tridiagonal(alphas, betas[1:-1])[0]
    return float(lowest) * size if lowest < -_ROUND_OFF else None
