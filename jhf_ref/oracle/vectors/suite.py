"""The shipped vectors, and the choice of cases to run."""

from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from jhf_ref.oracle.documents import HarnessError, write
from jhf_ref.oracle.vectors.cases import Case, VectorFile
from jhf_ref.oracle.vectors.operations import OPERATIONS

TIERS = ("core", "hard", "refusal", "real")
DATA = Path(__file__).parents[1] / "data"


@cache
def shipped(tier: str) -> VectorFile:
    require_among([tier], TIERS, "tier")
    return VectorFile.read(DATA / f"{tier}.json")


def shipped_ids() -> set[str]:
    return {case.id for tier in TIERS for case in shipped(tier).cases}


def sources(
    tiers: Sequence[str], patterns: Sequence[str], paths: Sequence[Path]
) -> list[VectorFile]:
    """The files asked for; failing that the tiers that `patterns` begin with, or else `core`."""
    if not tiers and not paths:
        prefixes = [pattern.partition("/")[0] for pattern in patterns]
        tiers = [prefix if prefix in TIERS else "core" for prefix in prefixes] or ["core"]
    return [*map(shipped, dict.fromkeys(tiers)), *map(VectorFile.read, paths)]


def select(
    files: Sequence[VectorFile], ops: Collection[str] = (), patterns: Collection[str] = ()
) -> list[Case]:
    """The cases of any of `ops` whose ids match any of `patterns`. Each of them must find one."""
    require_among(ops, OPERATIONS, "operation")
    chosen = [
        file.expanded(case)
        for file in files
        for case in file.cases
        if (not ops or case.op in ops) and (not patterns or _matches(case, patterns))
    ]
    unused = [op for op in ops if all(case.op != op for case in chosen)]
    unused += unmatched(patterns, chosen)
    if unused or not chosen:
        raise HarnessError(f"no case in the chosen vectors matches {', '.join(unused) or 'at all'}")
    if len({case.id for case in chosen}) < len(chosen):
        raise HarnessError("two of the chosen files have a case with the same id")
    return chosen


def unmatched(patterns: Collection[str], cases: Sequence[Case]) -> list[str]:
    return [each for each in patterns if not any(_matches(case, [each]) for case in cases)]


def export(folder: Path) -> list[Path]:
    """Copy the vectors and their schema into `folder`."""
    names = [f"{name}.json" for name in (*TIERS, "schema")]
    for name in names:
        write(folder / name, (DATA / name).read_text(encoding="utf-8"))
    return [folder / name for name in names]


def _matches(case: Case, patterns: Collection[str]) -> bool:
    return any(fnmatchcase(case.id, pattern) for pattern in patterns)


def require_among(names: Collection[str], choices: Collection[str], kind: str) -> None:
    for name in names:
        if name not in choices:
            raise HarnessError(f"no {kind} is named {name!r}; choose from {', '.join(choices)}")
