"""Where an edge list starts, and what its columns are called."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import TypeAlias

from jhf_ref.alignment.ends import are_a_pair
from jhf_ref.console.wording import listed, quoted
from jhf_ref.errors import InvalidInputError
from jhf_ref.files.cells import counts_rows, folded, is_value, looks_numeric, padded, visible
from jhf_ref.files.comments import commented_header, declarations
from jhf_ref.files.edges import vocabulary
from jhf_ref.files.options import FileOptions
from jhf_ref.files.sheets import Sheet
from jhf_ref.files.text import Row, Text, one_worksheet, read_texts
from jhf_ref.validation import refuse_past

MAX_BYTES = 1_000_000_000

_IsVertex: TypeAlias = Callable[[str, int], bool]  # of a cell, and the number of its row
_NAME_THE_ENDS = "head the ends' columns source and target"
_METIS = "the start of a METIS file, which must first be converted to edges"
_MAX_DIGITS = 18  # of a whole number that fits int64
_SORTED_BEYOND_CHANCE = 10  # rows
_MAX_RATIO = 200  # of an edge list to its compressed size. Only repeated rows shrink that far.
_ANY_RATIO_BYTES = 10_000_000


def read_sheet(
    path: Path, options: FileOptions, names: set[str], are_all_known: bool
) -> tuple[Sheet, bool]:
    """The rows of edges, and whether the file names their columns. `names` are known ids."""
    texts = read_texts(path, options, MAX_BYTES)
    if path.is_file() and not texts[0].worksheet:
        most = max(_ANY_RATIO_BYTES, _MAX_RATIO * path.stat().st_size)
        refuse_past(len(texts[0].content), most, f"bytes unpacked from {path}", "give a plain file")
    named = [text for text in texts if any(_names_ends(row.cells, options) for row in text.top)]
    text = one_worksheet(named or [text for text in texts if text.width > 1] or texts, "edges")
    may_have_hashtags = not are_all_known and options.hash_ids is None
    has_hashtags = may_have_hashtags and re.search(rb"#(?<=\w[ \t,;|]#)[^\s#]", text.content)
    text = text.without_comments(lambda word: bool(has_hashtags) or word in names)
    if text.top and re.search(r'\{.*\}"?$', text.top[-1].line):
        text = _with_attribute(text)
    if text.width < 2:
        raise InvalidInputError(f"{path}: its rows do not hold the two ends of an edge")

    def is_vertex(cell: str, row: int) -> bool:
        """Whether it is a known id, or if there may be others, a cell of a later row."""
        if are_all_known or not cell or visible(cell) in names:
            return visible(cell) in names
        word = re.escape(cell.encode())
        pattern = re.compile(rb'%s(?<=[\s,;|"]%s)[\s,;|"]' % (word, word))
        return bool(pattern.search(text.content, text.lines_from(row + 1).tell() - 1))

    commented = _commented_names(text)
    first = _first_edge(text, is_vertex, are_all_known, bool(commented))
    rows = [row.cells[: text.width] for row in text.top[first:]]
    given = _names_above(text, first) or commented
    if not given and text.separator in " \t":
        _refuse_lists_of_targets(path, text.top[first:])
    width = max((i for cells in rows for i, cell in enumerate(cells, 1) if cell), default=0)
    header = given or ["source", "target", *(f"column {i}" for i in range(3, width + 1))]
    top = [padded(cells, len(header))[: len(header)] for cells in rows]
    is_konect = declarations(line for _, line in text.comments).is_konect
    if not (options.ends or is_konect or vocabulary.usual_ends(given)):
        _refuse_other_layouts(path, top, given)
    if not given and not _names_ends(header, options, by_option_only=True):
        header[:2] = "column 1", "column 2"
    words = [i for i in range(len(header)) if not all(is_value(row[i] or "0") for row in top)]
    return Sheet(text, header, text.top[first].number, words), bool(given)


def _names_ends(cells: list[str], options: FileOptions, *, by_option_only: bool = False) -> bool:
    """Whether the cells hold the names in `--ends`, or if that gives none, a usual pair."""
    stated = options.ends.split(",") if options.ends else []
    names = {folded(name) for name in stated if not name.strip().isdecimal()}
    if names:
        return names <= set(map(folded, cells))
    return not by_option_only and bool(vocabulary.usual_ends(cells))


def _is_header(text: Text, cells: list[str]) -> bool:
    """Whether the row names the ends. If spaces separate the cells, a longer one is a title."""
    is_title = text.separator == " " and len(cells) > text.width
    return _names_ends(cells, text.options) and not is_title


def _commented_names(text: Text) -> list[str]:
    """With --no-header, only a comment that names the ends is a header."""

    def is_certain(names: list[str]) -> bool:
        return _names_ends(names, text.options) or are_a_pair(*names[:2])

    names = commented_header(text, text.top[0].number, is_certain)
    return [] if names and text.options.header is False and not is_certain(names) else names


def _with_attribute(text: Text) -> Text:
    """NetworkX's `a b {'weight': 3}` as three cells. As there, an edge with `{}` weighs 1."""
    options = text.options
    name = options.weight or "weight"
    pattern = rb"\{[^{}\n]*?'%s': (?:np\.\w+\()?'?([^ ,')}]*)[^{}\n]*\}" % re.escape(name.encode())
    content = text.content if options.weight else text.content.replace(b"{}", b"1")
    if options.no_weight:
        content = re.sub(rb"\{.*\}", b"1", content)
    content = b"".join(re.split(pattern, content))
    if left := re.search(rb"\{.*", content):
        row = content.count(b"\n", 0, left.start()) + 1
        cause = f"{text.path}, row {row}: {quoted(left[0].decode())} gives no {quoted(name)}"
        raise InvalidInputError(cause, "give --weight NAME or --no-weight")
    text = replace(text, content=content).separated()
    weight = str(text.width) if text.width > 2 else None
    return replace(text, options=replace(options, weight=weight, ends=options.ends or "1,2"))


