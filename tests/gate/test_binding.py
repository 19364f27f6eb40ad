"""A verdict is on the claim as it was made. ΔS ⪯ D/5 is false, and ΔS ⪯ D/4 is true."""

import json
import runpy
import sys
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import numpy as np
import pytest
from typer.testing import CliRunner

import proofs_check
from jhf_ref.errors import InvalidInputError
from proofs_check import (
    PD,
    PSD,
    And,
    Either,
    Implies,
    Invertible,
    Real,
    check,
    claim,
    proof,
    w_is_psd,
)
from proofs_check.cli import app
from proofs_check.language.binding import reach

# S has the eigenvalue 1/2, so the bound D/4 is attained, and (ΔS)_00 = D_00/8.
EDGE = {"W": [[3, 1], [1, 3]], "labeled": [0]}
FIFTH, QUARTER = Fraction(1, 5), Fraction(1, 4)

PRELUDE = """
import os
from fractions import Fraction
from functools import cache, partial
from proofs_check import PSD, And, claim

def in_symbols(g, k):
    return PSD(Fraction(1, k) * g.D - g.DeltaS)

def on_entries(g, k):
    return 2 * g.DeltaS.fractions()[0, 0] <= g.D.fractions()[0, 0] / k

made = []
"""
LOOP = "for k in (5, 4):\n    "
MAKE = "made.append(claim(f'bound-{k}')"
# Each makes two claims, the first with k = 5 and the second with k = 4.
OWN_VARIABLE = {
    "global": f"{LOOP}{MAKE}(lambda g: bound(g, k)))",
    "closure": f"def make():\n  {LOOP}{MAKE}(lambda g: bound(g, k)))\nmake()",
    "comprehension": f"[{MAKE}(lambda g: bound(g, k))) for k in (5, 4)]",
    "decorator": f"{LOOP}@claim(f'bound-{{k}}')\n    def f(g): return bound(g, k)\n    made += [f]",
    "nested lambda": f"{LOOP}{MAKE}(lambda g: And(lambda: And(lambda: bound(g, k)))))",
    "generator": f"{LOOP}{MAKE}(lambda g: And(*(bound(g, j * k) for j in [1]))))",
    "default": f"{LOOP}{MAKE}(lambda g, k=k: bound(g, k)))",
    "partial": f"{LOOP}{MAKE}(partial(bound, k=k)))",
    "factory": f"def at(j): return lambda g: bound(g, j)\n{LOOP}{MAKE}(at(k)))",
    "reassigned": f"k = 5\nf = lambda g: bound(g, k)\n{MAKE}(f))\nk = 4\n{MAKE}(f))",
    "rebound helper": f"{LOOP}h = partial(bound, k=k)\n    {MAKE}(lambda g: h(g)))",
}
BOX = "box = [0]\n" + LOOP + "box[0] = k\n    " + MAKE
SHARED_STATE = {
    "helper": f"def h(g): return bound(g, k)\n{LOOP}{MAKE}(lambda g: h(g)))",
    "cached helper": f"@cache\ndef h(g): return bound(g, k)\n{LOOP}{MAKE}(lambda g: h(g)))",
    "list": f"{BOX}(lambda g: bound(g, box[0])))",
    "list as a default": f"{BOX}(lambda g, box=box: bound(g, box[0])))",
    "list in a partial": f"{BOX}(partial(lambda b, g: bound(g, b[0]), box)))",
    "list's method": f"{BOX}(lambda g, get=box.__getitem__: bound(g, get(0))))",
    "array": "import numpy\n" + BOX.replace("= [0]", "= numpy.zeros(1)")
    + "(lambda g: bound(g, int(box[0]))))",
    "class": f"class C: pass\n{LOOP}C.k = k\n    {MAKE}(lambda g: bound(g, C.k)))",
    "method": "class C:\n    def f(self, g): return bound(g, self.k)\nc = C()\n"
    + f"{LOOP}c.k = k\n    {MAKE}(c.f))",
    "property": "class C:\n    j = property(lambda self: k)\n"
    + f"{LOOP}{MAKE}(lambda g: bound(g, C().j)))",
    "callable": f"class C:\n    def __call__(self, g): return bound(g, k)\n{LOOP}{MAKE}(C()))",
}  # fmt: skip
LEFT_BEHIND = {
    "list": f"fs = []\n{LOOP}fs.append(lambda g: bound(g, k))\nclaim('a')(fs[0])",
    "comprehension": "fs = [lambda g: bound(g, k) for k in (5, 4)]\nclaim('a')(fs[0])",
    "in a function": f"def all():\n  fs = []\n  {LOOP}fs += [lambda g: bound(g, k)]\n  return fs\n"
    + "claim('a')(all()[0])",
    "hypotheses": "claim('a', assuming=[lambda g: bound(g, k) for k in (5, 4)])",
    "helpers": "fs = {k: lambda g: bound(g, k) for k in (5, 4)}\nclaim('a')(lambda g: fs[5](g))",
    "parts": "claim('a')(lambda g: And(*(lambda: bound(g, k) for k in (5, 4))))",
    "nested parts": "claim('a')(lambda g: And(*[And(lambda: bound(g, k)) for k in (5, 4)]))",
    "one of two variables": "claim('a')(lambda g: And(*(lambda j=j: bound(g, j * k) "
    + "for k in (5, 4) for j in [1])))",
    "parts from a helper": "def parts(g): return [lambda: bound(g, k) for k in (5, 4)]\n"
    + "claim('a')(lambda g: And(*parts(g)))",
    "reassigned": "@claim('a')\ndef f(g):\n  k = 5\n  a = lambda: bound(g, k)\n  k = 4\n"
    + "  return And(a, lambda: bound(g, k))",
    "generators": "claim('a')(lambda g: And(*(part for parts in "
    + "[(bound(g, j * k) for j in [1]) for k in (5, 4)] for part in parts)))",
}  # fmt: skip


