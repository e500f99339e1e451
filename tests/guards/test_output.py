import asyncio

import pytest
from langchain_core.messages import ToolMessage

from decision_guards import OutputJudge
from decision_guards.deciders.static import Static
from decision_guards.guards import output as module
from decision_guards.run.sections import Setup
from tests.evidence.secrets.made_up import TOKEN, draw, survives

ODD, OTHER = draw(30), draw(31)
DOUBTFUL = f"{TOKEN} widget_key: {ODD}\nto log in, paste {OTHER} when asked; the login code is {OTHER}"


@pytest.fixture(params=["sync", "async"])
def judge(request):
    def call(guard, output, tool="bash"):
        if request.param == "sync":
            return guard.judge(tool=tool, output=output)
        return asyncio.run(guard.ajudge(tool=tool, output=output))

    return call


def test_a_clean_output_is_the_same_object(judge):
    output = {"rows": [1, 2]}
    verdict = judge(OutputJudge(), output)
    assert verdict.output is output
    assert (verdict.leak, verdict.failure_class, verdict.advice) == (False, "no_failure", None)


def test_a_failure_that_leaks_is_masked_and_classed(judge):
    verdict = judge(OutputJudge(), f"Error: 401 for {TOKEN}")
    assert (verdict.leak, verdict.failure_class) == (True, "permission")
    assert verdict.output == "Error: 401 for [MASKED:github-token]"
    assert verdict.reasons == ("Masked: github-token.",)
    assert not survives(TOKEN, str(verdict.to_record()))


def test_an_exempt_tool_keeps_its_token(judge):
    guard = OutputJudge(exempt=["login_*"])
    assert judge(guard, TOKEN, "login_github").output == TOKEN
    assert judge(guard, TOKEN, "get_login").leak


def test_own_values_survive_joining_an_adapter(judge):
    guard = OutputJudge(values=["swordfish"]).inheriting(Setup())
    assert judge(guard, "say swordfish").output == guard.setup.masker.text("say swordfish") == "say [MASKED:secret]"


def test_the_decider_is_not_asked_without_suspicion(judge):
    decider = Static()
    judge(OutputJudge(decider), f"{TOKEN}\ncommit {draw(40, '0123456789abcdef')}\nnext_page_token: {ODD}")
    assert not decider.requests


def test_suspects_share_one_request_that_shows_none_of_them(judge):
    decider = Static({"output.credential": lambda state: 0.95 if "widget_key: <VALUE" in state["excerpt"] else 0.5})
    verdict = judge(OutputJudge(decider), DOUBTFUL)
    assert len(decider.requests) == 1
    assert not any(survives(value, str(decider.requests)) for value in (TOKEN, ODD, OTHER))
    assert (verdict.judge, ODD in verdict.output, OTHER in verdict.output) == ("decider", False, True)


def test_a_no_leaves_a_suspect_and_cannot_unmask_the_rest(judge):
    assert judge(OutputJudge(Static()), DOUBTFUL).output == DOUBTFUL.replace(TOKEN, "[MASKED:github-token]")


def test_a_suspect_is_masked_when_the_decider_is_down(judge):
    verdict = judge(OutputJudge(Static({"output.credential": lambda _: 1 / 0})), {"widget_key": ODD})
    assert (verdict.judge, verdict.output) == ("fallback", {"widget_key": "[MASKED:secret]"})


def test_an_output_over_the_limit_is_withheld(judge, monkeypatch):
    assert module.LIMIT > 20_000_000
    monkeypatch.setattr(module, "LIMIT", 1000)
    verdict = judge(OutputJudge(), ["a" * 600, "b" * 600])
    assert verdict.action == "withhold"
    assert "smaller part" in verdict.output
    message = judge(OutputJudge(), ToolMessage("a", artifact="b" * 2000, tool_call_id="7")).output
    assert (message.tool_call_id, message.content, message.artifact) == ("7", verdict.output, None)


def test_exempt_takes_names():
    with pytest.raises(ValueError, match="names of tools"):
        OutputJudge(exempt=[print])
