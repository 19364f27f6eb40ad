"""The tiers, and the choice of cases to run."""

from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from jhf_ref.errors import HarnessError
from jhf_ref.oracle.documents import write
from jhf_ref.oracle.large import tier as large
from jhf_ref.oracle.options import FEATURES, Selection
from jhf_ref.oracle.own_graph import on_own_graph
from jhf_ref.oracle.vectors.cases import LazyCase, VectorFile
from jhf_ref.oracle.vectors.operations import OPERATIONS

STORED_TIERS = ("core", "hard", "refusal", "real")
TIERS = (*STORED_TIERS, "large")
DATA = Path(__file__).parent / "data"


class Suite:
    """The cases that the options offer, of which `chosen` are those that pass their filters.

    With no tier or file, the tiers are those that the patterns begin with, or else `core`.
    """

    def __init__(self, options: Selection) -> None:
        self._ops = options.ops or []
        self._patterns = options.patterns or []
        require_among(self._ops, OPERATIONS, "operation")
        require_among(options.features or [], FEATURES, "feature")
        self._features = options.features or []
        self._offered = _offered(options)
        self.chosen = [entry for entry in self._offered if self._is_chosen(entry)]
        if options.scores_only:
            self.chosen = [x for x in self.chosen if not x.id.endswith(large.FAR_CLASSES)]
        unused = self.unused_by(self.chosen)
        if unused or not self.chosen:
            what = ", ".join(unused) or "at all"
            raise HarnessError(f"no case in the chosen vectors matches {what}")
        if len({entry.id for entry in self.chosen}) < len(self.chosen):
            raise HarnessError("two of the chosen files have a case with the same id")

    def for_features(self) -> list[LazyCase]:
        """The chosen cases for a solver that has just the features in the options."""
        entries = [x for x in self.chosen if set(x.features) <= set(self._features)]
        if self.unused_by(entries) or not entries:
            missing = {name for entry in self.chosen for name in entry.features}
            names = " and ".join(sorted(missing - set(self._features)))
            raise HarnessError(f"the chosen cases need the feature {names}; ask for it")
        return entries

    def unused_by(self, entries: Sequence[LazyCase]) -> list[str]:
        """The operations and patterns that none of `entries` answers to."""
        ops = [op for op in self._ops if all(entry.op != op for entry in entries)]
        patterns = [
            pattern
            for pattern in self._patterns
            if not any(fnmatchcase(entry.id, pattern) for entry in entries)
        ]
        return ops + patterns

    def all_ids(self) -> set[str]:
        """The ids of the cases in the given files and in every tier, chosen or not."""
        return {entry.id for group in (self._offered, *map(shipped, TIERS)) for entry in group}

    def _is_chosen(self, entry: LazyCase) -> bool:
        if self._ops and entry.op not in self._ops:
            return False
        return not self._patterns or any(fnmatchcase(entry.id, x) for x in self._patterns)


def _offered(options: Selection) -> list[LazyCase]:
    own = list(on_own_graph(options))
    tiers = options.tiers or []
    if not (tiers or options.vectors or own):
        prefixes = [pattern.partition("/")[0] for pattern in options.patterns or []]
        tiers = [prefix if prefix in TIERS else "core" for prefix in prefixes] or ["core"]
    offered = [entry for tier in dict.fromkeys(tiers) for entry in shipped(tier)]
    for path in options.vectors or []:
        offered += VectorFile.read(path).entries("--vectors", str(path))
    return offered + own


@cache
def shipped(tier: str) -> list[LazyCase]:
    require_among([tier], TIERS, "tier")
    return large.entries() if tier == "large" else VectorFile.read(DATA / f"{tier}.json").entries()


def export(folder: Path) -> list[Path]:
    """Write the stored vectors and their schema into `folder`.

    Cases that need a feature have a file of their own, which a reader without it never opens.
    """
    texts = {folder / "schema.json": (DATA / "schema.json").read_text(encoding="utf-8")}
    for tier in STORED_TIERS:
        stored = VectorFile.read(DATA / f"{tier}.json")
        # The default tier has each W written out, so that a reader needs no recipe.
        cases = [entry.build() for entry in stored.entries()] if tier == "core" else stored.cases
        for name, has_features in ((tier, False), (f"{tier}-features", True)):
            part = [case for case in cases if bool(case.features) == has_features]
            used = {case.graph for case in part}
            graphs = {key: graph for key, graph in stored.graphs.items() if key in used}
            texts[folder / f"{name}.json"] = VectorFile(format=1, graphs=graphs, cases=part).text()
    for path, text in texts.items():
        if path.is_file() and path.read_text("utf-8", "replace") != text:
            raise HarnessError(f"exporting would replace {path}; remove it, or name another folder")
    write(texts)
    return list(texts)


def require_among(names: Collection[str], choices: Collection[str], kind: str) -> None:
    for name in names:
        if name not in choices:
            raise HarnessError(f"no {kind} is named {name!r}; choose from {', '.join(choices)}")
