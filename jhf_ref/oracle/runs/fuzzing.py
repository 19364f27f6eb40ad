"""`jhf oracle fuzz`: fresh cases, graded like the golden ones, and shrunk when one fails."""

import random
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle
from typing import Literal, NamedTuple

import hypothesis
import numpy as np
from hypothesis.errors import Flaky, Unsatisfiable

from jhf_ref.console.display import show
from jhf_ref.console.wording import say
from jhf_ref.errors import HarnessError
from jhf_ref.oracle.documents import write
from jhf_ref.oracle.generate import drawn
from jhf_ref.oracle.generate.cases import UnfairCaseError, case_of
from jhf_ref.oracle.grading.grade import STRICTEST, Standard, grade
from jhf_ref.oracle.large.graphs import FAMILIES, Family
from jhf_ref.oracle.large.tier import Seeded
from jhf_ref.oracle.options import CheckOptions, FuzzOptions
from jhf_ref.oracle.programs import protocol
from jhf_ref.oracle.programs.candidates import Program
from jhf_ref.oracle.runs.causes import diagnose, looser_settings, warnings_on
from jhf_ref.oracle.runs.checking import outcome_of
from jhf_ref.oracle.runs.report import Untested, show_hints
from jhf_ref.oracle.suite import require_among
from jhf_ref.oracle.vectors.cases import Case, VectorFile
from jhf_ref.oracle.vectors.operations import FITS, MOST_VERTICES_WITHOUT_EDGES, OPERATIONS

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
    seed = random.randrange(10**9) if options.seed is None else options.seed
    standard = Standard(options.precision, options.tolerance)
    require_among(options.ops or [], OPERATIONS, "operation")
    with Program(options.command, options.timeout) as program:
        fuzzer = Fuzzer(program, seed, standard, program.hello.features)
        for op in _chosen_ops(options, program.hello):
            say(f"Fuzzing {op} with --seed {seed}")
            failure = fuzzer.smallest_failure(op, options.examples)
            if not failure and options.max_vertices and op in FITS:
                failure = fuzzer.smallest_large_failure(op, options.examples, options.max_vertices)
            if failure:
                _present(failure, fuzzer, options)
                return False
    for warning in [*fuzzer.warnings, *program.hello.warnings()]:
        show(warning, "yellow")
    for line in Untested.after(fuzzer.samples.values()).lines():
        show(line)
    show(f"Graded {', '.join(fuzzer.outputs)} to {standard}.")
    show(f"PASS: {fuzzer.graded} fresh cases, up to {fuzzer.largest:,} vertices", "bold green")
    return True


def _chosen_ops(options: FuzzOptions, hello: protocol.Hello) -> list[str]:
    hello.require(options.ops or [])
    chosen = [op for op in OPERATIONS if op in (options.ops or hello.ops)]
    if not chosen:
        raise HarnessError(f"no case was run: {hello.declared()}")
    largest = options.max_vertices
    if largest and FITS.keys().isdisjoint(chosen):
        raise HarnessError(f"--max-vertices applies only to {', '.join(FITS)}")
    if largest and largest > MOST_VERTICES_WITHOUT_EDGES:
        otherwise = f"stop at {MOST_VERTICES_WITHOUT_EDGES:,}"
        hello.require_edges(f"a graph of {largest:,} vertices", otherwise)
    return chosen


def _present(failure: WrongAnswer, fuzzer: "Fuzzer", options: FuzzOptions) -> None:
    case = failure.case
    standard = fuzzer.standard
    stem = f"fuzz-{failure.case.op}-{fuzzer.seed}"
    path = options.save / f"{stem}.json"
    copies = 1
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
    `samples` has a graded case for each operation with each set of features.
    """

    program: Program
    seed: int
    standard: Standard = STRICTEST
    features: Sequence[str] = ()
    graded: int = 0
    largest: int = 0
    outputs: dict[str, None] = field(default_factory=dict)
    warnings: dict[str, None] = field(default_factory=dict)
    failures: list[WrongAnswer] = field(default_factory=list)
    samples: dict[tuple[str, ...], Case] = field(default_factory=dict)

    def smallest_failure(self, op: str, examples: int) -> WrongAnswer | None:
        """Try `op` on `examples` inputs and their variants, until one fails."""

        @hypothesis.seed(self.seed)
        @hypothesis.settings(_SETTINGS, max_examples=examples)
        @hypothesis.given(drawn.variants(op, self.features))
        def search(variants: dict[str, drawn.Arguments]) -> None:
            for place, (variant, arguments) in enumerate(variants.items()):
                name = f"seed-{self.seed}"
                catches = f"Found by fuzzing, {variant}."
                status = self._try(partial(case_of, "fuzz", op, name, catches, **arguments))
                if status == "failed":
                    raise _WrongAnswerError
                if status == "skipped" and place == 0:
                    hypothesis.reject()  # It does not count as one of the examples.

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
        self.largest = 0
        draw = random.Random(self.seed)
        parameter = FITS[op].parameter
        values = parameter.grid if parameter and not FITS[op].is_joint else _LARGE_GAMMAS
        sizes = np.geomspace(most, _FEWEST_SEEDED_VERTICES, examples).round()[::-1]
        sizes = np.append(sizes, [most] * (len(FAMILIES) - 1))  # Each family reaches the full size.
        for n, family in zip(map(int, sizes), cycle(FAMILIES.values())):
            value = draw.choice(values)
            seed = draw.randrange(2**31)
            per = draw.choice(_LABEL_SHARES)
            fails = partial(self._fails_at, op, family, per, value, seed)
            if fails(n):
                # The bisection's result is not needed, since `_try` keeps each failure.
                bisect_left(range(n), True, _FEWEST_SEEDED_VERTICES, key=fails)
                break
        if not self.failures and self.largest < most:
            raise HarnessError(f"no graph of that size could be graded to {self.standard}")
        return self._smallest()

    def _smallest(self) -> WrongAnswer | None:
        return min(reversed(self.failures), key=lambda x: x.case.input.size, default=None)

    def _fails_at(self, op: str, family: Family, per: int, value: float, seed: int, n: int) -> bool:
        catches = f"Found by fuzzing, on a {family.__name__} graph."
        scene = Seeded(f"seed-{self.seed}", catches, family, n, 2 + n // per, seed=seed)
        entry = next(scene.entries("fuzz", FITS[op], [value]))
        return self._try(entry.build) == "failed"

    def _try(self, build: Callable[[], Case]) -> Literal["passed", "failed", "skipped"]:
        """A case is skipped if it is unfair, or the program has hung too often to be asked."""
        if self.program.abandoned:
            return "skipped"
        try:
            case = build()
        except UnfairCaseError:
            return "skipped"
        if self.standard.cannot_grade(case):
            return "skipped"
        answer = self.program.answer(case)
        log = self.program.take_log()
        verdict = grade(case, answer, self.standard)
        self.graded += 1
        self.samples[case.op, *case.features] = case
        self.largest = max(self.largest, case.input.size)
        self.outputs |= dict.fromkeys(verdict.graded)
        self.warnings |= dict.fromkeys(warnings_on([(case, answer)]))
        if not verdict.fault:
            return "passed"
        self.failures.append(WrongAnswer(case, answer, log))
        return "failed"


class _WrongAnswerError(Exception):
    """Tells Hypothesis to shrink."""
