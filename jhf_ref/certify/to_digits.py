"""The order in which the proofs of a fit to any number of digits are tried."""

from contextlib import suppress
from fractions import Fraction

from jhf_ref.certify.digits import formulas, refinement
from jhf_ref.certify.digits.numbers import Certified, Goal
from jhf_ref.certify.digits.refusals import not_unique
from jhf_ref.errors import NotUniqueError
from jhf_ref.methods import Estimator
from jhf_ref.problem import Problem


def to_digits(problem: Problem, estimator: Estimator, goal: Goal) -> Certified:
    """The fit on the reachable part of a dense problem, whose numbers are taken exactly.

    The proofs are a float64 factorization refined in Arb's balls, the formula as printed in balls,
    and that formula in rationals.
    """
    part = problem.reachable_part
    proofs = refinement.solve, formulas.in_balls, formulas.in_rationals
    is_unpenalized = estimator.inverts_H and not estimator.penalty
    # A difference of duplicates is an eigenvector of H with the eigenvalue γ.
    if is_unpenalized and estimator.singular == "raise" and part.duplicates:
        # If H is indefinite too, give that refusal as `jhf.exact` does, where it is quick.
        with suppress(NotUniqueError):
            for proof in proofs[: 1 if part.n > formulas.MAX_RATIONAL_VERTICES else None]:
                if estimator.allow_saddle or proof(part, estimator, Goal(bits=1)):
                    break
        raise not_unique(problem, Fraction(0))
    for proof in proofs:
        if found := proof(part, estimator, goal):
            return found
    raise formulas.beyond_reach(part.n, "the fit")
