"""An accepted proof, step by step, as Markdown; and the goal at which a search gave up."""

import re
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import groupby
from operator import matmul
from textwrap import indent

from jhf_ref.arithmetic.interface import stack
from jhf_ref.console.wording import counted
from proofs_check.algebra import steps
from proofs_check.algebra.automatic import OpenGoalError
from proofs_check.algebra.checker import Context, fresh_vector
from proofs_check.algebra.graph import GRAPH_AT_GAMMA
from proofs_check.algebra.letters import ONE, Expression
from proofs_check.algebra.library import Proof, UnprovedLemmaError
from proofs_check.algebra.sequents import Fact, Sequent, Vanishes, matrices
from proofs_check.language import statements as s
from proofs_check.language.claim import Claim
from proofs_check.reports import markdown, tex, words
from proofs_check.reports.notation import Notation

_STANDING = "W is symmetric and nonnegative, with positive degrees"


def page(claim: Claim, proof: Proof) -> str:
    """Each identity's certificate is in a <details> element, which a reader can unfold."""
    assumed = "; ".join(filter(None, [_STANDING, words.assumptions(claim)]))
    said = ": ".join(filter(None, dict.fromkeys([claim.id, claim.text.removesuffix(".")])))
    parts = [markdown.prose(f"{said}. It assumes: {assumed}.")]
    if claim.as_checked:
        parts.append(f"Checked: {markdown.literal(claim.as_checked)}")
    writer = _Writer(Notation(claim, proof.model.graph))
    shown = zip(proof.theorem.sequents, proof.certificate, strict=True)
    for number, (sequent, certificate) in enumerate(shown, start=1):
        if len(proof.certificate) > 1:
            given = " and ".join(map(writer.fact, dict.fromkeys(sequent.assumed))) or "nothing"
            parts.append(f"**Part {number} of {len(proof.certificate)}**, given {given}.")
        writer.uses = _uses(sequent, certificate, proof)
        parts += writer.items(certificate) or ["Expanding what is given and claimed shows it."]
    parts.append(f"It trusts: {', '.join(proof.trusts) or 'the letters alone'}.")
    return "\n\n".join(parts)


def _uses(
    sequent: Sequent, certificate: Sequence[steps.Step], proof: Proof
) -> dict[int, list[Fact]]:
    """By each step's `id`: those of the facts that it gives on which a goal rests."""
    context = Context(
        dict.fromkeys(sequent.assumed, frozenset()), proof.earlier, proof.model.axioms()
    )
    given: dict[str, tuple[steps.Step, Fact]] = {}
    for step in certificate:
        before = len(context.known)
        context.apply(step)
        for fact in list(context.known)[before:]:
            mark = f"fact {len(given)}"
            given[mark] = step, fact
            context.known[fact] |= {mark}
    needed = context.grounds(sequent.goals)
    uses: dict[int, list[Fact]] = {}
    for step, fact in (pair for mark, pair in given.items() if mark in needed):
        uses.setdefault(id(step), []).append(fact)
    return uses


def as_text(page: str, *, is_unfolded: bool) -> str:
    """The page for a terminal."""
    if not is_unfolded:
        page = re.sub(r"(?s)\n\n *<details>.*?</details>", "", page)
    page = re.sub(r"\n\n *</details>|</?(details|summary)>", "", page)
    pieces = re.split(r"(?<!\\)\$\$?(.+?)\$\$?", page)
    pieces[1::2] = map(tex.as_text, pieces[1::2])
    pieces[::2] = (re.sub(r"\\(.)|<(sub)>|</sub>", _unescaped, each) for each in pieces[::2])
    return re.sub(r"\n\n(?= +\S|\d+\. )", "\n", "".join(pieces))


def _unescaped(match: re.Match[str]) -> str:
    return "_" if match[2] else match[1] or ""


def open_goal(claim: Claim, error: BaseException | None) -> str:
    """Why a user's claim has no proof."""
    if isinstance(error, UnprovedLemmaError):
        return f"{error}, since {open_goal(error.lemma, error.__cause__)}"
    if isinstance(error, OpenGoalError):
        goal = _Writer(Notation(claim, GRAPH_AT_GAMMA)).fact(error.goal)
        return f"this goal is left open: {tex.as_text(goal.strip('$'))}"
    return str(error)


