"""Whether a given W fails the paper's hypothesis that it is PSD."""

import numpy as np

from jhf_ref.float64.linalg.lanczos import least_ritz_value
from jhf_ref.validation import Weights

NOT_PSD_EFFECT = (
    "the joint scores can alternate in sign with the distance from a label, whatever γ is"
)
_ROUND_OFF = 1e-7  # of the largest degree; a PSD kernel that was stored as float32 stays within it
_STEPS = 100


def negative_eigenvalue(W: Weights) -> float | None:
    """A Ritz value below 0 by more than round-off, which shows that W is not PSD."""
    degrees = W.sum(axis=1)
    if (2 * W.diagonal() >= degrees).all():  # Gershgorin
        return None
    size = float(degrees.max())
    start = np.random.default_rng(0).standard_normal((len(degrees), 1))
    lowest = least_ritz_value(lambda V: W @ V / size, start, _STEPS)
    return lowest * size if lowest < -_ROUND_OFF else None
