"""The small inputs that `jhf oracle fuzz` draws with Hypothesis."""

from typing import Any, TypeAlias

import numpy as np
from hypothesis import strategies as st

from jhf_ref.kernels import KERNEL_POWERS
from jhf_ref.methods import PARAMETERS
from jhf_ref.oracle.generate import graphs as shapes
from jhf_ref.oracle.vectors.operations import OPERATIONS
from jhf_ref.strategies import PSD_FAMILIES, graphs

Arguments: TypeAlias = dict[str, Any]  # of all operations; each takes its own

_FAMILIES = [family for family in PSD_FAMILIES if family != "unlabeled-component"]
_GAMMAS = st.sampled_from([1.0, 0.0, 0.5, 0.1, 3.0, 1e-3, 1e-7, 250.0]) | st.floats(2**-10, 2**10)
_EIGHTHS = st.integers(1, 8).map(lambda k: k / 8)
_ONE_IN_TEN = st.integers(0, 9).map(lambda digit: digit == 0)  # It shrinks to true.
# The drawn weights have few bits. These factors give them all 53, which a float32 cannot hold.
_FACTORS = st.sampled_from([1.7, 0.3, 1e-12, 1e12 / 3])


@st.composite
def variants(draw: st.DrawFn, op: str) -> dict[str, Arguments]:
    """An input and its images under the invariances, by the words that describe each."""
    if "X" in OPERATIONS[op].inputs:
        return {"on fresh points": _points(draw)}
    first = _labeled_graph(draw)
    found = {"on a fresh graph": first}
    for name, changed in _changes(draw, first).items():
        found[f"after {name} on a graph that passed"] = first | changed
    return found


def _points(draw: st.DrawFn) -> Arguments:
    features = draw(st.integers(1, 4))
    point = st.lists(st.integers(-16, 16), min_size=features, max_size=features)
    return {
        "X": np.array(draw(st.lists(point, min_size=1, max_size=6))) / 8,
        "bandwidth": draw(st.sampled_from([1.0, 0.5]) | st.floats(0.25, 16)),
        "kernel": draw(st.sampled_from(list(KERNEL_POWERS))),
    }


def _labeled_graph(draw: st.DrawFn) -> Arguments:
    graph = draw(graphs(*_FAMILIES))
    # The families start at three vertices, and a principal part of a PSD matrix is PSD. A part
    # that has lost its labels is passed over as unfair.
    n = 2 if draw(_ONE_IN_TEN) else len(graph.W)
    labeled = graph.labeled[graph.labeled < n]
    gamma = draw(_GAMMAS)
    row = st.lists(_EIGHTHS, min_size=n, max_size=n)
    similarities = np.array(draw(st.lists(row, min_size=1, max_size=2)))
    # A value follows from the graph, so that a seed draws the same graphs for every operation.
    parameters = {name: p.grid[len(labeled) % len(p.grid)] for name, p in PARAMETERS.items()}
    return {
        **parameters,
        "W": graph.W[:n, :n],
        "labeled": labeled,
        "y": graph.y[labeled],
        "gamma": gamma,
        "similarities": similarities,
    }


def _changes(draw: st.DrawFn, given: Arguments) -> dict[str, Arguments]:
    """For each invariance, the arguments that it replaces."""
    W = given["W"]
    vertices = list(range(len(W)))
    order = draw(st.permutations(vertices[::-1]).filter(lambda order: order != vertices))
    factor = draw(_FACTORS)
    return {
        "reordering the vertices": {
            "W": shapes.picked(W, *order),
            "labeled": np.argsort(order)[given["labeled"]],
            "similarities": given["similarities"][:, order],
        },
        "negating the labels": {"y": 0 - given["y"]},  # -y would turn 0 into −0.
        "scaling W and γ together": {"W": factor * W, "gamma": factor * given["gamma"]},
        "adding a component": {
            "W": shapes.apart(W, shapes.path(draw(_EIGHTHS) / 2)),
            "labeled": np.append(given["labeled"], len(W)),
            "y": np.append(given["y"], draw(st.sampled_from([1, -2]))),
            "similarities": np.pad(given["similarities"], [(0, 0), (0, 2)]),
        },
    }
