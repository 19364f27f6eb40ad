"""Strict reading and diffable writing of the JSON that the oracle exchanges."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError, WrapValidator

from jhf_ref.errors import HarnessError
from jhf_ref.files.writing import write_whole


class Document(BaseModel):
    """Nothing is coerced: "1" and true are not numbers, nor is NaN, and no key is unknown."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False, extra="forbid", frozen=True)


def by_depth(*types: Any) -> WrapValidator:
    """For a union of lists that are nested 1, 2, ... deep, which the first entry tells apart.

    pydantic would try each in turn, and report a matrix's fault as that of a vector.
    """
    config = ConfigDict(strict=True, allow_inf_nan=False)
    adapters = [TypeAdapter(each, config=config) for each in types]

    def validate(value: Any, _: object) -> Any:
        depth = 0
        inner = value
        while depth < len(adapters) and isinstance(inner, list):
            depth += 1
            inner = inner[0] if inner else None
        return adapters[max(depth - 1, 0)].validate_python(value)

    return WrapValidator(validate)


def with_nulls(values: Any) -> Any:
    """An array as nested lists, with None for NaN and for a masked entry."""
    x = np.ma.asarray(values)
    is_nan = x.data != x.data  # `np.isnan` refuses an array of objects.
    return np.where(np.ma.getmaskarray(x) | is_nan, np.array(None), x.data).tolist()


def parse_json(text: str | bytes) -> Any:
    """The value of `text`, or `ValueError`. NaN gets through, for a `Document` to locate."""
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except RecursionError:
        raise ValueError("its lists are nested too deeply") from None


def explain(error: ValueError) -> str:
    """The first fault in a document, and where it is."""
    if not isinstance(error, ValidationError):
        return str(error)
    fault = error.errors()[0]
    place = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in fault["loc"]).lstrip(".")
    message = fault["msg"].removeprefix("Value error, ")
    if not isinstance(fault["input"], dict):
        message += f" (found {excerpt(json.dumps(fault['input'], default=str))})"
    return f"{place}: {message}" if place else message


def excerpt(text: str, length: int = 120) -> str:
    return text if len(text) <= length else text[:length] + "..."


@contextmanager
def reading(path: Path) -> Iterator[str]:
    """The text of a file. Whatever the block finds wrong with it is reported under its name."""
    try:
        yield path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise HarnessError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise HarnessError(f"{path} is not UTF-8; save it in that encoding") from None
    except RecursionError:
        raise HarnessError(f"{path}: its lists are nested too deeply") from None
    except ValueError as error:
        raise HarnessError(f"{path}: {explain(error)}") from None


def write(files: Mapping[Path, str]) -> None:
    """Write all of the files or none, in folders that are made if need be."""
    for path in files:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise HarnessError(f"cannot write {path}: {error.strerror}") from None
    write_whole(files)


def diffable(value: Any, indent: str = "") -> str:
    """JSON with each key, and each row of a matrix, on a line of its own."""
    inner = indent + " "
    if isinstance(value, dict) and value:
        lines = [f"{inner}{json.dumps(key)}: {diffable(x, inner)}" for key, x in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value and isinstance(value[0], list | dict):
        return "[\n" + ",\n".join(inner + diffable(x, inner) for x in value) + f"\n{indent}]"
    return json.dumps(value, allow_nan=False, ensure_ascii=False)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    unique = dict(pairs)
    if len(unique) < len(pairs):
        counts = Counter(key for key, _ in pairs)
        key = max(counts, key=counts.__getitem__)
        raise ValueError(f"the key {json.dumps(key)} appears twice")
    return unique
