"""What all protocols share: their settings and their random numbers."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from jhf_ref.errors import InvalidInputError
from jhf_ref.experiments._replicates import Rows

__all__ = ["Design", "Tables"]

Tables: TypeAlias = dict[str, pd.DataFrame]


@dataclass(frozen=True)
class Design:
    """The settings that results depend on.

    Parameters
    ----------
    repeats : int
        A run of fewer gives the first repeats of a longer one.
    seed : int
        Seeds the splits and the noise.
    data : tuple of str
        Limits Figures 5 and 6 to the data sets named.

    Raises
    ------
    InvalidInputError
        If `repeats` is below 1, or `seed` below 0.

    Examples
    --------
    >>> Design(repeats=2, data=("thyroid",))
    Design(repeats=2, seed=0, data=('thyroid',))
    """

    repeats: int = 50
    seed: int = 0
    data: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.repeats < 1 or self.seed < 0:
            raise InvalidInputError("repeats must be positive, and the seed not negative")


def generator(seed: int, repeat: int) -> np.random.Generator:
    """Random numbers that depend on nothing else, wherever and whenever the repeat runs."""
    return np.random.default_rng([seed, repeat])


def table(results: Iterable[Rows]) -> pd.DataFrame:
    return pd.DataFrame([row for rows in results for row in rows])
