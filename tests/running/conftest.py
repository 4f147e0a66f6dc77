import pytest

from support.simulated import SimulatedEndpoint


@pytest.fixture
def simulated(monkeypatch):
    return SimulatedEndpoint(monkeypatch)


@pytest.fixture
def log(tmp_path):
    return tmp_path / "run.jsonl"
