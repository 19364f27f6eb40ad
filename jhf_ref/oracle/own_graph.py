"""The cases of `--graph`, on a user's own files."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import sparse

from jhf_ref.errors import HarnessError, JhfError, Remedy
from jhf_ref.files.wording import say
from jhf_ref.methods import Estimator
from jhf_ref.oracle.large import tier as large
from jhf_ref.oracle.large.graphs import Stream
from jhf_ref.oracle.options import Selection
from jhf_ref.oracle.vectors.cases import Case, LazyCase
from jhf_ref.oracle.vectors.operations import FITS, MOST_VERTICES_WITHOUT_EDGES
from jhf_ref.problem import Problem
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
        try:
            return large.certified_case(id, "A fault on your own graph.", given, estimator)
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
    for column, y in enumerate(problem.Y_L.T):
        name = "graph" if problem.Y_L.shape[1] == 1 else f"column-{column}"
        for op, method in FITS.items():
            for id, estimator in large.estimators("own", name, method, gammas):
                source = files
                if method.needs_psd:
                    source += ("--gamma", id.rpartition("gamma-")[2])
                yield LazyCase(id, op, partial(build, id, y, estimator), needs_edges, source)
