"""The named columns of labels and answers: those of a table, or the index of each row."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from jhf_ref.alignment.names import BY_POSITION, is_instance, places_among, response_order
from jhf_ref.errors import InvalidInputError


def with_rows_alike(values: Any) -> Any:
    """A dict or a list, with each row that is a Series in the order of the first."""
    first = _first_series(values)
    if first is None:
        return values

    def like_the_first(row: Any) -> Any:
        if row.index.equals(first.index):
            return row
        places = places_among(first.index, row.index)
        if places is None or len(row) != len(first):
            cause = f"one row has the responses {list(first.index)}, and another {list(row.index)}"
            raise InvalidInputError(cause, "give all rows the same names")
        return row.iloc[places]

    return _with_each_series(values, like_the_first)


def with_columns_like(f: Any, y: Any, names: tuple[str, str]) -> Any:
    """f with its columns in the order of y's, if both name them."""
    ours = _column_names(y)
    theirs = _column_names(f)
    if ours is None or theirs is None or len(ours) != len(theirs):
        return f
    order = response_order(ours, theirs)
    if order is None:
        own, other = names
        cause = f"the columns of {own}, {theirs}, are not those of {other}, {ours}"
        raise InvalidInputError(cause, "give both the same names", BY_POSITION)
    if _first_series(f) is not None:
        return _with_each_series(with_rows_alike(f), lambda row: row.iloc[order])
    if is_instance(f, "pandas", "DataFrame"):
        return f.iloc[:, order]
    return f[:, order] if is_instance(f, "xarray", "DataArray") else np.asarray(f)[:, order]


def _column_names(values: Any) -> list[Any] | None:
    if is_instance(values, "xarray", "DataArray"):
        is_named = values.ndim == 2 and values.dims[1] in values.indexes
        return list(values.indexes[values.dims[1]]) if is_named else None
    if hasattr(values, "columns"):
        return list(values.columns)
    first = _first_series(values)
    return None if first is None else list(first.index)


def _first_series(values: Any) -> Any:
    if not isinstance(values, Mapping | list | tuple):
        return None
    rows = values.values() if isinstance(values, Mapping) else values
    tables = (row for row in rows if hasattr(row, "iloc"))  # quicker than asking for the class
    return next(filter(_is_series, tables), None)


def _with_each_series(values: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(values, Mapping):
        return {key: change(row) if _is_series(row) else row for key, row in values.items()}
    return [change(row) if _is_series(row) else row for row in values]


def _is_series(row: object) -> bool:
    return is_instance(row, "pandas", "Series")
