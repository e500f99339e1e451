import subprocess
import sys

import pytest
from langchain_core.language_models import FakeListChatModel

from decision_guards import deciders
from decision_guards.deciders import Static, register, registry, resolve


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    """These tests only build deciders. None is asked anything."""
    monkeypatch.setattr(registry, "_FACTORIES", dict(registry._FACTORIES))
    monkeypatch.delenv("TYPESAFE_BASE_URL", raising=False)
    monkeypatch.setenv("DATABRICKS_HOST", "work.example.com/")
    for variable in ("TYPESAFE_API_KEY", "OPENROUTER_API_KEY", "DATABRICKS_TOKEN", "OPENAI_API_KEY"):
        monkeypatch.setenv(variable, variable.lower())


@pytest.mark.parametrize(
    ("text", "base_url", "model", "key"),
    [
        ("typesafe", "https://api.typesafe.ai", "jev-latest", "typesafe_api_key"),
        ("typesafe:jev-1.14.0", "https://api.typesafe.ai", "jev-1.14.0", "typesafe_api_key"),
        ("openrouter:jev-1.13", "https://openrouter.ai/api", "jev-1.13", "openrouter_api_key"),
        ("databricks:a.b", "https://work.example.com/ai-gateway/typesafe", "a.b", "databricks_token"),
        ("http://127.0.0.1:8765/", "http://127.0.0.1:8765", "jev-latest", None),
        ("https://example.com/v1#laya", "https://example.com", "laya", None),
    ],
)
def test_system_one_services(text, base_url, model, key):
    decider = resolve(text)
    assert (decider.base_url, decider.model) == (base_url, model)
    assert (decider.api_key and decider.api_key.get_secret_value()) == key


@pytest.mark.filterwarnings("ignore:.*is in beta")
@pytest.mark.parametrize(
    ("text", "kind", "model"),
    [("openai-decisions:luna", "OpenAIClassifier", "luna"), ("chat:openai:ft:mine", "ChatDecider", "ft:mine")],
)
def test_other_services(text, kind, model):
    decider = resolve(text)
    assert (type(decider).__name__, decider.model) == (kind, model)


def test_a_key_in_the_environment_chooses_nothing():
    assert resolve(None) is None


@pytest.mark.parametrize(
    ("given", "error", "cause"),
    [
        ("jev", ValueError, "called 'jev'.*typesafe"),
        ("", ValueError, "called that"),
        ("k" * 40, ValueError, "called that"),
        ("chat", ValueError, "chat:PROVIDER:MODEL"),
        ("chat:openai:", ValueError, "Name the model"),
        ("chat:nobody:x", ValueError, "Cannot set up 'nobody:x' as chat:PROVIDER:MODEL"),
        ("localhost:8765", ValueError, "http://HOST"),
        (FakeListChatModel(responses=[]), TypeError, "ChatDecider"),
        (True, TypeError, "not bool"),
    ],
)
def test_a_wrong_choice_names_the_cure(given, error, cause):
    with pytest.raises(error, match=cause):
        resolve(given)


@pytest.mark.filterwarnings("ignore:.*is in beta")
@pytest.mark.parametrize("text", ["chat:openai:gpt-4.1", "openai-decisions:luna"])
def test_a_providers_missing_key_is_one_line_that_names_the_variable(text, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(ValueError, match=r"\A.*OPENAI_API_KEY.*\Z"):
        resolve(text)


def test_users_register_their_own():
    register("mine", lambda model: Static(model=model))
    assert resolve("mine: v:2").model == "v:2"
    with pytest.raises(TypeError, match="takes a function"):
        register("fixed", Static())
    with pytest.raises(ValueError, match="already"):
        register("mine", str)
    register("mine", str, replace=True)
    with pytest.raises(TypeError, match="returned str"):
        resolve("mine")


def test_every_export_exists():
    assert [getattr(deciders, name).__name__ for name in deciders.__all__] == deciders.__all__


def test_importing_loads_nothing_heavy():
    code = "import sys, decision_guards.deciders; print({'httpx', 'torch', 'langchain_core'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
