"""What the names of an edge's two ends say: an edge list's columns, or a table's axes.

The lists of words only ever excuse a pair of names. A pair that they do not know is in doubt.
"""

import re

_SOURCES = {"source", "src", "from", "origin", "start", "sender", "tail", "left", "first", "ego"}
_TARGETS = {"target", "tgt", "dst", "dest", "destination", "to", "sink", "end", "head", "right"}
_TARGETS |= {"receiver", "recipient", "second", "alter"}
_RELATIVES = {"parent", "child", "friend", "neighbor", "neighbour", "partner", "other"}
_RELATIVES |= {"cites", "citing", "cited", "follower", "followee", "followed", "caller", "callee"}
_GENERIC = {"id", "ids", "node", "nodes", "vertex", "index", "idx", "name", "no", "column", "var"}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+")


def are_a_pair(name: str, other: str) -> bool:
    """Whether they are one word with two marks, as user_a and user_b, or two ends of an arrow."""
    if _subject(name) != _subject(other):
        return False
    return bool(_subject(name)) or points_at(name, other) or points_at(other, name)


def points_at(name: str, other: str) -> bool:
    """Whether the names say that edges go from the first to the second."""
    return bool(words_in(name) & _SOURCES and words_in(other) & _TARGETS)


def name_one_kind(name: str, other: str) -> bool:
    """As gene1 and gene2 do, user and friend, or i and j; but not drug and target, nor u and i."""
    subjects = _subject(name), _subject(other)
    if any(subject and subject <= _RELATIVES for subject in subjects):
        return True
    letters = [ord(word) for word in words_in(name) ^ words_in(other) if len(word) == 1]
    if letters and not any(subjects):
        return max(letters) - min(letters) <= 1
    return subjects[0] - _RELATIVES == subjects[1] - _RELATIVES


def words_in(name: str) -> set[str]:
    return {word.lower() for word in _WORD.findall(name)}


def _subject(name: str) -> set[str]:
    """The words that say what kind of thing the column holds."""
    return {word for word in words_in(name) if len(word) > 1} - _SOURCES - _TARGETS - _GENERIC
