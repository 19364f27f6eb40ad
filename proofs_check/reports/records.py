"""A run as JSON and as JUnit XML."""

import json
from dataclasses import asdict
from typing import Any, Literal

from jhf_ref.files import junit
from proofs_check.claims.standing import FURTHER, PROVED_CLAIMS
from proofs_check.language.case import ExactCase
from proofs_check.language.claim import Claim
from proofs_check.reports import words
from proofs_check.results import Audit, Check, ClaimResult, Run

FORMAT = 1
_OUTCOMES: dict[str, Literal["failure", "skipped"]] = {
    "failed": "failure",
    "undecided": "failure",
    "not-applicable": "skipped",
}


def as_json(run: Run) -> str:
    report = {"format": FORMAT, "passed": run.passed, "claims": list(map(_claim, run.results))}
    routes = run.routes and [asdict(route) for route in run.routes.results]
    report |= _present(stopped=run.stopped, routes=routes, coq=run.audit and _audit(run.audit))
    return json.dumps(report, indent=1) + "\n"


def _audit(audit: Audit) -> dict[str, Any]:
    proved = {"claims": PROVED_CLAIMS, "further": FURTHER}
    return {"version": audit.version, **_check(audit.check), **proved}


def _claim(result: ClaimResult) -> dict[str, Any]:
    return {
        "id": result.claim.id,
        "statement": result.claim.text,
        "hypotheses": [hypothesis.text for hypothesis in result.claim.assuming],
        "verdict": result.verdict,
        "proved": result.is_proved,
        "checks": list(map(_check, result.checks)),
        **_present(
            erratum=_erratum(result.claim),
            reasons=result.inapplicable,
            left_out=list(map(_check, result.left_out)),
            replay=result.replay,
        ),
    }


def _erratum(claim: Claim) -> dict[str, Any]:
    if claim.erratum is None:
        return {}
    return {
        "kind": "typo" if claim.erratum.fault.is_typo else "false-statement",
        "fault": claim.erratum.fault.value,
        "printed": claim.erratum.printed,
        "corrected": claim.text,
        "counterexample": _case(claim.erratum.counterexample),
        "reading": claim.erratum.reading,
    }


def _check(check: Check) -> dict[str, Any]:
    counted = {} if check.instances is None else {"instances": check.instances}
    extra = _present(
        largest=check.largest,
        largest_drawn=check.real_data and max(check.sizes),
        detail=check.detail,
        case=check.failing_case and _case(check.failing_case),
        cites=check.cites,
        trusts=check.trusts,
    )
    return {"kind": check.kind, "passed": check.passed, **counted, **extra}


def _case(case: ExactCase) -> Any:
    return json.loads(case.to_json())


def _present(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}


def as_junit(run: Run) -> str:
    cases = list(map(_test_case, run.results))
    if routes := run.routes:
        share = routes.seconds / len(routes.results)
        for each in routes.results:
            outcome = _OUTCOMES.get(each.status) or "passed"
            cases.append(junit.JunitCase("routes", each.route, share, outcome, each.detail))
    if audit := run.audit:
        outcome = _OUTCOMES.get(audit.check.status) or "passed"
        cases.append(junit.JunitCase("coq", "audit", audit.seconds, outcome, words.audit(audit)))
    return junit.as_junit("proofs-check", cases)


def _test_case(result: ClaimResult) -> junit.JunitCase:
    outcome = _OUTCOMES.get(result.verdict) or "passed"
    why = words.one_line(result), "\n".join(words.trouble(result))
    return junit.JunitCase("proofs_check", result.claim.id, result.seconds, outcome, *why)
