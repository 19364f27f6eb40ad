"""The messages between the oracle and a program: one JSON object a line, each way."""

import json
import re
from collections.abc import Collection, Container, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from pydantic import ConfigDict, Field, field_validator, model_validator
from pydantic_core import to_json

from jhf_ref.errors import HarnessError
from jhf_ref.oracle.documents import Document, excerpt, explain, with_nulls
from jhf_ref.oracle.large.graphs import Stream
from jhf_ref.oracle.options import FEATURES
from jhf_ref.oracle.vectors.cases import Case, LazyCase, Values
from jhf_ref.oracle.vectors.operations import OPERATIONS, Edges, Input

GREETING = {"op": "hello", "protocol": 1}
UNDECLARED = "operation not declared"


class _Message(Document):
    # A program may add keys of its own, such as a timing.
    model_config = ConfigDict(extra="ignore")


class Hello(_Message):
    """A program's reply to the greeting."""

    name: str
    ops: list[str]
    features: list[str] = Field(default=[])
    edges: bool = False
    dense: bool = False  # beside `edges`: the program takes W in either form
    protocol: Literal[1] = 1

    @field_validator("features", mode="before")
    @classmethod
    def _as_names(cls, value: object) -> object:
        """A program may use this key for something of its own, which is reported as unknown."""
        if isinstance(value, list) and all(isinstance(name, str) for name in value):
            return value
        return [] if value is None else [json.dumps(value)]

    def lacks(self, entry: LazyCase) -> str | None:
        """What the program would have to declare to get the case, in words."""
        if entry.op not in self.ops:
            return UNDECLARED
        missing = [name for name in entry.features if name not in self.features]
        return f"feature {missing[0]} not declared" if missing else None

    def warnings(self) -> Iterator[str]:
        for name in self.features:
            if name not in FEATURES:
                known = json.dumps(FEATURES)
                yield f"The program declares {excerpt(name)!r}, but the features are {known}."

    def can_be_sent(self, case: Case) -> bool:
        """Whether the program can get this W. An edge list cannot hold one that is not square."""
        W = case.input.W
        is_square = not W or len(W) == len(W[0])
        return is_square or self.dense or not self.edges

    def declared(self) -> str:
        ops = excerpt(", ".join(self.ops), 300) or "no operation"
        return f"the program declares {ops} (the operations are {', '.join(OPERATIONS)})"

    def require(self, ops: Collection[str]) -> None:
        """Refuse to skip an operation that was asked for by name, or was declared with a typo."""
        for op in ops:
            if op not in self.ops:
                raise HarnessError(f"{op} was asked for, but {self.declared()}")
        if ops:
            return  # The user has said which to grade.
        # A name that resembles nothing is only reported: it may be a later version's operation.
        undeclared = {op.lower(): op for op in OPERATIONS if op not in self.ops}
        for name in (excerpt(name) for name in self.ops if name not in OPERATIONS):
            for meant in get_close_matches(name.lower(), undeclared, n=1, cutoff=0.5):
                raise HarnessError(
                    f"the program declares {name!r}, which is no operation; declare "
                    f"{undeclared[meant]} if that is meant, or name those to grade with --op"
                )

    def require_features(self, features: Collection[str]) -> None:
        for name in features:
            if name not in self.features:
                raise HarnessError(
                    f"the feature {name} was asked for, but the program's hello reply does not "
                    f'have it, as in "features": ["{name}"]'
                )

    def require_edges(self, what: str, otherwise: str) -> None:
        if not self.edges:
            raise HarnessError(
                f'{what} can be sent only as edges. Add "edges": true to the program\'s hello '
                "reply, and read `n` and `edges`, a list of [i, j, weight], in place of `W`; "
                f"or {otherwise}"
            )


class Request(_Message):
    id: str
    op: str
    input: Input


class Result(_Message):
    model_config = ConfigDict(extra="allow")  # kept, to point out a misspelled key

    f: Values | None = None
    y_u: Values | None = None
    matrix: list[list[float | None]] | None = None
    classes: Any = None  # checked when graded, since beside f it may be the program's own key

    def has_classes_among(self, allowed: Container[int | None] = (-1, 1, None)) -> bool:
        values = self.classes
        return type(values) is list and all(x in allowed and type(x) is not bool for x in values)

    def overlooked(self) -> Iterator[str]:
        """A warning for each key that looks as if it were meant to be graded."""
        outputs = {_letters(name): name for name in Result.model_fields}
        for key in map(excerpt, self.model_extra or ()):
            for near in get_close_matches(_letters(key), outputs, n=1):
                yield f"The key {key!r} in result was not graded. Is {outputs[near]} meant?"
        if self.f is not None and self.classes is not None and not self.has_classes_among():
            yield "The key 'classes' in result was not graded: it does not hold −1 and 1."


def _letters(key: str) -> str:
    return re.sub(r"[\W_]", "", key.lower())


class Reply(_Message):
    """A program's answer to one case. A key whose value is null counts as absent."""

    id: str
    result: Result | None = None
    refused: str | None = None
    error: str | None = None

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        parts = [part for part in (self.result, self.refused, self.error) if part is not None]
        if len(parts) != 1:
            raise ValueError("it must have exactly one of result, refused and error")
        return self


@dataclass(frozen=True)
class Breakdown:
    """Why a case has no reply that can be graded."""

    reason: str
    kind: Literal["malformed", "crash", "hang", "missing"] = "malformed"


Answer: TypeAlias = Reply | Breakdown


def reply_in(message: object) -> Answer:
    try:
        return Reply.model_validate(message)
    except ValueError as error:
        return Breakdown(f"malformed reply: {explain(error)}")


def request(case: Case, hello: Hello) -> str:
    """The line for `case`, with W in the form that the program asked for if it can be."""
    given = case.input.given()
    if "W" in given and hello.edges and not hello.dense:
        edges = Edges.of(np.array(given.pop("W"), ndmin=2), Stream(0).permutation)
        given = {"n": case.input.size, "edges": edges.tolist()} | given
    elif "edges" in given and not hello.edges and not case.input.needs_edges:
        del given["n"], given["edges"]
        given = {"W": case.input.weights.toarray().tolist()} | given
    return line({"id": case.id, "op": case.op, "input": given})


def line(message: dict[str, Any]) -> str:
    return to_json(message).decode() + "\n"


def as_result(outputs: dict[str, Any]) -> dict[str, Any]:
    return {name: with_nulls(values) for name, values in outputs.items()}
