"""The correctness gate. `check` is the `proofs-check` command as a function.

`claim` makes a claim of your own, from statements such as `PSD` and from these hypotheses:

- `w_is_psd`: W ⪰ 0.
- `labels_reach_all`: every component has a label.
- `gamma_is_zero`, `gamma_is_positive`: γ = 0, and γ > 0.
- `well_posed`: γ > 0, or γ = 0 and (ΔS)_UU ≻ 0. With W ⪰ 0, the joint fit then exists.
- `unit_scale`: W_ii = 1 and W_ij ≤ 1, the paper's normalization.
- `no_loops`: W_ii = 0.

With none, a claim is about every symmetric, nonnegative W with positive degrees.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from proofs_check.api import *  # noqa: F403
    from proofs_check.claims.vocabulary import *  # noqa: F403
    from proofs_check.language.claim import *  # noqa: F403
    from proofs_check.language.hints import *  # noqa: F403
    from proofs_check.language.numbers import trace as trace
    from proofs_check.language.statements import *  # noqa: F403
    from proofs_check.language.symbols import *  # noqa: F403
else:  # Type checkers would take a `__getattr__` to admit any name.
    import lazy_loader

    # Names load on first use, so that `proofs-check --help` starts without sympy or SciPy.
    __getattr__, __dir__, __all__ = lazy_loader.attach(
        __name__,
        submod_attrs={
            "api": ["check", "proof"],
            "claims.vocabulary": [
                *(
                    "gamma_is_positive",
                    "gamma_is_zero",
                    "labels_reach_all",
                    "w_is_psd",
                    "well_posed",
                ),
                *("no_loops", "unit_scale"),
            ],
            "language.claim": ["claim"],
            "language.hints": ["Square", "Inverse"],
            "language.numbers": ["trace"],
            "language.symbols": ["Real", "Vector", "Weights", "Subset", "Vertex", "Rest"],
            "language.statements": [
                *("Equal", "Zero", "PSD", "PD", "Invertible", "SpectrumIn01", "RadiusBelowOne"),
                *("Nonnegative", "And", "Either", "Implies", "Iff"),
            ],
        },
    )
