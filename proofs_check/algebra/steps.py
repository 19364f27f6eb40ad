"""The steps that a certificate is made of. Each says what the checker will verify and conclude."""

from dataclasses import dataclass
from typing import TypeAlias

from proofs_check.algebra.letters import Expression
from proofs_check.language.statements import PositiveOnNullSpace

Squares: TypeAlias = tuple[tuple[Expression, Expression], ...]  # the pairs (T, P) of Σ TᵀPT


class Step:
    """The checker rejects any that is not one of those below."""


@dataclass(frozen=True)
class Axiom(Step):
    """Take a group of graph axioms."""

    name: str


@dataclass(frozen=True)
class Cite(Step):
    """Take what an earlier claim concludes, wherever all its assumptions are known."""

    claim: str


@dataclass(frozen=True)
class Ideal(Step):
    """Rule 1. If target = Σ a·r·b and each r or its transpose is zero, the target is zero."""

    target: Expression
    terms: tuple[tuple[Expression, Expression, Expression], ...]


@dataclass(frozen=True)
class Congruence(Step):
    """Rule 2. If target = Σ TᵀPT and each P is PSD or the identity, the target is PSD."""

    target: Expression
    squares: Squares


@dataclass(frozen=True)
class Vanishing(Step):
    """Rule 3. If such a sum is zero, each PT is zero."""

    squares: Squares


@dataclass(frozen=True)
class LeftInverse(Step):
    """Rule 4. A square matrix with a left inverse is invertible."""

    target: Expression
    left: Expression


@dataclass(frozen=True)
class Injective(Step):
    """Rule 4. A square matrix is invertible if the steps lead from target·v = 0 to v = 0."""

    target: Expression
    fresh: str  # the name of v
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class Naming(Step):
    """Rule 5. An invertible X has X·X⁻¹ = X⁻¹·X = I."""

    target: Expression


@dataclass(frozen=True)
class Pencil(Step):
    """Rule 6. Let A and C be PSD, A + C invertible, and (A + C)X = A.

    Then X has its spectrum in [0, 1], and ρ(X) < 1 exactly when C is invertible.
    """

    A: Expression
    C: Expression
    X: Expression


@dataclass(frozen=True)
class Scaling(Step):
    """Rule 7. If x ≥ 0 and P is PSD, so is xP."""

    x: Expression
    P: Expression


@dataclass(frozen=True)
class Products(Step):
    """Rule 8. A sum of products of nonnegative matrices, times numbers x ≥ 0, is nonnegative.

    A factor counts as nonnegative if its transpose is.
    """

    target: Expression
    terms: tuple[tuple[Expression, tuple[Expression, ...]], ...]  # each x with its factors


@dataclass(frozen=True)
class Monotone(Step):
    """Rule 9. If Z is positive definite, N is nonnegative and Z + N is diagonal, then Z⁻¹ ≥ 0."""

    Z: Expression
    N: Expression


@dataclass(frozen=True)
class Laplacian(Step):
    """Rule 10. For a nonnegative N, E = diag(N1) is nonnegative and PSD, and E1 = N1.

    If N is symmetric too, E − N and E + N are PSD.
    """

    N: Expression


@dataclass(frozen=True)
class Traces(Step):
    """Rule 11. tr AB = tr BA = tr (AB)ᵀ. It is 0 if A is.

    It is at least 0 if A and B are both PSD, or both nonnegative.
    """

    A: Expression
    B: Expression


@dataclass(frozen=True)
class Contraction(Step):
    """Rule 12. If B − A and B + A are positive definite and BX = A, then ρ(X) < 1."""

    A: Expression
    B: Expression
    X: Expression


@dataclass(frozen=True)
class ShowPositive(Step):
    """The condition holds if its form is PSD, and the steps give v = 0 for a null v of no mass."""

    condition: PositiveOnNullSpace
    fresh: str
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class UsePositive(Step):
    """Under the condition, a null x with xᵀ·form·x = 0 is zero."""

    condition: PositiveOnNullSpace
    x: Expression
