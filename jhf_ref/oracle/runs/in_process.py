"""Grade a Python function with no subprocess: on one case, or in one pytest test for each."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from jhf_ref.errors import HarnessError, JhfError, JhfWarning, warn
from jhf_ref.oracle.grading import known_failures as known_lists
from jhf_ref.oracle.grading.grade import Standard, grade
from jhf_ref.oracle.options import Precision, Selection
from jhf_ref.oracle.programs import protocol
from jhf_ref.oracle.programs.protocol import Reply
from jhf_ref.oracle.runs.causes import diagnose, looser_settings, warnings_on
from jhf_ref.oracle.suite import Suite
from jhf_ref.oracle.vectors.cases import Case, LazyCase


def cases(
    source: str | PathLike[str] = "core",
    *,
    op: str | None = None,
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
    >>> len(cases("hard", precision="float32")) < len(cases("hard"))
    True
    """
    standard = Standard(precision, tolerance)
    built = (entry.build() for entry in _suite(source, op).chosen)
    if not (chosen := [case for case in built if not standard.cannot_grade(case)]):
        raise HarnessError(f"no case of {source} can be graded to {standard}")
    return chosen


def _suite(source: str | PathLike[str], op: str | None) -> Suite:
    tiers, paths = ([source], []) if isinstance(source, str) else ([], [Path(source)])
    return Suite(Selection(tiers=tiers, vectors=paths, ops=None if op is None else [op]))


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
    if why := standard.cannot_grade(case):
        raise HarnessError(
            f"{case.id} cannot be graded to {standard}: {why}; "
            "give oracle.cases the same precision and tolerance"
        )
    answers = [(case, answer_of(solver, case))]
    if fault := grade(*answers[0], standard).fault:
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


class KnownFailureError(AssertionError):
    """A case fails just as its entry in the known failures says."""


@dataclass
class CaseCheck:
    """A test's argument: call it with the solver. `record` is what the run's summary reads."""

    entry: LazyCase
    standard: Standard
    known: known_lists.KnownFailure | None
    refusals: Mapping[type[Exception], str]
    record: dict[str, Any] | None = None

    @property
    def case(self) -> Case:
        return self.entry.build()

    def __call__(self, solver: Callable[..., object]) -> None:
        import pytest

        __tracebackhide__ = True
        case, crash = self.case, None
        if why := self.standard.cannot_grade(case):
            pytest.skip(f"not graded to {self.standard}: {why}")
        try:
            answer = answer_of(solver, case)
        except Exception as error:
            mapped = (self.refusals[kind] for kind in self.refusals if isinstance(error, kind))
            # One exception may stand for several refusals, of which any that is right counts.
            codes = sorted(" ".join(mapped).split(), key=lambda code: code not in case.refusals)
            if codes:
                answer = Reply(id=case.id, refused=codes[0])
            else:
                answer, crash = Reply(id=case.id, error=repr(error)), error
        status, explanation = known_lists.status_of(grade(case, answer, self.standard), self.known)
        self.record = {"id": case.id}
        if status == "known-failure":
            raise KnownFailureError(explanation)
        if status != "failed":
            return
        if crash:
            raise crash
        if isinstance(answer, Reply):
            self.record |= {"reply": answer.model_dump_json(), "files": self.entry.source[1:]}
            self.record |= vars(self.standard)
        pytest.fail(f"{explanation}\nThis case catches: {case.catches}", pytrace=False)


def parametrize_with_cases(
    op: str,
    tier: str | PathLike[str] = "core",
    *,
    precision: Precision = "float64",
    tolerance: float = 0.0,
    known_failures: str | PathLike[str] | None = None,
    refusals: Mapping[type[Exception], str] | None = None,
) -> Any:
    """A decorator that gives a test the argument `check`, once for each case.

    The test calls ``check(solver)``, with a solver as in `check`. No graph is built until its test
    runs, and the run ends with one diagnosis of all failures.

    Parameters
    ----------
    op : str
        The operation, such as "clamped_harmonic" or "clamped_harmonic_classes".
    tier : str or pathlib.Path
        As `source` in `cases`.
    precision, tolerance
        As in `check`. A case that cannot be graded under them is skipped.
    known_failures : path, optional
        A file as `jhf oracle check --write-known-failures` writes it. Its cases must fail, and no
        worse than it records.
    refusals : dict, optional
        For each of the library's exception classes, the codes of the refusals that it stands for,
        with spaces between, as in ``{LinAlgError: "not_unique no_minimizer"}``.

    Examples
    --------
    >>> @parametrize_with_cases("nadaraya_watson")
    ... def test_average(check):
    ...     check(lambda W, labeled, y: W[:, labeled] @ y / W[:, labeled].sum(axis=1))
    """
    import pytest

    standard = Standard(precision, tolerance)
    suite = _suite(tier, op)
    known = known_lists.read(Path(known_failures)) if known_failures else {}
    if unknown := known and known.keys() - suite.all_ids():
        raise HarnessError(f"{known_failures} lists {min(unknown)}, which is no case")
    xfail, parameters = pytest.mark.xfail(raises=KnownFailureError, strict=True), []
    for entry in suite.chosen:
        failure = known.get(entry.id)
        check = CaseCheck(entry, standard, failure, refusals or {})
        marks = [xfail(reason=failure.reason)] if failure else []
        parameters.append(pytest.param(check, id=entry.id, marks=marks))
    return pytest.mark.parametrize("check", parameters)


def summary(records: Sequence[Mapping[str, Any]]) -> list[str]:
    """One diagnosis of the failures in the records of one test, from any process."""
    if not (failed := [record for record in records if "reply" in record]):
        return []
    first, ids = failed[0], [record["id"] for record in failed]
    suite = Suite(Selection(patterns=ids, vectors=[*map(Path, first["files"])]))
    built = {entry.id: entry.build() for entry in suite.chosen}
    answers = [(built[x["id"]], Reply.model_validate_json(x["reply"])) for x in failed]
    standard = Standard(first["precision"], first["tolerance"])
    lines = [f"{len(failed)} of {len(records)} cases have a wrong answer.", *warnings_on(answers)]
    for found in diagnose(answers, standard):
        lines.append(f"Likely cause, in {found.explained} of {found.wrong}: {found.explanation}")
    looser = looser_settings(answers, standard)
    return lines + [f"All would pass with {each.keywords()}." for each in looser]
