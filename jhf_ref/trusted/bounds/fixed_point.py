"""Bounds on the f with f = Pf + Bx, for nonnegative P and B, that follow each entry's own scale.

Each P here has a spectral radius below 1, so (I − P)⁻¹ = ΣPᵏ is nonnegative. If a proposal has the
residual r and v − Pv ≥ |r|, then its error is at most v in every entry. That is fact (g) of
docs/bounds.md. Every vertex of a problem has a path to a label.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from jhf_ref.problem import Problem
from jhf_ref.trusted import require, rows
from jhf_ref.trusted.bounds.maps import Factors, Map, TwoStepMap
from jhf_ref.trusted.enclosure import Enclosure
from jhf_ref.trusted.rounding import EPSILON, down, sum_error, up
from jhf_ref.trusted.tables import row_sizes
from jhf_ref.validation import Array, Weights

_LEAST_EXCESS = 2.0**-10  # of Sᵢᵢ + Sⱼⱼ over 1, so that the difference keeps most of its digits
_NO_SUPERSOLUTION = "the graph is too ill-conditioned to bound its smallest scores"


@dataclass(frozen=True, eq=False)
class FixedPoint:
    """The equation f = Pf + Bx."""

    P: Map | TwoStepMap
    B: Map

    @classmethod
    def extension(cls, problem: Problem, resistance: float, leak: float) -> "FixedPoint":
        """Each vertex averages the others, 0 with the weight `leak`, and on L xᵢ with 1/resistance.

        With no resistance, f is x on L.
        """
        on_L = problem.is_labeled.astype(float)
        tethers = on_L / resistance if resistance else np.zeros(problem.n)
        edges = rows.without_loops(problem.W)
        anchors = np.column_stack([tethers, np.full(problem.n, leak)])
        left = Factors.row_sums(sparse.hstack([edges, anchors], format="csr")).reciprocal()
        ones = Factors.of(np.ones(problem.n))
        if resistance:
            return cls._of(left, edges, ones, left.times(Factors.of(tethers)), edges)
        return cls._of(left.times(Factors.of(1 - on_L)), edges, ones, Factors.of(on_L), edges)

    @classmethod
    def diffusion(cls, problem: Problem, alpha: float) -> "FixedPoint":
        """P = αC^-½·W·C^-½, and B = (1 − α)I. C has W's column sums, and 1 for an empty column.

        P is similar to αWC⁻¹, whose 1-norm is at most α.
        """
        W = sparse.csr_array(problem.W)
        columns = W
        if problem.directed:
            is_empty = (W != 0).sum(axis=0) == 0
            columns = sparse.csr_array(W.T + sparse.diags_array(is_empty.astype(float)))
        scale = Factors.row_sums(columns).root().reciprocal()
        left = scale.times(Factors.of(np.full(problem.n, alpha)))
        return cls._of(left, W, scale, Factors.of(np.full(problem.n, 1 - alpha)), columns)

    @classmethod
    def joint(cls, problem: Problem, gamma: float) -> "FixedPoint":
        """For the response Y, which is x on L, if Sᵢᵢ + Sⱼⱼ > 1 on every edge.

        With E for W less its loops, ΔS = diag(g) − C − ED⁻¹E, where gᵢ = SᵢᵢΔᵢᵢ and
        Cᵢⱼ = Eᵢⱼ(Sᵢᵢ + Sⱼⱼ − 1) > 0. On U, P is (C + ED⁻¹E)/(g + γ), whose rows sum to at most 1.
        """
        require(not problem.directed)
        W = sparse.csr_array(problem.W)
        E = rows.without_loops(W)
        terms = rows.lengths(W).max()
        per_degree = Factors.row_sums(W).reciprocal()
        stay = Factors.of(W.diagonal()).times(per_degree)
        S = np.ldexp(*stay)
        excess = rows.for_each_entry(E, S) + S[E.indices] - 1
        least = excess.min(initial=1)
        require(least >= _LEAST_EXCESS)

        on_L = problem.is_labeled.astype(float)
        ones = Factors.of(np.ones(problem.n))
        divisors = stay.times(Factors.row_sums(E)).plus(Factors.of(np.full(problem.n, gamma)))
        step = Map.of(divisors.reciprocal().times(Factors.of(1 - on_L)), E, ones, terms)
        from_cancelling = sum_error(terms) / least
        direct = step.weighted(excess, from_cancelling)
        P = TwoStepMap(direct, Map.of(per_degree, E, ones, terms), step)
        return cls(P, Map.diagonal(Factors.of(on_L), terms))

    @classmethod
    def _of(
        cls, left: Factors, W: Weights, right: Factors, diagonal: Factors, summed: Weights
    ) -> "FixedPoint":
        """The factors come from the row sums of `summed`."""
        terms = rows.lengths(summed).max() + 2  # with a tether and a leak
        return cls(Map.of(left, W, right, terms), Map.diagonal(diagonal, terms))

    def residual(self, x: Enclosure, proposal: Array, exponent: Array | int = 0) -> "Residual":
        """Of the proposal whose rows are those given, each times 2 to its exponent."""
        f = Enclosure.of(proposal, 0.0, np.broadcast_to(exponent, (len(proposal), 1)))
        Pf = self.P(f, f.exponent)
        Bx = self.B(x, f.exponent)
        from_adding = EPSILON * (Pf.sizes + Bx.sizes)
        r = up(row_sizes(Pf.middle + Bx.middle - proposal) + from_adding + Pf.radii + Bx.radii)
        r[Pf.is_zero & Bx.is_zero & f.is_zero] = 0
        return Residual(self.P, f, r)


@dataclass(frozen=True, eq=False)
class Residual:
    """A proposal f, and on its scale a column r that bounds |Pf + Bx − f| in each row.

    That is 0 only where all three terms are exactly 0.
    """

    P: Map | TwoStepMap
    f: Enclosure
    r: Array

    def by_supersolution(self, v: Array) -> Enclosure:
        """The true f, from a column v on the proposal's scale with v − Pv > 0."""
        exponent = self.f.exponent
        Pv = self.P(Enclosure.of(v, 0.0, exponent), exponent)
        excess = down(v - Pv.middle) - Pv.radius
        is_idle = (self.r == 0) & (v == 0) & Pv.is_zero[:, None]  # There 0 ≥ 0 holds exactly.
        require(((excess > 0) | is_idle).all(), _NO_SUPERSOLUTION)
        c = up((self.r[~is_idle] / excess[~is_idle]).max(initial=0))
        return Enclosure.of(self.f.middle, np.where(is_idle, 0.0, up(c * v)), exponent)
