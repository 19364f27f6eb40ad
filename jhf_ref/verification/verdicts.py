"""From an enclosure of the true fit to the verdict on an answer's scores or classes."""

import logging
import math
import sys
from typing import Any

import numpy as np

from jhf_ref.certify import EnclosedFit, enclose, enclose_finely
from jhf_ref.certify.bounds.balls import EPSILON
from jhf_ref.certify.bounds.cuts import error_by_cuts
from jhf_ref.certify.proofs import FINEST
from jhf_ref.diagnosis.evidence import EXPLANATIONS, likely_cause
from jhf_ref.diagnosis.iterations import is_unconverged_vote
from jhf_ref.methods import Estimator
from jhf_ref.problem import Problem
from jhf_ref.tolerance import Classification, allowed_errors, scales
from jhf_ref.validation import Array
from jhf_ref.verification.inputs import checked_request, given_classes, given_scores
from jhf_ref.verification.report import ROUGH, WORST, Miss, ResponseError, Verdict, Verification

_AIM = 1e-10  # of a response's scale, unless the tolerance calls for more
_log = logging.getLogger(__name__)


@np.errstate(all="ignore")
def verify(
    W: Any,
    y: Any,
    f: Any,
    gamma: float = 0,
    *,
    method: str = "joint",
    tolerance: float = 1e-6,
    scores_only: bool = False,
    **parameters: float,
) -> Verification:
    """Prove whether `f` is the fit of the graph `W` to the labels `y`, to within a tolerance.

    Parameters
    ----------
    W, y, gamma
        As in `joint_harmonic`. The verdict is on the problem with their float64 values.
    f : array_like, shaped like `y`
        The answer to be judged, of any real type. Entries that no label determines are not
        graded, and NaN anywhere else is wrong.
    method : str
        The estimator that `f` should be, such as "clamped" or "soft".
    tolerance : float
        The error that is allowed in a response, as a share of its scale. That is its largest
        absolute label, or its labels' spread if that is less.
    scores_only : bool
        Where the labels are classes, an answer that changes one is wrong, even if its scores are
        within the tolerance. This judges the scores alone.
    **parameters
        The method's own, such as `eta` or `alpha`.

    Returns
    -------
    Verification
        Its `verdict` is "right", "wrong" or "undecided".

    Raises
    ------
    InvalidInputError, TooLargeError, NotUniqueError, NoMinimizerError
        As the estimator does.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> W, y = [[0, 1, 0], [1, 0, 3], [0, 3, 0]], [1, None, -1]
    >>> jhf.verify(W, y, [1, -0.5, -1], method="clamped").verdict
    'right'
    >>> report = jhf.verify(W, y, [1, -0.4, -1], method="clamped")
    >>> report.verdict, round(report.error_lower, 12), report.worst[0].vertex
    ('wrong', 0.1, 1)
    """
    estimator, tolerance = checked_request(method, gamma, tolerance, parameters)
    _log.info("checking the input")
    asked = given_scores(W, y, f, estimator)
    problem, given, rounding = asked.problem, asked.answer, asked.rounding
    allowed, scale = allowed_errors(problem.Y_L, tolerance), scales(problem.Y_L)
    aim = np.minimum(_AIM * scale, allowed / 16)
    for enough in (allowed / 8, aim):  # Only an answer near the limit needs the dearer proofs.
        true = enclose(problem, estimator, aim, enough)
        # Where no label reaches a fit may be 0. To say there that nothing is known is no error.
        graded = ~np.isnan(true.f) & ~(np.isnan(given) & problem.unreachable[:, None])
        low, high = _errors(given, true.f, true.radius + rounding, graded)
        lower, upper = low.max(axis=0), high.max(axis=0)
        if true.obstacles and estimator.method.is_harmonic and (lower <= allowed).all():
            cuts = error_by_cuts(problem.reachable_part, given[~problem.unreachable])
            lower = np.maximum(lower, cuts - rounding[graded].max() - EPSILON * cuts)
        is_right = (upper <= allowed).all() and upper.max() < math.inf
        verdict: Verdict = "right" if is_right else "undecided"
        verdict = "wrong" if (lower > allowed).any() else verdict
        is_sharp = (true.radius <= 2 * aim + EPSILON * scale).all()
        if verdict != "undecided" or true.obstacles or is_sharp:
            break

    changed, undecided = _classes(problem, estimator, given, true, graded, tolerance)
    misses = np.where(low > allowed, low / allowed, 0.0)
    reason = "scores" if verdict == "wrong" else None
    if changed is not None and changed.any() and not (reason or scores_only):
        verdict, reason, misses = "wrong", "classes", changed[:, None] * np.abs(given - true.f)
    cause = None
    if reason and not true.obstacles:
        _log.info("looking for the cause")
        cause = likely_cause(problem, estimator, given, true.f)
    shown = np.where(true.radius <= np.maximum(allowed, ROUGH * scale), true.f, np.nan)
    return Verification(
        verdict=verdict,
        reason=reason,
        responses=tuple(map(ResponseError, lower.tolist(), upper.tolist(), allowed.tolist())),
        graded=int(graded.sum()),
        entries=graded.size,
        changed_classes=None if changed is None else int(changed.sum()),
        undecided_classes=None if undecided is None else int(undecided.sum()),
        chance_of_error=true.chance,
        obstacles=true.obstacles,
        directed=problem.directed,
        f=problem.shaped_like_y(shown),
        worst=_worst(misses, given, shown) if reason else (),
        cause=cause,
    )


