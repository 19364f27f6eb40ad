"""What the audit says is settled by the files that a reader is asked to read."""

import re

from proofs_check.coq import kernel

READ = {"Vocabulary", "Paper", "Statements", "Further", "Cases", "Witnesses", "Audit"}


def test_no_file_of_statements_imports_a_notation_from_a_file_of_proofs():
    sources = kernel.sources()
    for name in READ:
        sentences = re.findall(r"^.*\b(?:Import|Export)\b[^.]*", sources[f"{name}.v"], re.MULTILINE)
        imported = {word for sentence in sentences for word in re.findall(r"\w+", sentence)}
        assert {word for word in imported if f"{word}.v" in sources} <= READ, name
