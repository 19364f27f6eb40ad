"""A claim: one statement, its hypotheses, and what else is recorded about it."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import partial
from inspect import getdoc
from typing import Any, Literal, TypeAlias, get_args

from jhf_ref.errors import InvalidInputError
from jhf_ref.paper import QUANTITY_NAMES
from proofs_check.language.binding import Recorded, Watched, bound
from proofs_check.language.case import ExactCase
from proofs_check.language.hints import Inverse, Square
from proofs_check.language.model import GraphModel
from proofs_check.language.statements import And, Implies, Statement
from proofs_check.language.symbols import Real, Symbols, checked, scoped

# The paper's numbered results.
NUMBERED = (
    *(f"prop-{number}" for number in (7, 8, 10, 11, 12, 16, 19)),
    *(f"lemma-{number}" for number in (9, 13, 14, 15, 17, 20)),
    *(f"theorem-{number}" for number in (18, 21)),
)

Arithmetic: TypeAlias = Literal["exact", "high-precision", "float64"]
Formula: TypeAlias = Callable[[Any], Statement]  # from a model to what is said of it
# Set while a file is read, so that no claim is lost to a reused name or a loop.
MADE: ContextVar[list["Claim"]] = ContextVar("made")
_TAKEN = frozenset(["W", "G", "I", "Y_L", "ones", "graph", *QUANTITY_NAMES, *dir(GraphModel)])


@dataclass(frozen=True)
class Hypothesis:
    text: str
    formula: Formula
    failure: str  # how to say that a graph misses it
    about_gamma: bool = False
    evidence: Callable[[Any], str] = lambda _: ""  # more to say of a dense float W that misses it
    symbols: Symbols = field(default_factory=dict, compare=False)  # those of its claim
    is_range: bool = False  # of a `Real`

    def on(self, model: Any) -> Statement:
        return self.formula(scoped(model, self.symbols))


class Fault(Enum):
    ERROR = "false statement"
    READING = "false on one reading"
    TYPO = "typo"
    TYPO_OR_COPY = "typo, perhaps of our copy"
    COPY = "typo, probably of our copy"

    @property
    def is_typo(self) -> bool:
        return self not in (Fault.ERROR, Fault.READING)


@dataclass(frozen=True)
class Erratum:
    """What the paper prints in place of the claim, and a case on which that is false."""

    fault: Fault
    printed: str
    formula: Formula
    counterexample: ExactCase
    reading: str  # the charitable one
    lacks: Sequence[Hypothesis] = ()  # those of the claim that the printed form does not assume
    # Whether Coq refutes it at every γ > 0, by a lemma ID_criterion in Ties.v, as a limit needs.
    at_every_gamma: bool = False

    def __call__(self, corrected: "Claim") -> "Claim":
        """As a decorator above `@claim`."""
        return replace(corrected, erratum=self)


@dataclass(frozen=True)
class Example:
    """Something that is true of one particular case, and of each in its family."""

    text: str
    case: ExactCase
    formula: Formula
    family: Sequence[ExactCase] = ()

    @property
    def cases(self) -> Sequence[ExactCase]:
        return self.family if self.case in self.family else [self.case, *self.family]

    def __call__(self, claim: "Claim") -> "Claim":
        """As a decorator above `@claim`."""
        return replace(claim, examples=[self, *claim.examples])


@dataclass(frozen=True)
class Claim:
    id: str
    where: str  # in the paper; empty if the claim goes beyond it
    text: str
    formula: Formula | None  # None if the claim only says that its examples exist
    assuming: Sequence[Hypothesis] = ()
    displays: Sequence[int] = ()
    # Entrywise and combinatorial claims stop at "exact"; the steps of proofs, whose matrices the
    # float64 path has no reason to offer, stop at "high-precision".
    up_to: Arithmetic = "float64"
    erratum: Erratum | None = None
    examples: Sequence[Example] = ()
    is_legible: bool = True  # whether its formula, typeset, helps a reader
    restated: str = ""  # how its formula differs from its words, and why it is no weaker
    file: str = ""  # of a user's claim, if the command read it from one
    symbols: Symbols = field(default_factory=dict)
    hints: Sequence["Hint"] = ()

    def __hash__(self) -> int:
        return hash((self.id, self.formula))

    @property
    def is_numbered(self) -> bool:
        """Whether it is one of the paper's results 7 to 21."""
        return self.id in NUMBERED

    @property
    def depends_on_gamma(self) -> bool:
        return any(hypothesis.about_gamma for hypothesis in self.assuming)

    @property
    def arithmetics(self) -> tuple[Arithmetic, ...]:
        every = get_args(Arithmetic)
        return every[: every.index(self.up_to) + 1]

    @property
    def cases(self) -> list[ExactCase]:
        """Those of its examples and of its erratum."""
        cases = [example.case for example in self.examples]
        if self.erratum:
            cases.append(self.erratum.counterexample)
        return cases

    @property
    def formulas(self) -> list[Formula]:
        """Those of its hypotheses and of its conclusion."""
        assumed = [hypothesis.formula for hypothesis in self.assuming]
        return [*assumed, self.formula] if self.formula else assumed

    @property
    def as_checked(self) -> str:
        """A user's claim as the gate reads it, whatever its words say. Empty for the gate's own."""
        if not isinstance(self.formula, Recorded | Watched):
            return ""
        assumed = [
            str(each.formula) if isinstance(each.formula, Recorded | Watched) else each.text
            for each in self.assuming
        ]
        clauses = [str(self.formula), self.quantifiers]
        if assumed:
            clauses.append(f"assuming {'; '.join(assumed)}")
        return ", ".join(filter(None, clauses))

    @property
    def quantifiers(self) -> str:
        listed = ", ".join(f"{name} ({symbol})" for name, symbol in self.symbols.items())
        return f"for all {listed}" if listed else ""

    def conclusion(self, model: Any) -> Statement:
        if self.formula is None:
            raise TypeError(f"{self.id} says nothing of graphs in general")
        return self.formula(scoped(model, self.symbols))

    def with_hypotheses(self, model: Any) -> Statement:
        if not self.assuming:
            return self.conclusion(model)
        premise = And(*(hypothesis.on(model) for hypothesis in self.assuming))
        return Implies(premise, self.conclusion(model))