def each(programs):
    return pytest.mark.parametrize("program", programs.values(), ids=programs)


@pytest.fixture(params=["file", "prompt"])
def made(request, tmp_path):
    """The claims that a program makes. At a prompt, Python keeps no source."""

    def run(program, bound):
        source = f"{PRELUDE}bound = {bound}\n{program}\n"
        if request.param == "file":
            (tmp_path / "claims.py").write_text(source)
            return runpy.run_path(str(tmp_path / "claims.py"))["made"]
        scope = {"__name__": "__main__"}
        exec(source, scope)
        return scope["made"]

    return run


@each(OWN_VARIABLE | SHARED_STATE)
def test_a_claim_in_symbols_is_bound_when_it_is_made(made, program):
    report = check(*made(program, "in_symbols"), **EDGE)
    assert report.verdicts == {"bound-5": "failed", "bound-4": "holds"}
    assert "PSD(1/5 * D - DeltaS)" in report.formulas["bound-5"]


@each(OWN_VARIABLE)
def test_a_claim_on_entries_keeps_its_own_variables(made, program):
    report = check(*made(program, "on_entries"), **EDGE)
    assert report.verdicts == {"bound-5": "failed", "bound-4": "holds"}


@each(SHARED_STATE)
def test_a_claim_on_entries_is_refused_if_what_it_reads_has_changed(made, program):
    first, last = made(program, "on_entries")
    assert check(last, **EDGE).passed
    with pytest.raises(InvalidInputError, match="has changed since the claim was made"):
        check(first, **EDGE)


@each(LEFT_BEHIND)
@pytest.mark.parametrize("bound", ["in_symbols", "on_entries"])
def test_a_function_whose_variable_has_moved_on_is_refused(made, program, bound):
    with pytest.raises(InvalidInputError, match=r"reads k, which changes after .* k=k"):
        made(program, bound)


def test_a_loop_in_a_module_that_has_run_to_its_end_is_seen(tmp_path):
    file = tmp_path / "bounds.py"
    file.write_text(f"{PRELUDE}made = [lambda g: in_symbols(g, k) for k in (5, 4)]")
    first, _ = runpy.run_path(str(file))["made"]
    with pytest.raises(InvalidInputError, match="reads k"):
        claim("first")(first)


