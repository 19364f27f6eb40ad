"""The gate from Python. What it returns prints as text, and displays in a notebook as Markdown."""

from collections.abc import Sequence
from typing import Any

from jhf_ref.errors import InvalidInputError
from proofs_check.algebra.library import NO_PROOF, Library
from proofs_check.claims import CLAIMS
from proofs_check.claims.standing import ONLY_IN_COQ
from proofs_check.language.case import ExactCase
from proofs_check.language.claim import Claim
from proofs_check.limits import LEAST_VERTICES, MOST_EXAMPLES, MOST_VERTICES
from proofs_check.reports import markdown, proof_steps, words
from proofs_check.results import Run, Verdict
from proofs_check.running.conjectures import named, selects_routes
from proofs_check.running.gate import Gate
from proofs_check.running.given import GivenGraphGate

_LIBRARY = Library(CLAIMS.values())  # It finds each proof once, when first asked.


class GateReport(Run):
    """What `check` found. It is true if it passed, and each dictionary is by claim id.

    Attributes
    ----------
    passed : bool
        Whether something was checked, and no claim or route failed or is undecided.
    verdicts : dict of str
        "holds", "erratum", "not-applicable", "failed" or "undecided".
    proved : dict of bool
        Whether it was proved for all sizes. A claim that holds and is not proved was tested.
    formulas : dict of str
        For each claim of your own, the formula that was checked, with its hypotheses.
    open_goals : dict of str
        For each claim of your own that holds and is not proved, where the prover stopped.
    counterexamples : dict of ExactCase
        For each claim that a drawn graph refutes, that graph, shrunk: `W`, `y`, `gamma`, and
        the `values` of its symbols.
    """

    @property
    def verdicts(self) -> dict[str, Verdict]:
        return {result.claim.id: result.verdict for result in self.results}

    @property
    def proved(self) -> dict[str, bool]:
        return {result.claim.id: result.is_proved for result in self.results}

    @property
    def formulas(self) -> dict[str, str]:
        return {r.claim.id: r.claim.as_checked for r in self.results if r.claim.as_checked}

    @property
    def open_goals(self) -> dict[str, str]:
        return {r.claim.id: r.open_goal for r in self.results if r.open_goal}

    @property
    def counterexamples(self) -> dict[str, ExactCase]:
        return {r.claim.id: r.failing_case for r in self.results if r.failing_case}

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        lines = []
        for result in self.results:
            details = [*words.as_checked(result.claim), *words.trouble(result)]
            if result.open_goal:
                details.append(f"not proved: {result.open_goal}")
            lines.append("\n  ".join([words.one_line(result), *details]))
        return "\n".join([*lines, *self._last_lines()])

    def _repr_markdown_(self) -> str:
        sections = [markdown.section(each, in_notebook=True) for each in self.results]
        return "\n\n".join([*sections, *map(markdown.prose, self._last_lines())])

    def _last_lines(self) -> list[str]:
        if self.is_vacuous:
            return [f"Not passed: {words.VACUOUS}."]
        if self.routes is None:
            return []
        return [words.routes(self.routes), *words.route_trouble(self.routes)]


class ProofText(str):
    """A proof's steps. It prints as text, and a notebook typesets it.

    Attributes
    ----------
    markdown : str
        What a notebook shows. Each certificate of an identity is folded in it.
    unfolded : str
        The text with those certificates.
    """

    markdown: str

    @classmethod
    def of(cls, markdown: str) -> "ProofText":
        text = cls(proof_steps.as_text(markdown, is_unfolded=False))
        text.markdown = markdown
        return text

    @property
    def unfolded(self) -> str:
        return proof_steps.as_text(self.markdown, is_unfolded=True)

    __repr__ = str.__str__

    def _repr_markdown_(self) -> str:
        return self.markdown


def check(
    *ids: str | Claim,
    W: Any = None,
    labeled: Sequence[int] | None = None,
    seed: int = 0,
    max_vertices: int | None = None,
    examples: int = 100,
) -> GateReport:
    """Check claims: by proof, on random graphs and on real data, or else on one given graph.

    Parameters
    ----------
    *ids : str or Claim
        Ids of the gate's claims, such as "prop-7"; your own from `claim`, or a .py file of
        them; or "routes", for the routes of the float64 path. By default, all that the gate has.
    W : array_like of shape (n, n), optional
        The one graph to check them on, with n up to 2,000.
    labeled : sequence of int, optional
        The labeled vertices of `W`, from 0.
    seed : int, default 0
        Seeds the random graphs, or the labels of `W`.
    max_vertices : int, optional
        The largest graph, from 4 to 256. By default it is 256 in the search for a counterexample,
        64 in the float64 trials and 12 in the exact ones, which stop at 16.
    examples : int, default 100
        The graphs in each trial, up to 10,000. The search for a counterexample grows in proportion.
        Fewer than 100 can refute a claim, and otherwise leave it undecided.

    Returns
    -------
    GateReport

    Raises
    ------
    InvalidInputError
        If an id is unknown or taken, or an argument is invalid.
    TooLargeError
        If `W` is past its limit.

    Examples
    --------
    >>> hub = [[1, 0, 1], [0, 1, 1], [1, 1, 1]]
    >>> check("prop-7", "prop-8", W=hub, labeled=[0, 1])
    prop-7: holds, tested on 3 vertices (exact 1, float64 1)
    prop-8: not-applicable (W is not PSD: its least eigenvalue is -0.4142)
    """
    if (W is None) != (labeled is None):
        raise InvalidInputError("W and labeled go together")
    if max_vertices not in (None, *range(LEAST_VERTICES, MOST_VERTICES + 1)):
        raise InvalidInputError(f"max_vertices must be from {LEAST_VERTICES} to {MOST_VERTICES}")
    if examples not in range(1, MOST_EXAMPLES + 1):
        raise InvalidInputError(f"examples must be from 1 to {MOST_EXAMPLES:,}")
    claims = named(ids)
    has_routes = selects_routes(ids)
    if labeled is not None:
        if max_vertices or (ids and has_routes):
            raise InvalidInputError("routes and max_vertices take no given graph")
        given = GivenGraphGate.of_weights(W, labeled, seed)
        return GateReport(list(map(given.check, claims)))
    most_vertices = None if max_vertices is None else int(max_vertices)
    gate = Gate(seed, int(examples), most_vertices, _LIBRARY)
    results = list(map(gate.check, claims))
    return GateReport(results, routes=gate.routes() if has_routes else None)


def proof(id: str | Claim) -> ProofText:
    """The steps by which the Python checker accepted a claim for all sizes.

    Parameters
    ----------
    id : str or Claim
        The id of one of the gate's claims, or your own from `claim`.

    Returns
    -------
    ProofText

    Raises
    ------
    InvalidInputError
        If the id is unknown, or the checker has no proof of the claim.

    Examples
    --------
    >>> str(proof("prop-7")).splitlines()[-1]
    'It trusts: edge sum.'
    """
    if selects_routes([id]):
        raise InvalidInputError("the routes are tested, not proved")
    (claim,) = named([id])
    if claim.id in ONLY_IN_COQ or claim.formula is None:
        raise InvalidInputError(f"{claim.id} is tested, not proved in Python. Its proof is in Coq.")
    try:
        found = _LIBRARY.proof(claim.id) if claim.id in CLAIMS else _LIBRARY.attempt(claim)
    except NO_PROOF as error:
        cause = f"the search finds no proof of {claim.id}, which refutes nothing"
        raise InvalidInputError(f"{cause}: {proof_steps.open_goal(claim, error)}") from None
    return ProofText.of(proof_steps.page(claim, found))
