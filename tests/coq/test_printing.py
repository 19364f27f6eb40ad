"""What is handed to Coq, and what is made of its answer. None of this needs Coq."""

import json
import re
from fractions import Fraction

import pytest
from typer.testing import CliRunner

from proofs_check.claims import CLAIMS
from proofs_check.claims.lemmas import IN_COQ
from proofs_check.claims.standing import FURTHER, PROVED_CLAIMS
from proofs_check.claims.vocabulary import w_is_psd
from proofs_check.cli import app
from proofs_check.coq import kernel, printing
from proofs_check.coq.terms import CoqModel
from proofs_check.language.claim import Claim, claim
from proofs_check.language.statements import (
    PD,
    PSD,
    And,
    Either,
    Equal,
    Iff,
    Implies,
    Invertible,
    Not,
)
from proofs_check.language.symbols import Real, Vector
from proofs_check.language.words import entry, is_stochastic
from proofs_check.results import Check


def stated(formula, *assuming):
    text = printing.statements([Claim("c", "", "", formula, assuming)])
    return " ".join(re.search(r"Definition c : Prop :=(.*?)\.\n", text, re.DOTALL)[1].split())


@pytest.mark.parametrize(
    ("formula", "text"),
    [
        (lambda g: g.W - (g.D - g.W), "W - (D - W)"),
        (lambda g: (g.W + g.D) @ (g.W @ g.D), "(W + D) *m (W *m D)"),
        (lambda g: -(g.W @ g.D).T + -g.W, "- (W *m D)^T + (- W)"),
        (lambda g: g.W.LU.T @ g.I.LL, "(LU W)^T *m 1%:M"),
        (lambda g: g.I.LU, "LU 1%:M"),
        (lambda g: g.S.block("LU", "U").L, "usubmx (rsubmx S)"),
        (lambda g: g.harmonic(g.Y_L), "col_mx Y_L (extension_UL *m Y_L)"),
    ],
)
def test_a_term_keeps_its_structure(formula, text):
    assert formula(CoqModel()).text == text


@pytest.mark.parametrize(
    ("formula", "text"),
    [
        (lambda g: PSD(g.S), r"invertible D /\ psd S"),
        (lambda g: Equal(g.W, 0 * g.S), r"invertible D /\ W = 0"),
        (lambda g: And(Invertible(g.D), PSD(g.S)), r"invertible D /\ psd S"),
        (lambda g: Implies(PD(g.S), PSD(g.W)), r"(pd S -> invertible D /\ psd W)"),
        (lambda g: Implies(Invertible(g.D), PSD(g.S)), "(invertible D -> psd S)"),
        (
            lambda g: Implies(Either(Invertible(g.D), PD(g.W)), PSD(g.S)),
            r"((invertible D \/ pd W) -> invertible D /\ psd S)",
        ),
        (
            lambda g: And(Implies(Invertible(g.D), PSD(g.W)), PSD(g.S)),
            r"(invertible D -> psd W) /\ invertible D /\ psd S",
        ),
        (
            lambda g: Iff(PD(g.W), PD(g.S), PD(g.D)),
            r"invertible D /\ (pd W <-> pd S) /\ (pd W <-> pd D)",
        ),
        (
            lambda g: Iff(PD(g.W), And(PD(g.G), lambda: PD(g.S))),
            r"(pd G -> invertible D) /\ (pd W <-> pd G /\ pd S)",
        ),
        (
            lambda g: Iff(And(Invertible(g.D), lambda: PD(g.S)), PSD(g.S)),
            r"invertible D /\ (invertible D /\ pd S <-> psd S)",
        ),
        (lambda g: is_stochastic(g.S), r"invertible D /\ is_stochastic S"),
    ],
)
def test_each_inverse_is_owed_unless_it_is_vouched_for(formula, text):
    assert stated(formula) == text


def test_symbols_are_quantified_over_their_ranges():
    for_all = {"a": Real(at_least=0, below=Fraction(1, 2)), "v": Vector("U")}
    made = claim("c", for_all=for_all)(lambda g: PSD(g.v.T @ (g.a * g.replace(W=g.D).D.UU) @ g.v))
    text = " ".join(printing.statements([made]).split())
    assert "forall (v : 'M[R]_(u, 1)) (a : R), 0 <= a /\\ 0 < ((1%:R / 2%:R) - a) ->" in text
    assert "psd (v^T *m (a *: UU (row_sums D)) *m v)." in text


def test_two_directions_on_one_part_are_two_variables():
    said = printing.printed(lambda g: Equal(*g.directions("U", "U")))
    assert said.literal == "along_U = along_U'"


def test_a_negation_still_owes_its_inverses():
    assert stated(lambda g: Not(PD(g.S))) == r"invertible D /\ ~ (pd S)"


