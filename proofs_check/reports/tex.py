"""One more matrix type, which writes down what is done to it. So a page shows what was checked."""

import re
from dataclasses import dataclass, fields
from fractions import Fraction
from typing import Any

from jhf_ref.paper import Graph, Paper
from proofs_check.language import statements as s
from proofs_check.language.numbers import Number
from proofs_check.language.symbols import Real, Rest, Subset, Symbols, Vertex
from proofs_check.language.writing import Phrase, Rows, Word, WritingModel, Written

# The quantities that keep their names. Any other is written out.
SYMBOLS = {
    "Delta": r"\Delta",
    "S": "S",
    "Delta_tilde_LL": r"\tilde\Delta_{LL}",
    "S_tilde_LL": r"\tilde S_{LL}",
    "S_tilde_UL": r"\tilde S_{UL}",
    "f_tilde": r"\tilde f",
    "W_LUL": "W_{LUL}",
    "Delta_LUL": r"\Delta_{LUL}",
    "S_LUL": "S_{LUL}",
    "Delta_star_LL": r"\Delta^{\star}",
    "M_LL": "M_{LL}",
    "Q_L": "Q_L",
    "Q_U": "Q_U",
    "f_clamped": r"f^{\mathrm{c}}",
    "P": "P",
    "DeltaS": r"(\Delta S)",
    "H": "H",
    "Y_hat_U": r"\hat Y_U",
    "f": "f",
    "W_star_LL": r"W^{\star}",
    "Gamma_LL": r"\Gamma_{LL}",
    "A": "A",
    "C_gamma": r"C_\gamma",
    "W_inverse_UU_gamma": r"W^{-}_\gamma",
    "Delta_inverse_UU_gamma": r"\Delta^{-}_\gamma",
    "W_star_LL_gamma": r"W^{\star}_\gamma",
    "Delta_star_LL_gamma": r"\Delta^{\star}_\gamma",
    "Gamma_LL_gamma": r"\Gamma_{LL,\gamma}",
    "f_infinity": r"f^{\infty}",
}
_GIVEN = {
    **{name: name for name in ("W", "D", "G", "Y_L")},
    **{f"D_tilde_{at}": rf"\tilde D_{{{at}}}" for at in ("LL", "LU", "UL", "UU")},
    **{f"D_tilde_{at}_pinv": rf"\tilde D_{{{at}}}^{{+}}" for at in ("LL", "LU", "UL")},
    "ones": r"\mathbf{1}",
}
_CONNECTIVES = {
    s.And: r"\text{and}",
    s.Either: r"\text{or}",
    s.Iff: r"\iff",
    s.Implies: r"\implies",
}
_ATOMS = {
    s.Equal: "{} = {}",
    s.PSD: r"{} \succeq 0",
    s.PD: r"{} \succ 0",
    s.AtLeastZero: r"{} \ge 0",
    s.AboveZero: r"{} \gt 0",
    s.Nonnegative: r"{} \ge 0",
    s.Invertible: r"\det({}) \ne 0",
    s.SpectrumIn01: r"\mathrm{{spec}}({}) \subset [0, 1]",
    s.RadiusBelowOne: r"\rho({}) \lt 1",
    s.PositiveOnNullSpace: r"{} \succ 0 \text{{ on }} \mathcal{{N}}({})",
}
GREEK = {
    "alpha": "α",
    "beta": "β",
    "gamma": "γ",
    "delta": "δ",
    "epsilon": "ε",
    "eta": "η",
    "theta": "θ",
    "kappa": "κ",
    "lambda": "λ",
    "mu": "μ",
    "nu": "ν",
    "rho": "ρ",
    "sigma": "σ",
    "tau": "τ",
    "Gamma": "Γ",
    "Delta": "Δ",
}
_SIGNS = GREEK | {"succeq": "⪰", "succ": "≻", "ge": "≥", "gt": ">", "lt": "<", "ne": "≠"}
_SIGNS |= {"subset": "⊂", "cdot": "·", "infty": "∞", "prime": "′"}
_AS_TEXT = (
    (r"\^\{\\top\}", "ᵀ"),
    (r"\^\{-1\}", "⁻¹"),
    (r"\^\{2\}", "²"),
    (r"\^\{\\star\}", "*"),
    (r"\\tfrac\{(\d+)\}\{(\d+)\}", r"\1/\2"),
    (r"\\tilde ?(\\?\w+?)(?=_|\b)", "\\1\u0303"),
    (r"\\hat Y", "Ŷ"),
    (r"\\begin\{pmatrix\} ", "["),
    (r" \\end\{pmatrix\}", "]"),
    (r" \\cr ", "; "),
    (" & ", ", "),
    (r"(?<![,;]) -", " - "),
    (r"(\\Delta) (?=S\))", r"\1{}"),
    (r"\\(math\w\w|mathcal|text)\b", ""),
)
_SUM, _PRODUCT, _ATOM = range(3)
_SETS = {"L": "L", "U": "U", "LU": r"L \cup U"}


