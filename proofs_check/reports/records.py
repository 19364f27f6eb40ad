"""A run as JSON and as JUnit XML."""

import json
from typing import Any

from jhf_ref.files import junit
from proofs_check.claims.standing import FURTHER, PROVED_CLAIMS
from proofs_check.reports import words
from proofs_check.results import Check, ClaimResult, Run

FORMAT = 1
_JUNIT: dict[str, Any] = {"failed": "failure", "undecided": "failure", "not-applicable": "skipped"}


def as_json(run: Run) -> str:
    report = {"format": FORMAT, "passed": run.passed, "claims": list(map(_claim, run.results))}
    report |= _present(
        stopped=run.stopped, routes=run.routes and list(map(vars, run.routes.results))
    )
    if audit := run.audit:
        proved = {"claims": PROVED_CLAIMS, "further": FURTHER}
        report["coq"] = {"version": audit.version, **_check(audit.check), **proved}
    return json.dumps(report, indent=1, default=str) + "\n"  # A fraction is written "1/3".


def _claim(result: ClaimResult) -> dict[str, Any]:
    claim, erratum = result.claim, result.claim.erratum
    record = {
        "id": claim.id,
        "statement": claim.text,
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
            "counterexample": vars(erratum.counterexample),
            "reading": erratum.reading,
        }
    left_out = list(map(_check, result.left_out))
    return record | _present(reasons=result.inapplicable, left_out=left_out, replay=result.replay)


def _check(check: Check) -> dict[str, Any]:
    counted = {} if check.instances is None else {"instances": check.instances}
    extra = _present(
        largest=check.largest,
        largest_drawn=check.real_data and max(check.sizes),
        detail=check.detail,
        case=check.failing_case and vars(check.failing_case),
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
        why = words.one_line(result), "\n".join(words.trouble(result))
        add("proofs_check", result.claim.id, result.seconds, result.verdict, *why)
    if routes := run.routes:
        for each in routes.results:
            add(
                "routes", each.route, routes.seconds / len(routes.results), each.status, each.detail
            )
    if audit := run.audit:
        add("coq", "audit", audit.seconds, audit.check.status, words.audit(audit))
    return junit.as_junit("proofs-check", cases)
