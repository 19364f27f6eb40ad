"""A graph from a list of its edges, in which every column and declaration is accounted for.

`layout` finds the header and the first edge, and `roles` the ends and the weights, with the help
of the names that `vocabulary` knows. `merging` makes one weight of the rows that give an edge.
"""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from jhf_ref.alignment.ends import name_one_kind, words_in
from jhf_ref.console.wording import Say, counted, listed, quoted
from jhf_ref.files.accounting import Kind, Unused, settle
from jhf_ref.files.cells import folded
from jhf_ref.files.comments import Declarations, declarations, may_name_columns
from jhf_ref.files.edges import merging, vocabulary
from jhf_ref.files.edges.layout import read_sheet
from jhf_ref.files.edges.roles import Roles, assign_roles
from jhf_ref.files.matrices import symmetrized
from jhf_ref.files.names import are_numbers, as_words, places_of, word_ids
from jhf_ref.files.numbers import Numbers
from jhf_ref.files.options import FileOptions
from jhf_ref.files.sheets import Sheet
from jhf_ref.validation import Array, Weights
from jhf_ref.validation.weights import ZERO_ROUND_OFF

SECOND_SIDE = "right:"  # put before its ids, where the two sides of a two-mode graph share any

_DIRECTED = {"directed"}
_TRUE = {"true", "yes", "1"}
_BEYOND_CHANCE = 20  # rows


@dataclass(frozen=True, eq=False)
class EdgeList:
    """`places` has a row for each of the two ends, with each row's place among the `ids`.

    `edges` is over the same ids, with each edge once. `remarks` are lines for the report.
    """

    sheet: Sheet
    roles: Roles
    options: FileOptions
    ids: Array
    places: Array
    edges: sparse.coo_array
    is_two_mode: bool
    remarks: list[str]

    @property
    def second_side(self) -> Array:
        """The mask of the ids that are on the second side of a two-mode graph."""
        mask = np.zeros(len(self.ids), dtype=bool)
        mask[self.places[1]] = self.is_two_mode
        return mask

    @property
    def naming(self) -> list[str]:
        """How another file is to write the ids, if not as this one does."""
        example = str(self.ids[self.places[1, 0]])
        is_renamed = self.is_two_mode and example.startswith(SECOND_SIDE)
        return [f"write the second end's ids as {quoted(example)}"] if is_renamed else []

    def refuse_ids(self, faulty: Array, problem: str, *remedies: str) -> None:
        """Refuse the first cell that holds one of the ids that the mask marks."""
        if faulty.all() and len(self.roles.others) > 1:
            others = listed([self.sheet.header[i] for i in self.roles.others])
            remedies = (f"give --ends if the ends are two of {others}", *remedies)
        if faulty.any():
            for end, places in zip(self.roles.ends, self.places, strict=True):
                self.sheet.refuse_where(faulty[places], end, problem, *remedies)

    def isolated(self, ids: Array, kind: Kind) -> list[Unused]:
        """Those of another file's ids that no edge of positive weight joins to another vertex."""
        edges = self.edges
        joins = (edges.row != edges.col) & (edges.data > 0)
        is_joined = np.zeros(len(self.ids), dtype=bool)
        is_joined[edges.row[joins]] = True
        is_joined[edges.col[joins]] = True
        return [Unused(kind, str(name)) for name in ids[places_of(ids, self.ids[is_joined]) < 0]]

    def matrix(self, vertices: Array, say: Say) -> Weights:
        """W in the order of `vertices`, which hold all the `ids`."""
        n = len(vertices)
        place = places_of(self.ids, vertices).astype(np.int32)
        ends = place[self.edges.row], place[self.edges.col]
        W = sparse.csr_array((self.edges.data, ends), (n, n))
        say(self._summary(n))
        for line in self.remarks:
            say(line)
        return W if self.options.directed else symmetrized(W, self.options.symmetrize or "max")

    def _summary(self, n: int) -> str:
        sheet = self.sheet
        options = self.options
        source, target = (quoted(sheet.header[end]) for end in self.roles.ends)
        weight = "1" if self.roles.weight is None else quoted(sheet.header[self.roles.weight])
        if merging.is_one_way(options):
            edges = f"{counted(self.edges.nnz, 'directed edge')} on {n:,} vertices"
            ends = f"from {source} to {target}"
        else:
            edges = f"{counted(self.edges.nnz, 'undirected edge')} on {n:,} vertices"
            ends = f"between {source} and {target}"
        clauses = [f"{edges}, from row {sheet.lines[0]} on, {ends}, with weight {weight}"]
        if repeats := len(sheet) - self.edges.nnz:
            how = "repeated" if merging.is_one_way(options) else "repeated or reversed"
            counts = "adds up" if options.repeats == "sum" else "counts once"
            clauses.append(f"an edge that is {how} {counts} ({counted(repeats)}; see --repeats)")
        if options.symmetrize:
            clauses.append(f"each weight is the {options.symmetrize} of its two directions")
        return f"{sheet.path}: {'; '.join(clauses)}"


