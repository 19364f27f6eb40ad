"""Coq accepts the proofs, and stops accepting them when a formula, a claim or a proof changes."""

import shutil
from dataclasses import replace

import pytest

from jhf_ref.paper import Paper
from proofs_check.claims import CLAIMS
from proofs_check.coq import kernel
from proofs_check.language.statements import PD
from proofs_check.results import Check
from proofs_check.trials.sampling import subject

pytestmark = pytest.mark.slow


@pytest.fixture
def rebuilt(built, tmp_path):
    """Compile again, from the first file that differs from the sound build's."""
    shutil.copytree(built[0], tmp_path, dirs_exist_ok=True)

    def check(texts):
        names = list(texts)
        same = [(tmp_path / name).read_text(encoding="utf-8") == texts[name] for name in names]
        return kernel.compiled(tmp_path, {name: texts[name] for name in names[same.index(False) :]})

    return check


def test_coq_accepts_every_theorem(built):
    assert built[1] == Check("kernel", "passed")


def test_a_changed_formula_breaks_a_proof(rebuilt, monkeypatch):
    monkeypatch.setattr(Paper, "S", property(lambda g: g.W @ g.D.inverse()))
    check = rebuilt(kernel.sources())
    subject.cache_clear()  # Its small graphs now hold the wrong S.
    assert check.status == "undecided"
    assert "Laplacian.v" in check.detail


@pytest.mark.parametrize(
    ("id", "change"), [("prop-7", {"formula": lambda g: PD(g.Delta)}), ("prop-8", {"assuming": []})]
)
def test_a_changed_claim_breaks_its_proof(rebuilt, monkeypatch, id, change):
    monkeypatch.setitem(CLAIMS, id, replace(CLAIMS[id], **change))
    check = rebuilt(kernel.sources())
    assert check.status == "undecided"
    assert "Laplacian.v" in check.detail


def test_an_admitted_lemma_is_found(rebuilt):
    texts = kernel.sources()
    texts["Computed.v"] = texts["Computed.v"].replace("Qed.", "Admitted.", 1)
    check = rebuilt(texts)
    assert check.status == "undecided"
    assert "rests on an assumption" in check.detail
    assert "_holds" in check.detail
