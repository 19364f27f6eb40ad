"""A NetworkX graph, a DataFrame or a sparse matrix as W."""

import numbers
import re
import sys
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import numpy as np
from scipy import sparse

from jhf_ref.alignment.ends import name_one_kind
from jhf_ref.alignment.names import (
    WEIGHT_NAME,
    are_placeholders,
    as_pandas,
    as_text,
    counts_from,
    is_by_position,
    is_instance,
    places_among,
)
from jhf_ref.errors import InvalidInputError

_IDENTIFIERS = frozenset({"id", "key", "index", "edge_id", "name"})  # Their numbers are no amounts.
_WRITTEN_NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*")
_NO_OVERFLOW = 2**62  # A sum of magnitudes below this fits int64, even if it was rounded.
_AS_TWO_MODES = (
    'for a two-mode graph set B = W.add_prefix("right:") and pass pandas.concat([B, B.T]).fillna(0)'
)


def as_matrix(W: Any) -> Any:
    """W as an array or a sparse matrix whose rows and columns are in one order.

    A NetworkX graph has its nodes in the order of `list(G)`. A DataFrame's columns are put in the
    order of its index. Anything else is passed on unchecked.
    """
    if is_instance(W, "networkx", "Graph"):
        W = _adjacency(W)
    W = as_pandas(W)
    if is_instance(W, "pandas", "DataFrame"):
        return _with_columns_in_order(W)
    if sparse.issparse(W) and not getattr(W, "has_canonical_format", True):
        W = W.astype(_type_of_sums(W))
        W.sum_duplicates()
    return W


def is_stored_sparse(W: Any) -> bool:
    """Whether `as_matrix` gives a sparse matrix."""
    return sparse.issparse(W) or is_instance(W, "networkx", "Graph")


def vertex_names(W: Any) -> list[Any] | None:
    """The nodes of a NetworkX graph or the index of a DataFrame. A bare matrix has no names."""
    W = as_pandas(W)
    if is_instance(W, "pandas", "DataFrame"):
        return list(W.index)
    return list(W) if is_instance(W, "networkx", "Graph") else None


def with_names_of(given: Any, W: Any) -> Any:
    """A symmetric matrix on the vertices of `given`, in a form that keeps their names.

    The names 0, 1, ... in order are those of a bare matrix.
    """
    names = vertex_names(given)
    if names is None or names == list(range(len(names))):
        return W
    if not is_instance(given, "networkx", "Graph"):
        index = as_pandas(given).index
        return sys.modules["pandas"].DataFrame(W, index, index)
    edges = sparse.triu(W, format="coo")
    G = sys.modules["networkx"].Graph()
    G.add_nodes_from(names)
    for i, j, weight in zip(edges.row, edges.col, edges.data.tolist(), strict=True):
        G.add_edge(names[i], names[j], weight=weight)
    return G


def _type_of_sums(W: Any) -> Any:
    """An entry that is stored twice is their sum: True for two Trues, and never an overflow."""
    if W.dtype.kind not in "iu":
        return W.dtype
    return np.int64 if abs(W.data.astype(float)).sum() < _NO_OVERFLOW else float


def _adjacency(G: Any) -> Any:
    """NetworkX's own conversion overlooks `Weight`, and overflows on a loop of a narrow type."""
    edges = list(G.edges(data=True))
    weights = _edge_weights(G, edges)
    if not len(G) or not all(isinstance(w, int | float | np.number | np.bool_) for w in weights):
        raise InvalidInputError("W must have nodes, and plain numbers as its weights")
    values = np.array(weights)
    if values.dtype == bool:  # Parallel edges of True add up.
        values = values.astype(int)
    elif values.dtype in (object, np.float16):
        try:
            values = values.astype(float)
        except OverflowError:
            raise InvalidInputError("a weight of W is beyond the range of float64") from None
    place = {node: i for i, node in enumerate(G)}
    i = np.array([place[source] for source, _, _ in edges], dtype=int)
    j = np.array([place[target] for _, target, _ in edges], dtype=int)
    mirrored = (i != j) & (not G.is_directed())
    rows = np.r_[i, j[mirrored]]
    columns = np.r_[j, i[mirrored]]
    return sparse.coo_array((np.r_[values, values[mirrored]], (rows, columns)), (len(G), len(G)))


