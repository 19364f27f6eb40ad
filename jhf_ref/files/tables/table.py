"""Read the user's table: which column is the label, which the id, and which the features."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from jhf_ref.errors import InvalidInputError
from jhf_ref.files.tables.cells import DecimalMark, Numbers, numeric_columns
from jhf_ref.files.tables.features import feature_columns, holds_words, read_features
from jhf_ref.files.tables.labels import Labels, Task, read_labels
from jhf_ref.files.tables.readings import readings
from jhf_ref.files.tables.sheets import Sheet, find_sheet
from jhf_ref.files.tables.summaries import refuse_summary_rows
from jhf_ref.files.tables.wording import Say, listed, quoted, visible
from jhf_ref.validation import Array


@dataclass(frozen=True)
class Table:
    """`X` has no gaps left, and is empty if the graph is given directly."""

    sheet: Sheet
    id_column: int | None
    ids: list[str]
    labels: Labels
    feature_names: list[str]
    X: Array

    def row_with_id(self, wanted: str) -> int:
        rows = [row for row, name in enumerate(self.ids) if visible(name) == visible(wanted)]
        if len(rows) != 1:
            raise InvalidInputError(
                f"{len(rows) or 'no'} rows have the id {quoted(wanted)}; "
                f"the ids are {listed(self.ids, 3)}"
            )
        return rows[0]

    def rows_by_id(self) -> dict[str, int]:
        """Each id's row, if every row has an id of its own."""
        rows: dict[str, int] = {}
        for row, name in enumerate(map(visible, self.ids)):
            if self.id_column is not None and (not name or name in rows):
                problem = "is not an id of this row alone; edges need one for each row (see --id)"
                raise self.sheet.fault(row, self.id_column, problem)
            rows[name] = row
        return rows


def read_table(
    path: Path,
    label: str,
    say: Say,
    *,
    id_name: str | None = None,
    ignore: Sequence[str] = (),
    unlabeled: Sequence[str] = (),
    task: Task | None = None,
    encoding: str = "utf-8",
    decimal: DecimalMark | None = None,
    worksheet: str | None = None,
    one_hot: bool = False,
    needs_features: bool = True,
    needs_ids: bool = False,
) -> Table:
    """Read and check the whole table as the options of `jhf solve` say, and `say` what it holds."""
    sheet = find_sheet(path, readings(path, encoding, worksheet), label)
    y_column = sheet.index(label)
    ignored = {
        column
        for names in ignore
        for column in sheet.columns_named(names) or map(sheet.index, names.split(","))
    }
    id_column = _id_column(sheet, id_name, ignored | {y_column}, needs_ids)
    if y_column == id_column or y_column in ignored:
        raise InvalidInputError(f"{quoted(label)} is the label: drop it from --id, --ignore")
    others = [i for i in range(len(sheet.header)) if i not in {y_column, id_column, *ignored}]
    numeric, encoded = feature_columns(sheet, others, one_hot, say) if needs_features else ([], [])
    for column in (y_column, *numeric, *encoded, *([] if id_column is None else [id_column])):
        sheet.refuse_broken_cells(column)
    numbers = Numbers.of(sheet, numeric + numeric_columns(sheet, [y_column]), decimal)
    labels = read_labels(numbers, y_column, unlabeled, task, say)
    counted = [str(row + 1) for row in range(len(sheet.rows))]
    ids = counted if id_column is None else sheet.column(id_column)
    if needs_features:
        names, X = read_features(numbers, numeric, encoded, id_column, say)
    else:
        names, X = [], np.empty((0, 0))
        refuse_summary_rows(sheet, labels.numbers[:, None], by_name_only=True)
    return Table(sheet, id_column, ids, labels, names, X)


def _id_column(sheet: Sheet, name: str | None, taken: set[int], needs_ids: bool) -> int | None:
    """Without `name`: a column called id, or a first one that is nameless or has distinct names."""
    if name is not None:
        return sheet.index(name)
    filled = [i for i in range(len(sheet.header)) if any(row.cells[i] for row in sheet.rows)]
    first = [i for i in filled[:1] if not sheet.header[i] or _names_the_rows(sheet, i)]
    candidates = sheet.columns_named("id") + first + (filled if needs_ids else [])
    return next((i for i in candidates if i not in taken), None)


def _names_the_rows(sheet: Sheet, column: int) -> bool:
    return holds_words(sheet, column) and len(set(sheet.column(column))) == len(sheet.rows)
