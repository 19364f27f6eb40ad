"""The cases of `--graph`, on a user's own files."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from jhf_ref.console.wording import say
from jhf_ref.errors import HarnessError, InvalidInputError, JhfError, Remedy
from jhf_ref.methods import Estimator, Method, estimator_of
from jhf_ref.oracle.large import tier as large
from jhf_ref.oracle.large.graphs import Stream
from jhf_ref.oracle.large.truth import far_classes
from jhf_ref.oracle.options import Selection
from jhf_ref.oracle.vectors.cases import Case, LazyCase, features_of
from jhf_ref.oracle.vectors.operations import FITS, MOST_VERTICES_WITHOUT_EDGES
from jhf_ref.problem import Problem
from jhf_ref.trusted.codings import largest_coding
from jhf_ref.validation import Array, refuse_past

_MOST_VERTICES = 1_000_000
_MOST_WEIGHTS = 12_000_000


def on_own_graph(options: Selection) -> Iterator[LazyCase]:
    """A case for each estimator, each value of its parameter, and each of the `_responses`."""
    graph = options.graph
    labels = options.labels
    values = {method: _values(method, options) for method in FITS.values()}
    if not (graph or labels or any(values.values())):
        return
    if not (graph and labels):
        raise HarnessError("--graph and --labels go together, and a parameter goes with them")
    whole = _problem(graph, labels, options)
    if whole.directed:
        for method in [method for method in values if not method.takes_directed]:
            if values.pop(method) or method.function in (options.ops or []):
                remedy = "--symmetrize makes it undirected"
                raise HarnessError(f"{method.function} takes no directed graph; {remedy}")
    files = ("--graph", str(graph), "--labels", str(labels), *options.as_arguments())
    needs_edges = whole.n > MOST_VERTICES_WITHOUT_EDGES
    for name, y, has_scores in _responses(whole.Y_L):
        problem = whole.with_labels(y.reshape(len(y), -1))
        features = features_of(y.ndim == 2, whole.directed)
        for method, own in values.items():
            for id, estimator in large.estimators("own", name, method, own):
                source = (*files, *(f"--{key}={x!r}" for key, x in estimator.keywords.items()))
                ids = [id] if has_scores else []
                if far_classes(problem, estimator):
                    ids.append(id + large.FAR_CLASSES)
                for each in ids:
                    build = partial(_case, each, whole, y, estimator)
                    yield LazyCase(each, method.function, build, needs_edges, source, features)


def _values(method: Method, options: Selection) -> list[float]:
    """Those that the options give for the method's parameter, checked."""
    if not method.parameter:
        return []
    name = method.parameter.name
    given = dict.fromkeys(getattr(options, f"{name}s", None) or [])
    values = [estimator_of(method, **{name: value}).value for value in given]
    if math.inf in values:
        raise HarnessError(f"--{name} must be finite")
    return values


def _problem(graph: Path, labels: Path, options: Selection) -> Problem:
    """As in `verify`, a matrix is directed if it is asymmetric. Round-off alone is averaged."""
    from jhf_ref.files.graphs import checked, read_inputs  # pandas is slow to import.

    W, _, (responses,), reading = read_inputs(graph, [labels], options, _MOST_VERTICES)
    weights = W.nnz if sparse.issparse(W) else int(np.count_nonzero(W))
    instead = "`jhf verify` checks a saved answer on a graph of any size that it can read"
    refuse_past(weights, _MOST_WEIGHTS, "nonzero weights to send", instead)
    W = sparse.csr_array(W)
    checked(W, graph, symmetric=False)
    if not options.directed:
        with suppress(InvalidInputError):
            W = checked(W, graph)
    problem = Problem.of(W, responses, directed=True, keeps_sinks=True)
    say(reading)
    if problem.directed:
        say("W is directed: W[i, j] is the weight of j in the score of i")
    return problem


def _case(id: str, problem: Problem, y: Array, estimator: Estimator) -> Case:
    given = large.as_input(problem.W, problem.labeled, y, Stream(0))
    catches = large.LOST_CLASSES if id.endswith(large.FAR_CLASSES) else "A fault on your own graph."
    try:
        return large.certified_case(id, catches, given, estimator)
    except JhfError as refusal:
        words = {Remedy.LARGER_GAMMA: "pass a larger --gamma"}
        why = refusal.reworded(words, "choose others with --op")
        raise HarnessError(f"{id} has no answer to grade by: {why}") from None


class _Response(NamedTuple):
    name: str
    y: Array
    has_scores: bool = True  # If not, only its classes make a case.


def _responses(Y_L: Array) -> Iterator[_Response]:
    """All columns at once; and for a program that takes one response, each column in turn.

    Such a program shows which class leads only by a sign. So where the columns mark classes, each
    is also set against all the others.
    """
    if Y_L.shape[1] == 1:
        yield _Response("graph", Y_L[:, 0])
        return
    yield _Response("columns", Y_L)
    for column, y in enumerate(Y_L.T):
        yield _Response(f"column-{column}", y)
    coding = largest_coding(Y_L, decays=True)
    if coding is None or coding.indicators is None:
        return
    totals = coding.indicators.sum(axis=1)
    k = Y_L.shape[1]
    for column in range(k if k > 2 else 1):  # Of two classes, the second is the first's mirror.
        y = np.sign(2 * coding.indicators[:, column] - totals)
        yield _Response(f"class-{column}", y, has_scores=False)
