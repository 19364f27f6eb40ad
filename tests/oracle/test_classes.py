"""Cases with several classes, and the classes that scores give on a user's own graph."""

import networkx as nx
import numpy as np
import pytest
from networkx.algorithms.node_classification import local_and_global_consistency
from scipy import sparse

from jhf_ref import oracle
from jhf_ref.oracle.options import Selection
from jhf_ref.oracle.suite import Suite
from tests.oracle.solvers import Literal
from tests.repeats import one_in
from tests.verification.test_meaning import ends, literal_joint, path


def spread(W, labeled, labels, alpha):
    return Literal().label_spreading(W, labeled, np.eye(labels.max() + 1)[labels], alpha)["f"]


@one_in(4)
def test_the_most_probable_class_is_right_and_the_runner_up_wrong(share):
    for case in share(oracle.cases(op="label_spreading_classes")):
        oracle.check(case, lambda **given: spread(**given).argmax(axis=1))
        with pytest.raises(AssertionError, match="classes are wrong"):
            oracle.check(case, lambda **given: spread(**given).argsort(axis=1)[:, -2])


@pytest.mark.parametrize("bad", [-1, 99, 0.5, None, "0"])
def test_what_is_no_class_fails(bad):
    case = oracle.cases(op="clamped_harmonic_classes")[0]
    with pytest.raises(AssertionError, match="must be a list of the numbers"):
        oracle.check(case, lambda W, **_: [bad] * len(W))


def test_thirty_steps_are_named():
    def thirty(W, labeled, labels, alpha):
        G = nx.from_numpy_array(W)
        nx.set_node_attributes(
            G, dict(zip(labeled.tolist(), labels.tolist(), strict=True)), "label"
        )
        return local_and_global_consistency(G, alpha)

    case = next(x for x in oracle.cases(op="label_spreading_classes") if "277/alpha-0.99" in x.id)
    with pytest.raises(AssertionError, match="stopped before it has converged"):
        oracle.check(case, thirty)


def own_case(folder, W, y, ending, *features):
    sparse.save_npz(folder / "W.npz", W)
    np.save(folder / "y.npy", y)
    entries = Suite(Selection(graph=folder / "W.npz", labels=folder / "y.npy", gammas=[5])).chosen
    chosen = (x for x in entries if x.id.endswith(ending) and x.features == [*features])
    return next(chosen).build()


@pytest.mark.parametrize("labels", [(1, -1), (1 / 3, -1 / 2)])
def test_on_your_own_graph_scores_and_far_classes_are_separate_cases(tmp_path, labels):
    W, y = path(60, 3.0), ends(60, *labels)
    scores, classes = (own_case(tmp_path, W, y, end) for end in ("gamma-5", "gamma-5/classes"))
    f = literal_joint(W, y, 5, sparse.linalg.spsolve)
    for standard in ({}, {"tolerance": 1e-6}, {"precision": "float32"}):
        oracle.check(classes, lambda **_: f, **standard)
        oracle.check(classes, lambda **_: {"classes": np.sign(f)}, **standard)
        for wrong in (
            np.where(abs(f) < 1e-10, -f, f),
            np.where(abs(f) < 1e-19, 0, f),
            {"classes": np.where(abs(f) < 1e-10, 1, np.sign(f))},
        ):
            oracle.check(scores, lambda **_: wrong, **standard)  # noqa: B023
            with pytest.raises(AssertionError, match="classes are changed"):
                oracle.check(classes, lambda **_: wrong, **standard)  # noqa: B023


@pytest.mark.parametrize("y", [ends(2400, 1, -1), np.c_[ends(2400, 1, 0), ends(2400, 0, 1)]])
def test_far_classes_are_graded_below_the_range_of_float64(tmp_path, y):
    case = own_case(tmp_path, path(2400, 3.0), y, "gamma-5/classes")
    f = literal_joint(path(2400, 3.0), ends(2400, 1, -1), 5, sparse.linalg.spsolve)
    oracle.check(case, lambda **_: f + np.repeat([1e-300, -1e-300], 1200))
    with pytest.raises(AssertionError, match=f"{np.count_nonzero(f == 0)} of 2400 classes"):
        oracle.check(case, lambda **_: f)


def test_each_of_several_classes_has_a_case(tmp_path):
    y = np.full((90, 3), np.nan)
    y[[0, 45, 89]] = np.eye(3)
    for column in range(3):
        case = own_case(tmp_path, path(90, 3.0), y, f"class-{column}/gamma-5/classes")
        assert case.input.y == (2 * np.eye(3)[column] - 1).tolist()


def test_scores_only_leaves_out_the_far_classes(tmp_path):
    own_case(tmp_path, path(60, 3.0), ends(60, 1, -1), "gamma-5")
    files = {"graph": tmp_path / "W.npz", "labels": tmp_path / "y.npy", "gammas": [5]}
    every, fewer = (
        {entry.id for entry in Suite(Selection(**files, tiers=["large"], scores_only=only)).chosen}
        for only in (False, True)
    )
    assert "own/joint_harmonic/graph/gamma-5/classes" in every - fewer
    assert fewer == {id for id in every if not id.endswith("/classes")}


def test_on_your_own_graph_a_label_loosens_no_other_component(tmp_path):
    W = sparse.block_diag([path(5), [[1.0]]], format="csr")
    case = own_case(tmp_path, W, np.r_[ends(5, 1, 2), 1e15], "clamped_harmonic/graph")
    f = np.r_[np.linspace(1, 2, 5), 1e15]
    oracle.check(case, lambda **_: f * (1 + 1e-12))
    for standard in ({}, {"tolerance": 1e-6}):
        with pytest.raises(AssertionError, match=r"f\[0\] is 1.0001"):
            oracle.check(case, lambda **_: f + 1e-4 * np.eye(6)[0], **standard)


def test_on_your_own_graph_an_offset_excuses_nothing(tmp_path):
    f = 1_700_000_000 + 100.0 * np.arange(13)
    case = own_case(tmp_path, path(13, 3.0), ends(13, f[0], f[-1]), "clamped_harmonic/graph")
    oracle.check(case, lambda **_: f)
    with pytest.raises(AssertionError, match=r"off by 0\.5"):
        oracle.check(case, lambda **_: f + 0.5, tolerance=1e-6)
    with pytest.raises(oracle.HarnessError, match="too loose"):
        oracle.check(case, lambda **_: f[::-1], precision="float32")


def test_a_masked_entry_is_no_answer():
    case = oracle.cases(op="clamped_harmonic")[0]
    right = case.expected["f"].array()
    oracle.check(case, lambda **_: np.ma.array(right))
    with pytest.raises(AssertionError, match="is null"):
        oracle.check(case, lambda **_: np.ma.array(right, mask=True))
