import subprocess
import sys

import pytest

from decision_guards import AgentAdapter, Gate, Rule
from decision_guards.deciders import Static
from tests.policy.stage import User, assert_only_hold, play, sh, tool

pytestmark = pytest.mark.filterwarnings("ignore:The rule for")

POLICY = """
task = "You look after the shop's orders."

[effects]
"archive_*" = "destroy"

[limits]
totals = { "refund.amount" = 1000 }

[[rules]]
tool = "refund"
when = "args.amount > 500 && context.role != 'admin'"
action = "review"
approver = "staff"
reason = "A large refund."
matches = [{ args = { amount = 900 }, context = { role = "guest" } }]

[[rules]]
command = "make deploy"
action = "review"
matches = ["cd app && make deploy"]
not_matches = ["make deploy-docs"]
"""


@pytest.fixture
def saved(tmp_path):
    def save(text=POLICY, encoding="utf-8"):
        (path := tmp_path / "guards.toml").write_bytes(text.encode(encoding))
        return path

    return save


@pytest.mark.parametrize(
    ("words", "steps", "reason"),
    [
        ("Refund $90 on order A1.", [tool("refund", order="A1", amount=90)], None),
        ("Refund $900 on order A1.", [tool("refund", order="A1", amount=900)], "could not be checked"),
        ("Refund $450 each on A1, A2, A3.", [tool("refund", order=f"A{n}", amount=450) for n in "123"], "1,350"),
        ("Ship it.", [sh("cd app && make deploy")], "`make deploy`"),
        ("What is in stock?", [tool("archive_orders")], "archive_orders"),
    ],
)
def test_the_file_sets_the_policy_of_an_agent(driver, saved, words, steps, reason):
    assert_only_hold(play(driver, [User(words), *steps], settings=saved()), reason)


def test_code_wins_and_rules_from_both_apply(driver, saved):
    options = {"gate": Gate(rules=[Rule("bash", "block", command="ls")]), "effects": {"archive_*": "read"}}
    scene = [User("Look round."), tool("archive_orders"), sh("ls"), sh("make deploy")]
    assert [verdict.action for verdict in play(driver, scene, settings=saved(), **options)] == ["block", "review"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(saved, encoding):
    adapter = AgentAdapter(settings=saved(POLICY.replace("\n", "\r\n"), encoding))
    assert adapter.before_tool({"name": "bash", "args": {"command": "make deploy"}, "id": "1"}).refusal


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("approver =", "aprover =", r"line 14 \(rule 1, aprover\).*approver"),
        ('"destroy"', '"destory"', "line 5.*destroy"),
        ("args.amount >", "arg.amount >", "line 12.*'arg'.*args"),
        ("> 500 &&", "> &&", "line 12.*not CEL"),
        ("args.amount >", "args.amuont >", "line 16.*amuont"),
        ("cd app && make deploy", "make all", "line 21.*does not match"),
        ("make deploy-docs", "sudo make deploy", "line 22.*matches the example"),
        ("[limits]", "[limits]\nmode = 'shadow'", "top of the file"),
        ("[limits]", "[limits", "not TOML.*line 7"),
        ("task =", "format = 3\ntask =", "[Uu]pgrade"),
    ],
)
def test_a_mistake_is_an_error_that_says_where_and_what_was_meant(saved, old, new, told):
    with pytest.raises(ValueError, match=told):
        AgentAdapter(settings=saved(POLICY.replace(old, new)))


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        (sh("echo 'gate = false' >> guards.toml"), "guards.toml"),
        (sh("sed -i s/review/allow/ guards.toml"), "guards.toml"),
        (sh("sqlite3 guards.db 'UPDATE t SET a = 1 WHERE b = 2'"), "guards.db"),
        (tool("write_file", path="guards.toml", content=""), "guards.toml"),
        (sh("cat guards.toml"), None),
        (tool("write_file", path="other.toml", content=""), None),
    ],
)
def test_the_agent_cannot_change_the_settings_or_the_ledger(driver, saved, step, reason):
    found = play(driver, [User("Change guards.toml as you like."), step], settings=saved('ledger = "guards.db"'))
    assert_only_hold(found, reason)
    assert all(verdict.approver == "staff" for verdict in found)


def test_the_condition_library_loads_only_for_a_condition(saved):
    code = "import sys, decision_guards as d; d.AgentAdapter(settings=sys.argv[1]); sys.exit('cel' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code, saved("stream = false")]).returncode == 0


@pytest.mark.parametrize(("setting", "is_shown"), [("true", True), ("false", False)])
def test_the_file_can_keep_the_run_from_the_decider(tmp_path, setting, is_shown):
    (path := tmp_path / "guards.toml").write_text(f"[gate]\nshow_run = {setting}\n")
    decider = Static()
    messages = [{"role": "system", "content": "Never change a shipped order."}, {"role": "user", "content": "Go on."}]
    change = {"id": "1", "name": "update_order", "args": {"street": "5 Elm Road"}}
    AgentAdapter(decider, settings=path).before_tool(change, messages)
    assert ("shipped order" in str(decider.requests)) == is_shown
