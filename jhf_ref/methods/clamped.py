"""The clamped harmonic fit, or label propagation: f equals the labels on L, and Δf = 0 on U.

Each unlabeled vertex gets the weighted average of its neighbors. W need not be PSD, and its
diagonal has no effect. W may be directed, with W_ij the weight of j in i's average; the vertices
from which no path leads to a label are then left out of all averages.
"""

from jhf_ref.methods.record import Method, twice

CLAMPED = Method(
    name="clamped",
    function="clamped_harmonic",
    about=__doc__,
    example=("[[0, 1, 0], [1, 0, 3], [0, 3, 0]], [1, None, -1]", "[1.0, -0.5, -1.0]"),
    formula=lambda p, _: twice(p.f_clamped),
    recipe=lambda e, _: twice(e.extend(e.labels)),
    is_harmonic=True,
    keeps_labels=True,
    takes_directed=True,
)