def _first_edge(text: Text, is_vertex: _IsVertex, are_all_known: bool, has_comment: bool) -> int:
    """Its place among the top rows. Above it are a header, titles or nothing.

    `has_comment` says that a comment names the columns.
    """
    rows = text.top
    are_numbers = list(map(looks_numeric, rows[-1].cells))

    def is_like_an_edge(row: Row) -> bool:
        number, cells, _ = row
        is_title = sum(map(bool, cells)) < 2
        is_pandas_header = not cells[0] and counts_rows(cells[1:], [0])
        if is_title or is_pandas_header:
            return False
        if any(looks_numeric(cell) for cell in compress(cells, are_numbers)):
            return True
        return any(is_vertex(cell, number) for cell in cells[:2])

    for i, row in enumerate(rows[:-1]):
        if is_like_an_edge(row) and len(row.cells) == text.width:
            break
        if _is_header(text, row.cells):
            return i + 1
    first = next((i for i, row in enumerate(rows) if is_like_an_edge(row)), len(rows) - 1)
    full = [i for i in range(first) if len(rows[i].cells) == text.width and all(rows[i].cells[1:])]
    if full and (any(are_numbers) or (are_all_known and len(full) == 1)):
        return first
    if full:  # Among edges of words alone, nothing but the ids tells a header from an edge.
        first = full[0]
        ids = [cell for row in rows[first + 1 :] for cell in row.cells]
        name, other, *_ = rows[first].cells
        if text.options.header is None and vocabulary.plainly_head_ends(name, other, ids):
            return first + 1
    doubt = "a header" if full else _other_meaning(text, rows[first:])
    if doubt and text.options.header is None:
        raise _doubt_of_first_row(text, rows[first], doubt)
    # If a comment is the header, --header has been satisfied, and must not cost an edge.
    if text.options.header and (doubt or not has_comment):
        return min(first + 1, len(rows) - 1)
    return first


def _doubt_of_first_row(text: Text, row: Row, doubt: str) -> InvalidInputError:
    cause = f"{text.path}, row {row.number} ({listed(row.cells, 3)}) may be an edge, or {doubt}"
    if doubt == _METIS:  # Its other rows list neighbors, so skipping this one would misread them.
        return InvalidInputError(cause, "give --no-header if it is an edge", _NAME_THE_ENDS)
    remedies = "give --header to skip it", "--no-header if it is an edge", _NAME_THE_ENDS
    return InvalidInputError(cause, *remedies)


