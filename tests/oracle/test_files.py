"""Known failures, saved results, and version 1 of every stored format."""

import json
from pathlib import Path

import pytest

from jhf_ref import __version__, oracle
from jhf_ref.oracle.grading.known_failures import KnownFailure, read
from jhf_ref.oracle.runs.report import Report

FORMATS = Path(__file__).parent / "formats"
RESULTS, KNOWN = FORMATS / "results-1.jsonl", FORMATS / "known-failures-1.toml"
VECTORS = FORMATS / "vectors-1.json"


def test_version_1_of_each_format_loads(jhf_oracle, three_cases):
    assert oracle.cases(VECTORS)[0].input.W == [[1, 0.5], [0.5, 1]]
    assert read(KNOWN) == {"fuzz/b": KnownFailure(reason="we center the labels")}
    run = jhf_oracle("check", *three_cases, "--results", RESULTS)
    stored = Report.model_validate_json((FORMATS / "report-1.json").read_bytes())
    assert run.statuses == [case.status for case in stored.cases] == ["passed", "failed", "passed"]
    assert set(run.report) >= set(stored.model_dump())


def test_reports_name_the_release(jhf_oracle, saved, tmp_path):
    run = jhf_oracle("check", *saved(), "--junit", "junit.xml")
    assert run.report["version"] == __version__
    assert f'name="jhf-ref" value="{__version__}"' in (tmp_path / "junit.xml").read_text()


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "\n" + text.replace("\n", " \n\n").rstrip(),
    ],
)
def test_files_as_people_save_them(jhf_oracle, tmp_path, save):
    for path in (VECTORS, RESULTS, KNOWN):
        (tmp_path / path.name).write_bytes(save(path.read_text()).encode())
    options = ["--vectors", VECTORS.name, "--results", RESULTS.name, "--known-failures", KNOWN.name]
    run = jhf_oracle("check", *options)
    assert (run.status, run.statuses) == (0, ["passed", "known-failure", "passed"])


@pytest.mark.parametrize(
    ("entry", "status", "message"),
    [
        ('"fuzz/a" = "why"', 1, "passed, but is listed as a known failure (why)"),
        ('"core/gone" = "why"', 1, "no case has this id"),
        ('"hard/P/outlier" = "in a tier that is not being run"', 0, "1 known to fail"),
        ('"fuzz/a" = " "', 2, "at least 1 character"),
        ('"fuzz/b" = "again"', 2, "line 5"),
    ],
)
def test_known_failures_stay_honest(jhf_oracle, three_cases, tmp_path, entry, status, message):
    (tmp_path / "known").write_text(KNOWN.read_text() + entry + "\n")
    options = ["--results", RESULTS, "--known-failures", "known", "--junit", "junit.xml"]
    run = jhf_oracle("check", *three_cases, *options)
    assert run.status == status
    assert message in run.output
    if status < 2:
        assert f'failures="{status}"' in (tmp_path / "junit.xml").read_text()


@pytest.mark.parametrize(
    ("old", "new", "status", "message"),
    [
        ('{"id": "fuzz/a", "result": {"f": [1, 1]}}', "", 1, "no reply to this case"),
        ('"fuzz/c"', '"fuzz/a"', 1, "more than one reply"),
        ('a", "result": {"f": [1', 'a", "result": {"f": [NaN', 1, "finite number"),
        ('"fuzz/c"', '"fuzz/d"', 2, "line 2: no case has the id 'fuzz/d'"),
        ('"not_unique"}', '"not_uni', 2, "line 2"),
        ('{"name": "saved"', '{"id": "fuzz/a"', 2, "must begin with the hello reply"),
    ],
)
def test_faulty_results(jhf_oracle, three_cases, tmp_path, old, new, status, message):
    (tmp_path / "saved").write_text(RESULTS.read_text().replace(old, new))
    run = jhf_oracle("check", *three_cases, "--results", "saved", "--known-failures", KNOWN)
    assert run.status == status
    assert message in run.output


def test_utf_16_is_named_as_the_cause(jhf_oracle, tmp_path):
    (tmp_path / "saved").write_text(RESULTS.read_text(), encoding="utf-16")
    run = jhf_oracle("check", "--results", "saved")
    assert (run.status, run.output) == (2, "error: saved is not UTF-8; save it in that encoding\n")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda file: file.update(format=2), "format: Input should be 1"),
        (lambda file: file.update(cases=[]), "no case"),
        (lambda file: file["cases"][1].update(id="fuzz/a"), "2 cases are named fuzz/a"),
        (lambda file: file["cases"][1].pop("expected"), "needs expected.f"),
        (lambda file: file["cases"][1]["expected"].pop("f"), "needs expected.f"),
        (lambda file: file["cases"][1]["input"].pop("gamma"), "takes W, labeled, y, gamma"),
        (lambda file: file["cases"][1]["expected"]["f"].update(tolerance=1e999), "finite"),
        (lambda file: file["graphs"]["pair"].update(bandwidth=2), "checksum"),
        (lambda file: file["graphs"]["pair"].update(points=[[0], []]), "differ in length"),
        (lambda file: file["graphs"]["pair"].update(points=[]), "at least 1 item"),
        (lambda file: file.pop("graphs"), "needs the graph 'pair'"),
    ],
)
def test_faulty_vectors_are_refused(tmp_path, change, message):
    file = json.loads(VECTORS.read_text())
    change(file)
    (tmp_path / "vectors").write_text(json.dumps(file))
    with pytest.raises(oracle.HarnessError, match=message):
        oracle.cases(tmp_path / "vectors")
