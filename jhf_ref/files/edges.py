"""An undirected graph from a list of its edges, in which every column is accounted for."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np
from scipy import sparse

from jhf_ref.alignment.names import WEIGHT_NAME
from jhf_ref.errors import InvalidInputError
from jhf_ref.files.options import FileOptions
from jhf_ref.files.sheets import INDEX_NAMES, Sheet, column_named, looks_numeric, padded, places_of
from jhf_ref.files.text import Row, Text, counts_rows, one_worksheet, read_texts
from jhf_ref.files.wording import Say, counted, folded, listed, quoted, visible
from jhf_ref.validation import Array, Weights

MAX_BYTES = 1_000_000_000

_ENDS = ("source target", "from to", "src dst", "node1 node2", "i j", "u v", "row col")
_SOURCE = re.compile("source|from|src|fromnodeid|node1|i|u|row")  # in a comment
_COUNTERS = INDEX_NAMES | {"id", "edge", "edge_id"}
_NOT_WEIGHTS = _COUNTERS | {"key", "type", "label", "name", "timeset"}
# The last few are what pandas, R, MATLAB and Julia call a third column that was given no name.
_WEIGHT = re.compile(rf"{WEIGHT_NAME.pattern}|data|[svx2]|(v|var|x|column ?)3")
_ROUND_OFF = 2.0**-26  # between the two directions of an edge, as `checked_weights` allows
_NAME_THE_ENDS = "head the ends' columns source and target"


class EdgeList:
    """`places` has a row for each of the two `ends`, with each edge's place among the `ids`."""

    def __init__(self, sheet: Sheet, ends: list[int], weight: int | None) -> None:
        self.sheet = sheet
        self.ends = ends
        self.weight = weight
        self.weights = np.ones(len(sheet))
        if weight is not None:
            self.weights = sheet.numbers(weight, sheet.decimal_mark([weight]))
            remedies = "give the edge a weight", "remove it", "give --no-weight"
            sheet.refuse_where(np.isnan(self.weights), weight, "is a gap", *remedies)
            problem = "is negative; a weight is a similarity, at least 0"
            sheet.refuse_where(self.weights < 0, weight, problem)
        self.ids, self.places = sheet.ids(ends)

    def refuse_ids(self, faulty: Array, problem: str, *remedies: str) -> None:
        """Refuse the first cell that holds one of the ids that the mask marks."""
        for end, places in zip(self.ends, self.places, strict=True) if faulty.any() else ():
            self.sheet.refuse_where(faulty[places], end, problem, *remedies)

    def matrix(self, vertices: Array, say: Say) -> Weights:
        """W in the order of `vertices`. An edge may be repeated or reversed, with its weight."""
        n, sheet, weights = len(vertices), self.sheet, self.weights
        i, j = places_of(self.ids, vertices).astype(np.int32)[self.places]
        i, j = np.minimum(i, j), np.maximum(i, j)
        upper = sparse.csr_array((weights, (i, j)), (n, n))
        if repeats := len(i) - upper.nnz:
            order = np.argsort(pairs := i.astype(np.int64) * n + j)
            starts = np.flatnonzero(np.diff(pairs[order], prepend=-1))
            first = np.minimum.reduceat(order, starts)  # each edge's first row, in CSR order
            earlier = np.repeat(first, np.diff(starts, append=len(i)))
            differs = abs(weights[order] - weights[earlier]) > _ROUND_OFF * weights[earlier]
            if self.weight is not None and differs.any():
                at = differs.argmax()
                problem = f"differs from this edge's weight in row {sheet.lines[earlier[at]]}"
                raise sheet.fault(order[at], self.weight, problem, "give it one: it is undirected")
            upper.data = weights[first]
        source, target = (quoted(sheet.header[end]) for end in self.ends)
        weight = "1" if self.weight is None else quoted(sheet.header[self.weight])
        once = f"; an edge that is repeated or reversed counts once ({counted(repeats)})"
        say(
            f"{sheet.path}: {counted(upper.nnz, 'undirected edge')} on {n:,} vertices, from row "
            f"{sheet.lines[0]} on, between {source} and {target}, with weight {weight}"
            + (once if repeats else "")
        )
        return upper.maximum(upper.T).tocsr()


