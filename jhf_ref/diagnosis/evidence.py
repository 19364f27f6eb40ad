"""The causes that one wrong answer bears out."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, combinations

import numpy as np
from scipy import sparse

from jhf_ref.diagnosis import Cause
from jhf_ref.diagnosis.iterations import has_diverged, is_unconverged
from jhf_ref.diagnosis.model import ProgramModel, distance
from jhf_ref.diagnosis.slips import SLIPS
from jhf_ref.methods import Estimator
from jhf_ref.problem import Problem
from jhf_ref.validation import Array

_RESEMBLANCE = 1e-3  # a cause must leave no more than this share of the error unexplained
_ROUND_OFF = 2.0**-48  # of the labels' scale
_SINGLE_ROUND_OFF = 64 * 2.0**-23
_MOST_PRINTED = 2000  # entries whose decimals are looked at
# Two slips could be bent to fit fewer numbers than this, and on more there are too many to try.
_PAIR_SEARCH_VERTICES = range(5, 65)
_COMMON_PAIRS = [("centered-labels", "jitter"), ("centered-labels", "gamma-scaled")]

# In order of precedence, for causes that explain equally many answers.
EXPLANATIONS = {
    "cancellation": "Digits cancel, as they do in the printed formulas, above all in D − W.",
    "single-precision": "Single precision is used, in the input, the solve or the output.",
    "digits-lost": "Digits are lost in transport. Print 17 significant digits of each number.",
    "transposed": "The matrix is transposed. Send it row by row.",
    **{name: slip.__doc__ or name for name, slip in SLIPS.items()},
    "stopped-early": "An iteration is stopped before it has converged. Tighten its tolerance, "
    "or allow it more steps. Rescaling the scores to sum to 1 does not make up for them.",
    "diverged": "An iteration diverges. Jacobi's method and fixed steps need not converge on "
    "these equations; conjugate gradients and Gauss-Seidel do.",
}


@dataclass(frozen=True, eq=False)
class Evidence:
    """A wrong answer beside the right one. Only the estimators have a `model`.

    `round_off` is the error that float64 may leave, and `single_round_off` that of float32. If
    the latter is not known, the answer's residual stands in for it.
    """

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
        return _RESEMBLANCE * self.error

    def causes(self) -> Iterator[str]:
        """Each cause that explains the answer by itself, in order of precedence."""
        if self.model and self.model.is_small and self._is_answer_of(self.model):
            # Where the plain formulas go wrong, so does every slip that changes nothing.
            yield "cancellation"
            return
        if self._is_single_precision():
            yield "single-precision"
        if self._is_rounded():
            yield "digits-lost"
        is_square = self.right.ndim == 2 and self.right.T.shape == self.got.shape
        if is_square and distance(self.right.T, self.got) <= self.slack:
            yield "transposed"
        has_slip = False
        for name in filter(self.is_explained_by, SLIPS):
            has_slip = True
            yield name
        if not has_slip and self._bears(has_diverged):
            yield "diverged"
        elif not has_slip and self._bears(is_unconverged):
            yield "stopped-early"

    def pairs(self) -> Iterator[tuple[str, str]]:
        """The pairs of slips that explain the answer together."""
        is_searched = self.model and self.model.n in _PAIR_SEARCH_VERTICES
        pairs = combinations(SLIPS, 2) if is_searched else _COMMON_PAIRS
        return (pair for pair in pairs if self.is_explained_by(*pair))

    def is_explained_by(self, *slips: str) -> bool:
        """Whether a program that makes all of these slips would give the answer."""
        models = [self.model] if self.model else []
        for slip in map(SLIPS.__getitem__, slips):
            models = [variant for each in models for variant in slip(each, self.got)]
        return any(map(self._is_answer_of, models))

    def _is_answer_of(self, model: ProgramModel) -> bool:
        with suppress(np.linalg.LinAlgError):
            if model.is_small or model.method.is_local:
                return distance(model.answer(), self.got) <= self.slack
            if model.returns == "f, with y on L":  # which hides what the equations need
                return distance(model.with_labels(self.right), self.got) <= self.slack
            # On a large graph a wrong answer can have a small residual too, so the right answer
            # shows what the equations can tell apart.
            miss = model.residual(self.got, of_interest=self.slack)
            return miss <= self.slack and miss < _RESEMBLANCE * model.residual(self.right)
        return False

    @cached_property
    def _sample(self) -> list[float]:
        numbers = self.got[~np.isnan(self.got)]
        return list(map(float, numbers[:: 1 + numbers.size // _MOST_PRINTED]))

    def _is_single_precision(self) -> bool:
        """Whether the answer is float32 and as good as that allows, or the input was rounded."""
        model = self.model
        is_float32 = not distance(_single(self.got), self.got) or all(
            float(str(np.float32(x))) == x for x in self._sample
        )
        if is_float32 and any(float(f"{x:.6g}") != x for x in self._sample):
            if self.single_round_off is not None:
                return self.error <= self.single_round_off
            with suppress(np.linalg.LinAlgError):
                if model and self._backward_error(model) <= _SINGLE_ROUND_OFF:
                    # A faint slip, or an iteration's last steps, leave as small a residual.
                    return not (
                        any(map(self.is_explained_by, SLIPS)) or self._bears(is_unconverged)
                    )
        if not model or self.error > np.sqrt(_SINGLE_ROUND_OFF) * distance(model.y, 0):
            return False
        rounded = model.but(W=_single(model.W))
        return any(map(self._is_answer_of, [rounded, rounded.but(y=_single(model.y))]))

    def _backward_error(self, model: ProgramModel) -> float:
        """The residual, over the labels' scale."""
        if model.method.is_local:
            return self.error / distance(model.y, 0)
        Y = model.response_behind(self.got)
        gradient = model.U * model.gradient(Y) / (model.degrees + model.gamma)
        return max(distance(model.smoother(Y), self.got), distance(gradient, 0)) / distance(Y, 0)

    def _is_rounded(self) -> bool:
        """Whether the answer is the right one, printed to some decimals or significant digits."""
        for digits in range(2, 15):
            for kind, unit in (("f", 1), ("e", abs(self.right))):
                if all(float(f"{x:.{digits}{kind}}") == x for x in self._sample):
                    half_a_place = 10.0**-digits * unit / 2
                    if not np.any(abs(self.got - self.right) > half_a_place + self.round_off):
                        return True
        return False

    def _bears(self, mark: Callable[[ProgramModel, Array, Array, float], bool]) -> bool:
        """Whether the answer has the mark of an iteration, on an estimator that solves a system."""
        with suppress(np.linalg.LinAlgError):
            if self.model and not self.model.method.is_local:
                return mark(self.model, self.got, self.right, self.slack)
        return False


