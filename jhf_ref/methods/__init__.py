"""One record for each estimator. This package stays light, since `jhf --help` imports it."""

import copyreg
from typing import Any

from jhf_ref.errors import InvalidInputError
from jhf_ref.methods.clamped import CLAMPED
from jhf_ref.methods.joint import JOINT
from jhf_ref.methods.record import Estimator, Method
from jhf_ref.methods.semi_supervised import SEMI_SUPERVISED
from jhf_ref.methods.soft import SOFT
from jhf_ref.methods.spreading import SPREADING
from jhf_ref.methods.supervised import SUPERVISED

METHODS = {m.name: m for m in (JOINT, CLAMPED, SUPERVISED, SEMI_SUPERVISED, SOFT, SPREADING)}
PARAMETERS = {m.parameter.name: m.parameter for m in METHODS.values() if m.parameter}


def method_named(name: object) -> Method:
    """The method that is named, by its own name or by its function's."""
    for method in METHODS.values():
        if name is method:
            return method
        if isinstance(name, str) and name in (method.name, method.function):
            return method
    raise InvalidInputError(f"method must be one of {tuple(METHODS)}, not {name!r}")


copyreg.pickle(Method, lambda method: (method_named, (method.name,)))  # Its fields are lambdas.


def estimator_of(
    name: object,
    *,
    rational: bool = False,
    singular: str = "raise",
    allow_saddle: bool = False,
    **given: Any,
) -> Estimator:
    """A method at its checked parameter, as a float or a `Fraction`."""
    from jhf_ref.validation import check_singular_option, checked_number

    method = method_named(name)
    check_singular_option(singular)
    own = method.parameter
    value = None
    if own:
        if own.name not in given and own.default is None:
            raise InvalidInputError(f"the {method.name} method needs {own.name}, in {own.range}")
        value = given.pop(own.name, own.default)
        value = checked_number(value, own.name, own.range, own.admits, rational=rational)
    for stray in given:
        owners = [m.name for m in METHODS.values() if m.parameter and m.parameter.name == stray]
        who = f"only the {' or '.join(owners)} method" if owners else "no method"
        raise InvalidInputError(f"{stray} is given, but {who} has one")
    return Estimator(method, value, singular, allow_saddle)
