"""Print the table of docs/scoreboard.md: python docs/adapters/peers/scoreboard.py [TIER ...]"""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np

from jhf_ref import oracle

OP = "clamped_harmonic"
HERE = Path(__file__).parent
JHF = Path(sys.executable).with_name("jhf")
ENTRANTS = [
    ("sklearn", {}),
    ("sklearn", {"tol": 1e-15, "max_iter": 100_000}),
    ("graphlearning", {}),
    ("graphlearning", {"tol": 1e-15}),
    ("sknetwork", {}),
    ("sknetwork", {"n_iter": 10_000}),
    ("networkx", {}),
    ("networkx", {"max_iter": 1000}),
]
# On so many vertices the tightest settings above take too long, and NetworkX too much memory.
ENTRANTS_ON_LARGE = [
    ("sklearn", {}),
    ("sklearn", {"tol": 1e-9, "max_iter": 3000}),
    ("graphlearning", {}),
    ("graphlearning", {"tol": 1e-11}),
]


def fits(command, cases):
    """The program's name, and its f for each case: NaN where it gave no number."""
    requests = [{"op": "hello", "protocol": 1}]
    requests += [{"id": case.id, "op": OP, "input": case.input.given()} for case in cases]
    text = "".join(json.dumps(request) + "\n" for request in requests)
    run = subprocess.run(command, input=text, text=True, capture_output=True)
    if run.returncode:
        sys.exit(run.stderr)
    hello, *replies = map(json.loads, run.stdout.splitlines())
    return hello["name"], [
        np.array(reply["result"]["f"] if "result" in reply else [None] * case.input.size, float)
        for case, reply in zip(cases, replies, strict=True)
    ]


def passes(case, f):
    try:
        oracle.check(case, lambda **_: f)
    except AssertionError:
        return False
    return True


def error(case, f):
    """Relative to the largest label; infinite if a number is missing."""
    worst = abs(f - case.expected["f"].array()).max() / np.abs(case.input.y).max()
    return np.inf if np.isnan(worst) else worst


def agreements(case, f):
    """For each unlabeled vertex of a two-class case, whether its class is right. Ties are out."""
    values, expected = np.unique(case.input.y), case.expected["f"]
    if len(values) != 2:
        return []
    right, got = (np.delete(x, case.input.labeled) - values.mean() for x in (expected.array(), f))
    return (np.sign(got) == np.sign(right))[abs(right) > expected.tolerance]


def scores(cases, fs, *, classes_only):
    pairs = list(zip(cases, fs, strict=True))
    agreed = np.concatenate([agreements(*pair) for pair in pairs])
    classes = f"{int(agreed.sum())}/{len(agreed)}"
    if classes_only:
        return ["", "", "", classes]
    errors = [error(*pair) for pair in pairs]
    passed = f"{sum(passes(*pair) for pair in pairs)}/{len(pairs)}"
    return [passed, f"{np.median(errors):.0e}", f"{max(errors):.0e}", classes]


def rows(tier):
    cases = [
        case for case in oracle.cases(tier, op=OP) if "/dense-" not in case.id or tier != "large"
    ]
    for library, settings in ENTRANTS_ON_LARGE if tier == "large" else ENTRANTS:
        adapter = [sys.executable, HERE / f"with_{library}.py", json.dumps(settings)]
        name, fs = fits(adapter, cases)
        shown = ", ".join(f"`{key}={value:g}`" for key, value in settings.items()) or "defaults"
        yield [name, shown, *scores(cases, fs, classes_only=library == "networkx")]
    name, fs = fits([JHF, "oracle", "serve"], cases)
    yield [name, "defaults", *scores(cases, fs, classes_only=False)]


if __name__ == "__main__":
    print("| tier | library | settings | passed | median error | worst error | right classes |")
    print("|---|---|---|--:|--:|--:|--:|")
    for tier in sys.argv[1:] or ["core", "hard", "real", "large"]:
        for row in rows(tier):
            print(f"| {tier} | {' | '.join(row)} |", flush=True)
