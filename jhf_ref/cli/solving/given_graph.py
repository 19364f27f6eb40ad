"""The graph of `--edges`, with one vertex for each row of the table."""

from pathlib import Path

import numpy as np
from scipy import sparse

from jhf_ref.cli.solving.options import Options
from jhf_ref.errors import InvalidInputError
from jhf_ref.files.edge_lists import read_named_edges
from jhf_ref.files.matrices import MATRIX_SUFFIXES, read_matrix
from jhf_ref.files.tables.table import Table
from jhf_ref.files.tables.wording import Say
from jhf_ref.validation import Weights, checked_weights, real_array


def is_edge_list(path: Path | None) -> bool:
    return path is not None and path.suffix.lower() not in MATRIX_SUFFIXES


def given_weights(path: Path, table: Table, options: Options, say: Say) -> Weights:
    """W, with the diagonal that `options` ask for."""
    if is_edge_list(path):
        W = read_named_edges(
            path,
            table.rows_by_id(),
            say,
            weight=options.weight or not options.no_weight,
            encoding=options.encoding,
            decimal=options.decimal,
        )
    else:
        W = _matrix(path, table, options)
    try:
        if options.keep_diagonal:
            return checked_weights(W)
        value = 1.0 if options.diagonal is None else options.diagonal
        W = W if sparse.issparse(W) else real_array(W, "W")
        loops = W.diagonal().copy()
        # The edges are checked in the file's own precision, which says how much is round-off.
        edges = checked_weights(_with_diagonal(W, 0))
        if replaced := np.count_nonzero((loops != 0) & (loops != value)):
            say(f"warning: {replaced:,} self-weights were set to {value:g}; see --keep-diagonal")
        return checked_weights(_with_diagonal(edges, value))
    except InvalidInputError as refusal:
        raise InvalidInputError(f"{path}: {refusal} (counting from 0)") from None


def _matrix(path: Path, table: Table, options: Options) -> Weights:
    if options.weight or options.no_weight:
        raise InvalidInputError("--weight and --no-weight are for an edge list, not a matrix")
    W = read_matrix(path, max_vertices=max(len(table.ids), 10_000))
    if W.shape[0] != len(table.ids):
        raise InvalidInputError(
            f"{path} has {W.shape[0]:,} vertices, but {table.sheet.path} has {len(table.ids):,} "
            "rows; empty rows do not count, so write NA for a missing label"
        )
    return W


def _with_diagonal(W: Weights, value: float) -> Weights:
    if sparse.issparse(W):
        edges = sparse.tril(W, -1) + sparse.triu(W, 1)
        return edges + value * sparse.eye_array(W.shape[0]) if value else edges
    np.fill_diagonal(W, value)
    return W
