"""Coq gives each word the value that the trials give it."""

import shutil

import pytest

from proofs_check.coq import kernel, printing, witnesses
from proofs_check.language.claim import Claim, Example
from proofs_check.language.statements import Not
from tests.gate.words import CASE, WORDS


def examples_of(word, true, false):
    yield Example(word, CASE, true)
    yield Example(f"not {word}", CASE, lambda g: Not(false(g)))


@pytest.mark.slow
def test_coq_accepts_each_value_and_refutes_each_near_miss(built, tmp_path):
    shutil.copytree(built[0], tmp_path, dirs_exist_ok=True)
    examples = [each for word, pair in WORDS.items() for each in examples_of(word, *pair)]
    claim = Claim("words", "", "Each word.", None, examples=examples)
    texts, _ = witnesses.sources([claim], printing.definitions(), {})
    texts["Computed"] += "Print Assumptions words_holds."
    check = kernel.compiled(tmp_path, {f"{name}.v": text for name, text in texts.items()})
    assert check.passed, check.detail
