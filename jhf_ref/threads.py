"""Independent pieces of one computation, on as many threads as the user has allowed BLAS.

NumPy's loops, sparse products and SuperLU each use one core, and release the interpreter's lock.
A piece is the same on any number of threads, and so is its result.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import cache
from threading import Lock
from typing import Any, Generic, TypeVar

from threadpoolctl import ThreadpoolController

_Piece = TypeVar("_Piece")
_Result = TypeVar("_Result")

FEWEST_HELD = 200_000  # On shorter arrays the threads mostly wait for the interpreter.
MOST_HELD = 64_000_000  # by all running pieces together, which is half a gigabyte

_is_split = Lock()  # BLAS has one limit for the whole process.


def in_parallel(
    work: Callable[[_Piece], _Result], pieces: Sequence[_Piece], held: float
) -> list[_Result]:
    """`work` on each piece, in the caller's context. A piece has about so many floats `held`.

    The first exception, in the order of the pieces, is raised. A piece is not split again.
    """
    is_worth_it = len(pieces) > 1 and held >= FEWEST_HELD
    threads = min(_allowed_threads(), int(MOST_HELD / held)) if is_worth_it else 1
    if threads < 2 or not _is_split.acquire(blocking=False):
        return [work(piece) for piece in pieces]
    context = copy_context()
    try:
        # New threads take the caller's floating-point mode. BLAS's own would compete with them.
        with _blas().limit(limits=1), ThreadPoolExecutor(threads) as pool:
            return list(pool.map(lambda piece: context.copy().run(work, piece), pieces))
    finally:
        _is_split.release()


def _allowed_threads() -> int:
    """This follows OMP_NUM_THREADS, threadpoolctl, and the limit that joblib gives its workers."""
    limits = [library["num_threads"] for library in _blas().info()]
    return int(min(limits, default=os.cpu_count() or 1))


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


class computed_once(Generic[_Result]):
    """A `cached_property` that is dear, and that threads may ask for at the same time.

    Python 3.11's makes the threads of all instances wait, and later ones compute it in each.
    """

    def __init__(self, compute: Callable[[Any], _Result]) -> None:
        self._compute = compute

    def __get__(self, instance: Any, owner: type | None = None) -> _Result:
        known = vars(instance)
        name = self._compute.__name__
        with known.setdefault(f"{name} lock", Lock()):
            if name not in known:
                known[name] = self._compute(instance)
        found: _Result = known[name]
        return found
