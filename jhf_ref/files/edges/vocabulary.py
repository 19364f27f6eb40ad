"""What the names of an edge list's columns say."""

import re

from jhf_ref.alignment.names import WEIGHT_NAME
from jhf_ref.files.cells import INDEX_NAMES, folded

COUNTERS = INDEX_NAMES | {"id", "edge", "edge_id"}
TAGS = frozenset({"key", "type", "name", "timeset", "directed"})  # Their numbers are no amounts.

_ENDS = ("source target", "from to", "src dst", "node1 node2", "i j", "u v", "row col")
_SOURCES = {"source", "src", "from", "origin", "start", "sender", "tail", "left", "first", "ego"}
_TARGETS = {"target", "tgt", "dst", "dest", "destination", "to", "sink", "end", "head", "right"}
_TARGETS |= {"receiver", "recipient", "second", "alter"}
_RELATIVES = {"parent", "child", "friend", "neighbor", "neighbour", "partner", "other", "cites"}
_GENERIC = {"id", "ids", "node", "nodes", "vertex", "index", "idx", "name", "no", "column", "var"}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+")
_STEM_LETTERS = 3  # citing and cited are of one kind
# What pandas, R, MATLAB and Julia call a third column that was given no name.
_THIRD = re.compile(r"data|[svx2]|(v|var|x|column ?)3")
_DISTANCE = re.compile(r"(.*[\W_])?(dist(ances?)?|dissimilarity|length|cost|resistance)([\W_].*)?")


def is_weight(name: str) -> bool:
    return bool(WEIGHT_NAME.fullmatch(folded(name)))


def is_nameless_third(name: str) -> bool:
    return bool(_THIRD.fullmatch(folded(name)))


def is_distance(name: str) -> bool:
    return bool(_DISTANCE.fullmatch(folded(name)))


def usual_ends(header: list[str]) -> list[int]:
    """The columns of the source and the target, if they have a usual pair of names."""
    names = list(map(folded, header))
    for pair in map(str.split, _ENDS):
        if set(pair) <= set(names):
            return [names.index(name) for name in pair]
    return []


def are_a_pair(name: str, other: str) -> bool:
    """Whether they are one word with two marks, as user_a and user_b, or two ends of an arrow."""
    if _subject(name) != _subject(other):
        return False
    return bool(_subject(name)) or points_at(name, other) or points_at(other, name)


def points_at(name: str, other: str) -> bool:
    """Whether the names say that edges go from the first to the second."""
    return bool(_words(name) & _SOURCES and _words(other) & _TARGETS)


def name_different_things(name: str, other: str) -> bool:
    """As user and item do, but not user and friend, nor citing and cited."""
    subject = _subject(name) - _RELATIVES
    other_subject = _subject(other) - _RELATIVES
    stems = {word[:_STEM_LETTERS] for word in subject}
    other_stems = {word[:_STEM_LETTERS] for word in other_subject}
    return bool(stems and other_stems) and stems.isdisjoint(other_stems)


def _words(name: str) -> set[str]:
    return {word.lower() for word in _WORD.findall(name)}


def _subject(name: str) -> set[str]:
    """The words that say what kind of thing the column holds."""
    return {word for word in _words(name) if len(word) > 1} - _SOURCES - _TARGETS - _GENERIC