def read_edges(
    path: Path, options: FileOptions, known: Array | None = None, *, are_all_known: bool = False
) -> EdgeList:
    """`known` are ids from another file. A row that holds one is no header, title or comment."""
    if options.weight and options.no_weight:
        raise InvalidInputError("give --weight or --no-weight, not both")
    texts = read_texts(path, options, MAX_BYTES)
    named = [text for text in texts if any(_named_ends(row.cells, options) for row in text.top)]
    text = one_worksheet(named or [text for text in texts if text.width > 1] or texts, "edges")
    names = set(known) if known is not None and known.dtype == object else set()

    def is_vertex(cell: str, row: int) -> bool:
        """Whether it is a known id, or if there may be others, a cell of a later row."""
        if are_all_known or not cell or visible(cell) in names:
            return visible(cell) in names
        word = re.escape(cell.encode())
        pattern = re.compile(rb'%s(?<=[\s,;|"]%s)[\s,;|"]' % (word, word))
        return bool(pattern.search(text.content, text.lines_from(row + 1).tell() - 1))

    has_tags = not are_all_known and re.search(rb"#(?<=\w[ \t,;|]#)[^\s#]", text.content)
    text = text.without_comments(lambda word: bool(has_tags) or word in names)
    if text.top and re.search(r'\{.*\}"?$', text.top[-1].line):
        text = _with_attribute(text)
    if text.width < 2:
        raise InvalidInputError(f"{path}: its rows do not hold the two ends of an edge")
    first = _first_edge(text, is_vertex, are_all_known)
    rows = [row.cells[: text.width] for row in text.top[first:]]
    given = _given_names(text, first)
    last = max((i for cells in rows for i, cell in enumerate(cells, 1) if cell), default=0)
    header = given or ["source", "target", *(f"column {i}" for i in range(3, last + 1))]
    top = [padded(cells, len(header))[: len(header)] for cells in rows]
    ends, weight = _roles(text, header, top, bool(given))
    are_words = names or not all(looks_numeric(row[end]) for row in top for end in ends)
    sheet = Sheet(text, header, text.top[first].number, ends if are_words else ())
    return EdgeList(sheet, ends, weight)


def _named_ends(cells: list[str], options: FileOptions) -> list[int]:
    names = list(map(folded, cells))
    pairs = [options.ends.split(",")] if options.ends else map(str.split, _ENDS)
    ends = next((pair for pair in pairs if set(map(folded, pair)) <= set(names)), [])
    return sorted({names.index(folded(end)) for end in ends})


def _is_header(text: Text, cells: list[str]) -> bool:
    """Whether the row names the ends. If spaces separate the cells, a longer one is a title."""
    is_title = text.separator == " " and len(cells) > text.width
    return bool(_named_ends(cells, text.options)) and not is_title


def _with_attribute(text: Text) -> Text:
    """NetworkX's `a b {'weight': 3}` as three cells. As there, an edge with `{}` weighs 1."""
    options, name = text.options, text.options.weight or "weight"
    pattern = rb"\{[^{}\n]*?'%s': (?:np\.\w+\()?'?([^ ,')}]*)[^{}\n]*\}" % re.escape(name.encode())
    content = text.content if options.weight else text.content.replace(b"{}", b"1")
    if options.no_weight:
        content = re.sub(rb"\{.*\}", b"1", content)
    content = b"".join(re.split(pattern, content))
    if left := re.search(rb"\{.*", content):
        row = content.count(b"\n", 0, left.start()) + 1
        cause = f"{text.path}, row {row}: {quoted(left[0].decode())} gives no {quoted(name)}"
        raise InvalidInputError(cause, "give --weight NAME or --no-weight")
    return replace(text, options=replace(options, weight=None), content=content).separated()


