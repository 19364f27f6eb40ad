"""Output is never lost unnoticed. A limit on the size of files stands in for a full disk."""

import os
import signal
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from jhf_ref.errors import InvalidInputError
from jhf_ref.files.junit import JunitCase, as_junit
from jhf_ref.files.writing import write_whole

pytest.importorskip("resource")
COMMAND = """
import resource, sys, typer
from pathlib import Path
from jhf_ref.console.command import App
from jhf_ref.files.writing import write_whole

app = App()

@app.command()
def main(size: int, report: Path):
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
    sys.stdout.buffer.write(b"x" * size)
    write_whole({report: "saved"})
    raise typer.Exit(3)

app()
"""


def run(size, report, stdout, unbuffered=""):
    return subprocess.run(
        [sys.executable, "-c", COMMAND, str(size), report],
        env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
        stdout=stdout,
        stderr=subprocess.PIPE,
        text=True,
    )


@pytest.mark.parametrize(
    ("size", "unbuffered"),
    [(1001, ""), (100_000, "1"), pytest.param(1001, "1", marks=pytest.mark.slow)],
)
def test_a_short_write_is_one_line_and_status_2(tmp_path, size, unbuffered):
    with (tmp_path / "out").open("wb") as out:
        result = run(size, tmp_path / "report", out, unbuffered)
    assert result.returncode == 2
    assert result.stderr == "error: stdout cannot be written: File too large\n"
    assert (tmp_path / "report").read_text() == "saved"


def test_a_reader_that_left_costs_neither_the_report_nor_the_verdict(tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    result = run(100_000, tmp_path / "report", writing)
    os.close(writing)
    assert (result.returncode, result.stderr) == (3, "")
    assert (tmp_path / "report").read_text() == "saved"


def test_a_report_sent_to_stdout_follows_what_was_printed(tmp_path):
    with (tmp_path / "out").open("wb") as out:
        assert run(3, "/dev/stdout", out).returncode == 3
    assert (tmp_path / "out").read_text() == "xxxsaved"


def test_a_pipe_is_written_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reading = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    write_whole({pipe: "é"})
    assert os.read(reading, 9) == "é".encode()
    os.close(reading)


def test_one_failure_keeps_every_earlier_file(tmp_path):
    (earlier := tmp_path / "a").write_text("old")
    with pytest.raises(InvalidInputError, match="b cannot be written"):
        write_whole({earlier: "new", tmp_path / "none" / "b": "new"})
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_junit_counts_times_and_stays_well_formed():
    cases = [
        JunitCase("g", "a", 0.25),
        JunitCase("g", "<b\x00>", 1, "failure", "\x1b[0m", "one\n\ud800"),
        JunitCase("g", "c", 0, "skipped"),
    ]
    suite = ElementTree.fromstring(as_junit("s\x07", cases, "\x0c").encode())[0]
    totals = [suite.get(key) for key in ("tests", "failures", "skipped", "errors", "time")]
    assert totals == ["3", "1", "1", "0", "1.250"]
    assert [case.get("time") for case in suite.iter("testcase")] == ["0.250", "1.000", "0.000"]
    assert suite.find("*/failure").text == "one\n\\ud800"


ENDED_WHILE_WRITING = """
import signal, sys
from pathlib import Path
from jhf_ref.files.writing import write_whole

signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.

class Files(dict):
    def items(self):
        yield from super().items()
        signal.raise_signal(int(sys.argv[2]))

write_whole(Files({Path(sys.argv[1]): "new"}))
"""


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_while_writing_leaves_no_draft(tmp_path, ending):
    (earlier := tmp_path / "a").write_text("old")
    command = [sys.executable, "-c", ENDED_WHILE_WRITING, earlier, str(ending.value)]
    assert subprocess.run(command, capture_output=True).returncode == -ending
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