def _other_meaning(text: Text, rows: list[Row]) -> str:
    """What else a first row of whole numbers could be."""
    start, first, _ = rows[0]
    below = [row.cells for row in rows[1:]]
    if not below or not all(cell.isdecimal() and len(cell) <= _MAX_DIGITS for cell in first):
        return ""
    if counts_rows(first, [0]) and _may_be_a_frame(text, below, len(first)):
        return "the header that pandas writes"
    n, *sizes = map(int, first)
    if any(cell.isdecimal() and float(cell) > n for cells in below for cell in cells[:2]):
        return ""
    lines = text.content.rstrip().count(b"\n") + 1 - start
    if n == lines and sizes:
        # METIS has a line for each vertex, and each edge twice, with or without its weight.
        entries = len(text.lines_from(start + 1).read().split())
        if entries in (2 * sizes[0], 4 * sizes[0]):
            return _METIS
    return "the graph's sizes" if sizes in ([lines], [n, lines]) else ""


def _may_be_a_frame(text: Text, below: list[list[str]], width: int) -> bool:
    """Whether 0,1 or 0,1,2 is out of place as the first edge above these rows."""
    is_csv = text.separator != " "
    sources = [cells[0].zfill(_MAX_DIGITS) for cells in below]
    has_weights = width == 3 and (is_csv or all("." in cells[-1] for cells in below))
    is_shuffled = is_csv and len(below) > _SORTED_BEYOND_CHANCE and sources != sorted(sources)
    has_words = not any(looks_numeric(cells[0]) for cells in below)
    return has_weights or is_shuffled or has_words


def _names_above(text: Text, first: int) -> list[str]:
    """The columns' names, if the row above the first edge gives them, and is no mere title."""
    if not first:
        return []
    row = text.top[first - 1]
    rows = text.top[first:]
    names = row.cells
    is_named = _is_header(text, names)
    is_words = sum(map(bool, names)) > 1 and not all(map(str.isdecimal, names))
    if is_words and len(names) == text.width - 1 and row.number + 1 == rows[0].number:
        names = text.below(row)[1]
    if not (is_named or (is_words and len(names) == text.width)):
        return []
    if len(names) > len(row.cells) and not _heads_row_names(text, row, rows):
        raise InvalidInputError(
            f"{text.path}: the header is one cell short, of row names or of weights",
            "give --ends with their names if the first column names the rows",
            "add the name weight if the last column holds the weights",
        )
    return names


def _heads_row_names(text: Text, header: Row, rows: list[Row]) -> bool:
    """Whether a header that is one cell short is R's, which leaves out the first column."""
    if text.options.ends and _names_ends(header.cells, text.options, by_option_only=True):
        return True
    # Rows such as 1,2,9 and 2,3,1 count up too. So the next two cells must be alike, as ends are,
    # and the first set apart: by R's quotes, or as a number before words.
    for row in rows:
        name, source, target, *_ = padded(row.cells, 3)
        written = padded(re.findall(r'"[^"]*"|[^\s,;|]+', row.line), 3)
        is_quoted = [cell.startswith('"') for cell in written]
        is_before_words = name.isdecimal() and not (is_value(source) or is_value(target))
        if not (is_before_words or (is_quoted[0] and is_quoted[1] == is_quoted[2])):
            return False
    return True


def _refuse_lists_of_targets(path: Path, rows: list[Row]) -> None:
    """SIF and lists of neighbors have rows of several lengths. Cutting them would lose edges."""
    lengths = {len(row.cells): row.number for row in reversed(rows) if all(row.cells)}
    if len(lengths) > 1 and max(lengths) > 2:
        short = min(lengths)
        long = max(lengths)
        cause = f"{path}: row {lengths[long]} has {long} cells, and row {lengths[short]} {short}"
        raise InvalidInputError(cause, "write one edge on each row, with the same columns")


def _refuse_other_layouts(path: Path, top: list[list[str]], given: list[str]) -> None:
    """Where the ids are small numbers, these would pass for edges in the first two columns."""
    square = [row[1:] for row in top] if given[:1] == [""] else top
    size = len(square[0])
    is_square = len(top) in (size, size + 1) and all(map(looks_numeric, square[-1]))
    is_symmetric = square[-size:] == [list(x) for x in zip(*square[-size:], strict=False)]
    if is_square and size > 2 and (is_symmetric or (size > 3 and not given)):
        remedies = "save it as .npy, .npz or .mtx", "if it is an edge list, give --ends"
        raise InvalidInputError(f"{path} has the shape of a matrix", *remedies)
    is_counted = size == 3 and len(top) > 1 and counts_rows([row[0] for row in top])
    has_loop = any(row[0] == row[1] for row in top)
    if is_counted and has_loop and not given and all(row[2].isdecimal() for row in top):
        cause = f"{path}: the first column may count the rows"
        raise InvalidInputError(cause, "give --ends 2,3 --no-weight if it does", "else --ends 1,2")
