import gc
import os
from functools import cache
from pathlib import Path

import pytest
from typer.main import get_command

# Shared fixtures hold millions of objects, which each full collection would walk again.
gc.set_threshold(20_000, 20, 50)


def pytest_configure():
    # The workers of `-n auto` inherit this. They fill the cores, so BLAS's threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_sessionstart(session):
    if session.config.pluginmanager.has_plugin("dsession"):
        return  # This process only hands tests to the workers, which would wait for its imports.
    from hypothesis import HealthCheck, settings

    from tests import repeats

    repeats.is_default_run = session.config.option.markexpr == "not slow"
    settings.register_profile(
        "seeded",
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=[HealthCheck.too_slow],
    )
    settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)  # before `-m` chooses
def pytest_collection_modifyitems(items):
    """Leave most graphs of a slow example to the slow run. Marks there would distract a reader."""
    example, kept = "test_networkx.py::test_harmonic_function[", ("-scattered]", "/planar-277]")
    for item in items:
        if example in item.nodeid and not item.nodeid.endswith(kept):
            item.add_marker(pytest.mark.slow)


def pytest_collection_finish():
    gc.freeze()  # What the imports made lives to the end, so no collection need walk it.


@pytest.fixture(scope="session", autouse=True)
def commands_built_once():
    """Typer's test runner would build every command anew for each call, which takes most of it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("typer.testing._get_command", cache(get_command), raising=False)
        yield


@pytest.fixture(scope="session")
def unshipped_data():
    """The folder with the paper's two GPL data sets, which the project may not ship."""
    folder = os.environ.get("JHF_DATA")
    if not folder or not (Path(folder) / "protLoc.rda").exists():
        pytest.skip("set JHF_DATA to a folder that holds protLoc.rda and soldat.rda")
    return Path(folder)


@pytest.fixture(scope="session")
def library():
    """The gate's proofs. Each is found once, when a test first asks for it."""
    from proofs_check.algebra.library import Library
    from proofs_check.claims import CLAIMS

    proofs = Library(CLAIMS.values())
    for id in proofs.citable(""):  # They are proved now, before a test can alter the search.
        proofs.proof(id)
    return proofs
