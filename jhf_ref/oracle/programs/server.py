"""`jhf oracle serve`: our own float64 path as a program that speaks the protocol."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import jhf_ref
from jhf_ref.errors import JhfError
from jhf_ref.oracle.documents import explain, parse_json
from jhf_ref.oracle.options import FEATURES
from jhf_ref.oracle.programs.protocol import GREETING, Hello, Request, as_result
from jhf_ref.oracle.vectors.operations import OPERATIONS, operation_taking

_HELLO = Hello(
    name="jhf-ref float64", ops=[*OPERATIONS], features=[*FEATURES], edges=True, dense=True
)


def serve(lines: Iterable[bytes]) -> Iterator[str]:
    """One line in reply to each line that is not blank."""
    return (json.dumps(_response(x), allow_nan=False) + "\n" for x in lines if x.strip())


def _response(line: bytes) -> dict[str, Any]:
    try:
        message = parse_json(line)
    except ValueError as error:
        return {"id": None, "error": f"the request is not JSON: {error}"}
    if message == GREETING:
        return _HELLO.model_dump()
    id = None
    if isinstance(message, dict) and isinstance(message.get("id"), str):
        id = message["id"]
    try:
        asked = Request.model_validate(message)
        outputs = operation_taking(asked.op, asked.input.names()).evaluate(jhf_ref, asked.input)
        return {"id": id, "result": as_result(outputs)}
    except JhfError as refusal:
        return {"id": id, "refused": refusal.code, "message": str(refusal)}
    except ValueError as error:
        return {"id": id, "error": explain(error)}
