"""The search for a witness that the checker accepts."""

import json
import logging
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from jhf_ref import __version__
from jhf_ref.certificates.multipliers import proposed_multipliers
from jhf_ref.certificates.question import Question
from jhf_ref.certificates.refinement import Refinement
from jhf_ref.certificates.squares import Squares, proposed_squares
from jhf_ref.errors import NotCertifiedError
from jhf_ref.trusted import UnprovedError, require
from jhf_ref.trusted import check_certificate as checker
from jhf_ref.trusted.check_certificate import RejectedError, Row, Task, TooLargeError

_SPARE_BITS = 96  # below the labels' last, at first: 50 for the least tolerance, and then room
_LEAST_FLOAT_BITS = 1074
_BITS_IN_A_ROUND = 32  # of refinement, about
_POTENTIAL_BITS = 8
_VALUES_IN_AN_EDGE = 4
_log = logging.getLogger(__name__)


def certificate_of(question: Question, verdict: str, suspect: tuple[int, int] | None) -> str:
    """The JSON text, or a `NotCertifiedError` that says why there is none.

    If scores are wrong, the `suspect` is the vertex and response that are furthest off, if known.
    """
    try:
        require(verdict != "undecided", "the verdict is undecided")
        edges = sum(map(len, question.edges()))
        most = checker.MAX_VALUES // _VALUES_IN_AN_EDGE
        require(edges <= most, f"W has {edges:,} edges, and the checker takes {most:,}")
        _log.info("writing out the equations")
        document = {"format": checker.FORMAT, "version": __version__, "verdict": verdict}
        document |= {**question.fields(), "witness": {}}
        task = Task(checker.Claim(document))
        if not task.gap():
            document["witness"] = _witness(question, task, suspect)
        text = _as_text(document)
        checker.require_small(text.encode())
    except (UnprovedError, RejectedError) as obstacle:
        raise NotCertifiedError(f"there is no certificate: {obstacle}") from None
    return text


def _as_text(document: dict[str, Any]) -> str:
    """A line for each key, so that the head of the file says what it is."""
    lines = (f'"{key}": {json.dumps(x, separators=(",", ":"))}' for key, x in document.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _witness(question: Question, task: Task, suspect: tuple[int, int] | None) -> dict[str, Any]:
    """Multipliers are shorter than an enclosure, and need no proof of definiteness."""
    labels = {label for column in task.columns for label in column}
    label_bits = checker.width(label.as_integer_ratio()[1] for label in labels)
    # Labels that are all 0 allow no error, however small.
    bits = _SPARE_BITS + (label_bits if all(map(any, task.responses)) else _LEAST_FLOAT_BITS)
    if task.claim.verdict == "wrong" and task.claim.judged == "scores":
        _log.info("looking for multipliers")
        for response, z in proposed_multipliers(question, task.equations, suspect):
            with suppress(RejectedError):
                checker.refute(task, response, z, bits)
                return {"bits": bits, "response": response, "multipliers": _in_hexadecimal(z)}
    _log.info("looking for a potential")
    potential, squares = _potential(task.equations)
    fits, bits = _deciding_fits(task, potential, bits)
    return {
        "bits": bits,
        "potential": _in_hexadecimal(potential.v),
        "squares": squares,
        "fits": list(map(_in_hexadecimal, fits)),
    }


def _potential(equations: checker.Equations) -> tuple[checker.Potential, Squares]:
    if not equations.is_joint:
        return checker.Potential(equations, _supersolution(equations.A), equations.A, 0), []
    why = "no short enough factor was found"
    try:
        for squares in proposed_squares(equations):
            rest, shift = checker.less_squares(equations, squares)
            with suppress(UnprovedError, RejectedError):
                return checker.Potential(equations, _supersolution(rest), rest, shift), squares
    except TooLargeError as obstacle:
        why = f"its factor is too large: {obstacle}"
    raise UnprovedError(f"it would have to show that (ΔS)_UU + γI is definite, and {why}")


def _supersolution(A: list[Row]) -> list[int]:
    """A v at which A's comparison matrix is far above the round-off in each row."""
    refinement = Refinement([checker.comparison_row(row, i) for i, row in enumerate(A)])
    return refinement.solve([size << _POTENTIAL_BITS for size in refinement.row_sizes])


def _deciding_fits(
    task: Task, potential: checker.Potential, bits: int
) -> tuple[list[list[int]], int]:
    """The fits, with ever more bits until they decide every entry that the verdict needs."""
    equations = task.equations
    refinement = Refinement(equations.A)
    fits = [[0] * len(equations.A) for _ in task.columns]
    new_bits = bits
    while True:
        _log.info("solving to %s bits", f"{bits:,}")
        equations.require_time_for(len(fits) * new_bits // _BITS_IN_A_ROUND, 0)
        for place, labels in enumerate(task.columns):
            b = [low for low, _ in equations.right_side(labels, bits)]
            fits[place] = refinement.solve(b, [x << new_bits for x in fits[place]])
        try:
            checker.decide(task, potential, fits, bits)
        except TooLargeError:
            raise
        except RejectedError as undecided:
            require(2 * bits <= checker.MAX_BITS, f"with {bits:,} bits, {undecided}")
            new_bits = bits
            bits *= 2
        else:
            return fits, bits


def _in_hexadecimal(numbers: Iterable[int]) -> list[str]:
    return [f"{number:x}" for number in numbers]