@dataclass(frozen=True)
class Tex(Written):
    """A matrix as TeX. It avoids commands such as a thin space, whose backslash Markdown drops."""

    text: str
    binding: int = _ATOM

    def __str__(self) -> str:
        return self.text

    def __matmul__(self, other: "Tex") -> "Tex":
        if ZERO in (self, other):
            return ZERO
        if IDENTITY in (self, other):
            return other if self == IDENTITY else self
        if self._is_negated:
            return -(-self @ other)
        return Tex(f"{self.factor} {other.factor}", _PRODUCT)

    def __add__(self, other: "Tex") -> "Tex":
        if ZERO in (self, other):
            return other if self == ZERO else self
        plus = "" if other.text.startswith("-") else "+ "
        return Tex(f"{self.text} {plus}{other.text}", _SUM)

    def times(self, number: "Tex") -> "Tex":
        if ZERO in (self, number):
            return ZERO
        if ONE in (self, number):
            return number if self == ONE else self
        if self == number:
            return self.power(2)
        if number._is_negated:
            return -self.times(-number)
        dot = r"\cdot " if self.text[0].isdigit() else ""
        return Tex(f"{number.factor} {dot}{self.factor}", _PRODUCT)

    def diagonal_sum(self) -> "Tex":
        return Tex(rf"\mathrm{{tr}}({self.text})")

    def constant(self, value: int | Fraction) -> "Tex":
        size = Tex(_coefficient(abs(Fraction(value))).strip() or "1")
        return -size if value < 0 else size

    def __rmul__(self, scalar: int | Fraction) -> "Tex":
        if scalar == 0 or self == ZERO:
            return ZERO
        if scalar == -1 and self._is_negated:
            return ONE if self.text == "-1" else Tex(self.text[1:], _PRODUCT)
        sign = "-" if scalar < 0 else ""
        coefficient = _coefficient(abs(Fraction(scalar)))
        dot = r"\cdot " if coefficient and self.text[0].isdigit() else ""
        return Tex(sign + coefficient + dot + self.factor, _PRODUCT)

    @property
    def T(self) -> "Tex":
        return self if self in (IDENTITY, ONE) else self._decorated("^", r"\top")

    def inverse(self) -> "Tex":
        return self._decorated("^", "-1")

    def identity(self) -> "Tex":
        return IDENTITY

    def part(self, rows: str) -> "Tex":
        return self._decorated("_", rf"{rows}\cdot" if self == IDENTITY else rows)

    def block(self, rows: str, columns: str) -> "Tex":
        if self == IDENTITY and rows == columns:
            return self
        return self._decorated("_", (r"\cdot " if rows == "LU" else rows) + columns)

    def above(self, below: "Tex") -> "Tex":
        return Tex(rf"\begin{{pmatrix}} {self.text} \cr {below.text} \end{{pmatrix}}")

    def under(self, word: Word, *others: "Tex") -> "Tex":
        return Tex(word.tex.format(self, *others), _PRODUCT if word.value == "column" else _ATOM)

    def entry(self, *indices: "Tex | int") -> "Tex":
        return self._decorated("_", "".join(map(str, indices)))

    def literal(self, rows: Rows) -> "Tex":
        lines = (" & ".join(self.constant(x).text for x in row) for row in rows)
        return Tex(r"\begin{pmatrix} " + r" \cr ".join(lines) + r" \end{pmatrix}")

    def summed(self, vertex: str, part: str) -> "Tex":
        return Tex(rf"\sum_{{{vertex} \in {_SETS[part]}}} {self.factor}", _PRODUCT)

    def power(self, exponent: int) -> "Tex":
        return self if exponent == 1 else self._decorated("^", str(exponent))

    def enclosed(self) -> "Tex":
        """In parentheses, if it is a sum."""
        return Tex(f"({self.text})") if self.binding == _SUM else self

    @property
    def _is_negated(self) -> bool:
        return self.binding == _PRODUCT and self.text.startswith("-")

    @property
    def factor(self) -> str:
        return f"({self.text})" if self.binding == _SUM or self.text[0] == "-" else self.text

    def _decorated(self, place: str, mark: str) -> "Tex":
        if self == ZERO:
            return self
        is_stack = self.text.endswith(r"\end{pmatrix}")
        is_bare = self.binding == _ATOM and (place not in self.text or is_stack)
        base = self.text if is_bare else f"({self.text})"
        return Tex(f"{base}{place}{{{mark}}}")


