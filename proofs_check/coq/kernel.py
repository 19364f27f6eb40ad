"""Write out the development, have Coq compile it, and audit what its theorems rest on."""

import shutil
import subprocess
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from jhf_ref.errors import InvalidInputError
from jhf_ref.files.writing import write_whole
from proofs_check.claims import CLAIMS
from proofs_check.claims.lemmas import IN_COQ
from proofs_check.claims.standing import FURTHER, PROVED_CLAIMS
from proofs_check.coq import printing
from proofs_check.results import Audit, Check

INSTALL = "apt-get install coq libcoq-mathcomp-algebra libcoq-mathcomp-algebra-tactics"
_REMEDY = f"on Debian 12 or 13, run `{INSTALL}`"
_TRIED = "8.16", "8.20"  # with MathComp 1.15 and 2.3

# Each file needs only those before it.
_BASICS = "Vocabulary", "Renamed", "MatrixRing", "Forms", "NullSpaces", "Hadamard"
_PROOFS = (
    *("Laplacian", "Components", "Minimizer", "Smoothers", "Averages", "Offsets", "Soft"),
    *("Bounds", "Partitions", "Entries", "Penalties", "Hessians", "Rules", "Examples"),
)
_ORDER = *_BASICS, "Paper", "Statements", "Further", *_PROOFS, "Audit"
_FLAGS = "-Q", ".", "JHF"
_NO_AXIOM = "Closed under the global context"
_MOST_SECONDS = 900  # for one file, which takes well under a minute unless a tactic is stuck


class _RejectedError(Exception):
    """Coq does not accept a file."""


def require_coq() -> str:
    """Coq's version. Without a Coq and a MathComp that can serve, a refusal that says what can."""
    if shutil.which("coqc") is None:
        raise InvalidInputError("Coq is not installed: there is no coqc on the PATH", _REMEDY)
    with TemporaryDirectory() as scratch:
        Path(scratch, "Probe.v").write_text(f"From mathcomp Require ring.\n{_theory('Renamed')}")
        try:
            _coqc(Path(scratch), "Probe.v")
        except _RejectedError as error:
            cause = f"Coq cannot load MathComp, its `ring` and the lemmas needed: {error}"
            raise InvalidInputError(cause, _REMEDY) from None
        return _coqc(Path(scratch), "--print-version").split()[0]


def _theory(name: str) -> str:
    return (files(__package__) / "theories" / f"{name}.v").read_text(encoding="utf-8")


def sources() -> dict[str, str]:
    """Each file's name and text, in the order in which they compile."""
    claims = [claim for claim in CLAIMS.values() if claim.id in PROVED_CLAIMS]
    claims += IN_COQ.values()
    texts = {"Paper": printing.definitions(), "Statements": printing.statements(claims)}
    for name in set(_ORDER) - {*texts, "Audit"}:
        texts[name] = _theory(name)
    theorems = [("Statements", printing.coq_name(c), bool(printing.hypotheses(c))) for c in claims]
    theorems += [("Further", name, f"{name}_applies" in texts["Further"]) for name in FURTHER]
    texts["Audit"] = _audit_file(theorems)
    return {f"{name}.v": texts[name] for name in _ORDER}


def write_project(folder: Path) -> int:
    """The sources, and the file that tells Coq's own tools how to build them; and their count."""
    texts = sources()
    texts["_CoqProject"] = "\n".join([" ".join(_FLAGS), *texts, ""])
    make_empty(folder)
    write_whole({folder / name: text for name, text in texts.items()})
    return len(texts)


def make_empty(folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise InvalidInputError(f"{folder} is not empty", "name a new folder")
    folder.mkdir(exist_ok=True)


def audit(version: str, folder: Path | None = None) -> Audit:
    """Compile everything afresh, in `folder` if given. The theorems stand or fall together."""
    start = perf_counter()
    with TemporaryDirectory() as scratch:
        try:
            check = compiled(folder or Path(scratch), sources())
        except TypeError as error:
            check = Check("kernel", "undecided", detail=f"a formula cannot be printed: {error}")
    if not check.passed and version.rpartition(".")[0] not in _TRIED:
        cause = f"the proofs are for Coq {' and '.join(_TRIED)}, not {version}. {check.detail}"
        raise InvalidInputError(cause, _REMEDY)
    return Audit(check, version, perf_counter() - start)


def compiled(folder: Path, texts: dict[str, str]) -> Check:
    """It passes if each file compiles and the last finds no axiom. A lost proof refutes nothing."""
    printed = ""
    try:
        for name, text in texts.items():
            (folder / name).write_text(text, encoding="utf-8")
            printed = _coqc(folder, name)
    except _RejectedError as error:
        return Check("kernel", "undecided", detail=f"Coq rejects the proofs: {error}")
    if printed != _NO_AXIOM:
        return Check("kernel", "undecided", detail=f"a theorem rests on an assumption: {printed}")
    return Check("kernel", "passed")


def _audit_file(theorems: Iterable[tuple[str, str, bool]]) -> str:
    """For each module, name, and whether it has hypotheses."""
    lines = []
    audited = ["every_rule"]
    for module, name, has_hypotheses in theorems:
        audited.append(f"{name}_checked")
        lines.append(f"Theorem {audited[-1]} : forall g, @JHF.{module}.{name} g.")
        lines.append(f"Proof. exact @{name}_holds. Qed.")
        if has_hypotheses:
            audited.append(f"{name}_not_vacuous")
            lines.append(f"Theorem {audited[-1]} : exists g, @JHF.{module}.{name}_applies g.")
            lines.append("Proof. meet_hypotheses. Qed.")
    return "\n".join(
        [
            "(** Generated: each statement holds on every graph, and applies to some graph. *)\n",
            "From JHF Require Statements Further.",
            f"From JHF Require Import {' '.join(_PROOFS)}.\n",
            *lines,
            "\n(** The assumptions of a tuple are those of all its members. *)",
            "Definition every_theorem := (\n  " + ",\n  ".join(audited) + ").",
            "Print Assumptions every_theorem.\n",
        ]
    )


def _coqc(folder: Path, argument: str) -> str:
    command = ["coqc", "-q", "-w", "-all", *_FLAGS, argument]
    try:
        run = subprocess.run(
            command, cwd=folder, capture_output=True, encoding="utf-8", timeout=_MOST_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise _RejectedError(f"{argument} takes more than {_MOST_SECONDS} s") from None
    if run.returncode:
        raise _RejectedError(" ".join(run.stderr.split())[:600])
    return " ".join(run.stdout.split())
