"""What every report says of a result, in plain text."""

from collections import Counter
from collections.abc import Iterator, Sequence

from jhf_ref.console.wording import counted
from proofs_check.claims import CLAIMS
from proofs_check.claims.standing import FURTHER, PARTICULAR, PROVED_CLAIMS
from proofs_check.counterexamples.needed import conclusion_on
from proofs_check.language.claim import Claim, Erratum, Example, Fault, Hypothesis
from proofs_check.results import Audit, Check, ClaimResult, Routes

_IN_COQ = "left to Coq"
VACUOUS = "no claim applies to this graph, so nothing was checked"


def source(claim: Claim) -> str:
    displays = ", ".join(f"({number})" for number in claim.displays)
    return ", ".join(filter(None, [claim.where or "beyond the paper", displays]))


def assumptions(claim: Claim) -> str:
    return "; ".join(hypothesis.text for hypothesis in claim.assuming)


def checks(result: ClaimResult) -> str:
    made = []
    for check in result.checks:
        text: str = check.kind
        if check.instances is not None:
            text += f" {check.instances}"
        if not check.passed:
            text += f" ({check.status})"
        made.append(text)
    made += [f"{each.kind} left out" for each in result.left_out]
    return "; ".join(result.inapplicable) or ", ".join(made) or "not checked"


def one_line(result: ClaimResult) -> str:
    return f"{result.claim.id}: {verdict(result)} ({checks(result)})"


def as_checked(claim: Claim) -> list[str]:
    """A user's words, and beside them the formula that the verdict is on."""
    if not claim.as_checked:
        return []
    checked = f"checked: {claim.as_checked}"
    return [f"says: {claim.text}", checked] if claim.text else [checked]


def verdict(result: ClaimResult) -> str:
    """The verdict, and what it is worth."""
    if not standing(result):
        return result.verdict
    if standing(result) == "proved":
        how = "by its witnesses" if result.claim.formula is None else "for all sizes"
        return f"{result.verdict}, proved {how}"
    tried = [n for check in result.checks for n in (*check.sizes, check.largest) if n]
    tested = f"{result.verdict}, tested on {sizes(tried)}"
    if standing(result) == _IN_COQ:
        return f"{tested}; --coq checks its proof"
    return tested if result.claim.id in CLAIMS else f"{tested} and not proved"


def standing(result: ClaimResult) -> str:
    """Of a claim that holds, or of an erratum's corrected form: proved or tested."""
    if result.verdict not in ("holds", "erratum"):
        return ""
    if result.is_proved:
        return "proved"
    is_general = any(check.kind == "search" for check in result.checks)  # not on a given graph
    if (is_general and result.claim.id in PROVED_CLAIMS) or result.claim.id in PARTICULAR:
        return _IN_COQ
    return "tested"


def audit(audit: Audit) -> str:
    if not audit.check.passed:
        return f"Coq {audit.version}: {audit.check.status}: {audit.check.detail}"
    return (
        f"Coq {audit.version} accepts {len(PROVED_CLAIMS)} claims and {len(FURTHER)} further "
        "theorems for all sizes, with a graph that meets the hypotheses of each; "
        f"{len(PARTICULAR)} claims by their witnesses; and the examples and counterexamples. "
        "None rests on an axiom."
    )


def summary(results: Sequence[ClaimResult]) -> str:
    text = _tallied("claim", [result.verdict for result in results])
    standings = Counter(standing(each) for each in results if each.claim.formula)
    witnessed = Counter(standing(each) for each in results if each.claim.formula is None)
    proved = f" Proved for all sizes: {standings['proved']}"
    if standings[_IN_COQ]:
        text += f"{proved}, and {standings[_IN_COQ]} more in Coq, which --coq checks."
    elif standings["proved"]:
        text += f"{proved}."
    if witnessed["proved"]:
        text += f" Proved by their witnesses: {witnessed['proved']}."
    if witnessed[_IN_COQ]:
        text += f" Shown by exact witnesses, which --coq checks too: {witnessed[_IN_COQ]}."
    if standings["tested"]:
        text += f" Only tested: {standings['tested']}."
    return text


def routes(found: Routes) -> str:
    return _tallied("float64 route", [route.status for route in found.results])


def _tallied(thing: str, outcomes: Sequence[str]) -> str:
    counts = ", ".join(f"{outcome} {count}" for outcome, count in Counter(outcomes).most_common())
    return f"{counted(len(outcomes), thing)}: {counts}."


def route_trouble(found: Routes) -> Iterator[str]:
    yield from (f"route {each.route} {each.status}: {each.detail}" for each in found.problems)
    if found.problems:
        yield f"replay: proofs-check routes --seed {found.seed}"