def _coefficient(size: Fraction) -> str:
    if size.denominator > 1:
        return rf"\tfrac{{{size.numerator}}}{{{size.denominator}}} "
    return "" if size == 1 else f"{size} "


ZERO = Tex("0")
IDENTITY = Tex("I")
ONE = Tex("1")


def named(name: str) -> Tex:
    """A symbol by its name in Python, such as v, alpha or gamma2."""
    match = re.fullmatch(r"([^\W\d_]+)_?([^\W_]*)", name)
    base, subscript = match.groups() if match else (name.replace("_", "-"), "")
    if base in GREEK:
        base = f"\\{base}"
    elif len(base) > 1:
        base = rf"\mathit{{{base}}}"
    return Tex(base).part(subscript) if subscript else Tex(base)


def selection(name: str, is_vertex: bool) -> Tex:
    """The columns of the identity for a set of vertices."""
    return Tex(f"{'e' if is_vertex else 'I'}_{{{named(name).text}}}")


class TexModel(WritingModel[Tex]):
    def __init__(self) -> None:
        super().__init__(Graph(**{field.name: Tex(_GIVEN[field.name]) for field in fields(Graph)}))
        vars(self).update({name: Tex(symbol) for name, symbol in SYMBOLS.items()})

    def arbitrary(self, name: str, rows: str, columns: str = "Y") -> Tex:
        text = rf"\delta {name[1:]}" if name.startswith("d") else rf"{name}^{{\prime}}"
        return Tex(self._declare(text, rows, columns))

    @property
    def gamma(self) -> Number:
        return Number(named("gamma"))

    def symbol(self, name: str, symbols: Symbols) -> Tex | Number:
        symbol = symbols[name]
        if isinstance(symbol, Subset | Rest):
            return selection(name, isinstance(symbol, Vertex))
        self._declare(named(name).text, "a symbol")
        return Number(named(name)) if isinstance(symbol, Real) else named(name)

    def degrees(self, A: Tex) -> Tex:
        return Tex(rf"\mathrm{{diag}}({(A @ self.ones).text})")

    def _pseudoinverse(self, diagonal: Tex) -> Tex:
        return Tex(f"{diagonal.text}^{{+}}")

    def replace(
        self, *, W: Tex | None = None, gamma: Any = None, Y_L: Tex | None = None
    ) -> Paper[Tex]:
        """A quantity that changes keeps its symbol, with what was replaced in brackets."""
        other = super().replace(W=W, gamma=gamma, Y_L=Y_L)
        if gamma is not None:
            gamma = Number(ONE).like(gamma)
        mark = ", ".join(each.text for each in (W, gamma, Y_L) if each is not None)
        other = self._marked(other, mark)
        if W is not None:
            other.D = Tex(f"D[{W.text}]")
        return other

    def with_penalty(self, G: Tex) -> Paper[Tex]:
        return self._marked(super().with_penalty(G), f"G = {G.text}")

    def _marked(self, other: Paper[Tex], mark: str) -> Paper[Tex]:
        before = Paper(self.graph)
        is_changed = {name: getattr(other, name) != getattr(before, name) for name in SYMBOLS}
        other = Paper(other.graph)
        for name, symbol in SYMBOLS.items():
            vars(other)[name] = Tex(f"{symbol}[{mark}]" if is_changed[name] else symbol)
        return other

    def _vertex(self, name: str) -> Tex:
        return Tex(name)

    def let(self, name: str, A: Tex) -> Tex:
        self._abbreviate(named(name).text, A.text)
        return named(name)

    def size_of(self, part: str) -> Number:
        return Number(Tex("n" if part == "LU" else rf"\lvert {part} \rvert"))

    def _vector(self, name: str, like: Tex) -> Tex:
        return Tex(name)

    def coordinates(self, *rows: str) -> tuple[Tex, ...]:
        self._declare_directions(rows)
        names = (f"E_{{{k}}}" for k in range(1, len(rows) + 1))
        return tuple(Tex(self._declare(name, "coordinates")) for name in names)

    def directions(self, *rows: str) -> tuple[Tex, ...]:
        self._declare_directions(rows)
        return tuple(Tex(self._declare(name, "a direction")) for name in "uv"[-len(rows) :])

    def objective(self, Y: Tex, f: Tex) -> Tex:
        return Tex(rf"J\left({Y.text}, {f.text}\right)")


