"""The shipped vectors. That they are what the generator writes is a CI step of its own."""

import json
from fractions import Fraction

import jsonschema
import mpmath
import numpy as np
import pytest

from jhf_ref import oracle
from jhf_ref.oracle import suite
from jhf_ref.oracle.generate import graphs, truth
from jhf_ref.oracle.generate.cases import UnfairCaseError, case_of
from jhf_ref.oracle.vectors.cases import VectorFile
from jhf_ref.oracle.vectors.operations import OPERATIONS
from tests.repeats import one_in

CASES = [
    case
    for tier in suite.STORED_TIERS
    for case in VectorFile.read(suite.DATA / f"{tier}.json").cases
]


def stored(name):
    return json.loads((suite.DATA / f"{name}.json").read_bytes())


@pytest.fixture(scope="module")
def validator():
    jsonschema.Draft202012Validator.check_schema(schema := stored("schema"))
    return jsonschema.Draft202012Validator(schema)


def test_export_is_strict_json_and_holds_the_stored_vectors(jhf_oracle, tmp_path):
    assert jhf_oracle("export", "new/folder").status == 0
    texts = {path.stem: path.read_bytes() for path in (tmp_path / "new/folder").iterdir()}
    # Under 200 kB for each operation, which keeps the wheel small.
    assert sum(path.stat().st_size for path in suite.DATA.iterdir()) < len(OPERATIONS) * 2e5
    files = {name: json.loads(text, parse_constant=pytest.fail) for name, text in texts.items()}
    assert files.pop("schema") == stored("schema")
    assert not any("graph" in case for case in files["core"]["cases"])
    for tier in suite.STORED_TIERS:
        plain, further = (files.pop(name) for name in (tier, f"{tier}-features"))
        assert not any("features" in case for case in plain["cases"])
        assert all(case["features"] for case in further["cases"])
        cases = sorted(plain["cases"] + further["cases"], key=lambda case: case["id"])
        assert [case["id"] for case in cases] == [case["id"] for case in stored(tier)["cases"]]
        assert tier == "core" or cases == stored(tier)["cases"]
        VectorFile.model_validate(further)
    assert not files


@one_in(4)
@pytest.mark.parametrize("tier", suite.STORED_TIERS)
def test_the_vectors_meet_their_schema(validator, tier, share):
    file = stored(tier)
    validator.validate(file | {"cases": share(file["cases"][::5])})
    assert not validator.is_valid(file | {"graphs": {}, "cases": [{"id": "core/x"}]})


def test_core_covers_every_operation():
    assert {case.op for case in oracle.cases("core")} == set(OPERATIONS)


def test_floats_are_their_digits_rounded():
    for case in CASES:
        for expected in (x for name, x in case.expected.items() if name != "classes"):
            digits = np.array(expected.digits, dtype=object).ravel()
            rounded = [np.nan if text is None else float(text) for text in digits]
            # Forty digits can land on either side of a tie between two floats.
            np.testing.assert_allclose(rounded, expected.array().ravel(), rtol=2**-52)


def test_a_vector_agrees_with_a_calculation_by_hand():
    (case,) = (x for x in CASES if x.id == "core/joint_harmonic/two-vertices/gamma-1")
    assert case.expected["f"].values == [5 / 7, 3 / 7]
    assert case.expected["y_u"].digits == ["1.428571428571428571428571428571428571429e-1"]
    # 32·n·ε·‖H⁻¹‖(max D + γ)‖Y‖ = 64ε·(6/7)(5/2) = 137ε, and then up to a power of two.
    assert case.expected["f"].tolerance == 256 * 2**-52


def test_the_grid_makes_digits_independent_of_the_side_they_come_from():
    with mpmath.workdps(100):
        tie = 1 + mpmath.mpf(2) ** -53
        for noise in (mpmath.mpf("1e-88"), mpmath.mpf("-1e-88")):
            assert truth._on_grid(noise) == 0
            assert truth._on_grid(tie + noise) == 1 + Fraction(1, 2**53)
        with pytest.raises(ArithmeticError, match="too small"):
            truth._on_grid(mpmath.mpf("1e-40"))


@pytest.mark.parametrize(
    ("W", "y", "gamma", "message"),
    [
        (graphs.path(1e-9, 1e-9), [1, 2], 0, "zeros would|its condition"),
        (graphs.path(1e-5, 1e-5), [1, 2], 0, "its condition"),
        (graphs.path(0.5, 0.5), [0, 0], 1, "zeros would"),
        (graphs.path(0.5, 0.5), [1, 2], 1e12, "passing for y_u"),
        (graphs.path(1, 1), [1, 2], 0, "right refusals are"),
        (graphs.from_edges(3, (0, 2, 0.5)), [1, 2], 1, "has no label"),
    ],
)
def test_the_generator_keeps_unfair_cases_out_of_core(W, y, gamma, message):
    with pytest.raises(UnfairCaseError, match=message):
        case_of("core", "joint_harmonic", "x", "", W=W, labeled=[0, 2], y=y, gamma=gamma)


@pytest.mark.parametrize(
    ("name", "outputs", "refusals"),
    [
        ("duplicates/gamma-0", ["f"], ["not_unique"]),
        ("identical-pair/gamma-0", [], ["not_unique"]),
        ("at-threshold/gamma-0.25", [], ["not_unique", "no_minimizer"]),
    ],
)
def test_every_right_answer_is_listed(name, outputs, refusals):
    (case,) = (x for x in CASES if x.id == f"refusal/joint_harmonic/{name}")
    assert (list(case.expected), case.refusals) == (outputs, refusals)
