"""`sphinx-build docs OUT` builds the site. The pages stay plain Markdown; all MyST is here."""

import shutil
import sys
from pathlib import Path

from jhf_ref import __version__
from proofs_check.reports.blueprint import places

DOCS = Path(__file__).parent
sys.path.append(str(DOCS / "sphinx"))

project = "jhf-ref"
release = __version__
html_title = f"{project} {release}"
extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "sphinxcontrib.katex",
    "blueprint_links",
]
html_theme = "furo"
html_show_copyright = False
html_static_path = ["sphinx/static"]
default_role = "literal"

myst_enable_extensions = ["dollarmath"]
myst_fence_as_directive = ["math"]
myst_heading_anchors = 4
# The package ships KaTeX's script but not its fonts. As MathML, a formula needs no network.
katex_options = 'output: "mathml",'
katex_css_path = "manual.css"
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
    "Read the paper": [
        "notebooks/README",
        "claims",
        "errata",
        "notation",
        "gate",
        "prover",
        "experiments",
    ],
    "Label your data": ["solve", "estimators", "api", "functions"],
    "Derivations and evidence": ["bounds", "reference", "numerics", "trust", "coq", "scoreboard"],
    "Contributing": ["architecture"],
}

# Sphinx reads only below this folder.
shutil.rmtree(DOCS / "notebooks", ignore_errors=True)
shutil.copytree(DOCS.parent / "notebooks", DOCS / "notebooks")
exclude_patterns = ["notebooks/.*"]


def toctree(entries: list[str], *options: str) -> str:
    return "\n".join(["", "```{toctree}", ":hidden:", *options, "", *entries, "```", ""])


def adapt(app: object, page: str, source: list[str]) -> None:
    """Point links at the notebooks' copies, and add the tables of contents."""
    source[0] = source[0].replace("](../notebooks/", "](notebooks/").replace("](../docs/", "](../")
    source[0] = source[0].replace("](../../notebooks/", "](../notebooks/")
    if page == "claims":
        source[0] += toctree([f"{places.FOLDER}/{each.file}" for each in places.PAGES])
    if page == "index":
        source[0] += "".join(
            toctree(pages, f":caption: {part}") for part, pages in CONTENTS.items()
        )
    if page == "notebooks/README":
        source[0] += toctree(["[0-9]*"], ":glob:")


def setup(app):
    app.connect("source-read", adapt)
