"""Known slips, each as the change that it makes to what a program computes.

A slip is a common bug. Given a model and the wrong answer, it yields a model for each way of making
it. Those can be given to another slip.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeAlias

import numpy as np

from jhf_ref.diagnosis.model import ProgramModel
from jhf_ref.diagnosis.nearby import GRAPHS
from jhf_ref.methods import CLAMPED, JOINT, SUPERVISED, Method
from jhf_ref.validation import Array

_LARGEST_JITTER = 2e-3
_R_PACKAGE_RIDGE = 1e-3

_Slip: TypeAlias = Callable[[ProgramModel, Array], Iterator[ProgramModel]]

# In order of precedence. Those that read their size off the wrong answer come last.
SLIPS: dict[str, _Slip] = {}
EXPLANATIONS: dict[str, str] = {}


def _slip(name: str, *methods: Method) -> Callable[[_Slip], _Slip]:
    """Register a slip of these methods, or of all. Its docstring is what the user reads."""

    def register(slip: _Slip) -> _Slip:
        def variants(m: ProgramModel, f: Array) -> Iterator[ProgramModel]:
            if not methods or m.method in methods:
                yield from slip(m, f)

        SLIPS[name] = variants
        EXPLANATIONS[name] = slip.__doc__ or name
        return slip

    return register


@_slip("centered-labels")
def _centered(m: ProgramModel, f: Array) -> Iterator[ProgramModel]:
    """The labels are centered before the fit. The paper shrinks Y_U to 0, not to their mean."""
    mean = m.y.mean()
    yield m.but(y=m.y - mean, offset=mean)
    yield m.but(y=m.y - mean)


def _on_other_graph(name: str, m: ProgramModel, f: Array) -> Iterator[ProgramModel]:
    return (m.but(W=W) for W in GRAPHS[name](m.W))


# These are nearby problems too. As slips they pair with others, and need no solve on a large graph.
SLIPS |= {name: partial(_on_other_graph, name) for name in GRAPHS}


@_slip("normalized-laplacian", JOINT, CLAMPED)
def _normalized(m: ProgramModel, f: Array) -> Iterator[ProgramModel]:
    """A normalized Laplacian is used. The paper's is Δ = D − W, and its smoother S = D⁻¹W."""
    symmetric = (0.5, 0.5)
    yield m.but(laplacian_powers=symmetric)
    if m.method.is_joint:
        yield m.but(laplacian_powers=symmetric, smoother_powers=symmetric)
        yield m.but(smoother_powers=symmetric)


@_slip("columns-normalized", JOINT)
def _by_columns(m: ProgramModel, f: Array) -> Iterator[ProgramModel]:
    """S's columns sum to 1, as `W / degrees` makes them. Its rows should: S = D⁻¹W."""
    yield m.but(smoother_powers=(0, 1))


@_slip("product-of-blocks", JOINT)
def _product_of_blocks(m: ProgramModel, f: Array) -> Iterator[ProgramModel]:
    """Δ_UU·S_UU is used for (ΔS)_UU, which is Δ_UU·S_UU + Δ_UL·S_LU. Multiply, then take blocks."""

    def product(m: ProgramModel, Y: Array, through: Array) -> Array:
        # `through` is the mask of the vertices that the right-hand side is summed over.
        from_U = m.smoother((Y.T * m.U).T)
        from_L = m.smoother((Y.T * ~m.U).T)
        return m.laplacian((from_U.T * m.U + from_L.T * through).T)

    for through in (np.ones(m.n), m.U, ~m.U):
        yield m.but(product=partial(product, through=through))


@_slip("sign-of-y-u", JOINT, CLAMPED)
def _dropped_minus(m: ProgramModel, f: Array) -> Iterator[ProgramModel]:
    """The solution on U has the wrong sign. Its formula begins with a minus."""
    yield m.but(sign=-1)


@_slip("y-returned-for-f", JOINT)
def _response_for_fit(m: ProgramModel, f: Array) -> Iterator[ProgramModel]:
    """The completed response Y is returned for f. The fit is f = SY."""
    yield m.but(returns="Y")


@_slip("clamped-boundary", JOINT, SUPERVISED)
def _clamped(m: ProgramModel, f: Array) -> Iterator[ProgramModel]:
    """The boundary is clamped: f equals the labels on L. This estimator smooths them too."""
    yield m.but(returns="f, with y on L")
    yield from (m.but(method=CLAMPED, gamma=gamma) for gamma in {0, m.gamma})


@_slip("labeled-first")
def _labeled_first(m: ProgramModel, f: Array) -> Iterator[ProgramModel]:
    """Labeled-first order is assumed, in W or in f. Both are in the caller's vertex order."""
    yield m.but(L=np.arange(len(m.L)))
    for L in (m.L, np.sort(m.L)):
        yield m.but(order=np.concatenate([L, np.flatnonzero(m.U)]))


@_slip("labels-out-of-order")
def _sorted_labels(m: ProgramModel, f: Array) -> Iterator[ProgramModel]:
    """y is dealt out in vertex order. It follows `labeled`, which need not be sorted."""
    if (np.diff(m.L) < 0).any():
        yield m.but(L=np.sort(m.L))


@_slip("gamma-ignored", JOINT)
def _ignored_gamma(m: ProgramModel, f: Array) -> Iterator[ProgramModel]:
    """γ has no effect: it is ignored, or added to the labeled block, which is never inverted."""
    if m.gamma:
        yield m.but(gamma=0)


@_slip("gamma-on-wrong-block", JOINT)
def _misplaced_gamma(m: ProgramModel, f: Array) -> Iterator[ProgramModel]:
    """γ is added to the wrong block. It belongs on the diagonal of (ΔS)_UU alone."""
    if not m.gamma:
        return
    yield m.but(penalty=ProgramModel.smoother)  # in Δ
    for where in (m.U.astype(float), np.ones(m.n)):
        yield m.but(penalty=ProgramModel.smoother, ridge=m.gamma * where)  # on f, not on Y
        yield m.but(penalty=lambda m, Y, where=where: m.laplacian((Y.T * where).T))  # in S
        yield m.but(penalty=lambda m, Y, where=where: np.multiply.outer(where, where @ Y))


@_slip("gamma-times-degrees", JOINT)
def _weighted_gamma(m: ProgramModel, f: Array) -> Iterator[ProgramModel]:
    """γD is added in place of γI. Using I − S for Δ = D − W comes to the same."""
    if m.gamma:
        yield m.but(laplacian_powers=(1, 0))


@_slip("jitter", JOINT, CLAMPED)
def _jitter(m: ProgramModel, f: Array) -> Iterator[ProgramModel]:
    """A small jitter is added to the diagonal. Solve the system as it is, or refuse it."""
    gamma = m.apparent_gamma(f)
    if 0 < gamma - m.gamma <= _LARGEST_JITTER:
        yield m.but(gamma=gamma)
    if m.method.is_joint:
        yield m.but(ridge=_R_PACKAGE_RIDGE)


@_slip("gamma-scaled", JOINT)
def _scaled_gamma(m: ProgramModel, f: Array) -> Iterator[ProgramModel]:
    """γ is scaled or otherwise transformed. The matrix to invert is (ΔS)_UU + γI."""
    gamma = m.apparent_gamma(f)
    if m.gamma > 0 or gamma > _LARGEST_JITTER:
        yield m.but(gamma=gamma)
