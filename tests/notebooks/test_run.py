import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

RUN = Path(__file__).parents[2] / "notebooks" / "run.py"


@pytest.mark.slow
def test_a_failing_notebook_fails_the_run_and_only_a_passing_one_is_written(tmp_path):
    bad, good = tmp_path / "bad.ipynb", tmp_path / "good.ipynb"
    nbformat.write(new_notebook(cells=[new_code_cell("assert 1 == 2")]), bad)
    listing = "import os; os.listdir(os.environ['JHF_DATA'])"
    nbformat.write(new_notebook(cells=[new_code_cell(listing)]), good)
    before = bad.read_bytes()
    command = [sys.executable, RUN, "--write", bad, good]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.returncode, "bad.ipynb FAILED" in result.stderr) == (1, True)
    assert bad.read_bytes() == before
    assert nbformat.read(good, 4).cells[0].outputs[0].data["text/plain"] == "[]"
