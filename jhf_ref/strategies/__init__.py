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

from jhf_ref.strategies._graphs import LabeledGraph, graphs
from jhf_ref.strategies.families import FAMILIES, PSD_FAMILIES

__all__ = ["FAMILIES", "PSD_FAMILIES", "LabeledGraph", "graphs"]