def read_edges(
    path: Path, options: FileOptions, known: Array | None = None, *, are_all_known: bool = False
) -> EdgeList:
    """`known` are ids from another file. A row that holds one is no header, title or comment."""
    names = word_ids(known)
    sheet, has_header = read_sheet(path, options, names, are_all_known)
    declared = declarations(_remarks_in(sheet))
    roles = assign_roles(sheet, has_header, declared.is_konect)
    ids, places = sheet.ids(roles.ends, as_written=bool(names))
    remarks = _doubts_on_weight(sheet, roles)
    unused = list(roles.unused)

    is_two_mode = bool(declared.is_konect and declared.two_modes)
    if options.two_mode is not None:
        is_two_mode = options.two_mode
    if _sides_share_ids(places):
        if is_two_mode:
            ids, places = _kept_apart(ids, places)
            example = quoted(ids[places[1, 0]])
            remarks.append(f"{path}: two modes; the second end's ids are written as {example}")
        else:
            unused += _signs_of_two_modes(sheet, roles, declared, ids, places, has_header)

    weights = _weights(sheet, roles, places)
    if not (has_header or sheet.text.options.weight or (weights == 1).all()):
        unused += _signs_of_no_weight(sheet, declared)
    rows = merging.Rows(sheet, roles, options, places, weights)
    unused += _signs_of_direction(sheet, roles, declared, rows)
    unused += rows.distinctions(declared.multigraph)
    settle(path, unused, options, remarks.append)
    return EdgeList(sheet, roles, options, ids, places, rows.merged(), is_two_mode, remarks)


def _remarks_in(sheet: Sheet) -> list[str]:
    """The file's comments, and any title above its header."""
    above = [row for row in sheet.text.top if row.number < sheet.start]
    titles = [row.line for row in above if not set(row.cells) <= set(sheet.header)]
    return [line for _, line in sheet.text.comments] + titles


def _weights(sheet: Sheet, roles: Roles, places: Array) -> Array:
    column = roles.weight
    if column is None:
        return np.ones(len(sheet))
    weights = Numbers(sheet, [column]).column(column)
    remedies = "give the edge a weight", "remove it", "give --no-weight to drop all the weights"
    sheet.refuse_where(np.isnan(weights), column, "is a gap", *remedies)
    if weights.min() >= 0:
        return weights
    # As in a matrix, round-off is judged beside the strongest edge of each end.
    peaks = np.zeros(places.max() + 1)
    for end in places:
        np.maximum.at(peaks, end, weights)
    is_negative = weights < -ZERO_ROUND_OFF * peaks[places].min(axis=0)
    sheet.refuse_where(is_negative, column, "is negative; a weight is a similarity, at least 0")
    return np.maximum(weights, 0)


