"""The certified answer to a case on a graph of any size."""

from typing import NamedTuple

import numpy as np

import jhf_ref
from jhf_ref.methods import Estimator
from jhf_ref.oracle.vectors.operations import Input
from jhf_ref.trusted.codings import sign_coding
from jhf_ref.trusted.tolerance import scales
from jhf_ref.validation import Array

_AIM = 1e-11  # of the labels' scale
_SHARE_ERROR = 2.0**-24  # of the total score; a tie is at least 16 times as wide
_LEAST_TOTAL = 2.0**-900  # A smaller one is raised to this, and f with it, so that neither is lost.


class Truth(NamedTuple):
    """The outputs, and a bound on the error of f at each vertex or at all.

    `totals` is the fit to the labels' sizes over the largest of them, if classes are to be graded.
    """

    outputs: dict[str, Array]
    radius: Array | float
    totals: Array | None = None


def proved(given: Input, estimator: Estimator) -> Truth:
    """By the certifier, which works on any graph."""
    from jhf_ref import certify  # brings in sympy, which the stored tiers do not need

    problem = certify.provable_problem(given.weights, given.responses())
    true = certify.Certifier(problem, estimator).enclose(_AIM * scales(problem)).f
    f = true.middle[:, 0]
    # A radius includes the rounding of its entry, which the grading allows for in any case.
    radius = true.radius[:, 0] - 0.6 * np.spacing(np.abs(np.nan_to_num(f)))
    return Truth({"f": f}, radius)


def has_far_classes(y: Array, estimator: Estimator) -> bool:
    """Whether the sign of f is a class, which a score within its tolerance may fail to show."""
    coding = sign_coding(y, 0, estimator.decays)
    return coding is not None and coding.total is None


def with_far_classes(truth: Truth, given: Input, estimator: Estimator) -> Truth | None:
    """With an f whose share of the total is right at every vertex; None if that is not proved."""
    from jhf_ref import certify

    problem = certify.provable_problem(given.weights, given.responses())
    y = problem.Y_L[:, 0]
    sides = np.column_stack([np.maximum(-y, 0), np.maximum(y, 0)])
    size = np.abs(y).max()
    certifier = certify.Certifier(problem, estimator)
    f = truth.outputs["f"].copy()
    totals = np.zeros(problem.n)
    is_open = ~np.isnan(f)
    for found in certifier.ever_closer(sides, is_open):
        middle = found.f.middle
        total = middle.sum(axis=1)
        is_known = is_open & (found.f.radius.sum(axis=1) <= _SHARE_ERROR * np.abs(total))
        rows = np.flatnonzero(is_known & (total != 0))
        share = (middle[rows, 1] - middle[rows, 0]) / np.abs(total[rows])
        mantissa, exponent = np.frexp(size)
        true_total = np.ldexp(total[rows] / mantissa, found.f[rows].exponent[:, 0] - exponent)
        totals[rows] = np.maximum(np.abs(true_total), _LEAST_TOTAL)
        # Where the first enclosure has the share as well, its f stays, since it is the closer.
        is_rough = np.broadcast_to(truth.radius, f.shape)[rows] > _SHARE_ERROR * totals[rows] * size
        f[rows[is_rough]] = (share * totals[rows] * size)[is_rough]
        f[is_known & (total == 0)] = 0
        is_open = is_open & ~is_known
        if not is_open.any():
            return Truth({"f": f}, truth.radius, totals)
    return None


def lifted(base: Input, original: Array, estimator: Estimator) -> Truth:
    """The certified answer on a small graph, repeated on the copies of each vertex."""
    y = base.responses()
    fit = estimator.fit(jhf_ref.reference, base.weights, y, digits=20)
    f = np.array(fit.f, dtype=float)[original]
    Y = np.array(fit.y, dtype=float)[original]
    radius = float(fit.radius) + float(np.spacing(np.nanmax(abs(np.append(f, Y)))))
    return Truth({"f": f, "y_u": Y[np.isnan(y[original])]}, radius)
