"""Name the slip that explains a program's wrong numbers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TypeAlias

import numpy as np

from jhf_ref.oracle.diagnosis.slips import ESTIMATORS, SLIPS, Estimator
from jhf_ref.oracle.documents import Document
from jhf_ref.oracle.grading.grade import grade
from jhf_ref.oracle.programs.protocol import Answer, Reply
from jhf_ref.oracle.vectors.cases import Case
from jhf_ref.oracle.vectors.inputs import Array
from jhf_ref.oracle.vectors.operations import OPERATIONS

_RESEMBLANCE = 1e-3  # an imitation must leave no more than this share of the error unexplained
_SINGLE_OVER_DOUBLE = 2.0**29

# In order of precedence, for slips that explain equally many answers.
EXPLANATIONS = {
    "cancellation": "Digits cancel, as they do in the printed formulas, above all in D − W.",
    "single-precision": "Single precision is used, in the input, the solve or the output.",
    "digits-lost": "Digits are lost in transport. Print 17 significant digits of each number.",
    "transposed": "The matrix is transposed. Send it row by row.",
} | {slip.name: slip.explanation for slip in SLIPS}

_Wrong: TypeAlias = tuple[Case, Array]


class Diagnosis(Document):
    """A slip that reproduces `explained` of an operation's `wrong` numerical answers."""

    slip: str
    explanation: str
    op: str
    explained: int
    wrong: int


def diagnose(answers: Iterable[tuple[Case, Answer]]) -> list[Diagnosis]:
    """For each operation, the slip that explains most wrong answers, if that is over half."""
    by_op: dict[str, list[set[str]]] = defaultdict(list)
    for case, got in _wrong_numbers(answers):
        by_op[case.op].append(_slips_that_explain(case, got))
    found = (_commonest(op, matches) for op, matches in by_op.items())
    return [each for each in found if 2 * each.explained > each.wrong]


def _commonest(op: str, matches: list[set[str]]) -> Diagnosis:
    counts = {slip: sum(slip in match for match in matches) for slip in EXPLANATIONS}
    slip = max(counts, key=counts.__getitem__)
    return Diagnosis(
        slip=slip, explanation=EXPLANATIONS[slip], op=op, explained=counts[slip], wrong=len(matches)
    )


def _wrong_numbers(answers: Iterable[tuple[Case, Answer]]) -> Iterator[_Wrong]:
    """The main outputs that have the right shape, no null, and too large an error."""
    for case, answer in answers:
        if isinstance(answer, Reply) and answer.result and (grade(case, answer).ratio or 0) > 1:
            name = OPERATIONS[case.op].output
            got, expected = np.array(getattr(answer.result, name), float), case.expected[name]
            right = expected.array()
            if got.shape == right.shape and _distance(got, right) > expected.tolerance:
                yield case, got


def _slips_that_explain(case: Case, got: Array) -> set[str]:
    expected = case.expected[OPERATIONS[case.op].output]
    right = expected.array()
    slack = _RESEMBLANCE * _distance(got, right)
    with np.errstate(all="ignore"):
        slips = {name for name, fit in _imitations(case, got) if _distance(fit, got) <= slack}
        if right.ndim == 2 and right.T.shape == got.shape and _distance(right.T, got) <= slack:
            slips.add("transposed")
        if _is_rounded(got, right, expected.tolerance):
            slips.add("digits-lost")
        if _is_single(got) and _distance(got, right) <= _SINGLE_OVER_DOUBLE * expected.tolerance:
            slips.add("single-precision")
    # Where the plain formulas go wrong, so does every slip that happens to change nothing.
    return {"cancellation"} if "cancellation" in slips else slips


def _imitations(case: Case, got: Array) -> Iterator[tuple[str, Array]]:
    if case.op not in ESTIMATORS:
        return
    e = Estimator.of(case)
    with suppress(np.linalg.LinAlgError):
        yield "cancellation", e.fit()
    for slip in SLIPS:
        if case.op in slip.ops:
            with suppress(np.linalg.LinAlgError):
                yield from ((slip.name, fit) for fit in slip.imitate(e, got))
    with suppress(np.linalg.LinAlgError):
        yield "single-precision", e.but(W=_single(e.W)).fit()
        yield "single-precision", e.but(W=_single(e.W), y=_single(e.y)).fit()


def _is_rounded(got: Array, right: Array, tolerance: float) -> bool:
    """Whether `got` is `right`, printed to some number of decimals or of significant digits."""
    for style in (f".{digits}{kind}" for digits in range(2, 15) for kind in "fe"):
        if all(float(format(x, style)) == x for x in got.flat):
            last_place = 10.0 ** -int(style[1:-1]) * (abs(right) if "e" in style else 1)
            if np.all(abs(got - right) <= last_place / 2 + tolerance):
                return True
    return False


def _is_single(got: Array) -> bool:
    """Whether each entry is a float32, in full or as its shortest decimal, and some need be."""
    exactly = np.array_equal(_single(got), got)
    shortest = all(float(str(np.float32(x))) == x for x in got.flat)
    return (exactly or shortest) and any(float(f"{x:.6g}") != x for x in got.flat)


def _single(values: Array) -> Array:
    return values.astype(np.float32).astype(float)


def _distance(first: Array, second: Array) -> float:
    with np.errstate(over="ignore", invalid="ignore"):
        return float(abs(first - second).max())
