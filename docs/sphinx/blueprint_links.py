"""Make the blueprint's links work on the site as they do in the repository.

A link to a line of a source file leads to a highlighted copy of that file, and the picture is put
into its page, since the links in an <img> cannot be followed.
"""

import re
from collections.abc import Iterator
from html import escape
from pathlib import Path

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from sphinx.application import Sphinx

DOCS = Path(__file__).parents[1]
LANGUAGES = {".py": "python", ".v": "coq"}
TO_SOURCE = re.compile(r"\[([^][]+)\]\((?:\.\./)+(proofs_check/[\w/]+\.(?:py|v))(#L\d+)?\)")
PICTURE = re.compile(r"!\[.*\]\((blueprint/[\w-]+\.svg)\)")


def adapt(app: Sphinx, page: str, source: list[str]) -> None:
    top = "../" * page.count("/")
    source[0] = TO_SOURCE.sub(rf'<a href="{top}source/\2.html\3">\1</a>', source[0])
    source[0] = PICTURE.sub(inlined, source[0])


def inlined(image: re.Match[str]) -> str:
    svg = (DOCS / image[1]).read_text(encoding="utf-8")
    svg = re.sub(r'href="([\w-]+)\.md', r'href="blueprint/\1.html', svg)
    return f'<div class="picture">\n{svg}</div>'


def source_pages(app: Sphinx) -> Iterator[tuple[str, dict[str, str], str]]:
    texts = (page.read_text(encoding="utf-8") for page in DOCS.rglob("*.md"))
    for path in sorted({link[2] for text in texts for link in TO_SOURCE.finditer(text)}):
        file = DOCS.parent / path
        lexer = get_lexer_by_name(LANGUAGES[file.suffix], stripnl=False)
        code = highlight(file.read_text(encoding="utf-8"), lexer, HtmlFormatter(linespans="L"))
        code = code.replace('<span id="L-', '<span id="L')  # as GitHub names a line
        body = f"<h1>{escape(file.name)}</h1>\n<p><code>{escape(path)}</code></p>\n{code}"
        yield f"source/{path}", {"title": file.name, "body": body}, "page.html"


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", adapt)
    app.connect("html-collect-pages", source_pages)
    return {"parallel_read_safe": True}
