"""A figure's tables on disk: one tidy CSV each, and a manifest that says how they were made."""

import json
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from jhf_ref.errors import InvalidInputError
from jhf_ref.experiments.protocols.design import Design, Tables

_FORMAT = 1


def as_files(folder: Path, name: str, tables: Tables, design: Design) -> dict[Path, str]:
    """The text of NAME-TABLE.csv for each table, to six digits, and of NAME.json."""
    files = {
        folder / f"{name}-{table}.csv": frame.to_csv(
            index=False, float_format="%.6g", lineterminator="\n"
        )
        for table, frame in tables.items()
    }
    versions = {package: version(package) for package in ("jhf-ref", "numpy", "scipy")}
    manifest = {"format": _FORMAT, "tables": list(tables), **asdict(design), "versions": versions}
    return files | {folder / f"{name}.json": json.dumps(manifest, indent=2) + "\n"}


def read(folder: Path, name: str) -> Tables:
    """The tables of the run stored in `folder`."""
    manifest = json.loads((folder / f"{name}.json").read_text(encoding="utf-8"))
    if manifest.get("format") != _FORMAT:
        raise InvalidInputError(f"{name}.json is not in format {_FORMAT}: upgrade jhf-ref")
    return {
        table: pd.read_csv(folder / f"{name}-{table}.csv", dtype={"fraction": str})
        for table in manifest["tables"]
    }
