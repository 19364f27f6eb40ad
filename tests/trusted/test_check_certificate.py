"""The checker, on its corpus and against definitions that are written out again in fractions."""

import ast
import hashlib
import json
import math
import random
import shutil
import struct
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

from jhf_ref.trusted import check_certificate as checker
from jhf_ref.trusted.check_certificate import Claim, RejectedError, Task, TooLargeError, check
from tests.trusted.corpus import FALSE, FOLDER, MALFORMED, TRUE, document_of

LEAST = Fraction(1, 2**50)
W = [[3, 1, 0, 0.5], [1, 5, 2, 0], [0, 2, 4, 1], [0.5, 0, 1, 3]]


def task(W, y, answer=None, method="clamped", judged="scores and classes", **changes):
    directed = changes.pop("directed", False)
    edges = [[i, j, w] for i, row in enumerate(W) for j, w in enumerate(row) if w]
    label = next(each for each in y if each is not None)
    document = {
        "format": 1,
        "verdict": "right",
        "judged": judged,
        "method": method,
        "witness": {},
        "tolerance": changes.pop("tolerance", 0.125),
        "parameters": changes,
        "y": y,
        "directed": directed,
        "edges": [e for e in edges if directed or e[0] <= e[1]],
        "answer": answer or [label] * len(y),
    }
    return Task(Claim(document))


def blocks(*sizes):
    """Complete graphs with loops, side by side."""
    names = [name for name, size in enumerate(sizes) for _ in range(size)]
    return [[int(a == b) for b in names] for a in names]


@pytest.mark.parametrize("path", TRUE, ids=lambda path: path.stem)
def test_a_true_certificate_is_accepted(path):
    assert check(path.read_bytes()).startswith(document_of(path)["comment"])


@pytest.mark.parametrize("path", FALSE + MALFORMED, ids=lambda path: path.stem)
def test_a_false_or_malformed_one_is_rejected_for_its_fault(path):
    with pytest.raises(RejectedError) as rejection:
        check(path.read_bytes())
    assert document_of(path)["comment"] in str(rejection.value)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (b"", "not JSON"),
        (b"\xff\xfe\xfd", "not JSON"),
        (b"[" * 10**5, "not JSON"),
        (b"9" * 10**5, "not JSON"),
        (b"[1]", "not a certificate"),
        (b'{"format": 1, "format": 1}', "a key is repeated"),
    ],
    ids=range(6),
)
def test_what_is_no_certificate_is_rejected(text, words):
    with pytest.raises(RejectedError, match=words):
        check(text)


def test_the_line_names_the_terms_and_the_hash_of_the_input():
    document = document_of(FOLDER / "true/joint-right.json")
    y = [math.nan if label is None else label for label in document["y"]]
    packed = struct.pack("<ii?8d", 4, 1, False, *y, *document["answer"])
    packed += b"".join(struct.pack("<iid", *edge) for edge in document["edges"])
    assert check(json.dumps(document).encode()).endswith(
        "(method joint, gamma 0.5, tolerance 1e-06, judged: scores and classes; "
        f"input sha256 {hashlib.sha256(packed).hexdigest()})"
    )


def test_the_hash_ends_with_the_scores_that_are_no_float64():
    claim = task([[1]], [[1, 2, 3]], [["1/2", 0.25, "-2/24"]]).claim
    packed = struct.pack("<ii?6d", 1, 3, False, 1, 2, 3, 0.5, 0.25, -1 / 18)
    packed += struct.pack("<iid", 0, 0, 1) + b"2:-1/12;"
    assert claim.input_hash() == hashlib.sha256(packed).hexdigest()


def test_the_line_names_no_classes_where_the_labels_code_none():
    document = document_of(FOLDER / "true/not-a-number.json")
    document["judged"] = "scores and classes"
    document["y"] = [None if y is None else 1 for y in document["y"]]
    assert "judged: scores; " in check(json.dumps(document).encode())


def test_a_word_has_one_spelling():
    text = json.dumps(document_of(FOLDER / "true/joint-right.json") | {"comment": "\\u0061é\x7f"})
    assert check(text.encode("utf-8-sig")) == check(text.encode())
    for other, words in [
        (text.encode("utf-16"), "UTF-8"),
        (text.encode("utf-32-le"), "UTF-8"),
        (text.replace('"right"', r'"\u0072ight"').encode(), "escape"),
        (text.replace('"bits"', r'"\u0062its"').encode(), "escape"),
        (rb'"1\/3"', "escape"),
    ]:
        with pytest.raises(RejectedError, match=words):
            check(other)


