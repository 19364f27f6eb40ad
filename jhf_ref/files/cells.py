"""What the text of one cell is: a number, a gap, or a name."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from decimal import Decimal

NUMBER = re.compile(r"[-+−]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+−]?\d+)?", re.ASCII)
INFINITY = re.compile(r"(?i)[-+]?inf(inity)?", re.ASCII)
THOUSANDS = {  # by the decimal mark
    "point": re.compile(r"[-+−]?[1-9]\d{0,2}([,\s]\d{3})+(\.\d*)?"),
    "comma": re.compile(r"[-+−]?[1-9]\d{0,2}([.\s]\d{3})+(,\d*)?"),
}
GAPS = frozenset({"", "?", "-", ".", "na", "n/a", "#n/a", "<na>", "nan", "null"})
# Julia and Python write these. In a table of classes they may be names, so they are no `GAPS`.
NO_NUMBER = GAPS | {"missing", "nothing", "none", "-nan"}
_NO_CLASS = ("", "?", "#n/a", "<na>")  # gaps that nobody would name a class by
TRUTHS = {"false": 0.0, "true": 1.0}
ERROR = r"#(REF!|DIV/0!|VALUE!|NAME\?|NUM!|NULL!|SPILL!|CALC!)"
UNSAVED = "\ue000"  # a private character, put before a formula whose value is not in the workbook
INDEX_NAMES = frozenset({"", "unnamed: 0", "...1", "index"})  # what programs call a row's number

_WHOLE = re.compile(r"[-+]?((0|[1-9]\d{0,99})(\.0*)?|\d(\.\d+)?[eE]\+\d\d)", re.ASCII)
_DECIMAL = re.compile(r"[-+]?\d*\.?\d+([eE][-+]?\d{1,3})?")


def visible(text: str) -> str:
    """One form for texts that look alike, whatever their kinds of space and of accent."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def folded(name: str) -> str:
    """A name as it looks, without its letter case."""
    return visible(name).casefold()


def is_gap(cell: str) -> bool:
    """Whether the cell says that its value is missing."""
    return cell.lower() in GAPS


def gaps_among(labels: Collection[str]) -> set[str]:
    """Those of a column's distinct labels that are gaps. Beside +, - is a class."""
    return set(filter(is_gap, labels)) - ({"-"} if "+" in labels else set())


def may_be_a_class(gap: str) -> bool:
    """As NA may, where another kind of gap is beside it."""
    return gap.lower() not in _NO_CLASS


def is_plain(cell: str) -> bool:
    """Whether the cell is a number with no thousands separator, or says that there is none."""
    return bool(NUMBER.fullmatch(cell)) or cell.lower() in NO_NUMBER


def looks_numeric(cell: str) -> bool:
    """Whether the cell is a number under either decimal mark."""
    return any(pattern.fullmatch(cell) for pattern in (NUMBER, *THOUSANDS.values()))


def is_value(cell: str) -> bool:
    """Whether the cell is a number, or a word or an error in place of one."""
    if not cell:
        return False
    is_word = cell.lower() in NO_NUMBER or bool(INFINITY.fullmatch(cell))
    return is_word or cell.startswith("#") or looks_numeric(cell)


def is_whole(cell: str) -> bool:
    return canonical(cell).removeprefix("-").isdecimal()


def canonical(name: str) -> str:
    """Programs write the id or class 2 as 2.0 or +2 as well. But 02 is not 2, nor 1.10 1.1."""
    number = _as_python_writes(name)
    if _WHOLE.fullmatch(number) and Decimal(number) == int(Decimal(number)):
        return str(int(Decimal(number)))
    return visible(name)


def marker_key(cell: str, *, by_value: bool = True) -> str | Decimal:
    """The form in which `--unlabeled` is compared. By value, -1.5 also matches -1,50."""
    number = _as_python_writes(cell)
    return Decimal(number) if by_value and _DECIMAL.fullmatch(number) else folded(canonical(cell))


def counts_rows(cells: Sequence[str], starts: Collection[int] = (0, 1)) -> bool:
    """Whether the cells are 0, 1, 2, ... or 1, 2, 3, ..."""
    return any(all(cell == str(i) for i, cell in enumerate(cells, start)) for start in starts)


def padded(cells: list[str], width: int) -> list[str]:
    return cells + [""] * (width - len(cells))


def _as_python_writes(cell: str) -> str:
    return cell.replace(",", ".").replace("−", "-")
