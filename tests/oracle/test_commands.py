"""What the commands select and print, and the GitHub Action that calls `check`."""

import json
import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from jhf_ref import oracle
from jhf_ref.oracle import suite
from jhf_ref.oracle.generate import __main__ as generate

ROOT = Path(__file__).parents[2]
FORMATS = Path(__file__).parent / "formats"
ACTION = ROOT / ".github/actions/oracle"


def requested(jhf_oracle, *options):
    greeting, *requests = map(json.loads, jhf_oracle("requests", *options).output.splitlines())
    assert greeting == {"op": "hello", "protocol": 1}
    return {request["id"]: request["input"] for request in requests}


@pytest.mark.parametrize(
    ("options", "groups"),
    [
        (["--op", "P"], {"core/P"}),
        (["--op", "P", "--tier", "hard", "--tier", "refusal"], {"hard/P", "refusal/P"}),
        (["--case", "hard/P/*", "--case", "*/M_LL/path"], {"hard/P", "core/M_LL"}),
    ],
)
def test_selection(jhf_oracle, options, groups):
    assert {"/".join(name.split("/")[:2]) for name in requested(jhf_oracle, *options)} == groups


def test_a_request_holds_the_input_and_not_the_answer(jhf_oracle):
    name = "core/joint_harmonic/two-vertices/gamma-1"
    given = {"W": [[1, 0.5], [0.5, 1]], "labeled": [0], "y": [1], "gamma": 1}
    assert requested(jhf_oracle, "--case", name) == {name: given}
    assert set(requested(jhf_oracle, "--case", name, "--edges")[name]) >= {"n", "edges"}


def test_a_wrong_program_gets_a_summary_and_a_diagnosis(jhf_oracle, tmp_path):
    source = (ROOT / "docs/adapters/adapter.py").read_text()
    (tmp_path / "buggy.py").write_text(source.replace("(S @ Y)", "Y"))
    options = ["--case", "*/joint_harmonic/labels-*", "--junit", "junit.xml"]
    run = jhf_oracle("check", *options, "--", sys.executable, "buggy.py")
    assert (run.status, run.statuses) == (1, ["failed"] * 12)
    assert re.search(r"joint_harmonic +core +0 +12 +0 +\d", run.output)
    assert "y-returned-for-f, which explains 12 of 12" in run.output
    assert (run.output.count("replay: "), "2 more failures" in run.output) == (10, True)
    assert "The fit is f = SY" in ElementTree.parse("junit.xml").findtext("*/system-out")
    run = jhf_oracle("check", *options, "--verbose", "--", sys.executable, "buggy.py")
    assert run.output.count("replay: ") == 12


def test_a_report_does_not_replace_an_input_under_another_name(jhf_oracle, tmp_path):
    known = tmp_path / "known.toml"
    known.write_text("format = 1")
    (tmp_path / "link").hardlink_to(known)
    run = jhf_oracle("check", "--known-failures", known, "--junit", "link", "--", "absent")
    assert (run.status, known.read_text()) == (2, "format = 1")
    assert "would replace" in run.output


