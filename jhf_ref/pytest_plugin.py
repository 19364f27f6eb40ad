"""The end of a pytest run that has tests from `oracle.parametrize_with_cases`.

pytest loads this wherever the package is installed, so it imports nothing heavy until then.
"""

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

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, Any]:
        """A report's attributes reach the main process under xdist too."""
        report = yield
        check = item.callspec.params.get("check") if hasattr(item, "callspec") else None
        if report.when == "call" and type(check).__module__.startswith("jhf_ref."):
            report.jhf_record = check.record  # type: ignore[union-attr]
            if report.passed and report.jhf_record is None:
                report.outcome, report.longrepr = "failed", "the test did not call check(solver)"
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        test = report.nodeid.partition("[")[0]
        if hasattr(report, "jhf_record"):
            self._passes[test] += report.passed
            self._records[test] += [report.jhf_record] if report.jhf_record else []

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        """Skips and known failures alone show nothing right, as for `jhf oracle check`."""
        if 0 in self._passes.values() and not session.exitstatus:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        lines = [f"{test}: no case passed." for test, count in self._passes.items() if not count]
        for test, records in self._records.items():
            from jhf_ref.oracle.runs.in_process import summary

            if found := summary(records):
                lines += [f"{test}: {found[0]}", *found[1:]]
        if lines:
            terminalreporter.section("jhf-ref oracle")
            terminalreporter.line("\n".join(lines))
