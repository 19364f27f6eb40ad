"""The theorems about particular graphs: examples, errata, and the need for each hypothesis.

Witnesses.v states them in the words of Vocabulary.v, Paper.v and Cases.v. Computed.v proves each
by evaluation, and shows in the same way that some graph meets the hypotheses of each general one.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import reduce

from jhf_ref.paper import Graph
from proofs_check.claims import vocabulary as v
from proofs_check.claims.witnesses import BREAKERS
from proofs_check.coq import printing
from proofs_check.coq.cases import case_text, hints, listed
from proofs_check.coq.printing import coq_name, printed
from proofs_check.counterexamples.needed import needed_hypotheses
from proofs_check.language.case import ExactCase
from proofs_check.language.claim import Claim, Erratum, Example, Formula, Hypothesis
from proofs_check.language.claim import claim as new_claim
from proofs_check.language.statements import Not, Statement
from proofs_check.language.symbols import Real, Scope
from proofs_check.results import Witness
from proofs_check.trials.sampling import subject

_HEADER = """\
(** Generated: {contents}. *)

From Coq Require Import QArith.
From mathcomp Require Import all_ssreflect ssralg ssrnum zmodp matrix.
From JHF Require Import {imports}.
Local Open Scope ring_scope."""
_TRUSTED = "Cases Vocabulary Paper"
_MACHINERY = f"Evaluation Ties {_TRUSTED} Statements Further Witnesses"

_AND = r" /\ "
_FROM_W = [field.name for field in fields(Graph) if field.name not in ("W", "Y_L", "G")]

# W = (I + 11ᵀ)/2, with two labeled and two unlabeled vertices.
_COMPLETE = ExactCase.from_edges(
    dict.fromkeys(["01", "02", "03", "12", "13", "23"], "1/2"), [1, -1, None, None], "1"
)
# The numbers, vectors and matrices with which it meets the hypotheses of Further.v.
_HINTS_FOR_FURTHER = [[[1]], [[0]], [[-1]], [[1], [1]], [[1, 0], [0, 1]]]

# The witnesses of a needed hypothesis that Coq does not check.
ONLY_IN_PYTHON = (
    # Its trial draws a penalty of its own, which the case does not record.
    "any_penalty_needs_1",
    # The trial inverts a singular matrix, so the claim is undefined there. Coq's statement asks for
    # that inverse only under a premise which fails on the graph, and so it is true.
    *("joint_maximum_principle_needs_3", "sign_limit_needs_1", "sign_limit_needs_2"),
)


@dataclass(frozen=True)
class _Theorem:
    name: str
    about: Example | Erratum | Hypothesis
    words: str
    cases: Sequence[ExactCase]
    conjuncts: Sequence[str]
    formulas: Sequence[Formula]  # whose exact trial gives the hints
    criterion: str = ""  # a lemma that gives the first conjunct from what can be computed

    @property
    def statement(self) -> str:
        cases = ";\n      ".join(map(case_text, self.cases))
        said = printing.wrapped(f"  (fun g => {_AND.join(self.conjuncts)}).")
        return f"Definition {self.name} : Prop := holds_on\n  [:: {cases}]\n{said}"

    @property
    def proof(self) -> str:
        computed = f"by_evaluation {hints(self.cases[0], self.formulas)}"
        reduced = f"refine (by_criterion {self.criterion} _); " if self.criterion else ""
        return reduced + computed


def witnesses(claim: Claim, needed: Iterable[tuple[Hypothesis, ExactCase]]) -> list[Witness]:
    """What Coq is asked to check of one of the gate's own claims, on particular graphs."""
    return [Witness(each.name, each.about, each.statement) for each in _theorems(claim, needed)]


def _theorems(claim: Claim, needed: Iterable[tuple[Hypothesis, ExactCase]]) -> list[_Theorem]:
    found = list(_examples(claim))
    if claim.erratum:
        found.append(_refutation(claim, claim.erratum))
    found += [_need(claim, hypothesis, case) for hypothesis, case in needed]
    return [theorem for theorem in found if theorem.name not in ONLY_IN_PYTHON]


def _examples(claim: Claim) -> Iterator[_Theorem]:
    for number, example in enumerate(claim.examples, 1):
        name = f"{coq_name(claim)}_example_{number}"
        said = printed(example.formula).affirmation
        yield _Theorem(name, example, example.text, example.cases, [said], [example.formula])


