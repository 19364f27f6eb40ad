"""The tiers, and the choice of cases to run."""

from collections.abc import Collection, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache, partial
from pathlib import Path

import numpy as np
from scipy import sparse

from jhf_ref.errors import HarnessError, JhfError, Remedy
from jhf_ref.files.wording import say
from jhf_ref.methods import Estimator
from jhf_ref.oracle.documents import write
from jhf_ref.oracle.large import tier as large
from jhf_ref.oracle.large.graphs import Stream
from jhf_ref.oracle.options import Selection
from jhf_ref.oracle.vectors.cases import Case, LazyCase, VectorFile
from jhf_ref.oracle.vectors.operations import FITS, MOST_VERTICES_WITHOUT_EDGES, OPERATIONS
from jhf_ref.problem import Problem
from jhf_ref.validation import Array, checked_gamma, refuse_past

STORED_TIERS = ("core", "hard", "refusal", "real")
TIERS = (*STORED_TIERS, "large")
DATA = Path(__file__).parent / "data"
_MOST_OWN_VERTICES = 1_000_000
_MOST_OWN_WEIGHTS = 12_000_000


class Suite:
    """The `chosen` cases: of the tiers and files, those of any operation that match any pattern.

    With no tier or file, the tiers are those that the patterns begin with, or else `core`.
    """

    def __init__(self, options: Selection) -> None:
        self._ops = ops = options.ops or []
        self._patterns = patterns = options.patterns or []
        require_among(ops, OPERATIONS, "operation")
        own_graph, tiers = [*_on_own_graph(options)], options.tiers or []
        if not (tiers or options.vectors or own_graph):
            prefixes = [pattern.partition("/")[0] for pattern in patterns]
            tiers = [prefix if prefix in TIERS else "core" for prefix in prefixes] or ["core"]
        self._offered = [entry for tier in dict.fromkeys(tiers) for entry in shipped(tier)]
        for path in options.vectors or []:
            self._offered += VectorFile.read(path).entries("--vectors", str(path))
        self._offered += own_graph
        self.chosen = [
            entry
            for entry in self._offered
            if (not ops or entry.op in ops)
            and (not patterns or any(fnmatchcase(entry.id, each) for each in patterns))
        ]
        if (unused := self.unused_by(self.chosen)) or not self.chosen:
            what = ", ".join(unused) or "at all"
            raise HarnessError(f"no case in the chosen vectors matches {what}")
        if len({entry.id for entry in self.chosen}) < len(self.chosen):
            raise HarnessError("two of the chosen files have a case with the same id")

    def unused_by(self, entries: Sequence[LazyCase]) -> list[str]:
        """The operations and patterns that none of `entries` answers to."""
        return [op for op in self._ops if all(entry.op != op for entry in entries)] + [
            each for each in self._patterns if not any(fnmatchcase(x.id, each) for x in entries)
        ]

    def all_ids(self) -> set[str]:
        """Of the files' cases and of every tier's, chosen or not."""
        return {entry.id for group in (self._offered, *map(shipped, TIERS)) for entry in group}


@cache
def shipped(tier: str) -> list[LazyCase]:
    require_among([tier], TIERS, "tier")
    return large.entries() if tier == "large" else VectorFile.read(DATA / f"{tier}.json").entries()


def export(folder: Path) -> list[Path]:
    """Copy the stored vectors and their schema into `folder`."""
    names = [f"{name}.json" for name in (*STORED_TIERS, "schema")]
    texts = {folder / name: (DATA / name).read_text(encoding="utf-8") for name in names}
    # The default tier has each W written out, so that a reader needs no recipe.
    core = VectorFile(format=1, cases=[entry.build() for entry in shipped("core")])
    texts[folder / "core.json"] = core.text()
    for path, text in texts.items():
        if path.is_file() and path.read_text("utf-8", "replace") != text:
            raise HarnessError(f"exporting would replace {path}; remove it, or name another folder")
    write(texts)
    return list(texts)


def require_among(names: Collection[str], choices: Collection[str], kind: str) -> None:
    for name in names:
        if name not in choices:
            raise HarnessError(f"no {kind} is named {name!r}; choose from {', '.join(choices)}")


def _on_own_graph(options: Selection) -> Iterator[LazyCase]:
    """A case for each estimator, each γ of the joint one, and each column of the labels."""
    graph, labels = options.graph, options.labels
    if not (graph or labels or options.gammas):
        return
    if not (graph and labels):
        raise HarnessError("--graph and --labels go together, and --gamma goes with them")
    from jhf_ref.files.graphs import checked, read_inputs  # pandas is slow to import.

    W, _, (responses,), reading = read_inputs(graph, [labels], options, _MOST_OWN_VERTICES)
    weights = W.nnz if sparse.issparse(W) else int(np.count_nonzero(W))
    instead = "`jhf verify` checks a saved answer on a graph of any size that it can read"
    refuse_past(weights, _MOST_OWN_WEIGHTS, "nonzero weights to send", instead)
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

    files = ("--graph", str(graph), "--labels", str(labels), *options.as_arguments())
    needs_edges = problem.n > MOST_VERTICES_WITHOUT_EDGES
    for column, y in enumerate(problem.Y_L.T):
        name = "graph" if problem.Y_L.shape[1] == 1 else f"column-{column}"
        for op, method in FITS.items():
            for id, estimator in large.estimators("own", name, method, gammas):
                gamma = ("--gamma", id.rpartition("gamma-")[2]) if method.needs_psd else ()
                yield LazyCase(id, op, partial(build, id, y, estimator), needs_edges, files + gamma)
