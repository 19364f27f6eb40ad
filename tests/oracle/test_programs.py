"""Real programs: the shipped adapters, the peers' adapters and `serve`."""

import json
import shlex
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from jhf_ref import oracle
from jhf_ref.oracle.programs.server import serve

ADAPTERS = Path(__file__).parents[2] / "docs/adapters"
PYTHON = [sys.executable, ADAPTERS / "adapter.py"]
SERVE = [Path(sys.executable).with_name("jhf"), "oracle", "serve"]


@pytest.mark.slow  # test_commands.py has the Action grade adapter.py on the same cases.
@pytest.mark.parametrize(
    ("probe", "adapter"),
    [
        ([sys.executable, "-c", ""], "adapter.py"),
        (["node", "--version"], "adapter.mjs"),
        (["Rscript", "-e", "library(jsonlite)"], "adapter.R"),
    ],
)
def test_the_adapters_pass_core(jhf_oracle, probe, adapter):
    if not shutil.which(probe[0]) or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip(f"`{shlex.join(probe)}` does not work here")
    run = jhf_oracle("check", "--", probe[0], ADAPTERS / adapter)
    assert run.status == 0, run.output
    assert run.statuses.count("passed") == len(oracle.cases(op="joint_harmonic"))


@pytest.mark.slow  # test_soundness.py grades the same fits without a process.
def test_serve_passes_every_small_case(jhf_oracle):
    run = jhf_oracle("check", "--tier", "core", "--tier", "hard", "--tier", "refusal", "--", *SERVE)
    assert (run.status, set(run.statuses)) == (0, {"passed"})


def test_serve_answers_bad_requests_and_goes_on():
    good = {"W": [[1, 0.5], [0.5, 1]], "labeled": [0], "y": [1]}
    requests = [
        {"id": "a", "op": "clamped_harmonic", "input": good | change}
        for change in ({"labeled": [-1]}, {"y": [1, 2]}, {"gamma": 1}, {"y": ["1"]}, {})
    ]
    lines = [b"nonsense", b"[]", b" \n", *(json.dumps(each).encode() for each in requests)]
    replies = [json.loads(line) for line in serve(lines)]
    kinds = [list(reply)[1] for reply in replies]
    assert kinds == ["error", "error", "refused", "refused", "error", "error", "result"]


def test_a_program_can_be_run_apart_from_the_oracle(jhf_oracle, tmp_path):
    requests = jhf_oracle("requests", *(few := ["--case", "core/joint_harmonic/labels-*"])).output
    replies = subprocess.run(PYTHON, input=requests, text=True, capture_output=True).stdout
    (tmp_path / "replies").write_text(replies)
    run = jhf_oracle("check", *few, "--results", "replies")
    assert (run.status, set(run.statuses)) == (0, {"passed"})


@pytest.mark.parametrize(
    ("library", "settings"),
    [("sklearn", {"tol": 1e-15}), ("graphlearning", {"tol": 1e-15}), ("networkx", {})],
)
@pytest.mark.slow
def test_a_peers_adapter_answers_a_case_solved_by_hand(library, settings):
    if not find_spec(library):
        pytest.skip(f"{library} is not installed")
    # Vertex 1 is the average of its neighbors: (3·(−1) + 1·5)/4, which is nearer the label −1.
    given = {"W": [[1, 0.75, 0], [0.75, 1, 0.25], [0, 0.25, 1]], "labeled": [2, 0], "y": [5, -1]}
    request = json.dumps({"id": "a", "op": "clamped_harmonic", "input": given})
    command = [sys.executable, "-B", ADAPTERS / f"peers/with_{library}.py", json.dumps(settings)]
    reply = json.loads(subprocess.check_output(command, input=request, text=True))
    assert reply["result"]["f"] == pytest.approx([-1, -1 if library == "networkx" else 0.5, 5])
