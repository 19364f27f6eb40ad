"""One pytest test for each case, and the diagnosis with which `pytest_plugin` ends the run."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from jhf_ref.errors import HarnessError
from jhf_ref.oracle.grading import known_failures as known_lists
from jhf_ref.oracle.grading.grade import Standard, grade
from jhf_ref.oracle.options import Precision, Selection
from jhf_ref.oracle.programs.protocol import Reply
from jhf_ref.oracle.runs.causes import diagnose, looser_settings, warnings_on
from jhf_ref.oracle.runs.in_process import answer_of, suite_of
from jhf_ref.oracle.runs.report import Untested
from jhf_ref.oracle.suite import Suite
from jhf_ref.oracle.vectors.cases import Case, LazyCase


class KnownFailureError(AssertionError):
    """A case fails just as its entry in the known failures says."""


@dataclass
class CaseCheck:
    """A test's argument: call it with the solver. `record` is what the run's summary reads."""

    entry: LazyCase
    standard: Standard
    known: known_lists.KnownFailure | None
    refusals: Mapping[type[Exception], str]
    untested: Sequence[str]  # the features whose cases the test leaves out
    record: dict[str, Any] | None = None

    @property
    def case(self) -> Case:
        return self.entry.build()

    def __call__(self, solver: Callable[..., object]) -> None:
        import pytest

        __tracebackhide__ = True
        case = self.case
        why = self.standard.cannot_grade(case)
        if why:
            pytest.skip(f"not graded to {self.standard}: {why}")
        crash = None
        try:
            answer = answer_of(solver, case)
        except Exception as error:
            answer = self._reply_for(error, case)
            if answer.error is not None:
                crash = error
        status, explanation = known_lists.status_of(grade(case, answer, self.standard), self.known)
        self.record = {"id": case.id, "untested": self.untested}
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

    def _reply_for(self, error: Exception, case: Case) -> Reply:
        """One exception may stand for several refusals, of which any that is right counts."""
        codes = []
        for kind, words in self.refusals.items():
            if isinstance(error, kind):
                codes += words.split()
        if not codes:
            return Reply(id=case.id, error=repr(error))
        right = [code for code in codes if code in case.refusals]
        return Reply(id=case.id, refused=(right or codes)[0])


def parametrize_with_cases(
    op: str,
    tier: str | PathLike[str] = "core",
    *,
    features: Collection[str] = (),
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
    features : list of str
        As in `cases`. The run ends by naming any other for which the operation has cases.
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
    suite = suite_of(tier, op, features)
    known = known_lists.read(Path(known_failures)) if known_failures else {}
    unknown = known.keys() - suite.all_ids() if known else set()
    if unknown:
        raise HarnessError(f"{known_failures} lists {min(unknown)}, which is no case")
    xfail = pytest.mark.xfail(raises=KnownFailureError, strict=True)
    parameters = []
    untested = sorted({name for entry in suite.chosen for name in entry.features} - {*features})
    for entry in suite.for_features():
        failure = known.get(entry.id)
        check = CaseCheck(entry, standard, failure, refusals or {}, untested)
        marks = [xfail(reason=failure.reason)] if failure else []
        parameters.append(pytest.param(check, id=entry.id, marks=marks))
    return pytest.mark.parametrize("check", parameters)


def summary(records: Sequence[Mapping[str, Any]]) -> list[str]:
    """One diagnosis of the failures, and what was left out, from the records of one test."""
    untested = Untested(ops=[], features=records[0]["untested"])
    return _diagnosis(records) + untested.lines()


def _diagnosis(records: Sequence[Mapping[str, Any]]) -> list[str]:
    failed = [record for record in records if "reply" in record]
    if not failed:
        return []
    first = failed[0]  # The records of one test share their files and their standard.
    ids = [record["id"] for record in failed]
    suite = Suite(Selection(patterns=ids, vectors=[*map(Path, first["files"])]))
    built = {entry.id: entry.build() for entry in suite.chosen}
    answers = [(built[x["id"]], Reply.model_validate_json(x["reply"])) for x in failed]
    standard = Standard(first["precision"], first["tolerance"])
    lines = [f"{len(failed)} of {len(records)} cases have a wrong answer.", *warnings_on(answers)]
    for found in diagnose(answers, standard):
        lines.append(f"Likely cause, in {found.explained} of {found.wrong}: {found.explanation}")
    looser = looser_settings(answers, standard)
    return lines + [f"All would pass with {each.keywords()}." for each in looser]
