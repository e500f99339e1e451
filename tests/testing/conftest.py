import pytest


@pytest.fixture
def path(tmp_path, monkeypatch):
    """Where a cassette goes, with the default mode that a developer's own machine has."""
    monkeypatch.delenv("CI", raising=False)
    return tmp_path / "cassettes" / "run.yaml"
