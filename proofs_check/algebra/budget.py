"""Untrusted: the limit on a search for a proof. It counts work, which unlike time is repeatable.

Not all work is counted, so a search may have a deadline too.
"""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import TypeVar

_T = TypeVar("_T")

# A unit is one term that a reduction looks at, or as much time in a semidefinite program.
MOST_WORK = 5 * 10**7  # for one claim
_LEFT = ContextVar("work left", default=math.inf)
_DEADLINE = ContextVar("deadline", default=math.inf)


class NotFoundError(Exception):
    """The search gave up. This refutes nothing."""


@contextmanager
def bounded(work: float) -> Iterator[None]:
    """What is spent inside counts against any outer bound too."""
    before = _LEFT.get()
    granted = min(before, work)
    _LEFT.set(granted)
    try:
        yield
    finally:
        _LEFT.set(before - (granted - _LEFT.get()))


@contextmanager
def within(seconds: float) -> Iterator[None]:
    """Of processor time, so that a busy machine loses no proof."""
    token = _DEADLINE.set(min(_DEADLINE.get(), time.thread_time() + seconds))
    try:
        yield
    finally:
        _DEADLINE.reset(token)


def keep_deadline() -> None:
    if time.thread_time() > _DEADLINE.get():
        raise NotFoundError("the search ran out of time")


def spend(work: float) -> None:
    left = _LEFT.get() - work
    _LEFT.set(left)
    if left < 0:
        raise NotFoundError("the search reached its bound")


def first(attempts: Iterable[Callable[[], _T]]) -> _T:
    """The result of the first attempt that does not give up."""
    for attempt in attempts:
        spend(0)
        keep_deadline()
        with suppress(NotFoundError):
            return attempt()
    raise NotFoundError("the search ended without one")
