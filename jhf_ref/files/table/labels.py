"""A table's labels, as amounts or as classes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from jhf_ref.console.wording import quoted, say
from jhf_ref.errors import InvalidInputError
from jhf_ref.files.cells import (
    canonical,
    folded,
    gaps_among,
    looks_numeric,
    marker_key,
    may_be_a_class,
    visible,
)
from jhf_ref.files.numbers import Numbers
from jhf_ref.files.options import TableOptions
from jhf_ref.files.sheets import Sheet
from jhf_ref.validation import Array

_MOST_NUMBERED_CLASSES = 20


@dataclass(frozen=True)
class _Label:
    """One of the column's distinct cells, the first row that has it, and how many do."""

    text: str
    row: int
    count: int
    is_marker: bool  # `--unlabeled` names it.
    is_given: bool


def read_labels(
    sheet: Sheet, column: int, numbers: Numbers, options: TableOptions
) -> tuple[Array, list[str]]:
    """y, and the classes that it indexes, if any: by number if all are numbers, else by name."""
    places, cells = pd.factorize(sheet.column(column))
    distinct = _distinct(list(cells), places, options)
    given = [label for label in distinct if label.is_given]
    gaps = [label for label in distinct if not label.is_given]
    if not given:
        name = quoted(sheet.header[column])
        raise InvalidInputError(f"{sheet.path}: column {name} has no label; label a few rows")
    words = [label for label in given if not looks_numeric(label.text)]
    if words and not options.task and len(given) > 2 * len(words):  # a slip, or "unknown"
        remedies = "correct it", "name it with --unlabeled", "give --task classification"
        raise sheet.fault(words[0].row, column, "is text among numbers", *remedies)
    is_numeric = options.task == "regression" or not words
    if not is_numeric:
        _refuse_doubtful_gaps(sheet, column, gaps)
    if named := [f"{quoted(gap.text)} ({gap.count:,})" for gap in gaps if gap.text]:
        say(f"read as no label: {', '.join(named)}")

    y = np.full(len(distinct), np.nan)
    is_given = np.array([label.is_given for label in distinct])
    values = []
    if is_numeric:
        values = numbers.at(np.array([label.row for label in given]), column).tolist()
        task = options.task or _evident_task(sheet, values, sum(label.count for label in given))
        if task == "regression":
            y[is_given] = values
            return y[places], []
    y[is_given], classes = _classes(sheet, column, given, values, options)
    return y[places], classes


def _distinct(cells: list[str], places: Array, options: TableOptions) -> list[_Label]:
    _, rows, counts = np.unique(places, return_index=True, return_counts=True)
    by_value = options.task != "classification"  # Among classes, 1.1 is not 1.10.
    markers = {marker_key(marker, by_value=by_value) for marker in options.unlabeled or []}
    gaps = gaps_among(cells) - (set(options.classes or []) - {""})
    labels = []
    for cell, row, count in zip(cells, rows.tolist(), counts.tolist(), strict=True):
        is_marker = bool(markers) and marker_key(cell, by_value=by_value) in markers
        is_given = not is_marker and cell not in gaps
        labels.append(_Label(cell, row, count, is_marker, is_given))
    return labels


def _refuse_doubtful_gaps(sheet: Sheet, column: int, gaps: list[_Label]) -> None:
    """With two kinds of gap, one of them may be a class."""
    if len(gaps) < 2:
        return
    for gap in gaps:
        if not gap.is_marker and may_be_a_class(gap.text):
            choices = f"give --class {gap.text}", f"--unlabeled {gap.text}"
            raise sheet.fault(gap.row, column, "may be a class or no label", *choices)


def _evident_task(sheet: Sheet, values: list[float], labels: int) -> str:
    """Whole numbers are codes if they are consecutive or repeat. Many such may be counts too."""
    distinct = set(values)
    is_consecutive = max(distinct) - min(distinct) < len(distinct)
    are_codes = len(distinct) <= max(2, labels / 2) or is_consecutive
    if not (are_codes and all(value.is_integer() for value in distinct)):
        return "regression"
    if len(distinct) > _MOST_NUMBERED_CLASSES:
        cause = f"{sheet.path}: {len(distinct):,} whole numbers as labels may be classes or amounts"
        raise InvalidInputError(cause, "give --task classification or --task regression")
    return "classification"


def _classes(
    sheet: Sheet, column: int, labels: list[_Label], values: list[float], options: TableOptions
) -> tuple[Array, list[str]]:
    """Each label's place among the classes, and those. `values` are the labels, if numbers."""
    texts = [visible(label.text) for label in labels]
    names = list(map(canonical, texts)) if values else texts
    spellings: dict[object, str] = {}
    for label, meaning, name in zip(labels, values or map(folded, texts), names, strict=True):
        earlier = spellings.setdefault(meaning, name)
        if earlier != name and not options.task:
            problem = f"is another spelling of {quoted(earlier)}"
            choices = "spell them alike", "give --task classification to keep both classes"
            raise sheet.fault(label.row, column, problem, *choices)
    keys = np.fromiter(zip(values or texts, names, strict=True), dtype=object)
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    if len(firsts) == 1:
        cause = f"{sheet.path}: every label is {quoted(texts[0])}"
        marker = ["drop --unlabeled if it names a class"] if options.unlabeled else []
        raise InvalidInputError(cause, "label a row of another class", *marker)
    return places, [texts[i] for i in firsts]