def _first_edge(text: Text, is_vertex: Callable[[str, int], bool], are_all_known: bool) -> int:
    """Its place among the top rows. Above it are a header, titles or nothing."""
    rows, width = text.top, text.width
    are_numbers = list(map(looks_numeric, rows[-1].cells))

    def is_like_an_edge(row: Row) -> bool:
        number, cells, _ = row
        if sum(map(bool, cells)) < 2 or (not cells[0] and counts_rows(cells[1:], [0])):
            return False  # a title, or the header that pandas writes over an index
        if any(looks_numeric(cell) for cell in compress(cells, are_numbers)):
            return True
        return any(is_vertex(cell, number) for cell in cells[:2])

    for i, row in enumerate(rows[:-1]):
        if is_like_an_edge(row) and len(row.cells) == width:
            break
        if _is_header(text, row.cells):
            return i + 1
    first = next((i for i, row in enumerate(rows) if is_like_an_edge(row)), len(rows) - 1)
    full = [i for i in range(first) if len(rows[i].cells) == width and all(rows[i].cells[1:])]
    if full and (any(are_numbers) or (are_all_known and len(full) == 1)):
        return first
    # Among edges of words alone, nothing but the ids tells a header from an edge.
    first, doubt = (full[0], "a header") if full else (first, _other_meaning(text, rows[first:]))
    if doubt and text.options.header is None:
        cause = f"{text.path}, row {rows[first].number} ({listed(rows[first].cells, 3)})"
        remedies = "give --header to skip it", "--no-header if it is an edge", _NAME_THE_ENDS
        raise InvalidInputError(f"{cause} may be an edge, or {doubt}", *remedies)
    return min(first + bool(text.options.header), len(rows) - 1)


def _other_meaning(text: Text, rows: list[Row]) -> str:
    """What else a first row of whole numbers could be."""
    (start, first, _), below = rows[0], [row.cells for row in rows[1:]]
    if not below or not all(cell.isdecimal() and len(cell) < 19 for cell in first):
        return ""
    sources, is_csv = [cells[0].zfill(20) for cells in below], text.separator != " "
    has_weights = len(first) == 3 and (is_csv or all("." in cells[-1] for cells in below))
    is_shuffled = is_csv and len(below) > 10 and sources != sorted(sources)
    has_words = not any(looks_numeric(cells[0]) for cells in below)
    if counts_rows(first, [0]) and (has_weights or is_shuffled or has_words):
        return "the header that pandas writes"
    n, *sizes = map(int, first)
    if any(cell.isdecimal() and float(cell) > n for cells in below for cell in cells[:2]):
        return ""
    lines = text.content.rstrip().count(b"\n") + 1 - start
    entries = len(text.lines_from(start + 1).read().split()) if n == lines and sizes else 0
    if entries and entries in (2 * sizes[0], 4 * sizes[0]):
        return "the start of a METIS file, which must first be converted to edges"
    return "the graph's sizes" if sizes in ([lines], [n, lines]) else ""


def _given_names(text: Text, first: int) -> list[str]:
    """The columns' names, from the row above the first edge or from a comment, if there are any."""
    rows, width, options = text.top[first:], text.width, text.options
    row = text.top[first - 1] if first else Row(0, [], "")
    above, is_named = row.cells, _is_header(text, row.cells)
    is_words = sum(map(bool, above)) > 1 and not all(map(str.isdecimal, above))
    if is_words and len(above) == width - 1 and row.number + 1 == rows[0].number:
        above = text.below(row)[1]
    if not (is_named or (is_words and len(above) == width)):
        above = []  # a title
    if len(above) > len(row.cells):
        is_r = row.line.startswith('"') or is_named or counts_rows([r.cells[0] for r in rows], [1])
        is_r &= not any(r.cells[0] == "0" or re.search(r"\d[.,]\d", r.cells[-1]) for r in rows)
        if not (is_r or options.ends or any(_WEIGHT.fullmatch(folded(name)) for name in above)):
            cause = f"{text.path}: the header is one cell short, of row names or of weights"
            raise InvalidInputError(cause, "give --ends if the first column names the rows")
    for number, line in [] if above else reversed(text.comments):
        names = [name.strip() for name in line.lstrip("#% ").split(text.separator.strip() or None)]
        is_header = _named_ends(names, options) or _SOURCE.fullmatch(folded("".join(names[:1])))
        if is_header and number < rows[0].number and len(names) == width:
            return names
    return above


