"""The claims that a call names. What the gate's own claims declare is inferred for a user's."""

import runpy
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import islice
from pathlib import Path

from jhf_ref.errors import InvalidInputError
from proofs_check.claims import CLAIMS, DEFINITIONS, ROUTES
from proofs_check.claims import vocabulary as v
from proofs_check.language.binding import Watched
from proofs_check.language.claim import MADE, Claim
from proofs_check.language.symbols import Real
from proofs_check.reports import tex
from proofs_check.trials.sampling import pool, qualifying

_BY_DISPLAY = {f"eq-{number}": claim for claim in CLAIMS.values() for number in claim.displays}
_BY_NAME = _BY_DISPLAY | CLAIMS
_SETTLE_GAMMA = {v.any_gamma, v.gamma_is_zero, v.gamma_is_positive, v.well_posed}
_INSTEAD = {
    "eta": 'declare it, as in for_all={"eta": Real(above=0)}, or give a Fraction',
    "replace": "make all the changes in one g.replace(...)",
    "gamma": "only g has it, so write the γ that was given to g.replace(...)",
    "trace": "write proofs_check.trace(A)",
}


def named(ids: Sequence[str | Claim]) -> list[Claim]:
    """From ids, files and claims of one's own. With none, all of the gate's."""
    found: dict[str, Claim] = {}
    for claim in (claim for id in ids or CLAIMS for claim in _claims_of(id)):
        first = found.setdefault(claim.id, claim)
        if first != claim:
            raise InvalidInputError(f"two claims are named {claim.id}")
    return list(found.values())


def _claims_of(id: str | Claim) -> Iterator[Claim]:
    if isinstance(id, Claim):
        yield id if CLAIMS.get(id.id) is id else prepared(id)
    elif not isinstance(id, str):
        raise InvalidInputError(f"{id!r} is neither an id nor made by @proofs_check.claim")
    elif id.endswith(".py"):
        yield from (prepared(replace(claim, file=id)) for claim in _read(Path(id)))
    elif id.lower() in _BY_NAME:
        yield _BY_NAME[id.lower()]
    elif not selects_routes([id]):
        raise InvalidInputError(f"no claim is named {id!r}; {_hint(id.lower())}")


def selects_routes(ids: Sequence[object]) -> bool:
    return not ids or any(isinstance(id, str) and id.lower() == ROUTES for id in ids)


def _hint(id: str) -> str:
    defined = {f"eq-{number}": thing for number, thing in DEFINITIONS.items()}
    if id in defined:
        return f"that display defines {defined[id]}"
    if id.isdigit():
        return "ids look like prop-7, and --labeled takes commas"
    number = id.rpartition("-")[2]
    numbered = [c.id for c in CLAIMS.values() if c.is_numbered and c.id.endswith(f"-{number}")]
    close = numbered or get_close_matches(id, [*CLAIMS, ROUTES], n=1)
    guesses = "".join(f"did you mean {guess}? " for guess in close)
    return f"{guesses}`proofs-check --list` names them all"


def _read(file: Path) -> list[Claim]:
    """Run it as Python runs a script, but not as `__main__`."""
    made: list[Claim] = []
    token = MADE.set(made)
    sys.path.append(str(file.parent))
    try:
        runpy.run_path(str(file))
    except SystemExit:
        raise InvalidInputError(f"{file} exits before its claims are checked") from None
    finally:
        MADE.reset(token)
    if not made:
        raise InvalidInputError(f"{file} makes no claim", "use @proofs_check.claim")
    return made


def prepared(claim: Claim) -> Claim:
    """The claim as the gate will read it. A slip in its code is raised here, not as a verdict."""
    if claim.id in CLAIMS:  # It would pass for the claim whose proofs have that name.
        raise InvalidInputError(f"the gate has a claim named {claim.id}", "choose another name")
    _refuse_changed(claim)
    hints = [prepared(hint) if isinstance(hint, Claim) else hint for hint in claim.hints]
    claim = replace(claim, hints=hints)
    _refuse_unusable_hints(claim)
    if _SETTLE_GAMMA.isdisjoint(claim.assuming):  # Otherwise it would be tried at γ = 0 alone.
        claim = replace(claim, assuming=[*claim.assuming, v.any_gamma])
    if _reads_entries(claim):
        claim = replace(claim, up_to="exact")
    subjects = (each for case in islice(pool(0), 10) for each in qualifying(claim, case))
    try:
        for subject in islice(subjects, 1):
            subject.refutes(claim.conclusion)
    except AttributeError as error:
        if error.name not in _INSTEAD:
            raise
        raise InvalidInputError(f"{claim.id} reads .{error.name}", _INSTEAD[error.name]) from None
    return claim


def _refuse_unusable_hints(claim: Claim) -> None:
    lemmas = [hint for hint in claim.hints if isinstance(hint, Claim)]
    for lemma in lemmas:
        for name, symbol in lemma.symbols.items():
            other = claim.symbols.get(name)
            if other != symbol and not (isinstance(other, Real) and isinstance(symbol, Real)):
                cause = f"{claim.id} cites {lemma.id}, which speaks of {name} ({symbol})"
                raise InvalidInputError(cause, "declare it in both, by that name")


def _refuse_changed(claim: Claim) -> None:
    for formula in claim.formulas:
        name = formula.changed() if isinstance(formula, Watched) else None
        if name:
            raise InvalidInputError(
                f"{claim.id} reads {name}, which has changed since the claim was made",
                "make the claim again",
                "give it a copy of its own, as a default argument",
            )


def _reads_entries(claim: Claim) -> bool:
    """Whether it needs numbers, as it does if it cannot be written down in symbols."""
    try:
        is_decided = isinstance(claim.conclusion(tex.TexModel()), bool)
        if not is_decided:
            tex.written(claim.with_hypotheses(tex.TexModel()))
    except (AttributeError, TypeError, KeyError, InvalidInputError):  # The last, of `if g.gamma:`.
        return True
    if is_decided:
        raise InvalidInputError(
            f"{claim.id} gives True or False without reading an entry",
            "write Equal(A, B) for A == B, and And(a, b) for a and b",
        )
    is_watched = any(isinstance(formula, Watched) for formula in claim.formulas)
    return is_watched or v.unit_scale in claim.assuming
