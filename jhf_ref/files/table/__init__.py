"""The table of `jhf solve`: its labels, its ids, and its features or the graph on its rows."""

from pathlib import Path

import numpy as np

from jhf_ref.console.wording import counted, listed, quoted, say
from jhf_ref.errors import InvalidInputError
from jhf_ref.files.accounting import Kind, Unused, settle
from jhf_ref.files.edges import read_edges
from jhf_ref.files.formats import MATRIX_FORMATS, format_of
from jhf_ref.files.matrices import read_matrix
from jhf_ref.files.names import (
    are_numbers,
    as_ids,
    column_named,
    ignored_columns,
    places_of,
    refuse_unknown_columns,
)
from jhf_ref.files.numbers import Numbers
from jhf_ref.files.options import TableOptions
from jhf_ref.files.summaries import refuse_named_summary
from jhf_ref.files.table.features import feature_columns, read_features
from jhf_ref.files.table.header import find_sheet, id_column_of
from jhf_ref.files.table.labels import read_labels
from jhf_ref.validation import Weights

_SMALL_MATRIX = 10_000  # vertices. Up to here one of the wrong size is read, to say what it has.


class LabeledTable:
    """A table that has been read and checked. What is left out or filled in is said on stderr.

    `y` is NaN where unlabeled. It indexes `classes`, or is the response if there are none. With a
    `graph` the table has `W`, with a vertex for each row. Without one it has the features `X`.
    """

    def __init__(self, path: Path, options: TableOptions, graph: Path | None = None) -> None:
        options.refuse_conflicts()
        has_edges = bool(graph and graph.exists() and format_of(graph) not in MATRIX_FORMATS)
        sheet = find_sheet(path, options)
        self.sheet = sheet
        label = column_named(path, sheet.header, options.label)
        refuse_unknown_columns(str(path), sheet.header, options.ignore)
        ignored = ignored_columns(sheet.header, options.ignore)
        if options.id_column is None:
            self.id_column = id_column_of(sheet, {label, *ignored}, needs_ids=has_edges)
        else:
            self.id_column = column_named(path, sheet.header, options.id_column)
        if label in {self.id_column, *ignored}:
            cause = f"{quoted(options.label)} is the label: drop it from --id, --ignore"
            raise InvalidInputError(cause)
        others = sorted(set(range(len(sheet.header))) - {label, self.id_column, *ignored})
        numeric, encoded = ([], []) if graph else feature_columns(sheet, others, options.one_hot)
        for column in (label, *numeric, *encoded, self.id_column):
            if column is not None:
                sheet.refuse_broken_cells(column)
        numbers = Numbers(sheet, [*numeric, label], may_underflow=True)
        self.y, self.classes = read_labels(sheet, label, numbers, options)
        if self.id_column is None:
            self.ids = list(map(str, range(1, len(sheet) + 1)))
        else:
            self.ids = list(sheet.column(self.id_column))
        self.feature_names: list[str] = []
        if graph is None:
            self.X, self.feature_names = read_features(sheet, numeric, encoded, numbers, self.ids)
            return
        if not self.classes:
            refuse_named_summary(sheet, self.y[:, None])
        unused = [Unused(Kind.NOTE, sheet.header[i]) for i in others if sheet.header[i]]
        self.W, more = self._edge_list(graph) if has_edges else self._matrix(graph)
        settle(path, unused + more, options, say)

    def _edge_list(self, path: Path) -> tuple[Weights, list[Unused]]:
        """A table with an unlabeled row lists every vertex. Another may list the labeled alone.

        Neither need list the second side of a two-mode graph.
        """
        ids = np.arange(1, len(self.ids) + 1)
        if self.id_column is not None:
            ids = self.sheet.row_ids(self.id_column, "name the column of ids with --id")
        is_whole = self.id_column is None or bool(np.isnan(self.y).any())
        edges = read_edges(path, self.sheet.text.options, ids, are_all_known=is_whole)
        is_new = places_of(edges.ids, ids) < 0
        if is_whole or is_new.all():
            problem = f"is none of the table's ids ({listed(self.ids, 3)})"
            edges.refuse_ids(is_new & ~edges.second_side, problem, "give it a row", "see --id")
        unused = edges.isolated(ids[~np.isnan(self.y)], Kind.ISOLATED_LABEL)
        if new := list(map(str, edges.ids[is_new])):
            count = counted(len(new))
            say(f"{count} added as unlabeled, for the edges' other ids: {listed(new, 3)}")
            self.y = np.r_[self.y, np.full(len(new), np.nan)]
            self.ids += new
            ids = as_ids([*map(str, ids), *new])
        return edges.matrix(ids, say), unused

    def _matrix(self, path: Path) -> tuple[Weights, list[Unused]]:
        n = len(self.ids)
        W = read_matrix(path, max(n, _SMALL_MATRIX), self.sheet.text.options, say)
        if W.shape[0] != n:
            cause = f"{path} has {W.shape[0]:,} vertices, but {self.sheet.path} has {n:,} rows"
            remedy = "empty rows do not count, so write NA for a missing label"
            raise InvalidInputError(cause, remedy)
        ids = as_ids(self.ids)
        if self.id_column is not None and are_numbers(ids) and ids.min() in (0, 1):
            in_order = ids.min() + np.arange(n)
            if np.array_equal(np.sort(ids), in_order) and not np.array_equal(ids, in_order):
                return W, [Unused(Kind.ORDER, self.sheet.header[self.id_column])]
        return W, []
