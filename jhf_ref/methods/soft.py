"""The harmonic fit (18) with a soft boundary: the minimizer of ‖Y_L − f_L‖² + η·fᵀΔf.

Its boundary is f_L = (I + ηΔ*_LL)⁻¹Y_L, so a label that the others contradict leaves a residual.
"""

from jhf_ref.methods.record import Method, Parameter, twice

SOFT = Method(
    name="soft",
    function="soft_harmonic",
    about=__doc__,
    example=("[[0, 1, 0], [1, 0, 1], [0, 1, 0]], [3, None, 0], eta=2", "[2.0, 1.5, 1.0]"),
    parameter=Parameter(
        name="eta",
        symbol="η",
        meaning="The weight η of smoothness. As it falls to 0 the fit becomes the clamped one.",
        range="[1e-300, 1e300]",  # so that 1/η is a normal float
        admits=lambda eta: 1e-300 <= eta <= 1e300,
        default=1,
        grid=(0.001, 0.01, 0.1, 1.0, 10.0, 100.0),
        dimension=-1,
    ),
    formula=lambda p, eta: twice(p.harmonic(p.boundary(p.I.LL, eta))),
    recipe=lambda e, eta: twice(e.extend(e.labels, resistance=eta)),
    is_harmonic=True,
)