def _doubts_on_weight(sheet: Sheet, roles: Roles) -> list[str]:
    if roles.weight is None or not vocabulary.is_distance(sheet.header[roles.weight]):
        return []
    name = quoted(sheet.header[roles.weight])
    return [f"warning: {name} is taken as a similarity, so a larger value is a stronger edge"]


def _signs_of_no_weight(sheet: Sheet, declared: Declarations) -> list[Unused]:
    """A nameless third column is the weight, unless a comment or a title may call it otherwise."""
    if declared.unweighted:
        return [Unused(Kind.DESCRIPTION, declared.unweighted)]
    if declared.is_konect or sheet.text.options.header is False:
        return []
    for line in _remarks_in(sheet):
        words = words_in(line)
        is_header = may_name_columns(line, vocabulary.start_with_ends)
        names_weight = any(map(vocabulary.is_weight, words))
        if any(map(vocabulary.is_distance, words)) or (is_header and not names_weight):
            return [Unused(Kind.DESCRIPTION, line)]
    return []


def _sides_share_ids(places: Array) -> bool:
    is_first = np.zeros(places.max() + 1, dtype=bool)
    is_first[places[0]] = True
    return bool(is_first[places[1]].any())


def _kept_apart(ids: Array, places: Array) -> tuple[Array, Array]:
    """The ids and places, with ids of their own for the second side."""
    first, first_places = np.unique(places[0], return_inverse=True)
    second, second_places = np.unique(places[1], return_inverse=True)
    names = as_words(ids)
    apart = np.concatenate([names[first], SECOND_SIDE + names[second]])
    return apart, np.array([first_places, len(first) + second_places])


def _signs_of_two_modes(
    sheet: Sheet, roles: Roles, declared: Declarations, ids: Array, places: Array, has_header: bool
) -> list[Unused]:
    """A name at both ends is one thing, but user 3 need not be item 3."""
    if declared.two_modes:
        return [Unused(Kind.TWO_MODES, declared.two_modes)]
    names = [sheet.header[end] for end in roles.ends]
    if not has_header or name_one_kind(*names):
        return []
    sources, targets = places.astype(np.int64)
    if are_numbers(ids):
        # Two separate numberings hardly ever put the lower number at the same end of many edges.
        is_rising = ids[sources] < ids[targets]
        is_falling = ids[sources] > ids[targets]
        if len(sheet) >= _BEYOND_CHANCE and (is_rising.all() or is_falling.all()):
            return []
    elif not all(map(str.isdecimal, ids[np.intersect1d(sources, targets)])):
        return []
    is_symmetric = np.isin(sources * len(ids) + targets, targets * len(ids) + sources).all()
    if is_symmetric and vocabulary.usual_ends(names):  # the entries of a matrix, by row and col
        return []
    return [Unused(Kind.TWO_MODES, name) for name in names]


def _signs_of_direction(
    sheet: Sheet, roles: Roles, declared: Declarations, rows: merging.Rows
) -> list[Unused]:
    """A comment, or a column such as Gephi's Type. It is harmless if every edge has a reverse."""
    sign = declared.directed
    contrary = declared.undirected
    is_mixed = False
    for column in roles.others:
        name = folded(sheet.header[column])
        if re.fullmatch(r"(is.?)?directed", name):
            marks = _TRUE
        elif any(folded(row[column]) in ("directed", "undirected") for row in sheet.top):
            marks = _DIRECTED
        else:
            continue
        values = {folded(cell) for cell in set(sheet.column(column))}
        if values & marks:
            sign = sheet.header[column]
            is_mixed = not values <= marks
        else:
            contrary = sheet.header[column]
    is_contradicted = bool(contrary) and rows.options.directed
    if not (sign or is_contradicted) or rows.all_have_reverses():
        return []
    if not sign:
        return [Unused(Kind.SYMMETRY, contrary)]
    if is_mixed:
        return [Unused(Kind.MIXTURE, sign)]
    return [] if merging.is_one_way(rows.options) else [Unused(Kind.DIRECTION, sign)]
