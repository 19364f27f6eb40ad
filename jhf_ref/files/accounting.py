"""The one place that decides what becomes of anything in a file that was not used.

A reader uses what it can, and returns the rest as `Unused`. Each kind is harmless, and is named in
the report; or stops the run with the options that settle it, unless one of them was given.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from jhf_ref.console.wording import Say, listed
from jhf_ref.errors import InvalidInputError
from jhf_ref.files.options import FileOptions


class Kind(Enum):
    NOTE = auto()  # a column of words, an index, or one that an option passes over
    AMOUNT = auto()  # a column of an edge list that may be its weights
    DISTANCE = auto()  # such a column, whose name says that it is no similarity
    DESCRIPTION = auto()  # a comment or title by which a nameless column may be no weight
    MORE_ENDS = auto()  # a nameless column of an edge list that may hold further targets
    HASH_ROW = auto()  # a line that starts as a comment does, and is shaped like a row
    SYMMETRY = auto()  # a statement that the edges are undirected, against --directed
    DIRECTION = auto()  # a statement that the edges are directed, where some have no reverse
    MIXTURE = auto()  # a statement that some edges are directed and others are not
    TWO_MODES = auto()  # a sign that an id means one thing at one end, and another at the other
    RECORDS = auto()  # what tells apart rows that give the same edge
    RESPONSE = auto()  # a column of an answer that matches none of the labels
    SECOND_ID = auto()  # one of several columns that all hold vertices' ids
    SECOND_CLASS = auto()  # one of several columns that may all hold the classes
    ISOLATED_LABEL = auto()  # the id of a label that is on no edge
    ISOLATED_VERTEX = auto()  # an id that only the answer has
    ORDER = auto()  # a column of ids that would put a matrix's rows in another order


@dataclass(frozen=True)
class Unused:
    """`name` is the thing as the file has it: a column's name, a comment or an id."""

    kind: Kind
    name: str


_NO_WEIGHT = "--no-weight if every edge weighs 1"
_SYMMETRIZE = "--symmetrize max to ignore direction"

# The cause, with {} for the names, and the remedies.
_REFUSALS = {
    Kind.HASH_ROW: (
        "{} may be comments, or rows whose first id starts with # or %",
        "give --hash-ids if they are rows",
        "--no-hash-ids if they are comments",
    ),
    Kind.MORE_ENDS: (
        "{} may hold more targets, as where a row lists all of a vertex's neighbors",
        "write each edge on a row of its own",
        "add a header if it holds something else",
    ),
    Kind.DESCRIPTION: (
        "by {}, the column beside the ends may not hold weights",
        "give --weight COLUMN if it holds similarities",
        _NO_WEIGHT,
    ),
    Kind.SYMMETRY: ("{} says that the edges are undirected", "drop --directed"),
    Kind.AMOUNT: (
        "it is not clear if the weights are in {}",
        "give --weight COLUMN if that holds similarities",
        _NO_WEIGHT,
    ),
    Kind.DISTANCE: (
        "it is not clear if the weights are in {}, which may be distances",
        "turn them into similarities and give --weight COLUMN",
        _NO_WEIGHT,
    ),
    Kind.MIXTURE: (
        "{} marks only some edges as directed",
        f"give {_SYMMETRIZE}",
        "drop that column and list each undirected edge both ways",
    ),
    Kind.DIRECTION: (
        "{} says that the edges are directed",
        "give --directed to keep them so",
        _SYMMETRIZE,
    ),
    Kind.TWO_MODES: (
        "by {}, an id may mean one thing at one end of an edge and another at the other",
        "give --two-mode to keep the two sides apart",
        "--no-two-mode if they are the same vertices",
    ),
    Kind.RECORDS: (
        "by {}, rows that give the same edge are separate records",
        "give --repeats sum to add them up",
        "--repeats once",
    ),
    Kind.RESPONSE: (
        "the columns {} are not named as those of the labels",
        "give --answer-columns with the answer's columns in the labels' order",
        "--ignore COLUMN for one that is no response",
    ),
    Kind.SECOND_ID: ("each of {} may hold the ids", "give --id COLUMN"),
    Kind.SECOND_CLASS: ("each of {} may hold the classes", "give --ignore COLUMN for all but one"),
}
_WARNINGS = {
    Kind.ISOLATED_LABEL: "labeled, but on no edge: {}; such a label reaches no other vertex, so "
    "check its spelling",
    Kind.ORDER: "the matrix is taken in the order of the rows, which is not that of {}",
}
_REMARKS = {
    Kind.ISOLATED_VERTEX: "on no edge, and taken as isolated vertices: {}",
    Kind.NOTE: "not used: {}",
}


def settle(path: Path, unused: Iterable[Unused], options: FileOptions, say: Say) -> None:
    """Refuse the file for what may change its meaning, and name the rest in the report."""
    names: dict[Kind, list[str]] = {}
    for each in unused:
        kind = Kind.NOTE if _is_waived(each.kind, options) else each.kind
        names.setdefault(kind, []).append(each.name)
    for kind, (cause, *remedies) in _REFUSALS.items():
        if kind in names:
            raise InvalidInputError(f"{path}: {cause.format(listed(names[kind]))}", *remedies)
    for kind, found in names.items():
        if kind in _WARNINGS:
            say(f"warning: {path}: {_WARNINGS[kind].format(listed(found))}")
        else:
            say(f"{path}: {_REMARKS[kind].format(listed(found))}")


def _is_waived(kind: Kind, options: FileOptions) -> bool:
    """Whether an option has answered the question that this kind raises."""
    match kind:
        case Kind.AMOUNT | Kind.DISTANCE:
            return bool(options.weight or options.no_weight)
        case Kind.MIXTURE:
            return options.symmetrize is not None
        case Kind.TWO_MODES:
            return options.two_mode is not None
        case Kind.RECORDS:
            return options.repeats is not None
        case _:
            return False
