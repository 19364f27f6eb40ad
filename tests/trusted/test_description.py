"""docs/trust.md describes the kernel as it is."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
KERNEL = ROOT / "jhf_ref/trusted"
PAGE = (ROOT / "docs/trust.md").read_text(encoding="utf-8")
SECTION = PAGE.split("## The kernel behind a verdict")[1].split("\n## ")[0]
CHECKER = (
    KERNEL / "check_certificate.py"
)  # It stands alone, and no verdict of `verify` rests on it.
FILES = sorted(set(KERNEL.glob("**/*.py")) - {CHECKER})
MODULES = [path.relative_to(KERNEL) for path in FILES if path.name != "__init__.py"]


def test_the_length_is_true_to_three_percent():
    stated = int(re.search(r"about ([\d,]+) lines", SECTION)[1].replace(",", ""))
    lines = sum(len(path.read_bytes().splitlines()) for path in FILES)
    assert stated == pytest.approx(lines, rel=0.03)


def test_the_reading_order_has_every_module():
    names = [module.with_suffix("").as_posix() for module in MODULES]
    assert [name for name in names if f"`{name}`" not in SECTION] == []


def test_every_module_has_tests_of_its_own():
    files = [Path(__file__).parent / module.with_stem(f"test_{module.stem}") for module in MODULES]
    assert [file for file in files if not file.exists()] == []