def errata(results: Sequence[ClaimResult]) -> str:
    """The README quotes this."""
    faults = [r.claim.erratum.fault for r in results if r.claim.erratum and r.verdict == "erratum"]
    if not faults:
        return ""
    false = faults.count(Fault.ERROR)
    ambiguous = faults.count(Fault.READING)
    typos = faults.count(Fault.TYPO)
    doubtful = len(faults) - false - ambiguous - typos
    kinds = [
        (false, counted(false, "false statement")),
        (ambiguous, f"{ambiguous} false on one reading only"),
        (typos, counted(typos, "typo")),
        (doubtful, f"{doubtful} that may be due to our scanned copy"),
    ]
    return f"Errata: {', '.join(text for number, text in kinds if number)}."


def statement(claim: Claim) -> str:
    """The claim in words. An erratum is the printed form first, and then the true one."""
    if claim.erratum is None:
        return claim.text
    return f"Printed ({claim.erratum.fault.value}): {claim.erratum.printed}\nRight: {claim.text}"


def facts(result: ClaimResult) -> Iterator[tuple[str, str]]:
    """Each thing that is known of one claim, under a heading."""
    claim = result.claim
    erratum = claim.erratum
    if claim.as_checked:
        yield "Checked", claim.as_checked
    elif claim.assuming:
        yield "Assumes", assumptions(claim)
    if claim.restated:
        yield "Restated", claim.restated
    yield from (("Not applicable", reason) for reason in result.inapplicable)
    yield from ((check.kind.capitalize(), _outcome(check, claim)) for check in result.checks)
    yield from ((each.kind.capitalize(), f"left out: {each.detail}") for each in result.left_out)
    if claim.id in PROVED_CLAIMS and all(check.kind != "kernel" for check in result.checks):
        yield "Coq", "has a proof for all sizes, which proofs-check --coq checks"
    if result.open_goal:
        yield "Why not proved", result.open_goal
    # The witnesses were recomputed, but a bad verdict may be because one of them failed.
    if result.verdict in ("holds", "erratum"):
        for hypothesis, case in result.needed:
            witness = f"{case}{_coq_on(result, hypothesis)}"
            is_undefined = conclusion_on(case, claim) is None
            fault = "is undefined" if is_undefined else "fails"
            yield "Needed", f"{hypothesis.text}. Without that it {fault} on {witness}"
        for example in claim.examples:
            yield "Witness", f"{example.case}{_coq_on(result, example)}. {example.text}"
    if erratum and result.verdict == "erratum":
        yield "Refuted as printed", f"{erratum.counterexample}{_coq_on(result, erratum)}"
        yield "Charitable reading", erratum.reading


def trouble(result: ClaimResult) -> Iterator[str]:
    """Why a claim failed or is undecided, and how to see that again."""
    for check in result.problems:
        yield f"{check.kind} {check.status}: {check.detail}"
        if check.failing_case:
            yield f"on {check.failing_case}"
    if result.replay:
        yield f"replay: {result.replay}"


def _coq_on(result: ClaimResult, about: Example | Erratum | Hypothesis) -> str:
    """The theorem in which this run had Coq check a witness, if it did."""
    names = (each.name for each in result.witnesses if each.about == about)
    return "".join(f" (checked by Coq as {name})" for name in names)


def _outcome(check: Check, claim: Claim) -> str:
    if not check.passed:
        return f"{check.status}: {check.detail}"
    if check.kind == "proof":
        cited = f"; cites {', '.join(check.cites)}" if check.cites else ""
        return f"for all sizes{cited}; trusts {', '.join(check.trusts) or 'the letters alone'}"
    if check.kind == "kernel":
        if claim.formula is None:
            return "on its witnesses, by Coq; no axiom"
        return "for all sizes, by Coq; no axiom, and the hypotheses can be met"
    if check.kind == "symbolic":
        return f"the identities behind it hold for all weights, on {sizes(check.sizes)}"
    if check.kind == "search":
        among = f" in {len(check.sizes)} graphs of {sizes(check.sizes)}" if check.sizes else ""
        return f"found no counterexample{among}"
    drawn = (check.instances or 0) - len(check.real_data)
    text = f"passed on {counted(drawn, 'graph')} of {sizes(check.sizes)}"
    if check.real_data:
        largest = max(check.real_data.values())
        text += f", and on {' and '.join(check.real_data)} (up to {largest} vertices)"
    return text


def sizes(tried: Sequence[int]) -> str:
    return " to ".join(map(str, sorted({min(tried), max(tried)}))) + " vertices"