@np.errstate(all="ignore")
def likely_cause(problem: Problem, estimator: Estimator, got: Array, true: Array) -> Cause | None:
    """The known slip that turns the fit `true` into `got`, if any.

    Both have a column for each response, and the one with the largest error is examined. Two
    slips at once are named "first + second".
    """
    determined = ~np.isnan(true[:, 0])
    if not np.isfinite(got[determined]).all() or not np.isfinite(estimator.penalty):
        return None
    if estimator.method.is_local:
        got = np.where(determined[:, None], got, np.nan)
    elif not determined.all():
        problem, got, true = problem.reachable_part, got[determined], true[determined]
    worst = np.nanmax(abs(got - true), axis=0).argmax()
    model = ProgramModel.of(estimator, problem.W, problem.labeled, problem.Y_L[:, worst])
    round_off = _ROUND_OFF * distance(problem.Y_L[:, worst], 0)
    single = None if model else 2**27 * round_off
    evidence = Evidence(got[:, worst], true[:, worst], model, round_off, single)
    if evidence.error > round_off:
        for names in chain(((name,) for name in evidence.causes()), evidence.pairs()):
            return Cause(" + ".join(names), " ".join(EXPLANATIONS[name] for name in names))
    return None


def _single(values: Array | sparse.csr_array) -> Array:
    return values.astype(np.float32).astype(float)
