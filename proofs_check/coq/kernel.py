"""Write out the development, have Coq compile it, and audit what its theorems rest on."""

import shutil
from collections.abc import Container, Iterable, Mapping
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from jhf_ref.errors import InvalidInputError
from jhf_ref.files.writing import write_whole
from proofs_check.claims import CLAIMS
from proofs_check.claims.lemmas import IN_COQ
from proofs_check.claims.standing import FURTHER, PROVED_CLAIMS
from proofs_check.coq import printing, witnesses
from proofs_check.coq.compiling import FLAGS, RejectedError, compile_all, coqc
from proofs_check.coq.references import Declaration, declarations
from proofs_check.results import Audit, Check

INSTALL = "apt-get install coq libcoq-mathcomp-algebra libcoq-mathcomp-algebra-tactics"
_REMEDY = f"on Debian 12 or 13, run `{INSTALL}`"
_TRIED = "8.16", "8.20"  # with MathComp 1.15 and 2.3

# Each file needs only those before it.
_BASICS = "Vocabulary", "Renamed", "MatrixRing", "Forms", "NullSpaces", "Hadamard"
_PROOFS = (
    *("Laplacian", "Components", "Minimizer", "Smoothers", "Averages", "Offsets", "Soft"),
    *("Bounds", "Partitions", "Entries", "Penalties", "Hessians", "Rules"),
)
_ON_CASES = (
    *("Cases", "Witnesses", "Numbers", "Tabulation", "Verdicts", "Evaluation"),
    *("Ties", "Computed"),
)
_ORDER = *_BASICS, "Paper", "Statements", "Further", *_PROOFS, *_ON_CASES, "Audit"
_NO_AXIOM = "Closed under the global context"


def require_coq() -> str:
    """Coq's version. Without a Coq and a MathComp that can serve, a refusal that says what can."""
    if shutil.which("coqc") is None:
        raise InvalidInputError("Coq is not installed: there is no coqc on the PATH", _REMEDY)
    with TemporaryDirectory() as scratch:
        Path(scratch, "Probe.v").write_text(f"From mathcomp Require ring.\n{_theory('Renamed')}")
        try:
            coqc(Path(scratch), "Probe.v")
        except RejectedError as error:
            cause = f"Coq cannot load MathComp, its `ring` and the lemmas needed: {error}"
            raise InvalidInputError(cause, _REMEDY) from None
        return coqc(Path(scratch), "--print-version").split()[0]


def _theory(name: str) -> str:
    return (files(__package__) / "theories" / f"{name}.v").read_text(encoding="utf-8")


def sources() -> dict[str, str]:
    """Each file's name and text, in the order in which they compile."""
    claims = [claim for claim in CLAIMS.values() if claim.id in PROVED_CLAIMS]
    claims += IN_COQ.values()
    texts = {"Paper": printing.definitions(), "Statements": printing.statements(claims)}
    general = {printing.coq_name(claim): claim for claim in claims} | dict.fromkeys(FURTHER)
    stated = texts["Statements"] + _theory("Further")
    applicable = {name: claim for name, claim in general.items() if f" {name}_applies " in stated}
    on_cases, particular = witnesses.sources(CLAIMS.values(), texts["Paper"], applicable)
    texts |= on_cases
    modules = {name: "Statements" if claim else "Further" for name, claim in general.items()}
    proofs = {name: _theory(name) for name in _PROOFS}
    texts["Audit"] = _audit_file(modules, applicable, particular, declarations(proofs))
    return {f"{name}.v": texts.get(name) or _theory(name) for name in _ORDER}


def write_project(folder: Path) -> int:
    """The sources, and the file that tells Coq's own tools how to build them; and their count."""
    texts = sources()
    texts["_CoqProject"] = "\n".join([" ".join(FLAGS), *texts, ""])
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
    try:
        printed = compile_all(folder, texts)
    except RejectedError as error:
        return Check("kernel", "undecided", detail=f"Coq rejects the proofs: {error}")
    if printed != _NO_AXIOM:
        return Check("kernel", "undecided", detail=f"a theorem rests on an assumption: {printed}")
    return Check("kernel", "passed")


def _audit_file(
    modules: Mapping[str, str],
    applicable: Container[str],
    particular: Iterable[str],
    proofs: Mapping[str, Declaration],
) -> str:
    """From each general theorem's module, those with hypotheses, and the names of Witnesses.v.

    It imports nothing, since a notation from a file of proofs could change what it says.
    """

    def qualified(name: str) -> str:
        return f"JHF.{proofs[name].file}.{name}" if name in proofs else name

    lines = []
    audited = [qualified("every_rule")]
    for name, module in modules.items():
        audited.append(f"{name}_checked")
        lines.append(f"Theorem {audited[-1]} : forall g, @JHF.{module}.{name} g.")
        lines.append(f"Proof. exact @{qualified(f'{name}_holds')}. Qed.")
        if name in applicable:
            audited.append(f"{name}_not_vacuous")
            lines.append(f"Theorem {audited[-1]} : exists g, @JHF.{module}.{name}_applies g.")
            lines.append(f"Proof. exact (JHF.Evaluation.some_graph JHF.Computed.{name}_met). Qed.")
    for name in particular:
        audited.append(f"{name}_checked")
        lines.append(f"Theorem {audited[-1]} : JHF.Witnesses.{name}.")
        lines.append(f"Proof. exact JHF.Computed.{name}_holds. Qed.")
    return "\n".join(
        [
            "(** Generated: each general statement holds on every graph and applies to some,",
            "    and each statement about particular graphs is true. *)\n",
            "From JHF Require Statements Further Witnesses Evaluation.",
            f"From JHF Require {' '.join(_PROOFS)} Computed.\n",
            *lines,
            "\n(** The assumptions of a tuple are those of all its members. *)",
            "Definition every_theorem := (\n  " + ",\n  ".join(audited) + ").",
            "Print Assumptions every_theorem.\n",
        ]
    )
