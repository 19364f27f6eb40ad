"""An accepted proof, step by step, as Markdown for a notebook."""

from collections.abc import Iterable, Iterator
from functools import cache, reduce
from operator import matmul

from jhf_ref.arithmetic.interface import M
from proofs_check.algebra import steps
from proofs_check.algebra.graph import GRAPH, LetterModel
from proofs_check.algebra.letters import Expression, Inverse, Letter
from proofs_check.algebra.library import Proof
from proofs_check.language.claim import Claim
from proofs_check.language.model import GraphModel
from proofs_check.reports import markdown, tex, words

_MOST_CHARACTERS = 130  # of TeX; a longer sum would not fit a line, and is only counted
_STANDING = "W is symmetric and nonnegative, with positive degrees"
_AXIOMS = {
    "degrees": "D_LL and D_UU are positive definite",
    "edge sum": "D − W and D̃_UU − W_UU are PSD",
    "partial degrees": "D̃_UL is PSD",
    "row sums": "each block of D̃ has the row sums of its block of W",
}


def page(claim: Claim, proof: Proof) -> str:
    assumed = "; ".join(filter(None, [_STANDING, words.assumptions(claim)]))
    parts = [markdown.prose(f"{claim.id}: {claim.text} It assumes: {assumed}.")]
    if claim.as_checked:
        parts.append(f"Checked: {markdown.literal(claim.as_checked)}")
    for number, certificate in enumerate(proof.certificate, start=1):
        parts.append(f"Part {number} of {len(proof.certificate)}:")
        parts.append("\n".join(_lines(step for step in certificate if _is_used(step, proof))))
    parts.append(f"It trusts: {', '.join(proof.trusts)}.")
    return "\n\n".join(parts)


def _is_used(step: steps.Step, proof: Proof) -> bool:
    """A script may take an axiom or cite a claim, and then need nothing from it."""
    if isinstance(step, steps.Cite):
        return step.claim in proof.cites
    return not isinstance(step, steps.Axiom) or step.name in proof.trusts


def _lines(certificate: Iterable[steps.Step]) -> Iterator[str]:
    for step in dict.fromkeys(certificate):  # a citation may be repeated
        yield f"1. {_sentence(step)}"
        if isinstance(step, steps.Injective | steps.ShowPositive):
            yield from (f"    {line}" for line in _lines(step.steps))


def _sentence(step: steps.Step) -> str:
    match step:
        case steps.Axiom(name):
            return f"*Axiom* ({name}), taken on trust: {markdown.prose(_AXIOMS[name])}."
        case steps.Cite(claim):
            return f"*Cite* {claim}."
        case steps.Ideal(target, terms):
            return f"*Ideal:* {_math(target)} is 0, by a certificate of length {len(terms)}."
        case steps.Congruence(target, squares):
            return f"*Congruence:* {_math(target)} is PSD, from {_middles(squares)}."
        case steps.Vanishing(squares):
            return f"*Vanishing:* a sum of squares on {_middles(squares)} is 0, so each term is."
        case steps.LeftInverse(target, left):
            return f"*Invertibility:* {_math(target)} has the left inverse {_math(left)}."
        case steps.Injective(target):
            return f"*Invertibility:* any null vector $v$ of {_math(target)} is 0, by these steps:"
        case steps.Naming(target):
            return f"*Naming:* {_math(target)} is invertible, so its inverse cancels it."
        case steps.Pencil(A, C, X):
            return f"*Pencil* of {_math(A)} and {_math(C)}: {_math(X)} has its spectrum in [0, 1]."
        case steps.ShowPositive():
            return "*Reading of (8):* any null vector $v$ of no mass is 0, by these steps:"
        case steps.UsePositive(_, x):
            return f"*Reading of (8):* {_math(x)} is a null vector of no mass, so it is 0."
    raise TypeError(f"{step} is not a step")


def _middles(squares: steps.Squares) -> str:
    return " and ".join(dict.fromkeys(_math(P) for _, P in squares))


def _math(A: Expression) -> str:
    text = written(A).text
    return f"${text}$" if len(text) <= _MOST_CHARACTERS else f"a matrix of {len(A.terms)} terms"


def written(A: Expression) -> tex.Tex:
    if A in _names():
        return _names()[A]
    terms = []
    for word, a in A.terms:
        product = reduce(matmul, map(_letter, word.letters), tex.IDENTITY)
        terms.append(product if a == 1 else a * product)
    return sum(sorted(terms, key=lambda t: (t.text[0] == "-", len(t.text), t.text)), tex.ZERO)


def _letter(letter: Letter | Inverse) -> tex.Tex:
    if isinstance(letter, Inverse):
        return written(letter.of).inverse()
    name = letter.name.removesuffix("ᵀ").removeprefix("any ").replace("D̃", r"\tilde D")
    if name.startswith("fresh"):
        name = "v"
    base, _, subscript = name.partition("_")
    symbol = tex.Tex(base).part(subscript) if subscript else tex.Tex(base)
    return symbol.T if letter.name.endswith("ᵀ") else symbol


@cache
def _names() -> dict[Expression, tex.Tex]:
    """The paper's names for the expressions that its formulas expand to."""
    names: dict[Expression, tex.Tex] = {}
    for A, name in zip(_named(LetterModel(GRAPH)), _named(tex.TexModel()), strict=True):
        names.setdefault(A, name)
        if len(A.rows) == len(A.columns) == 2:
            for rows, columns in ("LL", "LU", "UL", "UU"):
                names.setdefault(A.block(rows, columns), name.block(rows, columns))
    return {A: name for A, name in names.items() if A.terms}


def _named(g: GraphModel[M]) -> list[M]:
    Z = g.Delta.UU @ g.S.UU
    sums = g.W_star_LL + g.Delta_star_LL, g.W_star_LL_gamma + g.Delta_star_LL_gamma
    return [g.W, g.D, *(getattr(g, name) for name in tex.SYMBOLS), Z, Z + g.G, *sums]