def test_a_claim_in_an_installed_package_is_examined_too(monkeypatch):
    monkeypatch.setattr(reach, "_LIBRARY_FOLDERS", [Path(__file__).anchor])
    with pytest.raises(InvalidInputError, match="reads c"):
        claim("a")(lambda g: And(*(lambda: PSD(c * g.D) for c in (-1, 1))))  # noqa: B023


@pytest.mark.parametrize("reads_entries", [False, True])
def test_a_hypothesis_is_bound_too(reads_entries):
    made = []
    for least in (5, 1):  # The degrees are 4.

        def heavy(g):
            return g.D.fractions()[0, 0] >= least if reads_entries else PSD(g.D - least * g.I)  # noqa: B023

        made.append(claim(f"from-{least}", assuming=[heavy])(lambda g: PD(g.Delta)))
    assert check(*made, **EDGE).verdicts == {"from-5": "not-applicable", "from-1": "failed"}


def test_a_module_of_the_users_is_watched(monkeypatch):
    settings = ModuleType("settings")
    monkeypatch.setitem(sys.modules, "settings", settings)
    settings.most = 3
    light = claim("light")(lambda g: g.D.fractions().max() <= settings.most)
    settings.unread = 0
    assert check(light, **EDGE).verdicts == {"light": "failed"}
    settings.most = 4
    with pytest.raises(InvalidInputError, match=r"reads settings\.most"):
        check(light, **EDGE)


def test_a_function_in_symbols_is_called_once():
    factors = iter([FIFTH] + [QUARTER] * 100)
    drifting = claim("drifting")(lambda g: PSD(next(factors) * g.D - g.DeltaS))
    assert check(drifting, **EDGE).verdicts == {"drifting": "failed"}


def test_a_function_that_hides_its_reading_of_entries_is_not_proved():
    @claim("two-faced")
    def two_faced(g):
        try:
            return bool(g.W.fractions().min() >= 0)
        except AttributeError:
            return PSD(g.Delta)

    with pytest.raises(InvalidInputError, match="no proof"):
        proofs_check.proof(two_faced)


def test_what_cannot_be_bound_is_refused():
    limits = (k for k in (5, 4))
    with pytest.raises(InvalidInputError, match="reads limits, whose state cannot be kept"):
        claim("a")(lambda g: g.W.fractions().max() <= next(limits))
    with pytest.raises(InvalidInputError, match="reads later, which has no value"):
        claim("a")(lambda g: PSD(later * g.D))
    later = 1


@dataclass
class Limit:
    most: int

    @staticmethod
    @cache
    def twice(k):
        return 2 * k


class Degree(Enum):
    MOST = 4


class Range(NamedTuple):
    least: int = 0


def with_an_inverse(g):
    K = g.DeltaS.UU
    return Implies(Invertible(K), lambda: PD(K.inverse()))


def by_rows(g):
    W = g.W.fractions()
    return all(sum(W[i, j] for j in range(len(W))) > 0 for i in range(len(W)))


@pytest.mark.parametrize(
    "formula",
    [
        with_an_inverse,
        by_rows,
        lambda g: Range().least <= g.D.fractions().max() <= Degree.MOST.value,
        lambda g: And(*(lambda c=c: PSD(c * g.D - g.DeltaS) for c in (QUARTER, 1))),
        lambda g: And(*(And(*(PSD(c * A) for A in (g.D, g.Delta))) for c in (1, 2))),
        lambda g: And(*(partial(PSD, c * g.D) for c in np.arange(3))),
        lambda g: Either(PD(g.D), lambda: PD(g.Delta.inverse())),
        lambda g: PSD(g.boundary(g.I.LL, eta=QUARTER).T @ g.Y_L),
        lambda g, limit=Limit(2): g.W.fractions().max() <= limit.twice(limit.most),  # noqa: B008
    ],
)
def test_sound_closures_are_not_refused(formula):
    made = claim("sound")(formula)
    assert check(made, **EDGE).passed
    assert check(made, **EDGE).passed


def test_the_formula_is_printed_as_python_would_read_it():
    def formula(g):
        return PSD(-(g.D - (g.W - g.I)).UU @ (g.H @ g.G).inverse().T - 2 * (g.G + g.H))

    text = "PSD(-(D - (W - I)).UU @ (H @ G).inverse().T - 2 * (G + H))"
    assert claim("a")(formula).as_checked == text


