"""The default run tries each check once, or on a sample. `pytest -m slow` has the repeats."""

import pytest
from hypothesis import settings

is_default_run = True  # `conftest` sets it, before any test is imported.


def repeats(*values):
    """Further values of a parameter, for the slow run."""
    return [slow(value) for value in values]


def slow(*arguments):
    """A further row of several parameters, for the slow run."""
    return pytest.param(*arguments, marks=pytest.mark.slow)


def with_repeats(values, further):
    """All of `values`, with those among `further` left to the slow run."""
    assert set(further) <= set(values)
    return [slow(value) if value in further else value for value in values]


def one_in(count):
    """Give a test `share`, which takes one item in `count` of a list; in the slow run, the rest."""
    sample = pytest.param(lambda items: items[::count], id="sample")
    rest = pytest.param(
        lambda items: [item for place, item in enumerate(items) if place % count],
        id="rest",
        marks=pytest.mark.slow,
    )
    return pytest.mark.parametrize("share", [sample, rest])


def examples(count, at_least=3):
    """Hypothesis draws an eighth of `count` in the default run, and all in the slow one."""
    if is_default_run:
        return settings(max_examples=max(count // 8, at_least))
    return lambda test: pytest.mark.slow(settings(max_examples=count)(test))
