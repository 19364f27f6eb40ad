"""Labels or an answer: a number or a row of them for each vertex, by position or by id.

`columns` reads them from text, `positions` counts the rows of a file that has no ids, and `classes`
turns names into numbers first.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import sparse

from jhf_ref.errors import InvalidInputError
from jhf_ref.files.arrays import MAX_STORED_ENTRIES, SizeLimits, read_array
from jhf_ref.files.cells import marker_key
from jhf_ref.files.formats import MATRIX_FORMATS, format_of
from jhf_ref.files.options import FileOptions
from jhf_ref.files.text import read_texts
from jhf_ref.files.values.classes import with_codes
from jhf_ref.files.values.columns import read_columns
from jhf_ref.files.values.record import Expected, Values
from jhf_ref.validation import Array, refuse_past
from jhf_ref.validation.sizes import FEW_RESPONSES, MAX_VALUES

__all__ = ["Expected", "Values", "read_values"]


def read_values(
    path: Path, options: FileOptions, expected: Expected, classes: Sequence[str] = ()
) -> Values:
    """Each of the `classes` is read as its place among them."""
    if format_of(path) in MATRIX_FORMATS:
        values = Values(path, _read_array(path, expected))
    else:
        texts = read_texts(path, options)
        lines = max(text.content.count(b"\n") for text in texts)
        refuse_past(lines, _most_values(expected), f"lines in {path}", "give one for each vertex")
        if classes:
            texts = [with_codes(text, classes) for text in texts]
        values = read_columns(texts, expected)
    rows = values.rows
    if rows.ndim not in (1, 2) or not rows.size:
        raise InvalidInputError(f"{path} must hold a column or several, not shape {rows.shape}")
    if rows.shape == (1, expected.n) and (values.ids is None or values.is_index):
        values = Values(path, rows.ravel())
    elif rows.shape[1:] == (1,):
        values = replace(values, rows=rows.ravel())
    if expected.are_labels and options.unlabeled and not classes:
        values = replace(values, rows=_without_markers(values.rows, options.unlabeled))
    return values


def _most_values(expected: Expected) -> int:
    """As many as a fit takes. More are refused before they are parsed."""
    n = expected.n or (expected.ids is not None and len(expected.ids))
    return min(MAX_STORED_ENTRIES, max(FEW_RESPONSES * n, MAX_VALUES)) if n else MAX_STORED_ENTRIES


def _read_array(path: Path, expected: Expected) -> Array:
    most = _most_values(expected)
    array, _ = read_array(path, SizeLimits(most, most, most))
    if sparse.issparse(array):
        size = np.prod(array.shape)
        if expected.are_labels and array.nnz < size:
            cause = f"{path} is sparse, and what it leaves out may be 0 or no label"
            raise InvalidInputError(cause, "save a dense array, with NaN for no label")
        refuse_past(size, most, f"values in {path}", "use fewer")
        array = array.toarray()
    return np.asarray(array if array.dtype.kind == "f" else array.astype(float))


def _without_markers(rows: Array, markers: list[str]) -> Array:
    """NaN for each row that holds one marker throughout. In a row of indicators, 0 is a value."""
    rows = rows.copy()
    for key in map(marker_key, markers):
        if not isinstance(key, str):
            rows[(rows.reshape(len(rows), -1) == float(key)).all(axis=1)] = np.nan
    return rows
