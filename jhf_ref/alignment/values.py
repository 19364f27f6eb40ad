"""Labels, answers and similarities in the order of the vertices."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from jhf_ref.alignment.graphs import vertex_names
from jhf_ref.alignment.names import (
    BY_POSITION,
    as_pandas,
    as_text,
    counts_from,
    is_by_position,
    is_instance,
    places_among,
)
from jhf_ref.alignment.responses import with_columns_like, with_rows_alike
from jhf_ref.errors import InvalidInputError


def in_vertex_order(y: Any, W: Any) -> Any:
    """y by position. A dict, Series or DataFrame may leave out the unlabeled vertices."""
    names = vertex_names(W)
    if names is None and isinstance(y, Mapping):
        return in_order(y, range(np.shape(W)[0]))
    return in_order(y, names)


def in_order(values: Any, names: Sequence[Any] | None, gap: object = None) -> Any:
    """`values` in the order of `names`, if both have names, with `gap` for each one left out."""
    values = with_rows_alike(as_pandas(values))
    if names is None and _has_index(values):
        _refuse_shuffled_numbers(values.index)
    if names is None or not (isinstance(values, Mapping) or _has_index(values)):
        return values
    if isinstance(values, Mapping):
        places = _places(list(values), names)
        rows = list(values.values())
    else:
        if is_by_position(list(values.index), names):
            return values
        places = _places(list(values.index), names)
        if len(places) == len(names):
            return values.iloc[np.argsort(places)]
        rows = values.to_numpy(object, na_value=np.nan).tolist()
    empty_row = np.full(np.shape(rows[0]) if rows else (), gap).tolist()
    aligned = [empty_row] * len(names)
    for place, row in zip(places, rows, strict=True):
        aligned[place] = row
    return aligned


def in_row_order(y: Any, X: Any, names: tuple[str, str] = ("y", "X")) -> Any:
    """y by position, for the rows of X. As in scikit-learn, unrelated indexes are ignored."""
    if not _has_index(as_pandas(y)):
        return in_vertex_order(y, X)
    if not _has_index(as_pandas(X)):
        return y if vertex_names(X) is None else in_vertex_order(y, X)
    rows = as_pandas(X).index
    index = as_pandas(y).index
    if rows.equals(index) or places_among(index, rows) is None:
        return y
    if len(y) == len(X) and (counts_from(0, rows) or counts_from(0, index)):
        own, other = names
        raise InvalidInputError(
            f"{other} and {own} have one index in two orders, and one of them may only have been "
            "reset",
            f"pass {own}.loc[{other}.index] to go by name",
            BY_POSITION,
        )
    return in_order(y, list(rows))


def answer_in_order(f: Any, y: Any, W: Any, names: tuple[str, str] = ("f", "y")) -> Any:
    """An answer with its rows in the order of the vertices, and its columns in that of y's."""
    f = as_pandas(with_columns_like(f, y, names))
    y = as_pandas(y)
    if vertex_names(W) is None and _has_index(y) and _has_index(f):
        # Only y says which row is which vertex. An index that counts the rows may have been reset.
        are_names = not any(counts_from(i, each.index) for i in (0, 1) for each in (f, y))
        if are_names and f.index.isin(y.index).any():
            return in_order(f, list(y.index))
        f = in_row_order(f, y, names)
    return in_vertex_order(f, W)


def similarities_in_order(similarities: Any, names: Sequence[Any] | None) -> Any:
    """New cases' similarities by position, with 0 for a vertex that they leave out."""
    if is_instance(similarities, "xarray", "DataArray"):
        by_vertex = as_pandas(similarities.T)
        similarities = by_vertex.T if _has_index(by_vertex) else np.asarray(similarities)
    if is_instance(similarities, "pandas", "DataFrame"):
        return np.transpose(in_order(similarities.T, names, 0))
    if isinstance(similarities, list | tuple) and any(map(_has_index, similarities)):
        return [in_order(row, names, 0) for row in similarities]
    return in_order(similarities, names, 0)


def _refuse_shuffled_numbers(index: Any) -> None:
    """Sorting the values leaves such an index, but so does shuffling the table that W came from."""
    if index.dtype.kind not in "iuf" or index.is_monotonic_increasing:
        return
    in_sorted_order = index.sort_values()
    if counts_from(0, in_sorted_order) or counts_from(1, in_sorted_order):
        raise InvalidInputError(
            "an index holds the vertices' numbers out of order, and W has no names",
            "call .sort_index() if it numbers the rows of W",
            ".to_numpy() if the values are already in their order",
        )


def _has_index(values: object) -> bool:
    return is_instance(values, "pandas", "Series", "DataFrame")


def _places(names: Sequence[Any], vertices: Sequence[Any]) -> list[int]:
    places = places_among(names, vertices)
    if places is None:
        known = set(map(as_text, vertices))
        strays = [name for name in names if as_text(name) not in known]
        how = f"for {strays[0]!r}, which is no vertex of W" if strays else "by a name that repeats"
        raise InvalidInputError(f"a value is given {how}", "use W's names", BY_POSITION)
    return places
