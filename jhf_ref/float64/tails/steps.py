"""Each step of a recipe, with its tail resolved. A fit that has no tail is returned as it is."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from jhf_ref.float64.equations import JointEquations
from jhf_ref.float64.linalg.arrays import largest
from jhf_ref.float64.linalg.wide import Wide, wide_averages
from jhf_ref.float64.scaled_graph import LARGEST_PENALTY
from jhf_ref.float64.system import NEAR_UNDERFLOW, Route, Solution, System
from jhf_ref.float64.tails import doubt
from jhf_ref.float64.tails.leaky import Leaky
from jhf_ref.float64.tails.sweep import Swept, sweep
from jhf_ref.validation import Array

# From a first solution, the step's input, and the mask of the unresolved vertices, to a better one.
_Finish = Callable[[Wide, Wide, Array], Swept]

_ABOVE_CAPPED_PENALTY = 2.0**-150  # A capped γ is 2²⁰⁰ times any weight, and moves what is smaller.


def extended(
    system: System, x: Solution, tether: float | None, leak: float, found: Solution
) -> Solution:
    """`found` has Δf + leak·f = 0 on U. On L that equals tether·(x − f), or else f is x."""

    def finish(first: Wide, given: Wide, pending: Array) -> Swept:
        equations = Leaky.extension(system.graph, system.is_labeled, tether, leak)
        share = Wide.of(system.is_labeled[:, None].astype(float))
        if tether is not None:
            share = share * Wide.of(tether * equations.graph.scale) / equations.weight
        return equations.finish(first, share * given, pending)

    return _resolved(system, x, found, finish, decays=leak > 0)


def diffused(system: System, x: Solution, alpha: float, found: Solution) -> Solution:
    """`found` is the f with f = αD^-½·W·D^-½·f + (1 − α)x."""

    def finish(first: Wide, given: Wide, pending: Array) -> Swept:
        equations = Leaky.diffusion(system.graph.W, alpha, directed=system.directed)
        return equations.finish(first, Wide.of(1 - alpha) * given, pending, system.read)

    return _resolved(system, x, found, finish, decays=True)


def joint(system: System, gamma: float, found: Solution) -> Solution:
    """`found` has the f and Y of Proposition 12."""
    found = replace(found, correct=None)  # A path of fits would otherwise keep a factor for each γ.
    labels = Solution(Route.AVERAGE, system.Y(0.0), 0.0)
    if found.route == Route.AVERAGE:
        return averaged(system, labels, found, decays=True)
    if found.route == Route.PSEUDOINVERSE:  # No window of a singular H need have a solution.
        return found
    if doubt.rests_on_cancellation(system, found):
        found = replace(found, has_classes=False)
    if gamma * system.graph.scale > LARGEST_PENALTY:
        found = replace(found, underflow=_ABOVE_CAPPED_PENALTY)

    def finish(first: Wide, _: Wide, pending: Array) -> Swept:
        graph = system.graph.sparse(math.frexp(gamma)[1])
        free = pending & ~system.is_labeled
        penalty = np.full((system.n, 1), gamma * graph.scale)
        equations = JointEquations(graph, free[:, None], penalty)
        no_source = Wide.of(np.zeros(first.mantissa.shape))
        return sweep(equations, first, no_source, system.read)

    Y = _resolved(system, labels, found.response(), finish, decays=gamma > 0, fit=found)
    if Y.wide is None:
        return found
    floor = doubt.resolved_above(found)
    has_classes = found.has_classes and Y.has_classes
    found = replace(found, Y=Y.f, Y_error=Y.error, wide_Y=Y.wide, has_classes=has_classes)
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
    is_small = np.zeros(system.n, dtype=bool)
    for group in doubt.groups_of(system, decays):
        is_small |= np.abs(group.scores(found.f)).max(axis=1) < floor
    if not is_small.any():
        return found
    weights = system.graph.W if over is None else system.graph.W[:, over]
    given = x.scores() if over is None else x.scores()[over]
    with np.errstate(over="ignore"):
        has_terms = weights @ given.mantissa.any(axis=1).astype(float) > 0
    f = Wide.of(found.f)
    f[is_small] = Wide.of(0.0)
    rows = np.flatnonzero(is_small & has_terms)
    if rows.size:
        f[rows] = wide_averages(weights[rows], given)
    return _replaced(found, f)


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
    groups = doubt.groups_of(system, decays)
    groups = [group for group in groups if doubt.is_in_doubt(system, group, found, fit or found)]
    if not groups:
        return found
    given = x.scores()
    f = Wide.of(found.f)
    is_sure = x.has_classes
    for group in groups:
        first = f[:, group.columns].shifted(group.shift)
        scores = first.floats()
        pending = np.abs(scores).max(axis=1) < doubt.resolved_above(found)
        swept = finish(first, given[:, group.columns].shifted(group.shift), pending)
        # Where a sweep leaves the first solution's error bar, it has failed.
        strays = ~(np.abs(swept.Y.floats() - scores).max(axis=1) <= 2 * found.error)
        swept.Y[strays] = first[strays]
        f[:, group.columns] = swept.Y.shifted(-group.shift)
        is_sure = is_sure and swept.is_sure and not strays.any()
    return replace(_replaced(found, f), has_classes=is_sure)


def _replaced(found: Solution, f: Wide) -> Solution:
    """The error grows by as much as the fit has moved."""
    rounded = f.floats()
    moved = largest(np.nan_to_num(rounded - found.f))
    return replace(found, f=rounded, error=found.error + moved, wide=f)
