"""Delta debugging: try each move on halves, then on quarters, and keep what still fails.

References
----------
A. Zeller and R. Hildebrandt, "Simplifying and isolating failure-inducing input" (2002).
"""

import math
import time
import warnings
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Unpack

import numpy as np

from jhf_ref import validation
from jhf_ref.console.wording import counted, say
from jhf_ref.errors import InvalidInputError, JhfWarning, silenced
from jhf_ref.methods import METHODS
from jhf_ref.methods.declared import Keywords
from jhf_ref.oracle.options import Precision
from jhf_ref.shrinking.forms import Form
from jhf_ref.shrinking.moves import PLAINER_GRAPH, PLAINER_LABELS, SMALLER, Example, Move
from jhf_ref.shrinking.reproducer import Reproducer
from jhf_ref.shrinking.sources import source_of
from jhf_ref.verification import Verification, verify, verify_classes
from jhf_ref.verification.inputs import checked_request

_SECONDS_BETWEEN_LINES = 2
_FEW_VERTICES = 9


def shrink(
    solver: Callable[[Any, Any], Any],
    W: Any,
    y: Any,
    gamma: float = 0,
    *,
    method: str = "joint",
    tolerance: float = 1e-6,
    precision: Precision = "float64",
    scores_only: bool = False,
    classes: bool = False,
    time_limit: float = 120,
    progress: bool = True,
    **parameters: Unpack[Keywords],
) -> Reproducer:
    """Reduce a problem for as long as a solver's answer is proved wrong for the same cause.

    Parameters
    ----------
    solver : callable
        `solver(W, y)` gives the fit. W is a NumPy array, or a SciPy matrix or NetworkX graph if
        yours is one, and y is an array with NaN where it is unlabeled. If the solver raises an
        exception on a smaller problem, that one is passed over.
    W, y, gamma, method, tolerance, precision, scores_only, **parameters
        As in `verify`. The solver must use the same parameter.
    classes : bool
        Whether y and the solver's answer are class names, as in `verify_classes`. The solver's y
        then has None where it is unlabeled.
    time_limit : float
        After so many seconds no further call of the solver is begun.
    progress : bool
        Whether to show the size so far on stderr, every two seconds.

    Returns
    -------
    Reproducer
        The smallest problem that was found. It prints as a script.

    Raises
    ------
    InvalidInputError
        If the solver's answer to the given problem is not proved wrong.

    Examples
    --------
    >>> import numpy as np, jhf_ref as jhf
    >>> def solver(W, y):  # It ignores the weights.
    ...     return jhf.clamped_harmonic(W > 0, y).f
    >>> W = jhf.neighbor_graph(np.random.default_rng(0).random((200, 2)), 5).toarray()
    >>> small = jhf.shrink(solver, W, [1, -1] + [None] * 198, method="clamped", progress=False)
    >>> small.W.shape, small.report.verdict
    ((3, 3), 'wrong')
    """
    estimator, _ = checked_request(method, gamma, tolerance, parameters)
    time_limit = validation.checked_number(time_limit, "time_limit", "[0, inf]", lambda x: x >= 0)
    form, example = Form.of(W, y, directed=estimator.method.takes_directed, classes=classes)
    asked: dict[str, Any] = {"method": method, "tolerance": tolerance, "precision": precision}
    asked |= estimator.keywords

    @silenced(JhfWarning)
    def judge(example: Example) -> Verification:
        answer = solver(form.W(example), form.y(example))  # It may write to its arguments.
        if classes:
            return verify_classes(form.W(example), form.y(example), answer, **asked)
        return verify(form.W(example), form.y(example), answer, scores_only=scores_only, **asked)

    search = _Search(judge, example, time_limit, progress)
    is_minimal = search.run(PLAINER_GRAPH if classes else PLAINER_GRAPH + PLAINER_LABELS)
    return Reproducer(
        search.report, is_minimal, search.calls, search.best, form, estimator, source_of(solver)
    )


class _Failure(NamedTuple):
    """What a smaller failure must share with the first one. `cause` is None if none is known."""

    reason: str | None
    is_finite: bool
    cause: str | None

    @classmethod
    def of(cls, report: Verification) -> "_Failure":
        cause = report.cause.name if report.cause else None
        return cls(report.reason, report.error_lower < math.inf, cause)


