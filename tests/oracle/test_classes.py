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


def own_case(folder, W, y, ending):
    sparse.save_npz(folder / "W.npz", W)
    np.save(folder / "y.npy", y)
    entries = Suite(Selection(graph=folder / "W.npz", labels=folder / "y.npy", gammas=[5])).chosen
    return next(entry for entry in entries if entry.id.endswith(ending)).build()


def test_on_your_own_graph_a_changed_class_fails(tmp_path):
    W, y = path(60, 3.0), ends(60, 1, -1)
    case, f = own_case(tmp_path, W, y, "gamma-5"), literal_joint(W, y, 5, sparse.linalg.spsolve)
    for standard in ({}, {"tolerance": 1e-6}, {"precision": "float32"}):
        oracle.check(case, lambda **_: f, **standard)
        oracle.check(case, lambda **_: {"classes": np.sign(f)}, **standard)
        for wrong in (
            np.where(abs(f) < 1e-10, -f, f),
            {"classes": np.where(abs(f) < 3e-10, 1, np.sign(f))},
        ):
            with pytest.raises(AssertionError, match="classes are changed"):
                oracle.check(case, lambda **_: wrong, **standard)  # noqa: B023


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