Hint: TypeAlias = Claim | Square | Inverse


def claim(
    id: str,
    where: str = "",
    *,
    assuming: Sequence[Hypothesis | Formula] = (),
    for_all: Symbols | None = None,
    using: Sequence[Hint] = (),
    **details: Any,
) -> Callable[[Formula], Claim]:
    """Make a claim of a function, for `proofs_check.check`. Nothing is registered.

    The function gets a graph `g` of any size, and returns a statement such as ``PSD(g.Delta)``.
    Its docstring is the statement in words. `g` has the matrices of `jhf_ref.quantities`, and
    `W`, `I`, `Y_L` and the penalty ``G`` = γI. They have ``@``, ``+``, ``-``, ``.T``,
    ``.inverse()``, the blocks ``.LL`` to ``.UU``, and multiples by a number.
    `g.gamma` is γ, and ``g.replace(W=..., gamma=..., Y_L=...)`` has the matrices of another graph.

    The function and its hypotheses are bound now, to the values that their variables have now.
    Every report prints the formula that results.

    Parameters
    ----------
    id : str
        A name made of letters, digits, hyphens, dots and underscores.
    where : str, optional
        Its place in a paper.
    assuming : sequence, optional
        Its hypotheses: those of `proofs_check`, such as `w_is_psd`, or functions like the claim's.
    for_all : dict, optional
        Its symbols by name: each a `Real`, `Vector`, `Weights`, `Subset`, `Vertex` or `Rest`. The
        function, its hypotheses and its hints read them as attributes of `g`.
    using : sequence, optional
        Hints for the prover: a `Square`, an `Inverse`, or a claim of your own to cite.
    **details
        Further fields of `Claim`, which the gate's own claims use.

    Returns
    -------
    callable
        The decorator.

    Raises
    ------
    InvalidInputError
        If `id` is not such a name, or a function reads a variable that cannot be bound.

    Examples
    --------
    >>> import proofs_check
    >>> @proofs_check.claim("my-bound", assuming=[proofs_check.w_is_psd])
    ... def my_bound(g):
    ...     "ΔS ⪯ Δ."
    ...     return proofs_check.PSD(g.Delta - g.DeltaS)
    >>> proofs_check.check(my_bound, W=[[1, 0.5], [0.5, 1]], labeled=[0]).verdicts
    {'my-bound': 'holds'}
    """
    if not (isinstance(id, str) and re.fullmatch(r"[\w.-]+", id)):
        raise InvalidInputError(f'a claim needs a name, as in @claim("my-bound"), not {id!r}')
    symbols = checked(for_all or {}, _TAKEN)
    hypotheses = [*_ranges(symbols), *(_hypothesis(each, symbols) for each in assuming)]
    if not (isinstance(using, Sequence) and all(isinstance(hint, Hint) for hint in using)):
        raise InvalidInputError("using is a list of claims, Square(...) and Inverse(...)")
    details |= {"symbols": symbols, "hints": tuple(using)}

    def made(formula: Formula) -> Claim:
        new = Claim(id, where, _words(formula), bound(formula, symbols), hypotheses, **details)
        MADE.get([]).append(new)
        return new

    return made


def particular(id: str, where: str) -> Callable[[Callable[[], None]], Claim]:
    """A claim that says only that its examples exist. The function holds its words."""
    return lambda said: Claim(id, where, _words(said), None)


def _ranges(symbols: Symbols) -> Iterator[Hypothesis]:
    for name, symbol in symbols.items():
        if isinstance(symbol, Real) and symbol.bounds:
            text = symbol.range_of(name)
            yield Hypothesis(
                text,
                partial(symbol.in_range, name),
                f"{name} is not in its range, {text}",
                about_gamma="gamma" in symbol.bounds,
                symbols=symbols,
                is_range=True,
            )


def _hypothesis(given: Hypothesis | Formula, symbols: Symbols) -> Hypothesis:
    if isinstance(given, Hypothesis):
        return given
    if not callable(given):
        raise InvalidInputError(f"a hypothesis is a function of the graph, not {given!r}")
    formula = bound(given, symbols)
    text = _words(given).removesuffix(".") or str(formula)
    # It may read γ, so it is decided afresh for each.
    return Hypothesis(text, formula, f"the graph misses: {text}", about_gamma=True, symbols=symbols)


def _words(formula: object) -> str:
    """Its docstring, or else its name. A lambda has neither."""
    if isinstance(formula, partial):
        return _words(formula.func)
    name = getattr(formula, "__name__", "").removeprefix("<lambda>")
    return " ".join((getdoc(formula) or name).split())
