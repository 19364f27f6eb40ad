"""The default run tries each check once, or on a sample. `pytest -m slow` has the repeats."""

import pytest
from hypothesis import settings

is_default_run = True  # `conftest` sets it, before any test is imported.


def repeats(*values):
    """Further values of a parameter, for the slow run."""
    return [pytest.param(value, marks=pytest.mark.slow) for value in values]


def examples(count):
    """Hypothesis draws a quarter of `count` in the default run, and all in the slow one."""
    if is_default_run:
        return settings(max_examples=count // 4)
    return lambda test: pytest.mark.slow(settings(max_examples=count)(test))
