"""The points of Figures 2 and 3, drawn again from R's random numbers."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from jhf_ref.experiments.datasets._tables import Table
from jhf_ref.validation import Array

_POINTS_PER_MOON = 103


@dataclass(frozen=True, eq=False)
class TwoMoons(Table):
    """A `Table` of points in the plane, with the setting of Figure 2.

    Attributes
    ----------
    labeled : ndarray of shape (6,)
        The labeled rows, from 0.
    bandwidth : float
        λ of the kernel exp(−d/λ).

    Examples
    --------
    >>> two_moons().cases.size
    200
    """

    labeled: Array
    bandwidth: float

    @property
    def cases(self) -> Array:
        """The unlabeled rows: the paper's case k is row `cases[k - 1]`."""
        return np.setdiff1d(np.arange(len(self.y)), self.labeled)


def two_moons() -> TwoMoons:
    """The 206 points of Figure 2, six of them labeled. The kernel acts on the raw `X`.

    No source states the bandwidth or the labeled row 75: both were found by a search against the
    numbers printed in section 4.2.

    Returns
    -------
    TwoMoons

    Examples
    --------
    >>> moons = two_moons()
    >>> moons.X.shape, moons.y[moons.labeled]
    ((206, 2), array([-1., -1., -1.,  1.,  1.,  1.]))
    """
    u = _r_uniforms(seed=100, count=4 * _POINTS_PER_MOON).reshape(4, -1)
    a, c = 4 * u[0], 2 + 4 * u[2]
    upper = np.column_stack([a, 1.7 - (a - 2) ** 2 + (2 * u[1] - 1)])
    lower = np.column_stack([c, (c - 4) ** 2 - 5 + (2 * u[3] - 1)])
    y = np.repeat([-1.0, 1.0], _POINTS_PER_MOON)
    return TwoMoons(np.vstack([upper, lower]), y, np.array([25, 75, 100, 114, 146, 152]), 0.075)


def _r_uniforms(seed: int, count: int) -> Array:
    """What R gives for `set.seed(seed); runif(count)`."""
    # R fills the twister's state from a congruential generator, after 51 steps that it discards.
    steps = accumulate(range(51 + 624), lambda s, _: (69069 * s + 1) % 2**32, initial=seed)
    key = np.array(list(steps)[-624:], dtype=np.uint32)
    twister = np.random.MT19937()
    twister.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": 624}}
    return twister.random_raw(count) * 2.0**-32
