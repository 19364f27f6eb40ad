"""What `shrink` returns, as an object, as a script and as a case for the oracle."""

import os
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import jhf_ref
from jhf_ref.errors import JhfWarning, silenced
from jhf_ref.files.writing import write_whole
from jhf_ref.methods import Estimator
from jhf_ref.shrinking.forms import Form
from jhf_ref.shrinking.moves import Example
from jhf_ref.validation import Array
from jhf_ref.verification import Verification

if TYPE_CHECKING:
    from jhf_ref.oracle import Case

_MOST_EXACT_VERTICES = 40  # Past this, fractions are too long to read.
_CATCHES = "A fault that was shrunk from your own graph."
# In the answer's own type, such as float32, the error could round to 0.
_AS_A_FRACTION = (
    'x = Fraction(*x.as_integer_ratio()) if hasattr(x, "as_integer_ratio") else Fraction(str(x))'
)


@dataclass(frozen=True, eq=False, repr=False)
class Reproducer:
    """A small problem on which a solver is proved wrong. It prints as a script that shows that.

    Attributes
    ----------
    W, y
        The small problem, as the solver was given it.
    report : Verification
        The verdict on the solver's answer to it, which can give a certificate.
    vertices : ndarray
        The number that each of its vertices had in the original graph.
    exact : ndarray
        The true fit, or the score of each class, in fractions, with None where it is
        undetermined. It is the report's floats for spreading, and past 40 vertices.
    is_minimal : bool
        Whether the search ended because no move was left, and not at the time limit.
    calls : int
        How often the solver was called.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> small = jhf.shrink(lambda W, y: [0] * len(y), [[1, 1], [1, 1]], [1, None], method="clamped")
    >>> small.exact.tolist(), small.report.verdict
    ([Fraction(1, 1), Fraction(1, 1)], 'wrong')
    """

    report: Verification
    is_minimal: bool
    calls: int
    _example: Example = field(repr=False)
    _form: Form = field(repr=False)
    _estimator: Estimator = field(repr=False)
    _solver_source: str = field(repr=False)

    @property
    def W(self) -> Any:
        return self._form.W(self._example)

    @property
    def y(self) -> Array:
        return self._form.y(self._example)

    @property
    def vertices(self) -> Array:
        return self._example.vertices

    @cached_property
    def exact(self) -> Array:
        if not self._is_rational:
            return np.where(np.isnan(self.report.f), np.array(None), self.report.f)
        y = self.y
        if self.report.classes is not None:
            y = np.array([[name == each for each in self.report.classes] for name in y], float)
            y[~self._example.is_labeled] = np.nan
        with silenced(JhfWarning):
            f = self._estimator.fit(jhf_ref.exact, self.W, y).f
        return np.asarray(np.frompyfunc(lambda x: x if x is None else Fraction(x.p, x.q), 1, 1)(f))

    @property
    def _is_rational(self) -> bool:
        has_formula = self._estimator.method.formula is not None
        return has_formula and self._example.n <= _MOST_EXACT_VERTICES

    def script(self, solver_source: str | None = None) -> str:
        """Python that fails for as long as the bug is there, and does not import this package.

        `solver_source` must define `solver(W, y)`. By default it is the tested function's own.
        """
        head = f"{str(self._estimator).capitalize()}, as judged by jhf-ref {jhf_ref.__version__}:"
        comments = [f"# {line}" for line in [head, *str(self.report).splitlines()]]
        imports = ["from fractions import Fraction", *self._form.imports()]
        solver = (solver_source or self._solver_source).splitlines()
        solver = [line for line in solver if line not in imports]
        columns = f"  # the scores of {self.report.classes}" if self.report.classes else ""
        exact = [f"exact = np.array([{columns}", *(f"    {row!r}," for row in self.exact.tolist())]
        problem = [*self._form.source(self._example), *exact, "], dtype=object)"]
        run = ["f = np.asarray(solver(W, y))", "print(f, exact, sep='\\n')", *self._assertion()]
        parts = ("\n".join(lines).strip() for lines in (comments, imports + solver, problem, run))
        return "\n\n".join(parts) + "\n"

    def _assertion(self) -> list[str]:
        """On the entry that is furthest off, or else a line that always fails."""
        report = self.report
        if not report.worst:
            return [
                "raise SystemExit('no single entry was proved wrong, so judge f with jhf.verify')"
            ]
        vertex, response, given, true = report.worst[0]
        if report.classes is not None:
            scores = report.f[vertex]
            is_tied = scores >= scores.max() - report.allowed * abs(scores.sum())
            best = [name for name, ties in zip(report.classes, is_tied, strict=True) if ties]
            return [f"assert f[{vertex}] in {best or [true]}"]
        at = vertex if self._form.is_flat else f"{vertex}, {response}"
        limit = f"<= {report.responses[response].allowed}"
        if report.reason == "classes":
            limit = f"< {abs(given - true) / 2}  # half the error that changed the class"
        return [
            f"x = f.item({at})",
            "assert np.isfinite(float(x))",
            _AS_A_FRACTION,
            f"assert abs(x - Fraction(exact[{at}])) {limit}",
        ]

    def case(self) -> "Case":
        """The problem and its certified answer, as a case of the oracle."""
        from jhf_ref.oracle.generate.cases import case_of  # pydantic is slow to import.
        from jhf_ref.oracle.large import tier
        from jhf_ref.oracle.large.graphs import Stream

        example = self._example
        op = self._estimator.method.function
        name = self.report.input_hash[:8]
        labeled = np.flatnonzero(example.is_labeled)
        y = example.y[labeled, 0] if example.y.shape[1] == 1 else example.y[labeled]
        W = example.W.astype(self._form.dtype).astype(float)
        W = W.toarray() if example.n <= _MOST_EXACT_VERTICES else W
        if self.report.classes is not None:
            given = {"W": example.W.toarray(), "labeled": labeled, "y": y}
            keywords = self._estimator.keywords
            return case_of("shrunk", f"{op}_classes", name, _CATCHES, **given, **keywords)
        id = f"shrunk/{op}/{name}{tier.FAR_CLASSES * (self.report.reason == 'classes')}"
        given_input = tier.as_input(W, labeled, y, Stream(0))
        return tier.certified_case(id, _CATCHES, given_input, self._estimator)

    def save_case(self, path: str | os.PathLike[str]) -> None:
        """Write the `case` to a file, for `jhf oracle check --vectors`."""
        from jhf_ref.oracle.vectors.cases import VectorFile

        write_whole({Path(path): VectorFile(format=1, cases=[self.case()]).text()})

    def __str__(self) -> str:
        return self.script()

    def __repr__(self) -> str:
        return f"<a reproducer on {self._example.n:,} vertices>"
