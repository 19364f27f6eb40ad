"""The joint harmonic fit of Proposition 12.

It minimizes objective (24) over both the fit f and the unlabeled part of the response Y::

    (Y − f)ᵀ W (Y − f) + fᵀ Δ f + γ Y_Uᵀ Y_U

Here Y equals the labels on the labeled vertices L, U is the rest, D is the diagonal matrix of W's
row sums, and Δ = D − W. With S = D⁻¹W and H = (ΔS)_UU + γI, the minimizer is f = SY, where
H·Y_U = −(ΔS)_UL·Y_L. W should be positive semidefinite (PSD), which `kernel_graph`,
`neighbor_graph` and `lazy_graph` ensure.
"""

import math
from typing import TYPE_CHECKING, Any

from jhf_ref.methods.record import Method, Parameter

if TYPE_CHECKING:
    from jhf_ref.paper import Paper


def _formula(p: "Paper[Any]", gamma: Any) -> tuple[Any, Any]:
    if gamma == math.inf:
        return p.f_infinity, p.Y(0 * p.f_infinity.U)
    return p.f, p.Y(p.Y_hat_U)


JOINT = Method(
    name="joint",
    function="joint_harmonic",
    about=__doc__,
    example=("[[1, 0.5], [0.5, 1]], [1, None], gamma=1", "[0.7143, 0.4286]"),
    parameter=Parameter(
        name="gamma",
        symbol="γ",
        meaning="The penalty γ. At 0 the fit is harmonic on U, and at infinity it is supervised.",
        range="[0, inf]",
        admits=lambda gamma: gamma >= 0,
        default=0,
        grid=(0.0,),
        dimension=1,
    ),
    formula=_formula,
    recipe=lambda e, gamma: e.joint(gamma),
    is_joint=True,
    decays=lambda gamma: gamma > 0,
)
