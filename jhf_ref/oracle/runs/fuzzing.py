"""`jhf oracle fuzz`: fresh cases, graded like the golden ones, and shrunk when one fails."""

import random
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle
from typing import Any, NamedTuple, TypeAlias

import hypothesis
import numpy as np
from hypothesis import strategies as st
from hypothesis.errors import Flaky, Unsatisfiable

from jhf_ref.errors import HarnessError
from jhf_ref.files.console import show
from jhf_ref.files.wording import say
from jhf_ref.kernels import KERNEL_POWERS
from jhf_ref.methods import PARAMETERS
from jhf_ref.oracle.documents import write
from jhf_ref.oracle.generate import graphs as shapes
from jhf_ref.oracle.generate.cases import UnfairCaseError, case_of
from jhf_ref.oracle.grading.grade import STRICTEST, Standard, grade
from jhf_ref.oracle.large.graphs import FAMILIES, Family
from jhf_ref.oracle.large.tier import Seeded
from jhf_ref.oracle.options import CheckOptions, FuzzOptions
from jhf_ref.oracle.programs import protocol
from jhf_ref.oracle.programs.candidates import Program
from jhf_ref.oracle.runs.causes import diagnose, looser_settings, warnings_on
from jhf_ref.oracle.runs.checking import outcome_of
from jhf_ref.oracle.runs.report import show_hints
from jhf_ref.oracle.suite import require_among
from jhf_ref.oracle.vectors.cases import Case, VectorFile
from jhf_ref.oracle.vectors.operations import FITS, MOST_VERTICES_WITHOUT_EDGES, OPERATIONS
from jhf_ref.strategies import PSD_FAMILIES, graphs

_Arguments: TypeAlias = dict[str, Any]  # of all operations; each takes its own

_SMALL_FAMILIES = [family for family in PSD_FAMILIES if family != "unlabeled-component"]
_GAMMAS = st.sampled_from([1.0, 0.0, 0.5, 0.1, 3.0, 1e-3, 1e-7, 250.0]) | st.floats(2**-10, 2**10)
_EIGHTHS = st.integers(1, 8).map(lambda k: k / 8)
_FEWEST_SEEDED_VERTICES = 8
_MOST_SHOWN_VERTICES = 16
_LARGE_GAMMAS = (0.0, 0.0, 0.01, 0.3, 2.0)
_LABEL_SHARES = (4, 20, 100)  # One vertex in so many is labeled.
_SETTINGS = hypothesis.settings(
    hypothesis.settings.get_profile("default"),
    database=None,
    deadline=None,
    phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
    report_multiple_bugs=False,
    suppress_health_check=list(hypothesis.HealthCheck),
    verbosity=hypothesis.Verbosity.quiet,
)


class WrongAnswer(NamedTuple):
    case: Case
    answer: protocol.Answer
    log: str


def fuzz(options: FuzzOptions) -> bool:
    """Whether the program passed. The first failure is shrunk, shown and saved."""
    ops, largest = options.ops or [], options.max_vertices
    seed = random.randrange(10**9) if options.seed is None else options.seed
    standard = Standard(options.precision, options.tolerance)
    require_among(ops, OPERATIONS, "operation")
    with Program(options.command, options.timeout) as program:
        hello, fuzzer = program.hello, Fuzzer(program, seed, standard)
        hello.require(ops)
        if not (chosen := [op for op in OPERATIONS if op in (ops or hello.ops)]):
            raise HarnessError(f"no case was run: {hello.declared()}")
        if largest and FITS.keys().isdisjoint(chosen):
            raise HarnessError(f"--max-vertices applies only to {', '.join(FITS)}")
        if largest and largest > (most := MOST_VERTICES_WITHOUT_EDGES):
            hello.require_edges(f"a graph of {largest:,} vertices", f"stop at {most:,}")
        for op in chosen:
            say(f"Fuzzing {op} with --seed {seed}")
            failure = fuzzer.smallest_failure(op, options.examples)
            if not failure and largest and op in FITS:
                failure = fuzzer.smallest_large_failure(op, options.examples, largest)
            if failure:
                _present(failure, fuzzer, options)
                return False
    for warning in fuzzer.warnings:
        show(warning, "yellow")
    show(f"Graded {', '.join(fuzzer.outputs)} to {standard}.")
    show(f"PASS: {fuzzer.graded} fresh cases, up to {fuzzer.largest:,} vertices", "bold green")
    return True


