"""Find a column by its name, and a vertex by its id."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from jhf_ref.console.wording import listed
from jhf_ref.errors import InvalidInputError
from jhf_ref.files.cells import canonical, folded
from jhf_ref.validation import Array


def columns_named(header: Sequence[str], name: str) -> list[int]:
    """Letter case and spacing count only where they tell two columns apart."""
    exact = [i for i, cell in enumerate(header) if cell == name]
    return exact or [i for i, cell in enumerate(header) if folded(cell) == folded(name)]


def column_named(path: Path, header: Sequence[str], name: str) -> int:
    """The one column called `name`."""
    matches = columns_named(header, name)
    if len(matches) != 1:
        cause = f"{path}: {len(matches) or 'no'} columns are named {name!r}"
        raise InvalidInputError(f"{cause}; the header has {listed(header)}")
    return matches[0]


def ignored_columns(header: Sequence[str], ignore: list[str] | None) -> set[int]:
    """The columns that `--ignore` names. Each value is a name, or several with commas between."""
    found: set[int] = set()
    for value in ignore or []:
        names = [value] if columns_named(header, value) else value.split(",")
        found.update(i for name in names for i in columns_named(header, name))
    return found


def refuse_unknown_columns(where: str, header: Sequence[str], ignore: list[str] | None) -> None:
    """Each name in `--ignore` must be that of a column."""
    lists = (value for value in ignore or [] if not columns_named(header, value))
    for name in (name for value in lists for name in value.split(",")):
        if not columns_named(header, name):
            cause = f"{where}: no columns are named {name!r}"
            raise InvalidInputError(f"{cause}; the header has {listed(header)}")


def as_ids(names: Sequence[str]) -> Array:
    """The form in which ids are compared: int64 if they are all whole numbers, and else text."""
    are_canonical = re.fullmatch(r"[\w\n]*", "\n".join(names), re.ASCII)
    if not are_canonical:
        names = [canonical(name.strip()) for name in names]
    with suppress(ValueError, OverflowError):
        numbers = list(map(int, names))
        if list(map(str, numbers)) == list(names):
            return np.array(numbers, dtype=np.int64)
    return np.array(names, dtype=object)


def are_numbers(ids: Array) -> bool:
    return bool(ids.dtype != object)


def as_words(ids: Array) -> Array:
    return np.array(list(map(str, ids.tolist())), dtype=object)


def word_ids(ids: Array | None) -> set[str]:
    """The ids if they are text. A cell that holds one is no header, title or comment."""
    return set() if ids is None or are_numbers(ids) else set(ids)


def places_of(ids: Array, among: Array) -> Array:
    """Where each id is among other distinct ones, or −1."""
    if ids.dtype != among.dtype:
        ids = as_words(ids)
        among = as_words(among)
    index = pd.Index(among, dtype=among.dtype)
    return np.asarray(index.get_indexer(pd.Index(ids, dtype=ids.dtype)))
