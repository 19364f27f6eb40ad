"""When two lists of names are the same names, and when one of them names nothing.

An index 0, 1, ... is names like any other, since pandas 3 stores real ids that way too. It stands
for positions only where it cannot be the other side's names.
"""

import re
import sys
from collections.abc import Sequence
from typing import Any

BY_POSITION = "pass an array to go by position"

# What people call a weight, in lower case.
WEIGHT_NAME = re.compile(
    r"(edge.?)?weights?|wt?|sim(ilarity)?|affinity|strength|score|count|val(ues?)?"
)

# What R, MATLAB, Julia, polars and spreadsheets call the columns of a bare matrix.
_PLACEHOLDER = re.compile(r"(?i)(?:v|x|var|col|column)[ _]?(\d+)")
_NUMBERED = re.compile(r"(?i)(?:[a-z]|score|response)?[ _.]?(\d+)")
# Letters, a number or a symbol. Only white space, _, a point and a hyphen inside a name are none.
_WORD = re.compile(r"[^\W\d_]+|(?:(?<![^\W_])-)?\d+(?:\.\d+)?|-(?![^\W_])|[^\w\s.-]")


def is_instance(value: object, package: str, *classes: str) -> bool:
    """A package that has not been imported has made no objects, and need not be installed."""
    module = sys.modules.get(package)
    return module is not None and isinstance(value, tuple(getattr(module, c) for c in classes))


def as_pandas(values: Any) -> Any:
    """An xarray whose first dimension has coordinates, as a Series or a DataFrame."""
    is_table = is_instance(values, "xarray", "DataArray") and values.ndim in (1, 2)
    return values.to_pandas() if is_table and values.dims[0] in values.indexes else values


def as_text(name: object) -> str:
    """`read_csv` gives the same id as 1, 1.0 or "1"."""
    return str(int(name) if isinstance(name, float) and name.is_integer() else name)


def counts_from(start: int, names: Sequence[Any]) -> bool:
    return all(as_text(name) == str(i) for i, name in enumerate(names, start))


def are_placeholders(names: Sequence[Any]) -> bool:
    """Whether they are V1, V2, ... or the like, in order."""
    return _are_numbered(names, _PLACEHOLDER)


def places_among(names: Sequence[Any], among: Sequence[Any]) -> list[int] | None:
    """Where each name is, if each has a place of its own: as it is, or failing that as text."""
    for key in (lambda name: name, as_text):
        place = {key(name): i for i, name in enumerate(among)}
        places = [place.get(key(name), -1) for name in names]
        if len(place) == len(among) and len(set(places) - {-1}) == len(names):
            return places
    return None


def is_by_position(names: Sequence[Any], others: Sequence[Any]) -> bool:
    """Whether the names agree, or one side counts from 0 and the other from 1 or not at all."""
    if len(names) != len(others):
        return False
    if list(names) == list(others):
        return True
    return _are_positions(names, others) or _are_positions(others, names)


def response_order(labels: Sequence[Any], answer: Sequence[Any]) -> list[int] | None:
    """For each column of the labels, its place among the answer's; None if the names do not say.

    Letter case does not count, nor does a word that all names of one side start or end with, so
    that `p_Red` is the column for `red`. Every symbol counts: `CD4+` is not `CD4-`.
    """
    if len(labels) != len(answer):
        return None
    positions = list(range(len(labels)))
    if len(labels) == 1 or list(labels) == list(answer):
        return positions
    if places := places_among(labels, answer):
        return places
    if _are_mere_placeholders(labels, answer) or _are_mere_placeholders(answer, labels):
        return positions
    if places := places_among(_distinctive(labels), _distinctive(answer)):
        return places
    if _only_count(labels, answer) or _only_count(answer, labels):
        return positions
    return None


def _are_numbered(names: Sequence[Any], pattern: re.Pattern[str]) -> bool:
    numbers = [match and match[1] for match in map(pattern.fullmatch, map(str, names))]
    return counts_from(0, numbers) or counts_from(1, numbers)


def _are_mere_placeholders(names: Sequence[Any], others: Sequence[Any]) -> bool:
    """Beside p_x2 and p_x1, x1 and x2 are names."""
    text = " ".join(map(str, others)).casefold()
    return are_placeholders(names) and not any(str(name).casefold() in text for name in names)


def _only_count(names: Sequence[Any], others: Sequence[Any]) -> bool:
    """Whether they are 0, 1, ... or f1, f2, ..., and the others count too or lack those numbers."""
    if not _are_numbered(names, _NUMBERED):
        return False
    ours, theirs = (set(re.findall(r"\d+", " ".join(map(str, side)))) for side in (names, others))
    return _are_numbered(others, _NUMBERED) or ours.isdisjoint(theirs)


def _are_positions(names: Sequence[Any], others: Sequence[Any]) -> bool:
    if not counts_from(0, names):
        return False
    return counts_from(1, others) or set(map(as_text, names)).isdisjoint(map(as_text, others))


def _distinctive(names: Sequence[Any]) -> list[str]:
    """Each name in lower case, without the words that all of them start or end with."""
    texts = [re.sub(r"(?<=\d)\.0+(?!\d)", "", as_text(name).casefold()) for name in names]
    words = list(map(_WORD.findall, texts))
    for end in (0, -1):
        while all(len(each) > 1 and each[end] == words[0][end] for each in words):
            for each in words:
                del each[end]
    return [" ".join(each) for each in words]
