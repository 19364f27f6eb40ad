"""Exact operations on an array with a row for each vertex and a column for each response."""

import numpy as np

from jhf_ref.validation import Array

_SHORT_ROW = 32


def reducible(table: Array) -> Array:
    """The same entries, by columns if the rows are short. NumPy is slow to reduce short rows."""
    return np.asfortranarray(table) if table.shape[1] < _SHORT_ROW else table


def row_sizes(table: Array) -> Array:
    """The column of each row's largest absolute entry, or NaN if it has one."""
    is_repeated = table.strides[1] == 0  # as `np.broadcast_to` leaves a column
    sizes = np.abs(reducible(table[:, :1] if is_repeated else table))
    return np.asarray(sizes.max(axis=1, keepdims=True))


def size(values: Array | float) -> float:
    """The largest absolute entry, or NaN if there is one."""
    return float(np.maximum(np.max(values, initial=0), -np.min(values, initial=0)))
