"""The causes that one wrong answer bears out."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy import sparse

from jhf_ref.diagnosis import Cause, Finding, iterations, nearby, rescalings, slips
from jhf_ref.diagnosis.conventions import (
    STOPPED_EARLY,
    convention_behind,
    convention_behind_classes,
)
from jhf_ref.diagnosis.iterations import has_diverged, is_unconverged
from jhf_ref.diagnosis.model import ProgramModel, distance
from jhf_ref.diagnosis.nearby import Posed
from jhf_ref.diagnosis.rescalings import RESEMBLANCE, ROUND_OFF, Target
from jhf_ref.diagnosis.slips import SLIPS
from jhf_ref.methods import Estimator
from jhf_ref.problem import Problem
from jhf_ref.validation import Array

# Round-off, as a share of the labels' scale
_SINGLE_ROUND_OFF = 64 * 2.0**-23  # in a residual
_SINGLE_ERROR = 4 * 2.0**-23  # in an answer, if there is no model to give a residual
_MOST_PRINTED = 2000  # entries whose decimals are looked at
# On fewer vertices two slips could fit by chance, and on more it takes too long to try all pairs.
_PAIR_SEARCH_VERTICES = range(5, 65)
_COMMON_PAIRS = [("centered-labels", "jitter"), ("centered-labels", "gamma-scaled")]

# In order of precedence, for causes that explain equally many answers.
EXPLANATIONS = {
    "cancellation": "Digits cancel, as they do in the printed formulas, above all in D − W.",
    "single-precision": "Single precision is used, in the input, the solve or the output.",
    "digits-lost": "Digits are lost in transport. Print 17 significant digits of each number.",
    "transposed": "The matrix is transposed. Send it row by row.",
    "grid-reordered": "The fits come in another order than the values of γ, as if sorted.",
    **nearby.EXPLANATIONS,
    **slips.EXPLANATIONS,
    **rescalings.EXPLANATIONS,
    **iterations.EXPLANATIONS,
}


@dataclass(frozen=True, eq=False)
class Evidence:
    """A wrong answer beside the right one: all of it in `whole`, and its worst response in `got`.

    `asked` is None if the answer is no fit, and `model` if no slip can be simulated. `round_off` is
    the error that float64 may leave, and `single_round_off` that of float32. If the latter is not
    known, the answer's residual stands in for it.
    """

    whole: Target
    asked: Posed | None
    got: Array
    right: Array
    model: ProgramModel | None
    round_off: float
    single_round_off: float | None = None

    @cached_property
    def error(self) -> float:
        return distance(self.got, self.right)

    @property
    def slack(self) -> float:
        """How far from the answer a simulation may be, and still explain it."""
        return RESEMBLANCE * self.error

    def findings(self) -> Iterator[Finding]:
        """Each that explains the answer by itself, in order of precedence."""
        if self.model and self.model.is_small and self._is_answer_of(self.model):
            # The printed formulas give this answer, so any slip that has no effect here would too.
            yield Finding.of("cancellation")
            return
        is_square = self.right.ndim == 2 and self.right.T.shape == self.got.shape
        in_transport = {
            "single-precision": self._is_single_precision(),
            "digits-lost": self._is_rounded(),
            "transposed": is_square and distance(self.right.T, self.got) <= self.slack,
        }
        yield from (Finding.of(name) for name, holds in in_transport.items() if holds)
        is_explained = any(in_transport.values())
        for found in filter(None, map(self.by_slips, SLIPS)):
            is_explained = True
            yield found
        if is_explained:
            return
        convention = convention_behind(self.whole, self.asked)
        if convention:
            yield convention
        elif self._bears(has_diverged):
            yield Finding.of("diverged")
        elif self._bears(is_unconverged):
            yield STOPPED_EARLY

    def pairs(self) -> Iterator[Finding]:
        """The pairs of slips that explain the answer together."""
        is_searched = self.model and self.model.n in _PAIR_SEARCH_VERTICES
        pairs = combinations(SLIPS, 2) if is_searched else _COMMON_PAIRS
        return filter(None, (self.by_slips(*pair) for pair in pairs))

    def by_slips(self, *names: str) -> Finding | None:
        """The finding, if a program that makes all of these slips would give the answer."""
        if not (self.model and self.whole.overdetermines(len(names) - 1)):
            return None
        models = [self.model]
        for name in names:
            models = [variant for each in models for variant in SLIPS[name](each, self.got)]
        found = next(filter(self._is_answer_of, models), None)
        if not found:
            return None
        if found.gamma == self.model.gamma or found.method is not self.model.method:
            return Finding(names)
        symbol = "γ" if found.method.is_joint else "a leak τ"
        return Finding(names, (nearby.at_value(symbol, found.gamma, self.model.gamma),))

    def _is_answer_of(self, model: ProgramModel) -> bool:
        with suppress(np.linalg.LinAlgError):
            if model.is_small or model.method.is_local:
                return distance(model.answer(), self.got) <= self.slack
            if model.returns == "f, with y on L":  # The equations need the f_L that this hides.
                return distance(model.with_labels(self.right), self.got) <= self.slack
            # On a large graph a wrong answer can have a small residual too, so it must also be
            # far smaller than that of the right answer.
            miss = model.residual(self.got, of_interest=self.slack)
            return miss <= self.slack and miss < RESEMBLANCE * model.residual(self.right)
        return False

    @cached_property
    def _sample(self) -> list[float]:
        """Evenly spaced entries of the answer, whose printed forms are examined."""
        numbers = self.got[~np.isnan(self.got)]
        return list(map(float, numbers[:: 1 + numbers.size // _MOST_PRINTED]))

    def _is_single_precision(self) -> bool:
        """Whether the answer is float32 and as good as that allows, or the input was rounded."""
        model = self.model
        if self._looks_like_float32():
            if self.single_round_off is not None:
                return self.error <= self.single_round_off
            with suppress(np.linalg.LinAlgError):
                if model and self._backward_error(model) <= _SINGLE_ROUND_OFF:
                    # A faint slip, or an iteration's last steps, leave as small a residual.
                    has_slip = any(map(self.by_slips, SLIPS))
                    return not (has_slip or self._bears(is_unconverged))
        if not model or self.error > np.sqrt(_SINGLE_ROUND_OFF) * distance(model.y, 0):
            return False
        rounded = model.but(W=_single(model.W))
        return any(map(self._is_answer_of, [rounded, rounded.but(y=_single(model.y))]))

    def _looks_like_float32(self) -> bool:
        """Whether the entries are float32 numbers, whole or as printed, and not just short ones."""
        is_exact = distance(_single(self.got), self.got) == 0
        if not is_exact and any(float(str(np.float32(x))) != x for x in self._sample):
            return False
        return any(float(f"{x:.6g}") != x for x in self._sample)

    def _backward_error(self, model: ProgramModel) -> float:
        """The residual, over the labels' scale."""
        if model.method.is_local:
            return self.error / distance(model.y, 0)
        Y = model.response_behind(self.got)
        gradient = model.U * model.gradient(Y) / (model.degrees + model.gamma)
        misfit = distance(model.smoother(Y), self.got)
        return max(misfit, distance(gradient, 0)) / distance(Y, 0)

    def _is_rounded(self) -> bool:
        """Whether the answer is the right one, printed to some decimals or significant digits."""
        for digits in range(2, 15):
            half_a_place = 10.0**-digits / 2
            if self._is_printed_as(f".{digits}f", half_a_place):
                return True
            if self._is_printed_as(f".{digits}e", half_a_place * abs(self.right)):
                return True
        return False

    def _is_printed_as(self, spec: str, rounding: Array | float) -> bool:
        """Whether the format `spec` keeps the answer, and its `rounding` covers the error."""
        if not all(float(format(x, spec)) == x for x in self._sample):
            return False
        return not np.any(abs(self.got - self.right) > rounding + self.round_off)

    def _bears(self, mark: Callable[[ProgramModel, Array, Array, float], bool]) -> bool:
        """Whether the answer has the mark of an iteration, on an estimator that solves a system."""
        with suppress(np.linalg.LinAlgError):
            if self.model and not self.model.method.is_local and self.whole.overdetermines(1):
                return mark(self.model, self.got, self.right, self.slack)
        return False


