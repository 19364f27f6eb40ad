"""The generated pages say what a run found, link to what they name, and keep text as text.

.ci/wheel fails if the committed pages are not those of a run with Coq.
"""

import re
import shutil
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from typer.testing import CliRunner

import proofs_check
from proofs_check.claims import CLAIMS, witnesses
from proofs_check.cli import app
from proofs_check.coq import kernel
from proofs_check.language.claim import Example
from proofs_check.language.statements import PSD
from proofs_check.reports import blueprint, markdown, words
from proofs_check.results import Audit, Check, ClaimResult, Run
from proofs_check.running.gate import Gate

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
TRIED = Check("exact", "passed", 100, sizes=[3, 12])
ACCEPTED = Check("kernel", "passed")
SVG = "{http://www.w3.org/2000/svg}"


def proof(*cites):
    return Check("proof", "passed", cites=cites, trusts=["ideal"])


def result(id, *checks, **details):
    return ClaimResult(CLAIMS[id], [TRIED, *checks], **details)


def written(*results):
    return {path.name: text for path, text in blueprint.files(Run(results), DOCS).items()}


def entry(pages, id):
    (found,) = re.findall(rf"(?ms)^#+ {id}$(.*?)(?=^#|\Z)", "".join(pages.values()))
    return found


def linked_line(text, label):
    path, line = re.search(rf"\[{label}\]\(([^#]+)#L(\d+)\)", text).groups()
    return (DOCS / "blueprint" / path).read_text(encoding="utf-8").splitlines()[int(line) - 1]


@pytest.fixture(scope="module")
def tested():
    return written(*map(result, CLAIMS))


def test_every_claim_has_one_entry_with_a_formula_and_a_link_to_its_source(tested):
    for id in CLAIMS:
        text = entry(tested, id)
        assert re.search(r"```math\n[^`\s]", text), id
        assert re.match(r"@(claim|particular|v\.step)\(", linked_line(text, r"`\w+\.py`"))


def test_a_claim_stands_on_the_page_of_its_section(tested):
    expected = {"remark-1": "2", "prop-10": "3", "remark-4": "4", "eq-31": "5", "remark-6": "7"}
    for id, section in expected.items():
        assert f"# {id}\n" in tested[f"section-{section}.md"]
    assert "# lemma-9\n" in tested["appendix.md"]


def test_no_proof_is_shown_that_the_run_did_not_accept(tested):
    assert not re.search("proved in", "".join(entry(tested, id) for id in CLAIMS))
    assert "| all |  | 106 | 18 | 0 | 0 |" in tested["claims.md"]
    rejected = written(result("prop-8", proof(), Check("kernel", "undecided", detail="no")))
    text = entry(rejected, "prop-8")
    assert ": undecided, proved in Python." in text
    assert "**Coq proof:** none" in text
    assert "which Coq has not checked" in text


def test_an_entry_has_both_statements_both_proofs_and_the_witness():
    (hypothesis,) = CLAIMS["prop-8"].assuming
    needed = [(hypothesis, witnesses.HUB)]
    pages = written(result("prop-8", proof(), ACCEPTED, needed=needed), result("lemma-15", proof()))
    text = entry(pages, "prop-8")
    assert "**Proposition 8**: holds, proved in Python and in Coq." in text
    assert r"\mathrm{spec}(S) \subset [0, 1]" in text
    assert re.search(r"In Coq:\n\n```coq\nDefinition prop_8 .*psd W -> .*spectrum_in_01 S", text)
    assert linked_line(text, "`prop_8_holds`") == "Theorem prop_8_holds : prop_8."
    assert "01-graphs-and-laplacians.ipynb) checks it live" in text
    assert "fails on W = [[1, 0, 1], [0, 1, 1], [1, 1, 1]]" in text
    assert "No witness" not in text
    other = entry(pages, "lemma-15")
    assert linked_line(other, "a script").startswith("def _lemma_15(")
    assert "**No witness:** W ⪰ 0" in other


def test_each_checker_has_its_own_dependencies_on_the_page_and_in_the_picture():
    pages = written(
        result("lemma-20", proof(), ACCEPTED), result("theorem-21", proof("lemma-20"), ACCEPTED)
    )
    text = entry(pages, "lemma-20")
    assert "**Rests on:** in Coq, [theorem-21](section-5.md#theorem-21)\n" in text
    assert "**Used by:** in Python, [theorem-21](section-5.md#theorem-21)\n" in text
    rails = ElementTree.fromstring(pages["dependencies.svg"]).findall(f"{SVG}g")
    assert [(rail[0].text, int(rail.find(f"{SVG}circle").get("cx")) > 0) for rail in rails] == [
        ("In Python, lemma-20 is used by theorem-21", False),
        ("In Coq, theorem-21 is used by lemma-20", True),
    ]


