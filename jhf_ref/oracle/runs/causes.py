"""What the failures of a run have in common: a slip, a size, a message or a looser standard."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeAlias

import numpy as np

from jhf_ref.diagnosis import Finding
from jhf_ref.diagnosis.conventions import FEWEST_CHANGED, convention_behind_classes
from jhf_ref.diagnosis.evidence import EXPLANATIONS, Evidence
from jhf_ref.diagnosis.model import MOST_SOLVED_VERTICES, ProgramModel
from jhf_ref.diagnosis.nearby import Posed
from jhf_ref.diagnosis.rescalings import Target, closest_order
from jhf_ref.oracle.documents import Document, excerpt
from jhf_ref.oracle.grading.grade import ILL_CONDITIONED, STRICTEST, Standard, as_array, grade
from jhf_ref.oracle.programs.protocol import Answer, Reply, Result
from jhf_ref.oracle.vectors.cases import Case
from jhf_ref.oracle.vectors.operations import FITS, OPERATIONS, Input

Answers: TypeAlias = Iterable[tuple[Case, Answer]]
_Findings: TypeAlias = list[tuple[Case, list[Finding]]]  # for each wrong answer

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
    """A cause that reproduces `explained` of the `wrong` numerical answers to an operation."""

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
    """For each operation, the causes that explain most wrong answers, if that is over half."""
    by_op: dict[str, list[tuple[Case, Result]]] = defaultdict(list)
    for case, answer in answers:
        if isinstance(answer, Reply) and answer.result and case.expected:
            by_op[case.op].append((case, answer.result))
    of_scores: list[Diagnosis] = []
    of_classes: list[Diagnosis] = []
    for op, results in by_op.items():
        if OPERATIONS[op].output == "classes":
            of_classes += _commonest(op, _findings_on_classes(results, standard))
        else:
            of_scores += _commonest(op, _findings_on_scores(results, standard))
    return of_scores + of_classes


def _findings_on_classes(results: list[tuple[Case, Result]], standard: Standard) -> _Findings:
    findings: _Findings = []
    for case, result in results:
        faults = grade(case, Reply(id=case.id, result=result), standard).faults
        if faults.get("classes", 0) >= FEWEST_CHANGED:
            estimator = case.operation.estimator(case.input)
            asked = Posed.of(case.input.problem_for(estimator), estimator)
            picked = np.equal.outer(result.classes, range(asked.y.shape[1]))
            found = convention_behind_classes(asked, picked)
            findings.append((case, [found] if found else []))
    return findings


def _findings_on_scores(results: list[tuple[Case, Result]], standard: Standard) -> _Findings:
    """A pair of slips is tried on all wrong answers if it explains one that nothing else does."""
    wrong = []
    reordered: _Findings = []
    large = 0
    for case, result in results:
        evidence = _evidence(case, result, standard)
        is_large = case.input.size > MOST_SOLVED_VERTICES
        if evidence and _is_reordered(case, result):
            reordered.append((case, [Finding.of("grid-reordered")]))
        elif evidence and not (is_large and large == _MOST_LARGE):
            wrong.append((case, evidence, list(evidence.findings())))
            large += is_large
    unexplained = [evidence for _, evidence, found in wrong if not found]
    unexplained.sort(key=lambda evidence: abs(len(evidence.got) - _BEST_SIZE_FOR_PAIRS))
    searched = unexplained[:_PAIR_SEARCHES]
    for pair in dict.fromkeys(found.names for evidence in searched for found in evidence.pairs()):
        for _, evidence, found in wrong:
            found.extend(filter(None, [evidence.by_slips(*pair)]))
    return reordered + [(case, found) for case, _, found in wrong]


def _is_reordered(case: Case, result: Result) -> bool:
    """Whether the answer has the right fits on a grid. Each alone would seem to have a wrong γ."""
    got = as_array(result.f)
    if got is None or not case.input.gammas:
        return False
    fits = got.reshape(len(got), -1).T
    right = case.expected["f"].array().reshape(len(got), -1).T
    return Target(fits, right).is_met_by(right[:, closest_order(right, fits)])


def _commonest(op: str, findings: _Findings) -> Iterator[Diagnosis]:
    """Causes explain an answer if they include one of its findings: the rest have no effect on it.

    Several are named only if they explain most of what the best single one leaves.
    """

    def count(names: tuple[str, ...]) -> int:
        return sum(any({*x.names} <= {*names} for x in found) for _, found in findings)

    best: tuple[str, ...] = max(((name,) for name in EXPLANATIONS), key=count)
    left = len(findings) - count(best)
    for names in dict.fromkeys(x.names for _, found in findings for x in found):
        if 2 * (len(findings) - count(names)) < left and count(names) > count(best):
            best = names
    if 2 * count(best) <= len(findings):
        return
    fitted = (
        f" In {case.id}: {' '.join(x.details)}"
        for case, found in findings
        for x in found
        if x.names == best and x.details
    )
    example = next(fitted, "")
    for name in best:
        yield Diagnosis(
            slip=name,
            explanation=EXPLANATIONS[name] + (example if name == best[-1] else ""),
            op=op,
            explained=count(best),
            wrong=len(findings),
            together_with=" + ".join(other for other in best if other != name) or None,
        )


def _evidence(case: Case, result: Result, standard: Standard) -> Evidence | None:
    """What a diagnosis needs, if the main output's only fault is too large an error.

    Of a path, the fit that is furthest off is examined.
    """
    name = case.operation.output
    right = case.expected[name].array()
    got = as_array(getattr(result, name))
    if got is None or got.shape != right.shape or (np.isnan(got) != np.isnan(right)).any():
        return None
    if not (abs(got - right) > standard.limits(case, name)).any():
        return None
    given = case.input
    is_fit = case.op in FITS
    if given.gammas and not given.folds:
        place = np.nan_to_num(abs(got - right) / case.scale).reshape(len(got), -1).max(1).argmax()
        given = given.each_fit()[place]
        got = got[place]
        right = right[place]
        is_fit = True
    responses = given.each_response()
    whole = Target(got.reshape(-1, len(responses)), right.reshape(-1, len(responses)))
    worst = whole.errors.argmax()
    round_off, single = (
        np.broadcast_to(case.peaks(each.limits(case, name)), len(responses))[worst]
        for each in (STRICTEST, Standard("float32"))
    )
    if name == "matrix":
        return Evidence(whole, None, got, right, None, round_off, single)
    asked = None
    model = None
    if is_fit:
        estimator = case.operation.estimator(given)
        asked = Posed.of(given.problem_for(estimator), estimator)
        alone = responses[worst].arrays()
        model = ProgramModel.of(estimator, alone["W"], alone["labeled"], alone["y"])
    own = whole.got[:, worst]
    right = whole.true[:, worst]
    determined = ~np.isnan(right)
    if model and not (model.method.is_local or determined.all()):  # The rest is in no equation.
        model = model.on(determined)
        own = own[determined]
        right = right[determined]
    return Evidence(whole, asked, own, right, model, round_off, single)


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
