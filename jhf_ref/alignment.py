"""NetworkX graphs, DataFrames, Series and dicts as arrays: whatever has names is matched by name.

An index 0, 1, ... is names like any other, since pandas 3 stores real ids that way too. It stands
for positions only where it cannot be the other side's names.
"""

import re
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from jhf_ref.errors import InvalidInputError

# What people call a weight, in lower case.
WEIGHT_NAME = re.compile(
    r"(edge.?)?weights?|wt?|sim(ilarity)?|affinity|strength|score|count|val(ues?)?"
)
_BY_POSITION = "pass an array to go by position"


def as_matrix(W: Any) -> Any:
    """W as an array or a sparse matrix whose rows and columns are in one order.

    A NetworkX graph has its nodes in the order of `list(G)`, and its `weight`s, by default 1. A
    DataFrame's columns are put in the order of its index. Anything else is passed on unchecked.
    """
    if _is_instance(W, "networkx", "Graph"):
        W = _adjacency(W)
    if _is_instance(W, "pandas", "DataFrame"):
        return W.iloc[:, _column_order(W.index, W.columns)]
    if sparse.issparse(W) and not getattr(W, "has_canonical_format", True):
        # An entry that is stored twice is their sum: True for two Trues, and never an overflow.
        is_integer = W.dtype.kind in "iu"
        fits = is_integer and abs(W.data.astype(float)).sum() < 2**62
        W = W.astype(np.int64 if fits else float if is_integer else W.dtype)
        W.sum_duplicates()
    return W


def is_stored_sparse(W: Any) -> bool:
    """Whether `as_matrix` gives a sparse matrix."""
    return sparse.issparse(W) or _is_instance(W, "networkx", "Graph")


def vertex_names(W: Any) -> list[Any] | None:
    """The nodes of a NetworkX graph or the index of a DataFrame. A bare matrix has no names."""
    if _is_instance(W, "pandas", "DataFrame"):
        return list(W.index)
    return list(W) if _is_instance(W, "networkx", "Graph") else None


def in_vertex_order(y: Any, W: Any) -> Any:
    """y by position. A dict, Series or DataFrame may leave out the unlabeled vertices."""
    if not (isinstance(y, Mapping) or _is_instance(y, "pandas", "Series", "DataFrame")):
        return y
    names: Sequence[Any] | None = vertex_names(W)
    if names is None and isinstance(y, Mapping):
        names = range(np.shape(W)[0])
    return y if names is None else _aligned(y, names, None)


def in_row_order(y: Any, X: Any) -> Any:
    """y by position, for rows of features. As in scikit-learn, unrelated indexes are ignored."""
    if _is_instance(X, "pandas", "DataFrame") and _is_instance(y, "pandas", "Series", "DataFrame"):
        if X.index.equals(y.index) or _places(y.index, X.index) is None:
            return y
        if len(y) == len(X) and (_counts(X.index, 0) or _counts(y.index, 0)):
            raise InvalidInputError(
                "X and y have one index in two orders, and one of them may only have been reset",
                "pass y.loc[X.index] to go by name",
                _BY_POSITION,
            )
    return in_vertex_order(y, X)


def similarities_in_order(similarities: Any, names: Sequence[Any] | None) -> Any:
    """New cases' similarities by position, with 0 for a vertex that they leave out."""
    if names is not None and _is_instance(similarities, "pandas", "DataFrame"):
        return np.transpose(_aligned(similarities.T, names, 0))
    is_named = isinstance(similarities, Mapping) or _is_instance(similarities, "pandas", "Series")
    return _aligned(similarities, names, 0) if is_named and names is not None else similarities