def _present(failure: WrongAnswer, fuzzer: "Fuzzer", options: FuzzOptions) -> None:
    case = failure.case
    standard = fuzzer.standard
    stem = f"fuzz-{failure.case.op}-{fuzzer.seed}"
    path, copies = options.save / f"{stem}.json", 1
    while path.exists():  # An earlier finding is never overwritten.
        copies += 1
        path = options.save / f"{stem}-{copies}.json"
    is_short = case.input.size <= _MOST_SHOWN_VERTICES
    shown = protocol.line(case.input.given()) if is_short else f"{case.input.size:,} vertices\n"
    show(f"Smallest failing input: {shown}")
    replay = CheckOptions(command=options.command, timeout=options.timeout, **vars(standard))
    outcome_of(*failure, replay, ["--vectors", str(path)]).show_failure()
    answers = [(each.case, each.answer) for each in fuzzer.failures]
    looser = [each.options() for each in looser_settings(answers, standard)]
    show_hints(diagnose(answers, standard), looser)
    write({path: VectorFile(format=1, cases=[case]).text()})
    show(f"FAIL: saved as {path}", "bold red")


@dataclass
class Fuzzer:
    """`graded` counts the answers, and `largest` is the most vertices that one had.

    `outputs` and `warnings` are ordered sets. `failures` are all those met while shrinking.
    """

    program: Program
    seed: int
    standard: Standard = STRICTEST
    graded: int = 0
    largest: int = 0
    outputs: dict[str, None] = field(default_factory=dict)
    warnings: dict[str, None] = field(default_factory=dict)
    failures: list[WrongAnswer] = field(default_factory=list)

    def smallest_failure(self, op: str, examples: int) -> WrongAnswer | None:
        """Try `op` on `examples` inputs and their variants, until one fails."""

        @hypothesis.seed(self.seed)
        @hypothesis.settings(_SETTINGS, max_examples=examples)
        @hypothesis.given(_variants(op))
        def search(variants: dict[str, _Arguments]) -> None:
            for count, (variant, arguments) in enumerate(variants.items()):
                name = f"seed-{self.seed}"
                catches = f"Found by fuzzing, {variant}."
                fails = self._fails(partial(case_of, "fuzz", op, name, catches, **arguments))
                if fails:
                    raise _WrongAnswerError
                hypothesis.assume(fails is not None or count > 0)

        before = self.graded
        try:
            search()
        except (_WrongAnswerError, Unsatisfiable):
            pass
        except Flaky:  # A program need not fail the same way twice; what it did once still counts.
            if not self.failures:
                raise
        if self.graded == before:
            what = f"on which {op} can be graded to {self.standard}"
            raise HarnessError(f"no input was found {what}; try more examples")
        return self._smallest()

    def smallest_large_failure(self, op: str, examples: int, most: int) -> WrongAnswer | None:
        """Try seeded graphs whose sizes grow geometrically, and bisect the size of one that fails.

        Hypothesis would seldom draw the largest sizes, and would shrink through hundreds of them.
        """
        self.largest, draw = 0, random.Random(self.seed)
        sizes = np.geomspace(most, _FEWEST_SEEDED_VERTICES, examples).round()[::-1]
        sizes = np.append(sizes, [most] * (len(FAMILIES) - 1))  # Each family reaches the full size.
        for n, family in zip(map(int, sizes), cycle(FAMILIES.values())):
            gamma, seed = draw.choice(_LARGE_GAMMAS), draw.randrange(2**31)
            fails = partial(self._fails_at, op, family, draw.choice(_LABEL_SHARES), gamma, seed)
            if fails(n):
                bisect_left(range(n), True, _FEWEST_SEEDED_VERTICES, key=fails)
                break
        if not self.failures and self.largest < most:
            raise HarnessError(f"no graph of that size could be graded to {self.standard}")
        return self._smallest()

    def _smallest(self) -> WrongAnswer | None:
        return min(reversed(self.failures), key=lambda x: x.case.input.size, default=None)

    def _fails_at(self, op: str, family: Family, per: int, gamma: float, seed: int, n: int) -> bool:
        catches = f"Found by fuzzing, on a {family.__name__} graph."
        scene = Seeded(f"seed-{self.seed}", catches, family, n, 2 + n // per, (gamma,), seed=seed)
        return bool(self._fails(next(scene.entries("fuzz", FITS[op])).build))

    def _fails(self, build: Callable[[], Case]) -> bool | None:
        """None if the case is unfair, or the program has hung too often to be asked again."""
        try:
            if self.program.abandoned or self.standard.cannot_grade(case := build()):
                return None
        except UnfairCaseError:
            return None
        answer, log = self.program.answer(case), self.program.take_log()
        verdict = grade(case, answer, self.standard)
        self.graded, self.largest = self.graded + 1, max(self.largest, case.input.size)
        self.outputs |= dict.fromkeys(verdict.graded)
        self.warnings |= dict.fromkeys(warnings_on([(case, answer)]))
        if verdict.fault:
            self.failures.append(WrongAnswer(case, answer, log))
        return bool(verdict.fault)


class _WrongAnswerError(Exception):
    """Tells Hypothesis to shrink."""


@st.composite
def _variants(draw: st.DrawFn, op: str) -> dict[str, _Arguments]:
    """An input and its images under the invariances. Each gets its own exact answer."""
    if "X" in OPERATIONS[op].inputs:
        features = draw(st.integers(1, 4))
        point = st.lists(st.integers(-16, 16), min_size=features, max_size=features)
        points = {
            "X": np.array(draw(st.lists(point, min_size=1, max_size=6))) / 8,
            "bandwidth": draw(st.sampled_from([1.0, 0.5]) | st.floats(0.25, 16)),
            "kernel": draw(st.sampled_from(list(KERNEL_POWERS))),
        }
        return {"on fresh points": points}

    graph = draw(graphs(*_SMALL_FAMILIES))
    # The families start at three vertices, and a principal part of a PSD matrix is PSD.
    n = len(graph.W) if draw(st.integers(0, 9)) else 2
    W, labeled = graph.W[:n, :n], graph.labeled[graph.labeled < n]
    y, gamma = graph.y[labeled], draw(_GAMMAS)
    row = st.lists(_EIGHTHS, min_size=n, max_size=n)
    rows = np.array(draw(st.lists(row, min_size=1, max_size=2)))
    # A value follows from the graph, so that a seed draws the same graphs for every operation.
    first: _Arguments = {name: p.grid[len(y) % len(p.grid)] for name, p in PARAMETERS.items()}
    first |= {"W": W, "labeled": labeled, "y": y, "gamma": gamma, "similarities": rows}

    vertices = list(range(n))
    order = draw(st.permutations(vertices[::-1]).filter(lambda order: order != vertices))
    # The drawn weights have few bits. These factors give them all 53, which a float32 cannot hold.
    factor = draw(st.sampled_from([1.7, 0.3, 1e-12, 1e12 / 3]))
    changes: dict[str, _Arguments] = {
        "reordering the vertices": {
            "W": shapes.picked(W, *order),
            "labeled": np.argsort(order)[labeled],
            "similarities": rows[:, order],
        },
        "negating the labels": {"y": 0 - y},
        "scaling W and γ together": {"W": factor * W, "gamma": factor * gamma},
        "adding a component": {
            "W": shapes.apart(W, shapes.path(draw(_EIGHTHS) / 2)),
            "labeled": np.append(labeled, n),
            "y": np.append(y, draw(st.sampled_from([1, -2]))),
            "similarities": np.pad(rows, [(0, 0), (0, 2)]),
        },
    }
    images = {f"after {name} on a graph that passed": first | x for name, x in changes.items()}
    return {"on a fresh graph": first} | images
