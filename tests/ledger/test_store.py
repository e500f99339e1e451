import json
from datetime import UTC, datetime, timedelta

import pytest
from langchain_core.decisions import NoulAnswer

from decision_guards.ledger import Ledger, LedgerError, schema
from decision_guards.ledger.notes import Notes
from decision_guards.ledger.reviews import UNANSWERED
from decision_guards.verdict import GateVerdict, LoopVerdict


def gate(id, action="allow", **fields):
    return GateVerdict(id=id, action=action, **fields)


def ids(entries):
    return [entry.verdict.id for entry in entries]


def test_a_verdict_comes_back_as_it_went_in(ledger, where):
    verdict = gate(
        "a",
        "review",
        tool="shell",
        args={"command": "ls ünï"},
        judge="decider",
        model="m-1",
        question_version="abc",
        answers={"gate.destructive": NoulAnswer(type="noul", noul=0.8)},
        provenance={"gate.destructive": {"tier": "local"}},
        shadow=True,
    )
    ledger.record(verdict)
    [entry] = Ledger(where).verdicts()
    assert entry.verdict == verdict
    assert abs(entry.time - datetime.now(UTC)) < timedelta(minutes=5)
    assert GateVerdict.from_record(json.loads(json.dumps(entry.to_record()))) == verdict


def test_a_repeat_is_dropped_and_verdicts_without_an_id_are_not(ledger):
    for verdict in (gate("a"), gate("a", "block"), gate(None), gate(None)):
        ledger.record(verdict)
    assert ledger.flush()
    ledger.record(gate("a", "block"))
    assert [entry.verdict.action for entry in ledger.verdicts()] == ["allow"] * 3
    assert all(ids(ledger.verdicts()))


def test_a_later_change_to_the_arguments_is_not_recorded(ledger):
    args = {"path": "a"}
    ledger.record(gate("a", args=args))
    args["path"] = "b"
    assert ledger.get("a").verdict.args == {"path": "a"}


def test_filters(ledger):
    ledger.record(gate("a", tool="read", thread_id="t1"))
    ledger.record(gate("b", "block", tool="shell", thread_id="t2", judge="rule", shadow=True))
    ledger.record(LoopVerdict(id="c", action="nudge", thread_id="t1"))
    ledger.label("a", True)
    middle = ledger.get("b")
    hour = timedelta(hours=1)
    for filters, expected in [
        ({"guard": "gate"}, "ab"),
        ({"tool": "shell"}, "b"),
        ({"tool": "' OR 1=1 --"}, ""),
        ({"action": "nudge"}, "c"),
        ({"judge": "rule"}, "b"),
        ({"thread": "t1", "guard": "gate"}, "a"),
        ({"shadow": False}, "ac"),
        ({"labelled": True}, "a"),
        ({"labelled": False}, "bc"),
        ({"after": middle.seq}, "c"),
        ({"before": middle.seq}, "a"),
        ({"since": middle.time - hour, "until": middle.time + hour}, "abc"),
        ({"since": middle.time + hour}, ""),
        ({"until": middle.time - hour}, ""),
        ({"newest_first": True, "limit": 2}, "cb"),
        ({"limit": 0}, ""),
    ]:
        assert "".join(ids(ledger.verdicts(**filters))) == expected, filters
    with pytest.raises(TypeError, match="no filter 'tools'"):
        list(ledger.verdicts(tools="shell"))


def test_long_results_are_paged_without_loss(ledger):
    names = [str(n) for n in range(2100)]
    for name in names:
        ledger.record(gate(name))
    assert ids(ledger.verdicts()) == names
    assert ids(ledger.verdicts(newest_first=True, limit=1500)) == names[::-1][:1500]


@pytest.mark.parametrize("text", ["a\0b", "lone \ud800", "".join(map(chr, range(0x4E00, 0x8000)))], ids=range(3))
def test_text_that_databases_refuse_is_kept(ledger, text):
    ledger.record(gate("a", tool=text, thread_id=text, args={"x": text}))
    [entry] = ledger.verdicts(tool=text)
    assert (entry.verdict.tool, entry.verdict.args) == (text, {"x": text})


