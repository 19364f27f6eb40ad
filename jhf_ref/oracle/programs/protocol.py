"""The messages between the oracle and a program: one JSON object a line, each way."""

import json
import re
from collections.abc import Collection, Container, Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from pydantic import ConfigDict, model_validator
from pydantic_core import to_json

import jhf_ref
from jhf_ref.errors import HarnessError, JhfError
from jhf_ref.oracle.documents import Document, excerpt, explain, parse_json
from jhf_ref.oracle.large.graphs import Stream
from jhf_ref.oracle.vectors.cases import Case
from jhf_ref.oracle.vectors.operations import OPERATIONS, Edges, Input, operation_taking

GREETING = {"op": "hello", "protocol": 1}


class _Message(Document):
    # A program may add keys of its own, such as a timing.
    model_config = ConfigDict(extra="ignore")


class Hello(_Message):
    """A program's reply to the greeting."""

    name: str
    ops: list[str]
    edges: bool = False
    dense: bool = False  # beside `edges`: the program takes W in either form
    protocol: Literal[1] = 1

    def can_be_sent(self, case: Case) -> bool:
        """An edge list has no way to say that W is not square."""
        W = case.input.W
        return self.dense or not (self.edges and W and len(W) != len(W[0]))

    def declared(self) -> str:
        ops = excerpt(", ".join(self.ops), 300) or "no operation"
        return f"the program declares {ops} (the operations are {', '.join(OPERATIONS)})"

    def require(self, ops: Collection[str]) -> None:
        """No operation may be skipped that was asked for by name, or was declared with a typo."""
        for op in ops:
            if op not in self.ops:
                raise HarnessError(f"{op} was asked for, but {self.declared()}")
        # A name that resembles nothing is only reported: it may be a later version's operation.
        undeclared = {op.lower(): op for op in OPERATIONS if op not in self.ops and not ops}
        for name in (excerpt(name) for name in self.ops if name not in OPERATIONS):
            for meant in get_close_matches(name.lower(), undeclared, n=1, cutoff=0.5):
                raise HarnessError(
                    f"the program declares {name!r}, which is no operation; declare "
                    f"{undeclared[meant]} if that is meant, or name those to grade with --op"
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

    f: list[float | None] | None = None
    y_u: list[float | None] | None = None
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
        if sum(part is not None for part in (self.result, self.refused, self.error)) != 1:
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
    given, n = case.input.given(), case.input.size
    if "W" in given and hello.edges and not hello.dense:
        edges = Edges.of(np.array(given.pop("W"), ndmin=2), Stream(0).permutation)
        given = {"n": n, "edges": edges.tolist()} | given
    elif "edges" in given and not hello.edges and not case.input.needs_edges:
        del given["n"], given["edges"]
        given = {"W": case.input.weights.toarray().tolist()} | given
    return line({"id": case.id, "op": case.op, "input": given})


def line(message: dict[str, Any]) -> str:
    return to_json(message).decode() + "\n"


def as_result(outputs: dict[str, Any]) -> dict[str, Any]:
    """Arrays as nested lists, with null for NaN and for a masked entry."""
    result = {}
    for name, values in outputs.items():
        x = np.ma.asarray(values)
        gaps = np.ma.getmaskarray(x) | (x.data != x.data)
        result[name] = np.where(gaps, np.array(None), x.data).tolist()
    return result


def serve(lines: Iterable[bytes]) -> Iterator[str]:
    """Our own float64 path as a program: one line in reply to each line that is not blank."""
    return (json.dumps(_response(x), allow_nan=False) + "\n" for x in lines if x.strip())


def _response(line: bytes) -> dict[str, Any]:
    try:
        message = parse_json(line)
    except ValueError as error:
        return {"id": None, "error": f"the request is not JSON: {error}"}
    if message == GREETING:
        return Hello(name="jhf-ref float64", ops=[*OPERATIONS], edges=True, dense=True).model_dump()
    id = message.get("id") if isinstance(message, dict) else None
    id = id if isinstance(id, str) else None
    try:
        asked = Request.model_validate(message)
        outputs = operation_taking(asked.op, asked.input.names()).evaluate(jhf_ref, asked.input)
        return {"id": id, "result": as_result(outputs)}
    except JhfError as refusal:
        return {"id": id, "refused": refusal.code, "message": str(refusal)}
    except ValueError as error:
        return {"id": id, "error": explain(error)}