@pytest.mark.parametrize("text", ["0x1f", "1_f", " 1f", "1f\n", "+1f", "1F", "\u0661", "", 31])
def test_a_whole_number_has_plain_digits(text):
    with pytest.raises(RejectedError, match="in hexadecimal"):
        checker.hexadecimal(["1", text], "it", 2)


def test_a_gap_takes_no_witness():
    with pytest.raises(RejectedError, match=r"must be \{\}, since a score of vertex"):
        check(with_witness("not-a-number", bits=97, response=0, multipliers=["1"]))


def test_the_command_exits_0_only_on_a_proved_verdict(capsys):
    for arguments, status, start in [
        (
            [FOLDER / "true/joint-wrong.json"],
            0,
            "wrong: a score of response 0 is off by more than 79 x",
        ),
        ([FALSE[0]], 1, "rejected: "),
        ([FOLDER], 1, "rejected: [Errno"),
        ([], 1, "rejected: usage"),
    ]:
        assert checker.main(list(map(str, arguments))) == status
        assert capsys.readouterr().out.startswith(start)


def test_a_copy_runs_with_the_standard_library_alone(tmp_path):
    copy = shutil.copy(checker.__file__, tmp_path)
    command = [sys.executable, "-I", "-S", copy, FOLDER / "true/joint-right.json"]
    assert subprocess.check_output(command, cwd=tmp_path).startswith(b"right: ")
    assert subprocess.run([*command[:-1], FALSE[0]], capture_output=True).returncode == 1
    nodes = list(ast.walk(ast.parse(Path(copy).read_bytes())))
    names = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    names += [x.name for node in nodes if isinstance(node, ast.Import) for x in node.names]
    assert {name.partition(".")[0] for name in names} <= sys.stdlib_module_names


# Limits


def test_a_huge_file_is_rejected_before_it_is_parsed(monkeypatch, tmp_path, capsys):
    text = TRUE[0].read_bytes()
    monkeypatch.setattr(checker, "MAX_BYTES", len(text))
    (tmp_path / "long.json").write_bytes(text + b"x")
    assert checker.main([str(tmp_path / "long.json")]) == 1
    assert "the file has over" in capsys.readouterr().out
    monkeypatch.setattr(checker, "MAX_VALUES", 5)
    with pytest.raises(TooLargeError):
        check(b"[{,[{,")


def with_witness(name, **changes):
    document = document_of(FOLDER / f"true/{name}.json")
    return json.dumps(document | {"witness": document["witness"] | changes}).encode()


LONG = "f" * 10_000


@pytest.mark.parametrize(
    ("most", "work"),
    [
        (10**4, lambda: check(with_witness("clamped-right", bits=2**16))),
        (10**4, lambda: check(with_witness("clamped-wrong", bits=2**16))),
        (10**4, lambda: check(with_witness("clamped-wrong", multipliers=[LONG] * 4))),
        (10**4, lambda: check(with_witness("clamped-right", fits=[[LONG] * 4]))),
        (10**3, lambda: check(with_witness("clamped-right", potential=[LONG] * 4))),
        (10**4, lambda: check(with_witness("joint-right", squares=[[0, [1] * 200, ["1"] * 200]]))),
        (10**4, lambda: check(with_witness("joint-right", squares=[[0, [1], [LONG]]]))),
        (
            10**4,
            lambda: check(with_witness("joint-right", squares=[[60_000, [1] * 20, ["1"] * 20]])),
        ),
        (10**4, lambda: check(with_witness("joint-right", squares=[[-60_000, [1], ["1"]]]))),
        (10**4, lambda: task(blocks(20), list(range(20)), judged="classes")),
        (10**4, lambda: task(blocks(2), [[1] * 100, None])),
        (10**3, lambda: task([[1e300, 1e-300, 1, 1]] * 4, [1, None, None, None])),
    ],
)
def test_a_short_file_that_would_take_long_is_rejected(monkeypatch, most, work):
    monkeypatch.setattr(checker, "MAX_STEPS", most)
    with pytest.raises(TooLargeError):
        work()