class _Writer:
    def __init__(self, notation: Notation) -> None:
        self._written = notation
        self.uses: dict[int, list[Fact]] = {}
        self._scaled: dict[Expression, tuple[Expression, Expression]] = {}

    def fact(self, fact: Fact) -> str:
        written = [self._written(A) for A in matrices(fact)]
        is_number = matrices(fact)[0].rows == "1"
        if isinstance(fact, Vanishes):
            return f"${written[0].text} = 0$"
        if isinstance(fact, s.Invertible) and is_number:
            return rf"${written[0].text} \ne 0$"
        kind = s.AtLeastZero if isinstance(fact, s.PSD) and is_number else type(fact)
        return f"${tex.written(kind(*written))}$"

    def items(self, certificate: Sequence[steps.Step]) -> list[str]:
        """A step that only prepares another is shown with that one."""
        ideals = {each.target: each for each in certificate if isinstance(each, steps.Ideal)}
        served = {block for step in certificate for block in _identity(step).nonzero_blocks()}
        items = []
        for step in certificate:
            if isinstance(step, steps.Laplacian):
                self._written.name_laplacian(step.N)
            if isinstance(step, steps.Scaling):
                self._note(step)
            elif isinstance(step, steps.Ideal):
                if step.target not in served:
                    items.append([self._sentence(step), self._details([step])])
            elif not isinstance(step, steps.Naming):
                used = [ideals[A] for A in _identity(step).nonzero_blocks() if A in ideals]
                items.append([self._sentence(step), self._details(used)])
                if isinstance(step, steps.Injective | steps.ShowPositive):
                    items[-1] += self.items(step.steps)
        bodies = ("\n\n".join(filter(None, item)) for item in _merged(items))
        return [f"{k}. {indent(body, '    ').lstrip()}" for k, body in enumerate(bodies, start=1)]

    def _note(self, step: steps.Scaling) -> None:
        self._written.name(step.P.times(step.x), self._written(step.P).times(self._written(step.x)))
        if step.x != ONE:
            self._scaled[step.P.times(step.x)] = step.x, step.P

    def _math(self, A: Expression) -> str:
        return f"${self._written(A).text}$"

    def _sentence(self, step: steps.Step) -> str:
        math = self._math
        used = ", ".join(map(self.fact, self.uses.get(id(step), [])))
        match step:
            case steps.Axiom(name):
                return f"*Axiom* ({name}): {used}."
            case steps.Cite(claim):
                return f"*Cite* {markdown.prose(claim)}: {used}."
            case steps.Ideal(target):
                return f"*Ideal:* {self.fact(Vanishes(target))}."
            case steps.Congruence(target, squares):
                identity = f"{self._written(target).text} = {self._squares(squares).text}"
                return f"*Congruence:* this is PSD, as a sum of squares.\n\n$${identity}$$"
            case steps.Vanishing(squares):
                return f"*Vanishing:* ${self._squares(squares).text} = 0$, so each term is 0."
            case steps.LeftInverse(target, left):
                return f"*Invertibility:* {math(target)} has the left inverse {math(left)}."
            case steps.Injective(target, fresh):
                self._written.name(fresh_vector(fresh, target.rows), tex.Tex("z"))
                return f"*Invertibility:* any null vector $z$ of {math(target)} is 0."
            case steps.Pencil(A, C):
                return f"*Pencil* of {math(A)} and {math(C)}: {used}."
            case steps.Products(target, [_]) if not _identity(step).terms:
                return f"*Products:* {self.fact(s.Nonnegative(target))}."
            case steps.Products(target, terms):
                products = (self._product(x, factors) for x, factors in terms)
                identity = f"{self._written(target).text} = {sum(products, tex.ZERO).text}"
                return f"*Products:* this is nonnegative, as each factor is.\n\n$${identity}$$"
            case steps.Monotone(Z):
                return (
                    f"*Monotone:* {math(Z)} is positive definite, with no positive entry off its "
                    "diagonal, so its inverse is nonnegative."
                )
            case steps.Laplacian(N):
                return f"*Laplacian* of the weights {math(N)}: {used}."
            case steps.Traces(A, B):
                return f"*Trace* of {math(A)} times {math(B)}: {used}."
            case steps.Contraction(A, B):
                return f"*Contraction:* {math(B - A)} and {math(B + A)} are definite, so {used}."
            case steps.ShowPositive():
                return "*Reading of (8):* any null vector $z$ of no mass is 0."
            case steps.UsePositive(_, x):
                return f"*Reading of (8):* {math(x)} is a null vector of no mass, so it is 0."
        raise TypeError(f"{step} is not a step")

    def _product(self, x: Expression, factors: Sequence[Expression]) -> tex.Tex:
        return reduce(matmul, map(self._written, factors)).times(self._written(x))

    def _squares(self, squares: steps.Squares) -> tex.Tex:
        terms: list[tuple[Expression, ...]] = [
            (*self._scaled.get(P, (ONE, P)), T) for T, P in squares
        ]
        total = tex.ZERO
        for x, P, T in self._joined(terms):
            factor = self._written(T)
            square = self._written(P) if T == T.identity() else factor.T @ self._written(P) @ factor
            total += square.enclosed().times(self._written(x))
        return total

    def _joined(self, terms: list[tuple[Expression, ...]]) -> Iterator[tuple[Expression, ...]]:
        """A square on L and one on U make one on all vertices, if that is shorter to write."""
        while terms:
            x, P, T = terms.pop(0)
            for other in [term for term in terms if P.rows + term[1].rows == "LU" and term[0] == x]:
                both = stack(T, other[2])
                if "pmatrix" not in self._written(both).text:
                    terms.remove(other)
                    whole = both.identity()
                    P = stack(P @ whole.L, other[1] @ whole.U)
                    T = both
                    break
            yield x, P, T

    def _details(self, ideals: Sequence[steps.Ideal]) -> str:
        if not ideals:
            return ""
        terms = [term for ideal in ideals for term in ideal.terms]
        relations = {
            r: tex.Tex(f"r_{{{k}}}") for k, r in enumerate(dict.fromkeys(r for _, r, _ in terms), 1)
        }
        lines = [f"- ${name.text} = {self._written(r).text} = 0$" for r, name in relations.items()]
        for ideal in ideals:
            lines.append(f"- {self._math(ideal.target)} is the sum of:")
            for a, r, b in ideal.terms:
                left, right = (
                    tex.IDENTITY if A == A.identity() else self._written(A) for A in (a, b)
                )
                lines.append(f"    - ${(left @ relations[r] @ right).text}$")
        summary = f"The certificate: {counted(len(terms), 'multiple')} of what is known to be 0"
        return f"<details><summary>{summary}</summary>\n\n" + "\n".join(lines) + "\n\n</details>"


