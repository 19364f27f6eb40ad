"""The `proofs-check` command."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.progress import Progress
from typer import Argument, Option

from jhf_ref.errors import InvalidInputError, JhfError
from jhf_ref.files.command import App, fail, hypothesis_in_scratch
from jhf_ref.files.writing import refuse_overwriting, refuse_unwritable, write_whole

if TYPE_CHECKING:
    from proofs_check.claim import Claim
    from proofs_check.gate import Gate
    from proofs_check.given import GivenGraph
    from proofs_check.results import Result

_MOST_EXAMPLES = 10_000
_MOST_VERTICES = 256

app = App(add_completion=False, pretty_exceptions_enable=False)


def _file(help: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = Option(metavar="FILE", help=help)
    return option


@app.command()
def proofs_check(
    ids: Annotated[
        list[str] | None,
        Argument(metavar="[ID]...", help="Claims such as prop-7 or eq-31; by default, all."),
    ] = None,
    json: Annotated[Path | None, _file("Write the results as JSON.")] = None,
    junit: Annotated[Path | None, _file("Write the results as JUnit XML.")] = None,
    markdown: Annotated[Path | None, _file("Write a page with each claim and its checks.")] = None,
    errata: Annotated[Path | None, _file("Write a page with the errata alone.")] = None,
    seed: Annotated[int, Option(help="Seeds the graphs, or the labels of --graph.")] = 0,
    examples: Annotated[
        int, Option(min=1, max=_MOST_EXAMPLES, help="Graphs a claim; under 100 decides nothing.")
    ] = 100,
    max_vertices: Annotated[
        int | None,
        Option(
            min=4,
            max=_MOST_VERTICES,
            show_default="64, and 12 in exact arithmetic",
            help="The largest random graph; exact arithmetic stops at 16.",
        ),
    ] = None,
    fail_fast: Annotated[bool, Option("--fail-fast", help="Stop at the first bad claim.")] = False,
    graph: Annotated[Path | None, _file("Check this W alone: .npy, .npz or .mtx.")] = None,
    labeled: Annotated[
        str | None, Option(metavar="I,J,...", help="The labeled vertices of --graph, from 0.")
    ] = None,
    case: Annotated[
        str | None, Option(metavar="JSON", help="Replay the case that a failure printed.")
    ] = None,
    list_ids: Annotated[bool, Option("--list", help="List the claims; check nothing.")] = False,
) -> None:
    """Check the statements of Culp and Ryan's "Joint Harmonic Functions" (JMLR 2013).

    Exit 0: all as recorded. 1: a claim failed or is undecided. 2: a wrong call.
    """
    outputs = {"json": json, "junit": junit, "markdown": markdown, "errata": errata}
    files = {kind: path for kind, path in outputs.items() if path}
    with hypothesis_in_scratch():
        from proofs_check.claims import selected
        from proofs_check.reports import PAGES, terminal

        try:
            claims = selected(ids or [])
            if list_ids:
                return terminal.show_claims(claims)
            refuse_overwriting(files.values(), [graph])
            refuse_unwritable(files.values())
            if given := _given_graph(seed, graph, labeled, case):
                results = _run(claims, given.check, fail_fast)
            else:
                with _gate(seed, examples, max_vertices, ahead=[] if ids else claims) as gate:
                    results = _run(claims, gate.check, fail_fast)
            terminal.show(results, in_detail=bool(ids), unchecked=len(claims) - len(results))
            write_whole({path: PAGES[kind](results) for kind, path in files.items()})
        except (JhfError, OSError) as error:
            fail(error)
    raise typer.Exit(0 if all(result.is_as_recorded for result in results) else 1)


@contextmanager
def _gate(
    seed: int, examples: int, max_vertices: int | None, ahead: Sequence["Claim"]
) -> Iterator["Gate"]:
    """A few named claims would not repay the start of a second process, so none is `ahead`."""
    from proofs_check.background import real_data_in_background
    from proofs_check.gate import Gate

    if not ahead:
        yield Gate(seed, examples, max_vertices=max_vertices)
        return
    with real_data_in_background(ahead) as on_real_data:
        yield Gate(seed, examples, on_real_data, max_vertices)


def _given_graph(
    seed: int, graph: Path | None, labeled: str | None, case: str | None
) -> "GivenGraph | None":
    from jhf_ref.files.matrices import read_matrix
    from proofs_check.case import Case
    from proofs_check.given import MAX_VERTICES, GivenGraph

    if (graph is None) != (labeled is None):
        raise InvalidInputError("--graph FILE and --labeled I,J,... go together")
    if graph and case is not None:
        raise InvalidInputError("give --graph or --case, not both")
    if case is not None:
        return GivenGraph.of_case(Case.from_json(case), shlex.join(["--case", case]))
    if graph is None or labeled is None:
        return None
    vertices, W = _vertices(labeled), read_matrix(graph, max_vertices=MAX_VERTICES)
    arguments = ["--graph", str(graph), "--labeled", labeled, "--seed", str(seed)]
    given = GivenGraph.of_weights(W, vertices, seed, shlex.join(arguments))
    typer.echo(f"W has {W.shape[0]} vertices, counted from 0; {len(vertices)} are labeled.\n")
    return given


def _vertices(text: str) -> list[int]:
    try:
        return [int(word) for word in text.replace(",", " ").split()]
    except ValueError:
        raise InvalidInputError(f"--labeled takes vertices such as 0,3,4, not {text!r}") from None


def _run(
    claims: Sequence["Claim"], check: Callable[["Claim"], "Result"], fail_fast: bool
) -> list["Result"]:
    results: list[Result] = []
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("", total=len(claims))
        for claim in claims:
            progress.update(task, description=f"{claim.id:<30}", completed=len(results))
            start = perf_counter()
            result = check(claim)
            results.append(replace(result, seconds=perf_counter() - start))
            if fail_fast and not results[-1].is_as_recorded:
                break
    return results
