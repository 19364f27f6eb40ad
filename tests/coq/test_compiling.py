"""The order in which files compile, with a script in place of Coq."""

import os
import sys
import time

import pytest

from proofs_check.coq.compiling import RejectedError, compile_all, required

# A file's last line is Python, which this runs once all that the file loads has compiled.
COQC = f"""#!{sys.executable} -S
import os, sys, time
name = sys.argv[-1]
*head, action = open(name).read().splitlines()
for line in head:
    if line.startswith("From"):
        assert all(os.path.exists(each + ".vo") for each in line[:-1].split()[3:])
exec(action)
open(name + "o", "w")
"""
FAILS = "sys.exit('File ' + name + ', line 2: no')"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "coqc").write_text(COQC)
    (tmp_path / "coqc").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    return tmp_path


def test_what_a_file_loads_is_read_from_each_kind_of_sentence():
    text = "From mathcomp Require X.\nFrom JHF Require A.\nFrom JHF Require Import B\n  C.\n"
    assert required(text) == ["A.v", "B.v", "C.v"]


def test_a_file_waits_for_those_that_it_loads(folder):
    texts = {"A.v": "time.sleep(0.3); print('a')", "B.v": "From JHF Require A.\nprint('b')"}
    assert compile_all(folder, texts) == "b"


def test_independent_files_compile_side_by_side(folder):
    waits = "any(time.sleep(0.01) or os.path.exists('B.vo') for _ in range(3000)) or sys.exit(1)"
    assert compile_all(folder, {"A.v": waits, "B.v": "print('b')"}) == "b"


def test_a_fault_counts_although_the_last_file_does_not_need_that_one(folder):
    texts = {"A.v": f"Lemma slow.\ntime.sleep(0.3); {FAILS}", "B.v": FAILS, "C.v": "print('c')"}
    with pytest.raises(RejectedError, match=r"^in slow: File A\.v"):
        compile_all(folder, texts)


def test_a_fault_ends_the_other_compilers(folder):
    start = time.monotonic()
    with pytest.raises(RejectedError):
        compile_all(folder, {"A.v": FAILS, "B.v": "time.sleep(100)"})
    assert time.monotonic() - start < 100
    assert not (folder / "B.vo").exists()