@np.errstate(all="ignore")
def verify_classes(
    W: Any,
    labels: Any,
    predicted: Any,
    gamma: float = 0,
    *,
    method: str = "joint",
    tolerance: float = 1e-6,
    **parameters: float,
) -> Verification:
    """Prove whether each predicted class is the one whose indicator gets the largest score.

    Parameters
    ----------
    W, gamma, method, **parameters
        As in `verify`.
    labels : array_like of shape (n,)
        Class names, with None or NaN at the unlabeled vertices.
    predicted : array_like of shape (n,)
        One class for each vertex. It is not graded where no label reaches.
    tolerance : float
        A class that trails the best by this share of the total score of all classes is tied with
        it, and so is right too.

    Returns
    -------
    Verification
        Its error is the largest share by which a predicted class trails, and its `f` holds the
        scores of `classes`.

    Raises
    ------
    InvalidInputError, TooLargeError, NotUniqueError, NoMinimizerError
        As the estimator does.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> W, labels = [[0, 1, 0], [1, 0, 3], [0, 3, 0]], ["cat", None, "dog"]
    >>> jhf.verify_classes(W, labels, ["cat", "dog", "dog"], method="clamped").verdict
    'right'
    >>> jhf.verify_classes(W, labels, ["cat", "cat", "dog"], method="clamped").worst
    (Miss(vertex=1, response=0, given='cat', true='dog'),)
    """
    estimator, tolerance = checked_request(method, gamma, tolerance, parameters)
    _log.info("checking the input")
    asked = given_classes(W, labels, predicted, estimator)
    problem, classes, answer, picked = asked.problem, asked.classes, asked.answer, asked.picked
    kind = Classification(slice(None), 0.0, 1.0)
    tie, ones = kind.tie(tolerance), np.ones(len(classes))

    for aim in (_AIM, FINEST):
        true = enclose(problem, estimator, min(aim, tie / 64) * ones, tie / 8 * ones)
        graded = ~np.isnan(true.f[:, 0]) & ~problem.unreachable
        low, high = _shares(kind, picked[graded], true.f[graded], true.radius[graded])
        changed, undecided = low > tie, (low <= tie) & (high > tie)
        if not undecided.any() or true.obstacles:
            break

    verdict: Verdict = "wrong" if changed.any() else "undecided" if undecided.any() else "right"
    vertices = np.flatnonzero(graded)[np.argsort(-low, kind="stable")][: min(WORST, changed.sum())]
    unresolved = ("some scores are too small, or too near the tolerance, to resolve",)
    cause = None
    if changed.any() and is_unconverged_vote(problem, estimator, picked | ~graded[:, None]):
        cause = "stopped-early", EXPLANATIONS["stopped-early"]
    return Verification(
        verdict=verdict,
        reason="classes" if changed.any() else None,
        responses=(ResponseError(float(low.max()), float(high.max()), tie),),
        graded=int(graded.sum()),
        entries=problem.n,
        changed_classes=int(changed.sum()),
        undecided_classes=int(undecided.sum()),
        chance_of_error=true.chance,
        obstacles=true.obstacles or unresolved * (verdict == "undecided"),
        directed=problem.directed,
        f=np.where(true.radius <= ROUGH, true.f, np.nan),
        worst=tuple(Miss(int(i), 0, answer[i], classes[true.f[i].argmax()]) for i in vertices),
        cause=cause,
        classes=classes,
    )


