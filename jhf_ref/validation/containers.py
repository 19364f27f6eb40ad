"""NetworkX graphs, DataFrames and sparse matrices, each read one way for every arithmetic."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from jhf_ref.errors import InvalidInputError


def as_matrix(W: Any) -> Any:
    """W as an array or a sparse matrix whose rows and columns are in one order.

    A NetworkX graph has its nodes in the order of `list(G)`, and its `weight`s, by default 1. A
    DataFrame's columns are put in the order of its index. Anything else is passed on unchecked.
    """
    if _is(W, "networkx", "Graph"):
        try:
            W = sys.modules["networkx"].to_scipy_sparse_array(W, format="coo")
        except Exception as error:  # NetworkX and SciPy raise errors of several kinds.
            cause = f"W must have nodes, and plain numbers as its weights ({error})"
            raise InvalidInputError(cause) from None
    if _is(W, "pandas", "DataFrame"):
        order = _positions(W.index, W.columns, "the index and the columns of W")
        return W if order is None else W.iloc[:, order]
    if sparse.issparse(W) and not getattr(W, "has_canonical_format", True):
        # An entry that is stored twice is their sum: True for two Trues, and never an overflow.
        W = W.astype(np.int64 if W.dtype.kind in "iu" and W.dtype.itemsize < 8 else W.dtype)
        W.sum_duplicates()
    return W


def in_vertex_order(y: Any, W: Any) -> Any:
    """y by position, if it is given by the names that a NetworkX graph or a DataFrame has.

    A dict may leave out the unlabeled vertices. A pandas y with the default index names nothing.
    """
    if not (_is(W, "networkx", "Graph") or _is(W, "pandas", "DataFrame")):
        return y
    vertices = W.index if _is(W, "pandas", "DataFrame") else list(W)
    if isinstance(y, Mapping):
        if strays := y.keys() - set(vertices):
            raise InvalidInputError(f"y has a label for {strays.pop()!r}, which is no vertex of W")
        some_label: Any = next(iter(y.values()), None)
        gap = np.full(np.shape(some_label), None).tolist()
        return [y.get(vertex, gap) for vertex in vertices]
    if _is(y, "pandas", "Series", "DataFrame") and not _is_default_index(y.index):
        order = _positions(vertices, y.index, "the vertices of W and the index of y")
        return y if order is None else y.iloc[order]
    return y


def is_stored_sparse(W: Any) -> bool:
    """Whether `as_matrix` gives a sparse matrix."""
    return sparse.issparse(W) or _is(W, "networkx", "Graph")


def _positions(wanted: Any, given: Any, what: str) -> list[int] | None:
    """Where each `wanted` name is among the `given`, or None to go by position."""
    # Compared as text, since `read_csv` gives an index of numbers and columns of strings.
    names, others = list(map(str, wanted)), list(map(str, given))
    if names == others or len(names) != len(others):
        return None
    place = {name: i for i, name in enumerate(others)}
    if len(place) == len(names) and place.keys() == set(names):
        return [place[name] for name in names]
    moved = [
        name for name, other in zip(names, others, strict=True) if name != other and name in place
    ]
    if moved and not (_is_default_index(wanted) or _is_default_index(given)):
        raise InvalidInputError(
            f"{what} share only some names, and have {moved[0]!r} in different places",
            "give both the same names",
            "pass an array to go by position",
        )
    return None


def _is_default_index(index: Any) -> bool:
    return _is(index, "pandas", "RangeIndex") and (index.start, index.step) == (0, 1)


def _is(value: object, package: str, *classes: str) -> bool:
    """A package that has not been imported has made no objects, and need not be installed."""
    module = sys.modules.get(package)
    return module is not None and isinstance(value, tuple(getattr(module, c) for c in classes))