def test_the_estimate_of_time_counts_products_and_vertices_at_their_widths(monkeypatch):
    asked = []
    equations = task([[4, 3], [3, 4]], [1, None], method="joint", gamma=0).equations
    monkeypatch.setattr(checker, "require_time_for", lambda *work: asked.append(work))
    equations.require_time_for(5, 100)
    assert asked == [(5 * 10, 3, 100), (5 * 16 * 4, 103, 100)]
    checker.less_squares(equations, [[-10, [0, 1], ["7", "1"]], [20, [0], ["1"]]])
    assert asked[2] == (4, 3 + 20 + 10, 3)


@pytest.mark.parametrize("name", ["clamped-right", "clamped-wrong"])
def test_the_estimate_of_time_counts_the_bits_and_the_witness(monkeypatch, name):
    widths = []
    monkeypatch.setattr(checker.Equations, "require_time_for", lambda *x: widths.append(x[-1]))
    path = FOLDER / f"true/{name}.json"
    check(path.read_bytes())
    assert widths[0] > document_of(path)["witness"]["bits"] + 60


def test_the_estimate_of_time_counts_each_response_and_class(monkeypatch):
    counts = []
    monkeypatch.setattr(checker.Equations, "require_time_for", lambda *x: counts.append(x[1]))
    check((FOLDER / "true/one-hot.json").read_bytes())
    assert counts == [4]


def test_squares_get_no_more_work_than_a_factor_of_their_size_needs():
    equations = task(blocks(4), [1] * 4, method="joint", gamma=0).equations
    # With 8 unknowns, one square of 14 entries has 99 products, and 22^1.5 is 103.
    assert checker.less_squares(equations, [[0, [0] * 14, ["0"] * 14]]) == (equations.A, 0)
    for length in (15, 8000):
        with pytest.raises(RejectedError, match="too few for their length"):
            checker.less_squares(equations, [[0, [0] * length, ["0"] * length]])


def test_a_long_quotient_is_rejected():
    with pytest.raises(RejectedError, match="too long"):
        checker.score(f"{LONG}/{LONG}")


# The equations


def solved(A, b):
    rows = [[*map(Fraction, row), Fraction(entry)] for row, entry in zip(A, b, strict=True)]
    for i, pivot in enumerate(rows):
        pivot[:] = [entry / pivot[i] for entry in pivot]
        for row in rows[:i] + rows[i + 1 :]:
            row[:] = [a - row[i] * b for a, b in zip(row, pivot, strict=True)]
    return [row[-1] for row in rows]


def unknowns_of(found, bits):
    """The exact solution of the checker's equations, times 2^bits."""
    A = found.equations.A
    b = [low for low, _ in found.equations.right_side(found.responses[0], bits)]
    return solved([[row.get(j, 0) for j in range(len(A))] for row in A], b)


def by_definition(method, y, value):
    V = range(len(y))
    w = [list(map(Fraction, row)) for row in W]
    Y = [Fraction(label or 0) for label in y]
    on_L = [label is not None for label in y]
    S = [[a / sum(row) for a in row] for row in w]
    Delta = [[sum(w[i]) * (i == j) - w[i][j] for j in V] for i in V]

    def times(A, x):
        return [sum(a * b for a, b in zip(row, x, strict=True)) for row in A]

    def extended(A, x):
        rows = [[i == j for j in V] if on_L[i] else A[i] for i in V]
        return solved(rows, [x[i] * on_L[i] for i in V])

    if method == "joint" and value == "inf":
        return times(S, Y)
    if method == "joint":
        H = [
            [sum(Delta[i][k] * S[k][j] for k in V) + Fraction(value) * (i == j) for j in V]
            for i in V
        ]
        return times(S, extended(H, Y))
    if method == "supervised":
        return [a / b for a, b in zip(times(w, Y), times(w, on_L), strict=True)]
    if method == "soft":
        return solved(
            [[Fraction(value) * Delta[i][j] + (i == j) * on_L[i] for j in V] for i in V], Y
        )
    clamped = extended(Delta, Y)
    return clamped if method == "clamped" else extended(Delta, times(S, clamped))


RATIONAL = [
    ("joint", {"gamma": 0}),
    ("joint", {"gamma": 0.375}),
    ("joint", {"gamma": "inf"}),
    ("clamped", {}),
    ("supervised", {}),
    ("semi_supervised", {}),
    ("soft", {"eta": 0.75}),
]
Y = [0.25, None, None, -3]


@pytest.mark.parametrize(("method", "parameters"), RATIONAL)
def test_the_equations_give_each_methods_fit(method, parameters):
    x = unknowns_of(task(W, Y, method=method, **parameters), 2)
    assert [entry / 4 for entry in x[:4]] == by_definition(method, Y, *parameters.values() or [0])


