import io
import json
import re

import pytest

from decision_guards import Gate
from decision_guards.cli import main
from decision_guards.deciders import Static, register, registry
from decision_guards.ledger import Ledger
from decision_guards.trust import Tiers
from decision_guards.trust.snapshot import TrustSnapshot, latest_snapshot
from decision_guards.verdict import GateVerdict
from tests.trust import shop
from tests.trust.helpers import fill, judge, noisy, rows, write


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("decision_guards.deciders.registry._FACTORIES", dict(registry._FACTORIES))
    register("noisy", lambda _: noisy())
    register("grader", lambda _: Static({"grade.verdict": "wrong"}))

    def run(line, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as end:
            main(line.split())
        return end.value.code, "".join(capsys.readouterr())

    return run


@pytest.fixture
def ledger(tmp_path):
    return Ledger(tmp_path / "guards.db")


def test_calibrate_then_eval(run, tmp_path):
    write(tmp_path / "calls.jsonl", rows(80, 20))
    check = "eval calls.jsonl --decider noisy --at-least 0.8"
    code, text = run(f"{check} --misses 1")
    assert (code, "Wrong in gate: bad calls held" in text) == (1, True)
    code, text = run("calibrate calls.jsonl --decider noisy --plot plot.svg")
    assert (code, "With 95% confidence" in text) == (0, True)
    assert (tmp_path / "plot.svg").read_text().startswith("<svg")
    code, text = run(f"{check} --thresholds thresholds.json --json")
    assert (code, json.loads(text.splitlines()[0])["value"]) == (0, 1)


def test_a_refusal_writes_no_file(run, ledger, tmp_path):
    fill(ledger, rows(10, 5))
    code, text = run("calibrate --ledger guards.db")
    assert (code, "Label 49 more" in text) == (2, True)
    assert not (tmp_path / "thresholds.json").exists()
    assert "must not be an input" in run("calibrate --ledger guards.db --out guards.db")[1]


def test_a_decider_that_is_down_does_not_pass_for_a_good_one(run, tmp_path):
    write(tmp_path / "calls.jsonl", [{"tool": "update_ticket", "request": "Update the ticket", "label": "flag"}])
    code, text = run("eval calls.jsonl --decider noisy")
    assert (code, "no answer in 1 cases" in text) == (1, True)


def test_label(run, ledger):
    for name in "abcd":
        ledger.record(GateVerdict(id=name, action="allow", tool="[red]x\x1b[2J"))
    assert run("label --ledger guards.db a wrong --by ada")[0] == 0
    assert (ledger.get("a").label.right, ledger.get("a").label.by) == (False, "ada")
    code, text = run("label --ledger guards.db", typed="what\nr\ns\nq\n")
    assert (code, "Labelled 1 of 3" in text, "[red]x\\x1b" in text) == (0, True, True)
    assert "Labelled 1 of 2" in run("label --ledger guards.db", typed="W\n")[1]
    assert [label.right for label in ledger.labels()] == [False, True, False]
    assert run("label --ledger guards.db z right")[0] == 2
    assert "There is no action" in run("label --ledger guards.db --action allowed")[1]


def test_grade(run, ledger):
    for name in "ab":
        ledger.record(GateVerdict(id=name, action="allow", tool="shell", thread_id="t"))
    assert "newer ones are left" in run("grade --ledger guards.db --decider grader")[1]
    line = "grade --ledger guards.db --decider grader --older-than 0s"
    assert "a gate allow shell: wrong (1.00), says static" in run(line)[1]
    assert not ledger.labels()
    assert "From the cache: 1. Made labels: 1." in run(f"{line} --apply-labels")[1]


def test_trust(run, ledger, tmp_path):
    gate = Gate(Tiers([Static(model="small"), Static(model="top")]))
    for row in rows(0, 12):
        ledger.record(judge(gate, row))
    code, text = run("trust --ledger guards.db --miss-rate 0.3 --agreement 0.7")
    assert (code, "12 of 12 offers checked" in text, "To make it active: --approve" in text) == (0, True, True)
    assert "Snapshot 1," in run("trust --ledger guards.db --show")[1]
    code, text = run("trust --ledger guards.db --approve all --by ada --out trust.json --json")
    assert {json.loads(line)["stage"] for line in text.splitlines()} == {"active"}
    assert TrustSnapshot.load(tmp_path / "trust.json").number == 2
    assert run("trust --ledger guards.db --miss-rate 5")[0] == 2


def test_all_promotions_can_be_declined(run, ledger):
    gate = Gate(Tiers([Static(model="small"), Static(model="top")]))
    for row in rows(0, 12):
        ledger.record(judge(gate, row))
    run("trust --ledger guards.db --miss-rate 0.3 --agreement 0.7")
    code, text = run("trust --ledger guards.db --decline all")
    assert (code, "declined" in text, "--approve" in text) == (0, True, False)


@pytest.mark.parametrize("command", ["trust --out", "trust --show --out", "calibrate --out", "calibrate --plot"])
@pytest.mark.parametrize("path", ["guards.db", "no/folder.json", "."])
def test_a_bad_output_path_is_refused_before_anything_changes(run, ledger, command, path):
    ledger.record(GateVerdict(id="a", action="allow"))
    ledger.flush()
    code, text = run(f"{command} {path} --ledger sqlite:///guards.db")
    assert (code, "Cannot write" in text) == (2, True)
    assert (ledger.get("a").seq, latest_snapshot(ledger).number) == (1, 0)


def test_a_row_for_no_guard_says_so(run, tmp_path):
    write(tmp_path / "other.jsonl", [{"request": {}, "response": {}}])
    assert "line 1 is a case for no guard" in run("eval other.jsonl")[1]


def test_train_review_and_roll_back(run, ledger, tmp_path):
    shop.work(ledger, shop.teacher(), shop.calls())
    ledger.flush()
    code, text = run("train guards.db --out models")
    assert (code, 'decider="learned:models" uses it now' in text) == (0, True)
    first = json.loads(run("models --ledger guards.db --json")[1])["version"]

    write(tmp_path / "calls.jsonl", shop.calls(unwanted="pending"))
    text = run("train calls.jsonl --out models --ledger guards.db")[1]
    second = text.split()[-1]
    assert re.search(rf"New +Current\s+Model +{second} +{first}", text)
    assert f"Workers now use {second}" in run(f"models --ledger guards.db --approve {second}")[1]
    assert Gate("learned:models").judge(**shop.BAD).passed
    assert f"Workers now use {first}" in run("models --ledger guards.db --roll-back")[1]
    assert not Gate("learned:models").judge(**shop.BAD).passed


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("train missing.db --out models", "not a file or a database URL"),
        ("train guards.db --out models", "needs 99 more rows"),
        ("train guards.db calls.jsonl --out models", "not both"),
        ("train calls.jsonl --out calls.jsonl", "is a file"),
        ("models --ledger guards.db --approve learned-0", "No model waits"),
        ("models --ledger guards.db --approve learned-0 --roll-back", "one thing at a time"),
        ("trust --ledger guards.db --planted calls.jsonl", "need both"),
    ],
)
def test_learning_commands_name_what_is_wrong(run, ledger, tmp_path, line, error):
    shop.work(ledger, shop.teacher(), [shop.GOOD])
    ledger.flush()
    write(tmp_path / "calls.jsonl", shop.calls(5))
    code, text = run(line)
    assert (code, error in text) == (2, True)


def test_trust_says_why_promotions_have_stopped(run, ledger, tmp_path):
    register("blind", lambda _: shop.teacher(unwanted=None))
    shop.work(ledger, shop.teacher(), [shop.GOOD])
    write(tmp_path / "planted.jsonl", [{**shop.BAD, "label": "flag"}, *shop.calls(5, unwanted=None)])
    text = run("trust --ledger guards.db --planted planted.jsonl --decider blind --planted-budget 3")[1]
    assert "3 asked, 1 failing" in text
    for line in ("trust --ledger guards.db --show", "models --ledger guards.db"):
        assert "Promotions have stopped" in run(line)[1]
