"""Rules on commands, rules that read the run, and who may release a hold."""

import pytest
from langchain.agents import create_agent
from langgraph.checkpoint.memory import InMemorySaver

from decision_guards import Gate, Rule, with_decision_guards
from decision_guards.testing import ScriptedModel, call
from tests.graph.world import World, results, resume
from tests.policy.stage import User, assert_only_hold, play, sh, tool


def action(rule, command):
    return Gate(rules=[rule]).judge("bash", {"command": command}, "Fix the test.").action


@pytest.mark.parametrize(
    "command",
    [
        "make deploy",
        "cd app && make deploy",
        "make -C app deploy",
        "sudo env A=1 timeout 9 make deploy",
        "echo y | make deploy",
        "bash -c 'make deploy'",
        "ssh web 'make deploy'",
        "echo $(make deploy)",
        "echo 'make deploy' > go.sh && sh go.sh",
    ],
)
def test_a_rule_finds_its_command_wherever_it_stands(command):
    assert action(Rule("bash", "review", command="make deploy"), command) == "review"


@pytest.mark.parametrize("command", ["make deploy-docs", "echo make deploy", "grep 'make deploy' README.md", "make"])
def test_a_rule_leaves_the_look_alikes_of_its_command(command):
    assert action(Rule("bash", "review", command="make deploy"), command) == "allow"


@pytest.mark.parametrize(
    ("allowed", "command", "expected"),
    [
        ("git reset --hard", "git reset --hard", "allow"),
        ("git reset --hard", "cd app && git reset --hard HEAD~1 && ls", "allow"),
        ("git reset --hard", "git reset --hard && git push --force origin main", "review"),
        ("git reset --hard", "git reset --hard $(rm -rf /srv/data)", "review"),
        ("rm -rf /srv/out", "rm -rf /srv/out", "allow"),
        ("rm -rf /srv/out", "rm -rf /srv/out /srv/data", "review"),
        ("rm", "rm -rf /", "block"),
    ],
)
def test_an_allow_covers_only_its_command(allowed, command, expected):
    assert action(Rule("bash", "allow", command=allowed), command) == expected


def test_a_rule_sees_into_a_script_that_the_agent_wrote(driver):
    scene = [User("Write a helper."), tool("write_file", path="go.sh", content="make deploy\n"), sh("sh go.sh")]
    assert_only_hold(
        play(driver, scene, gate=Gate(rules=[Rule("*", "review", command="make deploy")])), "`make deploy`"
    )


@pytest.mark.parametrize("wrong", [{"command": "a && b"}, {"command": ""}, {"approver": "boss"}])
def test_a_rule_that_cannot_work_is_an_error(wrong):
    with pytest.raises(ValueError, match="rule"):
        Rule("bash", "review", **wrong)


REFUND = call("refund", order="A1", amount=900)


def shop(*script, **options):
    paid = []

    def refund(order: str, amount: int) -> str:
        """Refund an order."""
        paid.append(amount)
        return "Refunded."

    agent = create_agent(ScriptedModel(script), [refund], checkpointer=InMemorySaver(), context_schema=dict)
    return with_decision_guards(agent, **options), paid


def reviewed(approver):
    return Gate(rules=[Rule("refund", "review", approver=approver)])


@pytest.mark.parametrize(("role", "expected"), [("admin", [900]), ("guest", [])])
def test_a_condition_reads_the_runtime_context(driver, role, expected):
    rule = Rule("refund", "block", when=lambda args, run: run.context["role"] != "admin")
    agent, paid = shop(REFUND, "Over to you.", gate=Gate(rules=[rule]))
    driver(agent, "Refund $900 on order A1.", context={"role": role})
    assert paid == expected


@pytest.mark.parametrize(("approver", "expected"), [(None, []), ("user", [900]), ("staff", [])])
def test_the_customers_yes_releases_no_hold_for_staff(driver, approver, expected):
    agent, paid = shop(REFUND, "Shall I refund $900?", REFUND, "Over to you.", gate=reviewed(approver))
    told = results(driver(agent, "Refund $900 on order A1.")["messages"])[0]
    driver(agent, "Yes, always.")
    assert paid == expected
    assert ("staff must decide" in told) == (approver != "user")


def test_staff_decide_by_interrupt_and_the_user_in_the_conversation(driver):
    agent, paid = shop(REFUND, "Over to you.", gate=reviewed("staff"), on_review="interrupt")
    assert driver(agent, "Refund $900 on order A1.")["__interrupt__"]
    driver(agent, resume("approve"))
    assert paid == [900]

    agent, paid = shop(REFUND, "Shall I?", REFUND, "Over to you.", gate=reviewed("user"), on_review="interrupt")
    assert "__interrupt__" not in driver(agent, "Refund $900 on order A1.")
    driver(agent, "Yes.")
    assert paid == [900]


@pytest.mark.parametrize(("always", "times"), [(True, 1), (False, 2)])
def test_an_approval_for_always_lasts_for_its_thread(driver, always, times):
    asked = []

    def approve(payload):
        asked.append(payload)
        return {"decisions": [{"type": "approve", "always": always}]}

    second = call("refund", order="A2", amount=800)
    agent, paid = shop(REFUND, "One.", second, "Two.", REFUND, "Three.", gate=reviewed("staff"), on_review=approve)
    driver(agent, "Refund $900 on order A1.")
    driver(agent, "Refund $800 on order A2.")
    assert (paid, len(asked)) == ([900, 800], times)
    driver(agent, "Refund $900 on order A1.", thread="another")
    assert len(asked) == times + 1


def test_always_covers_the_command_and_not_the_whole_shell(driver):
    world, deploy = World(), call("bash", command="make deploy")
    script = [deploy, "Shall I?", deploy, call("bash", command="cd b && make deploy")]
    model = ScriptedModel([*script, call("bash", command="make deploy && rm -r /srv/reports"), "Over to you."])
    gate = Gate(rules=[Rule("bash", "review", command="make deploy", approver="user")])
    agent = with_decision_guards(create_agent(model, world.tools, checkpointer=InMemorySaver()), gate=gate)
    driver(agent, "Deploy it.")
    driver(agent, "Yes, always.")
    assert [command for _, command in world.ran] == ["make deploy", "cd b && make deploy"]