def test_spreading_divides_by_column_sums_or_by_one():
    # The column sums are 0, 4 and 9, so f₁ = α·9f₂/(2·3) and f₀ = α·4f₁/(1·2) + (1 − α)y₀.
    W = [[0, 4, 0], [0, 0, 9], [0, 0, 0]]
    found = task(W, [8, None, 16], method="spreading", directed=True, alpha=0.5)
    x = [(int(3 * entry),) * 2 for entry in unknowns_of(found, 0)]
    assert found.equations.fit(x) == [(30, 30), (18, 18), (24, 24)]


def test_brackets_and_roots_are_rounded_outward():
    assert [checker.bracket(x, 1) for x in (1.25, -1.25, 1.5)] == [(2, 3), (-3, -2), (3, 3)]
    assert [checker.times_root(x, 2) for x in (3, -3, 0)] == [(4, 5), (-5, -4), (0, 0)]
    found = task([[2]], [1], method="spreading", alpha=0.5)
    assert found.equations.fit([(-3, 3)]) == [(-5, 5)]
    assert found.equations.right_side((3.0,), 0) == [(4, 5)]


# What is right


@pytest.mark.parametrize(
    ("sizes", "y", "tolerance", "allowed"),
    [
        ((2,), [-8, 4], 0.125, [1, 1]),  # the size
        ((2,), [-8, -6], 0.125, [0.25, 0.25]),  # the spread
        ((2,), [8, 8], 0.125, [1, 1]),
        ((2,), [-8, -6], 0, [8 * LEAST] * 2),
        ((2,), [0, None], 0.125, [0, 0]),
        ((1, 1, 1, 1), [8, -2, 0, None], 0.125, [1, 0.25, 0.125, 0.125]),
        ((1, 1, 1), [8, -0.5, None], 0.125, [1, 1 / 16, 1 / 16]),
        ((1, 1), [8, 10], 0.125, [0.25, 0.25]),
    ],
)
def test_the_allowed_errors(sizes, y, tolerance, allowed):
    found = task(blocks(*sizes), y, tolerance=tolerance)
    assert checker.allowed_errors(found.claim, found.graph, 0, 60) == [x * 2**60 for x in allowed]


def test_a_component_ignores_direction():
    W = [[1, 0, 0], [1, 0, 1], [0, 0, 1]]
    assert task(W, [1, None, 2], directed=True).graph.component == {0: 0, 1: 0, 2: 0}


@pytest.mark.parametrize(
    ("parameters", "graded"),
    [
        ({"method": "joint", "gamma": 0}, [0, 1, 2]),
        ({"method": "soft", "eta": 1}, [0, 1, 2]),
        ({"method": "supervised"}, [1]),
        ({"method": "joint", "gamma": 1}, [0, 1, 2, 3]),
        ({"method": "spreading", "alpha": 0}, [0, 1, 2, 3]),
    ],
)
def test_the_graded_scores(parameters, graded):
    W = [[0, 1, 0, 0, 0], [1, 0, 1, 0, 0], [0, 1, 0, 0, 0], [0, 0, 0, 1, 1], [0, 0, 0, 1, 1]]
    found = task(W, [1, None, None, None, None], [0, 0, 0, 0, None], **parameters)
    assert list(found.scores[0]) == graded


@pytest.mark.parametrize("given", [None, "inf", "-inf"])
def test_a_score_that_is_not_finite_is_a_gap(given):
    assert task(blocks(2), [1, None], [1, given]).gap() == "a score of vertex 1 is not finite"


