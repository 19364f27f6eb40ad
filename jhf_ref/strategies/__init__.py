"""Hypothesis strategies for partly labeled graphs that meet the paper's assumptions.

In a test::

    @given(graphs())
    def test_my_solver(graph):
        assert_allclose(my_solver(graph.W, graph.y, 1.0), jhf.joint_harmonic(graph.W, graph.y, 1).f)

Each W is symmetric with a unit diagonal and entries in [0, 1]. It is positive semidefinite by
construction, except in the family "non-psd", where by construction it is not. Its entries are
dyadic rationals of few bits, so a float graph is the exact graph, with no rounding to spoil a
zero eigenvalue. Graphs shrink to few vertices and simple weights, with the labels first.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from hypothesis import strategies as st

from jhf_ref.errors import InvalidInputError
from jhf_ref.strategies.families import FAMILIES, PSD_FAMILIES, drawn
from jhf_ref.validation import Array

__all__ = ["FAMILIES", "PSD_FAMILIES", "LabeledGraph", "graphs"]

_MOST_VERTICES = 64  # beyond this a draw can outgrow Hypothesis's buffer


@dataclass(frozen=True, eq=False)
class LabeledGraph:
    """A graph that `graphs` has drawn, ready for any estimator.

    Attributes
    ----------
    W : ndarray of shape (n, n)
        The weights, as floats or as fractions.
    y : ndarray of shape (n,)
        The labels. An unlabeled vertex has NaN among floats, and None among fractions.
    family : str
        The one of `FAMILIES` that it comes from.

    Examples
    --------
    >>> import numpy as np
    >>> LabeledGraph(np.eye(3), np.array([1, np.nan, -1]), "disconnected").labeled
    array([0, 2])
    """

    W: Array
    y: Array
    family: str

    @property
    def labeled(self) -> Array:
        """The labeled vertices, in increasing order."""
        return np.flatnonzero(~np.isnan(self.y.astype(float)))

    def __repr__(self) -> str:
        W = _listed(map(_listed, self.W))
        return f"LabeledGraph(W={W}, y={_listed(self.y)}, family={self.family!r})"


def _listed(values: Iterable[object]) -> str:
    return f"[{', '.join(map(str, values))}]"


def graphs(
    *families: str, exact: bool = False, min_vertices: int = 3, max_vertices: int = 7
) -> st.SearchStrategy[LabeledGraph]:
    """A strategy for graphs with a labeled and an unlabeled vertex, in any positions.

    Parameters
    ----------
    *families : str
        Names from `FAMILIES`; by default, all of `PSD_FAMILIES`.
    exact : bool, default False
        Whether to give fractions in place of floats.
    min_vertices, max_vertices : int, default 3 and 7
        The range of n, within 3 to 64.

    Returns
    -------
    SearchStrategy of LabeledGraph

    Raises
    ------
    InvalidInputError
        If a family is unknown, or the range of n is empty or out of bounds.

    Examples
    --------
    >>> from hypothesis import given, settings
    >>> import jhf_ref as jhf
    >>> @settings(max_examples=5, database=None, deadline=None)
    ... @given(graphs("generic", "sparse"))
    ... def test_labels_are_kept(graph):
    ...     f = jhf.clamped_harmonic(graph.W, graph.y).f
    ...     assert (f[graph.labeled] == graph.y[graph.labeled]).all()
    >>> test_labels_are_kept()
    """
    unknown = [family for family in families if family not in FAMILIES]
    if unknown:
        raise InvalidInputError(f"no family {unknown[0]!r}; choose from {', '.join(FAMILIES)}")
    if not 3 <= min_vertices <= max_vertices <= _MOST_VERTICES:
        raise InvalidInputError(f"need 3 <= min_vertices <= max_vertices <= {_MOST_VERTICES}")

    @st.composite
    def labeled_graphs(draw: st.DrawFn) -> LabeledGraph:
        family = draw(st.sampled_from(families or PSD_FAMILIES))
        n = draw(st.integers(min_vertices, max_vertices))
        W, y = drawn(draw(st.randoms(use_true_random=False)), family, n)
        kind = object if exact else float
        return LabeledGraph(W.astype(kind), y.astype(kind), family)

    return labeled_graphs()