def _adjacency(G: Any) -> Any:
    """NetworkX's own conversion overlooks `Weight`, and overflows on a loop of a narrow type."""
    edges = list(G.edges(data=True))
    keys = {key for *_, data in edges for key in data if WEIGHT_NAME.fullmatch(str(key).lower())}
    named = [key for key in keys if key.lower() == "weight"]
    if keys and len(named) != 1:
        raise InvalidInputError(
            f"it is not clear if the weights of W are its edges' {sorted(keys)}",
            "give each edge one attribute `weight`",
        )
    key, place = next(iter(named), "weight"), {node: i for i, node in enumerate(G)}
    weights = [data.get(key, 1) for *_, data in edges]
    if not place or not all(isinstance(w, int | float | np.number | np.bool_) for w in weights):
        raise InvalidInputError("W must have nodes, and plain numbers as its weights")
    values = np.array(weights) * 1  # Parallel edges of True add up.
    i, j = np.array([(place[u], place[v]) for u, v, _ in edges], dtype=int).reshape(-1, 2).T
    mirrored = (i != j) & (not G.is_directed())
    ends = np.r_[i, j[mirrored]], np.r_[j, i[mirrored]]
    values = values.astype(float) if values.dtype in (object, np.float16) else values
    return sparse.coo_array((np.r_[values, values[mirrored]], ends), (len(place),) * 2)


def _column_order(index: Sequence[Any], columns: Sequence[Any]) -> Any:
    """The columns of a square table in the order of its index. R's V1, V2, ... name nothing."""
    if len(index) == len(columns) and not _is_by_position(columns, index):
        if (places := _places(index, columns)) is not None:
            return places
        shared = set(map(_text, index)) & set(map(_text, columns))
        for name, other in zip(map(_text, index), map(_text, columns), strict=True):
            if name != other and name in shared:
                cause = f"the index and the columns of W share only some names, such as {name!r}"
                raise InvalidInputError(cause, "give both the same names", _BY_POSITION)
    return slice(None)


def _is_instance(value: object, package: str, *classes: str) -> bool:
    """A package that has not been imported has made no objects, and need not be installed."""
    module = sys.modules.get(package)
    return module is not None and isinstance(value, tuple(getattr(module, c) for c in classes))


def _aligned(values: Any, vertices: Sequence[Any], gap: object) -> Any:
    is_dict = isinstance(values, Mapping)
    names = list(values if is_dict else values.index)
    if not is_dict and _is_by_position(names, vertices):
        return values
    if (places := _places(names, vertices)) is None:
        known = set(map(_text, vertices))
        strays = [name for name in names if _text(name) not in known]
        how = f"for {strays[0]!r}, which is no vertex of W" if strays else "by a name that repeats"
        raise InvalidInputError(f"a value is given {how}", "use W's names", _BY_POSITION)
    if not is_dict and len(names) == len(vertices):
        return values.iloc[np.argsort(places)]
    rows = list(values.values()) if is_dict else values.to_numpy(object, na_value=np.nan).tolist()
    aligned = [np.full(np.shape(rows[0]) if rows else (), gap).tolist()] * len(vertices)
    for place, row in zip(places, rows, strict=True):
        aligned[place] = row
    return aligned


def _places(names: Sequence[Any], among: Sequence[Any]) -> list[int] | None:
    """Where each name is, if each has a place of its own: as it is, or failing that as text."""
    for key in (lambda name: name, _text):
        place = {key(name): i for i, name in enumerate(among)}
        places = [place.get(key(name), -1) for name in names]
        if len(place) == len(among) and len(set(places) - {-1}) == len(names):
            return places
    return None


def _is_by_position(names: Sequence[Any], others: Sequence[Any]) -> bool:
    """Whether the names agree, or one side counts from 0 and the other from 1 or not at all."""
    if len(names) != len(others):
        return False
    return list(names) == list(others) or any(
        _counts(a, 0) and (_counts(b, 1) or set(map(_text, a)).isdisjoint(map(_text, b)))
        for a, b in ((names, others), (others, names))
    )


def _counts(names: Sequence[Any], start: int) -> bool:
    return all(_text(name) == str(i) for i, name in enumerate(names, start))


def _text(name: object) -> str:
    """`read_csv` gives the same id as 1, 1.0 or "1"."""
    return str(int(name) if isinstance(name, float) and name.is_integer() else name)