@np.errstate(all="ignore")
def likely_cause(problem: Problem, estimator: Estimator, got: Array, true: Array) -> Cause | None:
    """The bug or the convention that turns the fit `true` into `got`, if one is found.

    Both have a column for each response.
    """
    whole = Target(got, true)
    asked = Posed.of(problem, estimator)
    determined = ~np.isnan(true[:, 0])
    if not np.isfinite(got[determined]).all():  # It may be undetermined on another graph.
        return _cause(None if np.isinf(got).any() else convention_behind(whole, asked))
    worst = whole.errors.argmax()
    own = got[:, worst]
    right = true[:, worst]
    if estimator.method.is_local:
        own = np.where(determined, own, np.nan)
    elif not determined.all():
        problem = problem.reachable_part
        own = own[determined]
        right = right[determined]
    model = ProgramModel.of(estimator, problem.W, problem.labeled, problem.Y_L[:, worst])
    scale = distance(problem.Y_L[:, worst], 0)
    single = None if model else _SINGLE_ERROR * scale
    evidence = Evidence(whole, asked, own, right, model, ROUND_OFF * scale, single)
    if not evidence.error > evidence.round_off:
        return None
    return _cause(next(evidence.findings(), None) or next(evidence.pairs(), None))


@np.errstate(all="ignore")
def likely_cause_of_classes(
    problem: Problem, estimator: Estimator, picked: Array, graded: Array
) -> Cause | None:
    """The same for the classes in the mask `picked`, at the vertices in the mask `graded`."""
    picked = picked | ~graded[:, None]
    return _cause(convention_behind_classes(Posed.of(problem, estimator), picked))


def _cause(found: Finding | None) -> Cause | None:
    if not found:
        return None
    sentences = [*(EXPLANATIONS[name] for name in found.names), *found.details]
    return Cause(" + ".join(found.names), " ".join(sentences))


def _single(values: Array | sparse.csr_array) -> Array:
    return values.astype(np.float32).astype(float)
