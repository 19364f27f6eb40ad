"""From an enclosure of the true fit to the verdict on an answer's scores or classes."""

import logging
from typing import Any, Unpack

import numpy as np

from jhf_ref.certificates import Judged, Question
from jhf_ref.certify import Certifier
from jhf_ref.diagnosis.evidence import likely_cause, likely_cause_of_classes
from jhf_ref.methods.declared import Keywords
from jhf_ref.oracle.options import Precision
from jhf_ref.trusted.codings import Coding, codings_in
from jhf_ref.trusted.rounding import check_processor
from jhf_ref.trusted.verdict import Verdict, verdict_on, verdict_on_all
from jhf_ref.validation import Array
from jhf_ref.verification.classes import ClassJudge, Standing
from jhf_ref.verification.inputs import checked_request, given_classes, given_scores
from jhf_ref.verification.precision import check_precision, tolerance_in
from jhf_ref.verification.report import ROUGH, WORST, Miss, ResponseError, Verification
from jhf_ref.verification.scores import AIM, judge_scores

_UNRESOLVED = "some scores are too small, or too near a tie's limit, to be resolved"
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
    precision: Precision = "float64",
    scores_only: bool = False,
    **parameters: Unpack[Keywords],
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
        absolute label, or its labels' spread if that is less, in each connected component.
    precision : {"float64", "float32"}
        With "float32" the tolerance is raised to the round-off of a sound solver in single
        precision on this graph, but not past 1e-4.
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
    NotCertifiedError
        If the processor flushes subnormal numbers to zero.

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
    check_processor()
    estimator, tolerance = checked_request(method, gamma, tolerance, parameters)
    check_precision(precision)
    _log.info("checking the input")
    given = given_scores(W, y, f, estimator)
    problem = given.problem
    tolerance = tolerance_in(precision, tolerance, problem, estimator)
    certifier = Certifier(problem, estimator)
    scores = judge_scores(certifier, given, tolerance)

    do_classes_count = not scores_only and scores.verdict != "wrong"
    has_class = scores.graded.all(axis=1) & ~problem.unreachable
    judge = ClassJudge(certifier, scores.true, has_class, tolerance, is_thorough=do_classes_count)
    codings = codings_in(problem.Y_L, estimator.decays, problem.component[problem.labeled])
    standings = [judge.standing(coding, coding.picked(given.unrounded)) for coding in codings]
    on_classes = _verdict_on_classes(standings) if do_classes_count else "right"
    verdict = verdict_on_all([scores.verdict, on_classes])

    shown = scores.shown()
    lost = np.zeros(shown.shape)  # how far from its level each response with a changed class is
    changed = np.zeros(problem.n, dtype=bool)
    undecided = np.zeros(problem.n, dtype=bool)
    for coding, standing in zip(codings, standings, strict=True):
        own = shown[:, coding.responses]
        is_sharper = standing.f != scores.true.f.middle[:, coding.responses]
        own[is_sharper] = standing.f[is_sharper]
        rows = standing.changed
        lost[rows, coding.responses] = np.abs(standing.f[rows] - coding.level)
        changed |= standing.changed
        undecided |= standing.undecided

    reason = None
    worst: tuple[Miss, ...] = ()
    if scores.verdict == "wrong":
        reason = "scores"
        worst = _worst(scores.misses(), given.answer, shown)
    elif on_classes == "wrong":
        reason = "classes"
        worst = _worst(lost, given.answer, shown)
    obstacles = scores.true.obstacles
    cause = None
    if reason and not obstacles:
        _log.info("looking for the cause")
        cause = likely_cause(problem, estimator, given.answer, scores.true.f.middle)
    if on_classes == "undecided":
        obstacles = obstacles or (_UNRESOLVED,)
    judged: Judged = "scores and classes" if do_classes_count else "scores"
    question = Question(problem, estimator, tolerance, judged, given.unrounded.copy())
    return Verification(
        verdict=verdict,
        scores_verdict=scores.verdict,
        reason=reason,
        responses=scores.responses(),
        graded=int(scores.graded.sum()),
        entries=scores.graded.size,
        changed_classes=int(changed.sum()) if codings else None,
        undecided_classes=int((undecided & ~changed).sum()) if codings else None,
        lost_below=float(lost.max()) if reason == "classes" else None,
        chance_of_error=max([scores.true.chance, *(each.chance for each in standings)]),
        obstacles=obstacles,
        directed=problem.directed,
        f=problem.shaped_like_y(shown),
        worst=worst,
        cause=cause,
        input_hash=question.input_hash(),
        _question=question,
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
    precision: Precision = "float64",
    **parameters: Unpack[Keywords],
) -> Verification:
    """Prove whether each predicted class is the one whose indicator gets the largest score.

    Parameters
    ----------
    W, gamma, method, precision, **parameters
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
    NotCertifiedError
        If the processor flushes subnormal numbers to zero.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> W, labels = [[0, 1, 0], [1, 0, 3], [0, 3, 0]], ["cat", None, "dog"]
    >>> jhf.verify_classes(W, labels, ["cat", "dog", "dog"], method="clamped").verdict
    'right'
    >>> jhf.verify_classes(W, labels, ["cat", "cat", "dog"], method="clamped").worst
    (Miss(vertex=1, response=0, given='cat', true='dog'),)
    """
    check_processor()
    estimator, tolerance = checked_request(method, gamma, tolerance, parameters)
    check_precision(precision)
    _log.info("checking the input")
    given = given_classes(W, labels, predicted, estimator)
    problem = given.problem
    tolerance = tolerance_in(precision, tolerance, problem, estimator)
    coding = Coding(slice(None), problem.Y_L, np.eye(len(given.classes)), total=None)
    tie = max(tolerance, coding.least_tie)
    certifier = Certifier(problem, estimator)
    true = certifier.enclose(min(AIM, tie / 64), tie / 8)
    graded = ~np.isnan(true.f.middle[:, 0]) & ~problem.unreachable
    standing = ClassJudge(certifier, true, graded, tolerance).standing(coding, given.picked)
    verdict = _verdict_on_classes([standing])

    low, high = standing.shares
    changed = int(standing.changed.sum())
    furthest = np.argsort(-low, kind="stable")[: min(WORST, changed)].tolist()
    worst = [Miss(i, 0, given.answer[i], given.classes[standing.f[i].argmax()]) for i in furthest]
    cause = likely_cause_of_classes(problem, estimator, given.picked, graded) if changed else None
    obstacles = true.obstacles
    if verdict == "undecided":
        obstacles = obstacles or (_UNRESOLVED,)
    question = Question(problem, estimator, tolerance, "classes", given.numbers, given.classes)
    return Verification(
        verdict=verdict,
        scores_verdict=None,
        reason="classes" if changed else None,
        responses=(ResponseError(float(low.max()), float(high.max()), tie),),
        graded=int(graded.sum()),
        entries=problem.n,
        changed_classes=changed,
        undecided_classes=int(standing.undecided.sum()),
        lost_below=None,
        chance_of_error=standing.chance,
        obstacles=obstacles,
        directed=problem.directed,
        f=np.where(true.f.radius <= ROUGH, standing.f, np.nan),
        worst=tuple(worst),
        cause=cause,
        classes=given.classes,
        input_hash=question.input_hash(),
        _question=question,
    )


def _verdict_on_classes(standings: list[Standing]) -> Verdict:
    return verdict_on_all([verdict_on(each.shares, each.tie) for each in standings])


def _worst(misses: Array, given: Array, true: Array) -> tuple[Miss, ...]:
    """The entries with the largest `misses`."""
    misses = np.nan_to_num(misses)
    order = np.argsort(-misses, axis=None, kind="stable")[: min(WORST, np.count_nonzero(misses))]
    places = zip(*np.unravel_index(order, given.shape), strict=True)
    return tuple(Miss(int(i), int(j), float(given[i, j]), float(true[i, j])) for i, j in places)