def _merged(items: list[list[str]]) -> Iterator[list[str]]:
    """Neighbors that each conclude one block by the same rule make one item."""

    def rule(item: list[str]) -> str | int:
        match = re.fullmatch(r"(\*(?:Ideal|Products):\* )\$.*", item[0])
        return match[1] if match else id(item)

    for name, group in groupby(items, key=rule):
        alike = list(group)
        if isinstance(name, str):
            facts = ", ".join(item[0].removeprefix(name).removesuffix(".") for item in alike)
            yield [f"{name}{facts}.", *(details for _, details in alike)]
        else:
            yield from alike


def _identity(step: steps.Step) -> Expression:
    """The difference that the checker must know to be zero before it takes the step."""
    match step:
        case steps.Congruence(target, squares):
            return sum((-T.T @ P @ T for T, P in squares), target)
        case steps.Vanishing(((T, P), *squares)):
            return sum((-T.T @ P @ T for T, P in squares), -T.T @ P @ T)
        case steps.Products(target, terms):
            return sum((-reduce(matmul, factors).times(x) for x, factors in terms), target)
        case steps.LeftInverse(target, left):
            return left @ target - target.identity()
        case steps.Pencil(A, C, X):
            return (A + C) @ X - A
        case steps.Contraction(A, B, X):
            return B @ X - A
    return 0 * ONE
