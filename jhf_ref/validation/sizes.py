"""Limits of size, which are checked before anything is allocated."""

from typing import Any

from jhf_ref.errors import InvalidInputError, TooLargeError

FEW_RESPONSES = 20  # So many are limited by the graph alone.
MAX_VALUES = 20_000_000  # vertices times responses, where there are more


def refuse_past(size: int, limit: int, what: str, instead: str) -> None:
    """Refuse a `size` above `limit`, and say what to use `instead`."""
    if size > limit:
        raise TooLargeError(f"{size:,} {what} is past the limit of {limit:,}", instead)


def refuse_many_responses(n: int, k: int, what: str, limit: int = MAX_VALUES) -> None:
    if k > FEW_RESPONSES:
        refuse_past(n * k, limit, f"values ({k:,} {what} on {n:,} vertices)", f"use fewer {what}")


def vertex_count(W: Any) -> int:
    """The number of rows of W, read without converting or copying it."""
    try:
        return int(W.shape[0]) if hasattr(W, "shape") else len(W)
    except (TypeError, IndexError):
        raise InvalidInputError(f"W must be a square matrix, not {type(W).__name__}") from None
