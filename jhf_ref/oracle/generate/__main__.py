"""Write the shipped vectors, or with --check compare them byte for byte with fresh ones."""

import json
from collections.abc import Iterator
from typing import Annotated

import typer

from jhf_ref.oracle.documents import write
from jhf_ref.oracle.generate import core, hard, real, refusal
from jhf_ref.oracle.suite import DATA
from jhf_ref.oracle.vectors.cases import VectorFile


def fresh_files() -> Iterator[tuple[str, str]]:
    """The name and text of each shipped file."""
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    schema = dialect | VectorFile.model_json_schema()
    yield "schema.json", json.dumps(schema, indent=1, sort_keys=True) + "\n"
    for tier, module in {"core": core, "hard": hard, "refusal": refusal, "real": real}.items():
        yield f"{tier}.json", module.vectors().text()


def main(check: Annotated[bool, typer.Option("--check", help="Write nothing.")] = False) -> None:
    status = 0
    for name, text in fresh_files():
        path = DATA / name
        if path.exists() and path.read_bytes() == text.encode():
            typer.echo(f"{name}: identical")
        elif check:
            typer.echo(f"{name}: DIFFERS")
            status = 1
        else:
            write({path: text})
            typer.echo(f"{name}: written")
    raise typer.Exit(status)


if __name__ == "__main__":
    typer.run(main)
