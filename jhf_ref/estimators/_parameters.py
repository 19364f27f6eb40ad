"""The estimators' parameters, declared once and checked at `fit`.

They are in classes of their own because mypy lets a dataclass with an untyped base, such as
scikit-learn's, take any keyword.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from jhf_ref.errors import InvalidInputError
from jhf_ref.kernels import Kernel
from jhf_ref.methods import PARAMETERS
from jhf_ref.methods.declared import Settings
from jhf_ref.validation import real_array, refuse_beyond_float64

_CHOICES = {
    "kernel": (*get_args(Kernel), "precomputed"),
    "standardize": (True, False),
    "center": (True, False),
}


@dataclass(kw_only=True, eq=False, repr=False)
class Parameters(Settings):
    method: str = "joint"
    kernel: Kernel | Literal["precomputed"] = "exponential"
    n_neighbors: int | Literal["auto"] | None = "auto"
    bandwidth: float | Sequence[float] | None = None
    loops: float | Sequence[float] | Literal["auto"] | None = "auto"
    cv: int | None = 5
    standardize: bool = True
    unlabeled: object = None
    verbose: bool = False

    def _check_parameters(self) -> None:
        for name, value in vars(self).items():
            if name in _CHOICES and value not in _CHOICES[name]:
                raise InvalidInputError(f"{name} must be one of {_CHOICES[name]}, not {value!r}")
        is_count = isinstance(self.cv, int | np.integer) and self.cv >= 0
        if self.cv is not None and (not is_count or self.cv == 1):
            raise InvalidInputError(f"cv must be at least 2, or None or 0, not {self.cv!r}")
        if isinstance(self.loops, str) and self.loops != "auto":
            raise InvalidInputError(f'loops must be "auto", None or numbers, not {self.loops!r}')
        if self.kernel != "precomputed" and not isinstance(self.loops, str | None):
            raise InvalidInputError('loops needs kernel="precomputed"')
        for name in ("bandwidth", "loops", *PARAMETERS):
            value = getattr(self, name)
            if not isinstance(value, str | None):
                refuse_beyond_float64(real_array(value, name), name)


@dataclass(kw_only=True, eq=False, repr=False)
class RegressorParameters(Parameters):
    center: bool = True
