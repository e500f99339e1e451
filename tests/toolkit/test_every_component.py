import subprocess
import sys
from typing import Literal

import pytest
from langchain_core.documents import Document

from decision_guards import toolkit
from decision_guards.deciders import DeciderError, Static, lint
from tests.toolkit.helpers import Down, token


def ship(speed: Literal["slow", "fast"], gift_wrap: bool = False):
    """Ship an order."""


def walk(decider, text):
    page = {"text": text, "elements": [{"id": 1, "label": f"Copy {text}"}]}
    return toolkit.StructuredStateLoop(decider, observe=lambda: page, act=lambda action: None).run(text)


def pose(decider, text):
    question = {"id": "q", "type": "choice", "instructions": f"Which is it? See {text}", "options": [text, "other"]}
    return toolkit.decide_tool(decider).invoke({"state": {"note": text}, "questions": [question]})


USES = {
    "Reader": lambda decider, text: toolkit.Reader(decider, ["a"]).invoke({"note": text}),
    "Triage": lambda decider, text: toolkit.Triage(decider, ["a"]).invoke({"messages": [("user", text)]}),
    "ToolRouter": lambda decider, text: toolkit.ToolRouter(decider, [ship]).invoke(text),
    "ArgumentResolver": lambda decider, text: toolkit.ArgumentResolver(decider).resolve(ship, text),
    "QualityJudge": lambda decider, text: toolkit.QualityJudge(decider).judge(text, text, [Document(text)]),
    "Reranker": lambda decider, text: toolkit.Reranker(decider).compress_documents([Document(text)] * 2, text),
    "StructuredStateLoop": walk,
    "decide_tool": pose,
}


@pytest.mark.parametrize("name", USES)
def test_one_masked_request_whose_questions_pass_the_lint(name):
    USES[name](decider := Static({"loop.reached": 1}), f"my key is {token()}")
    [request] = decider.requests
    assert token() not in repr(request)
    assert "my key is [MASKED" in str(request["state"])
    assert lint(request["questions"]) == []


@pytest.mark.parametrize("name", USES)
def test_with_no_decider_the_error_says_how_to_get_one(name, monkeypatch):
    monkeypatch.delenv("DECISION_GUARDS_DECIDER", raising=False)
    with pytest.raises(ValueError, match="Choose a decider, such as 'local'"):
        USES[name](None, "Hello")


@pytest.mark.parametrize("name", ["Reader", "Triage", "ToolRouter", "ArgumentResolver", "QualityJudge", "Reranker"])
def test_a_failing_decider_gives_an_error_and_no_guess(name):
    with pytest.raises(DeciderError):
        USES[name](Down(), "Hello")


def test_names_load_on_first_use():
    assert [getattr(toolkit, name).__name__ for name in dir(toolkit)] == toolkit.__all__
    code = "import sys; from decision_guards.toolkit import Triage; sys.exit('langgraph' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