@pytest.mark.parametrize(
    ("y", "classes", "tie"),
    [
        ([[1, 0], [0, 1], [0, 0]], [(1, 0, 0), (0, 1, 0)], 2),
        ([[3, 2], [2, 3], [0, 0]], [(1, 0, 0), (0, 1, 0)], 6),
        ([[-2, -3], [-3, -2], None], [(1, 0, 0), (0, 1, 0)], 6),
        ([[3, 0], [0, 2], [0, 0]], [(3, 0, 0), (0, 2, 0)], 1),
        ([[0.25, 0.75], [0.5, 0.500001], None], [(0.25, 0.5, 0), (0.75, 0.500001, 0)], 1),
        ([[0.25, 0.75], [0.5, 0.4], [0.3, 0.7]], [], None),
        ([[3, 0], [1, 2], [5, 6]], [], None),
        ([[3, 0], [0, -2], [4, 0], [5, 0], [0, -1]], [], None),
        ([[2, 2], [2, 2], [0, 0], [1, 1]], [], None),
        ([[0, 0], [0, 0], None], [], None),
        ([[2, 1, 4], [1, 2, 5], [4, 5, 2]], [], None),
        ([[1, 2], [2, 2], [1, 1], [0, 0]], [], None),
        ([-2, 2, 0], [(2, 0, 0), (0, 2, 0)], 1),
        ([-1, 2, 3], [], None),
        ([-1, -1, 2, 2, 3, 3], [(1, 1, 0, 0, 0, 0), (0, 0, 2, 2, 3, 3)], 1),
        ([-1, 0, 2, 2, 3, 3], [], None),
        ([1, 1, None], [], None),
        ([-1, -1, None], [], None),
        ([-1, 1, None], [(1, 0, 0), (0, 1, 0)], 1),
        ([2, 3, None], [(2, 3, 0), (2, 3, 0)], 6),
    ],
)
def test_the_classes_that_labels_code(y, classes, tie):
    found = task(blocks(len(y)), y, tolerance=0).codings
    assert [each.labels for coding in found for each in coding.classes] == classes
    assert [coding.tie / LEAST for coding in found] == ([tie] if tie else [])
    assert all(coding.tie == 0.125 for coding in task(blocks(len(y)), y).codings)


def test_names_are_classes_with_the_least_tie():
    (coding,) = task(blocks(3), [7, None, 2], [7, 2, 5], judged="classes", tolerance=0).codings
    assert [each.labels for each in coding.classes] == [(0, 0, 1), (1, 0, 0)]
    assert (coding.picks, coding.tie) == ({0: [1], 1: [0], 2: []}, LEAST)


def test_a_sign_is_a_class_only_in_the_components_that_code_it():
    (coding,) = task(blocks(3, 2), [-1, 2, None, 3, 4], [-1, 0, 1, 1, 1]).codings
    assert coding.picks == {0: [0], 1: [0, 1], 2: [1]}


@pytest.mark.parametrize(
    ("y", "gamma", "offsets"),
    [([2, 4], 0, (4, -2)), ([2, 4], 1, (3.75, -2.25)), ([-4, -2], 1, (-2.25, 3.75))],
)
def test_two_values_are_classes_on_each_side_of_their_level(y, gamma, offsets):
    level = sum(y) / 2
    answer = [level - 0.5, level, level + 0.5]
    (coding,) = task(blocks(3), [*y, None], answer, "joint", gamma=gamma).codings
    assert [(each.sign, each.offset) for each in coding.classes] == [
        (-1, offsets[0]),
        (1, offsets[1]),
    ]
    assert coding.picks == {0: [0], 1: [0, 1], 2: [1]}


def finding(found, fits):
    """On a graph of one vertex: None if it is proved right, or whether it is proved wrong."""
    by_labels = {labels: [fit] for labels, fit in zip(found.columns, fits, strict=True)}
    return next((is_wrong for is_wrong, _ in checker.findings(found, by_labels, 0)), None)


def test_a_score_is_decided_just_when_every_value_in_its_bounds_agrees():
    found = task([[1]], [16], [0.5], judged="scores")  # 2 is allowed, and 0.5 is within [0, 1].
    for low in range(-6, 7):
        for high in range(low, 7):
            are_wrong = {abs(f - g) > 2 for f in range(low, high + 1) for g in (0, 1)}
            expected = False if len(are_wrong) == 2 else (True in are_wrong or None)
            assert finding(found, [(low, high)]) is expected


def test_a_class_is_decided_only_when_every_score_in_its_bounds_agrees():
    draw = random.Random(0)
    found = task([[1]], [1], judged="classes")
    classes = [checker.ClassScore((k,)) for k in range(3)]
    found.columns = [each.labels for each in classes]
    outcomes = set()
    for _ in range(1500):
        picks = sorted(draw.sample(range(3), draw.choice([1, 1, 2])))
        found.codings = [checker.Coding(classes, {0: picks}, Fraction(2, 7))]
        is_exact = draw.random() < 0.3
        lows = [draw.randint(-9, 9) for _ in classes]
        fits = [(low, low + (0 if is_exact else draw.randint(0, 3))) for low in lows]
        a, b, c = (range(low, high + 1) for low, high in fits)
        scores = [(x, y, z) for x in a for y in b for z in c]
        are_wrong = {7 * (max(s) - min(s[p] for p in picks)) > 2 * abs(sum(s)) for s in scores}
        outcome = finding(found, fits)
        assert are_wrong == {bool(outcome)} or (outcome is False and not is_exact)
        outcomes.add(outcome)
    assert outcomes == {None, False, True}