def _errors(given: Array, true: Array, radius: Array, graded: Array) -> tuple[Array, Array]:
    """Bounds from below and above on the error of each entry; 0 where it is not graded."""
    distance = np.abs(given - true)
    finite = np.minimum(distance, sys.float_info.max)
    # The margin covers the rounding of the subtraction above, and of these sums.
    margin = 2 * EPSILON * finite + 2 * EPSILON * radius
    low, high = np.fmax(finite - radius - margin, 0), distance + radius + margin
    low[~np.isfinite(given)] = high[~np.isfinite(given) | np.isnan(high)] = math.inf
    return np.where(graded, low, 0.0), np.where(graded, high, 0.0)


def _classes(
    problem: Problem,
    estimator: Estimator,
    given: Array,
    true: EnclosedFit,
    graded: Array,
    tolerance: float,
) -> tuple[Array, Array] | tuple[None, None]:
    """The masks of the vertices whose class is proved to change, and of those still in doubt."""
    if not (kinds := Classification.all_in(problem.Y_L)):
        return None, None
    asked = graded.all(axis=1) & ~problem.unreachable
    given, f, radius = given[asked], true.f[asked], true.radius[asked]
    totals: tuple[Any, Any] | None = (0.0, math.inf) if estimator.decays else None
    lags = (kind.lags(kind.picked(given), f, radius) for kind in kinds)
    if totals and not true.obstacles and any((each.middle > 0).any() for each in lags):
        _log.info("resolving the smallest scores")
        finer, total = enclose_finely(problem, estimator)
        f, radius = finer.f[asked], finer.radius[asked]
        size, doubt = np.abs(total.f[asked, 0]), 2 * total.radius[asked, 0]
        totals = np.maximum(size - doubt, 0), size + doubt
    verdicts = np.array([kind.judge(given, f, radius, tolerance, totals) for kind in kinds])
    changed, undecided = np.zeros((2, problem.n), bool)
    changed[asked] = verdicts[:, 0].any(axis=0)
    undecided[asked] = ~changed[asked] & ~verdicts[:, 1].all(axis=0)
    return changed, undecided


def _worst(misses: Array, given: Array, true: Array) -> tuple[Miss, ...]:
    misses = np.nan_to_num(misses)
    order = np.argsort(-misses, axis=None, kind="stable")[: min(WORST, np.count_nonzero(misses))]
    places = zip(*np.unravel_index(order, given.shape), strict=True)
    return tuple(Miss(int(i), int(j), float(given[i, j]), float(true[i, j])) for i, j in places)


def _shares(kind: Classification, picked: Array, f: Array, radius: Array) -> tuple[Array, Array]:
    """Bounds on the lag of each pick over the total score. What is no class lags without end."""
    low, high = np.zeros((2, len(f)))
    if f.shape[1] > 1:
        lags, total = kind.lags(picked, f, radius), np.abs(f.sum(axis=1))
        doubt = 2 * radius.sum(axis=1) + (f.shape[1] + 4) * EPSILON * np.abs(f).sum(axis=1)
        low = np.fmax(lags.low / (total + doubt), 0)
        high = np.where(lags.high <= 0, 0, lags.high / np.maximum(total - doubt, 0))
    low[~picked.any(axis=1)] = high[~picked.any(axis=1) | np.isnan(high)] = math.inf
    return low, high
