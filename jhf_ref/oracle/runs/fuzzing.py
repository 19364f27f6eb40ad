"""Fresh cases from Hypothesis, graded like the golden ones, and shrunk when one fails."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import hypothesis
import numpy as np
from hypothesis import strategies as st
from hypothesis.errors import Flaky, Unsatisfiable

from jhf_ref.options import KERNEL_POWERS
from jhf_ref.oracle.documents import HarnessError
from jhf_ref.oracle.generate import graphs as shapes
from jhf_ref.oracle.generate.cases import UnfairCaseError, case_from, draft
from jhf_ref.oracle.grading.grade import grade
from jhf_ref.oracle.programs.candidates import Program
from jhf_ref.oracle.programs.protocol import Answer
from jhf_ref.oracle.vectors.cases import Case
from jhf_ref.oracle.vectors.operations import OPERATIONS
from jhf_ref.strategies import PSD_FAMILIES, graphs

_Arguments: TypeAlias = dict[str, Any]  # of all operations; each takes its own
_Invariance: TypeAlias = Callable[[st.DrawFn, _Arguments], _Arguments]

_FAMILIES = [family for family in PSD_FAMILIES if family != "unlabeled-component"]
_GAMMAS = st.sampled_from([1.0, 0.0, 0.5, 0.1, 3.0, 1e-3, 1e-7, 250.0]) | st.floats(2**-10, 2**10)
_EIGHTHS = st.integers(1, 8).map(lambda k: k / 8)


@dataclass(frozen=True)
class Failure:
    case: Case
    answer: Answer
    log: str


@dataclass
class Fuzzer:
    """`graded` counts the answers; `failures` are all those met while shrinking."""

    program: Program
    seed: int
    graded: int = 0
    failures: list[Failure] = field(default_factory=list)

    def smallest_failure(self, op: str, examples: int) -> Failure | None:
        """Try `op` on `examples` inputs and their variants, until one fails."""
        before = self.graded
        # A program need not fail the same way twice; what it did once still counts.
        with suppress(_WrongAnswerError, _AbandonedError, Flaky, Unsatisfiable):
            self._search(op, examples)
        if self.graded == before:
            raise HarnessError(f"no input that is fair for {op} was found; try more examples")
        return min(reversed(self.failures), key=lambda x: x.case.input.size, default=None)

    def _search(self, op: str, examples: int) -> None:
        @hypothesis.seed(self.seed)
        @hypothesis.settings(
            hypothesis.settings.get_profile("default"),
            max_examples=examples,
            database=None,
            deadline=None,
            phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
            report_multiple_bugs=False,
            suppress_health_check=list(hypothesis.HealthCheck),
            verbosity=hypothesis.Verbosity.quiet,
        )
        @hypothesis.given(_variants(op))
        def search(variants: dict[str, _Arguments]) -> None:
            for count, (variant, arguments) in enumerate(variants.items()):
                try:
                    self._try(self._case(op, variant, arguments))
                except UnfairCaseError:
                    hypothesis.assume(count > 0)

        search()

    def _case(self, op: str, variant: str, arguments: _Arguments) -> Case:
        catches = f"Found by fuzzing, {variant}."
        return case_from(draft(op, f"seed-{self.seed}", catches, **arguments), "fuzz")

    def _try(self, case: Case) -> None:
        if self.program.abandoned:
            raise _AbandonedError
        answer, log = self.program.answer(case), self.program.take_log()
        self.graded += 1
        if grade(case, answer).fault:
            self.failures.append(Failure(case, answer, log))
            raise _WrongAnswerError


class _WrongAnswerError(Exception):
    """Tells Hypothesis to shrink."""


class _AbandonedError(BaseException):
    """Ends the search at once: Hypothesis would try to shrink an `Exception`."""


@st.composite
def _variants(draw: st.DrawFn, op: str) -> dict[str, _Arguments]:
    """An input and its images under the invariances. Each gets its own exact answer."""
    if "X" in OPERATIONS[op].inputs:
        return {"on fresh points": draw(_points())}
    first = draw(_labeled_graph())
    images = {
        f"after {name} on a graph that passed": change(draw, first)
        for name, change in _INVARIANCES.items()
    }
    return {"on a fresh graph": first} | images


@st.composite
def _labeled_graph(draw: st.DrawFn) -> _Arguments:
    graph = draw(graphs(*_FAMILIES))
    # The families start at three vertices, and a principal part of a PSD matrix is PSD.
    n = len(graph.W) if draw(st.integers(0, 9)) else 2
    labeled = [vertex for vertex in graph.labeled if vertex < n]
    rows = st.lists(st.lists(_EIGHTHS, min_size=n, max_size=n), min_size=1, max_size=2)
    return {
        "W": graph.W[:n, :n],
        "labeled": np.array(labeled, dtype=int),
        "y": graph.y[labeled],
        "gamma": draw(_GAMMAS),
        "similarities": np.array(draw(rows)),
    }


@st.composite
def _points(draw: st.DrawFn) -> _Arguments:
    features = draw(st.integers(1, 4))
    point = st.lists(st.integers(-16, 16), min_size=features, max_size=features)
    return {
        "X": np.array(draw(st.lists(point, min_size=1, max_size=6))) / 8,
        "bandwidth": draw(st.sampled_from([1.0, 0.5]) | st.floats(0.25, 16)),
        "kernel": draw(st.sampled_from(list(KERNEL_POWERS))),
    }


def _reordered(draw: st.DrawFn, given: _Arguments) -> _Arguments:
    vertices = list(range(len(given["W"])))
    order = draw(st.permutations(vertices[::-1]).filter(lambda order: order != vertices))
    return given | {
        "W": shapes.picked(given["W"], *order),
        "labeled": np.argsort(order)[given["labeled"]],
        "similarities": given["similarities"][:, order],
    }


def _negated(draw: st.DrawFn, given: _Arguments) -> _Arguments:
    return given | {"y": 0 - given["y"]}


def _scaled(draw: st.DrawFn, given: _Arguments) -> _Arguments:
    # The drawn weights have few bits. These factors give them all 53, which a float32 cannot hold.
    factor = draw(st.sampled_from([1.7, 0.3, 1e-12, 1e12 / 3]))
    return given | {"W": factor * given["W"], "gamma": factor * given["gamma"]}


def _extended(draw: st.DrawFn, given: _Arguments) -> _Arguments:
    return given | {
        "W": shapes.apart(given["W"], shapes.path(draw(_EIGHTHS) / 2)),
        "labeled": np.append(given["labeled"], len(given["W"])),
        "y": np.append(given["y"], draw(st.sampled_from([1, -2]))),
        "similarities": np.pad(given["similarities"], [(0, 0), (0, 2)]),
    }


_INVARIANCES: dict[str, _Invariance] = {
    "reordering the vertices": _reordered,
    "negating the labels": _negated,
    "scaling W and γ together": _scaled,
    "adding a component": _extended,
}
