"""What the blueprint says that a proof in Coq uses is what Coq itself recorded."""

import os
from pathlib import Path

import pytest

from proofs_check.coq import kernel
from proofs_check.coq.references import declarations

SOURCES = {
    "A.v": """(* Lemma hidden : True. Proof. done. Qed.
*)
Lemma first : True. Proof. done. Qed.
Lemma first' : True. Proof. (* not from first *) done. Qed.
Definition alias := first.
""",
    "B.v": """Theorem second : True.
Proof.
have first := (conj alias I).1. exact: first.
Qed.
Theorem third : True. Proof. exact: second first'. Qed.
""",
}


def test_a_declaration_has_its_line_and_the_names_in_its_proof():
    found = declarations(SOURCES)
    assert [(d.name, d.file, d.line, [each.name for each in d.uses]) for d in found.values()] == [
        ("first", "A.v", 3, []),
        ("first'", "A.v", 4, []),
        ("alias", "A.v", 5, ["first"]),
        ("second", "B.v", 1, ["alias"]),
        ("third", "B.v", 5, ["second", "first'"]),
    ]
    assert found["third"].reaches({"first"}) == {"first"}
    assert found["third"].reaches({"first", "second"}) == {"second"}


def recorded(folder):
    """By the .glob files: for each declaration, the names of ours that come before the next one."""
    uses = {}
    for file in folder.glob("*.glob"):
        records = []
        for line in file.read_text(encoding="utf-8").splitlines():
            match line.split():
                case ["prf" | "def" | "var", place, _, name]:
                    records.append((int(place.partition(":")[0]), name, True))
                case [place, library, _, name, "thm" | "def" | "var"] if library.startswith("JHF."):
                    records.append((int(place[1:].partition(":")[0]), name.split(".")[-1], False))
        current = set()
        for _, name, is_declared in sorted(records):
            if is_declared:
                current = uses.setdefault(name, set())
            else:
                current.add(name)
    return uses


@pytest.mark.slow
def test_each_theorem_rests_on_the_theorems_that_coq_recorded():
    if "JHF_COQ_BUILD" not in os.environ:
        pytest.skip("JHF_COQ_BUILD names no folder from proofs-check --coq --coq-sources FOLDER")
    uses = recorded(Path(os.environ["JHF_COQ_BUILD"]))
    found = declarations(kernel.sources())
    theorems = {name for name in found if name.endswith("_holds")}

    def reached(name):
        seen = set(uses[name])
        while more := {x for used in seen - theorems for x in uses.get(used, ())} - seen:
            seen |= more
        return seen & theorems

    assert "theorem_21_holds" in reached("lemma_20_holds")
    assert {name: found[name].reaches(theorems) for name in theorems} == {
        name: reached(name) for name in theorems
    }
    lemmas = {name for name, each in found.items() if each.kind in ("Lemma", "Theorem")}
    for name in theorems:
        assert {each.name for each in found[name].uses} & lemmas <= uses[name], name
