"""The verdict on one answer."""

import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from jhf_ref.oracle.documents import excerpt
from jhf_ref.oracle.programs.protocol import Answer, Breakdown, Result
from jhf_ref.oracle.vectors.cases import Case, Expected
from jhf_ref.oracle.vectors.inputs import Array
from jhf_ref.oracle.vectors.operations import OPERATIONS


@dataclass(frozen=True)
class Grade:
    """What is wrong, if anything, and the worst error over tolerance if numbers were compared."""

    fault: str | None = None
    ratio: float | None = None


def grade(case: Case, answer: Answer) -> Grade:
    if isinstance(answer, Breakdown):
        return Grade(answer.reason)
    if answer.error is not None:
        return Grade(f"the program reported an error: {excerpt(answer.error, 500)}")
    if answer.result is not None and case.expected:
        return _grade_result(case, answer.result)
    if answer.refused in case.refusals:
        return Grade()
    did = "gave a result" if answer.refused is None else f"refused with {excerpt(answer.refused)!r}"
    right = ["a result"] * bool(case.expected) + [f"the refusal {code}" for code in case.refusals]
    return Grade(f"{did}, but the right answer is {' or '.join(right)}")


def _grade_result(case: Case, result: Result) -> Grade:
    outputs = {name: values for name, values in result if values is not None}
    required = OPERATIONS[case.op].output
    if required not in outputs:
        return Grade(f"the result has no {required}")
    grades = [
        _compare(name, outputs[name], x) for name, x in case.expected.items() if name in outputs
    ]
    faults = [each.fault for each in grades if each.fault]
    ratios = [each.ratio for each in grades if each.ratio is not None]
    return Grade(faults[0] if faults else None, max(ratios, default=None))


def _compare(name: str, values: list[Any], expected: Expected) -> Grade:
    right = expected.array()
    shape = np.array(values, dtype=object).shape
    if shape != right.shape or any(np.shape(row) != shape[1:] for row in values):
        return Grade(f"{name} has the wrong shape: {_shape(values)}, not {_shape(right.tolist())}")
    got = np.array(values, dtype=float)
    misplaced_nulls = np.isnan(got) != np.isnan(right)
    if misplaced_nulls.any():
        return Grade(_difference(name, got, right, misplaced_nulls))
    if np.isnan(right).all():
        return Grade()
    with np.errstate(over="ignore", divide="ignore", invalid="ignore"):
        errors = np.nan_to_num(abs(got - right))
        ratio = min(float(np.nan_to_num(errors.max() / expected.tolerance)), sys.float_info.max)
    if errors.max() <= expected.tolerance:
        return Grade(None, ratio)
    excess = f"off by {errors.max():.2g}, with a tolerance of {expected.tolerance:.2g}"
    return Grade(f"{_difference(name, got, right, errors)}: {excess}", ratio)


def _difference(name: str, got: Array, right: Array, badness: Array) -> str:
    at = np.unravel_index(badness.argmax(), badness.shape)
    found, wanted = ("null" if np.isnan(x[at]) else repr(float(x[at])) for x in (got, right))
    return f"{name}{''.join(f'[{i}]' for i in at)} is {found}, not {wanted}"


def _shape(values: list[Any]) -> str:
    widths = sorted({len(row) for row in values if isinstance(row, list)})
    if not widths:
        return f"{len(values)} entries"
    return f"{len(values)} rows of {' or '.join(map(str, widths[:3]))}"