def test_a_full_disk_leaves_the_earlier_report(tmp_path):
    (tmp_path / "report.json").write_text("earlier")
    jhf = [sys.executable, "-B", "-c", "from jhf_ref.cli.main import app; app()", "oracle", "check"]
    files = ["--vectors", FORMATS / "vectors-1.json", "--results", FORMATS / "results-1.jsonl"]
    limited = ["sh", "-c", 'ulimit -f 1; exec "$@"', "-", *jhf, *files, "--json", "report.json"]
    run = subprocess.run(limited, cwd=tmp_path, capture_output=True, text=True)
    assert (run.returncode, "report.json cannot be written" in run.stderr) == (2, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_export_does_not_replace_a_file_with_its_folder(jhf_oracle, tmp_path, monkeypatch):
    monkeypatch.setattr(suite, "shipped", lambda tier, whole=suite.shipped: whole(tier)[:1])
    (tmp_path / "taken").write_text("mine")
    run = jhf_oracle("export", "taken")
    assert (run.status, (tmp_path / "taken").read_text()) == (2, "mine")
    assert "cannot write" in run.output


def test_the_generators_check_notices_one_byte_and_writes_nothing(monkeypatch, tmp_path):
    monkeypatch.setattr(generate, "DATA", tmp_path)
    monkeypatch.setattr(generate, "fresh_files", lambda: [("core.json", "1\n")])
    for stored, status in (("1\n", 0), ("2\n", 1)):
        (tmp_path / "core.json").write_text(stored)
        with pytest.raises(generate.typer.Exit) as ending:
            generate.main(check=True)
        assert (ending.value.exit_code, (tmp_path / "core.json").read_text()) == (status, stored)


@pytest.fixture
def action(tmp_path, monkeypatch, capsys):
    """Run the action's last step. Gives its exit status and its log."""
    monkeypatch.chdir(tmp_path)
    names = re.findall(r"ORACLE_(\w+): \$\{\{ inputs", (ACTION / "action.yml").read_text())

    def run(**inputs):
        given = {f"ORACLE_{name}": inputs.get(name.lower(), "") for name in names}
        with monkeypatch.context() as patch, pytest.raises(SystemExit) as ending:  # noqa: PT012
            patch.setattr(os, "environ", os.environ | given)
            patch.setattr(sys, "stderr", sys.stderr)
            runpy.run_path(ACTION / "grade.py", run_name="__main__")
        return ending.value.code, capsys.readouterr().out

    return run


def test_the_action_grades_a_program(action, tmp_path):
    command = shlex.join([sys.executable, str(ROOT / "docs/adapters/adapter.py")])
    assert action(command=command, ops="joint_harmonic", json="-a $(b).json")[0] == 0
    report = json.loads((tmp_path / "-a $(b).json").read_bytes())
    assert len(report["cases"]) == len(oracle.cases(op="joint_harmonic"))
    status, log = action(command=command, tiers="core, hard\n")
    assert status == 1
    assert re.search("joint_harmonic +hard +0", log)


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"command": "echo $HOME; touch x"}, "'$HOME; touch x'"),
        ({"command": "echo 'unclosed"}, "No closing quotation"),
        ({"command": ""}, "give either a program"),
        ({"command": "--help"}, "cannot start --help"),
        ({"command": "true", "tiers": "--help"}, f"choose from {', '.join(suite.TIERS)}"),
        ({"command": "sh -c 'echo ::warning::hello >&2'"}, "\n:\\:warning::hello\n"),
    ],
)
def test_the_actions_inputs_stay_text(action, tmp_path, inputs, message):
    status, log = action(**inputs)
    assert (status, list(tmp_path.iterdir())) == (2, [])
    assert message in re.fullmatch(r"(?s)::stop-commands::(\w+)\n(.*)::\1::\n", log)[2]


@pytest.mark.slow
def test_the_action_passes_on_the_standard(action):
    command = shlex.join([sys.executable, str(ROOT / "docs/adapters/adapter.py")])
    status, log = action(command=command, precision="float32", tolerance="1e-3")
    assert (status, "to float32 round-off, or 0.001" in log) == (0, True)


@pytest.mark.slow
@pytest.mark.parametrize("callers", [{}, {"LD_LIBRARY_PATH": "/callers/lib"}])
def test_the_actions_python_gets_its_library_and_the_program_does_not(tmp_path, callers):
    """The steps' own scripts, with a Python that starts only if its lib is on the path."""
    python = tmp_path / "tool/bin/python"
    for path, then in ((python, "exit"), (tmp_path / "jhf-oracle/bin/python", sys.executable)):
        path.parent.mkdir(parents=True)
        finds_it = f'[ "${{LD_LIBRARY_PATH%%:*}}" = "{tmp_path}/tool/lib" ] || exit 127'
        path.write_text(
            f'#!/bin/sh\n{finds_it}\n[ "$2" = -m ] || shift; [ "$2" = -m ] || {then} "$@"\n'
        )
        path.chmod(0o755)
    text = (ACTION / "action.yml").read_text()
    given = dict.fromkeys(re.findall(r"(ORACLE_\w+): \$\{\{ inputs", text), "")
    given |= dict.fromkeys(re.findall(r"(\w+): \$\{\{ steps.python", text), str(python))
    given["ORACLE_COMMAND"] = """sh -c 'echo "sees ${LD_LIBRARY_PATH-nothing}." >&2'"""
    given |= {"RUNNER_TEMP": str(tmp_path), "GITHUB_ACTION_PATH": str(ACTION), **callers}
    inherited = {name: x for name, x in os.environ.items() if name != "LD_LIBRARY_PATH"}
    install, grade = (
        subprocess.run(
            ["bash", "-ec", script], env=inherited | given, capture_output=True, text=True
        )
        for script in re.findall(r"run: \|\n((?: {8}.*\n)+)", text)
    )
    assert install.returncode == 0
    assert f"sees {callers.get('LD_LIBRARY_PATH', 'nothing')}." in grade.stdout


def test_the_action_writes_no_input_into_a_script():
    scripts = re.findall(r"run: \|\n((?: {8}.*\n)+)", (ACTION / "action.yml").read_text())
    assert len(scripts) == (ACTION / "action.yml").read_text().count("run:") == 2
    assert not any("${{" in script for script in scripts)
