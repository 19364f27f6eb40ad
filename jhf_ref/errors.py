"""Refusals and warnings."""

import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from enum import StrEnum
from types import FrameType
from typing import ClassVar


class Remedy(StrEnum):
    """A way out of a refusal, as the library words it. A command has its own words for each."""

    LARGER_GAMMA = "use a larger γ"
    LIMIT = 'pass singular="limit"'
    SADDLE = "pass allow_saddle=True for the paper's formula, which is a saddle point"
    REFERENCE = "use jhf.reference"


class _Explained(Exception):
    """A cause and its remedies, kept apart so that a command can word them for its own options."""

    def __init__(self, cause: object = "", *remedies: str) -> None:
        super().__init__(cause, *remedies)
        self.cause = str(cause)
        self.remedies = remedies

    def __str__(self) -> str:
        return f"{self.cause}; {', or '.join(self.remedies)}" if self.remedies else self.cause

    def reworded(self, words: Mapping[Remedy, str], *more: str) -> str:
        """The message with a command's `words` for each `Remedy` that it offers, and `more`."""
        own = (words.get(each) if isinstance(each, Remedy) else each for each in self.remedies)
        return str(_Explained(self.cause, *filter(None, own), *more))


class JhfError(_Explained, ValueError):
    """A refusal to answer.

    Attributes
    ----------
    code : str
        The kind of refusal. It is stable; the wording of the other two is not.
    cause : str
        What is wrong with the request.
    remedies : tuple of str
        What the caller can do about it.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> try:
    ...     jhf.joint_harmonic([[1, 0], [1, 1]], [0, None])
    ... except jhf.JhfError as refusal:
    ...     print(refusal.code)
    invalid_input
    """

    code: ClassVar[str]


class InvalidInputError(JhfError):
    """The input is outside the model."""

    code = "invalid_input"


class NotUniqueError(JhfError):
    """A matrix that the answer inverts is singular."""

    code = "not_unique"


class NoMinimizerError(JhfError):
    """Objective (24) is unbounded below."""

    code = "no_minimizer"


class TooLargeError(JhfError):
    """The input is past a documented limit."""

    code = "too_large"


class NotCertifiedError(JhfError):
    """The reference could not prove the digits asked for."""

    code = "not_certified"


class JhfWarning(_Explained, UserWarning):
    """Base of this package's warnings, which have a `cause` and `remedies` as refusals do."""


class UnreachableWarning(JhfWarning):
    """No label reaches some vertices."""


class AccuracyWarning(JhfWarning):
    """A float64 answer may have lost digits."""


class HarnessError(Exception):
    """No verdict is possible: a wrong call, a bad file, or a program that does not start.

    Examples
    --------
    >>> from jhf_ref import oracle
    >>> try:
    ...     oracle.cases("real", op="P")
    ... except oracle.HarnessError as error:
    ...     print(error)
    no case in the chosen vectors matches P
    """


class NotPsdWarning(JhfWarning):
    """W fails the paper's hypothesis that it is positive semidefinite."""


class MissingExtraError(ImportError):
    """An optional dependency is not installed."""


_SILENCED: ContextVar[tuple[type[JhfWarning], ...]] = ContextVar("silenced", default=())


@contextmanager
def silenced(category: type[JhfWarning]) -> Iterator[None]:
    """Drop these warnings in this thread alone.

    `warnings.catch_warnings` would hide those of other threads too, and for good if two overlap.
    """
    token = _SILENCED.set((*_SILENCED.get(), category))
    try:
        yield
    finally:
        _SILENCED.reset(token)


def warn(warning: JhfWarning) -> None:
    """Issue `warning` at the first caller outside this package."""
    if isinstance(warning, _SILENCED.get()):
        return
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").startswith("jhf_ref."):
        frame = frame.f_back
        level = level + 1
    warnings.warn(warning, stacklevel=level)


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import inside the block into the command that installs `extra`."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f'{error.name} is not installed: run `pip install ".[{extra}]"` in a clone of jhf-ref'
        ) from error
