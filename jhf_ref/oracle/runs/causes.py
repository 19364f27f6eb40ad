"""What the failures of a run have in common: a slip, a size, a message or a looser standard."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeAlias

import numpy as np

from jhf_ref.diagnosis.evidence import EXPLANATIONS, Evidence
from jhf_ref.diagnosis.iterations import is_unconverged_vote
from jhf_ref.diagnosis.model import ProgramModel, distance
from jhf_ref.oracle.documents import Document, excerpt
from jhf_ref.oracle.grading.grade import ILL_CONDITIONED, STRICTEST, Standard, grade
from jhf_ref.oracle.programs.protocol import Answer, Reply, Result
from jhf_ref.oracle.vectors.cases import Case
from jhf_ref.oracle.vectors.operations import FITS, OPERATIONS, Input
from jhf_ref.problem import Problem

Answers: TypeAlias = Iterable[tuple[Case, Answer]]

_PAIR_SEARCHES = 4  # wrong answers of an operation, on which every pair of slips is tried
_BEST_SIZE_FOR_PAIRS = 8  # vertices: quick to search, and too many for a pair to fit by chance
_MOST_LARGE = 4  # wrong answers of an operation on large graphs, which are slow to examine
_SUGGESTED_TOLERANCES = [float(f"1e-{digits}") for digits in range(14, 1, -1)]
_MEASURES: dict[str, Callable[[Input], int]] = {
    "vertices": lambda given: given.size,
    "labels": lambda given: len(given.labeled or ()),
    "weights in a row": lambda given: given.most_neighbors,
}
_LEAST_PASSES = 2
_LEAST_FAILING_SHARE = 0.75  # A wrong last block, say, spares the sizes that fill their blocks.
_COMPLAINT = re.compile("error|exception|panic|fatal|assert", re.IGNORECASE)


class Diagnosis(Document):
    """A slip that reproduces `explained` of the `wrong` numerical answers to an operation."""

    slip: str
    explanation: str
    op: str
    explained: int
    wrong: int
    together_with: str | None = None


class Onset(Document):
    """All of `op` passes up to a size. Of the `larger` cases, `failed` fail."""

    op: str
    measure: str
    passes_up_to: int
    fails_from: int
    failed: int
    larger: int

    def __str__(self) -> str:
        return (
            f"{self.op} passes up to {self.passes_up_to:,} {self.measure}, and fails "
            f"{self.failed} of the {self.larger} cases with {self.fails_from:,} or more."
        )


class Crash(Document):
    """The cases that ended with one message, its numbers aside."""

    message: str
    ids: list[str]


@np.errstate(all="ignore")
def diagnose(answers: Answers, standard: Standard = STRICTEST) -> list[Diagnosis]:
    """For each operation, the slip or two that explain most wrong answers, if that is over half."""
    by_op: dict[str, list[tuple[Case, Result]]] = defaultdict(list)
    for case, answer in answers:
        if isinstance(answer, Reply) and answer.result and case.expected:
            by_op[case.op].append((case, answer.result))
    of_scores: list[Diagnosis] = []
    of_classes: list[Diagnosis] = []
    for op, results in by_op.items():
        if OPERATIONS[op].output == "classes":
            of_classes += _stopped_early(op, results, standard)
        else:
            of_scores += _commonest(op, _wrong_scores(results, standard))
    return of_scores + of_classes


def _wrong_scores(results: list[tuple[Case, Result]], standard: Standard) -> list[Evidence]:
    wrong = []
    large = 0
    for case, result in results:
        evidence = _evidence(case, result, standard)
        if evidence is None:
            continue
        if evidence.model and not evidence.model.is_small:
            large += 1
            if large > _MOST_LARGE:
                continue
        wrong.append(evidence)
    return wrong


def _stopped_early(
    op: str, results: list[tuple[Case, Result]], standard: Standard
) -> Iterator[Diagnosis]:
    """The one slip that can be told from classes alone."""
    is_early = []
    for case, result in results:
        if "classes" in grade(case, Reply(id=case.id, result=result), standard).faults:
            problem = Problem.of(case.input.weights, case.input.responses())
            estimator = case.operation.estimator(case.input)
            picked = np.equal.outer(result.classes, range(problem.Y_L.shape[1]))
            is_early.append(is_unconverged_vote(problem, estimator, picked))
    if 2 * sum(is_early) > len(is_early):
        yield Diagnosis(
            slip="stopped-early",
            explanation=EXPLANATIONS["stopped-early"],
            op=op,
            explained=sum(is_early),
            wrong=len(is_early),
        )


def _commonest(op: str, wrong: list[Evidence]) -> Iterator[Diagnosis]:
    causes = [set(evidence.causes()) for evidence in wrong]
    counts: dict[tuple[str, ...], int] = {
        (name,): sum(name in each for each in causes) for name in EXPLANATIONS
    }
    best = max(counts, key=counts.__getitem__)

    # A second slip is named only if it explains most of what the first one leaves.
    left = len(wrong) - counts[best]
    unexplained = [evidence for evidence, each in zip(wrong, causes, strict=True) if not each]
    unexplained.sort(key=lambda evidence: abs(len(evidence.got) - _BEST_SIZE_FOR_PAIRS))
    searched = unexplained[:_PAIR_SEARCHES] if 2 * len(unexplained) >= left else []
    for pair in dict.fromkeys(pair for evidence in searched for pair in evidence.pairs()):
        count = sum(
            not each.isdisjoint(pair) or evidence.is_explained_by(*pair)
            for evidence, each in zip(wrong, causes, strict=True)
        )
        if 2 * (len(wrong) - count) < left and count > counts[best]:
            counts[pair] = count
            best = pair

    if 2 * counts[best] > len(wrong):
        for name, other in zip(best, best[::-1], strict=True):
            yield Diagnosis(
                slip=name,
                explanation=EXPLANATIONS[name],
                op=op,
                explained=counts[best],
                wrong=len(wrong),
                together_with=None if other == name else other,
            )


def _evidence(case: Case, result: Result, standard: Standard) -> Evidence | None:
    """What a diagnosis needs, if the main output's only fault is too large an error."""
    name = case.operation.output
    expected = case.expected[name]
    right = expected.array()
    try:
        got = np.array(getattr(result, name), dtype=float)
    except ValueError:  # Its rows differ in length.
        return None
    if got.shape != right.shape or (np.isnan(got) != np.isnan(right)).any():
        return None
    if distance(got, right) <= standard.allowed(case, name):
        return None
    model = None
    if case.op in FITS:
        given = case.input.arrays()
        estimator = case.operation.estimator(case.input)
        model = ProgramModel.of(estimator, given["W"], given["labeled"], given["y"])
    return Evidence(got, right, model, expected.tolerance, Standard("float32").allowed(case, name))


