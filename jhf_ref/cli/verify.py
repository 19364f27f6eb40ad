"""`jhf verify`: the arguments, the files and the exit status."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import make_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from jhf_ref.console.command import fail
from jhf_ref.console.options import with_options
from jhf_ref.console.wording import say
from jhf_ref.errors import InvalidInputError, JhfError, NotCertifiedError, Remedy, needs_extra
from jhf_ref.files.options import FileOptions
from jhf_ref.files.writing import refuse_overwriting, refuse_unwritable, write_whole
from jhf_ref.methods import METHODS, PARAMETERS
from jhf_ref.oracle.options import Precision

_STATUS = {"right": 0, "wrong": 1, "undecided": 3}
_PICTURES = (".png", ".svg", ".pdf")
_QUIET_SECONDS = 2
_log = logging.getLogger(__name__)


if TYPE_CHECKING:
    _Options = FileOptions
else:  # A flag for each method's parameter
    _FLAGS = [
        (name, Annotated[float | None, typer.Option(help=parameter.meaning)], None)
        for name, parameter in PARAMETERS.items()
    ]
    _Options = make_dataclass("_Options", _FLAGS, bases=(FileOptions,), frozen=True, kw_only=True)


def _file(flag: str, what: str) -> typer.models.OptionInfo:
    return typer.Option(flag, metavar="FILE", help=what, show_default=False)  # type: ignore[no-any-return]


@with_options
def verify(
    graph: Annotated[Path, _file("--graph", "W, as .npz, .npy, .mtx or a list of edges.")],
    labels: Annotated[
        Path, _file("--labels", "y, as .npy or a column of text, with a gap where unlabeled.")
    ],
    answer: Annotated[Path, _file("--answer", "The fit to be judged, shaped like the labels.")],
    method: Annotated[str, typer.Option(help=f"One of {', '.join(METHODS)}.")] = "joint",
    classes: Annotated[
        bool, typer.Option("--classes", help="The labels and the answer are classes, not scores.")
    ] = False,
    tolerance: Annotated[
        float, typer.Option(help="The error allowed, as a share of the labels' scale.")
    ] = 1e-6,
    precision: Annotated[Precision, typer.Option(help="The round-off to allow.")] = "float64",
    scores_only: Annotated[
        bool, typer.Option("--scores-only", help="Let a class change if the scores are right.")
    ] = False,
    answer_columns: Annotated[
        str | None,
        typer.Option(metavar="A,B", help="The answer's columns, in the order of the labels'."),
    ] = None,
    json: Annotated[Path | None, _file("--json", "Save the verdict as JSON.")] = None,
    certificate: Annotated[
        Path | None, _file("--certificate", "Save a proof that anyone can check, as JSON.")
    ] = None,
    plot: Annotated[Path | None, _file("--plot", "Draw the error, as .png, .svg or .pdf.")] = None,
    *,
    options: _Options,
) -> None:
    """Prove whether an answer on your own graph is right.

    Exit 0 if it is right, 1 if wrong, 2 for a wrong call or bad input, and 3 if undecided.
    """
    from jhf_ref import verification
    from jhf_ref.certify.inputs import MAX_DENSE_VERTICES
    from jhf_ref.files.graphs import MARK_THE_UNLABELED, read_inputs
    from jhf_ref.files.matrices import under_name
    from jhf_ref.files.values.classes import class_names
    from jhf_ref.validation.symmetry import AsymmetryError
    from jhf_ref.verification.inputs import NoGapError, checked_request
    from jhf_ref.verification.report import as_json

    try:
        flags = {name: getattr(options, name) for name in PARAMETERS}
        given = {name: value for name, value in flags.items() if value is not None}
        estimator, _ = checked_request(method, given.pop("gamma", 0), tolerance, given)
        asked: dict[str, Any] = {"method": method, "tolerance": tolerance, "precision": precision}
        asked |= estimator.keywords
        if classes and (plot or scores_only):
            raise InvalidInputError("--plot and --scores-only are for scores, not for --classes")
        refuse_overwriting([json, certificate, plot], [graph, labels, answer])
        refuse_unwritable([json, certificate, plot])
        if plot:
            if plot.suffix.lower() not in _PICTURES:
                raise InvalidInputError(f"--plot must end in one of {', '.join(_PICTURES)}")
            with needs_extra("tables"):
                from jhf_ref.cli.plots import draw_errors, picture
        with _progress():
            _log.info("reading the files")
            names = class_names([labels, answer], options) if classes else None
            W, _, (y, f), reading = read_inputs(
                graph,
                [labels, answer],
                options,
                max_dense=MAX_DENSE_VERTICES**2,
                classes=names,
                answer_columns=answer_columns,
            )
            if names is not None:
                report = verification.verify_classes(W, _named(y, names), _named(f, names), **asked)
            else:
                report = verification.verify(W, y, f, scores_only=scores_only, **asked)
        say(reading)
        typer.echo(report)
        contents: dict[Path, str | bytes] = {json: as_json(report)} if json else {}
        if plot:
            contents[plot] = picture(plot, draw_errors, report, f)
        if certificate:
            try:
                with _progress():
                    contents[certificate] = report.certificate()
            except NotCertifiedError as none:
                say(f"{certificate} is not written; {none}")
        write_whole(contents)
    except AsymmetryError as refusal:
        fail(under_name(refusal, graph))
    except NoGapError as refusal:
        fail(f"{refusal.cause}; leave a gap or NaN at the unlabeled ones, or {MARK_THE_UNLABELED}")
    except JhfError as refusal:
        # The library's other remedies change the problem, and so judge no answer to this one.
        instead = "check --gamma, --method and the diagonal of the graph"
        fail(refusal.reworded({Remedy.LARGER_GAMMA: instead}))
    raise typer.Exit(_STATUS[report.verdict])


def _named(codes: Any, names: list[str]) -> Any:
    """Classes as they were written: by their names if they have any, and whole numbers as such."""
    if codes.ndim > 1:
        raise InvalidInputError("with --classes, the labels and the answer each have one column")
    whole = (int(x) if x.is_integer() else x for x in codes.tolist())
    return [names[x] if names and x == x else x for x in whole]


@contextmanager
def _progress() -> Iterator[None]:
    """Show on stderr each stage that the library logs, once the run has proved to be long."""
    start = time.monotonic()
    library = logging.getLogger("jhf_ref")

    class Stages(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            seconds = time.monotonic() - start
            if seconds > _QUIET_SECONDS:
                typer.echo(f"[{seconds:.0f} s] {record.getMessage()}", err=True)

    handler = Stages()
    level = library.level
    library.addHandler(handler)
    library.setLevel(logging.INFO)
    try:
        yield
    finally:
        library.removeHandler(handler)
        library.setLevel(level)