def test_arguments_that_json_cannot_hold_do_not_lose_the_verdict(ledger):
    cycle = []
    cycle.append(cycle)
    odd = [b"\xff", cycle, float("nan"), object(), {"\ud800": 1}]
    for value in odd:
        ledger.record(gate(None, args={"x": value}))
    assert len([json.dumps(entry.to_record(), allow_nan=False) for entry in ledger.verdicts()]) == len(odd)


@pytest.mark.parametrize(("decision", "right"), [("approve", False), ("edit", True), ("reject", True)])
def test_a_review_labels_the_held_verdict_once(ledger, decision, right):
    ledger.record(gate("held", "review"))
    for _ in range(2):
        ledger.record(gate("answer", judge="person", provenance={"reviews": "held", "decision": decision}))
    [label] = ledger.labels()
    assert (label.verdict_id, label.right, label.source) == ("held", right, "review")
    assert ledger.get("held").label == label


def test_a_yes_labels_only_the_latest_open_hold_of_that_call_in_that_thread(ledger):
    def record(id, action, thread="t", n=1, **fields):
        ledger.record(gate(id, action, tool="pay", args={"n": n}, thread_id=thread, **fields))

    record("earlier", "review")
    record("held", "review")
    record("other call", "review", n=2)
    record("other thread", "review", thread="u")
    record("no thread", "review", thread=None)
    record("shadow", "review", shadow=True)
    record("yes", "allow", judge="person")
    record("yes with no thread", "allow", thread=None, judge="person")
    record("rejection", "block", n=2, judge="person", provenance={"reviews": "other call", "decision": "reject"})
    record("edited into a rejected call", "allow", n=2, judge="person")
    assert [(label.verdict_id, label.right) for label in ledger.labels()] == [("held", False), ("other call", True)]


def test_a_review_that_timed_out_is_no_label(ledger):
    ledger.record(gate("held", "review"))
    provenance = {"reviews": "held", "decision": "reject"}
    ledger.record(gate("answer", "block", judge="person", provenance=provenance, reasons=(UNANSWERED,)))
    assert ledger.labels() == []


def test_the_latest_label_counts_but_no_model_overrides_a_person(ledger):
    ledger.record(gate("a"))
    ledger.label("a", True, source="model", by="m-1")
    assert ledger.get("a").label.by == "m-1"
    ledger.label("a", True, by="ada")
    ledger.label("a", False, by="bo")
    ledger.label("a", True, source="model")
    assert (ledger.get("a").label.by, ledger.get("a").label.right) == ("bo", False)
    assert len(ledger.labels()) == 4
    [count] = ledger.counts()
    assert (count.verdicts, count.right, count.wrong) == (1, 0, 1)


def test_bad_labels_are_refused(ledger):
    ledger.record(gate("a"))
    with pytest.raises(ValueError, match="no verdict"):
        ledger.label("b", True)
    with pytest.raises(ValueError, match="right=True or False"):
        ledger.label("a", "wrong")


def test_the_first_note_stays(ledger):
    asked, answered = Notes(ledger, "asked"), Notes(ledger, "answered")
    assert asked.latest() is None
    assert asked.add("y", {"n": 1})
    assert not asked.add("y", {"n": 2})
    assert asked.add("x", [2])
    assert answered.add("y", True)
    assert (asked.get("y"), asked.get("z"), asked.latest()) == ({"n": 1}, None, [2])
    assert list(asked.all()) == ["y", "x"]
    assert asked.all(without=answered) == {"x": [2]}


def test_a_newer_format_is_refused(where, monkeypatch):
    with monkeypatch.context() as newer_process:
        newer_process.setattr("decision_guards.ledger.recorder._recorders", {})
        newer_process.setattr(schema, "VERSION", 2)
        Ledger(where).counts()
    with pytest.raises(LedgerError, match=r"format 2.*Upgrade"):
        Ledger(where).counts()


def test_another_kind_of_file_is_left_alone(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("Not a database. " * 100)
    with pytest.raises(LedgerError, match="not a database"):
        Ledger(path).counts()
    assert path.read_text() == "Not a database. " * 100


def test_a_reader_makes_no_tables_in_a_database_that_has_none(where):
    for _ in range(2):
        with pytest.raises(LedgerError, match="no ledger at"):
            Ledger(where, create=False)
    Ledger(where).record(gate("a"))
    assert ids(Ledger(where, create=False).verdicts()) == ["a"]
