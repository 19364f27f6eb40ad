"""The order in which the proofs of a fit to any number of digits are tried."""

from contextlib import suppress
from fractions import Fraction

from jhf_ref.certify.digits import formulas, refinement
from jhf_ref.certify.digits.numbers import Goal
from jhf_ref.certify.digits.refusals import not_unique
from jhf_ref.errors import NotUniqueError
from jhf_ref.methods import Estimator
from jhf_ref.problem import Problem
from jhf_ref.trusted.digits import Certified


def to_digits(problem: Problem, estimator: Estimator, goal: Goal) -> Certified:
    """The fit on the reachable part of a dense problem, whose numbers are taken exactly.

    The proofs are a float64 factorization refined in Arb's balls, the formula as printed in balls,
    and that formula in rationals.
    """
    part = problem.reachable_part
    is_unpenalized = estimator.inverts_H and not estimator.penalty
    # A difference of duplicates is an eigenvector of H with the eigenvalue γ.
    if is_unpenalized and estimator.singular == "raise" and part.duplicates:
        if not estimator.allow_saddle:
            _refuse_if_indefinite(part, estimator)
        raise not_unique(problem, Fraction(0))
    for proof in (refinement.solve, formulas.in_balls, formulas.in_rationals):
        if found := proof(part, estimator, goal):
            return found
    raise formulas.beyond_reach(part.n, "the fit")


def _refuse_if_indefinite(part: Problem, estimator: Estimator) -> None:
    """`jhf.exact` puts this refusal before that of a singular H. So do we, where it is quick."""
    proofs = [refinement.solve]
    if part.n <= formulas.MAX_RATIONAL_VERTICES:
        proofs += [formulas.in_balls, formulas.in_rationals]
    with suppress(NotUniqueError):
        for proof in proofs:
            if proof(part, estimator, Goal(bits=1)):
                return
