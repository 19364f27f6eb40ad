"""Where each claim stands in the paper, and so on which page of the blueprint."""

from typing import NamedTuple

from proofs_check.language.claim import Claim

FOLDER = "blueprint"


class Part(NamedTuple):
    """A subsection, or a section's opening."""

    title: str  # empty for the opening
    places: tuple[str, ...]  # as the `where` of a claim gives them
    notebook: int | None  # the one that goes through it


class Page(NamedTuple):
    file: str
    title: str
    parts: tuple[Part, ...]


def _page(name: str, title: str, *parts: Part) -> Page:
    return Page(f"{name}.md", title, parts)


def _proofs(*results: str) -> tuple[str, ...]:
    return tuple(f"proof of {result}" for result in results)


PAGES = (
    _page("section-1", "1. The introduction", Part("", ("Section 1",), None)),
    _page("section-2", "2. Schur complements", Part("", ("Remark 1",), 1)),
    _page(
        "section-3",
        "3. The graphs",
        Part("The whole graph", ("Section 3", "Proposition 7", "Proposition 8", "Remark 2"), 1),
        Part("3.1 The supervised graph", ("Section 3.1",), 2),
        Part("3.2 The offset graph", ("Section 3.2", "Proposition 10"), 2),
        Part("3.3 The semi-supervised graph", ("Section 3.3", "Remark 3"), 2),
    ),
    _page(
        "section-4",
        "4. Harmonic functions",
        Part("Existence and uniqueness", ("Section 4",), 3),
        Part("4.1 Clusters and boundaries", ("Section 4.1",), 3),
        Part("4.2 Averages of supervised estimates", ("Section 4.2", "Remark 4"), 4),
    ),
    _page(
        "section-5",
        "5. The joint estimator",
        Part("The problem", ("Section 5", "Proposition 11", "Proposition 12", "Remark 5"), 5),
        Part("5.1 At γ = 0", ("Section 5.1", "Proposition 16", "Theorem 18", "Proposition 19"), 5),
        Part("5.2 At γ > 0", ("Section 5.2", "Theorem 21"), 6),
        Part("5.3 Other losses", ("Section 5.3",), 11),
    ),
    _page("section-6", "6. The proteins", Part("", ("Section 6",), 10)),
    _page("section-7", "7. The tables", Part("", ("Section 7", "Remark 6"), 9)),
    _page(
        "appendix",
        "A. The printed proofs",
        Part(
            "A.1 For Section 3",
            ("Lemma 9", *_proofs("Proposition 7", "Proposition 8", "Proposition 10")),
            1,
        ),
        Part("A.2 For Section 5", _proofs("Proposition 11", "Proposition 12"), 5),
        Part(
            "A.3 For Section 5.1",
            (
                *("Lemma 13", "Lemma 14", "Lemma 15", "Lemma 17"),
                *_proofs("Lemma 13", "Lemma 14", "Lemma 15", "Lemma 17"),
                *_proofs("Theorem 18", "Proposition 19"),
            ),
            5,
        ),
        Part("A.4 For Section 5.2", ("Lemma 20", *_proofs("Lemma 20", "Theorem 21")), 6),
    ),
    _page("beyond", "Beyond the paper", Part("", ("",), None)),
)
_AT = {place: (page, part) for page in PAGES for part in page.parts for place in part.places}


def page_of(claim: Claim) -> Page:
    return _AT[claim.where][0]


def part_of(claim: Claim) -> Part:
    return _AT[claim.where][1]


def address(claim: Claim) -> str:
    """From a file in the blueprint's folder."""
    return f"{page_of(claim).file}#{claim.id}"
