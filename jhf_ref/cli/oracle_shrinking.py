"""`jhf oracle check --shrink`: a failed case, reduced to a script that runs the program."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from jhf_ref.console.wording import say
from jhf_ref.errors import HarnessError, InvalidInputError
from jhf_ref.oracle.documents import write
from jhf_ref.oracle.grading.grade import Standard
from jhf_ref.oracle.large.graphs import Stream
from jhf_ref.oracle.large.tier import FAR_CLASSES, as_input
from jhf_ref.oracle.options import CheckOptions
from jhf_ref.oracle.programs.candidates import Program
from jhf_ref.oracle.programs.protocol import Hello, Reply
from jhf_ref.oracle.vectors.cases import Case
from jhf_ref.oracle.vectors.operations import FITS
from jhf_ref.shrinking import shrink
from jhf_ref.validation import Array, Weights

_MOST_TRIED = 5  # failed cases, for one that `verify` too proves wrong

_SOLVER = """\
import json
import subprocess

import numpy as np
from scipy import sparse


def solver(W, y):
    L = [i for i, label in enumerate(np.reshape(y, (len(y), -1))[:, 0]) if {is_label}]
    W = sparse.coo_array(W, dtype=float)
    given = {graph}
    {labels}
    requests = [
        {{"op": "hello", "protocol": 1}},
        {{"id": "shrunk", "op": {op!r}, "input": given | {parameter!r}}},
    ]
    text = "".join(json.dumps(request) + "\\n" for request in requests)
    run = subprocess.run({command!r}, input=text, text=True, stdout=subprocess.PIPE)
    result = json.loads(run.stdout.splitlines()[-1])["result"]
    return {answer}
"""
_DENSE = '{"W": W.toarray().tolist()}'
_EDGES = '{"n": len(y), "edges": list(zip(W.row.tolist(), W.col.tolist(), W.data.tolist()))}'
_OF_SCORES = {
    "is_label": "label == label",
    "labels": 'given |= {"labeled": L, "y": y[L].tolist()}',
    "answer": 'np.array(result["f"], dtype=float)',
}
_OF_CLASSES = {
    "is_label": "label is not None",
    "labels": "names, codes = np.unique(y[L], return_inverse=True)\n"
    '    given |= {"labeled": L, "labels": codes.tolist()}',
    "answer": 'names[result["classes"]]',
}


def shrink_one(failed: Sequence[Case], options: CheckOptions) -> None:
    """Write the script for a failure on the user's own graph, or else for the smallest."""
    assert options.shrink
    fits = [case for case in failed if case.expected and case.op.removesuffix("_classes") in FITS]
    fits.sort(key=lambda case: (case.tier != "own", case.input.size))
    why = "no estimator gave wrong scores or classes"
    with Program(options.command or [], options.timeout) as program:
        for case in fits[:_MOST_TRIED]:
            try:
                script, size = _shrunk(case, program, options)
            except (InvalidInputError, HarnessError) as refusal:
                why = f"on {case.id}, {refusal}"
                continue
            write({options.shrink: script})
            say(f"{options.shrink} has {case.id}, shrunk to {size:,} vertices")
            return
    say(f"{options.shrink} was not written: {why}")


def _shrunk(case: Case, program: Program, options: CheckOptions) -> tuple[str, int]:
    given = case.input
    estimator = case.operation.estimator(given)
    has_classes = given.labels is not None
    y = given.responses()
    tolerance = Standard(options.precision, options.tolerance).relative(case)
    if has_classes:
        y = np.full(given.size, None)
        y[given.labeled] = given.labels
    small = shrink(
        partial(_answer, program, case),
        sparse.csr_array(given.weights),
        y,
        method=estimator.method.name,
        tolerance=tolerance or 0.0,
        scores_only=not case.id.endswith(FAR_CLASSES),
        classes=has_classes,
        time_limit=options.shrink_seconds,
        **estimator.keywords,
    )
    source = _SOLVER.format(
        graph=_EDGES if _wants_edges(program.hello, case) else _DENSE,
        op=case.op,
        parameter=estimator.keywords,
        command=options.command,
        **(_OF_CLASSES if has_classes else _OF_SCORES),
    )
    return small.script(source), len(small.y)


def _wants_edges(hello: Hello, case: Case) -> bool:
    return hello.edges and not (hello.dense and case.input.edges is None)


def _answer(program: Program, case: Case, W: Weights, y: Array) -> Any:
    """The program's scores or classes on another graph, which is sent in the case's own form."""
    first = y.reshape(len(y), -1)[:, 0]
    labeled = np.flatnonzero([label is not None and label == label for label in first])
    names, codes = np.unique(first[labeled], return_inverse=True)
    has_classes = case.input.labels is not None
    W = W if _wants_edges(program.hello, case) else W.toarray()
    given = as_input(W, labeled, codes if has_classes else y[labeled], Stream(0))
    if has_classes:
        given = given.but(y=None, labels=codes.tolist())
    given = given.but(**case.operation.estimator(case.input).keywords)
    reply = program.answer(case.model_copy(update={"input": given}))
    result = reply.result if isinstance(reply, Reply) else None
    if result and has_classes and result.has_classes_among(range(len(names))):
        return names[result.classes]
    if result and result.f and not has_classes:
        return np.array(result.f, dtype=float)
    raise HarnessError("the program gave no answer that can be judged")
