"""The end of a pytest run that has tests from `oracle.parametrize_with_cases`.

pytest loads this wherever the package is installed, whatever its version. So it imports nothing
heavy until it is needed, and uses only what pytest 7.2 and pluggy 1.0 have. CI runs it there.
"""

from __future__ import annotations  # Older versions do not export the classes named here.

from collections import defaultdict
from collections.abc import Generator
from typing import Any

import pytest


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(_Summary())


class _Summary:
    def __init__(self) -> None:
        self._records: dict[str, list[Any]] = defaultdict(list)  # by test function
        self._passes: dict[str, int] = defaultdict(int)

    @pytest.hookimpl(hookwrapper=True)  # `wrapper=True` needs pluggy 1.2.
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, None]:
        """Attach the record to the report, whose attributes reach the main process under xdist."""
        outcome = yield
        check = _case_check(item)
        if check is None or outcome.excinfo:
            return
        report = outcome.get_result()
        if report.when != "call":
            return
        report.jhf_record = check.record
        if report.passed and check.record is None:
            report.outcome = "failed"
            report.longrepr = "the test did not call check(solver)"

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if not hasattr(report, "jhf_record"):
            return
        test = report.nodeid.partition("[")[0]
        self._passes.setdefault(test, 0)
        if report.passed:
            self._passes[test] += 1
        if report.jhf_record:
            self._records[test].append(report.jhf_record)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        """Fail a run in which some test function has only skips and known failures."""
        if 0 in self._passes.values() and not session.exitstatus:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        lines = [f"{test}: no case passed." for test, count in self._passes.items() if not count]
        for test, records in self._records.items():
            from jhf_ref.oracle.runs.in_pytest import summary

            found = summary(records)
            if found:
                lines += [f"{test}: {found[0]}", *found[1:]]
        if lines:
            terminalreporter.section("jhf-ref oracle")
            terminalreporter.line("\n".join(lines))


def _case_check(item: pytest.Item) -> Any:
    """The argument that `parametrize_with_cases` gave this test, or None."""
    if not hasattr(item, "callspec"):
        return None
    check = item.callspec.params.get("check")
    return check if type(check).__module__.startswith("jhf_ref.") else None
