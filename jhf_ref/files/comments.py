"""What a file's comments say about it: the names of its columns, and the kind of its graph."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from jhf_ref.files.cells import is_value
from jhf_ref.files.text import Text

_KONECT = re.compile(r"%\s*(sym|asym|bip)\b\s*(\w*).*")
_KONECT_MULTIGRAPHS = ("positive", "multi")  # how the second word starts, if edges may repeat
_NEGATED = r"(?<!not )(?<!non-)"
_DIRECTED = re.compile(rf"(?i){_NEGATED}\b(directed|digraph)\b(?!\W*(false|no|0)\b)")
_UNDIRECTED = re.compile(rf"(?i){_NEGATED}\bundirected\b(?!\W*(false|no|0)\b)")
_UNWEIGHTED = re.compile(rf"(?i){_NEGATED}\bunweighted\b(?!\W*(false|no|0)\b)")
_TWO_MODES = re.compile(rf"(?i){_NEGATED}\b(bipartite|(two|2).?mode)\b(?!\W*(false|no|0)\b)")
_MULTIGRAPH = re.compile(rf"(?i){_NEGATED}\bmulti.?(di)?graph\b(?!\W*(false|no|0)\b)")
_LEAD = re.compile(r"(?i)^[#%/;!*\s-]*((columns?|fields?|format|header)\s*:)?\s*")
_PROSE = re.compile(
    r"(?i)(?<!\S)(the|of|by|my|our|for|in|on|with|and|is|this|graph|network|edges|(edge)?list"
    r"|data|file|(un)?weighted|(un)?directed|generated|exported|created|example|comment)(?!\S)"
    r"|[:=!?]|\.$"
)
_SENTENCE = re.compile(r"[A-Z][a-z]*( +[a-z]+)+")


@dataclass(frozen=True)
class Declarations:
    """Each is the comment that says so, or empty. KONECT's first line also fixes the columns."""

    directed: str = ""
    undirected: str = ""
    unweighted: str = ""
    two_modes: str = ""
    multigraph: str = ""
    is_konect: bool = False


def declarations(comments: Iterable[str]) -> Declarations:
    lines = [line.strip() for line in comments]
    for line in lines:
        if konect := _KONECT.fullmatch(line):
            return Declarations(
                directed=line if konect[1] == "asym" else "",
                undirected=line if konect[1] == "sym" else "",
                unweighted=line if konect[2] == "unweighted" else "",
                two_modes=line if konect[1] == "bip" else "",
                multigraph=line if konect[2].startswith(_KONECT_MULTIGRAPHS) else "",
                is_konect=True,
            )
    return Declarations(
        directed=next(filter(_DIRECTED.search, lines), ""),
        undirected=next(filter(_UNDIRECTED.search, lines), ""),
        unweighted=next(filter(_UNWEIGHTED.search, lines), ""),
        two_modes=next(filter(_TWO_MODES.search, lines), ""),
        multigraph=next(filter(_MULTIGRAPH.search, lines), ""),
    )


def commented_header(text: Text, start: int, is_certain: Callable[[list[str]], bool]) -> list[str]:
    """The names in the last comment above row `start` that has one for each column.

    Unless they are certain to be a header, the comment must not read as prose.
    """
    for number, comment in reversed(text.comments):
        line = _LEAD.sub("", comment).strip()
        names = _split(line)
        if number > start or len(names) != text.width or _KONECT.fullmatch(comment):
            continue
        has_only_words = all(re.search(r"\w", name) and not is_value(name) for name in names)
        if is_certain(names) or (has_only_words and not _is_prose(line)):
            return names
    return []


def may_name_columns(comment: str, is_certain: Callable[[list[str]], bool]) -> bool:
    """Whether it reads as three names or more, which may each have several words."""
    line = _LEAD.sub("", comment).strip()
    names = _split(line)
    if len(names) < 3 or not all(names):
        return False
    is_title = line[0].isupper() and names == line.split(" ")
    return is_certain(names) or not (is_title or _is_prose(line) or any(map(is_value, names)))


def _is_prose(line: str) -> bool:
    return "\t" not in line and bool(_PROSE.search(line) or _SENTENCE.fullmatch(line))


def _split(line: str) -> list[str]:
    """A typed comment need not have the separator of the rows below it."""
    separator = next((each for each in "\t;|," if each in line), None)
    return [name.strip().strip('"') for name in line.split(separator)]
