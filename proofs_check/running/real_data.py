"""A claim on two of the paper's data sets."""

from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np

from jhf_ref import float64
from jhf_ref.experiments import datasets
from jhf_ref.problem import Problem
from jhf_ref.validation import Array
from proofs_check.language.claim import Claim
from proofs_check.results import Check
from proofs_check.running.outcomes import check_on
from proofs_check.trials.judges import RefutedError, complaint
from proofs_check.trials.subjects import LargeSubject

_REAL_GAMMA = Fraction(1, 32)  # near the 0.04 that the paper reports for the thyroid data


def check_real_data(claim: Claim) -> Check:
    """The worst problem found, or else a pass that names the data sets which qualified."""
    try:
        data_sets = real_subjects()
    except Exception as error:
        return Check("float64", "failed", detail=complaint(error))
    sizes = {}
    hidden = None
    for name, subjects in data_sets.items():
        check = check_on(claim, "float64", subjects)
        if check is None:
            if claim.is_numbered:
                return Check("float64", "undecided", detail=f"the {name} data miss a hypothesis")
        elif check.passed:
            sizes[name] = check.largest
        else:
            problem = replace(check, detail=f"on the {name} data, {check.detail}")
            if not problem.is_hidden:
                return problem
            hidden = hidden or problem  # The next data set may still fail.
    return hidden or Check("float64", "passed", real_data=sizes)


@cache
def real_subjects() -> dict[str, list[LargeSubject]]:
    """Two of the paper's data sets at full size, each at γ = 0 and at one γ > 0."""
    moons = datasets.two_moons()
    thyroid = datasets.thyroid()
    every_eleventh = np.arange(0, len(thyroid.y), 11)
    return {
        "two moons": _on_points(moons.X, moons.bandwidth, moons.y, moons.labeled),
        "thyroid": _on_points(thyroid.standardized(), 0.5, thyroid.y, every_eleventh),
    }


def _on_points(X: Array, bandwidth: float, labels: Array, labeled: Array) -> list[LargeSubject]:
    W = float64.kernel_graph(X, bandwidth)
    by_definition = np.exp(-np.linalg.norm(X[:, None] - X, axis=2) / bandwidth)
    if not np.allclose(W, by_definition, rtol=1e-12, atol=0):
        raise RefutedError("the float64 path's kernel_graph is not exp(−d/λ)")
    y = np.full(len(labels), np.nan)
    y[labeled] = labels[labeled]
    return LargeSubject.at_gammas(Problem.of(W, y), [_REAL_GAMMA])
