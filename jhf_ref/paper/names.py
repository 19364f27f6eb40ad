"""The paper's named quantities, declared for type checkers and editors.

`jhf.exact` and `jhf.reference` look each one up by name when it is read, which those tools cannot
follow. A test holds this list against `QUANTITY_NAMES`.
"""

from typing import Generic, TypeVar

Value = TypeVar("Value")


class NamedQuantities(Generic[Value]):
    # Degrees, the Laplacian and the smoother
    D: Value
    Delta: Value
    S: Value
    D_tilde_LL: Value
    D_tilde_LU: Value
    D_tilde_UL: Value
    D_tilde_UU: Value
    Q_L: Value
    Q_U: Value

    # The supervised, offset and semi-supervised graphs
    Delta_tilde_LL: Value
    S_tilde_LL: Value
    S_tilde_UL: Value
    f_tilde: Value
    W_LUL: Value
    Delta_LUL: Value
    S_LUL: Value
    W_semi_LL: Value
    Delta_star_LL: Value
    M_LL: Value

    # Harmonic functions
    extension_UL: Value
    P: Value
    f_clamped: Value
    semi_supervised_boundary: Value
    joint_boundary: Value

    # The joint problem
    DeltaS: Value
    H: Value
    Y_hat_U: Value
    f: Value
    W_star_LL: Value
    Gamma_LL: Value
    A: Value

    # Regularization
    C_gamma: Value
    W_inverse_UU_gamma: Value
    Delta_inverse_UU_gamma: Value
    W_star_LL_gamma: Value
    Delta_star_LL_gamma: Value
    Gamma_LL_gamma: Value
    harmonic_part: Value
    supervised_part: Value
    f_infinity: Value
