"""Grade a Python function on one case, with no subprocess."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path

from jhf_ref.errors import HarnessError, JhfError, JhfWarning, warn
from jhf_ref.oracle.grading.grade import Standard, grade
from jhf_ref.oracle.options import Precision, Selection
from jhf_ref.oracle.programs import protocol
from jhf_ref.oracle.programs.protocol import Reply
from jhf_ref.oracle.runs.causes import diagnose, looser_settings, warnings_on
from jhf_ref.oracle.suite import Suite
from jhf_ref.oracle.vectors.cases import Case


def cases(
    source: str | PathLike[str] = "core",
    *,
    op: str | None = None,
    features: Collection[str] = (),
    precision: Precision = "float64",
    tolerance: float = 0.0,
) -> list[Case]:
    """The cases of a tier or of a vector file, for `pytest.mark.parametrize`.

    Parameters
    ----------
    source : str or pathlib.Path
        "core", "hard", "refusal", "real" or "large"; or the `Path` of a vector file.
    op : str, optional
        Only the cases of this operation.
    features : list of str
        Also the cases that need these: "responses", in which y has a column for each response,
        and "directed", in which W is asymmetric.
    precision, tolerance
        As in `check`. The cases that cannot be graded under them are left out.

    Returns
    -------
    list of Case

    Raises
    ------
    HarnessError
        The file is bad, or no case is chosen, which pytest would let pass as a skip.

    Examples
    --------
    >>> cases("core", op="P")[0].op
    'P'
    >>> {case.input.has_columns for case in cases(op="predict", features=["responses"])}
    {False, True}
    >>> len(cases("hard", precision="float32")) < len(cases("hard"))
    True
    """
    standard = Standard(precision, tolerance)
    built = (entry.build() for entry in suite_of(source, op, features).for_features())
    chosen = [case for case in built if not standard.cannot_grade(case)]
    if not chosen:
        raise HarnessError(f"no case of {source} can be graded to {standard}")
    return chosen


def suite_of(source: str | PathLike[str], op: str | None, features: Collection[str]) -> Suite:
    """A string names a tier, and a path a vector file."""
    ops = None if op is None else [op]
    if isinstance(features, str):
        raise HarnessError(f"features must be a list, such as [{features!r}]")
    chosen = Selection(ops=ops, features=[*features])
    if isinstance(source, str):
        return Suite(replace(chosen, tiers=[source]))
    return Suite(replace(chosen, vectors=[Path(source)]))


def check(
    case: Case,
    solver: Callable[..., object],
    *,
    precision: Precision = "float64",
    tolerance: float = 0.0,
) -> None:
    """Assert that `solver` answers `case` rightly.

    Parameters
    ----------
    case : Case
        One of `cases`.
    solver : callable
        It gets the protocol's input as keyword arguments, with NumPy arrays for lists, and a
        `scipy.sparse.csr_array` for the W of a sparse case. It returns f or the matrix, or a
        dict such as ``{"f": f, "y_u": y_u}`` or ``{"classes": signs}``, with NaN or None where
        an entry is undetermined. It refuses by raising a `jhf_ref.JhfError`.
    precision : {"float64", "float32"}
        The round-off to allow for.
    tolerance : float
        An error of this times the largest label is accepted too.

    Raises
    ------
    AssertionError
        The answer is wrong. The message has the likely cause, if one is known.
    HarnessError
        The case cannot be graded so loosely. `cases` leaves such cases out.

    Examples
    --------
    >>> def average(W, labeled, y):
    ...     return (W[:, labeled] @ y / W[:, labeled].sum(axis=1)).astype("float32")
    >>> for case in cases(op="nadaraya_watson", precision="float32"):
    ...     check(case, average, precision="float32")
    """
    __tracebackhide__ = True  # pytest then shows the caller's line, not this function
    standard = Standard(precision, tolerance)
    why = standard.cannot_grade(case)
    if why:
        raise HarnessError(
            f"{case.id} cannot be graded to {standard}: {why}; "
            "give oracle.cases the same precision and tolerance"
        )
    answer = answer_of(solver, case)
    answers = [(case, answer)]
    fault = grade(case, answer, standard).fault
    if fault:
        lines = [f"{case.id}: {fault}", f"This case catches: {case.catches}", *warnings_on(answers)]
        for looser in looser_settings(answers, standard):
            lines.append(f"It would pass with {looser.keywords()}.")
        lines += [f"Likely cause: {found.explanation}" for found in diagnose(answers, standard)]
        raise AssertionError("\n".join(lines))
    for warning in warnings_on(answers):
        warn(JhfWarning(warning))


def answer_of(solver: Callable[..., object], case: Case) -> protocol.Answer:
    try:
        value = solver(**case.input.arrays())
    except JhfError as refusal:
        return Reply(id=case.id, refused=refusal.code)
    outputs = dict(value) if isinstance(value, Mapping) else {case.operation.output: value}
    try:
        result = protocol.as_result(outputs)
    except ValueError:
        return protocol.Breakdown("an output is not a dense, rectangular array of numbers")
    return protocol.reply_in({"id": case.id, "result": result})