class _OutOfTimeError(Exception):
    pass


class _Search:
    def __init__(
        self, judge: Callable[[Example], Verification], first: Example, seconds: float, shows: bool
    ) -> None:
        self._judge = judge
        self._start = time.monotonic()
        self._deadline = self._start + seconds
        self._next_line = self._start + _SECONDS_BETWEEN_LINES if shows else math.inf
        self._tried: set[int] = set()
        self._takes_any_cause = False
        # Unless the caller's graph has such vertices, they would only bring out another bug.
        self._drops_stranded = not first.is_stranded.any()
        self._needs_unlabeled = not first.is_labeled.all()
        self.best = first
        self.report = judge(first)
        self.calls = 1
        self._keeps_psd = METHODS[self.report.method].is_joint  # Its solvers may count on that.
        if self.report.verdict != "wrong":
            finding = str(self.report).splitlines()[0]
            raise InvalidInputError(f"there is no failure to shrink; the verdict is {finding}")

    def run(self, plainer: tuple[Move, ...]) -> bool:
        """Whether it ended in time."""
        try:
            self._exhaust(SMALLER)
            if not self.report.cause and self.best.n > _FEW_VERTICES:
                # Some causes can be named only on a small graph, which need not stop the search.
                self._takes_any_cause = True
                self._tried.clear()
            self._exhaust(SMALLER + plainer)
        except _OutOfTimeError:
            if self._next_line < math.inf:
                say(f"the time limit has stopped the search, at {self._size()}")
            return False
        return True

    def _exhaust(self, moves: Sequence[Move]) -> None:
        """Until no move helps, on any piece down to a single vertex or edge."""
        before = None
        while self.best is not before:
            before = self.best
            pieces = 1
            while pieces < 2 * max(len(move.parts(self.best)) for move in moves):
                has_helped = any(self._sweep(move, pieces) for move in moves)
                pieces = max(1, pieces // 2) if has_helped else 2 * pieces

    def _sweep(self, move: Move, pieces: int) -> bool:
        """Try the move on each of so many pieces, and tell whether any helped."""
        before = self.best
        for place in reversed(range(pieces)):
            parts = move.parts(self.best)
            if pieces >= 2 * len(parts):  # Larger pieces were single parts already.
                break
            piece = parts[place * len(parts) // pieces : (place + 1) * len(parts) // pieces]
            if piece.size:
                self._try(move.apply(self.best, piece))
        return self.best is not before

    def _try(self, example: Example) -> None:
        self._mind_the_time()
        if not (example.y.size and example.is_labeled.any()):
            return
        if self._drops_stranded:
            example = example.on(~example.is_stranded)
        is_trivial = not example.n or (self._needs_unlabeled and example.is_labeled.all())
        arrays = example.W.data, example.W.indices, example.W.indptr, example.y
        key = hash(tuple(array.tobytes() for array in arrays))
        if is_trivial or key in self._tried or example.complexity >= self.best.complexity:
            return
        self._tried.add(key)
        if self._keeps_psd and self.best.is_psd and not example.is_psd:
            return
        self.calls += 1
        try:
            # The solver's own warnings were shown on the first call, and would drown the progress.
            with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
                report = self._judge(example)
        except Exception:  # A crash, or a problem with no fit, is not the failure that is sought.
            return
        if report.verdict == "wrong" and self._is_the_same(_Failure.of(report)):
            self.best = example
            self.report = report

    def _is_the_same(self, failure: _Failure) -> bool:
        sought = _Failure.of(self.report)
        if self._takes_any_cause and sought.cause is None:
            return failure._replace(cause=None) == sought
        return failure == sought

    def _mind_the_time(self) -> None:
        now = time.monotonic()
        if now >= self._deadline:
            raise _OutOfTimeError
        if now >= self._next_line:
            say(f"[{now - self._start:.0f} s] {self._size()}, after {counted(self.calls, 'call')}")
            self._next_line = now + _SECONDS_BETWEEN_LINES

    def _size(self) -> str:
        return f"{self.best.n:,} vertices and {counted(self.best.edges.nnz, 'edge')}"
