"""Turn what users pass into checked arrays, or name the entry at fault.

Every function returns float64 unless `rational` is set, and then `Fraction`s in an object array.
"""

from jhf_ref.validation.arguments import (
    check_singular_option,
    checked_finite_gamma,
    checked_gamma,
    checked_labels,
    checked_number,
    checked_positive,
)
from jhf_ref.validation.arrays import (
    Array,
    as_fraction,
    finite_array,
    real_array,
    refuse_beyond_float64,
    refuse_masked,
    shaped_array,
    unmasked,
)
from jhf_ref.validation.features import LAST_DIGITS, round_off_columns
from jhf_ref.validation.sizes import refuse_many_responses, refuse_past, vertex_count
from jhf_ref.validation.symmetry import Weights, asymmetry, is_symmetric
from jhf_ref.validation.weights import (
    checked_directed_weights,
    checked_similarities,
    checked_weights,
    without_negative_round_off,
)

__all__ = [
    "LAST_DIGITS",
    "Array",
    "Weights",
    "as_fraction",
    "asymmetry",
    "check_singular_option",
    "checked_directed_weights",
    "checked_finite_gamma",
    "checked_gamma",
    "checked_labels",
    "checked_number",
    "checked_positive",
    "checked_similarities",
    "checked_weights",
    "finite_array",
    "is_symmetric",
    "real_array",
    "refuse_beyond_float64",
    "refuse_many_responses",
    "refuse_masked",
    "refuse_past",
    "round_off_columns",
    "shaped_array",
    "unmasked",
    "vertex_count",
    "without_negative_round_off",
]
