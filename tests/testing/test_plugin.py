"""The marker, in pytest runs of their own, as a user has it."""

import os
import subprocess
import sys

import pytest

from tests.testing.provider import GONE, serving

TESTS = """
import os, time
import httpx, pytest

@pytest.fixture(scope="module")
def key():
    return os.environ["OPENAI_API_KEY"]

@pytest.mark.cassette
def test_marked(key):
    assert httpx.post(os.environ["URL"], json={"say": os.environ["SAY"]}).json() == {"say": "hello"}

def test_unmarked():
    assert time.sleep.__module__ == "time" and "GROQ_API_KEY" not in os.environ
    assert httpx.HTTPTransport.handle_request.__code__.co_name == "handle_request"
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "test_mine.py").write_text(TESTS)

    def run(*options, plugins=("pytest_recording.plugin", "decision_guards.testing.plugin"), **variables):
        inherited = {name: value for name, value in os.environ.items() if not name.endswith("_API_KEY")}
        variables = {**inherited, "URL": GONE, "SAY": "hello", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", **variables}
        command = [sys.executable, "-m", "pytest", "-q", "--strict-markers", *(f"-p{it}" for it in plugins), *options]
        return subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True).stdout

    return run


def test_record_once_and_replay_with_no_key_and_no_network(run, tmp_path):
    path = tmp_path / "cassettes" / "test_mine" / "test_marked.yaml"
    with serving(lambda _, body: body) as url:
        live = {"URL": url, "OPENAI_API_KEY": "mine"}
        shown = run(**live)
        assert "1 failed, 1 passed" in shown
        assert "pytest test_mine.py::test_marked --record-mode=rewrite" in shown
        assert "2 passed" in run("--disable-recording", **live)
        assert not path.exists()
        assert "2 passed" in run("--record-mode=once", "--block-network", **live)
        recorded = path.read_bytes()
        assert "1 failed" in run("--record-mode=rewrite", SAY="something else", **live)
    assert path.read_bytes() == recorded
    assert "2 passed" in run("--block-network", CI="true")


def test_without_the_extra_only_a_marked_test_fails(run):
    shown = run(plugins=["decision_guards.testing.plugin"])
    assert "1 passed, 1 error" in shown
    assert "Install the 'testing' extra" in shown


def test_the_plugin_is_installed_and_imports_nothing_heavy(pytestconfig):
    assert pytestconfig.pluginmanager.has_plugin("decision_guards")
    code = "import sys, decision_guards.testing.plugin; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"httpx", "langchain_core", "pydantic", "vcr", "yaml"} & set(loaded)