def definitions() -> list[str]:
    """Each symbol beside the formula that the code evaluates for it."""
    g = TexModel()
    Y = Tex("Y")
    f = Tex("f")
    formulas = {symbol: getattr(Paper, name).func(g).text for name, symbol in SYMBOLS.items()}
    named = [f"{symbol} = {text}" for symbol, text in formulas.items() if symbol != f"({text})"]
    return [*named, f"J(Y, f) = {Paper.objective(g, Y, f).text}"]


# What a page must explain, beside the definitions, for the formulas to be read.
LEGEND = {
    r"\mathcal{C}(X)": "1 where a path of nonzero entries of X joins i and j, and 0 elsewhere",
    r"\mathrm{components}(X)": "the number of connected components of X",
    r"\Pi(X)": "the orthogonal projector onto the null space of X",
    r"X \circ Y": "the entrywise product. Signs, sizes, maxima and ≥ are entrywise too",
    "E_{1}, E_{2}": "the two blocks of rows of an identity matrix",
    "e_{i}": "column i of the identity",
    "f[X]": "f with X in place of the weights, the labels or the penalty",
}


def written(statement: Any, *, enclosed: bool = False) -> str:
    """A statement made of a `TexModel`'s matrices."""
    if isinstance(statement, s.UniqueMinimum):
        return _minimum(statement)
    if isinstance(statement, Phrase):
        return statement.word.tex.format(*statement.arguments)
    if not isinstance(statement, s.Compound):
        return _ATOMS[type(statement)].format(*(A.text for A in vars(statement).values()))
    parts = [written(part, enclosed=True) for part in statement]
    if isinstance(statement, s.Not):
        return rf"\text{{not }} {parts[0]}"
    if isinstance(statement, s.ForEach):
        among = rf" \in {_SETS[statement.part]}" if statement.part else ""
        text = rf"\forall {statement.variable}{among}: {parts[0]}"
        return rf"\left[ {text} \right]" if enclosed else text
    text = rf"\quad {_CONNECTIVES[type(statement)]} \quad ".join(parts)
    return rf"\left[ {text} \right]" if enclosed and len(parts) > 1 else text


def as_text(math: str) -> str:
    """The TeX that this module writes, for a terminal."""
    for pattern, text in _AS_TEXT:
        math = re.sub(pattern, text, math)
    math = re.sub(r"\\([A-Za-z]+)", lambda command: _SIGNS.get(command[1], command[1]), math)
    return " ".join(re.sub("[{}]", "", math).replace("-", "−").split())


def _minimum(statement: s.UniqueMinimum) -> str:
    *fixed, point = statement.at
    *others, variable = statement.along
    if all(direction == ZERO for direction in others):
        value = statement.objective(*fixed, variable)
        return rf"{point.text} = \arg\min_{{{variable.text}}} \left[ {value.text} \right]"
    moved = (x + d for x, d in zip(statement.at, statement.along, strict=True))
    return rf"(0, 0) = \arg\min_{{u, v}} {statement.objective(*moved).text}"
