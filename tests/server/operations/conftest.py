import pytest

from server.operations import traffic


@pytest.fixture(autouse=True)
def counts(monkeypatch):
    """Without the requests of earlier tests."""
    monkeypatch.setattr(traffic, "counts", fresh := traffic.Counts())
    monkeypatch.setattr("server.operations.metrics.counts", fresh)
    return fresh
