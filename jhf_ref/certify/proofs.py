"""The enclosures of a fit for a verdict, and the order in which their proofs are tried."""

import logging
import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from jhf_ref.certify.definiteness import Floors
from jhf_ref.certify.digits.numbers import Goal
from jhf_ref.certify.engine import BallEngine, Bound
from jhf_ref.certify.scaled import ScaledEngine
from jhf_ref.certify.to_digits import to_digits
from jhf_ref.errors import NoMinimizerError, NotCertifiedError, NotUniqueError
from jhf_ref.methods import Estimator
from jhf_ref.problem import Problem
from jhf_ref.trusted import UnprovedError, steps
from jhf_ref.trusted.digits.conversion import as_ball, as_enclosure
from jhf_ref.trusted.enclosure import Enclosure
from jhf_ref.trusted.rounding import check_processor
from jhf_ref.trusted.support import support, with_exact_zeros
from jhf_ref.validation import Array

MAX_VERTICES_FOR_DIGITS = 2_000
_FINEST = 2.0**-100  # of the labels' scale: a residual in 30 digits goes no further
_CLOSEST = 2.0**-90  # the same, with room for the radius
_CLOSE_ENOUGH = 1e-11  # No dearer proof in float64 would do much better.
_BALL_BITS = 110  # as many as a `Ball` can hold
_DEEP_BITS = (256, 1024, 4096, 16_384)
_MAX_DEEP_WORK = 10**12  # vertices cubed times bits
_WIDE = "the problem is too ill-conditioned for a bound in float64"
_log = logging.getLogger(__name__)


class Proved(NamedTuple):
    """The true fit, on all vertices.

    `chance` bounds the probability that a randomized test made a radius too small. If a radius is
    wider than was asked, `obstacles` say why.
    """

    f: Enclosure
    chance: float = 0.0
    obstacles: tuple[str, ...] = ()


class Certifier:
    """Enclosures of one estimator's fits on one graph, for any values at its labeled vertices."""

    def __init__(self, problem: Problem, estimator: Estimator) -> None:
        check_processor()
        self.problem = problem
        self.estimator = estimator
        self._floors = Floors(problem.reachable_part, estimator.penalty)

    @np.errstate(all="ignore")
    def enclose(
        self, aim: Array | float, enough: Array | float | None = None, Y_L: Array | None = None
    ) -> Proved:
        """The fit to `Y_L`, or to the problem's own labels; or the estimator's refusal.

        The proofs work toward the radius `aim`. One that is `enough`, by default `aim`, is not
        worth a dearer proof. Each may have a column for each response and a row for each vertex.
        """
        problem = self.problem if Y_L is None else self.problem.with_labels(Y_L)
        labels = steps.UnitLabels(problem)
        unit_aim = _in_units(aim, labels)
        unit_enough = unit_aim if enough is None else _in_units(enough, labels)
        engine = BallEngine(labels, self._floors, unit_aim, unit_enough)
        try:
            f, _ = self.estimator.run(engine)
        except (NoMinimizerError, NotUniqueError):
            # These refusals are float64's own. On a small graph digits can prove or lift them.
            found = self._by_digits(labels)
            if found is None:
                raise
            f = found
        if not (f.ball.radius <= unit_enough).all():
            f = self._by_digits(labels) or f
        obstacles: tuple[str, ...] = ()
        if not (f.ball.radius <= unit_enough).all():
            obstacles = tuple(dict.fromkeys(f.obstacles or [_WIDE]))
        return Proved(labels.unscaled(f.ball, self.estimator), f.chance, obstacles)

    def ever_closer(
        self, Y_L: Array, needed: Array, *, is_thorough: bool = True
    ) -> Iterator[Proved]:
        """Ever dearer enclosures of the fit to nonnegative labels.

        Most have each row on its own scale, and work until the vertices of the mask `needed` are
        resolved. Unless it `is_thorough` there is only one, with one radius for all vertices.
        """
        _log.info("enclosing the scores of the classes")
        problem = self.problem.with_labels(Y_L)
        for found in self._each_proof(problem, needed) if is_thorough else [self._closest(Y_L)]:
            yield found._replace(f=with_exact_zeros(problem, self.estimator, found.f))

    def _closest(self, Y_L: Array) -> Proved:
        return self.enclose(_CLOSEST * Y_L.max(), _CLOSE_ENOUGH * Y_L.max(), Y_L)

    def _each_proof(self, problem: Problem, needed: Array) -> Iterator[Proved]:
        part = problem.reachable_part
        quickest = ScaledEngine(part, self._floors, may_guess=True)
        yield from self._on_own_scales(problem, quickest)
        if quickest.has_guessed:
            yield from self._on_own_scales(problem, ScaledEngine(part, self._floors))
        if not self.estimator.inverts_H:  # Lifting goes as deep in less time.
            yield self._closest(problem.Y_L)
        needed = needed[~problem.unreachable] & support(part, self.estimator)
        yield from self._on_own_scales(problem, ScaledEngine(part, self._floors, needed))
        for bits in _DEEP_BITS:
            if self._has_digits and part.n**3 * bits <= _MAX_DEEP_WORK:
                _log.info("solving again with %s bits", f"{bits:,}")
                with suppress(NotCertifiedError):
                    f = as_enclosure(self._digits(problem, Goal(bits)))
                    yield Proved(steps.on_all_vertices(problem, self.estimator, f))

    def _on_own_scales(self, problem: Problem, engine: ScaledEngine) -> Iterator[Proved]:
        with suppress(UnprovedError, NoMinimizerError, NotUniqueError):
            with np.errstate(all="ignore"):
                f, _ = self.estimator.run(engine)
            yield Proved(steps.on_all_vertices(problem, self.estimator, f), engine.chance)

    @property
    def _has_digits(self) -> bool:
        is_rational = self.estimator.method.formula is not None
        return is_rational and self.problem.n <= MAX_VERTICES_FOR_DIGITS

    def _by_digits(self, labels: steps.UnitLabels) -> Bound | None:
        """By Arb's balls, which cope with near singularity."""
        if not self._has_digits:
            return None
        _log.info("solving again in higher precision")
        try:
            return Bound(as_ball(self._digits(labels.exactly_scaled, Goal(_BALL_BITS))))
        except NotCertifiedError:
            return None

    def _digits(self, problem: Problem, goal: Goal) -> Array:
        value = self.estimator.value
        exact_value = value if value in (None, math.inf) else Fraction(value)
        exact_labels = np.frompyfunc(Fraction, 1, 1)(problem.Y_L)
        exact = problem.dense.with_labels(np.asarray(exact_labels))
        estimator = Estimator(self.estimator.method, exact_value)
        return to_digits(exact, estimator, goal).f


def _in_units(radius: Array | float, labels: steps.UnitLabels) -> Array:
    """For each response, the least radius that any component asks of a fit to unit labels."""
    asked = np.where(labels.units > 0, radius / labels.units, math.inf).min(axis=0)
    return np.where(labels.units.any(axis=0), np.maximum(asked, _FINEST), 1.0)
