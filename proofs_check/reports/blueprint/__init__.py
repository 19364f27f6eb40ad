"""A run with Coq as the manual's blueprint: each claim beside its statement in Coq and its proofs.

`entries` gathers what is known of each claim, from the run and from `sources`. `places` gives it a
page, and `pages` and `picture` write it down.
"""

from pathlib import Path

from jhf_ref.errors import InvalidInputError
from proofs_check.reports import markdown
from proofs_check.reports.blueprint import entries, pages, picture, places, sources
from proofs_check.results import Run


def prepare(docs: Path) -> None:
    """Refuse a folder whose pages could not link to the notebooks, before any work is done."""
    if not (docs.is_dir() and sources.notebooks(docs)):
        cause = f"--blueprint takes the docs folder of a clone, and {docs} is not one"
        raise InvalidInputError(cause, "for a page that stands alone, use --markdown FILE")
    (docs / places.FOLDER).mkdir(exist_ok=True)


def files(run: Run, docs: Path) -> dict[Path, str]:
    """The overview, the errata, a page for each section of the paper, and the picture."""
    found = entries.of(run, sources.notebooks(docs))
    texts = {
        docs / "claims.md": pages.overview(found),
        docs / "errata.md": markdown.errata_page(run, pages.link_from_overview),
        docs / places.FOLDER / picture.FILE: picture.svg(found),
    }
    for page in places.PAGES:
        texts[docs / places.FOLDER / page.file] = pages.of_section(page, found)
    return texts
