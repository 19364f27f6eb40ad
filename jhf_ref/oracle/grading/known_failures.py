"""An implementer's own list of the cases that their program is known to fail, and how."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

import tomli_w
from pydantic import Field, StringConstraints, model_validator

from jhf_ref.oracle.documents import Document, reading
from jhf_ref.oracle.grading.grade import Grade

Status: TypeAlias = Literal["passed", "failed", "known-failure", "unexpected-pass", "skipped"]

_ERROR_GROWTH = 10  # round-off differs this much between machines
_COUNT_GROWTH = 2
_STRING_OR_COMMENT = re.compile(
    r"""(?s)"{3}(?:\\.|.)*?"{3}|'{3}.*?'{3}|"(?:\\.|[^"])*"|'[^']*'|#[^\n]*"""
)
_HEADER = (
    "# Written by jhf oracle check --write-known-failures, which keeps each reason.\nformat = 2"
)


class KnownFailure(Document):
    """`faults` are those of a `Grade`. Without them the case may fail in any way."""

    reason: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    faults: dict[str, Annotated[float, Field(gt=0)]] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_a_bare_reason(cls, entry: Any) -> Any:
        return entry if isinstance(entry, dict) else {"reason": entry}


def status_of(verdict: Grade, known: KnownFailure | None) -> tuple[Status, str | None]:
    """A listed case must fail, in no new way and not much worse. The text says how it did."""
    if known is None:
        return ("failed", verdict.fault) if verdict.fault else ("passed", None)
    listed = f"listed as a known failure ({known.reason})"
    if not verdict.fault:
        return "unexpected-pass", f"passed, but is {listed}"
    for kind, size in verdict.faults.items():
        if known.faults is None:
            break
        if kind not in known.faults:
            how = f"differently, with {kind} and not {', '.join(known.faults)}"
            return "failed", f"{listed}, but fails {how}: {verdict.fault}"
        growth = _ERROR_GROWTH if kind.endswith("-error") else _COUNT_GROWTH
        if size > growth * known.faults[kind]:
            how = f"much worse, with {kind} at {size:.2g} and not {known.faults[kind]:.2g}"
            return "failed", f"{listed}, but fails {how}: {verdict.fault}"
    return "known-failure", f"known failure ({known.reason}): {verdict.fault}"


class _KnownFailures(Document):
    format: Literal[1, 2]
    failures: dict[str, KnownFailure] = Field(default={})


def read(path: Path | None) -> dict[str, KnownFailure]:
    """The entry for each id in a TOML file, if one is given."""
    if not path:
        return {}
    with reading(path) as text:
        return _KnownFailures.model_validate(tomllib.loads(text)).failures


def as_toml(failures: Mapping[str, KnownFailure], earlier: str = "") -> str:
    """The `earlier` file's comments stay above their entries, or else go to the end."""
    comments: dict[str, list[str]] = {name: [] for name in failures}
    pending: list[str] = []
    latest = pending
    for match in _STRING_OR_COMMENT.finditer(earlier):
        if (token := match[0]).startswith("#") and token not in _HEADER.splitlines():
            is_inline = earlier[earlier.rfind("\n", 0, match.start()) + 1 : match.start()].strip()
            (latest if is_inline else pending).append(token)
        elif token[1:-1] in comments:
            latest = comments[token[1:-1]]
            latest += pending
            pending.clear()
    lines = [_HEADER]
    for name, failure in sorted(failures.items()):
        entry: dict[str, Any] = {"reason": _encodable(failure.reason)}
        if failure.faults is not None:
            # Two digits keep a diff quiet, but near the largest float they would round to inf.
            sizes = failure.faults.items()
            entry["faults"] = {_encodable(k): float(f"{min(x, 1e308):.2g}") for k, x in sizes}
        lines += ["", *comments[name], tomli_w.dumps({"failures": {name: entry}}).rstrip()]
    return "\n".join(lines + pending) + "\n"


def _encodable(text: str) -> str:
    """A program can send a lone surrogate, which UTF-8 cannot hold."""
    return text.encode(errors="backslashreplace").decode()
