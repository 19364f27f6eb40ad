import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from jhf_ref.cli.main import app


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a command in an empty folder, after writing each file: text, bytes, or by a function."""
    monkeypatch.chdir(tmp_path)

    def run(arguments, command=app, **files):
        for name, content in files.items():
            if callable(content):
                with Path(name).open("wb") as stream:
                    content(stream)
            else:
                Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return CliRunner().invoke(command, shlex.split(arguments), catch_exceptions=False)

    return run