def looser_settings(answers: Answers, standard: Standard) -> Iterator[Standard]:
    """The standards under which answers that fail `standard` would all pass."""
    failing = [pair for pair in answers if grade(*pair, standard).fault]

    if standard.precision == "float64":
        single = Standard("float32", standard.tolerance)
        gradable = [(case, answer) for case, answer in failing if not single.cannot_grade(case)]
        if _all_pass(gradable, single):
            yield single
    # No tolerance is suggested that passes a failure by making its case too loose to be graded.
    failing = [(case, answer) for case, answer in failing if ILL_CONDITIONED not in case.id]
    for tolerance in _SUGGESTED_TOLERANCES:
        looser = Standard(standard.precision, tolerance)
        if _all_pass(failing, looser):
            yield looser
            return


def _all_pass(answers: Sequence[tuple[Case, Answer]], standard: Standard) -> bool:
    """Whether none is wrong by `standard`, and it can grade at least one."""
    is_any_graded = any(not standard.cannot_grade(case) for case, _ in answers)
    return is_any_graded and not any(grade(*pair, standard).fault for pair in answers)


def warnings_on(answers: Answers) -> list[str]:
    """What the verdicts assume, and the keys of a result that look as if meant to be graded."""
    assumed: list[str] = []
    ignored: list[str] = []
    for case, answer in answers:
        assumed += [f"{case.id} is graded on the assumption: {each}" for each in case.assumes]
        if isinstance(answer, Reply) and answer.result:
            ignored += answer.result.overlooked()
    return [*assumed, *dict.fromkeys(ignored)]


def onsets(verdicts: Iterable[tuple[Case, bool]]) -> Iterator[Onset]:
    """The sizes at which each operation begins to fail, given whether each case failed.

    Of several measures of size, those are kept that put the fewest cases past the onset.
    """
    by_op: dict[str, list[tuple[Input, bool]]] = defaultdict(list)
    for case, failed in verdicts:
        by_op[case.op].append((case.input, failed))
    for op, results in by_op.items():
        if any(failed for _, failed in results):
            candidates = (_onset(op, measure, results) for measure in _MEASURES)
            found = [onset for onset in candidates if onset]
            fewest = min((onset.larger for onset in found), default=0)
            yield from (onset for onset in found if onset.larger == fewest)


def crashes(endings: Iterable[tuple[str, str, str]]) -> list[Crash]:
    """Group cases by message, the most common first. An ending is an id, a fault and stderr."""
    groups: dict[str, Crash] = {}
    for id, fault, log in endings:
        lines = [line.strip() for line in log.splitlines()]
        # Node and R end with a line that is the same for every crash.
        complaints = [line for line in lines if _COMPLAINT.search(line)] or lines
        message = excerpt(": ".join([fault, *complaints[-1:]]), 300)
        key = re.sub(r"\d+", "", message)
        groups.setdefault(key, Crash(message=message, ids=[])).ids.append(id)
    return sorted(groups.values(), key=lambda crash: -len(crash.ids))


def _onset(op: str, measure: str, results: Sequence[tuple[Input, bool]]) -> Onset | None:
    sizes = [(_MEASURES[measure](given), failed) for given, failed in results]
    first = min(size for size, failed in sizes if failed)
    smaller = [size for size, _ in sizes if size < first]
    larger = [failed for size, failed in sizes if size >= first]
    if len(smaller) < _LEAST_PASSES or sum(larger) < _LEAST_FAILING_SHARE * len(larger):
        return None
    return Onset(
        op=op,
        measure=measure,
        passes_up_to=max(smaller),
        fails_from=first,
        failed=sum(larger),
        larger=len(larger),
    )
