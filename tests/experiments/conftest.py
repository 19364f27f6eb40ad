import socket

import pytest


@pytest.fixture(autouse=True)
def user_cache(tmp_path, monkeypatch):
    """An empty cache for each test, away from the user's."""
    monkeypatch.setattr("pooch.os_cache", lambda _: tmp_path / "cache")
    return tmp_path / "cache"


@pytest.fixture
def closed_port(monkeypatch):
    """A loopback port that this test holds and that accepts no connection."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]
