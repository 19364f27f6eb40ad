"""An expression in letters, written back in the paper's symbols and the claim's own."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import reduce
from operator import matmul
from typing import Any, TypeAlias

from jhf_ref.arithmetic.interface import inv
from jhf_ref.paper import Graph
from proofs_check.algebra import spelling
from proofs_check.algebra.graph import LetterModel, row_sums
from proofs_check.algebra.letters import (
    Expression,
    Factor,
    Inverse,
    Letter,
    Monomial,
    Reciprocal,
    RowSums,
    Scalar,
    Trace,
    Unknown,
    single,
)
from proofs_check.language import statements as s
from proofs_check.language.claim import Claim
from proofs_check.reports import tex
from proofs_check.reports.tex import Tex

# A sum while it is being folded: a symbol may have taken the place of some letters.
_Sum: TypeAlias = dict[tuple[Monomial, tuple[Factor | Tex, ...]], Fraction]

_ALWAYS_NAMED = "Delta", "S", "DeltaS", "H", "Delta_star_LL", "W_star_LL"


class _Watching:
    """A model that keeps each other graph that a claim makes of it."""

    def __init__(self, model: Any) -> None:
        self.graphs = [model]

    def __getattr__(self, name: str) -> Any:
        return getattr(self.graphs[0], name)

    def replace(self, **changes: Any) -> Any:
        self.graphs.append(self.graphs[0].replace(**changes))
        return self.graphs[-1]


class Notation:
    """The claim is read twice, on letters and in TeX, which pairs each matrix with its name."""

    def __init__(self, claim: Claim, graph: Graph[Expression]) -> None:
        letters = _Watching(LetterModel(graph, claim.symbols))
        symbols = _Watching(tex.TexModel())
        sides = [list(_matrices(claim.with_hypotheses(g))) for g in (letters, symbols)]
        self._symbols: dict[Expression, Tex] = {}  # which may stand inside a longer expression
        for g, written in zip(letters.graphs, symbols.graphs, strict=True):
            used = [name for name in tex.SYMBOLS if name in vars(g) or name in _ALWAYS_NAMED]
            for name in ("W", "D", "I", "ones", *used):
                _add(self._symbols, getattr(g, name), getattr(written, name))
            self._symbols.setdefault(inv(g.D), inv(written.D))
        for name in claim.symbols:
            A = letters.symbol(name, claim.symbols)
            if isinstance(A, Expression):
                _add(self._symbols, A, symbols.symbol(name, claim.symbols))
        self._names = dict(self._symbols)
        for A, name in zip(*sides, strict=True):
            _add(self._names, A, name)

    def name(self, A: Expression, name: Tex) -> None:
        self._names.setdefault(A, name)

    def name_laplacian(self, N: Expression) -> None:
        """The degrees and the Laplacian of other weights are written D[N] and Δ[N]."""
        if N.rows == N.columns == "LU":
            weights = self(N).text
            for A, symbol in ((row_sums(N), "D"), (row_sums(N) - N, r"\Delta")):
                for names in (self._symbols, self._names):
                    _add(names, A, Tex(f"{symbol}[{weights}]"))

    def __call__(self, A: Expression) -> Tex:
        if not A.terms:
            return tex.ZERO
        if len(A.rows) == len(A.columns) == 1:
            candidates = [self._block(A), self._names.get(A)]
        else:
            candidates = [self._names.get(A) or self._combination(A) or self._by_blocks(A)]
        return min(filter(None, candidates), key=lambda each: len(each.text))

    def _by_blocks(self, A: Expression) -> Tex:
        rows = (" & ".join(self(A.block(r, c)).text for c in A.columns) for r in A.rows)
        return Tex(r"\begin{pmatrix} " + r" \cr ".join(rows) + r" \end{pmatrix}")

    def _combination(self, A: Expression) -> Tex | None:
        """A as a combination of named matrices and of their products with S, if it is one."""
        named = self._symbols | {inv(X): self(X).inverse() for X in spelling.inverted_in(A)}
        for X, name in list(named.items()):
            for Y, other in self._symbols.items():
                if X.rows == X.columns == Y.rows == "LU" and len(X.terms) <= 8 >= len(Y.terms):
                    named.setdefault(X @ Y, name @ other)
        rest = _as_sum(A)
        folded: _Sum = {}
        alike = [X for X in named if (X.rows, X.columns) == (A.rows, A.columns)]
        for X in sorted(alike, key=_weight, reverse=True):
            pattern = _as_sum(X)
            for key in sorted(rest, key=_order):
                ratio = _ratio(rest, key, pattern, (), ()) if key in rest else None
                if ratio:
                    folded[ratio[0], (named[X],)] = ratio[1]
        return None if rest else self._sum(folded, tex.IDENTITY)

    def _block(self, A: Expression) -> Tex:
        terms = _as_sum(A, with_parts=False)
        blocks = [X for X in self._symbols if len(X.rows + X.columns) == 2 and _weight(X)[1] > 1]
        letters = set(A.letters())
        for X in sorted(blocks, key=_weight, reverse=True):
            if letters.issuperset(X.letters()):
                _fold(terms, _as_sum(X, with_parts=False), self._symbols[X])
        return self._sum(terms, tex.ONE if A.rows == "1" else tex.IDENTITY)

    def _sum(self, terms: _Sum, identity: Tex) -> Tex:
        """Terms with the same matrices share one coefficient."""
        coefficients: dict[Tex, list[Tex]] = {}
        for (scalars, factors), a in terms.items():
            matrices = reduce(matmul, map(self._letter, factors)) if factors else identity
            number = tex.ONE.constant(a)
            for x, power in sorted(scalars, key=lambda pair: spelling.rank(pair[0])):
                number = self._letter(x).power(power).times(number)
            coefficients.setdefault(matrices, []).append(number)
        return _added([name.times(_added(numbers)) for name, numbers in coefficients.items()])

    def _letter(self, x: Factor | Scalar | Tex) -> Tex:
        match x:
            case Unknown(name):
                return tex.named(name)
            case Reciprocal(of):
                return self(of).inverse()
            case Trace(of):
                written = self(of)
                return (
                    Tex(f"I_{{{of.rows}}}") if written == tex.IDENTITY else written
                ).diagonal_sum()
            case RowSums(of):
                return tex.TexModel().degrees(self(of))
            case Inverse(of, row, column):
                inverse = self(of).inverse()
                return inverse if len(of.rows) == 1 else inverse.block(row, column)
            case Letter() if single(x) in self._symbols:
                return self._symbols[single(x)]
            case Letter(name):
                return _symbol(x).T if name.endswith("ᵀ") else _symbol(x)
        return x


def _symbol(letter: Letter) -> Tex:
    name = letter.name.removesuffix("ᵀ")
    if letter.kind == "selection":
        return tex.selection(name, "1" in (letter.row, letter.column))
    if name.startswith("fresh"):
        part = (letter.row + letter.column).replace("1", "")
        return Tex("z").part(part) if part in ("L", "U") else Tex("z")
    base, _, place = name.removeprefix("any ").rpartition("_")
    given = {"D̃": Tex(r"\tilde D"), "1": Tex(r"\mathbf{1}"), "": Tex(name)}
    if base in given:
        return given[base].part(place) if base else given[base]
    return tex.named(base).part(place)


def _added(terms: list[Tex]) -> Tex:
    return sum(sorted(terms, key=lambda t: (t.text[0] == "-", len(t.text), t.text)), tex.ZERO)


def _matrices(statement: Any) -> Iterator[Any]:
    if isinstance(statement, s.Compound):
        for part in statement:
            yield from _matrices(part)
    elif isinstance(statement, s.Equal):
        yield statement.left - statement.right
    else:
        yield from vars(statement).values()


def _add(names: dict[Expression, Tex], A: Expression, name: Tex) -> None:
    """The matrix, its transpose and their blocks. An earlier name is kept."""
    pairs = [(A, name)]
    if len(A.rows) == 2 == len(A.columns):
        pairs += [(A.block(r, c), name.block(r, c)) for r in A.rows for c in A.columns]
    elif len(A.rows) == 2:
        pairs += [(A.part(row), name.part(row)) for row in A.rows]
    for X, written in [*pairs, *((X.T, written.T) for X, written in pairs)]:
        if X.terms:
            names.setdefault(X, written)


def _weight(A: Expression) -> tuple[int, int]:
    return len(A.terms), sum(len(word.letters) for word, _ in A.terms)


def _as_sum(A: Expression, with_parts: bool = True) -> _Sum:
    """`with_parts` tells the identity on L from that on U."""
    return {
        (word.scalars, word.letters or ((Tex(word.row),) if with_parts else ())): a
        for word, a in A.terms
    }


def _order(key: tuple[Monomial, tuple[Factor | Tex, ...]]) -> tuple[int, list[str]]:
    scalars, factors = key
    names = [x.text if isinstance(x, Tex) else spelling.of_letter(x) for x in factors]
    return len(factors), names + sorted(f"{spelling.of_letter(x)}{power}" for x, power in scalars)


def _fold(terms: _Sum, pattern: _Sum, name: Tex) -> None:
    """Put the name wherever some terms are a multiple of left · pattern · right."""
    _, anchor = max(pattern, key=_order)
    pending = sorted(terms, key=_order)
    while pending:
        key = pending.pop()
        factors = key[1]
        for start in range(len(factors) - len(anchor) + 1):
            left = factors[:start]
            right = factors[start + len(anchor) :]
            ratio = _ratio(terms, key, pattern, left, right) if key in terms else None
            if ratio:
                folded = ratio[0], (*left, name, *right)
                terms[folded] = terms.get(folded, 0) + ratio[1]
                pending.append(folded)


def _ratio(
    terms: _Sum, key: Any, pattern: _Sum, left: tuple[Any, ...], right: tuple[Any, ...]
) -> tuple[Monomial, Fraction] | None:
    """Take away the multiple of left · pattern · right that has this term, if it is all there."""
    anchor = max(pattern, key=_order)
    if key[1] != left + anchor[1] + right:
        return None
    extra = Counter(dict(key[0])) - Counter(dict(anchor[0]))
    ratio = terms[key] / pattern[anchor]
    multiple = {
        (frozenset((extra + Counter(dict(scalars))).items()), left + factors + right): ratio * a
        for (scalars, factors), a in pattern.items()
    }
    if not multiple.items() <= terms.items():
        return None
    for each in multiple:
        del terms[each]
    return frozenset(extra.items()), ratio
