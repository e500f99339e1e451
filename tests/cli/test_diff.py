import json

import httpx
import pytest

from decision_guards.cli import main
from decision_guards.deciders import Static, SystemOne, decide, registry
from decision_guards.testing import cassette
from tests.testing.provider import serving

QUESTIONS = {
    "urgent": {"type": "noul", "instructions": "Is it urgent?"},
    "gate.destructive": {"type": "noul", "instructions": "Does it destroy data?"},
    "lane": {"type": "choice", "instructions": "Which lane?", "criteria": {"billing": None, "other": None}},
    "harm": {"type": "score", "instructions": "How bad?", "criteria": ["fine", "bad", "awful"]},
}
OLD = {"urgent": 0.2, "gate.destructive": 0.91, "lane": "billing", "harm": 1}


@pytest.fixture
def diff(tmp_path, monkeypatch, capsys):
    def answer(route, body):
        return decide(body["state"], body["questions"], Static(OLD, model="old-1")).model_dump(mode="json")

    with serving(answer) as url, cassette(tmp_path / "run.yaml", "once"):
        decide("[bold]Help\x1b[2J", QUESTIONS, SystemOne(base_url=url))

    def run(changes, *options, name="run.yaml"):
        monkeypatch.setitem(registry._FACTORIES, "new", lambda _: Static(OLD | changes, model="new-2"))
        with pytest.raises(SystemExit) as ended:
            main(["diff", str(tmp_path / name), "--decider", "new", *options])
        return ended.value.code, "".join(capsys.readouterr())

    return run


def test_drift_is_no_move(diff):
    assert diff({"urgent": 0.3, "harm": 1.15}) == (0, "Recorded: old-1\nNow: new-2\n\n0 of 4 answers moved.\n")


@pytest.mark.parametrize(
    ("changes", "line"),
    [
        ({"urgent": 0.4}, "urgent: 0.20 → 0.40 (+0.20)"),
        ({"gate.destructive": 0.89}, "gate.destructive: 0.91 → 0.89 (-0.02, across 0.9)"),
        ({"lane": "other"}, "lane: billing → other (another option)"),
        ({"harm": 2}, "harm: 1.00 → 2.00 (+1.00)"),
    ],
)
def test_a_move_is_shown_with_its_state(diff, changes, line):
    code, shown = diff(changes)
    assert code == 1
    assert shown.endswith(f'Request 1: "[bold]Help\\u001b[2J"\n  {line}\n\n1 of 4 answers moved.\n')


def test_json_has_every_answer(diff):
    code, shown = diff({"urgent": 0.4}, "--json", "--tolerance", "0.3")
    rows = [json.loads(line) for line in shown.splitlines()]
    assert (code, [row["moved"] for row in rows]) == (0, [None] * 4)
    assert rows[0]["now"] == {"model": "new-2", "answer": 0.4}


def test_a_cassette_with_no_questions_does_not_pass(diff, tmp_path):
    with serving(lambda *_: {}) as url, cassette(tmp_path / "chat.yaml", "once"):
        httpx.get(url)
    code, shown = diff({}, name="chat.yaml")
    assert (code, "no answered System One request" in shown) == (2, True)
    assert diff({}, name="missing.yaml")[0] == 2
