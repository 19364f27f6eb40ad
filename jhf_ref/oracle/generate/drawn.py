"""The small inputs that `jhf oracle fuzz` draws with Hypothesis."""

from collections.abc import Collection
from typing import Any, TypeAlias

import numpy as np
from hypothesis import strategies as st

from jhf_ref.kernels import KERNEL_POWERS
from jhf_ref.methods import PARAMETERS
from jhf_ref.oracle.generate import graphs as shapes
from jhf_ref.oracle.vectors.operations import OPERATIONS
from jhf_ref.strategies import PSD_FAMILIES, graphs
from jhf_ref.validation import Array

Arguments: TypeAlias = dict[str, Any]  # of all operations; each takes its own

_FAMILIES = [family for family in PSD_FAMILIES if family != "unlabeled-component"]
_GAMMAS = st.sampled_from([1.0, 0.0, 0.5, 0.1, 3.0, 1e-3, 1e-7, 250.0]) | st.floats(2**-10, 2**10)
_EIGHTHS = st.integers(1, 8).map(lambda k: k / 8)
_ONE_IN_TEN = st.integers(0, 9).map(lambda digit: digit == 0)  # It shrinks to true.
# The drawn weights have few bits. These factors give them all 53, which a float32 cannot hold.
_FACTORS = st.sampled_from([1.7, 0.3, 1e-12, 1e12 / 3])


@st.composite
def variants(draw: st.DrawFn, op: str, features: Collection[str] = ()) -> dict[str, Arguments]:
    """An input and what is made of it, by the words that describe each.

    Those are its images under the invariances, and a variant for each of a program's `features`.
    """
    if "X" in OPERATIONS[op].inputs:
        return {"on fresh points": _points(draw)}
    first = _labeled_graph(draw)
    found = {"on a fresh graph": first}
    changes = _changes(draw, first)
    operation = OPERATIONS[op]
    if "responses" in features and "y" in operation.inputs:
        changes["adding responses"] = {"y": _with_more_responses(draw, first["y"])}
    if "directed" in features and operation.method and operation.method.takes_directed:
        changes["giving the edges directions"] = {"W": _directed(draw, first["W"])}
        changes["adding a dead end"] = {"W": _with_a_dead_end(draw, first["W"]), "has_gaps": True}
    for name, changed in changes.items():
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
        "gammas": [gamma, 4 * gamma + 1, gamma / 2],
        "folds": [fold.tolist() for fold in (labeled[1::2], labeled[::2]) if fold.size],
        "similarities": similarities,
    }


def _with_more_responses(draw: st.DrawFn, y: Array) -> Array:
    """Beside y, up to three columns, each on a scale of its own or all zeros."""
    column = st.lists(st.integers(-4, 4), min_size=len(y), max_size=len(y))
    others = draw(st.lists(st.tuples(_FACTORS, column), max_size=3))
    return np.column_stack([y, *(factor * np.array(values) for factor, values in others)])


def _directed(draw: st.DrawFn, W: Array) -> Array:
    """Each weight above the diagonal is dropped, kept or changed."""
    count = W.size
    factors = draw(st.lists(st.sampled_from([0.5, 0, 1, 3]), min_size=count, max_size=count))
    return np.asarray(np.tril(W) + np.triu(W * np.reshape(factors, W.shape), 1))


def _with_a_dead_end(draw: st.DrawFn, W: Array) -> Array:
    """Each vertex gets an edge to a new one, whose only edge out is its loop."""
    larger = shapes.apart(W, np.eye(1))
    larger[:-1, -1] = draw(_EIGHTHS) * W.max()
    return larger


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
            "folds": [np.argsort(order)[fold].tolist() for fold in given["folds"]],
            "similarities": given["similarities"][:, order],
        },
        "negating the labels": {"y": 0 - given["y"]},  # -y would turn 0 into −0.
        "scaling W and γ together": {
            "W": factor * W,
            "gamma": factor * given["gamma"],
            "gammas": factor * np.array(given["gammas"]),
        },
        "adding a component": {
            "W": shapes.apart(W, shapes.path(draw(_EIGHTHS) / 2)),
            "labeled": np.append(given["labeled"], len(W)),
            "y": np.append(given["y"], draw(st.sampled_from([1, -2]))),
            "similarities": np.pad(given["similarities"], [(0, 0), (0, 2)]),
        },
    }
