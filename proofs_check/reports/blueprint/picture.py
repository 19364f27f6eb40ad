"""The dependencies as an SVG, with a row for each claim.

Python's proofs and Coq's use some results in opposite orders, so together they have cycles, and
each gets a side. There a claim that is used has a rail, with a dot in the row of each user. The
layout is in whole numbers and measures no font, so it is the same on every machine.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from itertools import count, groupby

from proofs_check.reports import markdown, words
from proofs_check.reports.blueprint import places
from proofs_check.reports.blueprint.entries import Checker, Entry, users

FILE = "dependencies.svg"
CHECKERS: tuple[Checker, ...] = "Python", "Coq"

_SIDE = {"Python": -1, "Coq": 1}
# In pixels. x is 0 in the middle of the names.
_ROW = 20
_LANE = 15
_HALF_NAME = 104
_MARK = _HALF_NAME + 11  # where a square says that the side's checker has a proof
_FIRST_LANE = _MARK + 18
_LETTER = 6  # along a rail
_LEGEND = 104
# Okabe and Ito's colors, which color-blind readers can tell apart.
_COLORS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"
_FILLS = {"holds": "#e2f2e4", "erratum": "#fdeec2"}
_BAD_FILL = "#f8cfcf"
_STYLE = """\
.blueprint text { font: 12px sans-serif; fill: #222; text-anchor: middle }
.blueprint .numbered, .blueprint .heading { font-weight: bold }
.blueprint .rail { stroke-width: 2 }
.blueprint .rail:hover { stroke-width: 5 }
.blueprint .rail text { font-size: 10px; stroke: #fff; stroke-width: 4; paint-order: stroke }
.blueprint a { text-decoration: none }
.blueprint .key { text-anchor: start }
.blueprint a:hover text { text-decoration: underline }"""


@dataclass(frozen=True)
class _Rail:
    used: Entry
    users: Sequence[str]
    top: int
    bottom: int
    lane: int


def svg(entries: Sequence[Entry]) -> str:
    rows, gaps = _rows(entries)
    rails = {checker: _rails(entries, checker, rows) for checker in CHECKERS}
    left, right = (
        _FIRST_LANE + _LANE * max([4, *(rail.lane + 1 for rail in rails[checker])])
        for checker in CHECKERS
    )
    height = max(rows.values()) + _ROW
    box = f'x="{-left}" width="{left + right}"'
    elements = [f"<style>\n{_STYLE}\n</style>", f'<rect {box} height="{height}" fill="#fff"/>']
    for y in list(rows.values())[::2]:
        elements.append(f'<rect {box} y="{y - _ROW // 2}" height="{_ROW}" fill="#f3f4f6"/>')
    elements += _legend()
    for page, (_, bottom) in gaps.items():
        title = _text(0, bottom - 8, page.title, "heading")
        elements.append(f'<a href="{page.file}">{title}</a>')
    for checker in CHECKERS:
        elements += (_rail(rail, checker, rows, list(gaps.values())) for rail in rails[checker])
    elements += (_node(entry, rows[entry.claim.id]) for entry in entries)
    opening = (
        '<svg xmlns="http://www.w3.org/2000/svg" class="blueprint" '
        f'viewBox="{-left} 0 {left + right} {height}" width="{left + right}">'
    )
    return "\n".join([opening, "<title>What rests on what</title>", *elements, "</svg>", ""])


def _rows(entries: Sequence[Entry]) -> tuple[dict[str, int], dict[places.Page, tuple[int, int]]]:
    """The middle of each claim's row, and the top and bottom of the gap above each page's."""
    rows = {}
    gaps = {}
    y = _LEGEND
    for page, group in groupby(entries, key=lambda entry: places.page_of(entry.claim)):
        on_page = list(group)
        # Before a long section, the rails have room to repeat their names.
        gap = 4 * _ROW if len(on_page) > 5 else 3 * _ROW // 2
        gaps[page] = y, y + gap
        y += gap
        for entry in on_page:
            rows[entry.claim.id] = y + _ROW // 2
            y += _ROW
    return rows, gaps


def _rails(entries: Sequence[Entry], checker: Checker, rows: Mapping[str, int]) -> list[_Rail]:
    """Short rails come first, and each takes the innermost lane that is free along its length."""
    spans = []
    for entry in entries:
        using = users(entries, entry.claim.id, checker)
        ys = [rows[id] for id in (entry.claim.id, *using)]
        if using:
            spans.append((entry, using, min(ys), max(ys)))
    rails: list[_Rail] = []
    for entry, using, top, bottom in sorted(spans, key=lambda span: span[3] - span[2]):
        taken = {rail.lane for rail in rails if rail.top <= bottom and top <= rail.bottom}
        lane = next(lane for lane in count() if lane not in taken)
        rails.append(_Rail(entry, using, top, bottom, lane))
    return rails


def _rail(
    rail: _Rail, checker: Checker, rows: Mapping[str, int], gaps: Sequence[tuple[int, int]]
) -> str:
    id = rail.used.claim.id
    side = _SIDE[checker]
    x = side * (_FIRST_LANE + _LANE * rail.lane)
    color = _COLORS[rail.lane % len(_COLORS)]
    parts = [
        f"<title>In {checker}, {id} is used by {', '.join(rail.users)}</title>",
        f'<path d="M{side * _MARK} {rows[id]}H{x}M{x} {rail.top}V{rail.bottom}"/>',
        *(f'<circle cx="{x}" cy="{rows[user]}" r="3"/>' for user in rail.users),
    ]
    for top, bottom in gaps:
        if rail.top < top and bottom < rail.bottom and bottom - top > 2 * _ROW:
            fitting = (bottom - top) // _LETTER
            name = id if len(id) <= fitting else f"{id[: fitting - 1]}…"
            turned = f"translate({x + 3} {(top + bottom) // 2}) rotate(-90)"
            parts.append(f'<text transform="{turned}">{name}</text>')
    return f'<g class="rail" fill="{color}" stroke="{color}">{"".join(parts)}</g>'


def _node(entry: Entry, y: int) -> str:
    claim = entry.claim
    verdict = entry.result.verdict
    said = f"{words.source(claim)}: {verdict}, {markdown.standing(entry.result)}. {claim.text}"
    parts = [
        f"<title>{escape(said)}</title>",
        _box(-_HALF_NAME, y, 2 * _HALF_NAME, _FILLS.get(verdict, _BAD_FILL)),
        _text(0, y + 4, claim.id, "numbered" if claim.is_numbered else ""),
        *(_mark(_SIDE[checker] * _MARK, y, checker in entry.rests_on) for checker in CHECKERS),
    ]
    return f'<a href="{places.address(claim)}">{"".join(parts)}</a>'


def _legend() -> Iterator[str]:
    for k, (name, fill) in enumerate([*_FILLS.items(), ("neither", _BAD_FILL)]):
        yield _box(-_HALF_NAME + 70 * k, 16, 68, fill) + _text(-_HALF_NAME + 70 * k + 34, 20, name)
    for y, is_proved in (42, True), (60, False):
        said = "a proof by that side's checker" if is_proved else "no proof by that checker"
        yield _mark(-_HALF_NAME + 5, y, is_proved) + _text(-_HALF_NAME + 16, y + 4, said, "key")
    for checker in CHECKERS:
        yield _text(_SIDE[checker] * (_MARK + 20), _LEGEND - 4, checker, "heading")


def _box(x: int, y: int, width: int, fill: str) -> str:
    return f'<rect x="{x}" y="{y - 8}" width="{width}" height="16" rx="4" fill="{fill}"/>'


def _mark(x: int, y: int, is_proved: bool) -> str:
    paint = 'fill="#222" stroke="#222"' if is_proved else 'fill="#fff" stroke="#999"'
    return f'<rect x="{x - 4}" y="{y - 4}" width="8" height="8" {paint}/>'


def _text(x: int, y: int, text: str, kind: str = "") -> str:
    classed = f' class="{kind}"' if kind else ""
    return f'<text x="{x}" y="{y}"{classed}>{escape(text)}</text>'
