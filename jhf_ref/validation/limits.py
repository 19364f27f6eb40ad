"""The refusal of a request that is too large."""

from jhf_ref.errors import TooLargeError


def refuse_past(size: int, limit: int, what: str, instead: str) -> None:
    """Refuse a `size` above `limit`, and say what to use `instead`."""
    if size > limit:
        raise TooLargeError(f"{size:,} {what} is past the limit of {limit:,}", instead)