def test_a_claim_on_entries_is_printed_with_its_values():
    most = Fraction(7, 2)
    light = claim("a", assuming=[lambda g: g.gamma > 1])(lambda g: g.W.fractions().max() <= most)
    text = "g.W.fractions().max() <= most, with most = 7/2, assuming gamma - 1 > 0"
    assert light.as_checked == text


def test_every_report_prints_the_formula_beside_the_words(tmp_path):
    @claim("mislabeled", assuming=[w_is_psd])
    def mislabeled(g):
        """ΔS ⪯ D/5."""
        return PSD(QUARTER * g.D - g.DeltaS)

    report = check(mislabeled, **EDGE)
    file = tmp_path / "claims.py"
    file.write_text(
        f'{PRELUDE}@claim("mislabeled")\ndef f(g):\n "ΔS ⪯ D/5."\n return in_symbols(g, 4)', "utf-8"
    )
    case = '{"W": [[3, 1], [1, 3]], "y": [1, null], "gamma": 0}'
    files = ["--json", str(tmp_path / "r.json"), "--markdown", str(tmp_path / "r.md")]
    terminal = CliRunner().invoke(app, [str(file), "--case", case, *files]).stdout
    (record,) = json.loads((tmp_path / "r.json").read_text())["claims"]
    texts = [
        str(report),
        report._repr_markdown_(),
        terminal,
        (tmp_path / "r.md").read_text("utf-8"),
    ]
    for text in [*texts, record["statement"] + record["formula"]]:
        assert "ΔS ⪯ D/5." in text
        assert "PSD(1/4 * D - DeltaS), assuming " in text


@pytest.mark.parametrize("wrap", [lambda part: part, And])
def test_parts_that_a_loop_made_alike_are_refused_however_they_read_its_value(wrap):
    def statement(g):
        parts, shared = [], {}
        for k in (5, 4):
            shared["k"] = k
            parts.append(wrap(lambda: PSD(Fraction(1, shared["k"]) * g.D - g.DeltaS)))
        return And(*parts)

    with pytest.raises(InvalidInputError, match="two parts that read the same variables"):
        check(claim("late")(statement), W=[[3, 1], [1, 3]], labeled=[0])


def matches_a_class(g):
    match g.gamma:
        case Fraction():
            return PSD(-g.D)
    return PSD(g.D)


@pytest.mark.parametrize(
    "formula",
    [
        lambda g: PSD(-g.D) if g.gamma in {0} else PSD(g.D),
        lambda g: PSD((1 - {1: 2}.get(g.a, 0)) * g.D),
        lambda g: PSD(-g.D) if isinstance(g.gamma, Fraction) else PSD(g.D),
        lambda g: PSD(-g.D) if type(g.a) is Fraction else PSD(g.D),
        lambda g: PSD(-g.D) if hasattr(g.a, "denominator") else PSD(g.D),
        matches_a_class,
    ],
    ids=["set", "dictionary", "isinstance", "type", "hasattr", "match"],
)
def test_a_branch_that_a_symbol_cannot_see_is_tried_on_numbers(formula):
    false = claim("hashed", for_all={"a": Real(at_least=0, at_most=1)})(formula)
    result = check(false, max_vertices=4)
    assert not result.passed
    assert not result.proved["hashed"]


def test_a_premise_guards_the_inverse_in_its_conclusion():
    true = claim("guarded", for_all={"a": Real()})(lambda g: Implies(g.a > 0, 1 / g.a > 0))
    assert check(true, max_vertices=4).passed


def test_a_power_of_zero_keeps_the_inverse_in_it():
    pole = Fraction(37, 100)
    false = claim("power", for_all={"a": Real()})(lambda g: (1 / (g.a - pole)) ** 0 >= 1)
    with pytest.raises(InvalidInputError, match="left open"):
        proof(false)


@pytest.mark.parametrize("bounds", [{"above": 1, "below": 0}, {"above": 1, "at_most": 1}])
def test_an_empty_range_is_refused(bounds):
    with pytest.raises(InvalidInputError, match="no number x has"):
        Real(**bounds)
