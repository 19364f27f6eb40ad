"""Grade a Python function, with no subprocess."""

from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path

from jhf_ref.errors import JhfError
from jhf_ref.oracle.diagnosis.causes import diagnose
from jhf_ref.oracle.grading.grade import grade
from jhf_ref.oracle.programs import protocol
from jhf_ref.oracle.vectors import suite
from jhf_ref.oracle.vectors.cases import Case, VectorFile
from jhf_ref.oracle.vectors.operations import OPERATIONS


def cases(source: str | PathLike[str] = "core", *, op: str | None = None) -> list[Case]:
    """The cases of a tier, or of the vector file at a `Path`; with `op`, only that operation's.

    An empty choice raises `HarnessError`, because pytest would let it pass as a skip.
    """
    file = suite.shipped(source) if isinstance(source, str) else VectorFile.read(Path(source))
    return suite.select([file], [] if op is None else [op])


def check(case: Case, solver: Callable[..., object]) -> None:
    """Raise `AssertionError` unless `solver` answers `case` rightly.

    The solver gets the protocol's input as keyword arguments, with NumPy arrays for lists. It
    returns f or the matrix, or a dict such as {"f": f, "y_u": y_u}, with NaN or None where an
    entry is undetermined. It refuses by raising a `jhf_ref.JhfError`.
    """
    __tracebackhide__ = True  # pytest then shows the caller's line, not this function
    answer = answer_of(solver, case)
    fault = grade(case, answer).fault
    if fault:
        causes = [f"Likely cause: {found.explanation}" for found in diagnose([(case, answer)])]
        lines = [f"{case.id}: {fault}", f"This case catches: {case.catches}", *causes]
        raise AssertionError("\n".join(lines))


def answer_of(solver: Callable[..., object], case: Case) -> protocol.Answer:
    try:
        value = solver(**case.input.arrays())
    except JhfError as refusal:
        return protocol.Reply(id=case.id, refused=refusal.code)
    outputs = dict(value) if isinstance(value, Mapping) else {OPERATIONS[case.op].output: value}
    try:
        result = protocol.as_result(outputs)
    except ValueError:
        return protocol.Breakdown("an output is not a dense, rectangular array of numbers")
    return protocol.reply_in({"id": case.id, "result": result})
