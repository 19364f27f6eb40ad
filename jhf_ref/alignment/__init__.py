"""NetworkX graphs, DataFrames, Series and dicts as arrays: whatever has names is matched by name.

`names` has the rules by which two lists of names match, and `ends` those for the two ends of an
edge. `graphs` applies them to W, `values` to the rows of labels, answers and similarities, and
`responses` to their columns.
"""

from jhf_ref.alignment.graphs import as_matrix, is_stored_sparse, vertex_names, with_names_of
from jhf_ref.alignment.values import (
    answer_in_order,
    in_order,
    in_row_order,
    in_vertex_order,
    similarities_in_order,
)

__all__ = [
    "answer_in_order",
    "as_matrix",
    "in_order",
    "in_row_order",
    "in_vertex_order",
    "is_stored_sparse",
    "similarities_in_order",
    "vertex_names",
    "with_names_of",
]
