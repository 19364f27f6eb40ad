"""A list of known failures excuses what it records, and nothing else."""

import re
from itertools import product
from pathlib import Path

import pytest

from jhf_ref.oracle.grading.known_failures import KnownFailure, as_toml, read

FORMATS = Path(__file__).parent / "formats"
ERROR = {"error": "not written yet"}


def off_by(error, **more):
    return {"result": {"f": [5 / 7, 3 / 7 + error], **more}}


@pytest.mark.parametrize(
    ("then", "now", "message"),
    [
        (off_by(1e-9), off_by(-5e-9), None),
        (off_by(1e-9), off_by(1e-11), None),
        (ERROR, {"error": "still not written"}, None),
        (off_by(1e-9), off_by(2e-8), "fails much worse, with f-error at 2e-08 and not 1e-09"),
        (off_by(1e-9), ERROR, "fails differently, with error and not f-error"),
        (off_by(1e-9), {"result": {"f": [None, 3 / 7]}}, "differently, with f-nulls"),
        (off_by(1e-9), None, "differently, with missing"),
        (off_by(0, y_u=[1]), off_by(1e-3, y_u=[1]), "differently, with f-error"),
        (ERROR, off_by(1), "fails differently"),
        ({"refused": "not_unique"}, {"refused": "too_large"}, "fails differently"),
        (off_by(1.79e308), off_by(0), "passed, but is listed"),
    ],
)
def test_a_listed_case_must_fail_as_it_did(jhf_oracle, saved, then, now, message):
    assert jhf_oracle("check", *saved(b=then), "--write-known-failures", "known").status == 1
    run = jhf_oracle("check", *saved(b=now), "--known-failures", "known")
    assert run.status == (1 if message else 0)
    assert (message or "1 known to fail") in run.output


def test_a_run_in_which_nothing_passed_fails(jhf_oracle, saved, tmp_path):
    options = saved(a=ERROR, b=ERROR, c=ERROR)
    jhf_oracle("check", *options, "--write-known-failures", "known")
    run = jhf_oracle("check", *options, "--known-failures", "known", "--junit", "junit.xml")
    assert (run.status, run.statuses, run.report["passed"]) == (1, ["known-failure"] * 3, False)
    assert "no case passed" in run.output
    assert 'failures="1"' in (tmp_path / "junit.xml").read_text()


@pytest.mark.parametrize("reading", [[], ["--known-failures", "known"]])
def test_writing_keeps_reasons_and_the_cases_that_were_not_run(
    jhf_oracle, saved, tmp_path, reading
):
    known = tmp_path / "known"
    more = '"fuzz/a" = "fixed since"\n"hard/P/outlier" = "not run"\n'
    known.write_text((FORMATS / "known-failures-1.toml").read_text() + more)
    jhf_oracle("check", *saved(b=off_by(0.25), c=ERROR), *reading, "--write-known-failures", known)
    assert read(known) == read(FORMATS / "known-failures-2.toml")


@pytest.mark.parametrize("text", ["my notes", "format = 1\nx = " + "[" * 5000])
def test_a_file_that_is_no_list_is_refused_in_one_line_and_kept(jhf_oracle, saved, tmp_path, text):
    (tmp_path / "mine").write_text(text)
    for option in ("--known-failures", "--write-known-failures"):
        run = jhf_oracle("check", *saved(), option, "mine")
        assert (run.status, run.output.count("\n"), (tmp_path / "mine").read_text()) == (2, 1, text)


def test_any_text_survives_the_file(tmp_path):
    text = 'a "quote" \\ \n[failures.x]\t\x00\x1b\x7f γ 😀'
    failures = {"core/a.b": KnownFailure(reason=text, faults={f"refused-{text}": 1})}
    (tmp_path / "known").write_text(as_toml(failures), encoding="utf-8")
    assert read(tmp_path / "known") == failures


TYPED = '''\
# Our solver
format = 2  # the second

# about c
[failures."fuzz/c"]  # beside c
reason = """
two lines, # not a comment
"""

[failures."fuzz/c".faults]
f-error = 0.25  # measured

# about a
[failures."fuzz/a"]
reason = 'single quotes'  # beside a's reason

# about b
[failures."fuzz/b"]
reason = "r"
faults = { error = 1 }  # beside b's faults
# the end
'''
LAYOUTS = {
    "headers": TYPED,
    "format 1": 'format = 1\n[failures] # all\n# about a\n"fuzz/a" = "r" # a\n"fuzz/b" = "r" # b',
    "dotted keys": 'format = 2\n# about a\nfailures."fuzz/a".reason = "r" # a\n'
    'failures."fuzz/b".reason = "r"\nfailures."fuzz/a".faults.error = 1 # count\n',
    "dotted in a table": 'format = 2\n[failures]\n"fuzz/a".reason = "r" # a\n'
    '"fuzz/b".reason = "r"\n[failures."fuzz/c"]\nfaults.error = 1 # count\nreason = "r"\n',
    "inline": 'format = 2\nfailures = { "fuzz/a" = "r", "fuzz/b" = { reason = "r" } } # all\n',
    "out of order": 'format = 2\n[failures."fuzz/a"]\nreason = "r" # a\n# about b\n'
    '[failures."fuzz/b"]\nreason = "r"\n# later\n[failures."fuzz/a".faults]\nerror = 1 # count\n'
    '[failures]\n"fuzz/c" = "r" # c\n',
    "no entry": "# none yet\nformat = 2",
}


def listed(text, tmp_path):
    (tmp_path / "known").write_text(text, encoding="utf-8")
    return read(tmp_path / "known")


def test_a_list_that_has_not_changed_keeps_every_byte(tmp_path):
    assert as_toml(listed(TYPED, tmp_path), TYPED) == TYPED


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_change_to_any_layout_keeps_every_comment(layout, tmp_path):
    text = LAYOUTS[layout]
    comments = re.findall(r"# [^\n]*", text.replace("# not a comment", ""))
    states = [None, KnownFailure(reason="r"), KnownFailure(reason="r", faults={"f-nulls": 2})]
    for chosen in product(states, repeat=3):
        failures = {f"fuzz/{id}": x for id, x in zip("abc", chosen, strict=True) if x}
        rewritten = as_toml(failures, text)
        assert listed(rewritten, tmp_path) == failures
        assert [each for each in comments if each not in rewritten] == []


@pytest.mark.parametrize("faults", [None, {"error": 1}, {"f-error": 1, "f-nulls": 1}])
def test_a_comment_stays_above_its_entry_when_the_one_before_changes(faults, tmp_path):
    for id, below in (("fuzz/c", "a"), ("fuzz/a", "b")):
        failures = listed(TYPED, tmp_path)
        reason = failures.pop(id).reason
        if faults:
            failures[id] = KnownFailure(reason=reason, faults=faults)
        assert f'# about {below}\n[failures."fuzz/{below}"]' in as_toml(failures, TYPED)
