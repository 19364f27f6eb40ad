"""Build the checker of certificates that Coq proves sound, and run it."""

import math
import shutil
import subprocess
from collections.abc import Callable, Sequence
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from jhf_ref.errors import InvalidInputError
from jhf_ref.trusted import check_certificate
from jhf_ref.trusted.check_certificate import MAX_BYTES, Claim, RejectedError
from proofs_check.coq import kernel

# Each file needs only those before it, and the paper's theories up to Laplacian.v.
_THEORIES = "Tables", "Claim", "Meaning", "Checker", "Sums", "Potentials", "Equations", "Soundness"
_PROGRAM = "check-certificate"
_COMPILE = "ocamlfind", "ocamlopt", "-w", "-a", "-package", "zarith", "-linkpkg", "-o", _PROGRAM
_REMEDY = "on Debian 12 or 13, run `apt-get install ocaml-findlib libzarith-ocaml-dev`"
_WITH_ALL_THE_STACK = 'ulimit -s "$(ulimit -H -s)"; exec "$0"'  # Its recursions are as deep as W.
_MOST_SECONDS = 900


class NotCheckedError(Exception):
    """Coq's checker has given no verdict on one file."""


def sources() -> dict[str, str]:
    """Each Coq file's name and text, in the order in which they compile."""
    paper = kernel.sources()
    needed = list(paper)[: list(paper).index("Laplacian.v") + 1]
    own = [f"{name}.v" for name in (*_THEORIES, "Extract")]
    return {name: paper[name] for name in needed} | {name: _source(name) for name in own}


def _source(name: str) -> str:
    return (files(__package__) / "checker" / name).read_text(encoding="utf-8")


def build(folder: Path) -> Path:
    """The program, once Coq has checked its proof and found no axiom."""
    if shutil.which(_COMPILE[0]) is None:
        raise InvalidInputError("there is no ocamlfind on the PATH", _REMEDY)
    audit = kernel.compiled(folder, sources())
    if not audit.passed:
        raise InvalidInputError(f"the checker is not proved sound. {audit.detail}")
    (folder / "reader.ml").write_text(_source("reader.ml"), encoding="utf-8")
    command = [*_COMPILE, "verified.mli", "verified.ml", "reader.ml"]
    run = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    if run.returncode:
        raise InvalidInputError(f"OCaml cannot build the checker: {run.stderr[:600]}", _REMEDY)
    return folder.resolve() / _PROGRAM


def accepted_verdict(program: Path, text: bytes) -> str | None:
    """The verdict that the program has proved, if it accepts the certificate."""
    command = ["sh", "-c", _WITH_ALL_THE_STACK, str(program)]
    try:
        run = subprocess.run(command, input=text, capture_output=True, timeout=_MOST_SECONDS)
    except subprocess.TimeoutExpired:
        raise NotCheckedError(f"Coq's checker takes more than {_MOST_SECONDS} s") from None
    if run.returncode not in (0, 1):
        raise NotCheckedError(f"Coq's checker breaks down: {run.stderr.decode()[:600].strip()}")
    return run.stdout.decode().strip() or None


def check_files(paths: Sequence[Path], folder: Path | None, show: Callable[[str], None]) -> int:
    """Show what becomes of each file, and return the worst: 0 accepted, 1 rejected, 2 not checked.

    The checker is built in `folder`, if that is given.
    The one in Python goes first. It can only reject, and does so sooner and with a reason.
    """
    version = kernel.require_coq()
    if folder:
        kernel.make_empty(folder)
    status = 0
    program = None
    with TemporaryDirectory() as scratch:
        for path in paths:
            try:
                text = _read(path)
                line = check_certificate.check(text)
                _require_covered(Claim(check_certificate.parse(text)))
                program = program or build(folder or Path(scratch))
                verdict = accepted_verdict(program, text)
                is_same = verdict == line.partition(":")[0]
                check_certificate.require(is_same, "Coq's checker does not accept the witness")
            except RejectedError as fault:
                show(f"rejected: {fault} ({path})")
                status = max(status, 1)
            except NotCheckedError as obstacle:
                show(f"not checked: {obstacle} ({path})")
                status = 2
            else:
                show(
                    f"{line}\n  {path} is accepted by the checker that Coq {version} proves sound."
                )
    return status


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise NotCheckedError(f"the file cannot be read: {error.strerror}") from None


def _require_covered(claim: Claim) -> None:
    if claim.method not in ("clamped", "joint") or claim.directed or claim.parameter == math.inf:
        covered = "the clamped fit and the joint fit at a finite γ, on undirected graphs"
        raise NotCheckedError(f"Coq's checker covers {covered}; use check_certificate.py")