def _refutation(claim: Claim, erratum: Erratum) -> _Theorem:
    """The graph is on the paper's scale, and meets all that the printed form assumes."""
    kept = [each for each in printing.hypotheses(claim) if each not in erratum.lacks]
    assumed = [each.on for each in dict.fromkeys([v.unit_scale, *kept])]
    conjuncts = [printed(each).affirmation for each in assumed]
    criterion = ""
    if erratum.at_every_gamma:
        conjuncts.insert(0, f"({_false_at_every_gamma(erratum)})")
        criterion = f"{coq_name(claim)}_criterion"
    else:
        conjuncts.append(printed(erratum.formula).refutation)
    return _Theorem(
        f"{coq_name(claim)}_refuted",
        erratum,
        f"False as printed: {erratum.printed}",
        [erratum.counterexample],
        conjuncts,
        [*assumed, erratum.formula],
        criterion,
    )


def _false_at_every_gamma(erratum: Erratum) -> str:
    @new_claim("denial", for_all={"gamma1": Real(above=0)})
    def denial(g: Scope) -> Statement:
        return Not(erratum.formula(g.replace(gamma=g.gamma1)))

    return printing.proposition(denial).affirmation


def _need(claim: Claim, hypothesis: Hypothesis, case: ExactCase) -> _Theorem:
    """The graph misses just this hypothesis, and the conclusion that Coq proves is false of it."""
    hypotheses = printing.hypotheses(claim)
    ranges = [each for each in claim.assuming if each.is_range]
    conjuncts = [printed(each.on).affirmation for each in hypotheses if each != hypothesis]
    conjuncts.append(f"~ ({printed(hypothesis.on).literal})")
    conjuncts.append(f"~ ({printed(claim.conclusion, ranges).affirmation})")
    return _Theorem(
        f"{coq_name(claim)}_needs_{hypotheses.index(hypothesis) + 1}",
        hypothesis,
        f"{claim.id} fails without this hypothesis: {hypothesis.text}.",
        [case],
        conjuncts,
        [*(each.on for each in hypotheses), claim.conclusion],
    )


def sources(
    claims: Iterable[Claim], paper: str, applicable: Mapping[str, Claim | None]
) -> tuple[dict[str, str], list[str]]:
    """Witnesses.v and Computed.v, and the names that the first defines.

    `paper` is the text of Paper.v. `applicable` has each general theorem with hypotheses, by name,
    and its claim unless it is one of Further.v.
    """
    statements = {}
    proofs = {}
    for claim in claims:
        needed = needed_hypotheses(claim) if claim.formula else []
        for theorem in _theorems(claim, needed):
            statements[theorem.name] = f"{printing.comment(theorem.words)}\n{theorem.statement}"
            proofs[theorem.name] = theorem.proof
        if claim.formula is None:
            statements[coq_name(claim)], proofs[coq_name(claim)] = _all_examples(claim)
    quantities = [*_FROM_W, *re.findall(r"Definition (\w+) : 'M", paper)]
    computed = [
        _HEADER.format(contents="proofs by evaluation, each with its hints", imports=_MACHINERY),
        "#[local] Hint Constants Opaque : typeclass_instances.",
        *map(_tabulated, quantities),
        *(
            f"Theorem {name}_holds : {name}.\nProof. {proof}. Qed."
            for name, proof in proofs.items()
        ),
        *(_met(name, claim) for name, claim in applicable.items()),
    ]
    header = _HEADER.format(contents="what holds on particular graphs", imports=_TRUSTED)
    files = {"Witnesses": [header, *statements.values()], "Computed": computed}
    return {name: "\n\n".join(parts) + "\n" for name, parts in files.items()}, list(statements)


def _all_examples(claim: Claim) -> tuple[str, str]:
    """The statement and the proof of a claim which says only that its examples exist."""
    names = [example.name for example in _examples(claim)]
    statement = printing.wrapped(f"Definition {coq_name(claim)} : Prop := {_AND.join(names)}.")
    proof = reduce(lambda rest, name: f"(conj {name} {rest})", [f"{n}_holds" for n in names[::-1]])
    return f"{printing.comment(claim.text)}\n{statement}", f"exact {proof}"


def _tabulated(quantity: str) -> str:
    instance = f"#[local] Instance {quantity}_tabulated : Tabulated (@{quantity})."
    return f"{instance}\nProof. tabulate. Defined."


def _met(name: str, claim: Claim | None) -> str:
    """If no graph meets the hypotheses, Coq rejects the proof on the first."""
    case = _COMPLETE
    given = listed(_HINTS_FOR_FURTHER)
    if claim:
        candidates = _COMPLETE, _COMPLETE.at_gamma(0), *BREAKERS
        case = next((each for each in candidates if subject(each).qualifies(claim)), case)
        given = hints(case, [each.on for each in printing.hypotheses(claim)])
    statement = f"Theorem {name}_met : holds_on\n  [:: {case_text(case)}]\n  (@{name}_applies)."
    return f"{statement}\nProof. by_evaluation {given}. Qed."
