"""The kernels and the methods, each named once. It stays light: `jhf --help` imports it."""

from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any, Literal, TypeAlias

from jhf_ref.errors import InvalidInputError

Kernel: TypeAlias = Literal["exponential", "gaussian"]
Method: TypeAlias = Literal["joint", "clamped", "supervised"]

# A kernel's weight is exp(−distance^power / bandwidth).
KERNEL_POWERS: dict[Kernel, int] = {"exponential": 1, "gaussian": 2}

# Each method's function, which has the same name in `float64`, `exact` and `reference`.
ESTIMATORS: dict[Method, str] = {
    "joint": "joint_harmonic",
    "clamped": "clamped_harmonic",
    "supervised": "nadaraya_watson",
}


def checked_method(method: object) -> Method:
    """The method that is named, by its own name or by its function's."""
    for known, function in ESTIMATORS.items():
        if isinstance(method, str) and method in (known, function):
            return known
    raise InvalidInputError(f"method must be one of {tuple(ESTIMATORS)}, not {method!r}")


def kernel_power(kernel: object) -> int:
    """The power of the distance in the kernel that is named."""
    for known, power in KERNEL_POWERS.items():
        if isinstance(kernel, str) and kernel == known:
            return power
    names = " or ".join(f'"{name}"' for name in KERNEL_POWERS)
    raise InvalidInputError(f"kernel must be {names}, not {kernel!r}")


def estimator(library: ModuleType, method: object, gamma: Any = 0) -> Callable[..., Any]:
    """The function of W and y that `method` names in `library`. Only the joint one has a γ."""
    known = checked_method(method)
    function: Callable[..., Any] = getattr(library, ESTIMATORS[known])
    return partial(function, gamma=gamma) if known == "joint" else function
