import json
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from typer.testing import CliRunner

from jhf_ref.cli.oracle import app

HERE = Path(__file__).parent


@dataclass
class Run:
    status: int
    output: str
    report: dict | None

    @property
    def statuses(self):
        return [case["status"] for case in self.report["cases"]]

    def case(self, name):
        (found,) = (case for case in self.report["cases"] if case["id"] == name)
        return found


@pytest.fixture
def jhf_oracle(tmp_path, monkeypatch):
    """Run `jhf oracle` in an empty folder. A check also gives its JSON report."""
    monkeypatch.chdir(tmp_path)

    def run(command, *arguments):
        report = tmp_path / "last-report.json"
        report.unlink(missing_ok=True)
        options = ["--json", report] if command == "check" else []
        result = CliRunner().invoke(app, [command, *map(str, [*options, *arguments])])
        saved = json.loads(report.read_bytes()) if report.exists() else None
        return Run(result.exit_code, result.output, saved)

    return run


@pytest.fixture
def three_cases():
    """Options that choose the cases fuzz/a, fuzz/b and fuzz/c."""
    return ["--vectors", HERE / "formats/vectors-1.json"]


@pytest.fixture
def saved(tmp_path):
    """Options that grade these replies to fuzz/a, fuzz/b and fuzz/c; by default, right ones."""

    def options(**replies):
        right = {"a": [1, 1], "b": [5 / 7, 3 / 7], "c": [1, 1]}
        replies = {name: {"result": {"f": f}} for name, f in right.items()} | replies
        lines = [{"name": "saved", "ops": ["joint_harmonic"]}]
        lines += [{"id": f"fuzz/{name}"} | reply for name, reply in replies.items() if reply]
        (tmp_path / "saved.jsonl").write_text("\n".join(map(json.dumps, lines)))
        return ["--vectors", HERE / "formats/vectors-1.json", "--results", "saved.jsonl"]

    return options


@pytest.fixture
def puppet():
    return lambda *arguments: ["--", sys.executable, "-S", HERE / "puppet.py", *arguments]
