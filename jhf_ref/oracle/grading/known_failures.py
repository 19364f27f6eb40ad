"""An implementer's own list of the cases that their program is known to fail, and how."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import Field, StringConstraints, model_validator

from jhf_ref.oracle.documents import Document, reading
from jhf_ref.oracle.grading.grade import Grade
from jhf_ref.oracle.grading.toml_editing import edited

Status: TypeAlias = Literal["passed", "failed", "known-failure", "unexpected-pass", "skipped"]

_ERROR_GROWTH = 10  # round-off differs this much between machines
_COUNT_GROWTH = 2
_LARGEST_SIZE = 1e308  # Two digits of a larger float could round to infinity.
_HEADER = "# Written by jhf oracle check --write-known-failures, which keeps each reason.\n"


class KnownFailure(Document):
    """`faults` are those of a `Grade`. Without them the case may fail in any way."""

    reason: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    faults: dict[str, Annotated[float, Field(gt=0)]] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_a_bare_reason(cls, entry: Any) -> Any:
        return entry if isinstance(entry, dict) else {"reason": entry}


def status_of(verdict: Grade, known: KnownFailure | None) -> tuple[Status, str | None]:
    """The status and its explanation. A listed case must fail, in no new way and not much worse."""
    if known is None:
        return "failed" if verdict.fault else "passed", verdict.fault
    listed = f"listed as a known failure ({known.reason})"
    if not verdict.fault:
        return "unexpected-pass", f"passed, but is {listed}"
    how = _deterioration(verdict.faults, known.faults) if known.faults is not None else None
    if how:
        return "failed", f"{listed}, but fails {how}: {verdict.fault}"
    return "known-failure", f"known failure ({known.reason}): {verdict.fault}"


def _deterioration(faults: Mapping[str, float], recorded: Mapping[str, float]) -> str | None:
    for kind, size in faults.items():
        if kind not in recorded:
            return f"differently, with {kind} and not {', '.join(recorded)}"
        growth = _ERROR_GROWTH if kind.endswith("-error") else _COUNT_GROWTH
        if size > growth * recorded[kind]:
            return f"much worse, with {kind} at {size:.2g} and not {recorded[kind]:.2g}"
    return None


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
    """The text of a file that lists just these, with the comments and order of an `earlier` one."""
    entries = {id: _entry(failures[id]) for id in sorted(failures)}
    return edited(earlier or _HEADER, {"format": 2, "failures": entries})


def _entry(failure: KnownFailure) -> dict[str, Any]:
    entry: dict[str, Any] = {"reason": _encodable(failure.reason)}
    if failure.faults is not None:
        entry["faults"] = {_encodable(kind): _rounded(x) for kind, x in failure.faults.items()}
    return entry


def _rounded(size: float) -> float:
    """To two digits, so that another machine's round-off seldom changes the file."""
    return float(f"{min(size, _LARGEST_SIZE):.2g}")


def _encodable(text: str) -> str:
    """A program can send a lone surrogate, which UTF-8 cannot hold."""
    return text.encode(errors="backslashreplace").decode()
