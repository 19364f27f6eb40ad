"""`sphinx-build docs OUT` builds the site. The pages stay plain Markdown; all MyST is here."""

import shutil
from pathlib import Path

from jhf_ref import __version__

project = "jhf-ref"
release = __version__
html_title = f"{project} {release}"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinxcontrib.mermaid"]
html_theme = "furo"
html_show_copyright = False
default_role = "literal"

myst_enable_extensions = ["dollarmath"]
myst_fence_as_directive = ["math", "mermaid"]
myst_heading_anchors = 4
# The page of claims takes a minute to typeset whole, so formulas wait until they are in view.
mathjax4_config = {"loader": {"load": ["ui/lazy"]}}
nb_execution_mode = "off"  # The notebooks are stored with their outputs, and CI runs them.
nb_render_markdown_format = "myst"
autodoc_member_order = "bysource"
autodoc_typehints = "none"
napoleon_use_ivar = True
napoleon_use_rtype = False

CONTENTS = {
    "Check your code": [
        "verify",
        "certificates",
        "oracle",
        "oracle-reference",
        "diagnosis",
        "recipes",
        "files",
    ],
    "Read the paper": ["notebooks/README", "gate", "prover", "claims", "errata", "experiments"],
    "Label your data": ["solve", "estimators", "api", "functions"],
    "Derivations and evidence": ["bounds", "reference", "numerics", "trust", "coq", "scoreboard"],
    "Contributing": ["architecture"],
}

# Sphinx reads only below this folder.
DOCS = Path(__file__).parent
shutil.rmtree(DOCS / "notebooks", ignore_errors=True)
shutil.copytree(DOCS.parent / "notebooks", DOCS / "notebooks")
exclude_patterns = ["notebooks/.*"]


def toctree(entries: list[str], *options: str) -> str:
    return "\n".join(["", "```{toctree}", ":hidden:", *options, "", *entries, "```", ""])


def adapt(app: object, page: str, source: list[str]) -> None:
    """Point links at the notebooks' copies, and add the tables of contents."""
    source[0] = source[0].replace("](../notebooks/", "](notebooks/").replace("](../docs/", "](../")
    if page == "index":
        source[0] += "".join(
            toctree(pages, f":caption: {part}") for part, pages in CONTENTS.items()
        )
    if page == "notebooks/README":
        source[0] += toctree(["[0-9]*"], ":glob:")


def setup(app):
    app.connect("source-read", adapt)
