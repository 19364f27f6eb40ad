"""What the names of an edge list's columns say."""

import re
from collections.abc import Iterable

from jhf_ref.alignment.ends import are_a_pair, points_at
from jhf_ref.alignment.names import WEIGHT_NAME
from jhf_ref.files.cells import INDEX_NAMES, folded

COUNTERS = INDEX_NAMES | {"id", "edge", "edge_id"}
TAGS = frozenset({"key", "type", "name", "timeset", "directed"})  # Their numbers are no amounts.

_ENDS = ("source target", "from to", "src dst", "node1 node2", "i j", "u v", "row col")
# BRCA1 and BRCA2 are an edge, so only these words with two marks are plainly a header.
_MARKED = re.compile(
    r"(node|vertex|id|name|gene|protein|user|person|author|actor|item|word|entity)[ _.]?[1a],"
    r"\1[ _.]?[2b]"
)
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


def plainly_head_ends(name: str, other: str, ids: Iterable[str]) -> bool:
    """As from_gene and to_gene do; or gene1 and gene2, unless one of the `ids` is gene3."""
    if marked := _MARKED.fullmatch(f"{folded(name)},{folded(other)}"):
        return not any(folded(each).startswith(marked[1]) for each in ids)
    return are_a_pair(name, other) and points_at(name, other)


def start_with_ends(names: list[str]) -> bool:
    return len(names) > 1 and bool(usual_ends(names[:2]) or are_a_pair(*names[:2]))
