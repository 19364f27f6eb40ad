"""Random steps of any size from one graph to another: in its weights, labels, γ or vertices."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from random import Random
from typing import Any, TypeAlias

import numpy as np

from jhf_ref.strategies.families import near_singular
from jhf_ref.validation import Array
from proofs_check.counterexamples import draws
from proofs_check.counterexamples.candidate import Candidate, as_shape, with_unit_diagonal
from proofs_check.language.symbols import Subset, Symbols

_NEARLY_ZERO = 2.0**-40  # for an eigenvalue of a shape
_LARGEST = 2.0**100  # for γ, a scale or a factor; more would only slow the rationals


@dataclass(frozen=True)
class _Step:
    """What a move may use: two distinct vertices, and a signed size."""

    random: Random
    i: int
    j: int
    size: float
    most_vertices: int


_Move: TypeAlias = Callable[[Candidate, _Step], Candidate]


def moved(random: Random, old: Candidate, most_vertices: int) -> Candidate:
    """A step that keeps the loops, factors and scale. A PSD shape mostly stays so."""
    return _take(_MOVES, random, old, most_vertices)


def reweighted(random: Random, old: Candidate) -> Candidate:
    """A step in the loops, the factors or the scale."""
    return _take(_REWEIGHTINGS, random, old, old.n)


def with_another_value(random: Random, old: Candidate, symbols: Symbols) -> Candidate:
    """One symbol is drawn afresh, or else moved a little."""
    name = random.choice(list(old.values))
    others = {other: value for other, value in old.values.items() if other != name}
    if isinstance(symbols[name], Subset) or random.random() < 0.2:
        point = replace(old.point(), given=others, turn=random.getrandbits(32))
        return replace(old, values=point.values(symbols))
    return replace(
        old, values=others | {name: _nudged(old.values[name], _step(random, old, old.n))}
    )


def _nudged(value: Any, step: _Step) -> Any:
    """It is scaled, or a number is rounded, or an entry is changed. A matrix stays symmetric."""
    entries = np.array(value, dtype=float)
    if entries.ndim == 0 and step.random.random() < 0.2:
        return Fraction(value).limit_denominator(step.random.choice([1, 10, 100, 1000]))
    if entries.ndim == 0:
        return Fraction(float(np.sign(entries) * _stretched(abs(entries), step)) or step.size)
    if step.random.random() < 0.2:
        return np.sign(entries) * _stretched(abs(entries), step)
    place = (step.i, step.random.choice([step.i, step.j, step.j]))[: entries.ndim]
    shifted = entries[place] + step.size * (abs(entries).max() or 1)
    entries[place] = entries[place[::-1]] = step.random.choice([0, shifted, shifted, shifted])
    return entries if entries.ndim == 1 else np.maximum(entries, 0)


def _take(moves: dict[_Move, int], random: Random, old: Candidate, most_vertices: int) -> Candidate:
    step = _step(random, old, most_vertices)
    return draws.pick(random, moves)(old, step)


def _step(random: Random, old: Candidate, most_vertices: int) -> _Step:
    i, j = random.sample(range(old.n), 2)
    return _Step(random, i, j, random.gauss() * 2 ** random.uniform(-7, 2), most_vertices)


def _change_gamma(old: Candidate, step: _Step) -> Candidate:
    if old.gamma and step.random.random() < 0.9:
        return replace(old, gamma=min(old.gamma * 4**step.size, _LARGEST))
    return replace(old, gamma=draws.gamma(step.random))


def _change_a_label(old: Candidate, step: _Step) -> Candidate:
    """One label or all that equal it; now and then all are scaled or shifted as well."""
    random = step.random
    y = old.y.copy()
    k = random.choice(np.flatnonzero(~np.isnan(y)).tolist())
    largest = np.nanmax(abs(y)) or 1
    shift = step.size * largest
    values = [y[k] + shift, 0, largest, -largest, -y[k]]
    changed = random.choice([k, k, y == y[k]])
    y[changed] = random.choices(values, weights=[3, 1, 1, 1, 1])[0]
    y = random.choices([y, y * 4**step.size, y + shift], weights=[6, 1, 1])[0]
    return replace(old, y=y)


def _label_or_unlabel(old: Candidate, step: _Step) -> Candidate:
    y = old.y.copy()
    labels = y[~np.isnan(y)]
    y[step.i] = step.random.choice([0, *labels, *-labels]) if np.isnan(y[step.i]) else np.nan
    return _unless_trivial(replace(old, y=y), old)


def _label_afresh(old: Candidate, step: _Step) -> Candidate:
    return replace(old, y=draws.labels(step.random, old.n))


def _drop_a_vertex(old: Candidate, step: _Step) -> Candidate:
    return _unless_trivial(old.on([k for k in range(old.n) if k != step.i]), old)


def _unless_trivial(new: Candidate, old: Candidate) -> Candidate:
    """A graph needs a labeled vertex and an unlabeled one."""
    return new if 0 < np.count_nonzero(np.isnan(new.y)) < new.n else old


def _copy_a_vertex(old: Candidate, step: _Step) -> Candidate:
    """The copies are joined to it and to each other, or not."""
    random = step.random
    wanted = random.choice([1, 1, 2, random.randint(1, old.n), 3 * old.n])
    count = min(wanted, step.most_vertices - old.n)
    grown = old.on([*range(old.n), *[step.i] * count])
    copies = [step.i, *range(old.n, grown.n)]
    weight = random.choice([0, 0, 1, random.random(), old.shape[step.i, step.j]])
    shape = grown.shape.copy()
    shape[np.ix_(copies, copies)] = weight
    return _reshaped(grown, shape, step)


def _copy_each_vertex(old: Candidate, step: _Step) -> Candidate:
    """Each becomes a cluster of equal points."""
    count = min(step.random.choice([2, 2, 5]), step.most_vertices // old.n)
    return old.on(np.repeat(range(old.n), count).tolist())


def _set_a_weight(old: Candidate, step: _Step) -> Candidate:
    random = step.random
    weight = random.choice([0, 0, 1, random.choice(old.shape[step.i]), random.random()])
    return _with_weight(old, weight, step)


def _shift_a_weight(old: Candidate, step: _Step) -> Candidate:
    return _with_weight(old, old.shape[step.i, step.j] + step.size / 4, step)


def _with_weight(old: Candidate, weight: float, step: _Step) -> Candidate:
    shape = old.shape.copy()
    shape[step.i, step.j] = shape[step.j, step.i] = weight
    return _reshaped(old, shape, step)


def _scale_equal_weights(old: Candidate, step: _Step) -> Candidate:
    """They move together, which keeps a symmetry."""
    shape = old.shape.copy()
    shape[shape == step.random.choice(shape[step.i])] *= 2**step.size
    return _reshaped(old, shape, step)


def _scale_a_block(old: Candidate, step: _Step) -> Candidate:
    block = np.outer(_some_vertices(old, step), _some_vertices(old, step))
    shape = old.shape.copy()
    shape[block | block.T] *= step.random.choice([0, 2**step.size, 2**step.size])
    return _reshaped(old, shape, step)


def _some_vertices(old: Candidate, step: _Step) -> Array:
    """The mask of L, of U, or of one vertex."""
    is_unlabeled = np.isnan(old.y)
    return np.asarray(step.random.choice([~is_unlabeled, is_unlabeled, np.arange(old.n) == step.i]))


def _jitter(old: Candidate, step: _Step) -> Candidate:
    noise = draws.generator(step.random).normal(size=old.shape.shape)
    return _reshaped(old, old.shape * 2 ** (step.size * noise / 4), step)


def _go_to_the_edge(old: Candidate, step: _Step) -> Candidate:
    """Of the PSD cone."""
    edges = old.shape - np.eye(old.n)
    if edges.max() <= 2.0**-60:
        return _lean(old, step)
    return _reshaped(old, near_singular(edges, 2 ** step.random.uniform(-24, 0)), step)


def _lean(old: Candidate, step: _Step) -> Candidate:
    """One Gram factor leans toward another. This congruence keeps the rank."""
    share = np.tanh(step.size) / 2
    shape = old.shape.copy()
    shape[step.i] += share * shape[step.j]
    shape[:, step.i] += share * shape[:, step.j]
    return _reshaped(old, with_unit_diagonal(shape), step)


def _reshaped(old: Candidate, weights: Array, step: _Step) -> Candidate:
    """A step out of the PSD cone is mostly drawn back to just inside it."""
    shape = as_shape(weights)
    least = np.linalg.eigvalsh(shape)[0]
    has_left = least < _NEARLY_ZERO and np.linalg.eigvalsh(old.shape)[0] > -_NEARLY_ZERO
    if has_left and step.random.random() < 0.9:
        shape = as_shape(shape / (1 - least + 2.0**-30))
    return replace(old, shape=shape)


_MOVES: dict[_Move, int] = {
    _change_gamma: 2,
    _change_a_label: 2,
    _label_or_unlabel: 1,
    _label_afresh: 1,
    _drop_a_vertex: 1,
    _copy_a_vertex: 2,
    _copy_each_vertex: 1,
    _set_a_weight: 1,
    _shift_a_weight: 1,
    _scale_equal_weights: 1,
    _scale_a_block: 1,
    _jitter: 1,
    _go_to_the_edge: 1,
    _lean: 3,
}


def _change_loops(old: Candidate, step: _Step) -> Candidate:
    loops = old.loops.copy()
    changed = _some_vertices(old, step) if step.random.random() < 0.7 else np.full(old.n, True)
    stretched = _stretched(loops[changed], step)
    loops[changed] = step.random.choice([0, 1, stretched, stretched, stretched])
    return replace(old, loops=loops)


def _change_factors(old: Candidate, step: _Step) -> Candidate:
    factors = old.factors.copy()
    changed = _some_vertices(old, step)
    factors[changed] = _stretched(factors[changed], step)
    return replace(old, factors=factors)


def _change_scale(old: Candidate, step: _Step) -> Candidate:
    return replace(old, scale=float(_stretched(np.array(old.scale), step)))


def _stretched(values: Array, step: _Step) -> Array:
    """Rounded to 12 bits, since the rationals will multiply them into every weight."""
    mantissas, exponents = np.frexp(np.clip(values * 4**step.size, 1 / _LARGEST, _LARGEST))
    rounded = np.ldexp(np.round(mantissas * 2**12), exponents - 12)
    return np.where(values == 0, 0, rounded)


_REWEIGHTINGS: dict[_Move, int] = {_change_loops: 1, _change_factors: 1, _change_scale: 1}
