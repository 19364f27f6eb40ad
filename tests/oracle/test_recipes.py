"""The recipes of docs/recipes.md, run as they stand. Each asserts its own verdicts."""

import re
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[2] / "docs/recipes.md"
SHARED, *RECIPES = re.findall(r"(?s)```python\n(.*?)```", PAGE.read_text(encoding="utf-8"))


def imports(recipe):
    return re.findall(r"(?m)^(?:from|import) (\w+)", recipe)


@pytest.mark.slow
@pytest.mark.parametrize("recipe", RECIPES, ids=lambda recipe: imports(recipe)[-1])
def test_a_recipe_holds(recipe):
    for library in imports(recipe):
        pytest.importorskip(library)
    assert "assert_right()" in recipe
    exec(SHARED + recipe, {})