@pytest.mark.parametrize("is_checked", [True, False])
def test_a_witness_is_said_to_be_checked_by_coq_only_if_it_was(is_checked):
    audit = Audit(ACCEPTED, "8.16", 0) if is_checked else None
    found = Gate(audit=audit).check(CLAIMS["negative-weights"])
    text = entry(written(found), "negative-weights")
    assert ("checked by Coq as `negative_weights_example_2`" in text) == is_checked
    assert ("; (* and 342 more *)]" in text) == is_checked  # of 7³ graphs
    assert ("holds, proved in Coq" in text) == is_checked


def test_a_failed_audit_has_checked_no_witness():
    audit = Audit(Check("kernel", "undecided"), "8.16", 0)
    assert not Gate(audit=audit).check(CLAIMS["negative-weights"]).witnesses


def test_a_witness_on_which_the_claim_is_undefined_is_not_said_to_refute_it():
    needed = [(CLAIMS["eq-11"].assuming[0], witnesses.STRAY_VERTEX)]  # Δ_UU is singular there.
    assert "it is undefined on W" in entry(written(result("eq-11", needed=needed)), "eq-11")


def test_a_restatement_stands_beside_its_claim():
    claim = replace(CLAIMS["prop-7"], restated="With *care*.")
    text = entry(written(ClaimResult(claim, [TRIED])), "prop-7")
    assert text.count(r"**Restated:** With \*care\*.") == 1


def test_the_picture_links_to_every_entry(tested):
    links = ElementTree.fromstring(tested["dependencies.svg"]).findall(f"{SVG}a")
    targets = [link.get("href").split("#") for link in links if "#" in link.get("href")]
    assert sorted(id for _, id in targets) == sorted(CLAIMS)
    assert all(f"# {id}\n" in tested[page] for page, id in targets)


def test_the_errata_are_counted_by_their_kind():
    results = [result(id) for id in ("sign-limit", "unit-radius", "eq-49", "eq-50", "eq-6")]
    assert words.errata(results) == (
        "Errata: 1 false statement, 1 false on one reading only, 2 typos, "
        "1 that may be due to our scanned copy."
    )
    assert words.errata(results[2:3]) == "Errata: 1 typo."


@pytest.mark.parametrize(
    "text", ["![a](b.png) [c](d)", "<img src=x> &lt;", "# a | b\n\n- c", "_*a*_ ~~b~~ `c` $d$ \\"]
)
def test_a_users_text_stays_text(text):
    def own(g):
        return proofs_check.PSD(g.Delta)

    own.__doc__ = text
    page = markdown.claims_page(Run([ClaimResult(proofs_check.claim("_a_", text)(own), [TRIED])]))
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(page)
    shown = [part.content for token in tokens for part in token.children or []]
    assert sum(part.count(" ".join(text.split())) for part in shown) == 3  # Its place comes twice.
    assert shown.count("_a_") == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [([], "with --coq"), (["--coq", "prop-7"], "all the claims"), (["--coq"], "docs folder")],
)
def test_a_blueprint_needs_a_whole_run_and_a_clone(arguments, cause, tmp_path, monkeypatch):
    monkeypatch.setattr(kernel, "require_coq", lambda: "8.16.1")
    outcome = CliRunner().invoke(app, [*arguments, "--blueprint", str(tmp_path)])
    assert outcome.exit_code == 2
    assert cause in " ".join(outcome.output.split())
    assert not list(tmp_path.iterdir())


def test_the_pages_do_not_depend_on_where_the_clone_is(tmp_path, tested):
    shutil.copytree(ROOT / "notebooks", tmp_path / "notebooks")
    moved = blueprint.files(Run(list(map(result, CLAIMS))), tmp_path / "docs")
    assert {path.name: text for path, text in moved.items()} == tested


def test_a_run_without_coq_calls_nothing_proved_that_only_coq_proves():
    said = words.verdict(result("remark-2", Check("search", "passed")))
    assert "--coq" in said
    assert "proved" not in said


def test_an_erratum_that_the_run_left_open_is_named():
    left_open = result("sign-limit", Check("kernel", "undecided"))
    assert "did not confirm the errata of sign-limit" in markdown.errata_page(Run([left_open]))


def test_the_witness_that_a_page_shows_is_checked_with_its_family():
    example = Example("", witnesses.HUB, lambda g: PSD(g.W), family=[witnesses.ONE_EDGE])
    assert list(example.cases) == [witnesses.HUB, witnesses.ONE_EDGE]
