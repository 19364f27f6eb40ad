"""The certified answer to a case on a graph of any size."""

from typing import NamedTuple

import numpy as np

import jhf_ref
from jhf_ref.float64.limits import dense_if_small
from jhf_ref.methods import Estimator
from jhf_ref.oracle.vectors.operations import Input
from jhf_ref.problem import Problem
from jhf_ref.trusted.codings import Coding, codings_in
from jhf_ref.trusted.tolerance import scales
from jhf_ref.validation import Array

_AIM = 1e-11  # of the labels' scale
_SHARE_ERROR = 2.0**-24  # of the total score; a tie is at least 16 times as wide
_LEAST_TOTAL = 2.0**-900  # A smaller one is raised to this, and f with it, so that neither is lost.


class Truth(NamedTuple):
    """The outputs, and a bound on the error of f at each vertex or at all.

    f has a column for each response, even if there is one. If classes are to be graded, `totals`
    has each vertex's total score over the largest label, or NaN where it has no class.
    """

    outputs: dict[str, Array]
    radius: Array | float
    totals: Array | None = None


def proved(problem: Problem, estimator: Estimator) -> Truth:
    """By the certifier, which works on any graph."""
    from jhf_ref import certify  # brings in sympy, which the stored tiers do not need

    true = certify.Certifier(dense_if_small(problem), estimator).enclose(_AIM * scales(problem)).f
    # A radius includes the rounding of its entry, which the grading allows for in any case.
    radius = true.radius - 0.6 * np.spacing(np.abs(np.nan_to_num(true.middle)))
    return Truth({"f": true.middle}, radius)


def far_classes(problem: Problem, estimator: Estimator) -> Coding | None:
    """The classes that `verify` reads, if scores within their tolerance may fail to show them.

    They are the signs of a lone response, in all components or in some, or the largest of several.
    """
    for coding in codings_in(problem.Y_L, estimator.decays, problem.component[problem.labeled]):
        if coding.total is None and coding.values.shape[1] == problem.Y_L.shape[1]:
            return coding
    return None


def with_far_classes(truth: Truth, problem: Problem, estimator: Estimator) -> Truth | None:
    """With an f whose share of the total is right at every vertex; None if that is not proved."""
    from jhf_ref import certify

    coding = far_classes(problem, estimator)
    assert coding
    assert coding.indicators is not None
    rivals = coding.rivals(coding.values)[0]
    lead = rivals[0] - rivals[1]  # in a response, for a lead of 1 in the scores
    size = np.abs(problem.Y_L).max()
    mantissa, exponent = np.frexp(size)
    f = truth.outputs["f"].copy()
    radius = np.broadcast_to(truth.radius, f.shape).max(axis=1)
    totals = np.full(problem.n, np.nan)
    is_open = ~np.isnan(f[:, 0])
    if coding.components is not None:
        is_open &= np.isin(problem.component, coding.components)
    certifier = certify.Certifier(dense_if_small(problem), estimator)
    for found in certifier.ever_closer(coding.indicators, is_open):
        total = np.abs(found.f.middle.sum(axis=1))
        is_known = is_open & (found.f.radius.sum(axis=1) <= _SHARE_ERROR * total)
        rows = np.flatnonzero(is_known & (total != 0))
        scores = found.f[rows]
        true_total = np.ldexp(lead * total[rows] / mantissa, scores.exponent[:, 0] - exponent)
        totals[rows] = np.maximum(true_total, _LEAST_TOTAL)
        shares = (scores.middle / total[rows, None]) @ (coding.values / lead)
        # Where the first enclosure has the share as well, its f stays, since it is the closer.
        is_rough = radius[rows] > _SHARE_ERROR * totals[rows] * size
        f[rows[is_rough]] = (shares * totals[rows, None] * size)[is_rough]
        f[is_known & (total == 0)] = 0
        is_open = is_open & ~is_known
        if not is_open.any():
            return Truth({"f": f}, truth.radius, totals)
    return None


def lifted(base: Input, original: Array, estimator: Estimator) -> Truth:
    """The certified answer on a small graph, repeated on the copies of each vertex."""
    y = base.problem().y
    fit = estimator.fit(jhf_ref.reference, base.weights, y, digits=20)
    f = np.array(fit.f, dtype=float)[original]
    Y = np.array(fit.y, dtype=float)[original]
    radius = float(fit.radius) + float(np.spacing(np.nanmax(abs(np.append(f, Y)))))
    return Truth({"f": f, "y_u": Y[np.isnan(y[original, 0])]}, radius)
