"""The `proofs-check` command."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from jhf_ref.console.command import App, fail
from jhf_ref.console.options import with_options
from jhf_ref.console.signals import on_signals
from jhf_ref.console.wording import printable, say
from jhf_ref.errors import InvalidInputError
from jhf_ref.files.options import FileOptions
from jhf_ref.files.writing import refuse_overwriting, refuse_unwritable, write_whole
from proofs_check.limits import LEAST_VERTICES, MOST_EXAMPLES, MOST_VERTICES

app = App(add_completion=False, pretty_exceptions_enable=False)
_IDS = "Claims such as prop-7, routes, or FILE.py; by default, all."
_file = partial(Option, metavar="FILE")


@app.command()
@with_options
def proofs_check(
    ids: Annotated[list[str] | None, Argument(metavar="[ID]...", help=_IDS)] = None,
    json: Annotated[Path | None, _file(help="Write the results as JSON.")] = None,
    junit: Annotated[Path | None, _file(help="Write the results as JUnit XML.")] = None,
    markdown: Annotated[
        Path | None, _file(help="Write a page with each claim and its checks.")
    ] = None,
    errata: Annotated[Path | None, _file(help="Write a page with the errata alone.")] = None,
    blueprint: Annotated[
        Path | None, Option(metavar="FOLDER", help="With --coq, write the manual's claims there.")
    ] = None,
    seed: Annotated[int, Option(help="Seeds the graphs, or the labels of --graph.")] = 0,
    examples: Annotated[
        int, Option(min=1, max=MOST_EXAMPLES, help="Graphs a claim; under 100 decides nothing.")
    ] = 100,
    max_vertices: Annotated[
        int | None,
        Option(
            min=LEAST_VERTICES,
            max=MOST_VERTICES,
            show_default="256 in the search, 64 in float64, 12 in exact trials",
            help="The largest random graph; exact trials stop at 16.",
        ),
    ] = None,
    fail_fast: Annotated[bool, Option("--fail-fast", help="Stop at the first bad claim.")] = False,
    coq: Annotated[bool, Option("--coq", help="Also have Coq check its proofs.")] = False,
    coq_sources: Annotated[
        Path | None, Option(metavar="FOLDER", help="Write the Coq files there; --coq builds them.")
    ] = None,
    certificate: Annotated[
        list[Path] | None, _file(help="With --coq, check this certificate alone. Repeatable.")
    ] = None,
    graph: Annotated[
        Path | None, _file(help="Check this W alone: a matrix or an edge list.")
    ] = None,
    labeled: Annotated[
        str | None, Option(metavar="I,J,...", help="The labeled vertices: ids, or rows from 0.")
    ] = None,
    case: Annotated[
        str | None, Option(metavar="JSON", help="Replay the case that a failure printed.")
    ] = None,
    show_all: Annotated[bool, Option("--all", help="Print every claim and route.")] = False,
    list_ids: Annotated[bool, Option("--list", help="List the claims; check nothing.")] = False,
    *,
    options: FileOptions,
) -> None:
    """Check the statements of Culp and Ryan's "Joint Harmonic Functions" (JMLR 2013).

    Exit 0: all as recorded. 1: a claim, route or certificate failed or is undecided.
    2: no verdict.
    """
    files = list(filter(None, [json, junit, markdown, errata]))
    if blueprint and (not coq or any([ids, certificate, fail_fast, list_ids])):
        raise InvalidInputError("--blueprint takes a run of all the claims, with --coq")
    if certificate:
        if not coq or any([ids, files, graph, labeled, case, max_vertices, list_ids]):
            raise InvalidInputError("--certificate goes with --coq, and with no claim or report")
        from proofs_check.coq.certificates import check_files

        status = check_files(certificate, coq_sources, lambda x: typer.echo(printable(x)))
        raise typer.Exit(status)
    signals: list[int] = []

    def hold(number: int, _: object) -> None:
        """Keep a first signal for the run to answer, so that it can never cost the reports."""
        if signals:
            fail("interrupted twice")
        signals.append(number)

    with on_signals(hold):
        from proofs_check.coq import kernel
        from proofs_check.reports import blueprint as manual
        from proofs_check.reports import records, terminal, words
        from proofs_check.reports.markdown import claims_page, errata_page
        from proofs_check.running import background, conjectures, schedule
        from proofs_check.running.gate import Gate, long_checks

        ids = ids or []
        claims = conjectures.named(ids)
        has_routes = conjectures.selects_routes(ids)
        if list_ids:
            return terminal.show_claims(claims)
        if coq_sources:
            typer.echo(f"Wrote {kernel.write_project(coq_sources)} files to {coq_sources}.")
            if not coq:
                return None
        refuse_overwriting(files, [graph, *(Path(id) for id in ids if id.endswith(".py"))])
        refuse_unwritable(files)
        draws_graphs = coq or max_vertices or (ids and has_routes)
        if draws_graphs and (graph or case is not None):
            raise InvalidInputError("routes, --coq and --max-vertices take no given graph")
        coq_version = kernel.require_coq() if coq else ""
        if blueprint:
            manual.prepare(blueprint)
        run_claims = partial(schedule.run, claims, fail_fast=fail_fast, signals=signals)
        check = _on_given_graph(seed, graph, labeled, case, options)
        if check:
            run = run_claims(check)
        else:
            with ExitStack() as stack:
                gate = Gate(seed, examples, max_vertices)
                if not ids:  # A few named claims would not repay the start of a second process.
                    second = background.in_background(partial(long_checks, seed))
                    gate.awaited = stack.enter_context(second)
                run = run_claims(
                    gate.check,
                    fails_at_once=None if ids else gate.fails_at_once,
                    audit=partial(gate.ask_coq, coq_version, coq_sources) if coq else None,
                    routes=gate.routes if has_routes else None,
                )
        if ids:
            terminal.show(run, "details")
        else:
            terminal.show(run, "table" if show_all else "summary")
        pages = {json: records.as_json, junit: records.as_junit}
        pages |= {markdown: claims_page, errata: errata_page}
        texts = {path: pages[path](run) for path in files}
        if blueprint and run.passed:
            texts |= manual.files(run, blueprint)
        elif blueprint:
            typer.echo("The run did not pass, so the blueprint is left as it was.", err=True)
        write_whole(texts)
    if run.is_vacuous or run.stopped == schedule.INTERRUPTED:
        fail(run.stopped or words.VACUOUS)
    raise typer.Exit(0 if run.passed else 1)


def _on_given_graph(
    seed: int, graph: Path | None, labeled: str | None, case: str | None, options: FileOptions
) -> Callable[[Any], Any] | None:
    """The check of a claim on the graph that the options give, if they give one."""
    from proofs_check.language.case import ExactCase
    from proofs_check.running.given import MAX_VERTICES, GivenGraphGate

    if (graph is None) != (labeled is None):
        raise InvalidInputError("--graph FILE and --labeled I,J,... go together")
    if graph and case is not None:
        raise InvalidInputError("give --graph or --case, not both")
    if case is not None:
        given = GivenGraphGate.of_case(ExactCase.from_json(case))
        return partial(given.check, arguments=["--case", case])
    if graph is None or labeled is None:
        return None
    from jhf_ref.files.graphs import read_inputs  # pandas is slow to import.

    W, ids, _, reading = read_inputs(graph, [], options, MAX_VERTICES)
    vertices = _vertices(labeled, list(map(str, ids)))
    given = GivenGraphGate.of_weights(W, vertices, seed)
    say(reading)
    typer.echo(f"W has {W.shape[0]} vertices, counted from 0; {len(vertices)} are labeled.\n")
    arguments = ["--graph", str(graph), "--labeled", labeled, "--seed", str(seed)]
    return partial(given.check, arguments=[*arguments, *options.as_arguments()])


def _vertices(text: str, ids: list[str]) -> list[int]:
    names = [name.strip() for name in text.split(",")]
    if not set(names) <= set(ids):  # Spaces may separate them too, unless they are part of an id.
        names = text.replace(",", " ").split()
    strays = [name for name in names if name not in ids]
    if strays:
        cause = f"--labeled takes vertices such as {ids[0]} to {ids[-1]}, and {strays[0]!r} is none"
        raise InvalidInputError(cause)
    return list(map(ids.index, names))
