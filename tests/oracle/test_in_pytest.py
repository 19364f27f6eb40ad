"""The decorator, as a library's own suite uses it."""

import io
import sys
from contextlib import redirect_stdout
from unittest.mock import patch

import pytest

from jhf_ref import oracle
from jhf_ref.oracle.large import tier

SUITE = """
import numpy as np
from jhf_ref import oracle

CODES = {LookupError: "not_unique invalid_input"}

def average(W, labeled, y):
    return W[:, labeled] @ y / W[:, labeled].sum(axis=1)

def no_loops(W, labeled, y):
    return average(W - np.diag(W.diagonal()) + 1e-30, labeled, y)

def picky(W, labeled, y):
    if W.shape[0] != W.shape[1] or (W != W.T).any() or W.min() < 0 or not len(y):
        raise LookupError
    return average(W + np.diag(W.sum(axis=1) == 0), labeled, y)

@oracle.parametrize_with_cases("nadaraya_watson")
def test_wrong(check):
    check(no_loops)

@oracle.parametrize_with_cases("nadaraya_watson", "refusal", refusals=CODES)
def test_refusals(check):
    check(picky)

@oracle.parametrize_with_cases("nadaraya_watson", known_failures="known.toml")
def test_known(check):
    off = {"two-vertices": 1e-3, "labels-first": 1.0}.get(check.case.id.rpartition("/")[2], 0)
    check(lambda **given: average(**given) + off)

@oracle.parametrize_with_cases("P", tolerance=1)
def test_too_loose(check):
    check(print)

@oracle.parametrize_with_cases("P")
def test_forgetful(check):
    pass
"""
KNOWN = "format = 2\n" + "".join(
    f'[failures."core/nadaraya_watson/{name}"]\nreason = "r"\nfaults = {{ f-error = 1e-3 }}\n'
    for name in ("two-vertices", "labels-first", "labels-last")
)


def run(folder, *options):
    """The exit status and output of pytest on SUITE, in this process, which has the imports."""
    (folder / "test_mine.py").write_text(SUITE)
    (folder / "known.toml").write_text(KNOWN)
    nested = ["--import-mode=importlib", "--capture=sys", "-p", "no:unraisableexception"]
    with pytest.MonkeyPatch.context() as here, redirect_stdout(io.StringIO()) as printed:
        here.chdir(folder)
        here.delitem(sys.modules, "test_mine", raising=False)
        here.setenv("COLUMNS", "200")
        here.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")  # Hypothesis's is slow to load.
        status = pytest.main([*nested, "-p", "jhf_ref.pytest_plugin", "-q", "-rA", *options])
    return status, printed.getvalue()


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    return run(tmp_path_factory.mktemp("suite"), "-p", "xdist.plugin", "-n1")[1]


def test_a_run_ends_with_one_diagnosis(output):
    assert output.count("The diagonal of W is dropped") == 1
    assert "test_mine.py::test_wrong: " in output.partition("jhf-ref oracle")[2]


def test_known_failures_are_strict_and_bounded(output):
    assert "XFAIL test_mine.py::test_known[core/nadaraya_watson/two-vertices]" in output
    assert "FAILED test_mine.py::test_known[core/nadaraya_watson/labels-first]" in output
    assert "FAILED test_mine.py::test_known[core/nadaraya_watson/labels-last]" in output
    assert output.count("FAILED test_mine.py::test_known") == 2


def test_a_library_exception_is_a_refusal(output):
    assert "PASSED test_mine.py::test_refusals[refusal/nadaraya_watson/asymmetric" in output
    assert "FAILED test_mine.py::test_refusals" not in output


def test_a_test_that_grades_nothing_does_not_pass(output, tmp_path):
    assert "PASSED test_mine.py::test_forgetful" not in output
    status, loose = run(tmp_path, "-k", "too_loose or (test_known and two-vertices)")
    assert status == 1
    assert "test_too_loose: no case passed" in loose
    assert "test_known: no case passed" in loose


def test_collection_builds_no_large_graph():
    with patch.object(tier.Seeded, "_built", property(pytest.fail)):
        mark = oracle.parametrize_with_cases("clamped_harmonic", "large")
    assert len(mark.args[1]) > 10


def test_a_known_failure_that_is_no_case_is_refused(tmp_path):
    (tmp_path / "known.toml").write_text('format = 1\n[failures]\n"core/P/none" = "r"\n')
    with pytest.raises(oracle.HarnessError, match="core/P/none"):
        oracle.parametrize_with_cases("P", known_failures=tmp_path / "known.toml")
