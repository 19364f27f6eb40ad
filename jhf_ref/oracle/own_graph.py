"""The cases of `--graph`, on a user's own files."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from jhf_ref.console.wording import say
from jhf_ref.errors import HarnessError, JhfError, Remedy
from jhf_ref.methods import Estimator
from jhf_ref.oracle.large import tier as large
from jhf_ref.oracle.large.graphs import Stream
from jhf_ref.oracle.large.truth import has_far_classes
from jhf_ref.oracle.options import Selection
from jhf_ref.oracle.vectors.cases import Case, LazyCase
from jhf_ref.oracle.vectors.operations import FITS, MOST_VERTICES_WITHOUT_EDGES
from jhf_ref.problem import Problem
from jhf_ref.trusted.codings import largest_coding
from jhf_ref.validation import Array, checked_gamma, refuse_past

_MOST_VERTICES = 1_000_000
_MOST_WEIGHTS = 12_000_000


def on_own_graph(options: Selection) -> Iterator[LazyCase]:
    """A case for each estimator, each γ of the joint one, and each column of the labels."""
    graph = options.graph
    labels = options.labels
    if not (graph or labels or options.gammas):
        return
    if not (graph and labels):
        raise HarnessError("--graph and --labels go together, and --gamma goes with them")
    if options.directed:
        remedy = "`jhf verify --directed` judges a saved answer"
        raise HarnessError(f"--directed: the oracle sends only undirected graphs; {remedy}")
    from jhf_ref.files.graphs import checked, read_inputs  # pandas is slow to import.

    W, _, (responses,), reading = read_inputs(graph, [labels], options, _MOST_VERTICES)
    weights = W.nnz if sparse.issparse(W) else int(np.count_nonzero(W))
    instead = "`jhf verify` checks a saved answer on a graph of any size that it can read"
    refuse_past(weights, _MOST_WEIGHTS, "nonzero weights to send", instead)
    problem = Problem.of(checked(sparse.csr_array(W), graph), responses)
    gammas = [checked_gamma(gamma) for gamma in dict.fromkeys(options.gammas or [0.0])]
    if not np.isfinite(gammas).all():
        raise HarnessError("--gamma must be finite")
    say(reading)

    def build(id: str, y: Array, estimator: Estimator) -> Case:
        given = large.as_input(problem.W, problem.labeled, y, Stream(0))
        catches = (
            large.LOST_SIGNS if id.endswith(large.FAR_CLASSES) else "A fault on your own graph."
        )
        try:
            return large.certified_case(id, catches, given, estimator)
        except JhfError as refusal:
            words = {Remedy.LARGER_GAMMA: "pass a larger --gamma"}
            why = refusal.reworded(words, "choose others with --op")
            raise HarnessError(f"{id} has no answer to grade by: {why}") from None

    files: tuple[str, ...] = (
        "--graph",
        str(graph),
        "--labels",
        str(labels),
        *options.as_arguments(),
    )
    needs_edges = problem.n > MOST_VERTICES_WITHOUT_EDGES
    for name, y, has_scores in _responses(problem.Y_L):
        for op, method in FITS.items():
            for id, estimator in large.estimators("own", name, method, gammas):
                source = files
                if method.is_joint:
                    source += ("--gamma", id.rpartition("gamma-")[2])
                ids = [id] if has_scores else []
                if has_far_classes(y, estimator):
                    ids.append(id + large.FAR_CLASSES)
                for each in ids:
                    yield LazyCase(
                        each, op, partial(build, each, y, estimator), needs_edges, source
                    )


class _Response(NamedTuple):
    name: str
    y: Array
    has_scores: bool = True  # If not, only its classes make a case.


def _responses(Y_L: Array) -> Iterator[_Response]:
    """Each column; and where the columns mark classes, each class against all the others.

    A request has one response, so only in that form does a sign show which class leads.
    """
    if Y_L.shape[1] == 1:
        yield _Response("graph", Y_L[:, 0])
        return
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
