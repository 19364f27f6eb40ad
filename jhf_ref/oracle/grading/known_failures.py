"""An implementer's own list of the cases that their program is known to fail."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from jhf_ref.oracle.documents import Document, reading

_Reason = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class _KnownFailures(Document):
    format: Literal[1]
    failures: dict[str, _Reason] = Field({}, description="From a case's id to why it fails.")


def read_known_failures(path: Path) -> dict[str, str]:
    """The reason for each id in a TOML file."""
    with reading(path) as text:
        return _KnownFailures.model_validate(tomllib.loads(text)).failures