def _edge_weights(G: Any, edges: list[tuple[Any, Any, dict[Any, Any]]]) -> list[Any]:
    """The attribute that `G.graph["weight"]` names, or 1 if it is None; by default `weight`."""
    named = G.graph.get("weight", NotImplemented)
    if named is None:
        return [1] * len(edges)
    if isinstance(named, str):
        for source, target, attributes in edges:
            if named not in attributes:
                raise InvalidInputError(f"the edge {(source, target)!r} of W has no {named!r}")
        return [attributes[named] for _, _, attributes in edges]
    keys = {key for _, _, attributes in edges for key in attributes}
    spellings = [key for key in keys if str(key).lower() == "weight"]
    key = spellings[0] if len(spellings) == 1 else NotImplemented
    unweighted = (attributes for _, _, attributes in edges if key not in attributes)
    unused = {
        str(name): value
        for attributes in unweighted
        for name, value in attributes.items()
        if _may_be_weight(name, value)
    }
    if unused:
        names = sorted(unused)
        name = f'"{names[0]}"' if len(names) == 1 else "NAME"
        remedy = f'set G.graph["weight"] = {name} if that attribute holds them'
        if all(isinstance(value, Mapping) for value in unused.values()):
            remedy = "unpack that dict, as in G.add_edge(u, v, **attributes)"
        raise InvalidInputError(
            f"it is not clear if the weights of W are its edges' {names}",
            remedy,
            'G.graph["weight"] = None if every edge weighs 1',
        )
    return [attributes.get(key, 1) for _, _, attributes in edges]


def _may_be_weight(name: object, value: object) -> bool:
    word = str(name).lower()
    if WEIGHT_NAME.fullmatch(word):
        return True
    if word in _IDENTIFIERS:
        return False
    if isinstance(value, Mapping):  # NetworkX 1 took the attributes as attr_dict={...}.
        return any(_may_be_weight(*item) for item in value.items())
    if isinstance(value, str):
        return bool(_WRITTEN_NUMBER.fullmatch(value))
    is_scalar_array = getattr(value, "shape", None) in ((), (1,))
    return is_scalar_array or isinstance(value, numbers.Number | Decimal)


def _with_columns_in_order(W: Any) -> Any:
    """A square table's columns must name the things that its rows name, or nothing."""
    index = list(W.index)
    columns = list(W.columns)
    if len(index) != len(columns):
        return W
    _refuse_unlike_axes(W)
    if index == columns:
        return W
    if places := places_among(index, columns):
        return W.iloc[:, places]
    places = places_among(list(map(_mangled, index)), list(map(_mangled, columns)))
    if places and not are_placeholders(columns):
        return W.iloc[:, places]
    shared = set(map(as_text, index)) & set(map(as_text, columns))
    are_ids = W.index.name is not None and W.columns.name is not None  # as in a crosstab
    if shared and (are_ids or not is_by_position(index, columns)):
        raise InvalidInputError(
            f"the index and the columns of W share only some names, such as {min(shared)!r}",
            "if they are the same vertices, give each a row and a column under one name",
            _AS_TWO_MODES,
        )
    if _name_nothing(index) and _name_nothing(columns):
        return W
    # A table of cases by features may be square, but its zeros are hardly ever symmetric.
    is_edge = W.to_numpy() != 0
    if (_name_nothing(index) or _name_nothing(columns)) and np.array_equal(is_edge, is_edge.T):
        return W
    raise InvalidInputError(
        f"the rows of W ({index[0]!r}, ...) and its columns ({columns[0]!r}, ...) name different "
        "things",
        "give both the same names if they are the same vertices",
        _AS_TWO_MODES,
    )


def _refuse_unlike_axes(W: Any) -> None:
    """A name on both axes is one thing, but user 3 need not be item 3."""
    rows = W.index.name
    columns = W.columns.name
    if rows is None or columns is None or name_one_kind(str(rows), str(columns)):
        return
    shared = set(map(as_text, W.index)) & set(map(as_text, W.columns))
    if shared and all(map(str.isdecimal, shared)):
        raise InvalidInputError(
            f"the rows of W are {rows!r} and its columns {columns!r}, so a number may mean two "
            "things",
            "pass W.rename_axis(index=None, columns=None) if they are the same vertices",
            _AS_TWO_MODES,
        )


def _name_nothing(names: list[Any]) -> bool:
    return counts_from(0, names) or counts_from(1, names) or are_placeholders(names)


def _mangled(name: object) -> str:
    """What is left of a name in R's `read.csv`, which writes 7 as X7 and a-b as a.b."""
    return re.sub(r"^X(?=\d)", "", re.sub(r"\W", ".", as_text(name).strip()))