def test_a_quotient_owes_its_divisor_at_each_vertex():
    def is_positive(g):
        return g.for_each("LU", lambda i: 1 / entry(g.W, i, i) > 0)

    owed = "(forall i : 'I_(l + u), (W i i) != 0"
    assert stated(is_positive).startswith(rf"{owed} /\ 0 < ")
    assert stated(lambda g: Not(is_positive(g))).startswith(rf"{owed}) /\ ~ ")


def test_a_deferred_quantifier_does_not_capture_a_vertex():
    def row(g, a):
        return g.for_each("LU", lambda i: entry(g.W, a, i) >= 0)

    said = stated(lambda g: g.for_each("LU", lambda i: And(lambda: row(g, i))))
    assert said == "(forall i : 'I_(l + u), (forall j : 'I_(l + u), 0 <= (W i j)))"


def test_a_variable_does_not_hide_a_quantity():
    assert stated(lambda g: Equal(g.arbitrary("f_tilde", "LU"), g.f_tilde)).endswith(
        "f_tilde' = f_tilde"
    )


@pytest.mark.parametrize(
    "formula",
    [
        lambda g: Equal(g.let("X", g.W), g.let("X", g.D)),
        lambda g: Equal(g.let("x", g.Y_L), g.arbitrary("x", "L")),
        lambda g: Equal(g.coordinates("U", "U")[0], g.directions("U")[0]),
    ],
)
def test_a_name_stands_for_one_thing(formula):
    with pytest.raises(TypeError):
        stated(formula)


def test_to_read_gamma_is_to_assume_a_scalar_penalty():
    said = stated(lambda g: PSD(g.gamma * g.W))
    assert said == "forall (gamma : R), G = gamma%:M -> psd (gamma *: W)"


def test_hypotheses_come_first():
    assert stated(lambda g: PSD(g.Delta), w_is_psd) == "(psd W -> psd Delta)"


def test_a_phrase_cannot_be_dropped_by_pythons_and():
    with pytest.raises(TypeError):
        stated(lambda g: is_stochastic(g.S) and PSD(g.W))


def test_every_theorem_is_audited_and_every_numbered_result_is_one():
    texts = kernel.sources()
    audit = texts.pop("Audit.v")
    proved = set(re.findall(r"Theorem (\w+)_holds", "".join(texts.values())))
    general = {*(id.replace("-", "_") for id in (*PROVED_CLAIMS, *IN_COQ)), *FURTHER}
    assert proved == general | set(re.findall(r"Definition (\w+)", texts["Witnesses.v"]))
    assert {id for id, claim in CLAIMS.items() if claim.is_numbered} <= set(PROVED_CLAIMS)
    members = set(re.findall(r"\w+", audit.partition("every_theorem :=")[2]))
    applicable = re.findall(r"Definition (\w+)_applies", "".join(texts.values()))
    assert {f"{name}_checked" for name in proved} <= members
    assert {f"{name}_not_vacuous" for name in applicable} <= members


def test_without_coq_the_command_says_how_to_install_it(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    outcome = CliRunner().invoke(app, ["prop-7", "--coq"])
    assert outcome.exit_code == 2
    assert "apt-get install coq libcoq-mathcomp-algebra" in outcome.stderr


def test_the_sources_go_to_a_new_folder_only(tmp_path):
    arguments = ["--coq-sources", str(tmp_path / "coq")]
    assert CliRunner().invoke(app, arguments).exit_code == 0
    assert "Definition prop_7 : Prop := psd Delta." in (tmp_path / "coq/Statements.v").read_text()
    assert CliRunner().invoke(app, arguments).exit_code == 2


@pytest.mark.parametrize(("status", "exit_code"), [("passed", 0), ("undecided", 1)])
@pytest.mark.parametrize("id", ["maximum-principle", "eq-4"])
@pytest.mark.slow
def test_the_audit_decides_the_exit_code(monkeypatch, tmp_path, id, status, exit_code):
    monkeypatch.setattr(kernel, "require_coq", lambda: "8.16.1")
    monkeypatch.setattr(kernel, "compiled", lambda folder, texts: Check("kernel", status))
    outcome = CliRunner().invoke(app, [id, "--coq", "--json", str(tmp_path / "report.json")])
    report = json.loads((tmp_path / "report.json").read_text())
    assert (outcome.exit_code, report["coq"]["passed"]) == (exit_code, not exit_code)
    kinds = [check["kind"] for check in report["claims"][0]["checks"]]
    assert ("kernel" in kinds) == (id != "eq-4")


@pytest.mark.parametrize(("version", "exit_code"), [("8.20.1", 1), ("9.3.0", 2)])
def test_a_version_that_cannot_serve_gives_no_verdict(monkeypatch, version, exit_code):
    monkeypatch.setattr(kernel, "require_coq", lambda: version)
    monkeypatch.setattr(kernel, "compiled", lambda *_: Check("kernel", "undecided", detail="no"))
    assert CliRunner().invoke(app, ["hinge-loss", "--coq"]).exit_code == exit_code
