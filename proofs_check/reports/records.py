"""A run as JSON and as JUnit XML."""

import json
from typing import Any

from jhf_ref import __version__
from jhf_ref.files import junit
from proofs_check.claims.standing import FURTHER, PARTICULAR, PROVED_CLAIMS
from proofs_check.reports import words
from proofs_check.results import Check, ClaimResult, Run

FORMAT = 1
_JUNIT: dict[str, Any] = {"failed": "failure", "undecided": "failure", "not-applicable": "skipped"}


def as_json(run: Run) -> str:
    report: dict[str, Any] = {
        "format": FORMAT,
        "version": __version__,
        "passed": run.passed,
        "claims": list(map(_claim, run.results)),
    }
    if run.stopped:
        report["stopped"] = run.stopped
    if run.routes and run.routes.results:
        report["routes"] = list(map(vars, run.routes.results))
    if run.audit:
        proved = {"claims": [*PROVED_CLAIMS, *PARTICULAR], "further": FURTHER}
        report["coq"] = {"version": run.audit.version, **_check(run.audit.check), **proved}
    return json.dumps(report, indent=1, default=str) + "\n"  # A fraction is written "1/3".


def _claim(result: ClaimResult) -> dict[str, Any]:
    claim = result.claim
    erratum = claim.erratum
    record = {
        "id": claim.id,
        "statement": claim.text,
        **_present(formula=claim.as_checked),
        "hypotheses": [hypothesis.text for hypothesis in claim.assuming],
        "verdict": result.verdict,
        "proved": result.is_proved,
        "checks": list(map(_check, result.checks)),
    }
    if erratum:
        record["erratum"] = {
            "kind": "typo" if erratum.fault.is_typo else "false-statement",
            "fault": erratum.fault.value,
            "printed": erratum.printed,
            "corrected": claim.text,
            "counterexample": erratum.counterexample.as_fields(),
            "reading": erratum.reading,
            "checked_by_coq": any(each.about == erratum for each in result.witnesses),
        }
    left_out = list(map(_check, result.left_out))
    return record | _present(
        coq_witnesses=[witness.name for witness in result.witnesses],
        reasons=result.inapplicable,
        left_out=left_out,
        open_goal=result.open_goal,
        replay=result.replay,
    )


def _check(check: Check) -> dict[str, Any]:
    counted = {} if check.instances is None else {"instances": check.instances}
    extra = _present(
        largest=check.largest,
        largest_drawn=max(check.sizes) if check.real_data else None,
        detail=check.detail,
        case=check.failing_case.as_fields() if check.failing_case else None,
        cites=check.cites,
        trusts=check.trusts,
    )
    return {"kind": check.kind, "passed": check.passed, **counted, **extra}


def _present(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}


def as_junit(run: Run) -> str:
    cases = []

    def add(group: str, name: str, seconds: float, verdict: str, *why: str) -> None:
        cases.append(junit.JunitCase(group, name, seconds, _JUNIT.get(verdict, "passed"), *why))

    for result in run.results:
        details = "\n".join([*words.as_checked(result.claim), *words.trouble(result)])
        message = words.one_line(result)
        add("proofs_check", result.claim.id, result.seconds, result.verdict, message, details)
    if run.routes:
        for each in run.routes.results:
            seconds = run.routes.seconds / len(run.routes.results)
            add("routes", each.route, seconds, each.status, each.detail)
    if run.audit:
        add("coq", "audit", run.audit.seconds, run.audit.check.status, words.audit(run.audit))
    return junit.as_junit("proofs-check", cases)
