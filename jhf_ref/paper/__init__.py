"""The paper's formulas, each written once, for any type in `jhf_ref.arithmetic` and for letters."""

from functools import cached_property

from jhf_ref.paper.formulas import Paper, predict, schur
from jhf_ref.paper.graph import Graph, labeled_first, numeric_graph

# What every implementation's `quantities` offers.
QUANTITY_NAMES = (
    *("D", "D_tilde_LL", "D_tilde_LU", "D_tilde_UL", "D_tilde_UU"),
    *(name for name in dir(Paper) if isinstance(getattr(Paper, name), cached_property)),
)
