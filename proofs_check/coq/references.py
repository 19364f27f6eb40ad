"""What each declaration of the Coq development names, read from the sources with no build.

A name is taken for the last declaration before it that has that name, unless the proof binds it
by `have` or the like. Lemmas that a tactic finds among its hints are not seen. A slow test holds
the result against Coq's own .glob files.
"""

import re
from collections.abc import Container, Mapping
from dataclasses import dataclass

_COMMENT = re.compile(r"\(\*.*?\*\)", re.DOTALL)
_NAME = re.compile(r"[A-Za-z_][\w']*")
_BOUND = re.compile(rf"\b(?:have|suff|pose|set) ({_NAME.pattern})")
_KINDS = "Theorem|Lemma|Corollary|Fact|Definition|Fixpoint|Let|Ltac"
# One sentence, and its proof if it has one. A sentence ends at a period before a blank.
_DECLARATION = re.compile(
    rf"^ *(?:Local )?(?P<kind>{_KINDS}) (?P<name>{_NAME.pattern})"
    r"(?P<body>.*?\.(?=\s|\Z)(?:\s+Proof\b.*?\b(?:Qed|Defined|Admitted)\.)?)",
    re.DOTALL | re.MULTILINE,
)


@dataclass(frozen=True, eq=False)
class Declaration:
    kind: str
    name: str
    file: str
    line: int
    text: str
    uses: tuple["Declaration", ...]  # in the order in which it names them

    def reaches(self, ends: Container[str]) -> set[str]:
        """The names among `ends` that it uses, directly or through declarations that are not."""
        seen = set(self.uses)
        pending = list(self.uses)
        while pending:
            used = pending.pop()
            if used.name not in ends:
                pending += set(used.uses) - seen
                seen.update(used.uses)
        return {used.name for used in seen if used.name in ends}


def declarations(sources: Mapping[str, str]) -> dict[str, Declaration]:
    """By name, from each file's name and text, in the order in which they compile."""
    found: dict[str, Declaration] = {}
    for file, source in sources.items():
        code = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), source)
        for match in _DECLARATION.finditer(code):
            names = dict.fromkeys(_NAME.findall(match["body"]))
            bound = _BOUND.findall(match["body"])
            uses = tuple(found[name] for name in names if name in found and name not in bound)
            line = 1 + code.count("\n", 0, match.start())
            name = match["name"]
            found[name] = Declaration(match["kind"], name, file, line, match[0].strip(), uses)
    return found
