"""Label spreading: the f with f = αD^-½·W·D^-½·f + (1 − α)Y, where Y is 0 on U.

It is not from Culp and Ryan's paper, but from Zhou, Bousquet, Lal, Weston and Schölkopf, "Learning
with local and global consistency", NIPS 16 (2004). W is used as given, as in NetworkX. scikit-learn
first drops the loops, and in the end divides each row of f by its sum.

W may be directed, with W_ij the weight of j in the score of i. D then has W's column sums, and 1
for an empty column, as in scikit-learn's `LabelSpreading(kernel="knn")`.
"""

from jhf_ref.methods.record import Method, Parameter, twice

SPREADING = Method(
    name="spreading",
    function="label_spreading",
    about=__doc__,
    example=("[[0, 1], [1, 0]], [3, None], alpha=0.5", "[2.0, 1.0]"),
    parameter=Parameter(
        name="alpha",
        symbol="α",
        meaning="The share α of its score that a vertex takes from its neighbors.",
        range="[0, 1)",
        admits=lambda alpha: 0 <= alpha < 1,
        default=None,
        grid=(0.2, 0.5, 0.8, 0.9, 0.99),
    ),
    formula=None,
    recipe=lambda e, alpha: twice(e.diffuse(e.labels, alpha)),
    takes_directed=True,
    sums_columns=True,
    decays=lambda _: True,
)
