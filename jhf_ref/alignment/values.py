"""Labels, answers and similarities in the order of the vertices."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from jhf_ref.alignment.graphs import vertex_names
from jhf_ref.alignment.names import (
    BY_POSITION,
    as_text,
    counts_from,
    is_by_position,
    is_instance,
    places_among,
    response_order,
)
from jhf_ref.errors import InvalidInputError


def in_vertex_order(y: Any, W: Any) -> Any:
    """y by position. A dict, Series or DataFrame may leave out the unlabeled vertices."""
    if not (isinstance(y, Mapping) or _has_index(y)):
        return y
    names = vertex_names(W)
    if names is None and isinstance(y, Mapping):
        return in_order(y, range(np.shape(W)[0]))
    return in_order(y, names)


def in_order(values: Any, names: Sequence[Any] | None, gap: object = None) -> Any:
    """`values` in the order of `names`, if both have names, with `gap` for each one left out."""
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
    if not (_has_index(X) and _has_index(y)):
        return in_vertex_order(y, X)
    if X.index.equals(y.index) or places_among(y.index, X.index) is None:
        return y
    if len(y) == len(X) and (counts_from(0, X.index) or counts_from(0, y.index)):
        own, other = names
        raise InvalidInputError(
            f"{other} and {own} have one index in two orders, and one of them may only have been "
            "reset",
            f"pass {own}.loc[{other}.index] to go by name",
            BY_POSITION,
        )
    return in_order(y, list(X.index))


def answer_in_order(f: Any, y: Any, W: Any, names: tuple[str, str] = ("f", "y")) -> Any:
    """An answer with its rows in the order of the vertices, and its columns in that of y's."""
    if hasattr(f, "columns") and hasattr(y, "columns") and len(f.columns) == len(y.columns):
        order = response_order(list(y.columns), list(f.columns))
        if order is None:
            own, other = names
            raise InvalidInputError(
                f"the columns of {own}, {list(f.columns)}, are not those of {other}, "
                f"{list(y.columns)}",
                "give both the same names",
                BY_POSITION,
            )
        f = f.iloc[:, order] if _has_index(f) else np.asarray(f)[:, order]
    if vertex_names(W) is None and _has_index(y):  # Only y says which row is which vertex.
        return in_row_order(f, y, names) if _has_index(f) else in_vertex_order(f, W)
    return in_vertex_order(f, W)


def similarities_in_order(similarities: Any, names: Sequence[Any] | None) -> Any:
    """New cases' similarities by position, with 0 for a vertex that they leave out."""
    if names is not None and is_instance(similarities, "pandas", "DataFrame"):
        return np.transpose(in_order(similarities.T, names, 0))
    return in_order(similarities, names, 0)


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
