"""What a wrong answer is right for: the fit of a nearby problem, rescaled or not yet converged."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from jhf_ref.diagnosis import Finding, nearby
from jhf_ref.diagnosis.iterations import Run, is_conjugate_iterate, usual_runs
from jhf_ref.diagnosis.model import MOST_SOLVED_VERTICES
from jhf_ref.diagnosis.nearby import Posed
from jhf_ref.diagnosis.rescalings import Target, closest_order, plain_rescalings, rescalings
from jhf_ref.validation import Array

STOPPED_EARLY = Finding.of("stopped-early")
_MOST_WEIGHTS_SOLVED = 4e7  # in all the nearby problems of one answer
_SCORE_COST = 8  # With many responses, each score counts as so many weights.
_FEWEST_SOLVES = 2
_GROSS = 0.5  # an error, as a share of the true response's size
_NEARLY = 0.02  # the share of a gross error that may be left unexplained
_FEWEST_FOR_NEARLY = 30  # vertices
FEWEST_CHANGED = 5  # With fewer wrong classes, some cause often reproduces them by chance.
_MOST_MAGNIFIED = 8  # by a rescaling, of a change in an iterate
_TINY = np.finfo(float).tiny
_MOST_TIED = 0.25  # of the vertices; scores that tie everywhere would elect any classes
_TIE = 1e-9  # as a share of the largest score


def convention_behind(target: Target, asked: Posed | None) -> Finding | None:
    """The first that reproduces the answer. Without the problem, only rescalings are tried."""
    if not asked:
        return _rescaling_of(target.true, target, None)
    tried = []
    for posed, f in chain([(asked, target.true)], _fits(_proposals(asked, target), asked)):
        found = _rescaling_of(f, target, posed)
        if found:
            return found
        tried.append((posed, f))
    return _iterate_behind(target, asked) or _nearly_behind(target, tried)


def _iterate_behind(target: Target, asked: Posed) -> Finding | None:
    if target.overdetermines(1) and is_conjugate_iterate(asked, target):
        return STOPPED_EARLY
    steps = filter(None, (_step_of(run, target) for run in usual_runs(asked)))
    if len(asked.y) > MOST_SOLVED_VERTICES:
        return next(steps, None)
    # On a small graph an iterate may pass by the answer by chance, so a limit comes first.
    return min(steps, key=lambda x: ("stopped-early" in x.names, len(x.names)), default=None)


def _nearly_behind(target: Target, tried: list[tuple[Posed, Array]]) -> Finding | None:
    """A gross error may be a convention's, with a loose solver's on top of it."""
    if target.errors.max() < _GROSS or len(target.got) < _FEWEST_FOR_NEARLY:
        return None
    loose = replace(target, resemblance=_NEARLY)
    exact = (_rescaling_of(f, loose, posed) for posed, f in tried if not posed.unknowns)
    rest = f"Up to {_NEARLY:.0%} of the error has some other cause."
    return next((found.then(Finding((), (rest,))) for found in exact if found), None)


def _proposals(asked: Posed, target: Target) -> Iterator[Posed]:
    if target.has_unit_rows and asked.estimator.decays:
        yield asked  # Dividing a row by its sum shows digits that the true fit may lack.
    yield from nearby.at_fitted_values(asked, target)
    yield from _other_graphs(asked)
    yield from nearby.on_other_labels(asked)


def _other_graphs(asked: Posed) -> Iterator[Posed]:
    """On a large graph that is not PSD the joint fit is slow, so that is left to the slips."""
    if not asked.estimator.inverts_H or len(asked.y) <= MOST_SOLVED_VERTICES:
        yield from nearby.on_other_graphs(asked)


def _fits(proposals: Iterator[Posed], asked: Posed) -> Iterator[tuple[Posed, Array]]:
    """Those that are affordable and not refused, on the vertices that were asked about."""
    solves = max(
        _FEWEST_SOLVES, int(_MOST_WEIGHTS_SOLVED / max(asked.W.size, _SCORE_COST * asked.y.size))
    )
    for posed in islice(proposals, solves):
        f = posed.fit()
        if f is not None:
            yield posed, f[: len(asked.y)]


def _rescaling_of(f: Array, target: Target, posed: Posed | None) -> Finding | None:
    before = posed.finding if posed else Finding()
    unknowns = posed.unknowns if posed else 0
    degrees = posed.degrees[: len(f)] if posed else None
    for each in rescalings(f, target, degrees):
        found = before.then(each.finding)
        if not (found.names and target.is_met_by(each.f)):
            continue
        is_needed = target.overdetermines(each.unknowns, before=f)
        if is_needed and target.overdetermines(unknowns + each.unknowns):
            return found
    return None


def _step_of(run: Run, target: Target) -> Finding | None:
    """It has stopped early if an iterate gives the answer, and a later one does not.

    Most steps of a slow iteration are passed over, since they move far less than they miss by.
    """
    found = None
    examined = np.zeros(target.got.shape)
    miss = 0.0
    for F in run.iterates:
        unit = F / abs(F).max(axis=1 if target.has_unit_rows else 0, keepdims=True).clip(_TINY)
        if _MOST_MAGNIFIED * abs(unit - examined).max() < miss:
            continue
        examined = unit
        readings = list(plain_rescalings(F, target))
        met = [
            each.finding
            for each in readings
            if target.is_met_by(each.f) and target.overdetermines(each.unknowns + 1)
        ]
        miss = 0.0 if met else min(target.miss_of(each.f) for each in readings)
        if found and not met:
            return found.then(STOPPED_EARLY)
        if met and not (found and len(found.names) < len(run.finding.names + met[0].names)):
            found = run.finding.then(met[0])
    return found if run.finding.names else None


def convention_behind_classes(asked: Posed, picked: Array) -> Finding | None:
    """A cause whose scores are largest in the classes of the mask `picked`.

    Classes say little, so it must be part of every explanation that is found.
    """
    counts = picked[~asked.is_labeled & ~picked.all(axis=1)].sum(axis=0)
    if counts.sum() - counts.max() < FEWEST_CHANGED:  # Many causes give nearly all one class.
        return None
    true = asked.fit()
    if true is None or np.count_nonzero(~_votes(true, picked)) < FEWEST_CHANGED:
        return None
    proposals = chain(_other_graphs(asked), nearby.at_other_values(asked))
    found = [posed.finding for posed, f in _fits(proposals, asked) if _elects(f, picked)]
    by_class = {
        "permuted-columns": true[:, closest_order(1.0 * _leaders(true), 1.0 * picked)],
        "shifted": true - np.nanmean(true, axis=0),
        "scaled": true / np.nansum(true, axis=0),
    }
    found += [Finding.of(name) for name, f in by_class.items() if _elects(f, picked)]
    for run in usual_runs(asked):
        votes = [_elects(F, picked) for F in run.iterates]
        if any(votes):
            is_converged = votes[-1] and run.finding.names
            found.append(run.finding if is_converged else run.finding.then(STOPPED_EARLY))
    shared = [name for each in found[:1] for name in each.names]
    names = tuple(name for name in shared if all(name in each.names for each in found))
    return next((each for each in found if each.names == names), None)


def _elects(F: Array, picked: Array) -> bool:
    """The vertices that no score has reached must all get one class, as they do from `argmax`."""
    if not _votes(F, picked).all():
        return False
    is_reached = np.nan_to_num(F).any(axis=1)
    is_tied = is_reached & (_leaders(F).sum(axis=1) > 1)
    return bool(is_tied.mean() <= _MOST_TIED and picked[~is_reached].all(axis=0).any())


def _votes(F: Array, picked: Array) -> Array:
    """The mask of the vertices at which a picked class leads."""
    return np.asarray((picked & _leaders(F)).any(axis=1))


def _leaders(F: Array) -> Array:
    best = F.max(axis=1, keepdims=True)
    return np.asarray(~(F < best - _TIE * abs(best)))
