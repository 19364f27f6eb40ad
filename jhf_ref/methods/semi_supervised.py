"""The harmonic fit (17), whose boundary is the labels smoothed on the semi-supervised graph.

That boundary is f_L = M_LL·Y_L, the average of the clamped fit around each labeled vertex.
"""

from jhf_ref.methods.record import Method, twice

SEMI_SUPERVISED = Method(
    name="semi_supervised",
    function="semi_supervised_harmonic",
    about=__doc__,
    example=("[[1, 1, 0], [1, 0, 1], [0, 1, 1]], [1, None, -1]", "[0.5, 0.0, -0.5]"),
    formula=lambda p, _: twice(p.harmonic(p.semi_supervised_boundary)),
    recipe=lambda e, _: twice(e.extend(e.smooth(e.extend(e.labels)))),
    is_harmonic=True,
)
