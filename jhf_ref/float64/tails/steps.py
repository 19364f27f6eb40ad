"""Each step of a recipe, with its tail resolved. A fit that has no tail is returned as it is."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from jhf_ref.float64.linalg.arrays import row_sizes
from jhf_ref.float64.linalg.wide import ZERO, Wide, wide_averages
from jhf_ref.float64.scaled_graph import LARGEST_PENALTY
from jhf_ref.float64.system import NEAR_UNDERFLOW, Route, Solution, System
from jhf_ref.float64.tails import cancellation, doubt
from jhf_ref.float64.tails.leaky import Leaky
from jhf_ref.float64.tails.sweep import Swept
from jhf_ref.validation import Array

# From a first solution, the step's input, and the mask of the unresolved vertices, to a better one.
_Finish = Callable[[Wide, Wide, Array], Swept]

_ABOVE_CAPPED_PENALTY = 2.0**-150  # A capped γ is 2²⁰⁰ times any weight, and moves what is smaller.


def extended(
    system: System, x: Solution, tether: float | None, leak: float, found: Solution
) -> Solution:
    """`found` has Δf + leak·f = 0 on U. On L that equals tether·(x − f), or else f is x."""
    found = replace(found, correct=None)  # The next step would otherwise hold two factors.

    def finish(first: Wide, given: Wide, pending: Array) -> Swept:
        leaky = Leaky.extension(system.graph, system.is_labeled, tether, leak)
        share = Wide.of(system.is_labeled[:, None].astype(float))
        if tether is not None:
            share = share * Wide.of(tether * leaky.equations.graph.scale) / leaky.weight
        return leaky.finish(first, share * given, pending)

    return _resolved(system, x, found, finish, decays=leak > 0)


def diffused(system: System, x: Solution, alpha: float, found: Solution) -> Solution:
    """`found` is the f with f = αD^-½·W·D^-½·f + (1 − α)x."""

    def finish(first: Wide, given: Wide, pending: Array) -> Swept:
        leaky = Leaky.diffusion(system.graph.W, alpha, directed=system.directed)
        return leaky.finish(first, Wide.of(1 - alpha) * given, pending, system.read)

    return _resolved(system, x, found, finish, decays=True)


def joint(system: System, gamma: float, found: Solution) -> Solution:
    """`found` has the f and Y of Proposition 12."""
    found = replace(found, correct=None)  # A path of fits would otherwise keep a factor for each γ.
    labels = Solution(Route.AVERAGE, system.Y(0.0), 0.0)
    if found.route == Route.AVERAGE:
        return averaged(system, labels, found, decays=True, floor=system.least_resolved)
    if found.route == Route.PSEUDOINVERSE:  # No window of a singular H need have a solution.
        return found
    if cancellation.needs_exact_entries(system, found):
        found = replace(found, least_resolved=math.inf)
    elif gamma * system.graph.scale > LARGEST_PENALTY:
        found = replace(found, least_resolved=_ABOVE_CAPPED_PENALTY)

    def finish(first: Wide, given: Wide, pending: Array) -> Swept:
        leaky = Leaky.joint(system.graph, system.is_labeled, gamma)
        return leaky.finish(first, given, pending, system.read)

    Y = _resolved(system, labels, found.response(), finish, decays=gamma > 0, fit=found)
    has_classes = Y.has_classes and not cancellation.loses_a_leading_term(system, gamma, Y)
    found = replace(found, has_classes=has_classes)
    if Y.wide is None:
        return found
    floor = doubt.resolved_above(system, found)
    found = replace(found, Y=Y.f, Y_error=Y.error, wide_Y=Y.wide)
    return averaged(system, Y, found, decays=gamma > 0, floor=floor)


def averaged(
    system: System,
    x: Solution,
    found: Solution,
    *,
    over: Array | None = None,
    decays: bool = False,
    floor: float = NEAR_UNDERFLOW,
) -> Solution:
    """`found` is the average of x over each vertex's neighbors, or those of them in `over`.

    It is redone below `floor`.
    """
    redone = {}
    for group in doubt.groups_of(system, decays):
        sizes = row_sizes(group.scores(found.f))[:, 0]
        if not (sizes < floor).any():
            continue
        weights = system.graph.W if over is None else system.graph.W[:, over]
        given = group.wide(x) if over is None else group.wide(x.at(over), over)
        with np.errstate(over="ignore"):
            has_terms = weights @ (given.exponent[:, 0] > ZERO).astype(float) > 0
        rows = np.flatnonzero((sizes < floor) & (has_terms | (sizes > 0)))
        if rows.size:
            redone[group] = f = group.wide(found)
            f[rows] = wide_averages(weights[rows], given)
    return _replaced(found, redone)


def _resolved(
    system: System,
    x: Solution,
    found: Solution,
    finish: _Finish,
    *,
    decays: bool,
    fit: Solution | None = None,
) -> Solution:
    """Finish each group of responses in doubt. Classes are read from `fit`, or else `found`."""
    if not found.error < math.inf:
        return found
    redone = {}
    is_sure = x.has_classes
    for group in doubt.groups_of(system, decays):
        if not doubt.is_in_doubt(system, group, found, fit or found):
            continue
        first = group.wide(found)
        scores = group.scores(found.f)
        pending = row_sizes(scores)[:, 0] < doubt.resolved_above(system, found)
        swept = finish(first, group.wide(x), pending)
        # Where a sweep leaves the first solution's error bar, it has failed.
        strays = ~(row_sizes(swept.Y.floats() - scores)[:, 0] <= 2 * found.error)
        swept.Y[strays] = first[strays]
        redone[group] = swept.Y
        is_sure = is_sure and swept.is_sure and not strays.any()
    return replace(_replaced(found, redone), has_classes=is_sure) if redone else found


def _replaced(found: Solution, redone: dict[doubt.Group, Wide]) -> Solution:
    """With new scores for some groups. The error grows by as much as the fit has moved."""
    if not redone:
        return found
    parts = [(group.columns, scores.shifted(-group.shift)) for group, scores in redone.items()]
    _, f = parts[0]
    if f.mantissa.shape != found.f.shape:
        f = Wide.of(found.f)
        for columns, part in parts:
            f[:, columns] = part
    rounded = f.floats()
    moved = np.nanmax(row_sizes(rounded - found.f))
    return replace(found, f=rounded, error=found.error + float(moved), wide=f)