def test_a_class_that_leads_needs_no_total_and_its_offset_is_rounded_outward():
    found = task([[1]], [1], judged="classes")
    assert finding(found, [(-5, 5)]) is None
    assert checker.class_scores(checker.ClassScore((), -1, Fraction(1, 2)), [(1, 3)], 0) == [
        (-3, 0)
    ]


# The witnesses


@pytest.mark.parametrize(("method", "parameters"), RATIONAL)
def test_an_enclosure_holds_the_fit_whatever_is_proposed(method, parameters):
    draw = random.Random(0)
    found = task(W, Y, method=method, **parameters)
    equations = found.equations
    comparison = [checker.comparison_row(row, i) for i, row in enumerate(equations.A)]
    size = len(comparison)
    v = solved([[row.get(j, 0) for j in range(size)] for row in comparison], [1] * size)
    v = [math.ceil(1000 * entry / min(v)) for entry in v]
    squares = [[-41, [0], ["1"]]] * equations.is_joint
    potential = checker.Potential(equations, v, *checker.less_squares(equations, squares))
    truth = [entry * 2**40 for entry in by_definition(method, Y, *parameters.values() or [0])]
    near = unknowns_of(found, 40)
    for _ in range(30):
        x = [round(entry) + draw.choice([0, 0, 1, -1]) * draw.getrandbits(30) for entry in near]
        bounds = potential.enclosure(found.responses[0], x, 40)
        assert all(low <= f <= high for f, (low, high) in zip(truth, bounds, strict=True))


def test_the_radii_are_those_of_the_two_bounds():
    clamped = task([[0, 3], [3, 0]], [4, None]).equations  # f₀ = 4, and 3f₁ − 3f₀ = 0
    potential = checker.Potential(clamped, [1, 3], clamped.A, 0)  # s = (1, 6)
    assert potential.enclosure((4, 0), [4, 9], 0) == [(4, 4), (0, 18)]  # t = ⌈15/6⌉
    assert potential.enclosure((4, 0), [2, 2], 0) == [(0, 4), (-4, 8)]
    joint = task([[3]], [4], method="joint", gamma=0).equations  # 3f = 12, and e = 0
    potential = checker.Potential(joint, [1, 2], joint.A, 0)  # s = (3, 2)
    assert potential.enclosure((4,), [5, 1], 0) == [(3, 7)]  # t = ⌈(3·1 + 1·2)/3⌉
    spreading = task([[2]], [1], method="spreading", alpha=0.5).equations  # 2g = 3√2, in [4, 5]
    potential = checker.Potential(spreading, [1], spreading.A, 0)
    assert [potential.enclosure((3,), [g], 0) for g in (2, 3)] == [[(1, 5)], [(2, 6)]]


def test_the_energy_bound_divides_by_the_least_margin():
    joint = task([[3]], [4], method="joint", gamma=0).equations
    potential = checker.Potential(joint, [1, 9], joint.A, 0)  # sv = (3, 81)
    assert potential.enclosure((4,), [8, 0], 0) == [(4, 12)]


def test_squares_are_taken_from_the_matrix_at_their_exponents():
    equations = task([[2.5]], [4], method="joint", gamma=0).equations  # A = diag(5, 2)/2
    squares = [[-3, [0, 1], ["2", "-3"]], [0, [1, 1], ["1", "1"]]]
    rest, shift = checker.less_squares(equations, squares)
    assert (rest, shift) == ([{0: 20 - 4, 1: 6}, {0: 6, 1: 8 - 9 - 32}], 2)
    assert checker.less_squares(equations, [[1, [0], ["1"]]]) == ([{0: 5 - 4}, {1: 2}], 0)


@pytest.mark.parametrize("sign", [1, -1])
def test_multipliers_must_beat_the_tolerance_and_the_rounding(sign):
    def refuted(given):
        return checker.refute(task([[1]], [16], [given], judged="scores"), 0, [3 * sign], 0)

    assert "more than 1 x" in refuted(21)
    assert "more than 1,000,000,000,000 x" in refuted(-1e300)
    with pytest.raises(RejectedError, match="show no error"):
        refuted(20)
