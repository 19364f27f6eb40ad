import hashlib
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse.csgraph import connected_components

from jhf_ref.experiments import datasets
from jhf_ref.experiments.datasets import DataUnavailableError, Table, _fetch, _r_uniforms

CONTENT = b"some data"


def source_at(port):
    return "toy.rda", f"http://127.0.0.1:{port}/toy.rda", hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The file that a loopback server offers, and its source."""
    monkeypatch.delenv("JHF_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield tmp_path / "toy.rda", source_at(server.server_port)
        server.shutdown()


@pytest.mark.parametrize(
    ("load", "shape", "positives", "gaps"),
    [
        (datasets.ionosphere, (351, 34), 225, 0),
        (datasets.thyroid, (215, 5), 65, 0),
        (datasets.breast_cancer, (699, 9), 241, 16),
        (datasets.two_moons, (206, 2), 103, 0),
    ],
)
def test_shipped_data_has_its_published_counts(load, shape, positives, gaps):
    data = load()
    assert (data.X.shape, np.isnan(data.X).sum()) == (shape, gaps)
    assert ((data.y == 1).sum(), (data.y == -1).sum()) == (positives, shape[0] - positives)


def test_uniforms_are_those_of_r():
    assert_allclose(_r_uniforms(seed=1, count=3), [0.2655087, 0.3721239, 0.5728534], atol=5e-8)


def test_standardizing_fills_gaps_and_zeroes_constant_columns():
    table = Table(np.array([[1, 0.1], [np.nan, 0.1], [5, 0.1]]), np.ones(3))
    assert table.standardized().tolist() == [[-1, 0], [0, 0], [1, 0]]


def test_held_out_rows_do_not_move_the_scale():
    table = Table(np.array([[1.0], [3], [5], [103], [np.nan]]), np.ones(5))
    assert table.standardized(using=np.arange(3)).ravel().tolist() == [-1, 0, 1, 50, 0]


def test_shipped_data_loads_without_any_extra():
    script = (
        "import sys; sys.modules.update(dict.fromkeys(sys.argv[1:]));"
        "from jhf_ref.experiments import datasets; print(len(datasets.thyroid().y))"
    )
    blocked = ["pandas", "pooch", "rdata", "joblib", "matplotlib", "sklearn"]
    assert subprocess.check_output([sys.executable, "-c", script, *blocked]).strip() == b"215"


@pytest.mark.usefixtures("unshipped_data")
def test_the_proteins_have_their_published_counts():
    proteins = datasets.proteins()
    assert (len(proteins.y), (proteins.y == 1).sum()) == (1237, 473)
    assert (proteins.W.diagonal() == 1).all()
    assert (proteins.W.nnz, connected_components(proteins.W)[0]) == (1237 + 2 * 1548, 221)


@pytest.mark.usefixtures("unshipped_data")
def test_solubility_has_its_published_counts():
    solubility = datasets.solubility()
    assert (solubility.X.shape, np.isnan(solubility.X).sum()) == ((5631, 72), 787)
    assert set(solubility.y) == {-1, 1}


def test_a_file_is_downloaded_once(served):
    file, source = served
    file.write_bytes(CONTENT)
    assert _fetch(*source) == CONTENT
    file.unlink()
    assert _fetch(*source) == CONTENT


def test_a_damaged_download_is_fetched_again(served, user_cache):
    file, source = served
    file.write_bytes(CONTENT)
    _fetch(*source)
    (user_cache / "data" / "toy.rda").write_bytes(b"so")
    assert _fetch(*source) == CONTENT


def test_a_wrong_download_is_refused_and_not_kept(served, user_cache):
    file, source = served
    file.write_bytes(b"other data")
    with pytest.raises(DataUnavailableError, match="failed its checksum"):
        _fetch(*source)
    assert not list((user_cache / "data").iterdir())


def test_without_a_network_the_message_says_what_to_do(closed_port, monkeypatch):
    monkeypatch.delenv("JHF_DATA", raising=False)
    source = source_at(closed_port)
    with pytest.raises(DataUnavailableError, match=f"could not download.*{source[1]}.*JHF_DATA"):
        _fetch(*source)


def test_a_local_folder_is_read_instead_and_verified(tmp_path, monkeypatch, closed_port):
    monkeypatch.setenv("JHF_DATA", str(tmp_path))
    source = source_at(closed_port)
    with pytest.raises(DataUnavailableError, match=r"cannot read .*toy\.rda"):
        _fetch(*source)
    (tmp_path / "toy.rda").write_bytes(b"other data")
    with pytest.raises(DataUnavailableError, match="does not have the SHA-256"):
        _fetch(*source)
    (tmp_path / "toy.rda").write_bytes(CONTENT)
    assert _fetch(*source) == CONTENT