def _refuse_other_layouts(path: Path, top: list[list[str]], given: list[str]) -> None:
    """Where the ids are small numbers, these would pass for edges in the first two columns."""
    square = [row[1:] for row in top] if given[:1] == [""] else top
    size = len(square[0])
    is_square = len(top) in (size, size + 1) and all(map(looks_numeric, square[-1]))
    is_symmetric = square[-size:] == [list(x) for x in zip(*square[-size:], strict=False)]
    if is_square and size > 2 and (is_symmetric or (size > 3 and not given)):
        remedies = "save it as .npy, .npz or .mtx", f"if it is an edge list, {_NAME_THE_ENDS}"
        raise InvalidInputError(f"{path} has the shape of a matrix", *remedies)
    is_counted = size == 3 and len(top) > 1 and counts_rows([row[0] for row in top])
    has_loop = any(row[0] == row[1] for row in top)
    if is_counted and has_loop and not given and all(row[2].isdecimal() for row in top):
        raise InvalidInputError(f"{path}: the first column may count the rows", _NAME_THE_ENDS)


def _roles(
    text: Text, header: list[str], top: list[list[str]], is_given: bool
) -> tuple[list[int], int | None]:
    """The columns of the ends, and that of the weights."""
    path, options = text.path, text.options
    names, columns = list(map(folded, header)), list(map(set, zip(*top, strict=True)))
    ends = _named_ends(header, options)
    if options.ends and len(ends) != 2:
        raise InvalidInputError(f"--ends must name two of the columns {listed(header)} of {path}")
    if not (ends and (is_given or options.ends)):
        _refuse_other_layouts(path, top, header if is_given else [])
    free = [i for i, name in enumerate(names) if name not in {*_COUNTERS, "weight"}]
    if options.weight or "weight" in names:
        weights = [column_named(path, header, options.weight or "weight")]
    else:
        others = [i for i in free if i not in (ends or free[:2]) and names[i] not in _NOT_WEIGHTS]
        named = [i for i in others if _WEIGHT.fullmatch(names[i])]
        numeric = [i for i in others if not is_given or re.search(r"\d", "".join(columns[i]))]
        weights = sorted({*named, *numeric})
        if (len(weights) > 1 or weights != named) and not options.no_weight:
            doubted = listed([header[i] for i in weights])
            raise InvalidInputError(
                f"{path}: it is not clear if the weights are in {doubted}",
                "give --weight COLUMN or --no-weight",
                *["if it is a matrix, save it as .npy, .npz or .mtx"] * (len(weights) > 1),
            )
    free = [i for i in free if i not in weights]
    if not ends and len(free) > 2:  # The second and the third may look like the ends too.
        first, second, third = (all(map(str.isdecimal, columns[i])) for i in free[:3])
        if (second == third and (first or second)) or columns[free[1]] & columns[free[2]]:
            doubted = listed([header[i] for i in free])
            cause = f"{path}: it is not clear which of {doubted} are the ends"
            raise InvalidInputError(cause, "give --ends COLUMN,COLUMN", _NAME_THE_ENDS)
    ends = ends or (free[:2] if len(free) > 1 else [0, 1])
    return ends, weights[0] if weights and not options.no_weight else None
